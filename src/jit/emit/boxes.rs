//! New objects, boxes, and conversions.

use super::ir::{F64, I64, InstBuilder, Value, WORD};
use super::state::{Content, NOT_NULL, Slot};
use super::{Emitter, machine_type};
use crate::jit::runtime;
use pmc::{Class, Conversion, Kind, List, Pmc};

impl Emitter<'_> {
    /// The class word of a plain box of this kind.
    pub fn box_class(&self, kind: Kind) -> usize {
        self.vm.classes().box_words[kind as usize]
    }

    pub fn new_box(&mut self, kind: Kind, content: Content) -> Slot {
        let class = self.box_class(kind);
        if kind == Kind::Str {
            return self.new_object(class, 2 * WORD, &[Slot::holding(content)]);
        }
        let (id, number) = (self.new_id(), self.materialize(content, machine_type(kind)));
        Slot { class, ..Slot::holding(Content::Box { id, kind, number }) }
    }

    /// The first slot of an object of this class word, which is of this kind.
    pub fn unbox(&mut self, slot: Slot, class_word: usize, kind: Kind) -> Value {
        match slot.content {
            Content::Box { kind: boxed, number, .. } if self.box_class(boxed) == class_word => {
                number
            }
            _ => {
                self.check_class(slot, class_word);
                let number = self.load_slot(slot, WORD, kind).content;
                self.materialize(number, machine_type(kind))
            }
        }
    }

    /// Changes the first slot of a box whose class has been checked.
    pub fn set_box(&mut self, boxed: Slot, kind: Kind, value: Slot) {
        match boxed.content {
            Content::Box { id, kind: own, .. } if own == kind => {
                let number = self.materialize(value.content, machine_type(kind));
                let change = |slot: &mut Slot| slot.content = Content::Box { id, kind, number };
                self.state.update(|slot| slot.content == boxed.content, change);
            }
            _ => self.store_slot(boxed, WORD, kind, value),
        }
    }

    /// The word at this distance from an address, which may be in a virtual cell.
    pub fn load_slot(&mut self, base: Slot, offset: usize, kind: Kind) -> Slot {
        self.load_virtual(base.content, offset, kind).unwrap_or_else(|| {
            let base = self.materialize(base.content, I64);
            self.load_field(machine_type(kind), base, offset)
        })
    }

    /// It runs no barrier.
    pub fn store_slot(&mut self, base: Slot, offset: usize, kind: Kind, value: Slot) {
        if !self.store_virtual(base.content, offset, value) {
            let base = self.materialize(base.content, I64);
            self.store_field(value, machine_type(kind), base, offset);
        }
    }

    /// What passing a value to a register of another kind does. It fails where that would run PIR.
    pub fn convert(&mut self, slot: Slot, from: Kind, to: Kind, hll: usize) -> Slot {
        match Conversion::between(self.vm, Some(hll), from, to) {
            Conversion::Copy => slot,
            Conversion::IntToNum => self.int_to_num(slot),
            Conversion::Box => self.new_box(from, slot.content),
            Conversion::Unbox if to == Kind::Num && slot.class == self.box_class(Kind::Int) => {
                let int = self.unbox(slot, slot.class, Kind::Int);
                self.int_to_num(Slot::value(int))
            }
            Conversion::Unbox
                if self.pc().misses.get() == 0 || slot.class == self.box_class(to) =>
            {
                Slot::value(self.unbox(slot, self.box_class(to), to))
            }
            Conversion::Unbox => {
                let object = self.expect_object(slot);
                let class_word = self.load_word(object, 0);
                let is_other = self.differs(class_word, self.box_class(to));
                let slowly = |emitter: &mut Self| emitter.attempt_conversion(object, from, to, hll);
                Slot::value(self.rarely(is_other, slowly, |emitter| {
                    emitter.load(machine_type(to), object, WORD)
                }))
            }
            Conversion::General => {
                let value = self.materialize(slot.content, machine_type(from));
                Slot::value(if (from, to) == (Kind::Num, Kind::Int) {
                    self.truncate(value)
                } else {
                    self.attempt_conversion(value, from, to, hll)
                })
            }
        }
    }

    pub fn int_to_num(&mut self, int: Slot) -> Slot {
        if let Content::Constant(int) = int.content {
            return Slot::holding(Content::Constant((int as i64 as f64).to_bits()));
        }
        let int = self.materialize(int.content, I64);
        Slot::value(self.ins().fcvt_from_sint(F64, int))
    }

    fn attempt_conversion(&mut self, value: Value, from: Kind, to: Kind, hll: usize) -> Value {
        let words =
            [self.bits_of(value), self.int(from as i64), self.int(to as i64), self.word(hll)];
        let [has_failed, bits] = self.call_for_pair(runtime::helper_calls::convert as _, &words);
        self.fail_if(has_failed);
        self.value_with_bits(bits, to)
    }

    /// A blank instance.
    pub fn new_instance(&mut self, class: Class) -> Slot {
        for kind in [Kind::Int, Kind::Num] {
            if class.word() == self.box_class(kind) && class.layout().is_plain() {
                return self.new_box(kind, Content::Constant(0));
            }
        }
        self.keep_class(class.word());
        let layout = class.layout();
        if layout.is_plain() && self.vm.heap.free_run(layout.size()).is_some() {
            return self.new_object(class.word(), layout.size(), &[]);
        }
        let class_word = self.word(class.word());
        let object = self.call_runtime(runtime::allocate as _, &[class_word]);
        Slot { class: class.word(), young: true, ..Slot::value(object) }
    }

    /// A new resizable array of a few elements of this kind.
    pub fn new_array(&mut self, kind: Kind, elements: &[Slot]) -> Slot {
        let class = self.vm.classes().resizable_arrays[kind as usize];
        let mut slots = [Slot::constant(0); 3];
        if !elements.is_empty() {
            let [buffer, first] = self.new_buffer(matches!(kind, Kind::Str | Kind::Pmc), elements);
            slots[List::<Pmc>::BUFFER_OFFSET / WORD] = buffer;
            slots[List::<Pmc>::FIRST_OFFSET / WORD] = first;
            slots[List::<Pmc>::LEN_OFFSET / WORD] = Slot::constant(elements.len());
        }
        self.new_object(class.word(), class.layout().size(), &slots)
    }

    /// An array's buffer with room for just these elements, and the address of the first.
    pub fn new_buffer(&mut self, holds_references: bool, elements: &[Slot]) -> [Slot; 2] {
        let header = match holds_references {
            true => List::<Pmc>::buffer_header(elements.len()),
            false => List::<i64>::buffer_header(elements.len()),
        };
        let buffer = self.new_cell([&header.map(Slot::constant), elements].concat(), NOT_NULL);
        [buffer, self.add(buffer, Slot::constant(size_of_val(&header)))]
    }

    /// Wraps around.
    pub fn add(&mut self, left: Slot, right: Slot) -> Slot {
        match (left.content, right.content) {
            (Content::Constant(left), Content::Constant(right)) => {
                return Slot::constant(left.wrapping_add(right) as usize);
            }
            (address, Content::Constant(distance))
                if let Some(moved) = self.move_within(address, distance as i64) =>
            {
                return moved;
            }
            _ => {}
        }
        let [left, right] = [left, right].map(|slot| self.materialize(slot.content, I64));
        Slot::value(self.ins().iadd(left, right))
    }
}
