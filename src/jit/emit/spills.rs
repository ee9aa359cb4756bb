//! Old values that only a deoptimisation would need.
//!
//! An op that throws and is resumed leaves its result's register as it was, so such a register
//! stays live all the way round a loop. It should neither take a machine register nor have its box
//! allocated. It is *spilled* instead, to two words of the stack: a value and nothing, or a tag and
//! the number of a box.

use super::ir::{I64, InstBuilder, IntCC, Value, WORD};
use super::state::{Content, Slot};
use super::{Emitter, machine_type};
use crate::jit::runtime::{self, SpilledBox};
use pmc::Kind;

impl Emitter<'_> {
    /// Whether the code from `instruction` on sets the register at this index of the state before it
    /// reads it, unless something throws.
    pub fn is_only_old_value(&self, index: usize, instruction: usize) -> bool {
        let activation = self.activation();
        let position = index.wrapping_sub(activation.base);
        position < activation.flow.register_count
            && !activation.flow.used[instruction].contains(position)
    }

    fn kind_at(&self, index: usize) -> Kind {
        let activation = self.activation();
        activation.code.kind_at(index - activation.base).unwrap_or(Kind::Int)
    }

    /// Whether the real frame is the better place for the register's old value.
    pub fn spills_to_frame(&self, index: usize) -> bool {
        self.home(index).is_some() && self.kind_at(index) != Kind::Pmc
    }

    /// Puts away the values whose last use was the instruction at `last`.
    pub fn spill_finished(&mut self, last: usize) {
        let (flow, base) = (self.activation().flow.clone(), self.activation().base);
        let Some(live) = flow.live.get(last + 1) else { return };
        for position in flow.reads[last].iter().filter(|&position| live.contains(position)) {
            let index = base + position;
            let is_held = matches!(self.state.slots[index].content, Content::Value(_));
            if !is_held || !self.is_only_old_value(index, last + 1) {
                continue;
            }
            if self.spills_to_frame(index) {
                self.evict(index);
            } else if self.home(index).is_none() {
                self.spill(index);
            }
        }
    }

    /// The content that the register at this index of the state has when it is spilled.
    pub fn spill_place(&mut self, index: usize) -> Content {
        let next = self.spill_places.len();
        let place = *self.spill_places.entry(index).or_insert(next);
        self.function.sized_stack_slots[self.spills].size =
            (self.spill_places.len() * size_of::<SpilledBox>()) as u32;
        Content::Spilled(place, self.kind_at(index))
    }

    pub fn spill_address(&mut self, place: usize) -> Value {
        let spills = self.spills;
        self.ins().stack_addr(I64, spills, (place * size_of::<SpilledBox>()) as i32)
    }

    /// A checkpoint needs no earlier value from its place, since that was only an old one too.
    pub fn spill(&mut self, index: usize) {
        self.unseen(|emitter| emitter.store_spilled(index));
    }

    fn store_spilled(&mut self, index: usize) {
        let spilled @ Content::Spilled(place, kind) = self.spill_place(index) else { return };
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
            _ => self.materialize(content, machine_type(kind)),
        };
        self.store(first, address, 0);
        self.state.slots[index] = Slot::holding(spilled);
    }

    /// The value. A box is allocated now if it has not been.
    pub fn unspill(&mut self, place: usize, kind: Kind) -> Value {
        let address = self.spill_address(place);
        let value = self.load(machine_type(kind), address, 0);
        if kind != Kind::Pmc {
            return value;
        }
        let above_null = self.ins().iadd_imm_s(value, -1);
        let is_tag = self.compare_with(
            IntCC::UnsignedLessThan,
            above_null,
            SpilledBox::tag(Kind::Num) as i64,
        );
        self.rarely(
            is_tag,
            |emitter| emitter.call_runtime(runtime::unspill as _, &[address]),
            |_| value,
        )
    }
}
