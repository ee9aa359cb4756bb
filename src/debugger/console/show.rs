//! What the command line prints.

use super::{Prompt, say};
use crate::debugger::Outcome;
use crate::debugger::breakpoints::Trigger;
use crate::debugger::sources::Place;
use crate::debugger::stop::{Reason, Scope, Stop, Variable, sub_name, variables};
use crate::debugger::values::{self, summary};
use crate::vm::Position;
use pmc::Value;

const LISTED_LINES: u32 = 10;
const MOST_MEMBERS: usize = 200;

impl Prompt<'_> {
    /// The selected frame's, or before the run the main sub's.
    pub(super) fn current_place(&self) -> Option<Place> {
        match self.stop {
            Some(stop) => stop.place(self.selected),
            None => {
                Some(self.session.main.get()?.shown(self.session.follows_annotations.get()).clone())
            }
        }
    }

    pub(super) fn describe_frame(&self, stop: &Stop, number: usize, is_numbered: bool) -> String {
        let show = |it: &Variable| format!("{}={}", it.name, summary(stop.vm(), it.value(), 0));
        let arguments = Vec::from_iter(stop.parameters(number).iter().map(show)).join(", ");
        let label = if is_numbered { format!("#{number:<2} ") } else { String::new() };
        let place = stop.place(number).map(|place| format!(" at {place}")).unwrap_or_default();
        format!("{label}{} ({arguments}){place}", sub_name(stop.frames[number].frame))
    }

    pub(super) fn show_current_line(&self, stop: &Stop) {
        let Some(place) = stop.place(self.selected) else { return };
        match place.file.lines().get((place.line as usize).wrapping_sub(1)) {
            Some(text) => say(format!("{}\t{text}", place.line)),
            None => say(format!("{}\tin {}", place.line, place.file.name)),
        }
    }

    pub(super) fn show_stop(&self, stop: &Stop) {
        let frame = self.describe_frame(stop, self.selected, self.selected > 0);
        let message = stop.exception_message().unwrap_or_default();
        let running = stop.frames[0].frame;
        let now = Some((running.depth.get(), running.code.id));
        let has_moved = self.console.last_frame.replace(now) != now;
        match &stop.reason {
            Reason::Step if !has_moved => {}
            Reason::Entry | Reason::Step | Reason::Finished(_) => say(frame),
            Reason::Pause => say(format!("Interrupted in {frame}")),
            Reason::Trap => say(format!("The program has asked to stop in {frame}")),
            Reason::BadCondition(breakpoint, fault) => {
                say(format!("The condition of breakpoint {} failed: {fault}", breakpoint.number));
                say(frame);
            }
            Reason::Breakpoint(breakpoint) => match breakpoint.trigger {
                Trigger::Throw => {
                    [format!("Thrown: {}", message.trim_end()), frame].iter().for_each(say)
                }
                Trigger::Uncaught => {
                    [format!("Uncaught: {}", message.trim_end()), frame].iter().for_each(say)
                }
                Trigger::Failure => say(format!("An assertion has failed in {frame}")),
                _ => say(format!("Breakpoint {}, {frame}", breakpoint.number)),
            },
        }
        self.show_current_line(stop);
        if let Some(value) = stop.returned_value() {
            say(format!("Value returned: {}", summary(stop.vm(), value, 2)));
        }
    }

    pub(super) fn show_backtrace(&self, stop: &Stop, most: usize) {
        (0..stop.frames.len().min(most))
            .for_each(|number| say(self.describe_frame(stop, number, true)));
    }

    pub(super) fn show_scope(&self, stop: &Stop, scope: Scope) {
        self.show_variables(&variables(stop.vm(), stop.frames[self.selected].frame, scope));
    }

    pub(super) fn show_variables(&self, variables: &[Variable]) {
        if variables.is_empty() {
            say("There are none.");
        }
        for variable in variables {
            say(format!("{} = {}", variable.name, summary(self.session.vm, variable.value(), 1)));
        }
    }

    pub(super) fn show_members(&self, value: Value) {
        let vm = self.session.vm;
        say(if values::is_compound(value) {
            values::type_name(value)
        } else {
            summary(vm, value, 0)
        });
        let (mut shown, mut count) = (0, values::length(value));
        let mut show = |member, value| {
            if shown < MOST_MEMBERS {
                shown += 1;
                say(format!("  {member} = {}", summary(vm, value, 1)));
            }
        };
        values::visit_named(value, |member, value| {
            count += 1;
            show(member, value);
        });
        values::visit_elements(value, 0..MOST_MEMBERS, show);
        if shown < count {
            say(format!("  ... {count} in all"));
        }
    }

    pub(super) fn show_breakpoints(&self) {
        for breakpoint in self.console.breakpoints.all() {
            let mut line = format!("{:<3} {}", breakpoint.number, breakpoint.trigger);
            line.extend(breakpoint.condition.borrow().as_ref().map(|text| format!(" if {text}")));
            let notes = [
                (!breakpoint.is_enabled.get(), ", disabled".into()),
                (breakpoint.is_temporary.get(), ", once".into()),
                (breakpoint.hits.get() > 0, format!(", hits: {}", breakpoint.hits.get())),
                (
                    breakpoint.ignored.get() > 0,
                    format!(", to ignore: {}", breakpoint.ignored.get()),
                ),
            ];
            line.extend(notes.into_iter().filter(|note| note.0).map(|note| note.1));
            say(line);
        }
    }

    pub(super) fn show_tasks(&self, stop: &Stop) {
        let Some(scheduler) = stop.vm().tasks.existing() else {
            return say("The program has made no tasks.");
        };
        for task in scheduler.list(stop.vm()) {
            let innermost = task.position.and_then(|at| {
                at.and_callers().find(|&at| self.session.has_source(at)).or(at.and_callers().next())
            });
            let describe = |at: Position| {
                Some(format!("{} at {}", sub_name(at.frame), self.session.place(at)?))
            };
            let place = innermost.and_then(describe).unwrap_or("not started".into());
            say(format!("{:<4} {:<10} {place}", task.id, task.state));
        }
    }

    /// Around a line, or else on from the last listing.
    pub(super) fn list(&mut self, text: &str) -> Outcome<()> {
        let start = match self.listed.clone().filter(|_| text.is_empty()) {
            Some(next) => next,
            None => {
                let (name, line) = self.parse_line(text).ok_or("Expected LINE or FILE:LINE.")?;
                let file = self.session.sources.called(&name).into_iter().next();
                let file = file.ok_or(format!("No code has come from '{name}'."))?;
                Place { file, line: line.saturating_sub(LISTED_LINES / 2).max(1) }
            }
        };
        let (lines, name) = (start.file.lines(), &start.file.name);
        if start.line as usize > lines.len() {
            return Err(match lines.len() {
                0 => format!("Cannot read '{name}'."),
                count => format!("'{name}' has only {count} lines."),
            });
        }
        let current = self.stop.and_then(|stop| stop.place(self.selected));
        for (line, text) in
            (start.line..).zip(&lines[start.line as usize - 1..]).take(LISTED_LINES as usize)
        {
            let is_current = current == Some(Place { line, ..start.clone() });
            say(format!("{line}{}\t{text}", if is_current { " =>" } else { "" }));
        }
        self.listed = Some(Place { line: start.line + LISTED_LINES, ..start });
        Ok(())
    }
}
