use super::{Float, Integer, StringPmc};
use crate::number::{Form, Number, compute, order};
use crate::prelude::*;

/// The parent of Integer, Float, String and Boolean, which works through their conversions.
#[pmc_type(name = "scalar")]
pub struct Scalar {}

#[pmc_impl]
impl Scalar {
    #[vtable(restartable)]
    fn arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<Pmc> {
        compute(rt, this, op, right, Form::New)
    }

    /// Gives the sum, as the op does. A third argument is ignored.
    #[method]
    fn add(this: Pmc, rt: &Runtime, right: Pmc, _: Option<Pmc>) -> Res<Pmc> {
        this.arithmetic(rt, BinaryOp::Add, right.into())
    }

    /// Gives the difference, as the op does. A third argument is ignored.
    #[method]
    fn subtract(this: Pmc, rt: &Runtime, right: Pmc, _: Option<Pmc>) -> Res<Pmc> {
        this.arithmetic(rt, BinaryOp::Subtract, right.into())
    }

    /// Gives the product, as the op does. A third argument is ignored.
    #[method]
    fn multiply(this: Pmc, rt: &Runtime, right: Pmc, _: Option<Pmc>) -> Res<Pmc> {
        this.arithmetic(rt, BinaryOp::Multiply, right.into())
    }

    /// Gives the quotient, as the op does. A third argument is ignored.
    #[method]
    fn divide(this: Pmc, rt: &Runtime, right: Pmc, _: Option<Pmc>) -> Res<Pmc> {
        this.arithmetic(rt, BinaryOp::Divide, right.into())
    }

    /// Gives the quotient rounded down, as the op does. A third argument is ignored.
    #[method]
    fn floor_divide(this: Pmc, rt: &Runtime, right: Pmc, _: Option<Pmc>) -> Res<Pmc> {
        this.arithmetic(rt, BinaryOp::FloorDivide, right.into())
    }

    /// Gives the remainder, as the op does. A third argument is ignored.
    #[method]
    fn modulus(this: Pmc, rt: &Runtime, right: Pmc, _: Option<Pmc>) -> Res<Pmc> {
        this.arithmetic(rt, BinaryOp::Modulus, right.into())
    }

    #[vtable(restartable)]
    fn i_arithmetic(this: Pmc, rt: &Runtime, op: BinaryOp, right: Value) -> Res<()> {
        compute(rt, this, op, right, Form::InPlace).map(drop)
    }

    #[vtable(restartable)]
    fn neg(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        Number::Int(this.stored_int(rt)?.wrapping_neg()).boxed_like_core_of(rt, this)
    }

    #[vtable(restartable)]
    fn i_neg(this: Pmc, rt: &Runtime) -> Res<()> {
        this.store_natively(rt, this.stored_int(rt)?.wrapping_neg().into())
    }

    #[vtable(restartable)]
    fn cmp(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        Ok(order(this.stored_num(rt)?, other.get_number(rt)?))
    }

    #[vtable(restartable)]
    pub(super) fn is_equal_string(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
        Ok(this.stored_str(rt)? == other.get_string(rt)?)
    }

    #[vtable(restartable)]
    pub(super) fn cmp_string(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        Ok(this.stored_str(rt)?.cmp(&other.get_string(rt)?) as i64)
    }

    #[vtable(restartable)]
    fn assign_string_native(this: Pmc, rt: &Runtime, text: Str) -> Res<()> {
        this.store_natively(rt, text.into())
    }

    #[vtable(restartable)]
    pub(super) fn concatenate(this: Pmc, rt: &Runtime, right: Value) -> Res<Pmc> {
        Ok(rt.new_string(Self::joined(this, rt, right, Form::New)?))
    }

    #[vtable(restartable)]
    pub(super) fn i_concatenate(this: Pmc, rt: &Runtime, right: Value) -> Res<()> {
        this.store_natively(rt, Self::joined(this, rt, right, Form::InPlace)?.into())
    }

    #[inline(always)]
    fn joined(this: Pmc, rt: &Runtime, right: Value, form: Form) -> Res<Str> {
        let left = match this.exactly(rt.core().string) {
            Some(plain) => plain.str_val.get(),
            None => form.read(rt, this, Kind::Str)?.to_str(rt)?,
        };
        left.concat(rt, right.to_str(rt)?)
    }

    #[vtable(restartable)]
    fn repeat(this: Pmc, rt: &Runtime, count: Value) -> Res<Pmc> {
        Ok(rt.new_string(this.get_string(rt)?.repeat(rt, count.to_int(rt)?)?))
    }

    #[vtable(restartable)]
    fn i_repeat(this: Pmc, rt: &Runtime, count: Value) -> Res<()> {
        this.store_natively(rt, this.stored_str(rt)?.repeat(rt, count.to_int(rt)?)?.into())
    }

    #[vtable(restartable)]
    fn substr(this: Pmc, rt: &Runtime, offset: i64, length: i64) -> Res<Str> {
        this.stored_str(rt)?.substr(rt, offset, length)
    }

    /// Takes the value of an Integer, Float or String, and the type too of anything else.
    #[vtable(restartable)]
    fn assign_pmc(this: Pmc, rt: &Runtime, value: Pmc) -> Res<()> {
        if value.is::<Integer>() {
            this.store_natively(rt, value.get_integer(rt)?.into())
        } else if value.is::<Float>() {
            this.store_natively(rt, value.get_number(rt)?.into())
        } else if value.is::<StringPmc>() {
            this.store_natively(rt, value.get_string(rt)?.into())
        } else {
            Self::take_type_and_value(this, rt, value)
        }
    }

    /// An instance of a subclass keeps its class and attributes if the value is of a core type.
    pub(super) fn take_type_and_value(this: Pmc, rt: &Runtime, value: Pmc) -> Res<()> {
        let class = value.class().ok_or_else(|| rt.null_access("type"))?;
        let is_subclassed = this.class().is_some_and(|own| own.native().is_none());
        match class.native() {
            _ if this == value => Ok(()),
            Some(_) if is_subclassed && !rt.is_code(class) => {
                rt.become_irrevocable()?;
                this.change_scalar(rt, class)?;
                this.copy_common_attributes(rt, value);
                Ok(())
            }
            Some(_) => this.become_copy_of(rt, value),
            None => this.become_copy_of(rt, value.clone_object(rt)?),
        }
    }
}

/// The `set_bool` of the types that become a Boolean.
pub(super) fn become_boolean(this: Pmc, rt: &Runtime, value: bool) -> Res<()> {
    this.turn_into::<super::Boolean>(rt).map(|boolean| boolean.set(value))
}

#[inline]
pub(super) fn become_integer(this: Pmc, rt: &Runtime, value: i64) -> Res<()> {
    this.turn_into::<Integer>(rt).map(|integer| integer.iv.set(value))
}

#[inline]
pub(super) fn become_float(this: Pmc, rt: &Runtime, value: f64) -> Res<()> {
    this.turn_into::<Float>(rt).map(|float| float.fv.set(value))
}

#[inline]
pub(super) fn become_string(this: Pmc, rt: &Runtime, value: Str) -> Res<()> {
    this.turn_into::<StringPmc>(rt).map(|string| string.str_val.set(value))
}
