//! Arithmetic across the scalar types, written once.
//!
//! The left operand picks the rules and the class of the result. A `Number` is computed first,
//! and then stored with the destination's own setter, which is where an Integer becomes a Float.

mod arithmetic;
pub(crate) mod complex;
mod functions;
mod long_sum;
mod random;

pub(crate) use arithmetic::{Form, compute};
pub use arithmetic::{arithmetic, in_place, on_floats, on_ints, plain_result, shortcut};
pub(crate) use long_sum::long_sum;
pub use random::Random;

use crate::types::{BigInt, BigNum, Complex};
use crate::{BinaryOp, Entry, ErrorKind, Native, Pmc, Ref, Res, Runtime, Throw, Value};
use dashu_float::DBig;
use dashu_int::IBig;
use num_complex::Complex64;

/// Rounds towards minus infinity. `None` for a zero divisor or an overflow.
#[inline(always)]
pub fn floor_divide(left: i64, right: i64) -> Option<i64> {
    let quotient = left.checked_div(right)?;
    Some(quotient - i64::from(left % right != 0 && (left < 0) != (right < 0)))
}

/// The remainder with the sign of the divisor. `x mod 0` is `x`.
#[inline(always)]
pub fn modulus(left: i64, right: i64) -> i64 {
    if right == 0 {
        return left;
    }
    let remainder = left.wrapping_rem(right);
    if remainder != 0 && (remainder ^ right) < 0 { remainder + right } else { remainder }
}

/// Like [`modulus`].
#[inline(always)]
pub fn float_modulus(left: f64, right: f64) -> f64 {
    if right == 0.0 { left } else { left - right * (left / right).floor() }
}

/// -1, 0 or 1. NaN is neither less nor greater than anything, so it gives 0.
#[inline(always)]
pub fn order<T: PartialOrd>(left: T, right: T) -> i64 {
    i64::from(left > right) - i64::from(left < right)
}

/// The int that is exactly this float, if there is one.
#[inline]
pub fn whole(num: f64) -> Option<i64> {
    (num.abs() < i64::MAX as f64 && num.fract() == 0.0).then_some(num as i64)
}

/// The int or float in a plain Integer or Float. Any other value stays as it is.
#[inline(always)]
pub fn unboxed(rt: &Runtime, value: Value) -> Value {
    let Value::Pmc(pmc) = value else { return value };
    if let Some(integer) = pmc.exactly(rt.core().integer) {
        Value::Int(integer.iv.get())
    } else if let Some(float) = pmc.exactly(rt.core().float) {
        Value::Num(float.fv.get())
    } else {
        value
    }
}

/// A result on its way into a PMC.
pub(crate) enum Number {
    Int(i64),
    Float(f64),
    Big(IBig),
    Decimal(DBig),
    Complex(Complex64),
}

impl Number {
    /// An exact result of Integer arithmetic, which is promoted if it is too large for one.
    pub(crate) fn exact(rt: &Runtime, value: i128) -> Res<Number> {
        match i64::try_from(value) {
            Ok(int) => Ok(Number::Int(int)),
            Err(_) => rt.call_hook(crate::Hook::Overflow, &[]).map(|_| Number::Big(value.into())),
        }
    }

    /// Replaces the value of `into`. No override runs.
    pub(crate) fn store(self, rt: &Runtime, into: Pmc) -> Res<()> {
        match self {
            Number::Int(int) => into.store_natively(rt, int.into()),
            Number::Float(num) => into.store_natively(rt, num.into()),
            Number::Big(big) => into.turn_into::<BigInt>(rt).map(|this| this.set(rt, big)),
            Number::Decimal(decimal) => {
                BigNum::check_range(rt, &decimal)?;
                into.turn_into::<BigNum>(rt)?.set(rt, decimal)
            }
            Number::Complex(z) => into.turn_into::<Complex>(rt).map(|this| this.set(z)),
        }
    }

    /// In a new object of `model`'s class.
    pub(crate) fn boxed_like(self, rt: &Runtime, model: Pmc) -> Res<Pmc> {
        let result = model.new_sibling(rt)?;
        match self {
            Number::Int(int) => result.set_integer_native(rt, int)?,
            Number::Float(num) => result.set_number_native(rt, num)?,
            wide => wide.store(rt, result)?,
        }
        Ok(result)
    }

