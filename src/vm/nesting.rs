//! Calls from native code back into PIR, each of which runs a nested interpreter loop.
//!
//! A handler runs above the throw point, in whatever loop is innermost, so that it can resume.
//! The loops that it has left behind are *abandoned*. They unwind, as an `Err`, on `finalize`,
//! when the handler's frame exits, or when there are too many.

mod tasks;

pub use tasks::{Ending, SavedCalls, TASK_CALL};

use super::frame::{ABOVE_ABANDONED_LOOPS, CALLED_NATIVELY};
use super::loose_register::LooseRegister;
use super::{Frame, Vm};
use crate::code::Pc;
use crate::vm::calls::ReturnTo;
use pmc::Cause;
use pmc::prelude::*;
use std::cell::RefCell;

const MAX_ABANDONED_LOOPS: usize = 16;

/// Where a [`Cause::Unwind`] is going: the loop at this level carries on at this place.
#[derive(Clone, Copy)]
struct UnwindTarget {
    level: usize,
    frame: Frame,
    pc: Pc,
}

#[derive(Default)]
pub struct Nesting {
    /// The running task's native calls in progress, outermost first. Each has a number of its own.
    calls: RefCell<Vec<u64>>,
    /// The call that the innermost loop serves, whichever task made it.
    innermost_loop: Cell<u64>,
    last_call: Cell<u64>,
    unwinding: Cell<Option<UnwindTarget>>,
    /// The frame that was running at the innermost [`Runtime::catch`], and the level of the call
    /// made from there. No handler is looked for from there down, and no loop is abandoned.
    barrier: Cell<Option<(Frame, usize)>>,
    /// What the call that is ending returns. No collection happens before it is taken.
    results: Cell<Values>,
    /// A single result may be here instead.
    only_result: LooseRegister,
}

enum Returned {
    One(Value),
    Any(Values),
}

impl Vm {
    #[inline]
    pub(super) fn call_nested(&self, callable: Pmc, args: Args) -> Res<Values> {
        self.call_and_take(
            callable,
            args,
            #[inline(always)]
            |returned| match returned {
                Returned::One(only) => Values::from_slice(&[only]),
                Returned::Any(results) => results,
            },
        )
    }

    /// Calls, and lends the results.
    #[inline(always)]
    pub(crate) fn call_lending<T>(
        &self,
        callable: Pmc,
        args: Args,
        borrower: impl FnOnce(&[Value]) -> T,
    ) -> Res<T> {
        self.call_and_take(
            callable,
            args,
            #[inline(always)]
            |returned| match returned {
                Returned::One(only) => borrower(&[only]),
                Returned::Any(results) => borrower(&results),
            },
        )
    }

    #[inline(always)]
    fn call_and_take<T>(
        &self,
        callable: Pmc,
        args: Args,
        take: impl FnOnce(Returned) -> T,
    ) -> Res<T> {
        self.prepare_to_call_back()?;
        self.executor.call(self, callable, args.positional, args.named)?;
        Ok(self.take_results(take))
    }

    #[inline(always)]
    pub(super) fn prepare_to_call_back(&self) -> Res<()> {
        self.become_irrevocable()?;
        self.pc.get().calls_back.set(true);
        Ok(())
    }

    /// The first of the results that a call has left, as an int.
    #[inline(always)]
    pub(crate) fn take_int_result(&self) -> Res<i64> {
        self.take_results(
            #[inline(always)]
            |returned| match returned {
                Returned::One(only) => only.to_int(self),
                Returned::Any(results) => results.first().map_or(Ok(0), |first| first.to_int(self)),
            },
        )
    }

    #[inline(always)]
    fn take_results<T>(&self, take: impl FnOnce(Returned) -> T) -> T {
        let nesting = &self.nesting;
        match nesting.only_result.take() {
            Some(only) => take(Returned::One(only)),
            None => take(Returned::Any(nesting.results.take())),
        }
    }

    /// Leaves the results of a call from native code, which is ending.
    #[inline(always)]
    pub(crate) fn leave_results(&self, results: &[Value]) {
        if let [only] = *results {
            self.nesting.only_result.set(Some(only));
        } else {
            self.nesting.only_result.set(None);
            self.nesting.results.set(Values::from_slice(results));
        }
    }

    /// Serves a call from native code with `run`, which runs an interpreter loop until that
    /// returns to the address given.
    #[inline(always)]
    pub(crate) fn nest(&self, run: impl FnOnce(ReturnTo) -> Res<()>) -> Res<()> {
        let nesting = &self.nesting;
        let (frame, pc) = (self.frame(), self.pc.get());
        let native_call = nesting.last_call.get() + 1;
        nesting.last_call.set(native_call);
        nesting.calls.borrow_mut().push(native_call);

        let mut outer_barrier = None;
        let is_catching = self.is_catching().replace(false);
        if is_catching {
            outer_barrier = nesting.barrier.replace(Some((frame, self.innermost_level())));
        }

        let outer_loop = nesting.innermost_loop.replace(native_call);
        let mut outcome = run(ReturnTo { native_call, ..ReturnTo::call_at(frame, pc) });
        if let Some(scheduler) = self.tasks.existing() {
            outcome = scheduler.end_loop(self, outcome);
        }
        nesting.innermost_loop.set(outer_loop);

        if is_catching {
            self.is_catching().set(true);
            nesting.barrier.set(outer_barrier);
        }
        let mut calls = nesting.calls.borrow_mut();
        calls.pop();
        if calls.is_empty() {
            nesting.unwinding.set(None);
        }
        self.resume(frame);
        self.pc.set(pc);
        outcome
    }

