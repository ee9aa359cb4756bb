//! Ops on float registers.

use crate::Vm;
use pmc::{Res, number};

#[inline(always)]
pub fn add(_: &Vm, left: f64, right: f64) -> f64 {
    left + right
}

#[inline(always)]
pub fn subtract(_: &Vm, left: f64, right: f64) -> f64 {
    left - right
}

#[inline(always)]
pub fn multiply(_: &Vm, left: f64, right: f64) -> f64 {
    left * right
}

#[inline(always)]
pub fn divide(vm: &Vm, left: f64, right: f64) -> Res<f64> {
    if right == 0.0 { Err(vm.divide_by_zero()) } else { Ok(left / right) }
}

#[inline(always)]
pub fn floor_divide(vm: &Vm, left: f64, right: f64) -> Res<f64> {
    divide(vm, left, right).map(f64::floor)
}

#[inline(always)]
pub fn modulus(_: &Vm, left: f64, right: f64) -> f64 {
    number::float_modulus(left, right)
}

#[inline(always)]
pub fn increment(_: &Vm, value: f64) -> f64 {
    value + 1.0
}

#[inline(always)]
pub fn decrement(_: &Vm, value: f64) -> f64 {
    value - 1.0
}

#[inline(always)]
pub fn negate(_: &Vm, value: f64) -> f64 {
    -value
}

#[inline(always)]
pub fn absolute(_: &Vm, value: f64) -> f64 {
    value.abs()
}

#[inline(always)]
pub fn floor(_: &Vm, value: f64) -> f64 {
    value.floor()
}

#[inline(always)]
pub fn ceil(_: &Vm, value: f64) -> f64 {
    value.ceil()
}

#[inline(always)]
pub fn truncate(_: &Vm, value: f64) -> i64 {
    pmc::string::number::truncate(value)
}

#[inline(always)]
pub fn floor_to_int(vm: &Vm, value: f64) -> Res<i64> {
    finite_to_int(vm, value.floor())
}

#[inline(always)]
pub fn ceil_to_int(vm: &Vm, value: f64) -> Res<i64> {
    finite_to_int(vm, value.ceil())
}

#[inline(always)]
fn finite_to_int(vm: &Vm, value: f64) -> Res<i64> {
    if value.is_finite() { Ok(truncate(vm, value)) } else { Err(vm.invalid_number()) }
}

#[inline(always)]
pub fn is_inf_or_nan(_: &Vm, value: f64) -> bool {
    !value.is_finite()
}

#[inline(always)]
pub fn is_true(_: &Vm, value: f64) -> bool {
    value != 0.0
}

#[inline(always)]
pub fn is_false(_: &Vm, value: f64) -> bool {
    value == 0.0
}

#[inline(always)]
pub fn equal(_: &Vm, left: f64, right: f64) -> bool {
    left == right
}

#[inline(always)]
pub fn not_equal(_: &Vm, left: f64, right: f64) -> bool {
    left != right
}

#[inline(always)]
pub fn less(_: &Vm, left: f64, right: f64) -> bool {
    left < right
}

#[inline(always)]
pub fn less_or_equal(_: &Vm, left: f64, right: f64) -> bool {
    left <= right
}

#[inline(always)]
pub fn greater(_: &Vm, left: f64, right: f64) -> bool {
    left > right
}

#[inline(always)]
pub fn greater_or_equal(_: &Vm, left: f64, right: f64) -> bool {
    left >= right
}

#[inline(always)]
pub fn compare(_: &Vm, left: f64, right: f64) -> i64 {
    number::order(left, right)
}
