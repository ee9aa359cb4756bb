//! Runs a program in both tiers, and compares them if it does the same every time.

use crate::{INTERPRETER, Run, Setting, run};
use corella::Error;
use corella::pir::Program;
use std::time::Duration;

/// Compiling and torture both take time.
const LONGER: Duration = Duration::from_millis(500);

/// These can give other answers in another tier, even if two runs in one tier happen to agree.
const VARYING_OPS: [&str; 9] = [
    "schedule",
    "schedule_local",
    "rand",
    "time",
    "get_id",
    "get_addr",
    "interpinfo",
    "stringinfo",
    "sysinfo",
];

/// The tiers differ in how much heap and native stack they need.
const LIMITS: [&str; 2] = ["out of memory", "maximum recursion depth"];

fn uses(program: &Program, names: &[&str]) -> bool {
    let mut code = program.subs.iter().flat_map(|sub| sub.code.iter());
    code.any(|instruction| names.contains(&instruction.op.info().name))
}

impl Run {
    fn was_stopped(&self) -> bool {
        self.ending == Err(Error::Interrupted)
    }

    /// A run that was stopped need only agree as far as it got.
    fn agrees_with(&self, other: &Run) -> bool {
        self == other
            || self.was_stopped() && other.printed.starts_with(&self.printed)
            || other.was_stopped() && self.printed.starts_with(&other.printed)
    }

    fn describe(&self) -> String {
        format!("{}\n{:?}", String::from_utf8_lossy(&self.printed), self.ending)
    }
}

/// `choice` picks the threshold, and whether the collector runs at every chance.
/// False if the program was not worth running.
pub fn check_tiers(program: &Program, choice: usize) -> bool {
    if uses(program, &["sleep", "spawnw"]) {
        return false;
    }
    let run = |setting| run(setting, |engine| engine.run(program.clone(), &["main.pir"]));
    // Threshold 0 compiles everything, and a small one uses what the interpreter has seen.
    let jit_threshold = Some(if choice.is_multiple_of(3) { 2 } else { 0 });
    let torture = choice.is_multiple_of(8);
    let interpreted = run(Setting { torture: choice % 16 == 1, ..INTERPRETER });
    let compiling = Setting { jit_threshold, torture, time_limit: LONGER };
    let time_limit = if interpreted.was_stopped() { LONGER / 4 } else { LONGER };
    let compiled = run(Setting { time_limit, ..compiling });
    if interpreted.agrees_with(&compiled) || uses(program, &VARYING_OPS) {
        return true;
    }

    // Addresses, the collector's timing and files that a run leaves all show as a difference
    // within one tier.
    let again =
        [false, true].map(|torture| run(Setting { torture, time_limit: LONGER, ..INTERPRETER }));
    let (expected, actual) = (interpreted.describe(), compiled.describe());
    let varies = again.iter().any(|other| !interpreted.agrees_with(other))
        || !compiled.agrees_with(&run(compiling))
        || LIMITS.iter().chain(&["[0x"]).any(|it| expected.contains(it) || actual.contains(it));
    assert!(varies, "the tiers differ, with {compiling:?}:\n{expected}\n--- compiled:\n{actual}");
    true
}
