//! Putting a task's frames aside, and taking them up again. With the scopes that closures take
//! to other threads, this is all that tasks know of frames.
//!
//! A task goes on exactly once from where it stopped, so its chain is not captured: its frames
//! return to their pools as usual, and its compiled code stays.

use super::calls::ReturnTo;
use super::frame::FrameRef;
use super::nesting::TASK_CALL;
use super::{Frame, Position, Vm};
use crate::code::Pc;
use crate::types::{DynLexPad, Sub};
use hashbrown::HashSet;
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

/// The scope that a call of it would have now, if that is one that has run.
fn scope_of(sub: Ref<Sub>) -> Option<Frame> {
    sub.outer_frame.get().0.or_else(|| sub.outer_sub.get().cast::<Sub>()?.latest_frame.get().0)
}

impl Vm {
    pub(crate) fn is_closure(sub: Ref<Sub>) -> bool {
        sub.outer_frame.get().0.is_some()
    }

    /// A number that tells its scope from any other that is alive.
    pub(crate) fn scope_address(sub: Ref<Sub>) -> Option<usize> {
        scope_of(sub).map(|frame| frame.raw() as usize)
    }

    /// The sub, or a closure of it if it would take its scope from the latest call of its `:outer`.
    pub(crate) fn with_scope(&self, sub: Ref<Sub>) -> Pmc {
        if Vm::is_closure(sub) || scope_of(sub).is_none() {
            sub.pmc()
        } else {
            self.bare_closure(sub)
        }
    }

    /// A plain Sub with the same code, closed over the scope that a call of `sub` would have.
    pub(crate) fn bare_closure(&self, sub: Ref<Sub>) -> Pmc {
        let closure = self.classes().sub.create(self);
        closure.code.set(sub.code.get());
        closure.name.set(sub.name.get());
        closure.outer_frame.set(FrameRef(scope_of(sub)));
        closure.pmc()
    }

    /// Makes `sub` close over what `closure` does.
    pub(crate) fn take_scope(&self, sub: Ref<Sub>, closure: Ref<Sub>) {
        sub.outer_frame.set(closure.outer_frame.get());
        self.invalidate_caches();
    }

    /// Adds the objects in a closure's lexicals, but for the scopes whose addresses are in `seen`.
    pub(crate) fn list_captured(
        &self,
        sub: Ref<Sub>,
        seen: &mut HashSet<usize>,
        to: &mut Rooted<Pmc>,
    ) {
        let scopes = sub.outer_frame.get().0.into_iter().flat_map(Frame::scopes);
        for frame in scopes.take_while(|frame| seen.insert(frame.raw() as usize)) {
            for (_, &register) in frame.code.body(self).lexicals.iter() {
                if let Value::Pmc(object) = frame.get(register) {
                    to.push(object);
                }
            }
            to.extend(DynLexPad::added_to(frame).iter().map(|added| added.1));
        }
    }
}
