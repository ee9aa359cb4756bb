use super::bigint::{self, LIBRARY_VERSION, MAX_BITS, byte_size, from_words, to_words};
use super::{BigInt, Float, Integer, StringPmc};
use crate::image::{Fault, ImageResult, ImageSink, ImageSource};
use crate::prelude::*;
use dashu_base::Abs;
use dashu_int::IBig;
use dashu_ratio::RBig;

#[derive(Default)]
struct Fraction(RBig);

fn size_of_fraction(value: &RBig) -> usize {
    byte_size(value.numerator()) + size_of_val(value.denominator().as_words())
}

#[allow(unsafe_code)]
// SAFETY: it holds no handle.
unsafe impl Data for Fraction {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(size_of_fraction(&self.0));
    }

    fn duplicate(&self, rt: &Runtime) -> Self {
        rt.heap.note_external(size_of_fraction(&self.0));
        Fraction(self.0.clone())
    }

    /// The number of words in the numerator, those words, and the denominator's.
    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        let numerator = to_words(self.0.numerator());
        let denominator = to_words(self.0.denominator().as_ibig());
        to.elements(&[vec![numerator.len() as i64], numerator, denominator].concat())
    }

    fn thaw(from: ImageSource) -> ImageResult<Self> {
        from.runtime().heap.note_external(from.len() * size_of::<i64>());
        let words: Vec<i64> = from.elements()?;
        let Some((&length, words)) = words.split_first() else { return Ok(Fraction::default()) };
        let (numerator, denominator) =
            words.split_at_checked(length as usize).ok_or_else(Fault::misfit)?;
        quotient(from_words(numerator), from_words(denominator))
            .map(Fraction)
            .ok_or_else(Fault::misfit)
    }
}

/// `None` for a zero denominator.
fn quotient(numerator: IBig, denominator: IBig) -> Option<RBig> {
    (!denominator.is_zero()).then(|| RBig::from_parts_signed(numerator, denominator))
}

/// With no radix, it is read from a prefix as in C: `0x`, `0b` or `0`.
fn parse_integer(text: &str, radix: Option<u8>) -> Option<IBig> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match (radix, unsigned.as_bytes()) {
        (Some(radix), _) => (radix, unsigned),
        (None, [b'0', b'x' | b'X', ..]) => (16, &unsigned[2..]),
        (None, [b'0', b'b' | b'B', ..]) => (2, &unsigned[2..]),
        (None, [b'0', ..]) => (8, unsigned),
        (None, _) => (10, unsigned),
    };
    if !digits.bytes().all(|digit| digit.is_ascii_alphanumeric()) {
        return None;
    }
    let magnitude = IBig::from_str_radix(digits, radix.into()).ok()?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// An integer, or two with `/` between them. Blanks do not count.
fn parse(rt: &Runtime, text: Str, radix: Option<u8>) -> Res<RBig> {
    let compact: String = text.to_string().split_whitespace().collect();
    let (numerator, denominator) = compact.split_once('/').unwrap_or((&compact, "1"));
    let Some((numerator, denominator)) =
        parse_integer(numerator, radix).zip(parse_integer(denominator, radix))
    else {
        let message = format!("Rational: '{text}' is neither an integer nor a fraction");
        return Err(rt.error(ErrorKind::InvalidStringRepresentation, message));
    };
    quotient(numerator, denominator).ok_or_else(|| rt.divide_by_zero())
}

fn from_float(rt: &Runtime, num: f64) -> Res<RBig> {
    RBig::try_from(num).map_err(|_| rt.invalid_number())
}

/// An exact fraction of any size, in lowest terms. It needs `loadlib 'rational'`.
#[pmc_type(provides = "scalar")]
pub struct Rational {
    fraction: Boxed<Fraction>,
}

/// A number whose digits are borrowed only once no more PIR can run.
enum Operand {
    Converted(RBig),
    Rational(Ref<Rational>),
}

impl Operand {
    /// `None` unless it is of one of the exact types, or a float.
    fn of(rt: &Runtime, value: Value) -> Res<Option<Operand>> {
        Ok(Some(Operand::Converted(match value {
            Value::Int(int) => int.into(),
            Value::Num(num) => from_float(rt, num)?,
            Value::Pmc(pmc) => {
                if let Some(rational) = pmc.cast() {
                    return Ok(Some(Operand::Rational(rational)));
                } else if pmc.is_null() || pmc.is::<Integer>() {
                    pmc.get_integer(rt)?.into()
                } else if pmc.is::<Float>() {
                    from_float(rt, pmc.get_number(rt)?)?
                } else if let Some(big) = pmc.cast::<BigInt>() {
                    big.get().into()
                } else {
                    return Ok(None);
                }
            }
            Value::Str(_) => return Ok(None),
        })))
    }

    fn with<T>(&self, use_value: impl FnOnce(&RBig) -> T) -> T {
        match self {
            Operand::Converted(value) => use_value(value),
            Operand::Rational(rational) => use_value(&rational.fraction.borrow().0),
        }
    }
}

#[pmc_impl]
impl Rational {
    fn get(&self) -> RBig {
        self.fraction.borrow().0.clone()
    }

    fn set(&self, rt: &Runtime, value: RBig) {
        let mut fraction = self.fraction.borrow_mut();
        let growth = size_of_fraction(&value).saturating_sub(size_of_fraction(&fraction.0));
        rt.heap.note_external(growth);
        fraction.0 = value;
    }

    /// A new object of `model`'s class.
    fn like(rt: &Runtime, model: Pmc, value: RBig) -> Res<Pmc> {
        let result = model.new_sibling(rt)?;
        result.expect::<Self>(rt)?.set(rt, value);
        Ok(result)
    }

