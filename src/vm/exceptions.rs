//! Throwing: the search for a handler.

use super::{DebugEvent, Frame, Vm};
use crate::code::Pc;
use crate::types::{Continuation, ExceptionHandler, InstalledHandler, ThrowState};
use crate::vm::calls::ReturnTo;
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::Exception;

impl Vm {
    /// Throws from the running instruction. It resumes at `resume`, or else at the next one.
    pub(crate) fn throw(&self, exception: Pmc, resume: Option<Pmc>) -> Res<Pc> {
        let exception = self.throwable(exception)?;
        self.tell_debugger(DebugEvent::Throw(exception.pmc()))?;
        let (frame, pc) = (self.frame(), self.pc.get());
        let throw_state = self.classes().throw_state.create(self);
        throw_state.thrower.set(frame.capture_chain());
        throw_state.thrown_at.set(frame.code.address_of(pc));
        ThrowState::take_over(throw_state, exception);
        let resume = resume.unwrap_or_else(|| Continuation::after(self, frame, pc));
        exception.resume.set(resume);
        self.offer(exception, throw_state, frame, i64::MAX)
    }

    /// Offers an exception to the handlers below the one that has it.
    pub(crate) fn rethrow(&self, exception: Pmc) -> Res<Pc> {
        let exception = self.throwable(exception)?;
        let throw_state = exception.throw_state.get().cast::<ThrowState>();
        match throw_state.and_then(|throw_state| Some((throw_state, throw_state.catcher.get().0?)))
        {
            Some((throw_state, catcher)) => {
                throw_state.rethrower.set(self.frame().capture_chain());
                throw_state.rethrown_at.set(self.frame().code.address_of(self.pc.get()));
                self.offer(exception, throw_state, catcher, throw_state.handler_height.get())
            }
            None => self.throw(exception.pmc(), None),
        }
    }

    fn throwable(&self, exception: Pmc) -> Res<Ref<Exception>> {
        exception
            .cast()
            .ok_or_else(|| self.error(ErrorKind::Unimplemented, "Not a throwable object"))
    }

    /// Tries the handlers of `first` that are below `height`, and then those of its callers.
    fn offer(
        &self,
        exception: Ref<Exception>,
        throw_state: Ref<ThrowState>,
        first: Frame,
        height: i64,
    ) -> Res<Pc> {
        for frame in first.chain().take_while(|&frame| !self.is_barrier(frame)) {
            let mut next = frame.handlers.get();
            while let Some(installed) =
                next.exactly::<InstalledHandler>(self.classes().installed_handler)
            {
                next = installed.below.get();
                let handler = installed.handler.get();
                if frame == first && installed.height.get() >= height
                    || !self.accepts(handler, exception)?
                {
                    continue;
                }
                throw_state.catcher.set(frame.capture());
                throw_state.handler_height.set(installed.height.get());
                let exposed = InstalledHandler::exposed(installed, self, frame);
                exception.handler.set(exposed);
                let args = [exception.into()];
                if handler.is_null() {
                    self.pending.borrow_mut().replace(Args::positional(&args));
                    return self.transfer(
                        frame,
                        frame.code.instruction_at(self, installed.address.get())?,
                    );
                }
                if let Some(plain) = handler.exactly(self.classes().exception_handler)
                    && !self.classes().exception_handler.overrides(Entry::invoke)
                {
                    return self.invoke_continuation(&plain, Args::positional(&args));
                }
                return self.invoke_callable(
                    handler,
                    Args::positional(&args),
                    ReturnTo::here(self),
                );
            }
        }
        if !self.frame().chain().any(|frame| self.is_barrier(frame)) {
            self.tell_debugger(DebugEvent::Uncaught(exception.pmc()))?;
        }
        Err(pmc::Cause::Uncaught(exception.pmc()).throw())
    }

    #[inline]
    fn accepts(&self, handler: Pmc, exception: Ref<Exception>) -> Res<bool> {
        if handler.is_null() {
            return Ok(true);
        }
        if let Some(plain) = handler.exactly(self.classes().exception_handler) {
            return ExceptionHandler::can_handle(plain, self, exception.pmc());
        }
        let method = handler.find_method(self, self.intern("can_handle"))?;
        if method.is_null() {
            return Ok(true);
        }
        let answer = self.call(method, &[handler.into(), exception.into()])?;
        answer.first().map_or(Ok(false), |answer| answer.to_bool(self))
    }
}
