//! New objects, boxes that need not be allocated (escape analysis), and conversions.

use super::ir::{F64, I64, InstBuilder, Value, WORD};
use super::state::{Content, Slot};
use super::{Emitter, machine_type};
use crate::jit::runtime;
use pmc::{Class, Conversion, Kind, List, Pmc};

impl Emitter<'_> {
    /// The class word of a plain box of this kind.
    pub fn box_class(&self, kind: Kind) -> usize {
        self.vm.classes().box_words[kind as usize]
    }

    pub fn new_box(&mut self, kind: Kind, content: Content) -> Slot {
        let (number, class) = (self.materialize(content, machine_type(kind)), self.box_class(kind));
        if kind == Kind::Str {
            let words = [self.word(class), number];
            return Slot::new_object(self.allocate(&words), class);
        }
        self.next_box += 1;
        Slot { class, ..Slot::holding(Content::Box { id: self.next_box, kind, number }) }
    }

    /// The first slot of an object of this class word, which is of this kind.
    pub fn unbox(&mut self, slot: Slot, class_word: usize, kind: Kind) -> Value {
        match slot.content {
            Content::Box { kind: boxed, number, .. } if self.box_class(boxed) == class_word => {
                number
            }
            _ => {
                let object = self.expect_class(slot, class_word);
                let ty = machine_type(kind);
                let number = self.field(object, WORD, ty, |emitter| emitter.load(ty, object, WORD));
                self.materialize(number, ty)
            }
        }
    }

    /// Changes the number in a box whose class has been checked.
    pub fn set_box(&mut self, boxed: Content, number: Value) {
        if let Content::Box { id, kind, .. } = boxed {
            let copies = self.state.slots.iter_mut().filter(|slot| slot.content == boxed);
            copies.for_each(|slot| slot.content = Content::Box { id, kind, number });
        } else {
            let object = self.materialize(boxed, I64);
            self.store(number, object, WORD);
            let ty = self.function.dfg.value_type(number);
            self.state.known.set_field(object, WORD, ty, Content::Value(number));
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
        let (layout, class_word) = (class.layout(), self.word(class.word()));
        let object = if layout.is_plain() && self.vm.heap.free_run(layout.size()).is_some() {
            let mut words = vec![self.int(0); layout.size() / WORD];
            words[0] = class_word;
            self.allocate(&words)
        } else {
            self.call_runtime(runtime::allocate as _, &[class_word])
        };
        Slot::new_object(object, class.word())
    }

    /// A new ResizablePMCArray of a few elements.
    pub fn new_array(&mut self, elements: &[Value]) -> Slot {
        let (class_word, zero) = (self.vm.core().array.word(), self.int(0));
        let mut words = [self.word(class_word), zero, zero, zero];
        if !elements.is_empty() {
            let header = List::<Pmc>::buffer_header(elements.len()).map(|word| self.word(word));
            let buffer = self.allocate(&[&header, elements].concat());
            let first = self.ins().iadd_imm_s(buffer, (header.len() * WORD) as i64);
            words[1 + List::<Pmc>::BUFFER_OFFSET / WORD] = buffer;
            words[1 + List::<Pmc>::FIRST_OFFSET / WORD] = first;
            words[1 + List::<Pmc>::LEN_OFFSET / WORD] = self.word(elements.len());
        }
        Slot::new_object(self.allocate(&words), class_word)
    }
}
