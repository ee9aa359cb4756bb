//! What a path has already learned of memory, so that it neither loads nor checks it again.
//!
//! Only fields are remembered: words at a constant distance from the start of a cell, other than
//! the first. Cells never overlap, so a store can change only the fields at its own offset. Elements
//! of arrays are addressed at offset 0, and the values of hashes at one offset of their own.

use super::Emitter;
use super::ir::{Type, Value};
use super::state::{Content, Slot, UNKNOWN};
use crate::forms::Condition;
use smallvec::SmallVec;

/// A value that is remembered may have to keep its machine register, so only the latest few are.
const REMEMBERED: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Fact {
    Field {
        base: Value,
        offset: usize,
        ty: Type,
        content: Content,
    },
    Class {
        object: Value,
        class: usize,
    },
    /// This comparison of two ints does not hold.
    Fails(Condition, Content, Content),
}

#[derive(Clone, Default)]
pub struct Known(SmallVec<[Fact; 4]>);

impl Known {
    fn add(&mut self, fact: Fact) {
        if self.0.len() == REMEMBERED {
            self.0.remove(0);
        }
        self.0.push(fact);
    }

    pub fn set_field(&mut self, base: Value, offset: usize, ty: Type, content: Content) {
        if offset != 0 {
            self.add(Fact::Field { base, offset, ty, content });
        }
    }

    fn field(&self, place: (Value, usize, Type)) -> Option<Content> {
        self.0.iter().find_map(|fact| match *fact {
            Fact::Field { base, offset, ty, content } if (base, offset, ty) == place => {
                Some(content)
            }
            _ => None,
        })
    }

    /// After a store at this offset, or at any.
    pub fn forget_fields(&mut self, at: Option<usize>) {
        self.0.retain(
            |fact| !matches!(*fact, Fact::Field { offset, .. } if at.is_none_or(|at| at == offset)),
        );
    }

    /// After a guard has found the value to be zero.
    pub fn note_zero(&mut self, value: Value) {
        for fact in &mut self.0 {
            if let Fact::Field { content, .. } = fact
                && *content == Content::Value(value)
            {
                *content = Content::Constant(0);
            }
        }
    }

    pub fn set_class(&mut self, object: Value, class: usize) {
        self.0
            .retain(|fact| !matches!(*fact, Fact::Class { object: other, .. } if other == object));
        self.add(Fact::Class { object, class });
    }

    pub fn class(&self, content: Content) -> usize {
        let of_content = |fact: &Fact| match *fact {
            Fact::Class { object, class } if content == Content::Value(object) => Some(class),
            _ => None,
        };
        self.0.iter().find_map(of_content).unwrap_or(UNKNOWN)
    }

    pub fn forget_classes(&mut self) {
        self.0.retain(|fact| !matches!(fact, Fact::Class { .. }));
    }

    pub fn note_failing(&mut self, (condition, left, right): (Condition, Content, Content)) {
        self.add(Fact::Fails(condition, left, right));
    }

    pub fn fails(&self, (condition, left, right): (Condition, Content, Content)) -> bool {
        self.0.contains(&Fact::Fails(condition, left, right))
    }

    /// Keeps what another path knows too.
    pub fn intersect(&mut self, other: &Known) {
        self.0.retain(|fact| other.0.contains(fact));
    }
}

impl Emitter<'_> {
    /// A whole word of a cell, with what is known of it.
    pub fn load_field(&mut self, ty: Type, base: Value, offset: usize) -> Slot {
        let content = self.field(base, offset, ty, |emitter| emitter.load(ty, base, offset));
        Slot { class: self.state.known.class(content), ..Slot::holding(content) }
    }

    pub fn store_field(&mut self, slot: Slot, ty: Type, base: Value, offset: usize) {
        let value = self.materialize(slot.content, ty);
        self.store(value, base, offset);
        let ty = self.function.dfg.value_type(value);
        self.state.known.set_field(base, offset, ty, Content::Value(value));
        if slot.content.virtual_id().is_some() {
            self.state.known.set_class(value, slot.class);
        }
    }

    /// What a field of a cell holds. `load` loads it, if that is not known.
    pub fn field(
        &mut self,
        base: Value,
        offset: usize,
        ty: Type,
        load: impl FnOnce(&mut Self) -> Value,
    ) -> Content {
        self.state.known.field((base, offset, ty)).unwrap_or_else(|| {
            let content = Content::Value(load(self));
            self.state.known.set_field(base, offset, ty, content);
            content
        })
    }
}
