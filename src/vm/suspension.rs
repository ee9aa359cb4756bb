//! Putting a task's frames aside, and taking them up again. This is all that tasks know of frames.
//!
//! A task goes on exactly once from where it stopped, so its chain is not captured: its frames
//! return to their pools as usual, and its compiled code stays.

use super::calls::ReturnTo;
use super::frame::FrameRef;
use super::nesting::TASK_CALL;
use super::{Frame, Position, Vm};
use crate::code::Pc;
use pmc::prelude::*;

impl Vm {
    /// The frame that runs no code, on which the frames of every task stand.
    pub(crate) fn bottom_position(&self) -> Position {
        let frame = self.frame().chain().last().unwrap_or(self.frame());
        Position { frame, pc: frame.code.entry.get() }
    }

    /// Makes `bottom` the running frame, as it is before a task starts and after it ends.
    #[inline]
    pub(crate) fn leave_chain(&self, bottom: Position) {
        self.frame.set(bottom.frame);
        self.pc.set(bottom.pc);
    }

    /// Makes the call that a task consists of, from the bottom frame.
    pub(crate) fn start_chain(&self, callee: Pmc, args: &[Value]) -> Res<Pc> {
        let to = ReturnTo { native_call: TASK_CALL, ..ReturnTo::here(self) };
        self.invoke_callable(callee, Args::positional(args), to)
    }

    /// The running frame and the address of `pc` in it, to be kept in an object.
    #[inline(always)]
    pub(crate) fn suspend_chain(&self, pc: Pc) -> (FrameRef, i64) {
        let frame = self.frame();
        (FrameRef(Some(frame)), frame.code.address_of(pc))
    }

    /// A return runs no barrier on the caller, and only the pools of running frames are emptied. So
    /// after a collection that a chain has missed, each frame needs what that gave running ones.
    pub(super) fn revive_chain(&self, frame: Frame) {
        for frame in frame.chain() {
            frame.write_barrier();
            frame.code.start_pooling(self);
        }
    }

    /// Takes up a chain again, and gives the instruction at `address`.
    #[inline(always)]
    pub(crate) fn resume_chain(&self, frame: Frame, address: i64, has_aged: bool) -> Option<Pc> {
        if has_aged {
            self.revive_chain(frame);
        }
        self.frame.set(frame);
        frame.code.try_instruction_at(address)
    }
}
