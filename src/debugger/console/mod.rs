//! The command line, which has gdb's habits.

mod commands;
mod input;
mod show;

use super::breakpoints::Breakpoints;
use super::session::Session;
use super::sources::Place;
use super::stop::Stop;
use super::values::printable;
use super::{FrontEnd, Resume, Start};
use crate::os::console::complain;
use crate::os::interrupt_key;
use crate::os::wait::Blocking;
use input::Input;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};

pub struct Console {
    input: RefCell<Input>,
    breakpoints: Breakpoints,
    /// What an empty line does.
    repeated: RefCell<String>,
    /// The depth and the code of the frame of the last stop.
    last_frame: Cell<Option<(u32, u32)>>,
    /// The step that a count has asked for, and how many more of it.
    more_steps: Cell<Option<(Resume, u32)>>,
}

/// The state of one wait for commands.
struct Prompt<'a> {
    console: &'a Console,
    session: &'a Session,
    /// `None` before the program has started.
    stop: Option<&'a Stop<'a>>,
    selected: usize,
    /// Where a plain `list` goes on.
    listed: Option<Place>,
}

/// Prints a line, in which nothing of the program's can steer the terminal.
fn say(line: impl AsRef<str>) {
    let mut output = Blocking(io::stdout());
    // With nobody reading, the end of the input ends the debugger.
    _ = writeln!(output, "{}", printable(line.as_ref())).and_then(|()| output.flush());
}

impl Console {
    /// `commands` run before any are read.
    pub fn new(commands: Vec<String>) -> Console {
        let (breakpoints, repeated, last_frame, more_steps) = Default::default();
        Console {
            input: Input::new(commands).into(),
            breakpoints,
            repeated,
            last_frame,
            more_steps,
        }
    }
}

/// A second Ctrl-C ends a program that the first could not stop, because it is waiting or in C.
fn catch_interrupt_key(session: &Session) {
    let bell = session.bell.clone();
    interrupt_key::catch(Box::new(move || !bell.pause()));
}

impl Prompt<'_> {
    fn converse(&mut self) -> Resume {
        loop {
            let Some(line) = self.console.input.borrow_mut().next_line() else {
                return Resume::Quit;
            };
            // The line editor has had the signal meanwhile.
            catch_interrupt_key(self.session);
            let repeated = self.console.repeated.take();
            match self.obey(if line.trim().is_empty() { &repeated } else { line.trim() }) {
                Ok(Some(resume)) => return resume,
                Ok(None) => {}
                Err(message) => message.lines().for_each(say),
            }
        }
    }
}

impl FrontEnd for Console {
    fn breakpoints(&self) -> &Breakpoints {
        &self.breakpoints
    }

    fn attached(&self, session: &Session) {
        self.last_frame.set(None);
        self.more_steps.set(None);
        catch_interrupt_key(session);
    }

    fn before_run(&self, session: &Session) -> Option<Start> {
        match (Prompt { console: self, session, stop: None, selected: 0, listed: None }).converse()
        {
            Resume::Quit => None,
            Resume::Restart(start) => Some(start),
            Resume::Continue => Some(Start::Run),
            _ => Some(Start::AtFirstLine),
        }
    }

    fn cannot_run(&self, message: &str) {
        complain(message);
    }

    fn stopped(&self, stop: &Stop) -> Resume {
        let (session, selected) = (stop.session, stop.first_frame());
        let mut prompt =
            Prompt { console: self, session, stop: Some(stop), selected, listed: None };
        prompt.show_stop(stop);
        match (self.more_steps.take(), &stop.reason) {
            (Some((step, left @ 1..)), super::stop::Reason::Step) => {
                self.more_steps.set(Some((step, left - 1)));
                step
            }
            _ => prompt.converse(),
        }
    }

    fn exited(&self, status: u8) -> bool {
        say(format!("The program exited with status {status}."));
        self.repeated.take();
        true
    }

    fn output(&self) -> Box<dyn Write> {
        Box::new(Blocking(io::stdout()))
    }
}
