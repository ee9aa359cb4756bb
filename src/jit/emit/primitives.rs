//! The ops that are [`Primitive`]s. Their rare cases are left to the op's function.

use super::ir::WORD;
use super::ir::{F64, FloatCC, I32, I64, InstBuilder, IntCC, Value};
use super::state::{Content, NOT_NULL, Slot};
use super::{Emitter, machine_type};
use crate::forms::Condition;
use cranelift_codegen::ir::MemFlagsData;
use pir::ops::{Direction, Primitive};
use pmc::{BinaryOp, Chars, Kind, Str};

impl Emitter<'_> {
    pub fn translate_primitive(&mut self, primitive: Primitive) {
        use Primitive::*;
        let operands = self.pc().info().operands;
        let first = usize::from(operands.first().is_some_and(|first| first.0 == Direction::Out));
        let value = match primitive {
            Nothing => return,
            Copy => {
                let slot = self.operand_slot(1);
                return self.give_slot(slot);
            }
            Null => return self.give_slot(Slot::holding(Content::Constant(0))),
            Address => {
                let address = Content::Constant(self.label_address() as u64);
                return self.give_slot(Slot::holding(address));
            }
            Convert => {
                let slot = self.operand_slot(1);
                let converted =
                    self.convert(slot, self.operand_kind(1), self.operand_kind(0), self.code().hll);
                return self.give_slot(converted);
            }
            Add | Subtract | Multiply | Divide | FloorDivide | Modulus | And | Or | Xor
            | ShiftLeft | ShiftRight | ShiftRightLogical | Order | Both | Either => {
                let (left, right) = (self.operand(first), self.operand_slot(first + 1).content);
                match self.operand_kind(first) {
                    Kind::Num => self.on_floats(primitive, left, right),
                    _ => self.on_ints(primitive, left, right),
                }
            }
            Increment | Decrement | Negate | Absolute | Complement | Sqrt | Floor | Ceil => {
                let value = self.unary(primitive, first);
                if self.operand_kind(0) == self.operand_kind(first) {
                    value
                } else {
                    self.truncate(value)
                }
            }
            Length => {
                let string = self.operand_slot(1);
                self.length(string)
            }
            CodePoint => self.code_point(),
            IsZero | IsNonZero | Equal | NotEqual | Less | LessOrEqual | Greater
            | GreaterOrEqual => {
                let test = self.test(primitive, first);
                if self.label().is_some() {
                    return self.branch_to_label(test);
                }
                self.ins().uextend(I64, test)
            }
        };
        self.give(value);
    }

    fn unary(&mut self, primitive: Primitive, operand: usize) -> Value {
        let (value, kind) = (self.operand(operand), self.operand_kind(operand));
        match (primitive, kind) {
            (Primitive::Increment | Primitive::Decrement, Kind::Num) => {
                let step =
                    self.ins().f64const(if primitive == Primitive::Increment { 1.0 } else { -1.0 });
                self.ins().fadd(value, step)
            }
            (Primitive::Increment, _) => self.ins().iadd_imm_s(value, 1),
            (Primitive::Decrement, _) => self.ins().iadd_imm_s(value, -1),
            (Primitive::Negate, Kind::Int) => self.ins().ineg(value),
            (Primitive::Negate, _) => self.ins().fneg(value),
            (Primitive::Absolute, Kind::Int) => self.ins().iabs(value),
            (Primitive::Absolute, _) => self.ins().fabs(value),
            (Primitive::Complement, _) => self.ins().bnot(value),
            (Primitive::Sqrt, _) => self.ins().sqrt(value),
            (Primitive::Floor, _) => self.ins().floor(value),
            _ => self.ins().ceil(value),
        }
    }

    /// Whether the operands from `first` on pass the test.
    fn test(&mut self, primitive: Primitive, first: usize) -> Value {
        let condition = match primitive {
            Primitive::IsZero => return self.operand_is(IntCC::Equal, first),
            Primitive::IsNonZero => return self.operand_is(IntCC::NotEqual, first),
            Primitive::Equal => Condition::Equal,
            Primitive::NotEqual => Condition::NotEqual,
            Primitive::Less => Condition::Less,
            Primitive::LessOrEqual => Condition::LessOrEqual,
            Primitive::Greater => Condition::Greater,
            _ => Condition::GreaterOrEqual,
        };
        let kind = self.operand_kind(first);
        let (left, right) = match kind {
            Kind::Str => (self.strings_equal(first), self.int(1)),
            _ => (self.operand(first), self.operand(first + 1)),
        };
        self.compare(condition, kind, left, right)
    }

    pub fn compare(
        &mut self,
        condition: Condition,
        kind: Kind,
        left: Value,
        right: Value,
    ) -> Value {
        let (on_ints, on_floats) = match condition {
            Condition::Equal => (IntCC::Equal, FloatCC::Equal),
            Condition::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Condition::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Condition::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Condition::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Condition::GreaterOrEqual => {
                (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual)
            }
            Condition::OutOfBounds => {
                return self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, left, right);
            }
            Condition::Unordered => return self.ins().fcmp(FloatCC::Unordered, left, right),
        };
        if kind == Kind::Num {
            self.ins().fcmp(on_floats, left, right)
        } else {
            self.ins().icmp(on_ints, left, right)
        }
    }

    /// Arithmetic as a box does it, which fails on an overflow. `None` if there is no code for it.
    pub fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        kind: Kind,
        left: Value,
        right: Content,
    ) -> Option<Value> {
        let primitive = match (op, kind) {
            (BinaryOp::Add, _) => Primitive::Add,
            (BinaryOp::Subtract, _) => Primitive::Subtract,
            (BinaryOp::Multiply, _) => Primitive::Multiply,
            (BinaryOp::Divide, Kind::Num) => Primitive::Divide,
            (BinaryOp::Divide, _) => return None,
            (BinaryOp::FloorDivide, _) => Primitive::FloorDivide,
            (BinaryOp::Modulus, _) => Primitive::Modulus,
        };
        if kind == Kind::Num {
            return Some(self.on_floats(primitive, left, right));
        }
        // With a positive divisor, these cannot overflow.
        if matches!(primitive, Primitive::FloorDivide | Primitive::Modulus) {
            return Some(self.on_ints(primitive, left, right));
        }
        let right = self.materialize(right, machine_type(kind));
        let (result, overflows) = match primitive {
            Primitive::Add => self.ins().sadd_overflow(left, right),
            Primitive::Subtract => self.ins().ssub_overflow(left, right),
            _ => self.ins().smul_overflow(left, right),
        };
        self.fail_if(overflows);
        Some(result)
    }

    /// Compares with zero, or null.
    fn operand_is(&mut self, condition: IntCC, operand: usize) -> Value {
        let value = match self.operand_slot(operand) {
            Slot { content: Content::Box { .. }, .. } => self.int(1),
            slot if slot.class >= NOT_NULL => self.int(1),
            _ => self.operand(operand),
        };
        self.compare_with(condition, value, 0)
    }

    /// 1 or 0. Most comparisons end at the addresses, the lengths or the first characters.
    fn strings_equal(&mut self, first: usize) -> Value {
        let (left, right) = (self.operand_slot(first), self.operand_slot(first + 1));
        let lengths = [self.length(left), self.length(right)];
        let (left, right) = (self.operand(first), self.operand(first + 1));
        let (join, zero, one) = (self.new_block(), self.int(0), self.int(1));
        for (condition, operands, answer) in
            [(IntCC::Equal, [left, right], one), (IntCC::NotEqual, lengths, zero)]
        {
            let (is_settled, next) =
                (self.ins().icmp(condition, operands[0], operands[1]), self.new_block());
            self.ins().brif(is_settled, join, &[answer.into()], next, &[]);
            self.block = Some(next);
        }
        let in_rust = |it: &mut Self| {
            it.unseen(|it| it.call_runtime(crate::jit::runtime::strings_equal as _, &[left, right]))
        };
        let answer = match (self.short_constant(first), self.short_constant(first + 1)) {
            (_, Some(bytes)) => self.spells(left, &bytes, in_rust),
            (Some(bytes), _) => self.spells(right, &bytes, in_rust),
            _ => in_rust(self),
        };
        self.jump(join, &[answer]);
        self.block = Some(join);
        self.function.dfg.append_block_param(join, I64)
    }

    /// The characters of an operand that is a narrow constant, if they fit in a word.
    fn short_constant(&self, operand: usize) -> Option<Vec<u8>> {
        let pmc::Value::Str(text) = self.code().constant(self.pc().register(operand))? else {
            return None;
        };
        match text.chars() {
            Chars::Narrow(bytes) if bytes.len() <= WORD => Some(bytes.to_vec()),
            _ => None,
        }
    }

    /// 1 or 0, for a string of as many characters as there are bytes.
    fn spells(
        &mut self,
        string: Value,
        bytes: &[u8],
        if_wide: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if bytes.is_empty() {
            return self.int(1);
        }
        let word = |byte: fn(u8) -> u8| {
            i64::from_ne_bytes(std::array::from_fn(|at| bytes.get(at).map_or(0, |&it| byte(it))))
        };
        let header = self.load_word(string, 0);
        let is_wide = self.ins().band_imm_s(header, Str::WIDE_FLAG as i64);
        self.rarely(is_wide, if_wide, |emitter| {
            // The heap can be read a little past any cell.
            let data = emitter.load_word(string, Str::DATA_OFFSET);
            let start = emitter.ins().load(I64, MemFlagsData::new().with_notrap(), data, 0);
            let start = emitter.ins().band_imm_s(start, word(|_| u8::MAX));
            let is_equal = emitter.compare_with(IntCC::Equal, start, word(|byte| byte));
            emitter.ins().uextend(I64, is_equal)
        })
    }

    fn length(&mut self, string: Slot) -> Value {
        let value = self.materialize(string.content, I64);
        let load = |emitter: &mut Self| {
            let length = emitter.field(value, Str::LEN_OFFSET, I32, |emitter| {
                let length = emitter.load(I32, value, Str::LEN_OFFSET);
                emitter.ins().uextend(I64, length)
            });
            emitter.materialize(length, I64)
        };
        if string.class >= NOT_NULL {
            return load(self);
        }
        let is_null = self.is_zero(value);
        self.rarely(is_null, |emitter| emitter.int(0), load)
    }

    /// For an index from the start.
    fn code_point(&mut self) -> Value {
        let has_index = self.pc().info().operands.len() > 2;
        let (string, index) =
            (self.operand_slot(1), if has_index { self.operand(2) } else { self.int(0) });
        let string = self.expect_object(string);
        let length = self.length(Slot { class: NOT_NULL, ..Slot::value(string) });
        let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.fail_if(is_outside);
        let (header, data) = (self.load_word(string, 0), self.load_word(string, Str::DATA_OFFSET));
        let is_wide = self.ins().band_imm_s(header, Str::WIDE_FLAG as i64);
        let character = |ty: super::ir::Type| {
            move |emitter: &mut Self| {
                let offset = if ty == I32 { emitter.ins().ishl_imm_s(index, 2) } else { index };
                let place = emitter.ins().iadd(data, offset);
                let code = emitter.load(ty, place, 0);
                emitter.ins().uextend(I64, code)
            }
        };
        self.rarely(is_wide, character(I32), character(super::ir::I8))
    }

    /// Leaves what is out of range to the op's function.
    pub fn truncate(&mut self, value: Value) -> Value {
        let (size, limit) = (self.ins().fabs(value), self.ins().f64const(i64::MAX as f64));
        let is_outside = self.ins().fcmp(FloatCC::UnorderedOrGreaterThanOrEqual, size, limit);
        self.fail_if(is_outside);
        self.ins().fcvt_to_sint(I64, value)
    }

    /// Leaves a divisor below 1, and a shift outside 0 to 63, to the op's function.
    fn on_ints(&mut self, primitive: Primitive, left: Value, right: Content) -> Value {
        let constant = if let Content::Constant(bits) = right { Some(bits as i64) } else { None };
        let right = self.materialize(right, I64);
        let limit = match primitive {
            Primitive::Divide | Primitive::FloorDivide | Primitive::Modulus
                if constant.is_none_or(|divisor| divisor < 1) =>
            {
                Some((IntCC::SignedLessThan, 1))
            }
            Primitive::ShiftLeft | Primitive::ShiftRight
                if constant.is_none_or(|count| count as u64 > 63) =>
            {
                Some((IntCC::UnsignedGreaterThan, 63))
            }
            _ => None,
        };
        if let Some((condition, limit)) = limit {
            let is_unusual = self.compare_with(condition, right, limit);
            self.fail_if(is_unusual);
        }
        match (primitive, constant) {
            (Primitive::Add, _) => self.ins().iadd(left, right),
            (Primitive::Subtract, _) => self.ins().isub(left, right),
            (Primitive::Multiply, _) => self.ins().imul(left, right),
            (Primitive::Divide, Some(2..)) => {
                let is_negative = self.compare_with(IntCC::SignedLessThan, left, 0);
                let of_negative = |emitter: &mut Self| emitter.ins().sdiv(left, right);
                self.rarely(is_negative, of_negative, |emitter| {
                    emitter.quotient(left, right, constant)
                })
            }
            (Primitive::Divide, _) => self.ins().sdiv(left, right),
            (Primitive::FloorDivide, _) => {
                // For x < 0, it is !(!x / d).
                let sign = self.ins().sshr_imm_s(left, 63);
                let dividend = self.ins().bxor(left, sign);
                let quotient = self.quotient(dividend, right, constant);
                self.ins().bxor(quotient, sign)
            }
            (Primitive::And, _) => self.ins().band(left, right),
            (Primitive::Or, _) => self.ins().bor(left, right),
            (Primitive::Both, _) => self.ins().select(left, right, left),
            (Primitive::Either, _) => self.ins().select(left, left, right),
            (Primitive::Xor, _) => self.ins().bxor(left, right),
            (Primitive::ShiftLeft, _) => self.ins().ishl(left, right),
            (Primitive::ShiftRight, _) => self.ins().sshr(left, right),
            (Primitive::ShiftRightLogical, _) => self.ins().ushr(left, right),
            (Primitive::Modulus, Some(divisor))
                if divisor > 0 && (divisor as u64).is_power_of_two() =>
            {
                self.ins().band_imm_s(left, divisor - 1)
            }
            (Primitive::Modulus, _) => {
                let is_negative = self.compare_with(IntCC::SignedLessThan, left, 0);
                // For x < 0, x mod d is d - 1 - (!x mod d).
                let of_negative = |emitter: &mut Self| {
                    let complement = emitter.ins().bnot(left);
                    let remainder = emitter.remainder(complement, right, constant);
                    let negated = emitter.ins().bnot(remainder);
                    emitter.ins().iadd(right, negated)
                };
                self.rarely(is_negative, of_negative, |emitter| {
                    emitter.remainder(left, right, constant)
                })
            }
            _ => {
                let order = [IntCC::SignedGreaterThan, IntCC::SignedLessThan]
                    .map(|condition| self.ins().icmp(condition, left, right));
                let [greater, less] = order.map(|test| self.ins().uextend(I64, test));
                self.ins().isub(greater, less)
            }
        }
    }

    /// Of a dividend that is not negative. With one bit to spare, a constant divisor needs only
    /// a multiplication and a shift.
    fn quotient(&mut self, dividend: Value, divisor: Value, constant: Option<i64>) -> Value {
        let Some(constant) = constant.filter(|&constant| constant > 0) else {
            return self.ins().udiv(dividend, divisor);
        };
        let (shift, mut high) = (constant.ilog2(), dividend);
        if !(constant as u64).is_power_of_two() {
            let reciprocal = self.int((1u128 << (64 + shift)).div_ceil(constant as u128) as i64);
            high = self.ins().umulhi(dividend, reciprocal);
        }
        self.ins().ushr_imm_s(high, i64::from(shift))
    }

    fn remainder(&mut self, dividend: Value, divisor: Value, constant: Option<i64>) -> Value {
        if constant.is_none() {
            return self.ins().urem(dividend, divisor);
        }
        let quotient = self.quotient(dividend, divisor, constant);
        let multiple = self.ins().imul(quotient, divisor);
        self.ins().isub(dividend, multiple)
    }

    fn on_floats(&mut self, primitive: Primitive, left: Value, right: Content) -> Value {
        let may_be_zero = !matches!(right, Content::Constant(bits) if f64::from_bits(bits) != 0.0);
        let right = self.materialize(right, F64);
        match primitive {
            Primitive::Add => self.ins().fadd(left, right),
            Primitive::Subtract => self.ins().fsub(left, right),
            Primitive::Multiply => self.ins().fmul(left, right),
            _ => {
                if may_be_zero {
                    let zero = self.ins().f64const(0.0);
                    let is_zero = self.ins().fcmp(FloatCC::UnorderedOrEqual, right, zero);
                    self.fail_if(is_zero);
                }
                let quotient = self.ins().fdiv(left, right);
                if primitive == Primitive::Divide {
                    return quotient;
                }
                let floor = self.ins().floor(quotient);
                if primitive == Primitive::FloorDivide {
                    return floor;
                }
                let multiple = self.ins().fmul(right, floor);
                self.ins().fsub(left, multiple)
            }
        }
    }
}
