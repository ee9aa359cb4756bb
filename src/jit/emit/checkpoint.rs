//! Checkpoints: earlier instructions that a failed guard can exit to.
//!
//! Saving the registers takes far more code than a guard does. Until something has changed that a
//! program could see, the interpreter may as well run the latest few instructions again, so all
//! their guards share the code that saves the registers as they were before the first.

use super::cells::VirtualCell;
use super::ir::Block;
use super::state::{Content, Slot};
use super::{Emitter, Place};
use crate::jit::compiled::Snapshot;
use std::cell::OnceCell;
use std::rc::Rc;

/// A checkpoint keeps old values in machine registers, so it serves only this many instructions.
const MAX_AGE: usize = 24;

pub struct Checkpoint {
    pub places: Vec<Place>,
    pub slots: Vec<Slot>,
    pub cells: Vec<VirtualCell>,
    /// The block that saves them, which takes an exit's number, and what it saves.
    pub exit: OnceCell<(Block, Rc<Snapshot>)>,
}

impl Emitter<'_> {
    /// Call before each instruction.
    pub fn update_checkpoint(&mut self) {
        self.state.checkpoint_age += 1;
        if self.state.checkpoint.is_none() || self.state.checkpoint_age > MAX_AGE {
            self.state.checkpoint = Some(Rc::new(self.checkpoint_here()));
            self.state.checkpoint_age = 0;
        }
    }

    pub fn checkpoint_here(&self) -> Checkpoint {
        let places = self.activations.iter().map(|activation| activation.place()).collect();
        let (slots, cells) = (self.state.slots.clone(), self.state.cells.clone());
        Checkpoint { places, slots, cells, exit: OnceCell::new() }
    }

    /// Emits code whose stores and calls no program can see.
    pub fn unseen<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let before =
            (self.state.checkpoint.take(), std::mem::take(&mut self.state.known), self.changes);
        let outcome = emit(self);
        (self.state.checkpoint, self.state.known, self.changes) = before;
        outcome
    }

    /// Emits code that puts the register at this index of the state in the real frame. That does
    /// not matter to a checkpoint that has its own copy, or from which it is set before it is read.
    pub fn writing_back(&mut self, index: usize, emit: impl FnOnce(&mut Self)) {
        let is_harmless = self.state.checkpoint.as_ref().is_some_and(|checkpoint| {
            let (slot, Place { code, flow, pc, .. }) =
                (checkpoint.slots[index], &checkpoint.places[0]);
            let has_copy = slot.dirty && !matches!(slot.content, Content::Spilled(..));
            has_copy || !flow.used[code.index_of(*pc)].contains(index)
        });
        let checkpoint = self.state.checkpoint.take().filter(|_| is_harmless);
        emit(self);
        self.state.checkpoint = checkpoint;
    }
}
