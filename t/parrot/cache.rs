//! The compile cache.

use crate::samples::*;
use crate::writer::*;
use crate::*;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

fn main_sub(body: &str) -> Vec<u8> {
    format!(".sub main :main\n{body}\n.end\n").into()
}

impl Folder {
    /// Runs a line of shell, with this folder as the user's home.
    fn at_home(&self, line: &str) -> String {
        let start = "unset CORELLA_CACHE_DIR CORELLA_CACHE_SIZE CORELLA_NO_CACHE XDG_CACHE_HOME";
        self.shell(&format!("{start}; export HOME=$PWD; {line}")).unwrap()
    }

    /// Each entry with its inode, which changes when it is written again.
    fn entries(&self) -> Vec<(PathBuf, u64)> {
        let files = fs::read_dir(self.0.path().join(".cache/corella")).into_iter().flatten();
        let mut entries: Vec<_> = (files.map(Result::unwrap))
            .filter(|file| file.path().extension().is_some())
            .map(|file| (file.path(), file.metadata().unwrap().ino()))
            .collect();
        entries.sort();
        entries
    }
}

#[test]
fn programs_libraries_and_parrots_files_compile_once() {
    let mut padded = calls();
    padded.sub(sub("padding"), &("noop; ".repeat(9000) + "end"));
    let folder = Folder::with(&[
        ("a.pir", &main_sub("load_bytecode 'b.pbc'\nload_bytecode 'String/Utils.pbc'\nb()")),
        ("b.pir", b".sub b\nsay 'b'\n.end"),
        ("small.pbc", &constants().to_bytes(MACHINES[0])),
        ("large.pbc", &padded.to_bytes(MACHINES[0])),
    ]);
    let line = "$CORELLA a.pir; $CORELLA small.pbc; $CORELLA large.pbc";
    let output = format!("b\n{CONSTANTS_OUTPUT}{CALLS_OUTPUT}");
    assert_eq!(folder.at_home(line), output);
    let entries = folder.entries();
    assert_eq!(entries.len(), 5);
    assert_eq!(folder.at_home(line), output);
    assert_eq!(folder.entries(), entries);
    for path in [&entries[0].0, entries[0].0.parent().unwrap()] {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0);
    }
}

#[test]
fn an_entry_is_never_stale() {
    let folder = Folder::with(&[
        ("a.pir", &main_sub(".include 'outer.pir'")),
        ("outer.pir", b".include 'inner.pir'"),
        ("inner.pir", b"say 1"),
        ("first/inner.pir", b"say 3"),
    ]);
    let line =
        "$CORELLA a.pir; cp -p inner.pir time; printf 'say 2' >inner.pir; touch -r time inner.pir
        $CORELLA a.pir; $CORELLA -I first a.pir; $CORELLA a.pir
        rm inner.pir; $CORELLA a.pir 2>/dev/null || echo missing
        echo 'say 4' | $CORELLA -a -; echo 'say 4' | $CORELLA - 2>/dev/null || echo 'not PIR'";
    assert_eq!(folder.at_home(line), "1\n2\n3\n2\nmissing\n4\nnot PIR\n");
}

#[test]
fn equal_files_keep_their_own_paths() {
    let dies = main_sub("die 'no'");
    let folder = Folder::with(&[("a.pir", &dies), ("b.pir", &dies)]);
    let output = folder.at_home("$CORELLA a.pir 2>&1; $CORELLA b.pir 2>&1; true");
    assert!(output.contains("a.pir:2") && output.contains("b.pir:2"), "{output}");
}

#[test]
fn compreg_sees_the_macros_of_a_cached_program() {
    let macros = ".macro_const N 7\n.macro both(a, b)\nsay .b\nsay .a\n.endm\n";
    let body = r#"$P0 = compreg 'PIR'
        $P1 = $P0(".sub f\n.both(.N, 8)\n.end")
        f()"#;
    let folder = Folder::with(&[("a.pir", &[macros.as_bytes(), &main_sub(body)].concat())]);
    assert_eq!(folder.at_home("$CORELLA a.pir; $CORELLA a.pir"), "8\n7\n8\n7\n");
    assert_eq!(folder.entries().len(), 1);
}

#[test]
fn nothing_is_kept_if_it_is_turned_off_or_compiling_runs_code() {
    let folder = Folder::with(&[
        ("a.pir", &main_sub("say 1")),
        ("b.pir", b".sub main :main\n.end\n.sub f :immediate\nsay 2\n.end"),
    ]);
    let line = "$CORELLA --no-cache a.pir; CORELLA_NO_CACHE=1 $CORELLA a.pir; $CORELLA b.pir";
    assert_eq!(folder.at_home(line), "1\n1\n2\n");
    assert!(!folder.0.path().join(".cache").exists());
}

#[test]
fn a_damaged_or_foreign_entry_is_replaced() {
    let folder = Folder::with(&[("a.pir", &main_sub("say 'a'")), ("b.pir", &main_sub("say 'b'"))]);
    folder.at_home("$CORELLA b.pir");
    let other = fs::read(&folder.entries()[0].0).unwrap();
    folder.at_home("rm -r .cache; $CORELLA a.pir");
    let path = &folder.entries()[0].0;
    let good = fs::read(path).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for bad in [&[][..], &good[..good.len() - 1], &flipped, &other] {
        fs::write(path, bad).unwrap();
        assert_eq!(folder.at_home("$CORELLA a.pir"), "a\n");
        assert_eq!(fs::read(path).unwrap(), good);
    }
    fs::set_permissions(path, fs::Permissions::from_mode(0o666)).unwrap();
    folder.at_home("$CORELLA a.pir");
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_folder_that_takes_nothing_is_harmless() {
    let folder = Folder::with(&[("a.pir", &main_sub("say 1"))]);
    let line =
        "CORELLA_CACHE_DIR=a.pir/below $CORELLA a.pir 2>&1; ulimit -f 0; $CORELLA a.pir 2>&1";
    assert_eq!(folder.at_home(line), "1\n1\n");
    assert_eq!(folder.entries(), []);
}

#[test]
fn it_keeps_to_its_size_and_deletes_only_its_own() {
    let folder = Folder::with(&[(".cache/corella/mine", b"")]);
    let line = "export CORELLA_CACHE_SIZE=32K
        for n in $(seq 20); do echo \"print $n\" | $CORELLA -a - >/dev/null; done";
    folder.at_home(line);
    assert!((6..=8).contains(&folder.entries().len()));
    assert!(folder.0.path().join(".cache/corella/mine").exists());
}

#[test]
fn processes_share_it() {
    let folder = Folder::with(&[("a.pir", &main_sub("say 1"))]);
    let output = folder.at_home("for n in $(seq 8); do $CORELLA a.pir 2>&1 & done; wait");
    assert_eq!((output, folder.entries().len()), ("1\n".repeat(8), 1));
}

#[test]
fn an_engine_uses_one_only_when_asked() {
    let (folder, engine) = (Folder::with(&[]), Engine::new());
    let compile = || engine.compile("a.pir", main_sub("say 1")).unwrap();
    let plain = compile();
    engine.use_compile_cache(folder.0.path().join(".cache/corella"));
    assert_eq!([compile(), compile()], [plain.clone(), plain]);
    assert_eq!(folder.entries().len(), 1);
}
