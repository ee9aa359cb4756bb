//! The result of one test file.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::{Duration, SystemTime};

use super::tap::Summary;
use crate::os::child::{fatal_signal, wait_status};

/// Why a test did not run to its own end.
pub(super) enum Abort {
    CannotRun(String),
    TimedOut(Duration),
    Interrupted,
}

pub(super) struct TestOutcome {
    pub path: PathBuf,
    /// The path as text.
    pub name: String,
    /// Its place in the list of tests.
    pub index: usize,
    pub tap: Summary,
    pub status: ExitStatus,
    pub abort: Option<Abort>,
    pub started: SystemTime,
    pub elapsed: Duration,
}

impl TestOutcome {
    pub fn passed(&self) -> bool {
        self.tap.passed() && self.status.success() && self.abort.is_none()
    }

    pub fn abort_message(&self) -> Option<String> {
        self.abort.as_ref().map(|abort| match abort {
            Abort::CannotRun(cause) => format!("Cannot run: {cause}"),
            Abort::TimedOut(limit) => format!("Timed out after {} s", limit.as_secs_f64()),
            Abort::Interrupted => "Interrupted".into(),
        })
    }

    pub fn signal_name(&self) -> Option<String> {
        fatal_signal(self.status)
    }

    /// What fails the file, apart from its test points and parse errors.
    pub fn faults(&self) -> impl Iterator<Item = String> {
        let exit = match self.status.code() {
            Some(0) => None,
            Some(code) => Some(format!("Non-zero exit status: {code}")),
            None => Some(format!("Non-zero wait status: {}", wait_status(self.status))),
        };
        let bail_out = self.tap.bail_out.as_ref().map(|reason| format!("Bailed out: {reason}"));
        [self.abort_message(), bail_out, exit].into_iter().flatten()
    }
}
