//! What a finished stream amounts to.

use std::ops::RangeInclusive;

/// How many errors, and how many runs of test numbers, are remembered. All are counted.
const MAX_LISTED: usize = 1000;

/// The counts and faults of one stream. Subtests count through their parent's test point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub planned: Option<u64>,
    pub run: u64,
    /// Tests that failed, or that came after the planned number.
    pub failed: Numbers,
    pub skipped: u64,
    pub todo: u64,
    pub todo_passed: Numbers,
    /// The reason, possibly empty, when the plan skips everything.
    pub skip_all: Option<String>,
    /// The reason, possibly empty, of the first `Bail out!`.
    pub bail_out: Option<String>,
    /// The first violations of the protocol, such as a wrong plan.
    pub errors: Vec<String>,
    pub error_count: u64,
}

impl Summary {
    /// Whether the stream passes. The harness also looks at how its process ended.
    pub fn passed(&self) -> bool {
        self.failed.is_empty() && self.error_count == 0 && self.bail_out.is_none()
    }

    /// Whether the stream so far has all the tests that it will have.
    pub fn is_complete(&self) -> bool {
        self.bail_out.is_some() || self.planned.is_some_and(|count| self.run >= count)
    }

    pub(super) fn error(&mut self, message: std::fmt::Arguments) {
        self.error_count += 1;
        if self.errors.len() < MAX_LISTED {
            self.errors.push(message.to_string());
        }
    }
}

/// Test numbers, kept as runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Numbers {
    runs: Vec<RangeInclusive<u64>>,
    len: u64,
    unlisted: u64,
}

impl Numbers {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The runs as text, such as `2` and `5-9`, and last how many numbers they leave out.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        let mut runs = self.runs.clone();
        runs.sort_by_key(|run| *run.start());
        let runs = runs.into_iter().map(|run| match (run.start(), run.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        });
        runs.chain((self.unlisted > 0).then(|| format!("and {} more", self.unlisted)))
    }

    pub(super) fn push(&mut self, number: u64) {
        self.len += 1;
        let full = self.runs.len() == MAX_LISTED;
        match self.runs.last_mut() {
            Some(run) if run.end().checked_add(1) == Some(number) => *run = *run.start()..=number,
            _ if full => self.unlisted += 1,
            _ => self.runs.push(number..=number),
        }
    }
}
