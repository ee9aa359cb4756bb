//! Tail calls.
//!
//! As on Parrot, it is taking its parameters that makes a callee give up its tail caller. So a
//! callee with no `.param` runs above that frame, and sees its handlers and lexicals. Such a frame
//! is *kept*: it only passes the results on, and does not count towards the recursion limit.

use super::ReturnTo;
use crate::Vm;
use crate::code::sites::CallSite;
use crate::code::{Code, Pc};
use crate::types::Sub;
use crate::vm::frame::{CALLED_NATIVELY, CAPTURED, CHAIN};
use crate::vm::{Frame, Position};
use pmc::prelude::*;

impl Vm {
    /// Has `call` call in place of the running frame.
    #[inline]
    pub(crate) fn tail_call(&self, call: impl FnOnce(ReturnTo) -> Res<Pc>) -> Res<Pc> {
        let frame = self.frame();
        let next = call(ReturnTo { tail_caller: Some(frame), ..self.final_address(frame)? })?;
        frame.end_tail_call(self, self.frame());
        Ok(next)
    }

    /// [`Vm::call_directly`], in place of `frame`.
    #[inline(never)]
    pub(crate) fn tail_call_directly(
        &self,
        frame: Frame,
        site: &CallSite,
        sub: Ref<Sub>,
    ) -> Option<Position> {
        if frame.has(!CAPTURED) || !sub.code()?.linked()?.takes_parameters() {
            return None;
        }
        let next = self.call_directly(frame, site, sub, ReturnTo::of(frame)?)?;
        frame.retire();
        Some(next)
    }
}

impl ReturnTo {
    /// Where a callee with this code returns to.
    #[inline(always)]
    pub fn for_callee(self, vm: &Vm, code: Code) -> ReturnTo {
        match self.tail_caller {
            Some(caller) if !code.body(vm).takes_parameters() => caller.keep(vm),
            _ => self,
        }
    }
}

impl Frame {
    /// Disposes of a frame whose tail call has left `running` running, unless it is kept.
    #[inline]
    pub fn end_tail_call(self, vm: &Vm, running: Frame) {
        if running != self && running.caller() != Some(self) {
            // Passing the arguments may have collected garbage while it was not on the chain.
            self.write_barrier();
            self.code.start_pooling(vm);
            self.finish();
        }
    }

    /// Keeps the running frame under its tail callee, and gives the address to return to.
    #[inline(never)]
    fn keep(self, vm: &Vm) -> ReturnTo {
        // An endless loop of such calls runs in constant space, since an earlier frame is dropped
        // if no search for a handler or a lexical can end there.
        let mut above = self;
        while let Some(kept) = above.kept_caller() {
            let Some(beyond) = ReturnTo::of(kept) else { break };
            if !kept.handlers.get().is_null() || kept.has(!(CAPTURED | CHAIN | CALLED_NATIVELY)) {
                break;
            }
            let has_lexicals = kept.outer().is_some() || !kept.code.source().lexicals.is_empty();
            if has_lexicals && kept.code != self.code {
                above = kept;
                continue;
            }
            let depth = above.depth.get();
            above.flags.set(above.flags.get() & !CALLED_NATIVELY);
            beyond.attach(above);
            above.depth.set(depth);
            kept.retire();
        }
        self.depth.set(self.caller().map_or(0, |caller| caller.depth.get()));
        let pc = self.code.body(vm).pass_results_on();
        ReturnTo { native_call: ReturnTo::TO_LABEL, ..ReturnTo::call_at(self, pc) }
    }

    fn kept_caller(self) -> Option<Frame> {
        let to = ReturnTo::of(self)?;
        let is_kept = to.native_call == ReturnTo::TO_LABEL
            && to.pc == to.frame.code.linked()?.pass_results_on();
        if is_kept { Some(to.frame) } else { None }
    }
}
