//! The summary that ends a run, in the words of Perl's prove.

use std::iter;
use std::time::Duration;

use super::console::{Color, Console};
use super::options::Options;
use super::outcome::TestOutcome;
use super::runner::Run;
use super::tap::Numbers;
use super::view::plural;
use crate::os::child::wait_status;
use crate::os::system::cpu_seconds;

const ERRORS_SHOWN: usize = 5;
/// Where lists of test numbers wrap.
const LIST_WIDTH: usize = 40;
const HANGING_INDENT: &str = "                ";

pub(super) fn print(run: &Run, options: &Options, console: &mut Console) {
    let tests: u64 = run.outcomes.iter().map(|outcome| outcome.tap.run).sum();
    if run.passed() && tests > 0 {
        console.say(Color::Green, "All tests successful.");
    }
    let is_notable =
        |outcome: &&TestOutcome| !outcome.passed() || !outcome.tap.todo_passed.is_empty();
    let notable: Vec<_> = run.outcomes.iter().filter(is_notable).collect();
    if !notable.is_empty() {
        let widths = run.outcomes.iter().map(|outcome| outcome.name.chars().count());
        let width = widths.max().unwrap_or(0);
        console.say(Color::Plain, "\nTest Summary Report\n-------------------");
        for outcome in notable {
            let color = if outcome.passed() { Color::Plain } else { Color::Red };
            for line in details(outcome, width, options) {
                console.say(color, &line);
            }
        }
    }
    if let count @ 1.. = run.not_started as u64 {
        console.say(Color::Yellow, &format!("{count} file{} not run.", plural(count)));
    }
    let files = run.outcomes.len();
    console.say(Color::Plain, &format!("Files={files}, Tests={tests}, {}", times(run.elapsed)));
    match (run.passed(), tests) {
        (false, _) => console.say(Color::Red, "Result: FAIL"),
        (true, 0) => console.say(Color::Yellow, "Result: NOTESTS"),
        (true, _) => console.say(Color::Green, "Result: PASS"),
    }
}

fn details(outcome: &TestOutcome, width: usize, options: &Options) -> Vec<String> {
    let TestOutcome { name, tap, status, .. } = outcome;
    let ending = match (outcome.signal_name(), status.code()) {
        (Some(signal), _) => format!(" (Signal: {signal})"),
        (_, Some(code @ 1..)) => format!(" (exited {code})"),
        _ => String::new(),
    };
    let (wstat, run, failed) = (wait_status(*status), tap.run, tap.failed.len());
    let mut lines =
        vec![format!("{name:width$} (Wstat: {wstat}{ending} Tests: {run} Failed: {failed})")];
    lines.extend(number_list(&format!("  Failed test{}:  ", plural(failed)), &tap.failed));
    lines.extend(number_list("  TODO passed:   ", &tap.todo_passed));
    lines.extend(outcome.faults().map(|fault| format!("  {fault}")));

    let shown = tap.errors.len().min(if options.parse { usize::MAX } else { ERRORS_SHOWN });
    lines.extend(hang("  Parse errors: ", &tap.errors[..shown]));
    if tap.error_count > shown as u64 {
        lines
            .push(format!("Displayed the first {shown} of {} TAP syntax errors.", tap.error_count));
        if !options.parse {
            lines.push("Re-run prove with the -p option to see them all.".into());
        }
    }
    lines
}

fn number_list(heading: &str, numbers: &Numbers) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for label in numbers.labels() {
        match rows.last_mut() {
            Some(row) if row.len() + 2 + label.len() <= LIST_WIDTH => *row += &format!(", {label}"),
            _ => rows.push(label),
        }
    }
    hang(heading, &rows)
}

/// Puts the first row after the heading, and indents the others.
fn hang(heading: &str, rows: &[String]) -> Vec<String> {
    let leads = iter::once(heading).chain(iter::repeat(HANGING_INDENT));
    leads.zip(rows).map(|(lead, row)| format!("{lead}{row}")).collect()
}

fn times(elapsed: Duration) -> String {
    let [[usr, sys], [cusr, csys]] = cpu_seconds();
    let (wall, total) = (elapsed.as_secs_f64(), usr + sys + cusr + csys);
    format!(
        "{wall:2.0} wallclock secs ({usr:5.2} usr {sys:5.2} sys + {cusr:5.2} cusr {csys:5.2} csys \
         = {total:5.2} CPU)"
    )
}
