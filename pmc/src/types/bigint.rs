use super::{BigNum, Integer};
use crate::image::{ImageResult, ImageSink, ImageSource};
use crate::number::{Form, Number, compute, long_sum};
use crate::prelude::*;
use dashu_base::{Abs, BitTest, DivEuclid, DivRem, RemEuclid};
use dashu_int::IBig;

/// Larger results are refused. This is about 300 million decimal digits.
pub(super) const MAX_BITS: usize = 1 << 30;

/// What `version` answers. Programs ask in order to rule out GMP before 4.1.4.
pub(super) const LIBRARY_VERSION: &str = "6.0.0";

#[derive(Default)]
struct Digits(IBig);

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Digits {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(byte_size(&self.0));
    }

    fn duplicate(&self, rt: &Runtime) -> Self {
        rt.heap.note_external(byte_size(&self.0));
        Digits(self.0.clone())
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        to.elements(&to_words(&self.0))
    }

    fn thaw(from: ImageSource) -> ImageResult<Self> {
        from.runtime().heap.note_external(from.len() * size_of::<i64>());
        Ok(Digits(from_words(&from.elements()?)))
    }
}

/// As an image has it: two's complement, least significant word first.
pub(super) fn to_words(value: &IBig) -> Vec<i64> {
    let mut bytes = value.to_le_bytes().into_vec();
    let sign = if *value < IBig::ZERO { u8::MAX } else { 0 };
    bytes.resize(bytes.len() / 8 * 8 + 8, sign);
    bytes.as_chunks().0.iter().map(|&word| i64::from_le_bytes(word)).collect()
}

pub(super) fn from_words(words: &[i64]) -> IBig {
    IBig::from_le_bytes(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())
}

pub(super) fn byte_size(value: &IBig) -> usize {
    size_of_val(value.as_sign_words().1)
}

/// An integer of any size.
#[pmc_type(provides = "scalar")]
pub struct BigInt {
    digits: Boxed<Digits>,
}

/// An integer operand, whose digits are borrowed only once no more PIR can run.
#[derive(Clone, Copy)]
enum Operand {
    Small(i64),
    Big(Ref<BigInt>),
}

impl Operand {
    /// Whether it is an integer that takes no PIR to read.
    #[inline(always)]
    fn is_plain(rt: &Runtime, value: Value) -> bool {
        match crate::number::unboxed(rt, value) {
            Value::Pmc(big) => big.exactly(rt.class_of::<BigInt>()).is_some(),
            native => native.kind() == Kind::Int,
        }
    }

    #[inline(always)]
    fn of(rt: &Runtime, value: Value) -> Res<Option<Operand>> {
        Ok(match value {
            Value::Int(int) => Some(Operand::Small(int)),
            Value::Pmc(pmc) if pmc.is_null() || pmc.is::<Integer>() => {
                Some(Operand::Small(pmc.get_integer(rt)?))
            }
            Value::Pmc(pmc) => pmc.cast().map(Operand::Big),
            Value::Num(_) | Value::Str(_) => None,
        })
    }

    #[inline(always)]
    fn with<T>(self, use_value: impl FnOnce(&IBig) -> T) -> T {
        match self {
            Operand::Small(int) => use_value(&int.into()),
            Operand::Big(big) => use_value(&big.digits.borrow().0),
        }
    }
}

fn check_size(rt: &Runtime, bits: usize) -> Res<()> {
    if bits > MAX_BITS {
        let message = format!("BigInt: the result would have more than {MAX_BITS} bits");
        return Err(rt.error(ErrorKind::Overflow, message));
    }
    // Multiplying takes scratch space of a few times the product's size.
    rt.require_memory(bits / 8 * 4)
}

fn floor_divide(left: &IBig, right: &IBig) -> IBig {
    let (quotient, remainder) = left.div_rem(right);
    if remainder.is_zero() || remainder.sign() == right.sign() { quotient } else { quotient - 1 }
}

pub(super) fn radix(rt: &Runtime, base: i64) -> Res<u8> {
    let radix = u8::try_from(base).ok().filter(|radix| (2..=36).contains(radix));
    radix.ok_or_else(|| rt.error(ErrorKind::OutOfBounds, "base out of bounds"))
}

pub(super) fn digits_in_base(rt: &Runtime, value: &IBig, base: i64) -> Res<Str> {
    Ok(rt.str(&value.in_radix(radix(rt, base)?).to_string()))
}

