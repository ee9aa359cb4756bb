//! Running a generated program with a choice of tier and of collector. `t/tiers` and `t/rooting`
//! share this.
//!
//! `CORELLA_SEED` makes other programs, `CORELLA_WHOLE=1` makes a debug build try all that an
//! optimised one does, and `CORELLA_VM` names another build of the command.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

/// A program that has lost a value may never end. No sound one comes near this, even on a busy machine.
pub const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// `None` is the interpreter alone.
    pub jit_threshold: Option<u32>,
    pub torture: bool,
}

#[derive(PartialEq)]
pub struct Outcome {
    pub printed: String,
    /// How it ended, unless that was a success.
    pub failure: Option<String>,
}

pub fn seed() -> u64 {
    env::var("CORELLA_SEED").map_or(1, |seed| seed.parse().expect("CORELLA_SEED is a number"))
}

/// Whether to try every case. Cranelift and the collector are many times slower in a debug build.
pub fn is_whole() -> bool {
    cfg!(optimised) || env::var_os("CORELLA_WHOLE").is_some()
}

/// Checks every item, with its number, on all cores. Then fails with all that was wrong.
pub fn check_each<T: Sync>(items: &[T], check: impl Fn(usize, &T) -> Result<(), String> + Sync) {
    assert!(!items.is_empty());
    let (next, faults) = (Mutex::new(items.iter().enumerate()), AtomicUsize::new(0));
    let take = || next.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((number, item)) = take() {
                    if let Err(fault) = check(number, item) {
                        eprintln!("{fault}");
                        faults.fetch_add(1, Ordering::Relaxed);
                    }
                }
            });
        }
    });
    assert_eq!(faults.into_inner(), 0, "programs that failed");
}

/// Checks a program as a file. If that fails the file stays, to be run again by hand.
pub fn with_file<T>(
    name: &str,
    source: &str,
    check: impl FnOnce(&Path) -> Result<T, String>,
) -> Result<T, String> {
    let name = format!("{name}-{}.pir", std::process::id());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, source).unwrap();
    let value = check(&path).map_err(|fault| format!("{}: {fault}", path.display()))?;
    fs::remove_file(path).unwrap();
    Ok(value)
}

/// Runs the command in an empty folder, with no input and no environment.
pub fn run(program: &Path, setting: Setting) -> Outcome {
    let scratch = tempfile::tempdir().unwrap();
    let [folder, output, errors] = ["run", "out", "err"].map(|name| scratch.path().join(name));
    fs::create_dir(&folder).unwrap();
    let vm = env::var_os("CORELLA_VM").unwrap_or(env!("CARGO_BIN_EXE_corella").into());
    let mut command = Command::new(vm);
    command.env_clear().current_dir(folder).stdin(Stdio::null());
    command.stdout(File::create(&output).unwrap()).stderr(File::create(&errors).unwrap());
    if setting.torture {
        command.env("CORELLA_TORTURE", "1");
    }
    match setting.jit_threshold {
        Some(threshold) => command.args(["--jit-threshold", &threshold.to_string()]),
        None => command.arg("--no-jit"),
    };
    let mut child = command.arg("--line-buffered").arg(program).spawn().unwrap();
    let deadline = Instant::now() + TIME_LIMIT;
    while child.try_wait().unwrap().is_none() {
        if Instant::now() > deadline {
            child.kill().unwrap();
        }
        thread::sleep(Duration::from_millis(2));
    }
    let status = child.wait().unwrap();
    let text = |path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let mut outcome = Outcome { printed: text(output), failure: None };
    if status.success() {
        outcome.printed += &text(errors);
    } else {
        outcome.failure = Some(format!("{status}: {:.300}", text(errors)));
    }
    outcome
}
