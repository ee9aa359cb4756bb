use super::{BigInt, Float, Integer, bigint};
use crate::image::{Fault, ImageResult, ImageSink, ImageSource};
use crate::number::{Form, Number, compute};
use crate::prelude::*;
use dashu_base::{Abs, EstimatedLog2};
use dashu_float::DBig;
use dashu_int::IBig;

/// Results are rounded to this many significant digits, or to a longer operand's.
const PRECISION: usize = 64;

/// The largest power of ten, up or down.
const MAX_EXPONENT: usize = 1_000_000;

#[derive(Default)]
struct Decimal(DBig);

impl Decimal {
    fn byte_size(&self) -> usize {
        bigint::byte_size(self.0.repr().significand())
    }
}

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Decimal {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(self.byte_size());
    }

    fn duplicate(&self, rt: &Runtime) -> Self {
        rt.heap.note_external(self.byte_size());
        Decimal(self.0.clone())
    }

    /// The power of ten, and then the significand.
    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        let mut words: Vec<i64> = vec![self.0.repr().exponent() as i64];
        words.extend(bigint::to_words(self.0.repr().significand()));
        to.elements(&words)
    }

    fn thaw(from: ImageSource) -> ImageResult<Self> {
        from.runtime().heap.note_external(from.len() * size_of::<i64>());
        match from.elements::<i64>()?.as_slice() {
            [] => Ok(Decimal::default()),
            [exponent, words @ ..] if exponent.unsigned_abs() <= MAX_EXPONENT as u64 => {
                Ok(Decimal(DBig::from_parts(bigint::from_words(words), *exponent as isize)))
            }
            _ => Err(Fault::damaged("a BigNum's exponent is out of range")),
        }
    }
}

/// A decimal float with at least 64 significant digits.
#[pmc_type(provides = "scalar")]
pub struct BigNum {
    decimal: Boxed<Decimal>,
}

fn out_of_range(rt: &Runtime) -> Throw {
    rt.error(ErrorKind::Overflow, format!("BigNum: exponent beyond {MAX_EXPONENT}"))
}

fn widened(value: DBig) -> DBig {
    let precision = value.digits().max(PRECISION);
    value.with_precision(precision).value()
}

/// The number that the text starts with, or 0.
fn parse(rt: &Runtime, text: &str) -> Res<DBig> {
    let numeric = |c: char| c.is_ascii_digit() || "+-.eE".contains(c);
    let text = text.trim_start().split(|c| !numeric(c)).next().unwrap_or_default();
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, ""));
    let exponent = exponent.parse::<f64>().unwrap_or(0.0);
    if exponent.abs() > MAX_EXPONENT as f64 {
        return Err(out_of_range(rt));
    }
    Ok(format!("{digits}e{}", exponent as isize).parse().unwrap_or_default())
}

/// A float counts as the shortest decimal that reads back as it.
fn decimal_of(rt: &Runtime, value: Value) -> Res<DBig> {
    let decimal = match value {
        Value::Int(int) => int.into(),
        Value::Num(num) if num.is_finite() => parse(rt, &format!("{num:e}"))?,
        Value::Num(_) => return Err(rt.invalid_number()),
        Value::Str(text) => parse(rt, &text.to_string())?,
        Value::Pmc(pmc) => match (pmc.cast::<BigNum>(), pmc.cast::<BigInt>()) {
            (Some(decimal), _) => decimal.get(),
            (_, Some(big)) => big.get().into(),
            _ if pmc.is::<Float>() => return decimal_of(rt, pmc.get_number(rt)?.into()),
            _ => return decimal_of(rt, pmc.get_string(rt)?.into()),
        },
    };
    Ok(widened(decimal))
}

#[pmc_impl]
impl BigNum {
    pub fn get(&self) -> DBig {
        widened(self.decimal.borrow().0.clone())
    }

    pub(crate) fn check_range(rt: &Runtime, value: &DBig) -> Res<()> {
        if value.repr().exponent().unsigned_abs() > MAX_EXPONENT {
            return Err(out_of_range(rt));
        }
        Ok(())
    }

    pub fn set(&self, rt: &Runtime, value: DBig) -> Res<()> {
        Self::check_range(rt, &value)?;
        let (mut decimal, value) = (self.decimal.borrow_mut(), Decimal(value));
        rt.heap.note_external(value.byte_size().saturating_sub(decimal.byte_size()));
        *decimal = value;
        Ok(())
    }

