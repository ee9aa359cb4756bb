//! Links an optimised build of the command so that it starts quickly on Linux.
//! `docs/performance.md` gives the reasons. An option that the linker refuses is left out.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/start.ld");
    println!("cargo::rerun-if-env-changed=CORELLA_PLAIN_LINK");
    let variable = |name| env::var(name).unwrap_or_default();
    // The slowest tests run only then.
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if variable("OPT_LEVEL") != "0" {
        println!("cargo::rustc-cfg=optimised");
    }
    let is_wanted = variable("TARGET").ends_with("linux-gnu")
        && variable("PROFILE") == "release"
        && variable("CORELLA_PLAIN_LINK").is_empty();
    if !is_wanted {
        return;
    }
    let script = Path::new(&variable("CARGO_MANIFEST_DIR")).join("src/start.ld");
    let options = [
        // A short list of the pointers to relocate is quick to read.
        "-Wl,-z,pack-relative-relocs",
        // With the unwinder inside, there is one library less to load.
        "-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state",
        // The functions that run at the start lie together.
        &format!("-T{}", script.display()),
    ];
    for option in options.into_iter().filter(|option| links_with(option)) {
        println!("cargo::rustc-link-arg-bins={option}");
    }
}

/// Whether a program that is linked with `option` runs, and can still unwind.
fn links_with(option: &str) -> bool {
    let variable = |name| env::var_os(name).unwrap_or_default();
    let folder = PathBuf::from(variable("OUT_DIR"));
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    let text = "fn main() { assert!(std::panic::catch_unwind(|| panic!()).is_err()) }";
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program).arg("--target").arg(variable("TARGET"));
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    rustc.args(flags.split('\x1F').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={option}"));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|ran| ran.status.success());
    std::fs::write(&source, text).is_ok()
        && succeeds(&mut rustc)
        && succeeds(&mut Command::new(&program))
}
