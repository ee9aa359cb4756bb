//! What each command does.

use super::{Prompt, say};
use crate::debugger::breakpoints::{Breakpoint, Trigger, names_sub};
use crate::debugger::evaluate::Manner;
use crate::debugger::stop::{Scope, Stop};
use crate::debugger::{Outcome, Resume, Start, values};
use std::rc::Rc;

/// Each command's name, its arguments and what it does. The start of a name means the first
/// command that has it.
const COMMANDS: [(&str, &str, &str); 27] = [
    ("run", "", "Run the program from its start"),
    ("continue", "", "Go on until something stops the program"),
    ("step", "[COUNT]", "Go to the next line, into calls too"),
    ("next", "[COUNT]", "Go to the next line of this sub"),
    ("stepi", "[COUNT]", "Run one op (si)"),
    ("start", "", "Run the program from its start to its first line"),
    ("frame", "[NUMBER]", "Show or choose the frame that other commands look at"),
    ("finish", "", "Run until this sub returns"),
    ("break", "[PLACE] [if CONDITION]", "Stop at LINE, FILE:LINE or SUB"),
    ("tbreak", "[PLACE] [if CONDITION]", "The same, once"),
    ("catch", "throw|uncaught|failure", "Stop at each throw, each uncaught one, or each 'not ok'"),
    ("condition", "NUMBER [CONDITION]", "Set or remove a breakpoint's condition"),
    ("delete", "[NUMBERS]", "Remove breakpoints"),
    ("backtrace", "[COUNT]", "Show the chain of calls (bt, where)"),
    ("up", "[COUNT]", "Choose the caller's frame"),
    ("down", "[COUNT]", "Choose the callee's frame"),
    ("disable", "[NUMBERS]", "Keep breakpoints without stopping at them"),
    ("list", "[[FILE:]LINE]", "Show source"),
    ("print", "EXPRESSION", "Show a variable, a path such as a.b[0], or a value in PIR"),
    ("inspect", "EXPRESSION", "Show each attribute, entry and element of an object (x)"),
    ("ignore", "NUMBER COUNT", "Pass over a breakpoint's next hits"),
    ("eval", "STATEMENT", "Run a line of PIR, which can change variables"),
    ("enable", "[NUMBERS]", "Stop at breakpoints again"),
    ("info", "WHAT", "Show args, breakpoints, lexicals, locals, registers or tasks (i)"),
    ("set", "var STATEMENT | annotations on|off", "Do as eval does, or choose the source to show"),
    ("help", "", "Show this"),
    ("quit", "", "End the program and the debugger"),
];
const ALIASES: [(&str, &str); 5] =
    [("si", "stepi"), ("bt", "backtrace"), ("where", "backtrace"), ("x", "inspect"), ("i", "info")];
/// An empty line does these again.
const REPEATED: [&str; 8] = ["continue", "step", "next", "stepi", "finish", "up", "down", "list"];

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// The first of the names that starts with `word`, unless one is just that.
fn complete<'a>(word: &str, names: impl Iterator<Item = &'a str> + Clone) -> Outcome<&'a str> {
    let exact = names.clone().find(|&name| name == word);
    exact
        .or_else(|| names.clone().find(|name| !word.is_empty() && name.starts_with(word)))
        .ok_or_else(|| match Vec::from_iter(names.clone()) {
            few if few.len() < 10 => format!("Expected one of: {}.", few.join(", ")),
            _ => format!("Unknown command '{word}'{}. Try 'help'.", pir::suggestion(word, names)),
        })
}

fn number<T: std::str::FromStr>(text: &str) -> Outcome<T> {
    text.parse().map_err(|_| format!("Expected a number, not '{text}'."))
}

fn number_or<T: std::str::FromStr>(text: &str, default: T) -> Outcome<T> {
    if text.is_empty() { Ok(default) } else { number(text) }
}

fn optional(text: &str) -> Option<String> {
    Some(text.to_owned()).filter(|text| !text.is_empty())
}

