use super::scalar::{become_boolean, become_float, become_string};
use super::{BigInt, Float, Scalar, StringPmc};
use crate::number::{Number, order};
use crate::prelude::*;

/// A 64-bit integer, which becomes a BigInt when it overflows.
#[pmc_type(provides = "integer scalar")]
pub struct Integer {
    base: Scalar,
    pub iv: Cell<i64>,
}

#[pmc_impl]
impl Integer {
    #[vtable(restartable)]
    #[vtable(name = "hashvalue", restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.iv.get()
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.iv.get() as f64
    }

    #[vtable(restartable)]
    #[vtable(name = "get_repr", restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        Value::from(this.iv.get()).to_str(rt)
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.iv.get() != 0
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, _: &Runtime, value: i64) {
        this.iv.set(value);
    }

    #[vtable(restartable)]
    fn set_number_native(this: Pmc, rt: &Runtime, value: f64) -> Res<()> {
        become_float(this, rt, value)
    }

    #[vtable(restartable)]
    fn set_string_native(this: Pmc, rt: &Runtime, value: Str) -> Res<()> {
        become_string(this, rt, value)
    }

    #[vtable(restartable)]
    fn set_bool(this: Pmc, rt: &Runtime, value: bool) -> Res<()> {
        become_boolean(this, rt, value)
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
        let value = value.get_integer(rt)?;
        this.iv.set(value);
        Ok(())
    }

    #[vtable(restartable)]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
        if value.is_null() || value.is::<super::Hash>() {
            return crate::vtable::defaults::init_pmc(this.pmc(), rt, value);
        }
        Self::set_pmc(this, rt, value)
    }

    #[vtable(restartable)]
    fn is_equal(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
        if other.is::<BigInt>() {
            Ok(BigInt::order(rt, this, other)? == Some(0))
        } else if other.is::<Float>() {
            Ok(this.stored_int(rt)? as f64 == other.get_number(rt)?)
        } else {
            Ok(this.stored_int(rt)? == other.get_integer(rt)?)
        }
    }

    #[vtable(restartable)]
    fn cmp(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        if other.is::<BigInt>() {
            Ok(BigInt::order(rt, this, other)?.unwrap_or_default())
        } else if other.is::<Float>() || other.is::<StringPmc>() || other.is::<super::BigNum>() {
            Ok(order(this.stored_int(rt)? as f64, other.get_number(rt)?))
        } else {
            Ok(order(this.stored_int(rt)?, other.get_integer(rt)?))
        }
    }

    /// Unlike `cmp`, it heeds the overrides on both sides. Two Integers compare exactly, even
    /// beyond the 53 bits of a float.
    #[vtable(restartable)]
    fn cmp_num(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        let is_core = other.class().is_some_and(|class| class.native().is_some());
        if !is_core && !other.is::<Scalar>() {
            return Ok(order(this.get_integer(rt)?, other.get_integer(rt)?));
        }
        match order(this.get_number(rt)?, other.get_number(rt)?) {
            0 if other.is::<Integer>() => Ok(order(this.get_integer(rt)?, other.get_integer(rt)?)),
            0 if other.is::<BigInt>() => Self::cmp(this, rt, other),
            unequal => Ok(unequal),
        }
    }

    fn wide(&self) -> i128 {
        self.iv.get().into()
    }

    fn replace(this: Ref<Self>, rt: &Runtime, value: i128) -> Res<()> {
        Number::exact(rt, value)?.store(rt, this.pmc())
    }

    #[vtable(restartable)]
    fn increment(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        Self::replace(this, rt, this.wide() + 1)
    }

    #[vtable(restartable)]
    fn decrement(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        Self::replace(this, rt, this.wide() - 1)
    }

    #[vtable(restartable)]
    fn i_neg(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        Self::replace(this, rt, -this.wide())
    }

    #[vtable(restartable)]
    fn i_absolute(this: Ref<Self>, rt: &Runtime) -> Res<()> {
        Self::replace(this, rt, this.wide().abs())
    }

    #[vtable(restartable)]
    fn neg(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Number::exact(rt, -this.wide())?.boxed_like_core_of(rt, this.pmc())
    }

    #[vtable(restartable)]
    fn absolute(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Number::exact(rt, this.wide().abs())?.boxed_like_core_of(rt, this.pmc())
    }

    /// Its digits in a base from 2 to 36.
    #[method]
    fn get_as_base(this: Ref<Self>, rt: &Runtime, base: i64) -> Res<Str> {
        super::bigint::digits_in_base(rt, &this.iv.get().into(), base)
    }

    /// Takes and returns a random value: any, from 0 to one bound, or between two.
    #[method]
    fn set_random(this: Pmc, rt: &Runtime, one: Option<i64>, other: Option<i64>) -> Res<Pmc> {
        let between = |one| rt.random.between(one, other.unwrap_or(0));
        this.set_integer_native(rt, one.map_or_else(|| rt.random.int(), between)).map(|()| this)
    }
}
