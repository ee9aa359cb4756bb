//! Integers, Floats and Strings: boxing, unboxing and arithmetic.

use super::ir::{F64, FloatCC, I64, InstBuilder, IntCC, Value, WORD};
use super::state::{Content, Slot};
use super::{Emitter, machine_type};
use crate::interpreter::{ON_EQUAL, ON_GREATER, ON_LESS, Quick, RIGHT_IS_NUM};
use pmc::Kind;

/// A native value: a number or a string.
type Native = (Kind, Content);

impl Emitter<'_> {
    /// The class word of a plain box of this kind.
    pub fn box_class(&self, kind: Kind) -> usize {
        let core = self.vm.core();
        match kind {
            Kind::Int => core.integer.word(),
            Kind::Num => core.float.word(),
            _ => core.string.word(),
        }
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
                self.load(machine_type(kind), object, WORD)
            }
        }
    }

    /// Changes the number in the box that the first operand holds, whose class has been checked.
    fn rebox(&mut self, value: Value) {
        match self.operand_slot(0).content {
            old @ Content::Box { id, kind, .. } => {
                let copies = self.state.slots.iter_mut().filter(|slot| slot.content == old);
                copies.for_each(|slot| slot.content = Content::Box { id, kind, number: value });
            }
            content => {
                let object = self.materialize(content, I64);
                self.store(value, object, WORD);
            }
        }
    }

    /// What passing a value to a register of another kind does, for plain boxes.
    pub fn convert(&mut self, slot: Slot, from: Kind, to: Kind) -> Slot {
        match (from, to) {
            _ if from == to => slot,
            (Kind::Str, Kind::Pmc) => {
                self.expect_object(slot);
                self.new_box(from, slot.content)
            }
            (_, Kind::Pmc) => self.new_box(from, slot.content),
            (Kind::Pmc, Kind::Num) if slot.class == self.box_class(Kind::Int) => {
                let int = self.convert(slot, from, Kind::Int);
                self.convert(int, Kind::Int, to)
            }
            (Kind::Pmc, _) if self.pc().misses.get() == 0 || slot.class == self.box_class(to) => {
                Slot::value(self.unbox(slot, self.box_class(to), to))
            }
            (Kind::Pmc, _) => {
                let object = self.expect_object(slot);
                let class_word = self.load_word(object, 0);
                let is_other = self.differs(class_word, self.box_class(to));
                let slowly = |emitter: &mut Self| emitter.convert_slowly(object, from, to);
                Slot::value(self.rarely(is_other, slowly, |emitter| {
                    emitter.load(machine_type(to), object, WORD)
                }))
            }
            (Kind::Int, Kind::Num) if let Content::Constant(int) = slot.content => {
                Slot::holding(Content::Constant((int as i64 as f64).to_bits()))
            }
            (Kind::Int, Kind::Num) => {
                let int = self.materialize(slot.content, I64);
                Slot::value(self.ins().fcvt_from_sint(F64, int))
            }
            (Kind::Num, Kind::Int) => {
                let num = self.materialize(slot.content, F64);
                Slot::value(self.truncate(num))
            }
            _ => {
                let value = self.materialize(slot.content, machine_type(from));
                Slot::value(self.convert_slowly(value, from, to))
            }
        }
    }

    /// Leaves a conversion that throws or runs PIR to the interpreter.
    fn convert_slowly(&mut self, value: Value, from: Kind, to: Kind) -> Value {
        (self.allocates, self.state.has_allocated) = (true, true);
        let scratch = self.scratch(1);
        self.store(value, scratch, 0);
        let arguments = [scratch, self.int(from as i64), self.int(to as i64)];
        let has_failed =
            self.call_runtime(crate::jit::runtime::frameless::convert as _, &arguments);
        self.fail_if(has_failed);
        self.load(machine_type(to), scratch, 0)
    }

    /// Like [`Emitter::convert`], but only from the plain box of that kind.
    pub fn convert_plain(&mut self, slot: Slot, from: Kind, to: Kind) -> Slot {
        if from == to { slot } else { Slot::value(self.unbox(slot, self.box_class(to), to)) }
    }

    /// The first slot of an operand that has the instruction's guard as its class word.
    fn unbox_operand(&mut self, operand: usize, kind: Kind) -> Value {
        let slot = self.operand_slot(operand);
        self.unbox(slot, self.pc().guard.get(), kind)
    }

    pub fn translate_boxed(&mut self, quick: Quick) {
        let pc = self.pc();
        match quick {
            Quick::Unbox => {
                let value = self.unbox_operand(1, pc.kind(0));
                self.give(value);
            }
            Quick::UnboxIntAsNum => {
                let int = self.unbox_operand(1, Kind::Int);
                let num = self.ins().fcvt_from_sint(F64, int);
                self.give(num);
            }
            Quick::StoreInBox => {
                self.unbox_operand(0, pc.kind(1));
                let value = self.operand(1);
                self.rebox(value);
            }
            Quick::IfBox | Quick::UnlessBox => {
                let int = self.unbox_operand(0, Kind::Int);
                let test = if quick == Quick::IfBox { int } else { self.is_zero(int) };
                self.branch_to_label(test);
            }
            Quick::IncBox | Quick::DecBox => {
                let int = self.unbox_operand(0, Kind::Int);
                let result = self.checked(
                    if quick == Quick::IncBox { "add" } else { "sub" },
                    int,
                    Content::Constant(1),
                );
                self.rebox(result);
            }
            Quick::BoxInt | Quick::BoxNum | Quick::BoxStr => {
                let content = self.operand_slot(1).content;
                let boxed = self.new_box(pc.kind(1), content);
                self.give_slot(boxed);
            }
            Quick::CompareBoxed => self.compare_boxed(),
            Quick::AddToBox | Quick::SubFromBox | Quick::MulBoxBy => {
                let (_, result) = self.boxed_arithmetic(0);
                self.rebox(result);
            }
            _ => {
                let (kind, result) = self.boxed_arithmetic(1);
                let boxed = self.new_box(kind, Content::Value(result));
                self.give_slot(boxed);
            }
        }
    }

    /// The numbers in the operand at `left` and in the next, as the interpreter has seen them.
    fn numbers(&mut self, left: usize) -> (Kind, Value, Native) {
        let pc = self.pc();
        let kind = if pc.guard.get() == self.box_class(Kind::Int) { Kind::Int } else { Kind::Num };
        let number = self.unbox_operand(left, kind);
        let right = self.operand_slot(left + 1);
        let right_kind = if pc.detail.get() & RIGHT_IS_NUM == 0 { Kind::Int } else { Kind::Num };
        (
            kind,
            number,
            (right_kind, self.convert_plain(right, pc.kind(left + 1), right_kind).content),
        )
    }

    fn boxed_arithmetic(&mut self, left: usize) -> (Kind, Value) {
        let name = crate::interpreter::signature(self.pc().handler).0;
        let (left_kind, left, (right_kind, right)) = self.numbers(left);
        let kind = if right_kind == Kind::Num || name == "div" { Kind::Num } else { left_kind };
        let left = self.convert(Slot::value(left), left_kind, kind).content;
        let left = self.materialize(left, machine_type(kind));
        let right = self.convert(Slot::holding(right), right_kind, kind).content;
        let result = match (kind, name) {
            (Kind::Int, "mod") => self.on_ints(name, left, right),
            (Kind::Int, _) => self.checked(name, left, right),
            (_, "mod") => {
                self.fail();
                left
            }
            _ => self.on_floats(name, left, right),
        };
        (kind, result)
    }

    /// Leaves an overflow to the handler.
    fn checked(&mut self, name: &str, left: Value, right: Content) -> Value {
        let right = self.materialize(right, I64);
        let (result, overflows) = match name {
            "add" => self.ins().sadd_overflow(left, right),
            "sub" => self.ins().ssub_overflow(left, right),
            _ => self.ins().smul_overflow(left, right),
        };
        self.fail_if(overflows);
        result
    }

    fn compare_boxed(&mut self) {
        let (kind, left, (_, right)) = self.numbers(0);
        let right = self.materialize(right, machine_type(kind));
        let outcomes =
            [ON_LESS, ON_EQUAL, ON_GREATER].map(|outcome| self.pc().detail.get() & outcome != 0);
        let (on_ints, on_floats) = match outcomes {
            [true, false, false] => (IntCC::SignedLessThan, FloatCC::LessThan),
            [true, true, _] => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            [false, true, false] => (IntCC::Equal, FloatCC::Equal),
            [false, true, true] => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
            [false, false, _] => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            [true, false, true] => (IntCC::NotEqual, FloatCC::NotEqual),
        };
        let test = if kind == Kind::Int {
            self.ins().icmp(on_ints, left, right)
        } else {
            let has_nan = self.ins().fcmp(FloatCC::Unordered, left, right);
            self.fail_if(has_nan);
            self.ins().fcmp(on_floats, left, right)
        };
        self.branch_to_label(test);
    }
}
