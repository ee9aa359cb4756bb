//! The config hash, under the keys that programs written for Parrot look for.

use super::installation::{Installation, SUBFOLDER};
use super::io::system_calls::from_os_str;
use crate::Vm;
use pmc::prelude::*;
use std::collections::BTreeMap;
use std::env::consts;
use std::ffi::OsString;

/// The release of Parrot whose language this is.
pub const PARROT_VERSION: [&str; 3] = ["8", "2", "0"];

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

pub fn describe_build(vm: &Vm) -> Pmc {
    let installation = vm.installation();
    let mut entries = entries(&installation);
    // Some programs start another VM as `parrot` in `build_dir`, whatever `test_prog` says.
    if vm.loader.bundle.get().is_none()
        && !installation.bin.join("parrot").is_file()
        && let Some(folder) = vm.loader.cache.get().and_then(|it| it.alias_as_parrot(&executable()))
    {
        entries.insert("build_dir", folder.into());
    }
    let entries = entries.into_iter();
    vm.hash_of(entries.map(|(key, value)| (key, vm.new_string(from_os_str(vm, value)))))
}

pub fn entries(installation: &Installation) -> BTreeMap<&'static str, OsString> {
    let mut entries = BTreeMap::new();
    entries.extend(platform());
    entries.extend(folders(installation));
    entries.extend(BUILD_TOOLS.iter().map(|&(key, value)| (key, value.into())));
    entries.extend(EMPTY_FLAGS.split_whitespace().map(|key| (key, OsString::new())));
    entries
}

/// The commands and options that Makefiles and distutils put together.
const BUILD_TOOLS: &[(&str, &str)] = &[
    ("a", ".a"),
    ("ar", "ar"),
    ("arflags", "cr"),
    ("as", "as"),
    ("cat", "cat"),
    ("cc", "cc"),
    ("cc_exe_out", "-o "),
    ("cc_o_out", "-o "),
    ("cc_shared", "-fPIC"),
    ("chmod", "chmod"),
    ("cp", "cp"),
    ("cxx", "c++"),
    ("dquote", "\""),
    ("ld", "cc"),
    ("ld_load_flags", "-shared -fPIC"),
    ("ld_out", "-o "),
    ("ld_share_flags", "-shared -fPIC"),
    ("link", "cc"),
    ("lns", "ln -s"),
    ("make", "make"),
    ("make_and", "&&"),
    ("make_c", "$(MAKE) -C"),
    ("make_set_make", "#"),
    ("mkpath", "mkdir -p"),
    ("mv", "mv"),
    ("o", ".o"),
    ("ops2c", "parrot-ops2c"),
    ("perl", "perl"),
    ("perldoc", "perldoc"),
    ("pod2man", "pod2man"),
    ("PQ", "'"),
    ("ranlib", "ranlib"),
    ("rm_f", "rm -f"),
    ("rm_rf", "rm -rf"),
    ("rpath", "-Wl,-rpath="),
    ("tar", "tar"),
    ("touch", "touch"),
];

/// Templates fail on a key that is missing, so those with nothing to say are there too.
const EMPTY_FLAGS: &str = "ar_extra ar_out cc_debug cc_inc cc_ldflags ccflags ccwarn cflags \
    configure_args embed-ldflags gccversion icu_dir icu_shared inst_libparrot_ldflags \
    inst_libparrot_linkflags ld_debug ldflags libparrot_ldflags libparrot_linkflags libs link_debug \
    link_dynamic linkflags msvcversion rpath_blib rpath_lib sha1 sym_export sym_import";

fn folders(installation: &Installation) -> Vec<(&'static str, OsString)> {
    let Installation { prefix, bin, vm_name, .. } = installation;
    let mut header_option = OsString::from("-I");
    header_option.push(installation.headers());
    let mut entries = vec![
        ("installed", "1".into()),
        ("prefix", prefix.into()),
        ("exec_prefix", prefix.into()),
        ("bindir", bin.into()),
        ("versiondir", format!("/{SUBFOLDER}").into()),
        // Programs join these two to start another VM.
        ("build_dir", bin.into()),
        ("test_prog", vm_name.into()),
        ("tempdir", std::env::temp_dir().into()),
        ("embed-cflags", header_option),
    ];
    let below_prefix = [
        ("datadir", "share"),
        ("docdir", "share/doc"),
        ("includedir", "include"),
        ("infodir", "info"),
        ("libdir", "lib"),
        ("libexecdir", "libexec"),
        ("localstatedir", "var"),
        ("mandir", "man"),
        ("sbindir", "sbin"),
        ("sharedstatedir", "com"),
        ("srcdir", "src"),
        ("sysconfdir", "etc"),
    ];
    entries.extend(below_prefix.map(|(key, folder)| (key, prefix.join(folder).into())));
    entries
}

fn platform() -> Vec<(&'static str, OsString)> {
    let big_endian = cfg!(target_endian = "big");
    let pointer_size = size_of::<usize>().to_string();
    let [_, release] = crate::os::system::version().unwrap_or_default();
    let entries = [
        ("VERSION", &*PARROT_VERSION.join(".")),
        ("MAJOR", PARROT_VERSION[0]),
        ("MINOR", PARROT_VERSION[1]),
        ("PATCH", PARROT_VERSION[2]),
        ("DEVEL", ""),
        ("corella_version", env!("CARGO_PKG_VERSION")),
        ("git_describe", &format!("RELEASE_{}", PARROT_VERSION.join("_"))),
        ("optimize", if cfg!(debug_assertions) { "" } else { "-O3" }),
        ("gc_type", COLLECTOR),
        ("osname", os_name()),
        ("osvers", &release),
        ("platform", "generic"),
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
        ("floatsize", "4"),
        ("shortsize", "2"),
        ("intsize", "4"),
        ("longlongsize", "8"),
        ("opcode_t", "long"),
        ("opcodesize", "8"),
        ("intvalfmt", "%ld"),
        ("uintvalfmt", "%lu"),
        ("floatvalfmt", "%.15g"),
        ("debugging", "0"),
        ("parrot_is_shared", "0"),
        ("has_libffi", "1"),
        ("has_opengl", "0"),
        ("has_perldoc", "0"),
        ("HAS_INF_NAN", "1"),
        ("HAS_INT64", "1"),
        ("HAS_IPV6", "1"),
        ("HAS_LIBFFI", "1"),
        ("HAS_READLINE", "0"),
        ("HAS_THREADS", "1"),
        ("HAS_GMP", "1"),
        ("longsize", &pointer_size),
        ("ptrsize", &pointer_size),
        // Programs test these two to learn whether big numbers and Unicode work.
        ("gmp", "define"),
        ("has_icu", "1"),
        ("has_negative_zero", "1"),
        ("has_threads", "1"),
        ("has_zlib", "1"),
        ("setenv", "1"),
        ("unsetenv", "1"),
        ("slash", std::path::MAIN_SEPARATOR_STR),
        ("exe", consts::EXE_SUFFIX),
        ("load_ext", consts::DLL_SUFFIX),
        ("share_ext", consts::DLL_SUFFIX),
    ];
    entries.map(|(key, value)| (key, value.into())).into()
}