    /// Makes a frame that was not running the running one.
    #[inline(always)]
    pub(crate) fn resume(&self, frame: Frame) {
        frame.write_barrier();
        self.frame.set(frame);
    }

    /// Ends a native call with `results`.
    #[inline]
    pub(crate) fn return_to_native(&self, to: ReturnTo, results: &[Value]) -> Res<Pc> {
        let level = self.level_of_call(to.native_call)?;
        self.leave_results(results);
        self.continue_in_loop(level, to.frame, Pc::leave())
    }

    /// Whether `frame` returns to the native call that the innermost loop serves.
    #[inline(always)]
    pub(crate) fn returns_to_innermost_loop(&self, frame: Frame) -> bool {
        self.nesting.calls.borrow().last() == Some(&frame.native_call.get())
    }

    #[inline]
    fn level_of_call(&self, native_call: u64) -> Res<usize> {
        self.nesting.calls.borrow().iter().rposition(|&call| call == native_call).ok_or_else(|| {
            let message = "missing runloop: the native call that this code returns to has ended";
            self.error(ErrorKind::InvalidOperation, message)
        })
    }

    fn innermost_level(&self) -> usize {
        self.nesting.calls.borrow().len().saturating_sub(1)
    }

    /// The level of the loop that `frame` belongs to, if that is still there.
    fn level_of_frame(&self, frame: Frame) -> Option<usize> {
        let entry = frame.chain().find(|frame| {
            frame.has(CALLED_NATIVELY) && frame.native_call.get() != ReturnTo::TO_LABEL
        })?;
        self.nesting.calls.borrow().iter().rposition(|&call| call == entry.native_call.get())
    }

    #[inline]
    fn continue_in_loop(&self, level: usize, frame: Frame, pc: Pc) -> Res<Pc> {
        if level == self.innermost_level() {
            return Ok(pc);
        }
        self.nesting.unwinding.set(Some(UnwindTarget { level, frame, pc }));
        Err(Cause::Unwind.throw())
    }

    /// Goes to `pc` in a frame whose chain is captured.
    #[inline]
    pub(crate) fn transfer(&self, frame: Frame, pc: Pc) -> Res<Pc> {
        self.resume(frame);
        let innermost = self.innermost_level();
        match if innermost == 0 { None } else { self.level_of_frame(frame) } {
            Some(level)
                if innermost - level > MAX_ABANDONED_LOOPS || self.is_below_barrier(level) =>
            {
                self.continue_in_loop(level, frame, pc)
            }
            Some(level) if level < innermost => {
                frame.add_flags(ABOVE_ABANDONED_LOOPS);
                Ok(pc)
            }
            _ => Ok(pc),
        }
    }

    /// Unwinds the loops that the running frame has abandoned, and goes on at `pc`.
    pub(crate) fn unwind_abandoned_loops(&self, pc: Pc) -> Res<Pc> {
        match self.level_of_frame(self.frame()) {
            Some(level) if pc != Pc::leave() => self.continue_in_loop(level, self.frame(), pc),
            _ => Ok(pc),
        }
    }

    /// Ends the native call that the running frame belongs to.
    pub(crate) fn end_native_call(&self) -> Res<Pc> {
        let level = self.level_of_frame(self.frame()).unwrap_or(0);
        self.leave_results(&[]);
        self.continue_in_loop(level, self.frame(), Pc::leave())
    }

    /// Whether no PIR is running, or waiting for native code.
    pub(crate) fn is_idle(&self) -> bool {
        self.nesting.calls.borrow().is_empty()
    }

    #[inline(always)]
    pub(crate) fn is_unwinding(&self) -> bool {
        self.nesting.unwinding.get().is_some()
    }

    pub(super) fn is_barrier(&self, frame: Frame) -> bool {
        self.nesting.barrier.get().is_some_and(|(barrier, _)| barrier == frame)
    }

    fn is_below_barrier(&self, level: usize) -> bool {
        self.nesting.barrier.get().is_some_and(|(_, barrier)| level < barrier)
    }

    /// Where the innermost loop goes on after an op failed. An `Err` ends the loop.
    #[cold]
    pub(crate) fn recover(&self, mut thrown: Throw) -> Res<Pc> {
        // Outside an attempt, this is an op that has blocked its task.
        if thrown.cause() == Cause::Restart {
            match self.scheduler().switch(self, self.pc.get()) {
                Ok(pc) => return Ok(pc),
                Err(next_tasks) => return self.recover(next_tasks),
            }
        }
        if let Cause::Exception(exception) = thrown.cause() {
            match self.throw(exception, None) {
                Ok(pc) => return Ok(pc),
                // If trying to handle it throws in turn, trying again could go on for ever.
                Err(second) => thrown = second.past_handlers(),
            }
        }
        match (thrown.cause(), self.nesting.unwinding.get()) {
            (Cause::Unwind, Some(target)) if target.level == self.innermost_level() => {
                self.nesting.unwinding.set(None);
                self.resume(target.frame);
                Ok(target.pc)
            }
            _ => Err(thrown),
        }
    }
}
