//! The interpreter's [`Machine`], which does each step at once.
//!
//! Its steps read and write raw memory. They are sound for the fast paths alone, each of which
//! runs only on instructions that its `choose` has accepted.

use super::machine::{Ask, Condition, Helper, LookUp, Machine, WORD};
use super::op_fn::OpFn;
use crate::Vm;
use crate::code::sites::{Answers, AttributeSite, ByClass, CallSite, Lists, Offset, Site};
use crate::code::{Pc, Register};
use crate::nci::direct::Plan;
use crate::vm::{Frame, Position};
use pmc::heap::{self, RawCell};
use pmc::number::{on_floats, on_ints};
use pmc::prelude::*;

/// An instruction that is about to run in the running frame.
#[derive(Clone, Copy)]
pub struct Running<'a> {
    pub vm: &'a Vm,
    pub frame: Frame,
    pub pc: Pc,
}

impl<'a> Running<'a> {
    #[inline(always)]
    pub(super) fn position(&self) -> Position {
        Position { frame: self.frame, pc: self.pc }
    }

    #[inline(always)]
    fn at(&self, pc: Pc) -> Option<Position> {
        Some(Position { frame: self.frame, pc })
    }

    /// Runs the function of a primitive op, which changes nothing if it throws.
    #[inline(always)]
    pub(super) fn primitive(&self, function: OpFn) -> Option<Position> {
        // SAFETY: a row's form is given only to its own instructions.
        self.at(unsafe { function(self.vm, self.frame, self.pc) }.ok()?)
    }

    /// A value that is known to be a PMC.
    #[inline(always)]
    pub(super) fn pmc(&self, value: usize) -> Pmc {
        // SAFETY: as the module says.
        unsafe { Pmc::from_raw(value as RawCell) }
    }

    #[inline(always)]
    pub(super) fn call_site(&self) -> &'a CallSite {
        // SAFETY: the linker gives every call a site, which lives as long as the code.
        unsafe { &*std::ptr::from_ref(self.pc.site.of_kind().unwrap_unchecked()) }
    }

    #[inline(always)]
    pub(super) fn lists(&self) -> &'a Lists {
        // SAFETY: a site lives as long as the code.
        unsafe { &*std::ptr::from_ref(self.pc.lists()) }
    }

    #[inline(always)]
    fn read<T>(&self, base: usize, offset: usize) -> T {
        // SAFETY: as the module says.
        unsafe { (base as *const T).byte_add(offset).read() }
    }

    #[inline(always)]
    fn write<T>(&self, base: usize, offset: usize, value: T) {
        // SAFETY: as the module says.
        unsafe { (base as *mut T).byte_add(offset).write(value) }
    }
}

#[inline(always)]
fn float(bits: usize) -> f64 {
    f64::from_bits(bits as u64)
}

