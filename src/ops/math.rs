//! Transcendental functions, random numbers and number theory.

use super::bits::boxed_like;
use crate::Vm;
use pmc::prelude::*;

macro_rules! functions {
    ($($(#[doc = $doc:literal])* $name:ident($x:ident) = $formula:expr;)*) => {$(
        #[inline(always)]
        pub fn $name(_: &Vm, $x: f64) -> f64 {
            $formula
        }
    )*};
}

pmc::float_functions!(functions);

functions! {
    coversine(x) = 1.0 - x.sin();
    exsecant(x) = x.cos().recip() - 1.0;
    haversine(x) = (1.0 - x.cos()) / 2.0;
    versine(x) = 1.0 - x.cos();
}

pub fn atan2(_: &Vm, y: f64, x: f64) -> f64 {
    y.atan2(x)
}

#[inline(always)]
pub fn power(_: &Vm, base: f64, exponent: f64) -> f64 {
    base.powf(exponent)
}

#[inline(always)]
pub fn whole_power(_: &Vm, base: f64, exponent: i64) -> f64 {
    base.powf(exponent as f64)
}

pub fn boxed_power(vm: &Vm, base: Pmc, exponent: Value) -> Res<Pmc> {
    Value::Num(base.get_number(vm)?.powf(exponent.to_num(vm)?)).to_pmc(vm)
}

#[inline(always)]
pub fn int_remainder(vm: &Vm, left: i64, right: i64) -> Res<i64> {
    if right == 0 { Err(vm.divide_by_zero()) } else { Ok(left.wrapping_rem(right)) }
}

pub fn float_remainder(vm: &Vm, left: f64, right: f64) -> Res<f64> {
    if right == 0.0 { Err(vm.divide_by_zero()) } else { Ok(left % right) }
}

/// Works on ints, unless the divisor is a native float.
pub fn boxed_remainder(vm: &Vm, left: Pmc, right: Value) -> Res<Pmc> {
    let remainder = match right {
        Value::Int(0) | Value::Num(0.0) => return Err(vm.divide_by_zero()),
        Value::Num(right) => {
            let remainder = float_remainder(vm, left.get_number(vm)?, right)?;
            pmc::number::whole(remainder).map_or(remainder.into(), Value::Int)
        }
        _ => int_remainder(vm, left.get_integer(vm)?, right.to_int(vm)?)?.into(),
    };
    boxed_like(vm, left, remainder)
}

pub fn random_float(vm: &Vm) -> f64 {
    vm.random.float()
}

pub fn random_float_below(vm: &Vm, limit: f64) -> f64 {
    vm.random.float() * limit
}

pub fn random_float_between(vm: &Vm, low: f64, high: f64) -> f64 {
    low + vm.random.float() * (high - low)
}

pub fn random_int(vm: &Vm) -> i64 {
    vm.random.int()
}

pub fn random_int_up_to(vm: &Vm, high: i64) -> i64 {
    vm.random.between(0, high)
}

pub fn random_int_between(vm: &Vm, low: i64, high: i64) -> i64 {
    vm.random.between(low, high)
}

pub fn seed(vm: &Vm, seed: impl Into<Value>) -> Res<()> {
    seed.into().to_int(vm).map(|seed| vm.random.seed(seed))
}

pub fn greatest_common_divisor(_: &Vm, left: i64, right: i64) -> i64 {
    let (mut left, mut right) = (left.unsigned_abs(), right.unsigned_abs());
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left as i64
}

pub fn least_common_multiple(vm: &Vm, left: i64, right: i64) -> i64 {
    match greatest_common_divisor(vm, left, right) {
        0 => 0,
        divisor => left.wrapping_div(divisor).wrapping_mul(right).wrapping_abs(),
    }
}

/// Wraps around, which gives 0 from 66 on.
pub fn int_factorial(_: &Vm, n: i64) -> i64 {
    (1..=n.min(66)).fold(1, i64::wrapping_mul)
}

/// Infinite from 171 on.
pub fn float_factorial(_: &Vm, n: i64) -> f64 {
    (1..=n.min(171)).map(|factor| factor as f64).product()
}
