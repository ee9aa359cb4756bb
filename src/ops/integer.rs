//! Ops on int registers. They wrap around on overflow.

use crate::Vm;
use pmc::{Res, number};

#[inline(always)]
pub fn add(_: &Vm, left: i64, right: i64) -> i64 {
    left.wrapping_add(right)
}

#[inline(always)]
pub fn subtract(_: &Vm, left: i64, right: i64) -> i64 {
    left.wrapping_sub(right)
}

#[inline(always)]
pub fn multiply(_: &Vm, left: i64, right: i64) -> i64 {
    left.wrapping_mul(right)
}

#[inline(always)]
pub fn divide(vm: &Vm, left: i64, right: i64) -> Res<i64> {
    if right == 0 { Err(vm.divide_by_zero()) } else { Ok(left.wrapping_div(right)) }
}

#[inline(always)]
pub fn floor_divide(vm: &Vm, left: i64, right: i64) -> Res<i64> {
    number::floor_divide(left, right).map_or_else(|| divide(vm, left, right), Ok)
}

#[inline(always)]
pub fn modulus(_: &Vm, left: i64, right: i64) -> i64 {
    number::modulus(left, right)
}

#[inline(always)]
pub fn increment(_: &Vm, value: i64) -> i64 {
    value.wrapping_add(1)
}

#[inline(always)]
pub fn decrement(_: &Vm, value: i64) -> i64 {
    value.wrapping_sub(1)
}

#[inline(always)]
pub fn negate(_: &Vm, value: i64) -> i64 {
    value.wrapping_neg()
}

#[inline(always)]
pub fn absolute(_: &Vm, value: i64) -> i64 {
    value.wrapping_abs()
}

#[inline(always)]
pub fn to_float(_: &Vm, value: i64) -> f64 {
    value as f64
}

#[inline(always)]
pub fn is_true(_: &Vm, value: i64) -> bool {
    value != 0
}

#[inline(always)]
pub fn is_false(_: &Vm, value: i64) -> bool {
    value == 0
}

#[inline(always)]
pub fn not(_: &Vm, value: i64) -> i64 {
    i64::from(value == 0)
}

#[inline(always)]
pub fn and(_: &Vm, left: i64, right: i64) -> i64 {
    if left == 0 { left } else { right }
}

#[inline(always)]
pub fn or(_: &Vm, left: i64, right: i64) -> i64 {
    if left == 0 { right } else { left }
}

#[inline(always)]
pub fn xor(_: &Vm, left: i64, right: i64) -> i64 {
    if left != 0 && right != 0 { 0 } else { left | right }
}

#[inline(always)]
pub fn equal(_: &Vm, left: i64, right: i64) -> bool {
    left == right
}

#[inline(always)]
pub fn not_equal(_: &Vm, left: i64, right: i64) -> bool {
    left != right
}

#[inline(always)]
pub fn less(_: &Vm, left: i64, right: i64) -> bool {
    left < right
}

#[inline(always)]
pub fn less_or_equal(_: &Vm, left: i64, right: i64) -> bool {
    left <= right
}

#[inline(always)]
pub fn greater(_: &Vm, left: i64, right: i64) -> bool {
    left > right
}

#[inline(always)]
pub fn greater_or_equal(_: &Vm, left: i64, right: i64) -> bool {
    left >= right
}

#[inline(always)]
pub fn compare(_: &Vm, left: i64, right: i64) -> i64 {
    number::order(left, right)
}
