//! The ways in which native code controls what runs below it: attempts, catching and interrupts.

use crate::heap::Request;
use crate::{Cause, Interrupter, Pmc, Res, Runtime};
use std::cell::Cell;

#[derive(Default)]
pub(crate) struct Control {
    /// The number of the language that an attempt is being made in, plus one. Otherwise 0.
    attempt: Cell<u32>,
    is_catching: Cell<bool>,
}

impl Runtime {
    /// Runs `operation` if that takes no PIR and no look at what is running. Otherwise it fails
    /// with [`Cause::Restart`] having changed nothing, and the caller can run it again in earnest.
    ///
    /// `operation` must be [restartable](crate#restartable-entries). An entry that is not declared
    /// with `#[vtable(restartable)]` gives up before it starts.
    #[inline(always)]
    pub fn attempt<T>(&self, operation: impl FnOnce() -> T) -> T {
        self.attempt_in(self.current_hll(), operation)
    }

    /// An [attempt](Runtime::attempt) for code in this language, which need not be the running one.
    #[inline(always)]
    pub fn attempt_in<T>(&self, hll: usize, operation: impl FnOnce() -> T) -> T {
        self.control.attempt.set(hll as u32 + 1);
        let outcome = operation();
        self.control.attempt.set(0);
        outcome
    }

    /// The language of the attempt that is being made, if one is.
    #[inline(always)]
    pub(crate) fn attempting_hll(&self) -> Option<usize> {
        (self.control.attempt.get() as usize).checked_sub(1)
    }

    /// Gives up any [attempt](Runtime::attempt). What follows can thus be sure to run only once.
    #[inline(always)]
    pub fn become_irrevocable(&self) -> Res<()> {
        if self.attempting_hll().is_some() { Err(Cause::Restart.throw()) } else { Ok(()) }
    }

    /// Passes on the `result` of a step that followed a change. If it is a failure within an
    /// [attempt](Runtime::attempt), no PIR has seen the change yet: `undo` takes it back, and the
    /// attempt gives up.
    #[inline(always)]
    pub fn undo_on_failure<T>(&self, result: Res<T>, undo: impl FnOnce()) -> Res<T> {
        if result.is_err() && self.attempting_hll().is_some() {
            undo();
            return Err(Cause::Restart.throw());
        }
        result
    }

    /// Runs `body`, and gives any exception that it does not handle itself. No handler further out
    /// sees that. Whatever else ends it, such as a continuation or an interrupt, is passed on.
    pub fn catch<T>(&self, body: impl FnOnce() -> Res<T>) -> Res<Result<T, Pmc>> {
        let was_catching = self.control.is_catching.replace(true);
        let outcome = body();
        self.control.is_catching.set(was_catching);
        match outcome {
            Ok(value) => Ok(Ok(value)),
            Err(thrown) => thrown.exception().map(Err).ok_or(thrown),
        }
    }

    /// Whether the native code that is running is inside [`Runtime::catch`]. A host clears it
    /// while it runs PIR.
    #[inline(always)]
    pub fn is_catching(&self) -> &Cell<bool> {
        &self.control.is_catching
    }

    pub fn interrupter(&self) -> Interrupter {
        self.heap.requests().interrupter()
    }

    /// Native code that can wait or loop for long calls this now and then.
    #[inline]
    pub fn check_interrupt(&self) -> Res<()> {
        if self.heap.requests().has(Request::Interrupt) {
            return Err(Cause::Interrupt.throw());
        }
        Ok(())
    }
}
