//! The debugger: one core, with a command line and the Debug Adapter Protocol in front of it.
//!
//! It runs on the program's thread, as the machine's observer. While the program is stopped, the
//! front end runs below the instruction that is next. An instruction that is not observed costs
//! nothing, so the observer takes itself off each one that it has no use for, and goes back on all
//! of them to step or when a breakpoint changes.
//!
//! | file | job |
//! |---|---|
//! | `sources` | Files, and the lines that instructions come from. |
//! | `breakpoints` | Where the user wants to stop. They outlast a run. |
//! | `session` | One run: deciding at each observed instruction whether to stop. |
//! | `stop` | A stopped program, its frames and their variables. |
//! | `values` | Showing objects without running PIR. |
//! | `evaluate` | Running the user's PIR on a frame's variables. |
//! | `failures` | Noticing a test's failed assertions. |

mod breakpoints;
mod console;
mod dap;
mod evaluate;
mod failures;
mod session;
mod sources;
mod stop;
mod values;

pub use console::Console;
pub use dap::Adapter;
pub use session::Session;

use std::io::Write;
use stop::Stop;

/// What talks to the user.
pub trait FrontEnd {
    fn breakpoints(&self) -> &breakpoints::Breakpoints;

    /// A run is being prepared.
    fn attached(&self, session: &Session);

    /// The program has compiled. Gives how to start it, or `None` to quit.
    fn before_run(&self, session: &Session) -> Option<Start>;

    /// The program has not compiled.
    fn cannot_run(&self, message: &str);

    fn stopped(&self, stop: &Stop) -> Resume;

    /// Serves whoever has called [`session::Bell::ring`] while the program was running.
    fn attend(&self, _session: &Session) {}

    /// Gives whether there may be another run.
    fn exited(&self, status: u8) -> bool;

    /// Where the program's standard output goes.
    fn output(&self) -> Box<dyn Write>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Run,
    AtFirstLine,
}

/// How to go on from a stop. A number is that of a frame, from the innermost.
#[derive(Clone, Copy, PartialEq)]
pub enum Resume {
    Continue,
    /// To the next line that has source, in whatever sub.
    Step,
    /// To the next line of this frame, or of a caller.
    Next(usize),
    /// Until this frame has returned.
    Finish(usize),
    Instruction,
    Restart(Start),
    Quit,
}

/// The error is a message for the user.
type Outcome<T> = Result<T, String>;
