//! `--junit`: a suite for each file, and a case for each of its top-level test points.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::outcome::TestOutcome;
use super::tap::{Directive, Kind, Line, TestPoint, unescape};
use super::view::FailureTracker;

/// The memory that one file's passing cases may take. Its failures may take as much again.
const CASE_BUDGET: usize = 32 << 20;
/// The size of one failure's diagnostics, and of one file's standard error.
const MAX_TEXT: usize = 64 << 10;

/// Gathers the cases of one running test.
#[derive(Default)]
pub(super) struct Recorder {
    cases: Vec<TestCase>,
    /// The latest test point, if it failed. It becomes a case once its diagnostics are complete.
    failure: Option<(TestCase, Vec<u8>)>,
    /// Failures within the subtest that the next test point sums up.
    nested_failures: Vec<u8>,
    tracker: FailureTracker,
    stderr: Vec<u8>,
    /// The budget used by passes and by failures.
    spent: [usize; 2],
    left_out: u64,
}

impl Recorder {
    pub fn tap(&mut self, line: &Line) {
        let in_failure = self.tracker.includes(line);
        if !in_failure || matches!(line.kind, Kind::Test(_)) {
            self.close_failure();
        }
        if let (Kind::Test(test), 0) = (&line.kind, line.depth) {
            let nested = std::mem::take(&mut self.nested_failures);
            if self.spent[usize::from(line.failed)] > CASE_BUDGET {
                self.left_out += 1;
            } else if line.failed {
                self.failure = Some((case(test, line), nested));
            } else {
                self.keep(case(test, line), false, line.text.len());
            }
        }
        if in_failure {
            let text = self.failure.as_mut().map_or(&mut self.nested_failures, |(_, text)| text);
            append_line(text, line.text);
        }
    }

    pub fn stderr(&mut self, line: &[u8]) {
        append_line(&mut self.stderr, line);
    }

    fn close_failure(&mut self) {
        if let Some((mut case, diagnostics)) = self.failure.take() {
            case.status.set_description(xml_text(&diagnostics));
            let size = diagnostics.len() + 2 * case.name.len();
            self.keep(case, true, size);
        }
    }

    fn keep(&mut self, case: TestCase, failed: bool, text_size: usize) {
        self.spent[usize::from(failed)] += size_of::<TestCase>() + text_size;
        self.cases.push(case);
    }
}

fn case(test: &TestPoint, line: &Line) -> TestCase {
    let reason = || unescape(test.reason);
    let status = match test.directive {
        _ if line.failed => status(TestCaseStatus::non_success(NonSuccessKind::Failure), line.text),
        Some(Directive::Skip) => status(TestCaseStatus::skipped(), reason()),
        Some(Directive::Todo) if !test.ok => {
            status(TestCaseStatus::skipped(), format!("TODO {}", reason()))
        }
        _ => TestCaseStatus::success(),
    };
    let name = match (test.number.unwrap_or_default(), unescape(test.description)) {
        (number, description) if description.is_empty() => number.to_string(),
        (number, description) => format!("{number} - {description}"),
    };
    TestCase::new(xml_text(name), status)
}

fn status(mut status: TestCaseStatus, message: impl AsRef<[u8]>) -> TestCaseStatus {
    status.set_message(xml_text(message));
    status
}

fn append_line(text: &mut Vec<u8>, line: &[u8]) {
    if let Some(room) = MAX_TEXT.checked_sub(text.len()) {
        text.extend(&line[..line.len().min(room)]);
        text.push(b'\n');
    }
}

/// quick-junit drops colour codes and control characters, but keeps two others that XML forbids.
/// It would drop a tab too, and all that follows an escape which starts no colour code.
fn xml_text(bytes: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(bytes.as_ref());
    let starts_color = |rest: &str| {
        let codes = rest.strip_prefix('[').unwrap_or_default();
        codes.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
    };
    let kept = text.char_indices().filter_map(|(at, character)| match character {
        '\u{fffe}' | '\u{ffff}' => Some('\u{fffd}'),
        '\t' => Some('␉'),
        '\x1b' if !starts_color(&text[at + 1..]) => None,
        _ => Some(character),
    });
    kept.collect()
}

/// The suites of the files that have finished, each with its place in the list of tests.
#[derive(Default)]
pub(super) struct Junit(Vec<(usize, TestSuite)>);

impl Junit {
    pub fn add(&mut self, outcome: &TestOutcome, mut recorder: Recorder) {
        recorder.close_failure();
        let name = xml_text(&outcome.name);
        let faults: Vec<_> = outcome.faults().chain(outcome.tap.errors.iter().cloned()).collect();
        if let Some(first) = faults.first() {
            let mut error = status(TestCaseStatus::non_success(NonSuccessKind::Error), first);
            error.set_description(xml_text(faults.join("\n")));
            recorder.cases.push(TestCase::new(&name, error));
        } else if let Some(reason) = &outcome.tap.skip_all {
            recorder.cases.push(TestCase::new(&name, status(TestCaseStatus::skipped(), reason)));
        }
        let mut suite = TestSuite::new(&name);
        suite.set_time(outcome.elapsed);
        for mut case in recorder.cases {
            case.set_classname(&name);
            suite.add_test_case(case);
        }
        if !recorder.stderr.is_empty() {
            suite.set_system_err(xml_text(recorder.stderr));
        }
        if recorder.left_out > 0 {
            suite.set_system_out(format!("{} more tests are not listed", recorder.left_out));
        }
        self.0.push((outcome.index, suite));
    }

    pub fn write(mut self, elapsed: Duration, out: &mut dyn Write) -> io::Result<()> {
        self.0.sort_by_key(|(index, _)| *index);
        let mut report = Report::new("corella prove");
        report.set_time(elapsed).add_test_suites(self.0.into_iter().map(|(_, suite)| suite));
        report.serialize(out).map_err(io::Error::other)
    }
}
