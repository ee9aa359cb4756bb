//! Runs the PIR under `t/`: the TAP tests, and the cases that come with their expected output.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// It throws 20,000 times, which takes minutes with a collection at every step.
const TOO_LONG_TO_TORTURE: &str = "exceptions-out-of-vtable-override.pir";

fn corella(torture: bool) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
    command.env_remove("CORELLA_TORTURE").envs(torture.then_some(("CORELLA_TORTURE", "1")));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).stdin(Stdio::null());
    command
}

#[cfg(feature = "jit")]
fn compiling_after(threshold: &str, mut command: Command) -> Command {
    command.env("CORELLA_JIT_THRESHOLD", threshold);
    command
}

fn prove(mut corella: Command, folder: &str) {
    let output = corella.args(["prove", "-r", "-j2", folder]).output().unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains("Result: PASS"), "{report}");
}

/// Each `NAME.pir` must print `NAME.out` and succeed.
fn run_cases(folder: &str, options: &[&str], torture: bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("t/cases").join(folder);
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.extension() == Some("pir".as_ref())).collect();
    assert!(!cases.is_empty());
    let fails = |case: &&PathBuf| {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = corella(torture && !case.ends_with(TOO_LONG_TO_TORTURE));
        let output = command.current_dir(&scratch).args(options).arg(case).output().unwrap();
        let expected = std::fs::read(case.with_extension("out")).unwrap();
        !output.status.success() || output.stdout != expected
    };
    let failed: Vec<_> = cases.iter().filter(fails).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn every_tap_test_passes() {
    prove(corella(false), "t");
}

#[test]
fn every_tap_test_passes_in_torture_mode() {
    prove(corella(true), "t");
}

#[test]
#[cfg(feature = "jit")]
fn every_tap_test_passes_when_compiled_at_once() {
    prove(compiling_after("0", corella(false)), "t");
}

#[test]
#[cfg(feature = "jit")]
#[cfg_attr(not(optimised), ignore = "too slow without --profile checked")]
fn every_tap_test_passes_when_compiled_at_once_in_torture_mode() {
    prove(compiling_after("0", corella(true)), "t");
}

/// Code that has run a few times is compiled with more of its calls inlined.
#[test]
#[cfg(feature = "jit")]
fn the_tests_of_the_jit_pass_when_compiled_later() {
    prove(compiling_after("3", corella(false)), "t/jit");
    prove(compiling_after("20", corella(false)), "t/jit");
}

#[test]
#[cfg(feature = "jit")]
fn the_behaviour_cases_hold_when_compiled_at_once() {
    run_cases("behaviour", &["--jit-threshold", "0"], false);
}

#[test]
fn the_behaviour_cases_hold() {
    run_cases("behaviour", &[], false);
    run_cases("behaviour", &[], true);
}

#[test]
#[cfg_attr(not(optimised), ignore = "too slow without --profile checked")]
fn the_stress_cases_hold() {
    run_cases("stress", &[], false);
    run_cases("stress", &["--no-jit"], false);
}

/// It compiles a thousand subs, which is too much for the other modes.
#[test]
fn keyed_access_is_the_same_on_every_path() {
    prove(corella(false), "t/jit/keyed.pir");
    #[cfg(all(feature = "jit", optimised))]
    prove(compiling_after("0", corella(false)), "t/jit/keyed.pir");
}

#[cfg(feature = "jit")]
#[test]
fn the_threshold_in_the_environment_is_read_with_no_option_given() {
    let output = compiling_after("many", corella(false)).arg("t/jit/jumps.t").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("invalid value 'many'"));
}