impl Machine for Running<'_> {
    type Value = usize;
    type Next = Position;

    #[inline(always)]
    fn vm(&self) -> &Vm {
        self.vm
    }

    #[inline(always)]
    fn pc(&self) -> Pc {
        self.pc
    }

    #[inline(always)]
    fn register(&self, register: Register) -> usize {
        self.read(self.frame.raw() as usize, register.offset as usize)
    }

    #[inline(always)]
    fn set_register(&self, register: Register, value: usize) {
        self.write(self.frame.raw() as usize, register.offset as usize, value)
    }

    #[inline(always)]
    fn constant(&self, bits: usize) -> usize {
        bits
    }

    #[inline(always)]
    fn object(&self, object: Pmc) -> usize {
        object.raw() as usize
    }

    #[inline(always)]
    fn next(&self) -> Option<Position> {
        self.at(self.pc.next())
    }

    #[inline(always)]
    fn jump(&self, label: usize) -> Option<Position> {
        // SAFETY: the op's row has a label here.
        self.at(unsafe { self.pc.target(label) })
    }

    #[inline(always)]
    fn branch_if(&self, condition: usize, label: usize) -> Option<Position> {
        if condition != 0 {
            return self.jump(label);
        }
        // Keeps this a jump that the processor can predict, rather than a conditional move.
        std::hint::cold_path();
        self.next()
    }

    #[inline(always)]
    fn label_address(&self, label: usize) -> usize {
        // SAFETY: the op's row has a label here.
        self.frame.code.address_of(unsafe { self.pc.target(label) }) as usize
    }

    #[inline(always)]
    fn next_address(&self) -> usize {
        self.frame.code.address_of(self.pc.next()) as usize
    }

    #[inline(always)]
    fn jump_to(&self, address: usize, first: impl Fn()) -> Option<Position> {
        let pc = self.frame.code.try_instruction_at(address as i64)?;
        first();
        self.at(pc)
    }

    #[inline(always)]
    fn rarely(
        &self,
        condition: usize,
        rare: impl FnOnce() -> Option<usize>,
        usual: impl FnOnce() -> usize,
    ) -> Option<usize> {
        if condition == 0 {
            return Some(usual());
        }
        std::hint::cold_path();
        rare()
    }

    #[inline(always)]
    fn or_else(
        &self,
        _: Kind,
        usual: impl FnOnce() -> Option<usize>,
        otherwise: impl FnOnce() -> Option<usize>,
    ) -> Option<usize> {
        match usual() {
            None => otherwise(),
            value => value,
        }
    }

    #[inline(always)]
    fn call(&self, helper: Helper, [first, second, third]: [usize; 3]) -> usize {
        helper(self.vm, first, second, third)
    }

    #[inline(always)]
    fn ask(&self, helper: Helper, words: [usize; 3]) -> usize {
        self.call(helper, words)
    }

    #[inline(always)]
    fn load_attribute(&self, _: Kind, object: usize, offset: usize) -> usize {
        self.read(object, offset)
    }

    #[inline(always)]
    fn store_attribute(&self, _: Kind, object: usize, offset: usize, value: usize) {
        self.write(object, offset, value)
    }

    #[inline(always)]
    fn forget_epoch(&self) {}

    #[inline(always)]
    fn apart(&self, steps: fn(&Self) -> Option<Position>) -> Option<Position> {
        // With a copy, the loop's own variables stay in machine registers.
        steps(&{ *self })
    }

    #[inline(always)]
    fn hll(&self) -> usize {
        self.frame.code.hll
    }

    #[inline(always)]
    fn ask_class(&self, value: usize, _: Ask) -> Option<usize> {
        let answers: &Answers = self.pc.site.of_kind()?;
        Some(answers.get(self.vm, self.pmc(value).class_word())?.to_bits() as usize)
    }

    #[inline(always)]
    fn and(&self, value: usize, mask: usize) -> usize {
        value & mask
    }

    #[inline(always)]
    fn shift_left(&self, value: usize, bits: u32) -> usize {
        value << bits
    }

    #[inline(always)]
    fn flag_to_int(&self, flag: usize) -> usize {
        flag
    }

    #[inline(always)]
    fn call_c(&self, plan: &Plan, address: usize, arguments: &[usize]) -> usize {
        plan.call(address, arguments)
    }

    #[inline(always)]
    fn transfer(&self, change: impl FnOnce(Running) -> Option<Position>) -> Option<Position> {
        change(*self)
    }

    #[inline(always)]
    fn fail_if(&self, condition: usize) -> Option<()> {
        if condition == 0 { Some(()) } else { None }
    }

    #[inline(always)]
    fn expect_object(&self, value: usize) -> Option<usize> {
        if value == 0 { None } else { Some(value) }
    }

    #[inline(always)]
    fn expect_class(&self, value: usize, class_word: usize) -> Option<usize> {
        if value != 0 && self.read::<usize>(value, 0) == class_word { Some(value) } else { None }
    }

    #[inline(always)]
    fn offset_by_class<'a>(
        &self,
        value: usize,
        first: (usize, Offset),
        cache: impl FnOnce() -> Option<&'a ByClass<Offset>>,
    ) -> Option<(usize, usize)> {
        let class_word: usize = self.read(self.expect_object(value)?, 0);
        let offset = if class_word == first.0 { first.1 } else { cache()?.get(class_word)? };
        Some((value, offset.0.into()))
    }

    #[inline(always)]
    fn known_class(&self, _: usize) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn looked_up(&self, _: LookUp) -> Option<Pmc> {
        match self.pc.site()? {
            Site::Lookup(cache) | Site::Attribute(AttributeSite { owner: cache, .. }) => {
                cache.get(self.vm)
            }
            Site::Call(site) => site.extras().lexical.global.get(self.vm),
            Site::Lexical(site) => site.global.get(self.vm),
            _ => None,
        }
    }

    #[inline(always)]
    fn add(&self, left: usize, right: usize) -> usize {
        left.wrapping_add(right)
    }

    #[inline(always)]
    fn subtract(&self, left: usize, right: usize) -> usize {
        left.wrapping_sub(right)
    }

    #[inline(always)]
    fn words(&self, count: usize) -> usize {
        count.wrapping_mul(WORD)
    }

    #[inline(always)]
    fn select(&self, _: Kind, condition: usize, then: usize, otherwise: usize) -> usize {
        std::hint::select_unpredictable(condition != 0, then, otherwise)
    }

    #[inline(always)]
    fn int_to_num(&self, int: usize) -> usize {
        (int as i64 as f64).to_bits() as usize
    }

    #[inline(always)]
    fn arithmetic(&self, op: BinaryOp, kind: Kind, left: usize, right: usize) -> Option<usize> {
        Some(if kind == Kind::Int {
            on_ints(op, left as i64, right as i64)? as usize
        } else {
            on_floats(op, float(left), float(right))?.to_bits() as usize
        })
    }

    #[inline(always)]
    fn compare(&self, condition: Condition, kind: Kind, left: usize, right: usize) -> usize {
        condition.holds(kind, left, right).into()
    }

    #[inline(always)]
    fn load(&self, _: Kind, base: usize, offset: usize) -> usize {
        self.read(base, offset)
    }

    #[inline(always)]
    fn load_u8(&self, base: usize, offset: usize) -> usize {
        self.read::<u8>(base, offset).into()
    }

    #[inline(always)]
    fn load_u32(&self, base: usize, offset: usize) -> usize {
        self.read::<u32>(base, offset) as usize
    }

    #[inline(always)]
    fn store(&self, _: Kind, base: usize, offset: usize, value: usize) {
        self.write(base, offset, value)
    }

    #[inline(always)]
    fn store_u8(&self, base: usize, offset: usize, value: usize) {
        self.write(base, offset, value as u8)
    }

    #[inline(always)]
    fn write_barrier(&self, cell: usize) {
        // SAFETY: as the module says.
        unsafe { heap::write_barrier(cell as RawCell) }
    }

    #[inline(always)]
    fn write_barrier_for_slot(&self, buffer: usize, slot: usize) {
        // SAFETY: as the module says.
        unsafe { heap::write_barrier_for_slots(buffer as RawCell, slot as *const RawCell, 1) }
    }

    #[inline(always)]
    fn allocate<const SLOTS: usize>(&self, class: Class, slots: [usize; SLOTS]) -> usize {
        debug_assert!(class.layout().is_plain());
        let object = self.vm.heap.alloc((1 + SLOTS) * WORD) as usize;
        self.write(object, 0, class.word());
        self.write(object, WORD, slots);
        object
    }

    #[inline(always)]
    fn new_instance(&self, class: Class) -> usize {
        class.allocate(self.vm).raw() as usize
    }

    #[inline(always)]
    fn new_box(&self, kind: Kind, value: usize) -> usize {
        let object = self.vm.heap.alloc(2 * WORD) as usize;
        self.write(object, 0, [self.box_class(kind), value]);
        object
    }

    #[inline(always)]
    fn new_number(&self, is_int: usize, int: usize, float: usize) -> usize {
        let kind = if is_int == 0 { Kind::Num } else { Kind::Int };
        self.new_box(kind, self.select(kind, is_int, int, float))
    }

    #[inline(always)]
    fn unbox(&self, _: Kind, boxed: usize, class_word: usize) -> Option<usize> {
        Some(self.read(self.expect_class(boxed, class_word)?, WORD))
    }

    #[inline(always)]
    fn set_box(&self, _: Kind, boxed: usize, number: usize) {
        self.write(boxed, WORD, number)
    }

    #[inline(always)]
    fn frame(&self) -> Option<usize> {
        Some(self.frame.raw() as usize)
    }

    #[inline(always)]
    fn scope(&self) -> Option<usize> {
        self.frame()
    }

    #[inline(always)]
    fn outer_frame(&self) -> usize {
        self.frame.outer().map_or(0, |outer| outer.raw() as usize)
    }
}
