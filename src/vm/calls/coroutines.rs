//! Starting, suspending and resuming coroutines.

use super::invoke::Arguments;
use super::{Kinds, Results, ReturnTo};
use crate::Vm;
use crate::code::Pc;
use crate::code::sites::{CallSite, Needs};
use crate::tasks::Scheduler;
use crate::types::{Coroutine, CoroutineState};
use crate::vm::frame::{CALLED_NATIVELY, CAPTURED, CHAIN, COROUTINE, FrameRef};
use crate::vm::{Frame, Position};
use pmc::prelude::*;

/// The flags of a coroutine's frame that PIR has called, and that no continuation can reach.
const USUAL: u32 = CAPTURED | COROUTINE;

impl Vm {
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
            // Only a frame that is running, or that a continuation can reach, may be below us.
            if frame.has(CHAIN) || frame.caller().is_some() {
                if self.frame().chain().any(|running| running == frame) {
                    return invalid("Cannot resume a running coroutine");
                }
                let has_stopped_in_it =
                    |it: &Scheduler| it.has_stopped_in(coroutine.runner.get(), frame);
                if self.tasks.existing().is_some_and(has_stopped_in_it) {
                    return invalid("Cannot resume a coroutine that another task is running");
                }
                to.frame.capture_chain();
            }
            let pc = frame.code.instruction_at(self, coroutine.address.get())?;
            self.reattach(coroutine, frame, to);
            return Ok(pc);
        }
        if coroutine.state.get() == CoroutineState::Dead as i64 {
            return invalid("Cannot resume dead coroutine");
        }
        let Some(code) = coroutine.code() else {
            return invalid("Attempt to invoke a Sub that has no code");
        };
        let frame = self.push_frame(coroutine.base(), code, to)?;
        frame.add_flags(COROUTINE);
        self.note_runner(coroutine);
        coroutine.frame.set(frame.capture());
        coroutine.address.set(code.address_of(code.entry.get()));
        coroutine.state.set(CoroutineState::Running as i64);
        self.receive(frame, code, Arguments::Values(args.positional, args.named))?;
        Ok(code.entry.get())
    }

    /// Resumes a suspended coroutine that ignores the site's arguments.
    #[inline(always)]
    pub(crate) fn resume_directly(
        &self,
        site: &CallSite,
        coroutine: Ref<Coroutine>,
        to: ReturnTo,
    ) -> Option<Position> {
        let frame = coroutine.frame.get().0?;
        if frame.flags.get() != USUAL
            || frame.caller().is_some()
            || site.arguments.kinds == Kinds::IRREGULAR_ARGUMENTS
            || frame.code.linked()?.takes_parameters_late
        {
            return None;
        }
        let pc = frame.code.try_instruction_at(coroutine.address.get())?;
        site.needs.set(Needs::Interpreter);
        self.reattach(coroutine, frame, to);
        Some(Position { frame, pc })
    }

    #[inline(always)]
    fn note_runner(&self, coroutine: Ref<Coroutine>) {
        if let Some(scheduler) = self.tasks.existing() {
            coroutine.runner.set(scheduler.current_fiber());
        }
    }

    #[inline(always)]
    fn reattach(&self, coroutine: Ref<Coroutine>, frame: Frame, to: ReturnTo) {
        self.note_runner(coroutine);
        frame.flags.set(frame.flags.get() & !CALLED_NATIVELY);
        to.attach(frame);
        self.resume(frame);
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
        self.suspend(coroutine, self.position(), to.frame);
        self.deliver(to, results)
    }

    /// Yields from the running instruction, which is `at`.
    #[inline(always)]
    pub(crate) fn yield_directly(&self, at: Position, results: Results) -> Option<Position> {
        let frame = at.frame;
        let coroutine = frame.sub.get().exactly(self.classes().coroutine)?;
        if frame.flags.get() != USUAL || coroutine.frame.get().0 != Some(frame) {
            return None;
        }
        let next = self.deliver_directly(frame, results)?;
        self.suspend(coroutine, at, next.frame);
        Some(next)
    }

    #[inline(always)]
    fn suspend(&self, coroutine: Ref<Coroutine>, at: Position, caller: Frame) {
        coroutine.address.set(at.frame.code.address_of(at.pc.next()));
        coroutine.runner.clear();
        at.frame.set_caller(None);
        self.frame.set(caller);
    }
}
