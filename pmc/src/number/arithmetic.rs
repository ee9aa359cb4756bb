//! The six binary operations.

use super::{Number, float_modulus, floor_divide, modulus, unboxed, whole};
use crate::types::{BigInt, BigNum, Boolean, Complex, Float, Integer, Rational, StringPmc};
use crate::{BinaryOp, Entry, ErrorKind, Kind, Override, Pmc, Res, Runtime, Throw, Value};
use BinaryOp::{Add, Divide, FloorDivide, Modulus, Multiply, Subtract};

/// `left op right` in a new object. Plain Integers and Floats need no vtable call.
#[inline(always)]
pub fn arithmetic(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value) -> Res<Pmc> {
    match plain_result(rt, left, op, right) {
        Some(Value::Int(int)) => Ok(rt.new_integer(int)),
        Some(Value::Num(num)) => Ok(rt.new_float(num)),
        _ => match (unboxed(rt, left.into()), op, unboxed(rt, right)) {
            (Value::Int(int), Add, Value::Num(num)) => Ok(rt.new_float(int as f64 + num)),
            (Value::Int(int), Subtract, Value::Num(num)) => Ok(rt.new_float(int as f64 - num)),
            // Only a native divisor leaves a fraction.
            (Value::Int(int), Divide, Value::Int(divisor))
                if right.kind() == Kind::Pmc
                    && let Some(quotient) = int.checked_div(divisor) =>
            {
                Ok(rt.new_integer(quotient))
            }
            // The one sum that Parrot has for an Undef.
            (_, Add, Value::Num(num))
                if right.kind() == Kind::Num && left.class() == Some(*rt.core().undef) =>
            {
                Ok(rt.new_float(0.0 + num))
            }
            _ => left.arithmetic(rt, op, right),
        },
    }
}

/// `left op= right`. Plain Integers and Floats need no vtable call.
#[inline(always)]
pub fn in_place(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value) -> Res<()> {
    let core = rt.core();
    match (shortcut(rt, left, op, right), left.exactly(core.integer), left.exactly(core.float)) {
        (Some(Value::Int(int)), Some(integer), _) => integer.iv.set(int),
        (Some(Value::Num(num)), _, Some(float)) => float.fv.set(num),
        _ => return left.i_arithmetic(rt, op, right),
    }
    Ok(())
}

/// The number in the new object, where the operands are plain and nothing can fail.
#[inline(always)]
pub fn plain_result(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value) -> Option<Value> {
    let widened = |right| {
        on_floats(op, left.exactly(rt.core().integer)?.iv.get() as f64, right).map(Value::Num)
    };
    if let Some(result) = of_own_type(rt, left, op, right) {
        return Some(result);
    }
    match (op, right) {
        (Add | Subtract | Multiply | Divide, Value::Num(num)) => widened(num),
        (Divide, Value::Int(int)) => widened(int as f64),
        (Add | Subtract, Value::Pmc(boxed)) => widened(boxed.exactly(rt.core().float)?.fv.get()),
        _ => None,
    }
}

/// The changes in place that cannot fail. The result is always of the left operand's own type: the
/// interpreter stores it straight into that slot.
#[inline(always)]
pub fn shortcut(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value) -> Option<Value> {
    let result = of_own_type(rt, left, op, right)?;
    let becomes_float = op == Multiply && right.kind() == Kind::Pmc && result.kind() == Kind::Int;
    if becomes_float { None } else { Some(result) }
}

#[inline(always)]
fn of_own_type(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value) -> Option<Value> {
    let (left, right) = match (unboxed(rt, left.into()), unboxed(rt, right)) {
        (Value::Int(left), Value::Int(right)) if op != Divide => {
            return on_ints(op, left, right).map(Value::Int);
        }
        (Value::Num(left), Value::Num(right)) => (left, right),
        (Value::Num(left), Value::Int(right)) => (left, right as f64),
        _ => return None,
    };
    on_floats(op, left, right).filter(|_| op != FloorDivide).map(Value::Num)
}

/// `None` for an overflow or a zero divisor.
#[inline(always)]
pub fn on_ints(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    match op {
        Add => left.checked_add(right),
        Subtract => left.checked_sub(right),
        Multiply => left.checked_mul(right),
        Divide => left.checked_div(right),
        FloorDivide => floor_divide(left, right),
        Modulus => (right != 0).then(|| modulus(left, right)),
    }
}

/// `None` for a zero divisor.
#[inline(always)]
pub fn on_floats(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    Some(match op {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        _ if right == 0.0 => return None,
        Divide => left / right,
        FloorDivide => (left / right).floor(),
        Modulus => float_modulus(left, right),
    })
}

/// Whether the result is a new object, or replaces the left operand's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    New,
    InPlace,
}

impl Form {
    /// The left operand's value. A change in place starts from what it stores.
    #[inline]
    pub(crate) fn read(self, rt: &Runtime, left: Pmc, want: Kind) -> Res<Value> {
        match self {
            Form::New => Value::Pmc(left).convert(rt, want),
            Form::InPlace => left.stored(rt, want),
        }
    }

    fn entry_name(self, op: BinaryOp) -> String {
        format!("{}{}", if self == Form::InPlace { "i_" } else { "" }, op.name())
    }
}

