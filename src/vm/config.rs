//! The config hash, under the keys that programs written for Parrot look for.

use crate::Vm;
use pmc::prelude::*;
use std::env::consts;

/// The release of Parrot whose language this is.
const PARROT_VERSION: [&str; 3] = ["8", "2", "0"];

pub const COLLECTOR: &str = "generational";

/// As Parrot spells it.
pub fn os_name() -> &'static str {
    if consts::OS == "macos" { "darwin" } else { consts::OS }
}

/// As Parrot spells it.
pub fn cpu_architecture() -> &'static str {
    if consts::ARCH == "x86_64" { "amd64" } else { consts::ARCH }
}

pub fn executable() -> std::path::PathBuf {
    std::env::current_exe().unwrap_or_default()
}

/// The folder above the one that holds the executable.
pub fn prefix() -> String {
    executable().ancestors().nth(2).map(|folder| folder.display().to_string()).unwrap_or_default()
}

pub fn describe_build(vm: &Vm) -> Pmc {
    let big_endian = cfg!(target_endian = "big");
    let pointer_size = size_of::<usize>().to_string();
    let folder = executable().with_file_name("").components().as_path().display().to_string();
    let entries = [
        ("VERSION", &*PARROT_VERSION.join(".")),
        ("MAJOR", PARROT_VERSION[0]),
        ("MINOR", PARROT_VERSION[1]),
        ("PATCH", PARROT_VERSION[2]),
        ("DEVEL", ""),
        ("corella_version", env!("CARGO_PKG_VERSION")),
        ("git_describe", ""),
        ("optimize", if cfg!(debug_assertions) { "" } else { "-O3" }),
        ("gc_type", COLLECTOR),
        ("osname", os_name()),
        ("cpuarch", cpu_architecture()),
        ("archname", &format!("{}-{}", consts::ARCH, os_name())),
        ("bigendian", if big_endian { "1" } else { "0" }),
        ("byteorder", if big_endian { "87654321" } else { "12345678" }),
        ("iv", "long"),
        ("nv", "double"),
        ("intvalsize", "8"),
        ("intvalmin", &i64::MIN.to_string()),
        ("intvalmax", &i64::MAX.to_string()),
        ("hugeintvalsize", "8"),
        ("numvalsize", "8"),
        ("nvsize", "8"),
        ("doublesize", "8"),
        ("intsize", "4"),
        ("longsize", &pointer_size),
        ("ptrsize", &pointer_size),
        // Programs test these two to learn whether big numbers and Unicode work.
        ("gmp", "define"),
        ("has_icu", "1"),
        ("has_negative_zero", "1"),
        ("has_threads", "0"),
        ("has_zlib", "0"),
        ("setenv", "1"),
        ("unsetenv", "1"),
        ("slash", std::path::MAIN_SEPARATOR_STR),
        ("exe", consts::EXE_SUFFIX),
        ("o", ".o"),
        ("load_ext", consts::DLL_SUFFIX),
        ("share_ext", consts::DLL_SUFFIX),
        ("prefix", &prefix()),
        ("bindir", &folder),
        // Programs join these two to start another VM.
        ("build_dir", &folder),
        ("test_prog", &executable().file_stem().unwrap_or_default().display().to_string()),
        ("tempdir", &std::env::temp_dir().display().to_string()),
        ("perl", "perl"),
    ];
    vm.hash_of(entries.map(|(key, value)| (key, vm.new_string(vm.str(value)))))
}