impl<'a> Prompt<'a> {
    pub(super) fn running(&self) -> Outcome<&'a Stop<'a>> {
        self.stop.ok_or_else(|| "The program is not running. Try 'run' or 'start'.".into())
    }

    /// Gives how the program is to go on, if it is.
    pub(super) fn obey(&mut self, line: &str) -> Outcome<Option<Resume>> {
        let (word, rest) = split_word(line);
        if word.is_empty() || word.starts_with('#') {
            return Ok(None);
        }
        let word = ALIASES.iter().find(|alias| alias.0 == word).map_or(word, |alias| alias.1);
        let name = complete(word, COMMANDS.iter().map(|command| command.0))?;
        if REPEATED.contains(&name) {
            self.console.repeated.replace(if name == "list" { name } else { line }.into());
        }
        let steps = |first: Resume, others: Resume| {
            self.console.more_steps.set(Some((others, number_or(rest, 1u32)?.saturating_sub(1))));
            Ok(Some(first))
        };
        match name {
            "run" | "start" if !rest.is_empty() => {
                Err("The program's arguments follow its name on the command line.".into())
            }
            "run" => Ok(Some(Resume::Restart(Start::Run))),
            "start" => Ok(Some(Resume::Restart(Start::AtFirstLine))),
            "continue" => Ok(Some(Resume::Continue)),
            "step" => steps(Resume::Step, Resume::Step),
            "next" => steps(Resume::Next(self.selected), Resume::Next(0)),
            "stepi" => steps(Resume::Instruction, Resume::Instruction),
            "finish" if self.selected + 1 == self.running()?.frames.len() => {
                Err("The outermost frame has no caller to finish in.".into())
            }
            "finish" => Ok(Some(Resume::Finish(self.selected))),
            "quit" => Ok(Some(Resume::Quit)),
            _ => self.obey_in_place(name, rest).map(|()| None),
        }
    }

    fn obey_in_place(&mut self, name: &str, rest: &str) -> Outcome<()> {
        let (first, others) = split_word(rest);
        match name {
            "break" | "tbreak" => self.add_breakpoint(rest)?.is_temporary.set(name == "tbreak"),
            "catch" => {
                let trigger = match complete(first, ["throw", "uncaught", "failure"].into_iter())? {
                    "throw" => Trigger::Throw,
                    "uncaught" => Trigger::Uncaught,
                    _ => Trigger::Failure,
                };
                let breakpoint = self.console.breakpoints.add(trigger, None);
                say(format!("Breakpoint {} {}", breakpoint.number, breakpoint.trigger));
            }
            "condition" => _ = self.breakpoint(first)?.condition.replace(optional(others)),
            "ignore" => self.breakpoint(first)?.ignored.set(number(others)?),
            "enable" | "disable" => {
                self.breakpoints(rest)?.iter().for_each(|it| it.is_enabled.set(name == "enable"));
            }
            "delete" => {
                let chosen = self.breakpoints(rest)?;
                self.console
                    .breakpoints
                    .remove_where(|it| chosen.iter().any(|one| one.number == it.number));
            }
            "backtrace" => self.show_backtrace(self.running()?, number_or(rest, usize::MAX)?),
            "frame" => self.select(Some(number_or(rest, self.selected)?))?,
            "up" => self.select(self.selected.checked_add(number_or(rest, 1)?))?,
            "down" => self.select(self.selected.checked_sub(number_or(rest, 1)?))?,
            "list" => self.list(rest)?,
            "print" | "inspect" if rest.is_empty() => return Err("Expected an expression.".into()),
            "print" => {
                let value = self.running()?.value_of(self.selected, rest)?;
                say(values::summary(self.session.vm, value, 2));
            }
            "inspect" => self.show_members(self.running()?.value_of(self.selected, rest)?),
            "eval" => _ = self.running()?.evaluate(self.selected, rest, Manner::Statements)?,
            "set" => match complete(first, ["variable", "annotations"].into_iter())? {
                "variable" => self.obey_in_place("eval", others)?,
                _ => {
                    let is_on = complete(others, ["on", "off"].into_iter())? == "on";
                    self.session.follows_annotations.set(is_on);
                    self.listed = None;
                }
            },
            "info" => self.info(first)?,
            _ => {
                for (name, arguments, meaning) in COMMANDS {
                    say(format!("{:<39} {meaning}", format!("{name} {arguments}")));
                }
            }
        }
        Ok(())
    }

