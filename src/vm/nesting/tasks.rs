//! Each task has native calls of its own. `tasks::loops` says how they share the native stack.

use super::{Returned, UnwindTarget};
use crate::Vm;
use crate::code::Pc;
use crate::vm::Frame;
use crate::vm::calls::ArgumentBuffer;
use pir::ops::{Effect, Type};
use pmc::Cause;
use pmc::prelude::*;

/// The outermost call of every task but the main one. No loop serves it.
pub const TASK_CALL: u64 = 1 << 62;

/// The native calls of a task that has stopped, and the values that were on their way.
#[derive(Default)]
pub struct SavedCalls {
    /// All but the outermost.
    nested: Vec<u64>,
    barrier: Option<(Frame, usize)>,
    unwinding: Option<UnwindTarget>,
    pending: ArgumentBuffer,
    /// How the innermost ends, if it has.
    ending: Option<Ending>,
}

/// How a native call has ended. An unwinding can carry results too, for a call further out.
pub struct Ending {
    outcome: Res<()>,
    results: Rooted<Value>,
}

impl Default for Ending {
    fn default() -> Ending {
        Ending { outcome: Ok(()), results: Rooted::new() }
    }
}

#[allow(unsafe_code)]
// SAFETY: it traces every frame and value, but for the results, which are rooted.
unsafe impl Data for SavedCalls {
    fn trace(&self, tracer: &mut Tracer) {
        self.barrier.map(|barrier| barrier.0).trace(tracer);
        self.unwinding.map(|target| target.frame).trace(tracer);
        self.pending.args().trace(tracer);
        self.ending.as_ref().and_then(|it| it.outcome.err()?.exception()).trace(tracer);
    }

    fn duplicate(&self, _: &Runtime) -> SavedCalls {
        SavedCalls::default()
    }
}

impl SavedCalls {
    pub fn innermost_nested_call(&self) -> Option<u64> {
        self.nested.last().copied()
    }

    pub fn end_with(&mut self, ending: Ending) {
        self.ending = Some(ending);
    }
}

impl Vm {
    pub(crate) fn innermost_loop(&self) -> u64 {
        self.nesting.innermost_loop.get()
    }

    /// Whether the innermost loop serves a call of the running task.
    #[inline]
    pub(crate) fn owns_innermost_loop(&self) -> bool {
        self.nesting.calls.borrow().last() == Some(&self.innermost_loop())
    }

    /// Whether native code is waiting for the running task, other than that which started it.
    pub(crate) fn is_below_native_code(&self) -> bool {
        self.nesting.calls.borrow().len() > 1
    }

    /// Whether the native code that is running was called by the running instruction itself, and
    /// would get the same arguments if that ran again.
    pub(crate) fn can_restart_op(&self) -> bool {
        let info = self.pc.get().info();
        let lists_arguments = info.operands.iter().any(|operand| operand.1 == Type::Args);
        (info.effect == Effect::Calls || lists_arguments)
            && self.level_of_frame(self.frame()) == Some(self.innermost_level())
    }

    #[inline(always)]
    pub(crate) fn outermost_call(&self) -> u64 {
        self.nesting.calls.borrow().first().copied().unwrap_or(TASK_CALL)
    }

    #[inline(always)]
    pub(crate) fn set_outermost_call(&self, call: u64) {
        if let Some(outermost) = self.nesting.calls.borrow_mut().first_mut() {
            *outermost = call;
        }
    }

    /// Whether [`Vm::save_calls`] would have nothing to save.
    #[inline(always)]
    pub(crate) fn has_only_frames(&self) -> bool {
        let pending = self.pending.borrow();
        let Args { positional, named } = pending.args();
        self.nesting.calls.borrow().len() == 1
            && self.nesting.barrier.get().is_none()
            && !self.is_unwinding()
            && positional.is_empty()
            && named.is_empty()
    }

    pub(crate) fn save_calls(&self) -> SavedCalls {
        SavedCalls {
            nested: self.nesting.calls.borrow_mut().split_off(1),
            barrier: self.nesting.barrier.take(),
            unwinding: self.nesting.unwinding.take(),
            pending: self.pending.take(),
            ending: None,
        }
    }

    /// Gives the outcome of the innermost call, if that has ended.
    pub(crate) fn restore_calls(&self, saved: SavedCalls) -> Option<Res<()>> {
        self.nesting.calls.borrow_mut().extend(saved.nested);
        self.nesting.barrier.set(saved.barrier);
        self.nesting.unwinding.set(saved.unwinding);
        if let Some(target) = saved.unwinding {
            self.revive_chain(target.frame);
        }
        self.pending.replace(saved.pending);
        let Ending { outcome, results } = saved.ending?;
        self.leave_results(&results);
        Some(outcome)
    }

    /// Drops what a task that has ended has left.
    #[inline]
    pub(crate) fn forget_calls(&self) {
        if !self.has_only_frames() {
            self.save_calls();
        }
    }

    /// Takes the results of the call that has just ended with `outcome`.
    pub(crate) fn take_ending(&self, outcome: Res<()>) -> Ending {
        let is_leaving = |target: UnwindTarget| target.pc == Pc::leave();
        let has_results = outcome.err().is_none_or(|thrown| {
            thrown.cause() == Cause::Unwind && self.nesting.unwinding.get().is_some_and(is_leaving)
        });
        let results = self.take_results(|returned| match returned {
            _ if !has_results => Rooted::new(),
            Returned::One(only) => Rooted::from_slice(&[only]),
            Returned::Any(results) => Rooted::from_slice(&results),
        });
        Ending { outcome, results }
    }

    /// Ends all the running task's native calls, with no results.
    pub(crate) fn end_outermost_call(&self) -> Res<Pc> {
        self.leave_results(&[]);
        self.continue_in_loop(0, self.frame(), Pc::leave())
    }

    /// Runs `work`, which may call PIR, even if the running task is in the middle of unwinding.
    pub(crate) fn without_unwinding<T>(&self, work: impl FnOnce() -> T) -> T {
        let target = self.nesting.unwinding.take();
        let frame = Rooted::<Frame>::from_slice(target.map(|target| target.frame).as_slice());
        let done = work();
        frame.iter().for_each(|&frame| self.revive_chain(frame));
        self.nesting.unwinding.set(target);
        done
    }
}