/// The integer that the text starts with, or 0.
pub(super) fn parse(rt: &Runtime, text: Str, base: i64) -> Res<IBig> {
    let (text, radix) = (text.to_string(), radix(rt, base)?.into());
    let text = text.trim_start();
    let sign = usize::from(text.starts_with(['+', '-']));
    let digits = text[sign..].chars().take_while(|digit| digit.is_digit(radix)).count();
    Ok(IBig::from_str_radix(&text[..sign + digits], radix).unwrap_or_default())
}

pub(super) fn to_int(rt: &Runtime, value: &IBig) -> Res<i64> {
    i64::try_from(value)
        .map_err(|_| rt.error(ErrorKind::Overflow, "bigint_get_long: number too big"))
}

#[pmc_impl]
impl BigInt {
    pub fn get(&self) -> IBig {
        self.digits.borrow().0.clone()
    }

    #[inline]
    pub fn set(&self, rt: &Runtime, value: IBig) {
        let mut digits = self.digits.borrow_mut();
        rt.heap.note_external(byte_size(&value).saturating_sub(byte_size(&digits.0)));
        digits.0 = value;
    }

    /// `None` unless both are integers. A remainder is never negative.
    #[inline(always)]
    pub(crate) fn combine(
        rt: &Runtime,
        left: Pmc,
        op: BinaryOp,
        right: Value,
    ) -> Res<Option<IBig>> {
        let (Some(left), Some(right)) = (Operand::of(rt, left.into())?, Operand::of(rt, right)?)
        else {
            return Ok(None);
        };
        op.check_divisor(rt, right.with(IBig::is_zero))?;
        if op == BinaryOp::Multiply {
            check_size(rt, (left.with(byte_size) + right.with(byte_size)) * 8)?;
        }
        let apply = |a: &IBig, b: &IBig| match op {
            BinaryOp::Add | BinaryOp::Subtract => long_sum(a, op, b)
                .unwrap_or_else(|| if op == BinaryOp::Add { a + b } else { a - b }),
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide if matches!(right, Operand::Small(_)) => a.div_euclid(b),
            BinaryOp::Divide | BinaryOp::FloorDivide => floor_divide(a, b),
            BinaryOp::Modulus => a.rem_euclid(b).into(),
        };
        Ok(Some(left.with(|a| right.with(|b| apply(a, b)))))
    }