    fn info(&self, topic: &str) -> Outcome<()> {
        let topics = ["args", "breakpoints", "locals", "lexicals", "registers", "tasks", "threads"];
        match complete(topic, topics.into_iter())? {
            "breakpoints" => self.show_breakpoints(),
            "args" => self.show_variables(&self.running()?.parameters(self.selected)),
            "locals" => self.show_scope(self.running()?, Scope::Locals),
            "lexicals" => self.show_scope(self.running()?, Scope::Lexicals),
            "registers" => self.show_scope(self.running()?, Scope::Registers),
            _ => self.show_tasks(self.running()?),
        }
        Ok(())
    }

    fn select(&mut self, frame: Option<usize>) -> Outcome<()> {
        let stop = self.running()?;
        self.selected =
            frame.filter(|&it| it < stop.frames.len()).ok_or("There is no such frame.")?;
        self.listed = None;
        say(self.describe_frame(stop, self.selected, true));
        self.show_current_line(stop);
        Ok(())
    }

    fn breakpoint(&self, word: &str) -> Outcome<Rc<Breakpoint>> {
        let (wanted, mut all) =
            (number::<usize>(word)?, self.console.breakpoints.all().into_iter());
        all.find(|it| it.number == wanted).ok_or(format!("There is no breakpoint {wanted}."))
    }

    /// No numbers means all that the user has made.
    fn breakpoints(&self, numbers: &str) -> Outcome<Vec<Rc<Breakpoint>>> {
        if numbers.is_empty() {
            return Ok(self
                .console
                .breakpoints
                .all()
                .into_iter()
                .filter(|it| it.number > 0)
                .collect());
        }
        numbers.split_whitespace().map(|word| self.breakpoint(word)).collect()
    }

    /// `LINE` or `FILE:LINE`, or nothing for the current line. `None` for anything else.
    pub(super) fn parse_line(&self, text: &str) -> Option<(String, u32)> {
        if let Some((file, line)) = text.rsplit_once(':') {
            return Some((file.into(), line.parse().ok()?));
        }
        let here =
            self.listed.clone().filter(|_| !text.is_empty()).or_else(|| self.current_place())?;
        Some((here.file.name.clone(), number_or(text, here.line).ok()?))
    }

    fn add_breakpoint(&self, text: &str) -> Outcome<Rc<Breakpoint>> {
        let spaced = format!(" {text}");
        let (place, condition) = spaced.split_once(" if ").unwrap_or((&spaced, ""));
        let (place, sources) = (place.trim(), &self.session.sources);
        let (trigger, is_known) = match self.parse_line(place) {
            Some((file, line)) => match sources.resolve(&file, line).first() {
                Some(found) => (Trigger::Line { file, line: found.line }, true),
                None if sources.called(&file).is_empty() => (Trigger::Line { file, line }, false),
                None => return Err(format!("There is no code at or after {file}:{line}.")),
            },
            None => {
                let name = place.trim_matches(['\'', '"']);
                let is_known = self.session.sub_names.borrow().iter().any(|it| names_sub(name, it));
                (Trigger::Sub(name.into()), is_known)
            }
        };
        let breakpoint = self.console.breakpoints.add(trigger, optional(condition.trim()));
        let note = if is_known { "" } else { ", once that is loaded" };
        say(format!("Breakpoint {} {}{note}", breakpoint.number, breakpoint.trigger));
        Ok(breakpoint)
    }
}
