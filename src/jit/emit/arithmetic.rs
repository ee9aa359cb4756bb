//! Ops on native registers.

use super::Emitter;
use super::ir::{F64, FloatCC, I32, I64, InstBuilder, IntCC, Value};
use super::state::{Content, NOT_NULL, Slot};
use crate::jit::strategy::Fallback;
use pmc::Str;

fn conditions(name: &str) -> Option<(IntCC, FloatCC)> {
    Some(match name.strip_prefix("is").unwrap_or(name) {
        "eq" | "eq_addr" => (IntCC::Equal, FloatCC::Equal),
        "ne" | "ne_addr" => (IntCC::NotEqual, FloatCC::NotEqual),
        "lt" => (IntCC::SignedLessThan, FloatCC::LessThan),
        "le" => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        "gt" => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        "ge" => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        _ => return None,
    })
}

impl Emitter<'_> {
    /// Returns false, having added no code, for an op that is left to its handler.
    pub fn translate_native(&mut self, (name, types): (&str, &str)) -> bool {
        let pc = self.pc();
        // Until a guard here has failed, the handler need not be there to fall back on.
        let is_handled = self.failure.is_handled;
        if pc.misses.get() == 0 {
            self.begin_instruction(pc, Fallback::Exit);
        }
        let last = (types.len() / 2).saturating_sub(1);
        let is_translated = match (name, types) {
            ("noop", _) => Some(()),
            ("set_addr" | "set_label", " I A") => {
                self.give_slot(Slot::holding(Content::Constant(self.label_address() as u64)));
                Some(())
            }
            _ if types.ends_with(" L") => {
                self.test(name, &types[..types.len() - 2], 0).map(|test| self.branch_to_label(test))
            }
            _ => self.compute(name, types, last).map(|value| self.give(value)),
        };
        self.failure.is_handled = is_handled;
        is_translated.is_some()
    }

    /// The condition that the operands from `first` on meet.
    fn test(&mut self, name: &str, types: &str, first: usize) -> Option<Value> {
        Some(match (name, types, conditions(name)) {
            ("if", " I", _) => self.operand(first),
            ("unless", " I", _) => self.operand_is(IntCC::Equal, first),
            ("if_null" | "isnull", _, _) => self.operand_is(IntCC::Equal, first),
            ("unless_null", _, _) => self.operand_is(IntCC::NotEqual, first),
            (_, " I I", Some((condition, _)))
            | ("eq_addr" | "ne_addr", " P P", Some((condition, _))) => {
                let (left, right) = (self.operand(first), self.operand(first + 1));
                self.ins().icmp(condition, left, right)
            }
            (_, " N N", Some((_, condition))) => {
                let (left, right) = (self.operand(first), self.operand(first + 1));
                self.ins().fcmp(condition, left, right)
            }
            ("eq" | "iseq" | "ne" | "isne", " S S", Some((condition, _))) => {
                let is_equal = self.strings_equal(first);
                self.compare_with(condition, is_equal, 1)
            }
            _ => return None,
        })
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
        let answer = self.call_runtime(crate::jit::runtime::strings_equal as _, &[left, right]);
        self.jump(join, &[answer]);
        self.block = Some(join);
        self.function.dfg.append_block_param(join, I64)
    }

    fn length(&mut self, string: Slot) -> Value {
        let value = self.materialize(string.content, I64);
        let load = |emitter: &mut Self| {
            let length = emitter.load(I32, value, Str::LEN_OFFSET);
            emitter.ins().uextend(I64, length)
        };
        if string.class >= NOT_NULL {
            return load(self);
        }
        let is_null = self.is_zero(value);
        self.rarely(is_null, |emitter| emitter.int(0), load)
    }

    /// The result of an op whose last input is operand `last`.
    fn compute(&mut self, name: &str, types: &str, last: usize) -> Option<Value> {
        if name.starts_with("is") {
            let test = self.test(name, types.strip_prefix(" I")?, 1)?;
            return Some(self.ins().uextend(I64, test));
        }
        Some(match (name, types) {
            (
                "add" | "sub" | "mul" | "div" | "mod" | "band" | "bor" | "bxor" | "shl" | "shr"
                | "lsr",
                " I I" | " I I I",
            )
            | ("cmp", " I I I") => {
                let (left, right) = (self.operand(last - 1), self.operand_slot(last).content);
                self.on_ints(name, left, right)
            }
            ("add" | "sub" | "mul" | "div", " N N" | " N N N") => {
                let (left, right) = (self.operand(last - 1), self.operand_slot(last).content);
                self.on_floats(name, left, right)
            }
            ("inc" | "dec" | "neg" | "abs" | "bnot" | "not", " I" | " I I") => {
                let value = self.operand(last);
                match name {
                    "inc" => self.ins().iadd_imm_s(value, 1),
                    "dec" => self.ins().iadd_imm_s(value, -1),
                    "neg" => self.ins().ineg(value),
                    "abs" => self.ins().iabs(value),
                    "bnot" => self.ins().bnot(value),
                    _ => {
                        let is_zero = self.is_zero(value);
                        self.ins().uextend(I64, is_zero)
                    }
                }
            }
            ("neg" | "abs" | "sqrt" | "floor" | "ceil", " N" | " N N") => {
                let value = self.operand(last);
                match name {
                    "neg" => self.ins().fneg(value),
                    "abs" => self.ins().fabs(value),
                    "sqrt" => self.ins().sqrt(value),
                    "floor" => self.ins().floor(value),
                    _ => self.ins().ceil(value),
                }
            }
            ("set", " N I") => {
                let value = self.operand(1);
                self.ins().fcvt_from_sint(F64, value)
            }
            ("set", " I N") => {
                let value = self.operand(1);
                self.truncate(value)
            }
            ("length", " I S") => {
                let string = self.operand_slot(1);
                self.length(string)
            }
            ("ord", " I S I") => self.code_point(),
            _ => return None,
        })
    }

    /// For an index from the start.
    fn code_point(&mut self) -> Value {
        let (string, index) = (self.operand_slot(1), self.operand(2));
        let string = self.expect_object(string);
        let length = self.length(Slot { class: NOT_NULL, ..Slot::value(string) });
        let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.fail_if(is_outside);
        let (header, data) = (self.load_word(string, 0), self.load_word(string, Str::DATA_OFFSET));
        let is_wide = self.ins().band_imm_s(header, Str::WIDE_FLAG as i64);
        let character = |ty: super::ir::Type| {
            move |emitter: &mut Self| {
                let offset = emitter.ins().imul_imm_s(index, i64::from(ty.bytes()));
                let place = emitter.ins().iadd(data, offset);
                let code = emitter.load(ty, place, 0);
                emitter.ins().uextend(I64, code)
            }
        };
        self.rarely(is_wide, character(I32), character(super::ir::I8))
    }

    /// Leaves what is out of range to the handler.
    pub fn truncate(&mut self, value: Value) -> Value {
        let (size, limit) = (self.ins().fabs(value), self.ins().f64const(i64::MAX as f64));
        let is_outside = self.ins().fcmp(FloatCC::UnorderedOrGreaterThanOrEqual, size, limit);
        self.fail_if(is_outside);
        self.ins().fcvt_to_sint(I64, value)
    }

    /// Leaves a divisor below 1, and a shift outside 0 to 63, to the handler.
    pub fn on_ints(&mut self, name: &str, left: Value, right: Content) -> Value {
        let constant = if let Content::Constant(bits) = right { Some(bits as i64) } else { None };
        let right = self.materialize(right, I64);
        let limit = match name {
            "div" | "mod" if constant.is_none_or(|divisor| divisor < 1) => {
                Some((IntCC::SignedLessThan, 1))
            }
            "shl" | "shr" if constant.is_none_or(|count| count as u64 > 63) => {
                Some((IntCC::UnsignedGreaterThan, 63))
            }
            _ => None,
        };
        if let Some((condition, limit)) = limit {
            let is_unusual = self.compare_with(condition, right, limit);
            self.fail_if(is_unusual);
        }
        match (name, constant) {
            ("add", _) => self.ins().iadd(left, right),
            ("sub", _) => self.ins().isub(left, right),
            ("mul", _) => self.ins().imul(left, right),
            ("div", Some(2..)) => {
                let is_negative = self.compare_with(IntCC::SignedLessThan, left, 0);
                let of_negative = |emitter: &mut Self| emitter.ins().sdiv(left, right);
                self.rarely(is_negative, of_negative, |emitter| {
                    emitter.quotient(left, right, constant)
                })
            }
            ("div", _) => self.ins().sdiv(left, right),
            ("band", _) => self.ins().band(left, right),
            ("bor", _) => self.ins().bor(left, right),
            ("bxor", _) => self.ins().bxor(left, right),
            ("shl", _) => self.ins().ishl(left, right),
            ("shr", _) => self.ins().sshr(left, right),
            ("lsr", _) => self.ins().ushr(left, right),
            ("mod", Some(divisor)) if divisor > 0 && (divisor as u64).is_power_of_two() => {
                self.ins().band_imm_s(left, divisor - 1)
            }
            ("mod", _) => {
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

    pub fn on_floats(&mut self, name: &str, left: Value, right: Content) -> Value {
        let may_be_zero = !matches!(right, Content::Constant(bits) if f64::from_bits(bits) != 0.0);
        let right = self.materialize(right, F64);
        match name {
            "add" => self.ins().fadd(left, right),
            "sub" => self.ins().fsub(left, right),
            "mul" => self.ins().fmul(left, right),
            _ => {
                if may_be_zero {
                    let zero = self.ins().f64const(0.0);
                    let is_zero = self.ins().fcmp(FloatCC::UnorderedOrEqual, right, zero);
                    self.fail_if(is_zero);
                }
                self.ins().fdiv(left, right)
            }
        }
    }
}
