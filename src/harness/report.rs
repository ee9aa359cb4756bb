//! The summary that ends a run, in the words of Perl's prove.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use super::console::{Color, Console};
use super::options::Options;
use super::outcome::Outcome;
use super::runner::Run;
use super::sys;
use super::tap::Numbers;
use super::view::plural;

const ERRORS_SHOWN: usize = 5;
/// Where lists of test numbers wrap.
const LIST_WIDTH: usize = 58;
const HANGING_INDENT: &str = "                ";

pub(super) fn print(run: &Run, options: &Options, console: &mut Console) {
    let tests: u64 = run.outcomes.iter().map(|outcome| outcome.tap.run).sum();
    if run.passed() && tests > 0 {
        console.say(Color::Green, "All tests successful.");
    }
    let is_notable = |outcome: &&Outcome| !outcome.passed() || !outcome.tap.todo_passed.is_empty();
    let notable: Vec<_> = run.outcomes.iter().filter(is_notable).collect();
    if let Some(width) = notable.iter().map(|outcome| outcome.name.chars().count()).max() {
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

fn details(outcome: &Outcome, width: usize, options: &Options) -> Vec<String> {
    let Outcome { name, tap, status, .. } = outcome;
    let ending = match (outcome.signal_name(), status.code()) {
        (Some(signal), _) => format!(" (Signal: {signal})"),
        (_, Some(code @ 1..)) => format!(" (exited {code})"),
        _ => String::new(),
    };
    let (wstat, run, failed) = (status.into_raw(), tap.run, tap.failed.len());
    let mut lines =
        vec![format!("{name:width$} (Wstat: {wstat}{ending} Tests: {run} Failed: {failed})")];
    lines.extend(number_list(&format!("  Failed test{}:  ", plural(failed)), &tap.failed));
    lines.extend(number_list("  TODO passed:   ", &tap.todo_passed));
    lines.extend(outcome.faults().map(|fault| format!("  {fault}")));

    let shown = tap.errors.len().min(if options.parse { usize::MAX } else { ERRORS_SHOWN });
    for (index, error) in tap.errors[..shown].iter().enumerate() {
        let lead = if index == 0 { "  Parse errors: " } else { HANGING_INDENT };
        lines.push(format!("{lead}{error}"));
    }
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
    let mut lines: Vec<String> = Vec::new();
    for label in numbers.labels() {
        match lines.last_mut() {
            None => lines.push(format!("{heading}{label}")),
            Some(line) if line.len() + 2 + label.len() <= LIST_WIDTH => {
                *line += &format!(", {label}")
            }
            Some(_) => lines.push(format!("{HANGING_INDENT}{label}")),
        }
    }
    lines
}

fn times(elapsed: Duration) -> String {
    let [[usr, sys], [cusr, csys]] = sys::cpu_seconds();
    let (wall, total) = (elapsed.as_secs_f64(), usr + sys + cusr + csys);
    format!(
        "{wall:2.0} wallclock secs ({usr:5.2} usr {sys:5.2} sys + {cusr:5.2} cusr {csys:5.2} csys \
         = {total:5.2} CPU)"
    )
}
