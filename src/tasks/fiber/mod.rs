//! The state of one task. It is apart from the Task, which a program can clone or overwrite.

#[allow(unsafe_code)]
mod handle;

pub use handle::FiberRef;

use crate::vm::SavedCalls;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// It has not been scheduled.
    New,
    /// It is in the queue.
    Ready,
    Running,
    /// It waits for a message.
    Receiving,
    /// It waits for anything else. Waking it for no reason does no harm, since it looks again.
    Blocked,
    /// A program has taken it out of the queue.
    Held,
    /// It is returning to native code, which another task's native call lies above.
    Buried,
    /// It stands for a task of another thread.
    Away,
    Finished,
}

/// It has run `disable_preemption`.
pub const NOT_PREEMPTIBLE: i64 = 1;
/// It is to end as soon as it runs.
pub const KILLED: i64 = 2;
/// What it waits for can never happen.
pub const DEADLOCKED: i64 = 4;
/// It has failed, and no `wait` has said so yet.
pub const FAILED_UNSEEN: i64 = 8;
/// It is among the timers, or the waiters for a descriptor.
pub const WAITS_OUTSIDE: i64 = 16;
/// It is away, and has asked to hear of its task's end.
pub const WATCHING: i64 = 32;
/// Another thread has sent it, and it counts towards this one's load.
pub const IS_GUEST: i64 = 64;
/// `first_message` holds one, which may be null.
const HAS_MESSAGE: i64 = 128;

#[pmc_type(name = "(Fiber)")]
pub struct Fiber {
    pub task: Field<Pmc>,
    /// Where it goes on. There is no frame while it runs, or before it has started.
    pub frame: Field<FrameRef>,
    pub address: Cell<i64>,
    /// How many collections there had been when it stopped.
    pub collections: Cell<i64>,
    state: Cell<i64>,
    flags: Cell<i64>,
    /// A [`Suspension`], if it stopped with more to keep than its frames.
    pub suspension: Field<Pmc>,
    /// When the wait of the op that it is to run again ends, or 0.
    pub deadline: Cell<i64>,
    /// The exception that ended it.
    pub failure: Field<Pmc>,
    /// Most tasks have one message at a time, and so need no list.
    first_message: Field<Pmc>,
    later_messages: List<Pmc>,
    /// The fibers that wait for its end, and the other threads' watches.
    pub waiters: List<Pmc>,
    /// If it has gone to another thread, a Proxy of its task there.
    pub remote: Field<Pmc>,
    /// If it has come from another thread with a copy of its data, what it knows of the original.
    pub origin: Field<Pmc>,
}

#[pmc_impl]
impl Fiber {
    #[inline(always)]
    pub fn is_in(&self, state: State) -> bool {
        self.state.get() == state as i64
    }

    #[inline(always)]
    pub fn set_state(&self, state: State) {
        self.state.set(state as i64);
    }

    /// Whether it has been scheduled here, and has not ended since.
    pub fn is_active(&self) -> bool {
        !self.is_in(State::New) && !self.is_in(State::Finished) && !self.is_in(State::Away)
    }

    #[inline(always)]
    pub fn has(&self, flag: i64) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline(always)]
    pub fn set_flag(&self, flag: i64, is_on: bool) {
        self.flags.set(if is_on { self.flags.get() | flag } else { self.flags.get() & !flag });
    }

    /// Clears a flag, and says whether it was set.
    #[inline(always)]
    pub fn take_flag(&self, flag: i64) -> bool {
        let was_on = self.has(flag);
        self.set_flag(flag, false);
        was_on
    }
}

impl FiberRef {
    #[inline(always)]
    pub fn add_message(self, rt: &Runtime, message: Pmc) -> Res<()> {
        if self.has(HAS_MESSAGE) || !self.later_messages.is_empty() {
            return self.later_messages.push(rt, message);
        }
        self.set_flag(HAS_MESSAGE, true);
        self.set_first_message(message);
        Ok(())
    }

    #[inline(always)]
    pub fn take_message(self) -> Option<Pmc> {
        if !self.take_flag(HAS_MESSAGE) {
            return self.later_messages.shift();
        }
        let message = self.first_message.get();
        self.first_message.clear();
        Some(message)
    }

    pub fn messages(self) -> Rooted<Pmc> {
        let first = Some(self.first_message.get()).filter(|_| self.has(HAS_MESSAGE));
        first.into_iter().chain(self.later_messages.iter()).collect()
    }
}

/// What few tasks have when they stop: native calls, or values on their way.
#[pmc_type(name = "(Suspension)")]
pub struct Suspension {
    pub calls: Boxed<SavedCalls>,
}

#[pmc_impl]
impl Suspension {}
