//! Ending a call: returning, and invoking a continuation.

use super::{ArgumentList, Kinds, ParameterList, ReturnTo};
use crate::Vm;
use crate::code::sites::Site;
use crate::code::{Destination, Pc, Register};
use crate::types::{Continuation, Coroutine};
use crate::vm::frame::{ABOVE_ABANDONED_LOOPS, CALLED_NATIVELY, CAPTURED, CHAIN, COROUTINE};
use crate::vm::{Frame, Position, RESULT_COUNT_ERRORS};
use pmc::prelude::*;

/// Plain results that are still in the registers of the frame that returns them.
#[derive(Clone, Copy)]
pub enum Results<'a> {
    Nothing,
    One(Register),
    List(&'a ArgumentList),
}

impl Frame {
    /// The coroutine that ends when it does.
    #[inline(always)]
    fn coroutine(self) -> Option<Ref<Coroutine>> {
        if !self.has(COROUTINE) {
            return None;
        }
        self.sub.get().cast::<Coroutine>().filter(|it| it.frame.get().0 == Some(self))
    }

    /// Disposes of a frame that has returned or made a tail call.
    #[inline]
    pub(super) fn finish(self) {
        if let Some(coroutine) = self.coroutine() {
            coroutine.finish();
        }
        self.retire();
    }
}

/// Carries out the test at `pc`, given what its override has returned. Says where to go on.
#[inline(never)]
fn finish_test(frame: Frame, pc: Pc, result: i64) -> Pc {
    let holds = pc.info().facts.holds_for(result);
    match pc.label() {
        Some(label) if holds => return label,
        Some(_) => {}
        None => _ = frame.set_exactly(pc.register(0), &holds.into()),
    }
    pc.next()
}

impl Vm {
    #[inline(always)]
    pub(crate) fn return_address(&self, frame: Frame) -> Res<ReturnTo> {
        let orphaned = || {
            self.error(ErrorKind::InvalidOperation, "Cannot return: the coroutine has no caller")
        };
        ReturnTo::of(frame).ok_or_else(orphaned)
    }

    /// Where `frame` goes when it ends. Only a coroutine's may yield to another place.
    #[inline(always)]
    pub(super) fn final_address(&self, frame: Frame) -> Res<ReturnTo> {
        match frame.coroutine().and_then(|it| it.ending.get().cast::<Continuation>()) {
            Some(ending) => ending.as_return_address(self),
            None => self.return_address(frame),
        }
    }

