//! Ending a call: returning, yielding, and invoking a continuation.

use super::{ArgumentList, ReturnTo};
use crate::Vm;
use crate::code::{Destination, Pc};
use crate::types::{Continuation, Coroutine, CoroutineState};
use crate::vm::frame::{ABOVE_LEFTOVERS, CALLED_NATIVELY, CHAIN, COROUTINE, FrameRef};
use crate::vm::{Frame, RESULT_COUNT_ERRORS};
use pmc::prelude::*;

impl Vm {
    #[inline(always)]
    pub(crate) fn return_address(&self, frame: Frame) -> Res<ReturnTo> {
        let orphaned = || {
            self.error(ErrorKind::InvalidOperation, "Cannot return: the coroutine has no caller")
        };
        ReturnTo::of(frame).ok_or_else(orphaned)
    }

    /// Disposes of a frame that has returned or made a tail call.
    #[inline]
    pub(super) fn finish(&self, frame: Frame) {
        if frame.has(COROUTINE)
            && let Some(coroutine) = frame.sub.get().cast::<Coroutine>()
            && coroutine.frame.get().0 == Some(frame)
        {
            coroutine.finish();
        }
        frame.retire();
    }

    /// Calls `body` with the list's values, taking the short way for the usual single one.
    #[inline(always)]
    pub(crate) fn with_results<R>(
        &self,
        list: &ArgumentList,
        body: impl FnOnce(Args) -> Res<R>,
    ) -> Res<R> {
        match list.single() {
            Some(only) => body(Args::positional(&[self.frame().get(only)])),
            None => list.with_values(self, body),
        }
    }

    /// The bits of `value` as another kind, if [`Vm::converts_simply`].
    #[inline(never)]
    pub(crate) fn simply_converted(&self, value: Value, want: Kind) -> Option<u64> {
        let hll = self.frame().caller()?.code.hll;
        (hll == self.frame().code.hll && self.converts_simply(value, hll, want))
            .then(|| value.convert(self, want))?
            .ok()
            .map(Value::to_bits)
    }

    /// Returns from the running frame.
    #[inline]
    pub(crate) fn return_results(&self, results: Args) -> Res<Pc> {
        let frame = self.frame();
        let to = self.return_address(frame)?;
        let above_leftovers = frame.has(ABOVE_LEFTOVERS);
        self.finish(frame);
        let next = self.deliver(to, results)?;
        if above_leftovers { self.drop_leftovers(next) } else { Ok(next) }
    }

    /// Resumes the caller with the results of its call.
    #[inline]
    pub(crate) fn deliver(&self, to: ReturnTo, results: Args) -> Res<Pc> {
        self.resume(to.frame);
        self.pc.set(to.pc);
        if to.native_call == ReturnTo::TO_LABEL {
            self.pending.borrow_mut().replace(results);
            return Ok(to.pc);
        }
        if to.native_call != 0 {
            return self.return_to_native(to, results.positional);
        }
        let strict = self.errors_enabled(RESULT_COUNT_ERRORS);
        match (to.pc.result(), results.positional) {
            (Some(register), &[only]) if results.named.is_empty() => {
                to.frame.set(self, register, only)?
            }
            _ if to.pc.destination == Destination::Pending => {
                self.pending.borrow_mut().replace(results)
            }
            _ if to.pc.destination == Destination::Nowhere => {}
            // An override's results are never counted.
            (Some(register), values) if to.pc.via.is_some() => to.frame.set(
                self,
                register,
                values.first().copied().unwrap_or(register.kind.zero()),
            )?,
            _ => to.pc.call_site().results.bind(self, to.frame, results, strict)?,
        }
        Ok(to.pc.next())
    }

    /// Starts a coroutine, or resumes it where it yielded. A resumption's arguments
    /// are for the `.param`s after the yield.
    #[inline]
    pub(super) fn call_coroutine(
        &self,
        coroutine: Ref<Coroutine>,
        args: Args,
        to: ReturnTo,
    ) -> Res<Pc> {
        let invalid = |message| Err(self.error(ErrorKind::InvalidOperation, message));
        if let Some(frame) = coroutine.frame.get().0 {
            if frame.code.body(self).takes_parameters_late {
                self.pending.borrow_mut().replace(args);
            }
            return self.resume_coroutine(coroutine, frame, to);
        }
        if coroutine.state.get() == CoroutineState::Dead as i64 {
            return invalid("Cannot resume dead coroutine");
        }
        let Some(code) = coroutine.code() else {
            return invalid("Attempt to invoke a Sub that has no code");
        };
        let frame = self.enter(coroutine.base(), code, to)?;
        frame.add_flags(COROUTINE);
        coroutine.frame.set(frame.capture());
        coroutine.address.set(code.address_of(code.entry.get()));
        coroutine.state.set(CoroutineState::Running as i64);
        self.receive_arguments(frame, args)
    }

    #[inline(always)]
    pub(crate) fn resume_coroutine(
        &self,
        coroutine: Ref<Coroutine>,
        frame: Frame,
        to: ReturnTo,
    ) -> Res<Pc> {
        // Only a frame that is running, or that a continuation can reach, may be below us already.
        if frame.has(CHAIN) || frame.caller().is_some() {
            if self.frame().chain().any(|running| running == frame) {
                return Err(
                    self.error(ErrorKind::InvalidOperation, "Cannot resume a running coroutine")
                );
            }
            to.frame.capture_chain();
        }
        let pc = frame.code.instruction_at(self, coroutine.address.get())?;
        frame.flags.set(frame.flags.get() & !CALLED_NATIVELY);
        to.attach(frame);
        self.resume(frame);
        Ok(pc)
    }

    /// Suspends the running coroutine.
    #[inline(always)]
    pub(crate) fn yield_results(&self, results: Args) -> Res<Pc> {
        let frame = self.frame();
        let Some(coroutine) = frame.sub.get().cast::<Coroutine>().filter(|_| frame.has(COROUTINE))
        else {
            return Err(self.error(ErrorKind::InvalidOperation, "Cannot yield outside a coroutine"));
        };
        let to = self.return_address(frame)?;
        coroutine.frame.set(FrameRef(Some(frame)));
        coroutine.address.set(frame.code.address_of(self.pc.get().next()));
        frame.set_caller(None);
        self.deliver(to, results)
    }

    pub(super) fn invoke_continuation(
        &self,
        continuation: Ref<Continuation>,
        args: Args,
    ) -> Res<Pc> {
        let to = continuation.as_return_address(self)?;
        let next = self.deliver(to, args)?;
        if next == Pc::leave() { Ok(next) } else { self.transfer(to.frame, next) }
    }
}
