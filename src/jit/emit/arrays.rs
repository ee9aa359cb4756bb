//! Arrays.

use super::ir::{I8, I64, InstBuilder, IntCC, Value, WORD};
use super::state::{Content, NOT_NULL, Slot};
use super::{Emitter, machine_type};
use crate::interpreter::Quick;
use pmc::types::ArrayIterator;
use pmc::{Kind, List, Pmc};
use std::mem::offset_of;

const BUFFER: usize = WORD + List::<Pmc>::BUFFER_OFFSET;
const FIRST: usize = WORD + List::<Pmc>::FIRST_OFFSET;
const LENGTH: usize = WORD + List::<Pmc>::LEN_OFFSET;
const POSITION: usize = WORD + offset_of!(ArrayIterator, position);
/// A buffer is its header, its capacity, and then the elements.
const BUFFER_START: usize = 2 * WORD;

fn is_reference(kind: Kind) -> bool {
    matches!(kind, Kind::Str | Kind::Pmc)
}

impl Emitter<'_> {
    fn array(&mut self, operand: usize) -> Value {
        let slot = self.operand_slot(operand);
        self.expect_class(slot, self.pc().guard.get())
    }

    fn address_in(&mut self, array: Value, index: Value) -> Value {
        let (first, offset) = (self.load_word(array, FIRST), self.ins().ishl_imm_s(index, 3));
        self.ins().iadd(first, offset)
    }

    /// Leaves an index that is negative or past the end to the handler.
    fn check_index(&mut self, array: Value, index: Value) {
        let length = self.load_word(array, LENGTH);
        let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.fail_if(is_outside);
    }

    fn checked_address(&mut self, array: Value, index: Value) -> Value {
        self.check_index(array, index);
        self.address_in(array, index)
    }

    /// The operand is an array of Booleans, which take a byte each, and the next is the index.
    fn flag_address(&mut self, operand: usize) -> Value {
        let (array, index) = (self.array(operand), self.operand(operand + 1));
        self.check_index(array, index);
        let first = self.load_word(array, FIRST);
        self.ins().iadd(first, index)
    }

    /// Leaves a null element to the handler.
    fn element(&mut self, address: Value, kind: Kind) -> Slot {
        let slot = Slot::value(self.load(machine_type(kind), address, 0));
        if !is_reference(kind) {
            return slot;
        }
        self.expect_object(slot);
        Slot { class: NOT_NULL, ..slot }
    }

    /// An operand as the element that storing it gives.
    fn element_to_store(&mut self, operand: usize, is_boxed: bool) -> (Value, Kind) {
        let (slot, from) = (self.operand_slot(operand), self.pc().kind(operand));
        let kind = if is_boxed { Kind::Pmc } else { from };
        let content = self.convert(slot, from, kind).content;
        (self.materialize(content, machine_type(kind)), kind)
    }

    fn store_element(&mut self, array: Value, address: Value, (value, kind): (Value, Kind)) {
        self.store(value, address, 0);
        if is_reference(kind) {
            let buffer = self.load_word(array, BUFFER);
            self.write_barrier_for_slot(buffer, address);
        }
    }

    pub fn translate_array(&mut self, quick: Quick) {
        let want = self.pc().kind(0);
        match quick {
            Quick::Elements => {
                let array = self.array(1);
                let length = self.load_word(array, LENGTH);
                self.give(length);
            }
            Quick::SetNumberAt | Quick::SetReferenceAt | Quick::SetBoxedAt => {
                let (array, index) = (self.array(0), self.operand(1));
                let address = self.checked_address(array, index);
                let element = self.element_to_store(2, quick == Quick::SetBoxedAt);
                self.store_element(array, address, element);
            }
            Quick::PushNumber | Quick::PushReference | Quick::PushBoxed => {
                self.push(quick == Quick::PushBoxed)
            }
            Quick::GetFlagAt => {
                let address = self.flag_address(1);
                let flag = self.load(I8, address, 0);
                let int = self.ins().uextend(I64, flag);
                self.give(int);
            }
            Quick::SetFlagAt => {
                let (address, int) = (self.flag_address(0), self.operand(2));
                let flag = self.differs(int, 0);
                self.store(flag, address, 0);
            }
            Quick::Iterate => {
                let (array, class) = (self.array(1), self.vm.core().array_iterator);
                let mut words = vec![self.int(0); class.layout().size() / WORD];
                words[0] = self.word(class.word());
                words[1 + offset_of!(ArrayIterator, array) / WORD] = array;
                words[1 + offset_of!(ArrayIterator, length) / WORD] = self.load_word(array, LENGTH);
                let iterator = self.allocate(&words);
                self.give_slot(Slot::new_object(iterator, class.word()));
            }
            Quick::Pop | Quick::Shift => self.remove(quick == Quick::Pop),
            _ => {
                let (array, index) = (self.array(1), self.operand(2));
                let address = self.checked_address(array, index);
                let kind = if matches!(quick, Quick::GetBoxedIntAt | Quick::GetBoxedNumAt) {
                    Kind::Pmc
                } else {
                    want
                };
                let element = self.element(address, kind);
                let result = self.convert_plain(element, kind, want);
                self.give_slot(result);
            }
        }
    }

    fn push(&mut self, is_boxed: bool) {
        let array = self.array(0);
        let element = self.element_to_store(1, is_boxed);
        let (grow, has_room) = (self.new_cold_block(), self.new_block());
        let buffer = self.load_word(array, BUFFER);
        let has_no_buffer = self.is_zero(buffer);
        self.branch_if(has_no_buffer, grow);
        let (length, capacity) = (self.load_word(array, LENGTH), self.load_word(buffer, WORD));
        let (address, bytes) = (self.address_in(array, length), self.ins().ishl_imm_s(capacity, 3));
        let end = self.ins().iadd(buffer, bytes);
        let end = self.ins().iadd_imm_s(end, BUFFER_START as i64);
        let is_full = self.ins().icmp(IntCC::Equal, address, end);
        self.branch_if(is_full, grow);
        self.jump(has_room, &[length, address]);

        self.block = Some(grow);
        (self.allocates, self.state.has_allocated) = (true, true);
        let is_traced = self.int(is_reference(element.1).into());
        let has_failed =
            self.call_runtime(crate::jit::runtime::grow_array as _, &[array, is_traced]);
        self.fail_if(has_failed);
        let length = self.load_word(array, LENGTH);
        let address = self.address_in(array, length);
        self.jump(has_room, &[length, address]);

        self.block = Some(has_room);
        let [length, address] =
            [(); 2].map(|()| self.function.dfg.append_block_param(has_room, I64));
        let longer = self.ins().iadd_imm_s(length, 1);
        self.store(longer, array, LENGTH);
        self.store_element(array, address, element);
    }

    /// `detail` is the kind of the array's elements.
    fn remove(&mut self, is_last: bool) {
        let (array, kind) = (self.array(1), Kind::ALL[usize::from(self.pc().detail.get() & 3)]);
        let length = self.load_word(array, LENGTH);
        let is_empty = self.is_zero(length);
        self.fail_if(is_empty);
        let shorter = self.ins().iadd_imm_s(length, -1);
        let address =
            if is_last { self.address_in(array, shorter) } else { self.load_word(array, FIRST) };
        let element = self.element(address, kind);
        let result = self.convert_plain(element, kind, self.pc().kind(0));
        let zero = self.int(0);
        self.store(zero, address, 0);
        self.store(shorter, array, LENGTH);
        if !is_last {
            let second = self.ins().iadd_imm_s(address, WORD as i64);
            self.store(second, array, FIRST);
        }
        self.give_slot(result);
    }

    /// `pop` or `shift` of a class that runs no PIR to give a value of the kind in `detail`.
    pub fn translate_take(&mut self) {
        self.array(1);
        let kind = Kind::ALL[usize::from(self.pc().detail.get() & 3)];
        let taken = self.call_handler(kind);
        if let Some(Slot { content: Content::Value(taken), .. }) = taken {
            self.deliver(taken, kind, self.pc().register(0));
        }
    }

    /// `if` or `unless` of an ArrayIterator that goes forwards.
    pub fn test_iterator(&mut self, is_unless: bool) {
        let (_, position, length) = self.iterator(0);
        let remaining = self.ins().isub(length, position);
        let condition =
            if is_unless { IntCC::SignedLessThanOrEqual } else { IntCC::SignedGreaterThan };
        let test = self.compare_with(condition, remaining, 0);
        self.branch_to_label(test);
    }

    /// The iterator, its position and its length.
    fn iterator(&mut self, operand: usize) -> (Value, Value, Value) {
        let iterator = self.array(operand);
        let is_reversed = self.load_word(iterator, WORD + offset_of!(ArrayIterator, reverse));
        self.fail_if(is_reversed);
        (
            iterator,
            self.load_word(iterator, POSITION),
            self.load_word(iterator, WORD + offset_of!(ArrayIterator, length)),
        )
    }

    /// `detail` is the kind of the array's elements.
    pub fn shift_iterator(&mut self) {
        let ((iterator, position, length), kind) =
            (self.iterator(1), Kind::ALL[usize::from(self.pc().detail.get() & 3)]);
        let is_done = self.ins().icmp(IntCC::SignedGreaterThanOrEqual, position, length);
        self.fail_if(is_done);
        let array = Slot::value(self.load_word(iterator, WORD + offset_of!(ArrayIterator, array)));
        let array =
            self.expect_class(array, self.vm.classes().resizable_arrays[kind as usize].word());
        let address = self.checked_address(array, position);
        let element = self.element(address, kind);
        let result = self.convert_plain(element, kind, self.pc().kind(0));
        let next = self.ins().iadd_imm_s(position, 1);
        self.store(next, iterator, POSITION);
        self.give_slot(result);
    }

    /// The elements of a plain ResizablePMCArray of this length.
    pub fn flatten(&mut self, array: Slot, length: usize) -> Vec<Slot> {
        let array = self.expect_class(array, self.vm.core().array.word());
        let actual = self.load_word(array, LENGTH);
        let differs = self.differs(actual, length);
        self.fail_if(differs);
        let first = self.load_word(array, FIRST);
        (0..length).map(|index| Slot::value(self.load_word(first, index * WORD))).collect()
    }

    /// A new ResizablePMCArray of a few elements.
    pub fn new_array(&mut self, elements: &[Value]) -> Slot {
        let class_word = self.vm.core().array.word();
        let zero = self.materialize(Content::Constant(0), I64);
        let mut words = [self.word(class_word), zero, zero, zero];
        if !elements.is_empty() {
            let header = List::<Pmc>::buffer_header(elements.len()).map(|word| self.word(word));
            let buffer = self.allocate(&[&header, elements].concat());
            words[BUFFER / WORD] = buffer;
            words[FIRST / WORD] = self.ins().iadd_imm_s(buffer, BUFFER_START as i64);
            words[LENGTH / WORD] = header[1];
        }
        Slot::new_object(self.allocate(&words), class_word)
    }
}