    /// `prefix` is what the entry's name has before that of the operation.
    fn combine(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value, prefix: &str) -> Res<RBig> {
        let (Some(left), Some(right)) = (Operand::of(rt, left.into())?, Operand::of(rt, right)?)
        else {
            let message = format!("Rational, {prefix}{}: Not implemented (yet).", op.name());
            return Err(rt.error(ErrorKind::Unimplemented, message));
        };
        op.check_divisor(rt, right.with(RBig::is_zero))?;
        if (left.with(size_of_fraction) + right.with(size_of_fraction)) * 8 > MAX_BITS {
            let message = format!("Rational: the result may have more than {MAX_BITS} bits");
            return Err(rt.error(ErrorKind::Overflow, message));
        }
        let apply = |a: &RBig, b: &RBig| match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            // A square has nothing to cancel, and looking for it takes most of a product's time.
            BinaryOp::Multiply if std::ptr::eq(a, b) => a.sqr(),
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide => a / b,
            BinaryOp::FloorDivide => (a / b).floor().into(),
            BinaryOp::Modulus => a - b * RBig::from((a / b).floor()),
        };
        Ok(left.with(|a| right.with(|b| apply(a, b))))
    }

    /// `left op right` in a new object like `right`, which is a Rational.
    pub(crate) fn on_the_right(rt: &Runtime, left: Pmc, op: BinaryOp, right: Pmc) -> Res<Pmc> {
        Self::like(rt, right, Self::combine(rt, left, op, right.into(), "")?)
    }

    /// As on Parrot, only the exact types compare with it.
    fn comparable(rt: &Runtime, other: Pmc, entry: &str) -> Res<Operand> {
        let advice = if other.is::<Float>() {
            " A Float is not exact: compare their difference with an epsilon."
        } else if let Some(operand) = Operand::of(rt, other.into())? {
            return Ok(operand);
        } else {
            ""
        };
        Err(rt.error(ErrorKind::Unimplemented, format!("{entry} not implemented (yet).{advice}")))
    }

    /// It rounds towards zero.
    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        i64::try_from(this.fraction.borrow().0.trunc()).map_err(|_| {
            rt.error(ErrorKind::Overflow, "Rational, get_integer(): Number is too big.")
        })
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.fraction.borrow().0.to_f64().value()
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.str(&this.fraction.borrow().0.to_string())
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !this.fraction.borrow().0.is_zero()
    }

    /// The key is a base, and the result the fraction in it.
    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, base: Value, want: Kind) -> Res<Value> {
        let radix = bigint::radix(rt, base.to_int(rt)?)?;
        let value = this.get();
        let mut text = value.numerator().in_radix(radix).to_string();
        if !value.denominator().is_one() {
            text += &format!("/{}", value.denominator().in_radix(radix));
        }
        Value::Str(rt.str(&text)).convert(rt, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, base: Value, text: Value) -> Res<()> {
        let base = base.to_int(rt)?;
        let radix = if base == 0 { None } else { Some(bigint::radix(rt, base)?) };
        parse(rt, text.to_str(rt)?, radix).map(|value| this.set(rt, value))
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, value: i64) {
        this.set(rt, value.into());
    }

    #[vtable(restartable)]
    fn set_number_native(this: Ref<Self>, rt: &Runtime, value: f64) -> Res<()> {
        from_float(rt, value).map(|value| this.set(rt, value))
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, rt: &Runtime, text: Str) -> Res<()> {
        parse(rt, text, None).map(|value| this.set(rt, value))
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
        let value = match Operand::of(rt, value.into())? {
            Some(number) => number.with(RBig::clone),
            None if value.is::<StringPmc>() => parse(rt, value.get_string(rt)?, None)?,
            None => from_float(rt, value.get_number(rt)?)?,
        };
        this.set(rt, value);
        Ok(())
    }

    #[vtable(restartable)]
    fn arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<Pmc> {
        Self::like(rt, this, Self::combine(rt, this, op, right, "")?)
    }

    #[vtable(restartable)]
    fn i_arithmetic(this: Ref<Self>, rt: &Runtime, op: BinaryOp, right: Value) -> Res<()> {
        Self::combine(rt, this.pmc(), op, right, "i_").map(|value| this.set(rt, value))
    }

    #[vtable(restartable)]
    fn increment(this: Ref<Self>, rt: &Runtime) {
        this.set(rt, this.get() + IBig::ONE);
    }

    #[vtable(restartable)]
    fn decrement(this: Ref<Self>, rt: &Runtime) {
        this.set(rt, this.get() - IBig::ONE);
    }

    #[vtable(restartable)]
    fn neg(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Self::like(rt, this.pmc(), -this.get())
    }

    #[vtable(restartable)]
    fn i_neg(this: Ref<Self>, rt: &Runtime) {
        this.set(rt, -this.get());
    }

    #[vtable(restartable)]
    fn absolute(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Self::like(rt, this.pmc(), this.get().abs())
    }

    #[vtable(restartable)]
    fn i_absolute(this: Ref<Self>, rt: &Runtime) {
        this.set(rt, this.get().abs());
    }

    #[vtable(restartable)]
    fn cmp(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<i64> {
        let other = Self::comparable(rt, other, "cmp")?;
        Ok(other.with(|other| this.fraction.borrow().0.cmp(other) as i64))
    }

    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<bool> {
        let other = Self::comparable(rt, other, "is_equal")?;
        Ok(other.with(|other| this.fraction.borrow().0 == *other))
    }

    /// A version of GMP that it behaves like.
    #[method]
    fn version(_: Pmc, rt: &Runtime) -> Str {
        rt.intern(LIBRARY_VERSION)
    }
}
