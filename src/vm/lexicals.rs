//! Lexical variables, which are registers of the frame that declares them.

use super::{Frame, Vm};
use crate::code::{Body, Register};
use crate::types::Sub;
use pmc::prelude::*;

/// No program nests subs this deeply, but `set_outer` can make a circle.
const MAX_SCOPE_DEPTH: usize = 10_000;

impl Frame {
    /// The frame and register of the nearest lexical of this name.
    pub fn find_lexical(self, vm: &Vm, name: Str) -> Option<(Frame, Register)> {
        Frame::first_declaring(vm, self.scopes(), name)
    }

    /// The first of the frames that has a lexical of this name, and its register.
    #[inline(always)]
    pub fn first_declaring(
        vm: &Vm,
        frames: impl Iterator<Item = Frame>,
        name: Str,
    ) -> Option<(Frame, Register)> {
        let bit = Body::bit_of(name);
        let mut candidates = frames.filter(|frame| frame.code.lexical_bits.get() & bit != 0);
        candidates.find_map(|frame| Some((frame, frame.code.lexical(vm, name)?)))
    }

    /// Writes a register of a frame that may not be running.
    pub fn store_lexical(self, vm: &Vm, register: Register, value: Value) -> Res<()> {
        self.set(vm, register, value)?;
        self.write_barrier();
        Ok(())
    }
}

impl Vm {
    /// The part of entering a sub that only nested and enclosing subs need.
    #[inline(always)]
    pub(crate) fn enter_scope(&self, frame: Frame, sub: Ref<Sub>) {
        if frame.outer().is_none() && !sub.outer_sub.get().is_null() {
            frame.set_outer(self.latest_scope(sub.outer_sub.get()));
        }
        if frame.code.encloses.get() {
            sub.latest_frame.set(frame.capture());
        }
    }

    /// The scope for a sub that was never closed over: the latest call of its `:outer`.
    /// If that was never called, it gets a frame that never runs.
    #[inline(never)]
    fn latest_scope(&self, mut outer: Pmc) -> Option<Frame> {
        let mut uncalled = Vec::new();
        let mut scope = None;
        while let Some(sub) = outer.cast::<Sub>().filter(|_| uncalled.len() < MAX_SCOPE_DEPTH) {
            scope = sub.latest_frame.get().0;
            if scope.is_some() {
                break;
            }
            uncalled.push(sub);
            scope = sub.outer_frame.get().0;
            outer = if scope.is_some() { Pmc::NULL } else { sub.outer_sub.get() };
        }
        for sub in uncalled.into_iter().rev() {
            let frame = Frame::acquire(self, sub.code()?);
            frame.set_caller(None);
            frame.sub.set(sub.pmc());
            frame.set_outer(scope);
            sub.latest_frame.set(frame.capture());
            scope = Some(frame);
        }
        scope
    }
}