    /// Adds, subtracts or multiplies in the digits that it has. Returns whether that was all to do.
    #[inline(always)]
    fn update(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value) -> Res<bool> {
        let suits = matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)
            && Operand::is_plain(rt, right)
            && right != left.into();
        let Some(left) = left.exactly(rt.class_of::<BigInt>()).filter(|_| suits) else {
            return Ok(false);
        };
        let Some(right) = Operand::of(rt, right)? else { return Ok(false) };
        let value = &mut left.digits.borrow_mut().0;
        let before = byte_size(value);
        if op == BinaryOp::Multiply {
            check_size(rt, (before + right.with(byte_size)) * 8)?;
        }
        right.with(|right| match op {
            BinaryOp::Multiply => *value *= right,
            _ if let Some(sum) = long_sum(value, op, right) => *value = sum,
            BinaryOp::Add => *value += right,
            _ => *value -= right,
        });
        rt.heap.note_external(byte_size(value).saturating_sub(before));
        Ok(true)
    }

    /// `None` unless both are integers.
    pub(super) fn order(rt: &Runtime, left: Pmc, right: Pmc) -> Res<Option<i64>> {
        let both = Operand::of(rt, left.into())?.zip(Operand::of(rt, right.into())?);
        Ok(both.map(|(left, right)| left.with(|a| right.with(|b| a.cmp(b) as i64))))
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        to_int(rt, &this.digits.borrow().0)
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.digits.borrow().0.to_f64().value()
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.str(&this.digits.borrow().0.to_string())
    }

    #[vtable(restartable)]
    fn get_repr(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.str(&format!("{}L", this.digits.borrow().0))
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !this.digits.borrow().0.is_zero()
    }

    /// The same as an equal Integer's.
    #[vtable(restartable)]
    fn hashvalue(this: Ref<Self>, _: &Runtime) -> i64 {
        let value = &this.digits.borrow().0;
        i64::try_from(value).unwrap_or_else(|_| value % i64::MAX)
    }

    /// The key is a base, and the result the digits in it.
    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, base: Value, want: Kind) -> Res<Value> {
        let base = base.to_int(rt)?;
        let digits = digits_in_base(rt, &this.digits.borrow().0, base)?;
        Value::Str(digits).convert(rt, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, base: Value, digits: Value) -> Res<()> {
        let value = parse(rt, digits.to_str(rt)?, base.to_int(rt)?)?;
        this.set(rt, value);
        Ok(())
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, value: i64) {
        this.set(rt, value.into());
    }

    #[vtable(restartable)]
    fn set_number_native(this: Ref<Self>, rt: &Runtime, value: f64) -> Res<()> {
        let value = IBig::try_from(value.trunc()).map_err(|_| rt.invalid_number())?;
        this.set(rt, value);
        Ok(())
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, rt: &Runtime, value: Str) -> Res<()> {
        parse(rt, value, 10).map(|value| this.set(rt, value))
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
        let value = if let Some(big) = value.cast::<BigInt>() {
            big.get()
        } else if let Some(decimal) = value.cast::<BigNum>() {
            decimal.whole_part()
        } else if value.is::<super::StringPmc>() {
            parse(rt, value.get_string(rt)?, 10)?
        } else if value.is::<super::Float>() {
            return Self::set_number_native(this, rt, value.get_number(rt)?);
        } else {
            value.get_integer(rt)?.into()
        };
        this.set(rt, value);
        Ok(())
    }

    #[vtable(restartable)]
    fn arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<Pmc> {
        if Operand::is_plain(rt, right)
            && let Some(result) = this.blank_sibling::<Self>(rt)
            && let Some(value) = Self::combine(rt, this, op, right)?
        {
            result.set(rt, value);
            return Ok(result.pmc());
        }
        compute(rt, this, op, right, Form::New)
    }

    #[vtable(restartable)]
    fn i_arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<()> {
        if Self::update(rt, this, op, right)? {
            return Ok(());
        }
        compute(rt, this, op, right, Form::InPlace).map(drop)
    }

    #[vtable(restartable)]
    fn increment(this: Ref<Self>, _: &Runtime) {
        this.digits.borrow_mut().0 += 1;
    }

    #[vtable(restartable)]
    fn decrement(this: Ref<Self>, _: &Runtime) {
        this.digits.borrow_mut().0 -= 1;
    }

    #[vtable(restartable)]
    fn i_neg(this: Ref<Self>, rt: &Runtime) {
        this.set(rt, -this.get());
    }

    #[vtable(restartable)]
    fn i_absolute(this: Ref<Self>, rt: &Runtime) {
        this.set(rt, this.get().abs());
    }

    #[vtable(restartable)]
    fn neg(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Number::Big(-this.get()).boxed_like_core_of(rt, this.pmc())
    }

    #[vtable(restartable)]
    fn absolute(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Number::Big(this.get().abs()).boxed_like_core_of(rt, this.pmc())
    }

    #[vtable(restartable)]
    fn cmp(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        Self::order(rt, this, other)?.ok_or_else(|| rt.no_variant("BigInt", "cmp", other.into()))
    }

    #[vtable(restartable)]
    fn is_equal(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
        let order = Self::order(rt, this, other)?;
        Ok(order.ok_or_else(|| rt.no_variant("BigInt", "is_equal", other.into()))? == 0)
    }

    #[vtable(restartable)]
    fn concatenate(this: Pmc, rt: &Runtime, right: Value) -> Res<Pmc> {
        super::Scalar::concatenate(this, rt, right)
    }

    /// This to a power that is not negative.
    #[method]
    fn pow(this: Ref<Self>, rt: &Runtime, exponent: i64) -> Res<Pmc> {
        let exponent = usize::try_from(exponent)
            .map_err(|_| rt.error(ErrorKind::InvalidOperation, "BigInt: negative exponent"))?;
        let base = this.get();
        check_size(rt, (&base).abs().bit_len().saturating_sub(1).saturating_mul(exponent))?;
        Number::Big(base.pow(exponent)).boxed_like(rt, this.pmc())
    }

    /// A version of GMP that it behaves like.
    #[method]
    fn version(_: Pmc, rt: &Runtime) -> Str {
        rt.intern(LIBRARY_VERSION)
    }
}
