//! Tasks, timers, sockets and threads.
//!
//! A task is a chain of frames, so switching tasks only changes which frame is running, within
//! whatever interpreter loop is innermost. A machine has no scheduler until a program needs one.
//!
//! | file | job |
//! |---|---|
//! | `fiber` | The state of one task, where PIR cannot reach it. |
//! | `scheduler` | The queue of tasks that can run, and the switch. |
//! | `lifecycle` | Starting, ending and killing tasks, and their messages. |
//! | `waiting` | Blocking a task, and what wakes it: a time or a descriptor. |
//! | `loops` | Tasks that stop below native code. |
//! | `preemption` | Ending a task's turn. |
//! | `output` | Writes that would block. |
//! | `callbacks` | Calls from C that arrive while every task waits. |
//! | `listing` | What the debugger shows. |
//! | `threads` | The pool of other threads. |
//! | `types` | What PIR sees. |

mod callbacks;
mod fiber;
mod lifecycle;
mod listing;
mod loops;
mod output;
mod preemption;
mod scheduler;
mod threads;
mod types;
mod waiting;

pub use scheduler::Scheduler;
pub use threads::MachineMaker;
pub use types::TYPES;
pub use waiting::{Deadline, Manner};

use crate::Vm;
use std::cell::{Cell, OnceCell};

#[derive(Default)]
pub struct Tasks {
    scheduler: OnceCell<Box<Scheduler>>,
    /// How many threads `schedule` may start. By default it is one for each core.
    pub pool_size: Cell<Option<usize>>,
}

impl Tasks {
    #[inline(always)]
    pub fn existing(&self) -> Option<&Scheduler> {
        self.scheduler.get().map(|scheduler| &**scheduler)
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn scheduler(&self) -> &Scheduler {
        self.tasks.scheduler.get_or_init(|| Box::new(Scheduler::new(self)))
    }
}
