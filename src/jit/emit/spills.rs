//! Old values that only a deoptimisation would need.
//!
//! An op that throws and is resumed leaves its result's register as it was, so such a register
//! stays live all the way round a loop. Allocating the box in it on every trip would be a waste.
//! It is *spilled* instead, to two words of the stack: an object and nothing, or a tag and a number.

use super::Emitter;
use super::ir::{I64, InstBuilder, Value, WORD};
use super::state::{Content, Slot};
use crate::jit::runtime::{self, SpilledBox};
use pmc::Kind;

impl Emitter<'_> {
    /// Whether the register at this index of the state is a PMC that the code from `instruction`
    /// on sets before it reads it, unless something throws.
    pub fn is_only_old_value(&self, index: usize, instruction: usize) -> bool {
        let activation = self.activation();
        let position = index.wrapping_sub(activation.base);
        position < activation.flow.register_count
            && activation.code.kind_at(position) == Some(Kind::Pmc)
            && !activation.flow.used[instruction].contains(position)
    }

    /// The content that the register at this index of the state has when it is spilled.
    pub fn spill_place(&mut self, index: usize) -> Content {
        let next = self.spill_places.len();
        let place = *self.spill_places.entry(index).or_insert(next);
        self.function.sized_stack_slots[self.spills].size =
            (self.spill_places.len() * size_of::<SpilledBox>()) as u32;
        Content::Spilled(place)
    }

    pub fn spill_address(&mut self, place: usize) -> Value {
        let spills = self.spills;
        self.ins().stack_addr(I64, spills, (place * size_of::<SpilledBox>()) as i32)
    }

    pub fn spill(&mut self, index: usize) {
        let spilled @ Content::Spilled(place) = self.spill_place(index) else { return };
        if self.state.slots[index].content == spilled {
            return;
        }
        let (content, address) = (self.slot_at(index).content, self.spill_address(place));
        let copies = self.state.slots.iter().filter(|slot| slot.content == content).count();
        let first = match content {
            // A box that another register shares has to keep its identity.
            Content::Box { kind, number, .. } if copies == 1 => {
                self.store(number, address, WORD);
                self.word(SpilledBox::tag(kind))
            }
            _ => self.materialize(content, I64),
        };
        self.store(first, address, 0);
        self.state.slots[index] = Slot::holding(spilled);
    }

    /// The object, which is allocated now if it has not been.
    pub fn unspill(&mut self, place: usize) -> Value {
        let address = self.spill_address(place);
        self.call_runtime(runtime::unspill as _, &[address])
    }
}