/// The `arithmetic` and `i_arithmetic` entries of every scalar type. Gives the result's object.
pub(crate) fn compute(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value, form: Form) -> Res<Pmc> {
    let other = if let Value::Pmc(pmc) = right { pmc } else { Pmc::NULL };

    let is_integer = left.is::<Integer>();
    let mut model = left;
    let result = if is_integer && form == Form::InPlace && becomes_float(op, other) {
        Number::Float(real(rt, left, op, right, form)?)
    } else if left.is::<BigInt>() || is_integer && other.is::<BigInt>() {
        match BigInt::combine(rt, left, op, right)? {
            Some(big) => Number::Big(big),
            None if form == Form::New && other.is_null() => {
                Number::Float(real(rt, left, op, right, form)?)
            }
            None => return Err(rt.no_variant("BigInt", &form.entry_name(op), right)),
        }
    } else if left.is::<BigNum>() {
        let takes_floats = form == Form::InPlace;
        if !(other.is_null() || BigNum::takes(other) || takes_floats && other.is::<Float>()) {
            return Err(rt.no_variant("BigNum", &form.entry_name(op), right));
        }
        Number::Decimal(BigNum::combine(rt, left, op, right)?)
    } else if left.is::<Complex>() || other.is::<Complex>() {
        Number::Complex(Complex::combine(rt, left, op, right)?)
    } else if is_integer && form == Form::New && other.is::<BigNum>() {
        Number::Decimal(BigNum::combine(rt, left, op, right)?)
    } else if is_integer && form == Form::New && other.is::<Rational>() {
        return Rational::on_the_right(rt, left, op, other);
    } else if is_integer {
        if matches!(op, Add | Subtract) && holds_a_sum(other) {
            model = other;
        }
        integer(rt, left, op, right, form)?
    } else {
        let result = real(rt, left, op, right, form)?;
        let is_whole = op == FloorDivide && form == Form::New && !other.is_null();
        whole(result).filter(|_| is_whole).map_or(Number::Float(result), Number::Int)
    };
    match (form, result) {
        (Form::InPlace, result) => result.store(rt, left).map(|()| left),
        // BigInt's own setter would drop the fraction.
        (Form::New, Number::Float(num)) if left.is::<BigInt>() => Ok(rt.new_float(num)),
        (Form::New, big @ Number::Big(_)) if is_integer && !other.is::<BigInt>() => {
            big.boxed_like_core_of(rt, left)
        }
        (Form::New, result) => result.boxed_like(rt, model),
    }
}

/// Whether an Integer becomes a Float through `op=` with this PMC.
fn becomes_float(op: BinaryOp, right: Pmc) -> bool {
    match op {
        _ if right.is_null() || right.is::<Complex>() => false,
        Add | Subtract => !right.is::<Integer>(),
        Multiply => true,
        Divide | FloorDivide | Modulus => false,
    }
}

/// Whether its sum with an Integer on its left is of its own class.
fn holds_a_sum(right: Pmc) -> bool {
    let setter = Override::of(Entry::set_number_native);
    let is_settable = || right.class().is_some_and(|class| class.find_override(setter).is_some());
    right.is::<Float>() || right.is::<StringPmc>() || !right.is::<Integer>() && is_settable()
}

fn real(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value, form: Form) -> Res<f64> {
    let (left, right) = (form.read(rt, left, Kind::Num)?.to_num(rt)?, right.to_num(rt)?);
    on_floats(op, left, right).ok_or_else(|| zero_divisor(rt, op, "float"))
}

/// With an Integer on the left. Only `/` with a native divisor, and `/=`, leave a fraction.
fn integer(rt: &Runtime, left: Pmc, op: BinaryOp, right: Value, form: Form) -> Res<Number> {
    let (is_integral, is_boxed) = match right {
        Value::Pmc(pmc) => (pmc.is::<Integer>() || pmc.is::<Boolean>(), true),
        native => (matches!(native, Value::Int(_)), false),
    };
    let truncates = is_boxed && form == Form::New;
    if op == Divide && !truncates {
        return real(rt, left, op, right, form).map(Number::Float);
    }
    let int = form.read(rt, left, Kind::Int)?.to_int(rt)?;
    if is_integral {
        return exactly(rt, int, op, right.to_int(rt)?);
    }
    if let (Modulus, Value::Pmc(divisor)) = (op, right)
        && !divisor.is::<Float>()
    {
        return exactly(rt, int, op, divisor.get_integer(rt)?);
    }
    let num = right.to_num(rt)?;
    if let (Modulus, Some(divisor)) = (op, whole(num.trunc())) {
        return exactly(rt, int, op, divisor);
    }
    if let (Multiply, true, Some(factor)) = (op, truncates, whole(num)) {
        return exactly(rt, int, op, factor);
    }
    let result = on_floats(op, int as f64, num).ok_or_else(|| zero_divisor(rt, op, "int"))?;
    let as_int = match op {
        Multiply if truncates => whole(result),
        Divide | FloorDivide => whole(result.trunc()),
        _ => None,
    };
    Ok(as_int.map_or(Number::Float(result), Number::Int))
}

fn exactly(rt: &Runtime, left: i64, op: BinaryOp, right: i64) -> Res<Number> {
    if let Some(int) = on_ints(op, left, right) {
        return Ok(Number::Int(int));
    }
    let (left, right) = (i128::from(left), i128::from(right));
    let wide = match op {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        _ if right == 0 => return Err(zero_divisor(rt, op, "int")),
        _ => left / right,
    };
    Number::exact(rt, wide)
}

#[cold]
fn zero_divisor(rt: &Runtime, op: BinaryOp, left_kind: &str) -> Throw {
    match op {
        Modulus => rt.error(ErrorKind::DivByZero, format!("{left_kind} modulus by zero")),
        _ => rt.error(ErrorKind::DivByZero, "float division by zero"),
    }
}