    /// In a new object of the core type that `model` is or extends.
    pub(crate) fn boxed_like_core_of(self, rt: &Runtime, model: Pmc) -> Res<Pmc> {
        let result = model.scalar_base(rt)?.instantiate(rt, None)?;
        self.store(rt, result).map(|()| result)
    }
}

impl Pmc {
    /// Whether its class is a native one that does `scalar`.
    #[inline]
    pub fn is_core_scalar(self) -> bool {
        self.class().and_then(crate::Class::native).is_some_and(|native| native.is_scalar)
    }

    /// A new, initialised object of the same class.
    pub fn new_sibling(self, rt: &Runtime) -> Res<Pmc> {
        self.class().ok_or_else(|| rt.null_access("type"))?.identity().instantiate(rt, None)
    }

    /// The same with no call, if it is a plain `T` and making one is no more than allocating it.
    #[inline(always)]
    pub(crate) fn blank_sibling<T: Native>(self, rt: &Runtime) -> Option<Ref<T>> {
        let class = rt.class_of::<T>();
        let is_usual = self.exactly(class).is_some()
            && !class.customizes(Entry::init)
            && !class.layout().is_watched.get()
            && !class.has_custom_instantiate();
        if is_usual { Some(class.create(rt)) } else { None }
    }

    /// Makes `T` the native part of a scalar, blank unless it is that already.
    #[inline]
    pub(crate) fn turn_into<T: Native>(self, rt: &Runtime) -> Res<Ref<T>> {
        if let Some(already) = self.cast() {
            return Ok(already);
        }
        let class = *rt.class_of::<T>();
        if !self.overwrite_scalar(class) {
            self.change_scalar(rt, class)?;
        }
        self.expect(rt)
    }

    /// Replaces the native part of a scalar with a blank `to`.
    pub(crate) fn change_scalar(self, rt: &Runtime, to: crate::Class) -> Res<()> {
        self.change_native(rt, self.scalar_base(rt)?, to)
    }

    fn scalar_base(self, rt: &Runtime) -> Res<crate::Class> {
        let ancestors = self.class().ok_or_else(|| rt.null_access("morph"))?.linearization();
        let is_scalar =
            |class: &&crate::Class| class.native().is_some_and(|native| native.is_scalar);
        ancestors.iter().find(is_scalar).copied().ok_or_else(|| rt.wrong_type(self, "scalar"))
    }
}

impl BinaryOp {
    /// The stem of its vtable overrides' names.
    pub fn name(self) -> &'static str {
        ["add", "subtract", "multiply", "divide", "floor_divide", "modulus"][self as usize]
    }

    /// Raises the error for a zero divisor of a BigInt, BigNum or Complex.
    pub(crate) fn check_divisor(self, rt: &Runtime, is_zero: bool) -> Res<()> {
        let divides = matches!(self, BinaryOp::Divide | BinaryOp::FloorDivide | BinaryOp::Modulus);
        if is_zero && divides { Err(rt.divide_by_zero()) } else { Ok(()) }
    }
}

impl Runtime {
    #[cold]
    pub fn divide_by_zero(&self) -> Throw {
        self.error(ErrorKind::DivByZero, "Divide by zero")
    }

    /// For NaN or an infinity where an exact number is needed.
    #[cold]
    pub fn invalid_number(&self) -> Throw {
        self.error(ErrorKind::LossyConversion, "Invalid number")
    }

    /// BigInt and BigNum are exact, so they refuse operands that they would have to guess at.
    #[cold]
    pub(crate) fn no_variant(&self, owner: &str, entry: &str, operand: Value) -> Throw {
        let (suffix, operand) = match operand {
            Value::Pmc(pmc) => ("", pmc.class_name()),
            _ => ("_float", "FLOATVAL".into()),
        };
        let message =
            format!("{owner}: no multiple dispatch variant '{entry}{suffix}' for {operand}");
        self.error(ErrorKind::InternalNotImplemented, message)
    }
}
