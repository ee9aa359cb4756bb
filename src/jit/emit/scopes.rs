//! Lexical scopes in frameless code.
//!
//! A sub that encloses others needs a frame for them to refer to. In frameless code that is a *scope
//! frame*: it holds the lexicals alone, and is on no chain until a deoptimisation makes it the real one.

use super::Emitter;
use super::ir::{I64, Value, WORD};
use super::state::{Content, Slot};
use crate::code::Code;
use crate::jit::runtime;
use crate::types::Sub;
use crate::vm::frame::OUTER_OFFSET;
use std::mem::offset_of;

#[derive(Clone, Copy)]
pub enum Scope {
    /// It is nested in nothing, or has a real frame.
    None,
    /// The frame that it is nested in. `capture_lex` may change its Sub's while it runs.
    Outer(Content),
    Own(Value),
}

impl Emitter<'_> {
    /// Starts a call of `sub` that has no real frame. Its parameters receive these.
    pub fn enter_frameless(&mut self, code: Code, sub: Content, parameters: Vec<Slot>) {
        let scope = self.open_scope(code, sub);
        self.push_activation(code, Some(sub), scope);
        let base = self.activation().base;
        // Storing one can allocate what another shares, so all are in the state first.
        for (parameter, slot) in code.parameters().iter().zip(parameters) {
            let (index, slot) = (base + self.position(parameter.register), self.current(slot));
            self.state.slots[index] = Slot { dirty: true, ..slot };
        }
        for index in base..self.state.slots.len() {
            if self.scope_frame(index).is_none() {
                continue;
            }
            // A new frame is blank.
            if self.state.slots[index].content == Content::Constant(0) {
                self.state.slots[index] = Slot::IN_FRAME;
            }
            self.evict(index);
        }
    }

    fn open_scope(&mut self, code: Code, sub: Content) -> Scope {
        if !code.is_scoped.get() {
            return Scope::None;
        }
        let sub = self.materialize(sub, I64);
        if code.encloses.get() {
            let code = self.word(code.raw() as usize);
            return Scope::Own(self.call_runtime(runtime::open_scope as _, &[code, sub]));
        }
        Scope::Outer(self.load_field(I64, sub, WORD + offset_of!(Sub, outer_frame)).content)
    }

    /// The scope frame that holds the register at this index of the state, and its position there.
    pub fn scope_frame(&self, index: usize) -> Option<(Value, usize)> {
        let owner = self.activations.iter().rfind(|activation| activation.base <= index)?;
        let (Scope::Own(frame), position) = (owner.scope, index - owner.base) else { return None };
        // The first is the latest handler, which no other sub can reach.
        let is_lexical = (1..owner.flow.register_count).contains(&position)
            && owner.flow.lexicals.contains(position);
        if is_lexical { Some((frame, position)) } else { None }
    }

    /// The current activation's frame, whether that is real or a scope frame.
    pub fn own_scope(&self) -> Option<Value> {
        match self.activation().scope {
            Scope::Own(frame) => Some(frame),
            _ => self.frame.filter(|_| self.activation().sub.is_none()),
        }
    }

    /// The frame that the current activation is nested in, or null.
    pub fn outer_scope(&mut self) -> Slot {
        match (self.own_scope(), self.activation().scope) {
            (Some(frame), _) => self.load_field(I64, frame, OUTER_OFFSET),
            (None, Scope::Outer(outer)) => Slot::holding(outer),
            (None, _) => Slot::constant(0),
        }
    }
}
