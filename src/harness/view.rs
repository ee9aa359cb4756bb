//! What the user sees of one test file: its name, the lines worth showing, and its verdict.

use std::time::UNIX_EPOCH;

use super::console::{Channel, Color, Console, HeldLines};
use super::options::Options;
use super::outcome::{Abort, TestOutcome};
use super::tap::{Directive, Kind, Line, Plan};
use crate::os::{calendar, child};

/// Follows a stream to say which lines are a failure or its diagnostics.
#[derive(Default)]
pub(super) struct FailureTracker {
    in_failure: bool,
}

impl FailureTracker {
    pub fn includes(&mut self, line: &Line) -> bool {
        match line.kind {
            Kind::Comment(text) if text.starts_with(b"Subtest") => self.in_failure = false,
            Kind::Comment(_) | Kind::Yaml | Kind::Unknown => {}
            _ => self.in_failure = line.failed,
        }
        self.in_failure
    }
}

/// How much of `name .... ` has been written.
#[derive(PartialEq)]
enum Heading {
    Unwritten,
    Open,
    Ended,
}

pub(super) struct View<'a> {
    options: &'a Options,
    label: String,
    heading: Heading,
    /// Present when other tests run at the same time.
    held: Option<HeldLines>,
    failures: FailureTracker,
}

impl<'a> View<'a> {
    /// `width` is that of the longest name.
    pub fn new(name: &str, width: usize, options: &'a Options, console: &mut Console) -> Self {
        let time = if options.timer { time_of_day().unwrap_or_default() } else { String::new() };
        let dots = ".".repeat(width + 2 - name.chars().count());
        let mut view = Self {
            options,
            label: format!("{time}{name} {dots} "),
            heading: if options.silent { Heading::Ended } else { Heading::Unwritten },
            held: (options.jobs > 1).then(HeldLines::new),
            failures: FailureTracker::default(),
        };
        // In a log, this names the test that hangs.
        if view.held.is_none() && console.bar().is_none() {
            view.open_heading(console);
        }
        view
    }

    /// Shows a line of TAP if the options ask for it.
    pub fn tap(&mut self, line: &Line, console: &mut Console) {
        let options = self.options;
        let in_failure = self.failures.includes(line);
        let is_wanted = match line.kind {
            _ if options.silent => false,
            _ if in_failure && (options.failures || !options.quiet) => true,
            Kind::Plan(Plan { skip_all: Some(_), .. }) if line.depth == 0 => false,
            Kind::Comment(_) if options.comments => true,
            Kind::Test(test) if options.directives && test.directive.is_some() => true,
            _ => options.verbose,
        };
        if is_wanted {
            let color = match line.kind {
                Kind::Test(_) if line.failed => Color::Red,
                Kind::Test(test) if test.directive == Some(Directive::Skip) => Color::Yellow,
                Kind::Test(test) if test.directive.is_some() && test.ok => Color::Yellow,
                _ => Color::Plain,
            };
            match line.kind {
                Kind::Test(test) if options.normalize && line.depth == 0 => {
                    self.show(Channel::Out, color, &test.normalized(), console)
                }
                _ => self.show(Channel::Out, color, line.text, console),
            }
        }
    }

    pub fn show(&mut self, channel: Channel, color: Color, text: &[u8], console: &mut Console) {
        if let Some(held) = &mut self.held {
            held.push(channel, color, text);
        } else {
            self.end_heading(console);
            console.line(channel, color, text);
        }
    }

    pub fn finish(mut self, outcome: &TestOutcome, console: &mut Console) {
        if let Some(held) = self.held.take().filter(|held| !held.is_empty()) {
            self.end_heading(console);
            held.replay(console);
        }
        if self.options.silent {
            return;
        }
        if !outcome.passed() {
            self.end_heading(console);
            return failure_lines(outcome).iter().for_each(|line| console.say(Color::Red, line));
        }
        self.open_heading(console);
        match outcome.tap.skip_all.as_deref() {
            None => console.text(Color::Green, "ok"),
            Some("") => console.text(Color::Yellow, "skipped: (no reason given)"),
            Some(reason) => console.text(Color::Yellow, &format!("skipped: {reason}")),
        }
        if self.options.timer && outcome.tap.skip_all.is_none() {
            console.text(Color::Plain, &format!(" {:8} ms", outcome.elapsed.as_millis()));
        }
        console.say(Color::Plain, "");
    }

    fn open_heading(&mut self, console: &mut Console) {
        if self.heading == Heading::Unwritten {
            console.text(Color::Plain, &self.label);
            self.heading = Heading::Open;
        }
    }

    fn end_heading(&mut self, console: &mut Console) {
        self.open_heading(console);
        if self.heading == Heading::Open {
            console.say(Color::Plain, "");
            self.heading = Heading::Ended;
        }
    }
}

fn time_of_day() -> Option<String> {
    let now = calendar::date(UNIX_EPOCH.elapsed().ok()?.as_secs() as i64, true)?;
    Some(format!("[{:02}:{:02}:{:02}] ", now.hour, now.minute, now.second))
}

fn failure_lines(outcome: &TestOutcome) -> Vec<String> {
    let tap = &outcome.tap;
    let mut lines = Vec::from_iter(outcome.abort_message());
    if let Some(Abort::CannotRun(_)) = outcome.abort {
        return lines;
    }
    if let Some(reason) = &tap.bail_out {
        lines.push(format!("Bailout called.  Further testing stopped:  {reason}"));
    }
    let wstat = child::wait_status(outcome.status);
    if let Some(signal) = outcome.signal_name() {
        lines.push(format!("Dubious, test was killed by signal {signal} (wstat {wstat})"));
    } else if let Some(code @ 1..) = outcome.status.code() {
        lines.push(format!("Dubious, test returned {code} (wstat {wstat}, {wstat:#x})"));
    }
    // A planned test that never ran has failed too.
    let total = tap.planned.unwrap_or(0).max(tap.run);
    let passed = tap.run - tap.failed.len();
    lines.push(match total - passed {
        _ if total == 0 => "No subtests run".into(),
        0 => format!("All {total} subtests passed"),
        failed => format!("Failed {failed}/{total} subtests"),
    });
    if let skipped @ 1.. = tap.skipped {
        let (s, okay) = (plural(skipped), passed.saturating_sub(skipped));
        lines.push(format!("\t(less {skipped} skipped subtest{s}: {okay} okay)"));
    }
    if let count @ 1.. = tap.todo_passed.len() {
        lines.push(format!("\t({count} TODO test{} unexpectedly succeeded)", plural(count)));
    }
    lines
}

pub(super) fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}