    /// Ends the running `frame`, and makes its caller the running one.
    #[inline(always)]
    pub(super) fn pop_frame(&self, frame: Frame, caller: Frame) {
        match frame.flags.get() {
            0 => frame.recycle(),
            CAPTURED => frame.set_caller(None),
            _ => {
                frame.finish();
                // A continuation may have come back to it long after its caller last ran.
                caller.write_barrier();
            }
        }
        self.frame.set(caller);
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

    /// Returns from the running frame.
    #[inline]
    pub(crate) fn return_results(&self, results: Args) -> Res<Pc> {
        let frame = self.frame();
        let to = self.final_address(frame)?;
        let is_above_abandoned_loops = frame.has(ABOVE_ABANDONED_LOOPS);
        self.pop_frame(frame, to.frame);
        let next = self.deliver(to, results)?;
        if is_above_abandoned_loops { self.unwind_abandoned_loops(next) } else { Ok(next) }
    }

    /// Returns from `frame`, which is the running one.
    #[inline(always)]
    pub(crate) fn return_directly(&self, frame: Frame, results: Results) -> Option<Position> {
        if frame.has(!(CAPTURED | CHAIN)) {
            return match results {
                Results::Nothing => self.return_to_native_directly(frame, None),
                Results::One(only) => self.return_to_native_directly(frame, Some(only)),
                Results::List(_) => None,
            };
        }
        let next = self.deliver_directly(frame, results)?;
        self.pop_frame(frame, next.frame);
        Some(next)
    }

    #[inline(never)]
    fn return_to_native_directly(&self, frame: Frame, only: Option<Register>) -> Option<Position> {
        if frame.flags.get() != CALLED_NATIVELY || !self.returns_to_innermost_loop(frame) {
            return None;
        }
        let caller = frame.caller()?;
        self.leave_results(only.map(|only| frame.get(only)).as_slice());
        self.pop_frame(frame, caller);
        Some(Position { frame: caller, pc: Pc::leave() })
    }

    /// Whether the call at `pc`, which takes no results, may have to check that it gets none.
    #[inline(always)]
    pub(crate) fn may_count_results(&self, pc: Pc) -> bool {
        self.errors.may_be_on(RESULT_COUNT_ERRORS) && matches!(pc.site(), Some(Site::Call(_)))
    }

    /// Gives results to the instruction that called `frame`, and says where that goes on.
    #[inline(always)]
    pub(super) fn deliver_directly(&self, frame: Frame, results: Results) -> Option<Position> {
        let (caller, call) = (frame.caller()?, frame.return_to.get());
        match results {
            Results::One(only) if call.destination == Destination::register(only.kind) => {
                caller.copy_registers(frame, [(only.offset, call.result_offset())].into_iter());
            }
            Results::Nothing if call.destination == Destination::Nowhere => {}
            _ if call.destination == Destination::Nowhere && !self.may_count_results(call) => {}
            Results::One(only) if call.destination == Destination::Test => {
                let Value::Int(result) = frame.get(only) else { return None };
                return Some(Position { frame: caller, pc: finish_test(caller, call, result) });
            }
            Results::Nothing => return None,
            Results::One(only) => self.deliver_converted(frame, only, caller, call.result()?)?,
            Results::List(values) => {
                let (Some(Site::Call(site)), false) =
                    (call.site(), call.destination == Destination::Pending)
                else {
                    return None;
                };
                let unwanted = values.items.len().checked_sub(site.results.items.len())?;
                if unwanted > 0 && self.errors.may_be_on(RESULT_COUNT_ERRORS) {
                    return None;
                }
                if values.kinds.without_last(unwanted) == site.results.kinds {
                    let pairs = values.items.iter().zip(&site.results.items);
                    let moves = pairs.map(|(from, to)| (from.register.offset, to.register.offset));
                    caller.copy_registers(frame, moves);
                } else {
                    self.deliver_all_converted(frame, values, caller, &site.results)?;
                }
            }
        }
        Some(Position { frame: caller, pc: call.next() })
    }

    #[inline]
    fn deliver_converted(
        &self,
        frame: Frame,
        from: Register,
        caller: Frame,
        to: Register,
    ) -> Option<()> {
        caller.set_exactly(to, &frame.get(from).convert_plainly(self, caller.code.hll, to.kind)?);
        Some(())
    }

    #[inline(never)]
    fn deliver_all_converted(
        &self,
        frame: Frame,
        values: &ArgumentList,
        caller: Frame,
        results: &ParameterList,
    ) -> Option<()> {
        let pairs =
            || values.items.iter().zip(&results.items).map(|it| (it.0.register, it.1.register));
        let converts = |(from, to): (Register, Register)| {
            from.kind == to.kind
                || frame.get(from).converts_plainly(self, Some(caller.code.hll), to.kind)
        };
        if results.kinds == Kinds::IRREGULAR_PARAMETERS || !pairs().all(converts) {
            return None;
        }
        pairs().try_for_each(|(from, to)| self.deliver_converted(frame, from, caller, to))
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
        match (to.pc.result(), results.positional) {
            (Some(register), &[only]) if results.named.is_empty() => {
                to.frame.set(self, register, only)?
            }
            (_, values) if to.pc.destination == Destination::Test => {
                let result = values.first().map_or(Ok(0), |first| first.to_int(self))?;
                return Ok(finish_test(to.frame, to.pc, result));
            }
            _ if to.pc.destination == Destination::Pending => {
                self.pending.borrow_mut().replace(results)
            }
            _ if to.pc.destination == Destination::Nowhere && !self.may_count_results(to.pc) => {}
            // An override's results are never counted.
            (Some(register), values) if to.pc.via.is_some() => to.frame.set(
                self,
                register,
                values.first().copied().unwrap_or(register.kind.zero()),
            )?,
            _ => {
                let is_strict = self.errors_enabled(RESULT_COUNT_ERRORS);
                to.pc.lists().results.bind(self, to.frame, results, is_strict)?
            }
        }
        Ok(to.pc.next())
    }

    pub(crate) fn invoke_continuation(&self, continuation: &Continuation, args: Args) -> Res<Pc> {
        let to = continuation.as_return_address(self)?;
        let next = self.deliver(to, args)?;
        if next == Pc::leave() { Ok(next) } else { self.transfer(to.frame, next) }
    }
}