    pub(super) fn whole_part(&self) -> IBig {
        self.get().trunc().to_int().value()
    }

    /// Whether it compares with this PMC, and computes with it in both forms.
    pub(crate) fn takes(other: Pmc) -> bool {
        other.is::<BigNum>() || other.is::<Integer>()
    }

    pub(crate) fn combine(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value) -> Res<DBig> {
        let (left, right) = (decimal_of(rt, left.into())?, decimal_of(rt, right)?);
        op.check_divisor(rt, right.repr().significand().is_zero())?;
        Ok(match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left * right,
            BinaryOp::Divide => left / right,
            BinaryOp::FloorDivide => (left / right).floor(),
            BinaryOp::Modulus => &left - (&left / &right).floor() * right,
        })
    }

    fn assign(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let value = decimal_of(rt, value)?;
        this.set(rt, value)
    }

    fn order(this: Ref<Self>, rt: &Runtime, other: Pmc, entry: &str) -> Res<i64> {
        if !Self::takes(other) {
            return Err(rt.no_variant("BigNum", entry, other.into()));
        }
        let other = decimal_of(rt, other.into())?;
        Ok(this.get().cmp(&other) as i64)
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        bigint::to_int(rt, &this.whole_part())
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        format!("{:e}", this.get()).parse().unwrap_or_default()
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.str(&this.get().to_string())
    }

    #[vtable(restartable)]
    fn get_repr(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.str(&format!("{}N", this.get()))
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !this.decimal.borrow().0.repr().significand().is_zero()
    }

    /// The key is a base, and the result the digits of the whole part in it.
    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, base: Value, want: Kind) -> Res<Value> {
        let base = base.to_int(rt)?;
        Value::Str(bigint::digits_in_base(rt, &this.whole_part(), base)?).convert(rt, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, base: Value, digits: Value) -> Res<()> {
        let value = bigint::parse(rt, digits.to_str(rt)?, base.to_int(rt)?)?;
        this.set(rt, value.into())
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, value: i64) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn set_number_native(this: Ref<Self>, rt: &Runtime, value: f64) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, rt: &Runtime, value: Str) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
        Self::assign(this, rt, value.into())
    }

    #[vtable(restartable)]
    fn arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<Pmc> {
        compute(rt, this, op, right, Form::New)
    }

    #[vtable(restartable)]
    fn i_arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<()> {
        compute(rt, this, op, right, Form::InPlace).map(drop)
    }

    #[vtable(restartable)]
    fn increment(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        this.set(rt, this.get() + 1)
    }

    #[vtable(restartable)]
    fn decrement(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        this.set(rt, this.get() - 1)
    }

    #[vtable(restartable)]
    fn i_neg(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        this.set(rt, -this.get())
    }

    #[vtable(restartable)]
    fn i_absolute(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        this.set(rt, this.get().abs())
    }

    #[vtable(restartable)]
    fn neg(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Number::Decimal(-this.get()).boxed_like_core_of(rt, this.pmc())
    }

    #[vtable(restartable)]
    fn absolute(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Number::Decimal(this.get().abs()).boxed_like_core_of(rt, this.pmc())
    }

    #[vtable(restartable)]
    fn cmp(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<i64> {
        Self::order(this, rt, other, "cmp")
    }

    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<bool> {
        Ok(Self::order(this, rt, other, "is_equal")? == 0)
    }

    /// This to a whole power.
    #[method]
    fn pow(this: Ref<Self>, rt: &Runtime, exponent: i64) -> Res<Pmc> {
        let base = this.get();
        let is_zero = base.repr().significand().is_zero();
        BinaryOp::Divide.check_divisor(rt, is_zero && exponent < 0)?;
        let (low, high) = base.log2_bounds();
        let digits = f64::from(low.abs().max(high.abs())) * std::f64::consts::LOG10_2;
        if !is_zero && (digits * exponent as f64).abs() > MAX_EXPONENT as f64 {
            return Err(out_of_range(rt));
        }
        Number::Decimal(base.powi(exponent.into())).boxed_like(rt, this.pmc())
    }

    /// A version of GMP that it behaves like.
    #[method]
    fn version(_: Pmc, rt: &Runtime) -> Str {
        rt.intern(bigint::LIBRARY_VERSION)
    }
}
