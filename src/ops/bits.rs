//! Bitwise ops on ints and on the bytes of strings. A PMC is read as one of those.

use crate::Vm;
use pmc::prelude::*;
use pmc::{Chars, Encoding, IntoRes};

#[inline(always)]
pub fn and(_: &Vm, left: i64, right: i64) -> i64 {
    left & right
}

#[inline(always)]
pub fn or(_: &Vm, left: i64, right: i64) -> i64 {
    left | right
}

#[inline(always)]
pub fn xor(_: &Vm, left: i64, right: i64) -> i64 {
    left ^ right
}

#[inline(always)]
pub fn not(_: &Vm, value: i64) -> i64 {
    !value
}

#[inline(always)]
pub fn shift_left(_: &Vm, value: i64, count: i64) -> i64 {
    match count {
        0..64 => value << count,
        -63..0 => value >> -count,
        _ => 0,
    }
}

#[inline(always)]
pub fn shift_right(vm: &Vm, value: i64, count: i64) -> i64 {
    shift_left(vm, value, count.wrapping_neg())
}

#[inline(always)]
pub fn logical_shift_right(_: &Vm, value: i64, count: i64) -> i64 {
    (value as u64).wrapping_shr(count as u32) as i64
}

pub fn rotate(vm: &Vm, value: i64, count: i64, width: i64) -> Res<i64> {
    if !(1..=64).contains(&width) {
        return Err(vm.error(ErrorKind::OutOfBounds, "rot: the width must be from 1 to 64"));
    }
    let mask = u64::MAX >> (64 - width);
    let shifted = u128::from(value as u64 & mask) << count.rem_euclid(width);
    Ok(((shifted | shifted >> width) as u64 & mask) as i64)
}

fn bytes<'a>(vm: &Vm, text: &'a Str, op: &str) -> Res<impl Iterator<Item = u8> + use<'a>> {
    if text.chars().needs_wide() {
        let message = format!("string bitwise_{op} is unsupported on characters above 255");
        return Err(vm.error(ErrorKind::InvalidEncoding, message));
    }
    Ok(text.chars().iter().map(|code| code as u8))
}

fn binary_string(vm: &Vm, bytes: impl Iterator<Item = u8>) -> Str {
    vm.str_from_chars(Chars::Narrow(&bytes.collect::<Vec<u8>>()), Encoding::Binary)
}

/// Combines the first `length` bytes of two strings, each padded with zeros.
fn bytewise(vm: &Vm, op: &str, texts: [Str; 2], length: usize, f: fn(u8, u8) -> u8) -> Res<Str> {
    let padded = |text| bytes(vm, text, op).map(|bytes| bytes.chain(std::iter::repeat(0)));
    let pairs = padded(&texts[0])?.zip(padded(&texts[1])?).take(length);
    Ok(binary_string(vm, pairs.map(|(left, right)| f(left, right))))
}

pub fn string_and(vm: &Vm, left: Str, right: Str) -> Res<Str> {
    bytewise(vm, "and", [left, right], left.len().min(right.len()), |a, b| a & b)
}

pub fn string_or(vm: &Vm, left: Str, right: Str) -> Res<Str> {
    bytewise(vm, "or", [left, right], left.len().max(right.len()), |a, b| a | b)
}

pub fn string_xor(vm: &Vm, left: Str, right: Str) -> Res<Str> {
    bytewise(vm, "xor", [left, right], left.len().max(right.len()), |a, b| a ^ b)
}

pub fn string_not(vm: &Vm, text: Str) -> Res<Str> {
    Ok(binary_string(vm, bytes(vm, &text, "not")?.map(|byte| !byte)))
}

/// The value in a new object of `model`'s class.
pub(super) fn boxed_like(vm: &Vm, model: Pmc, value: Value) -> Res<Pmc> {
    let result = model.new_sibling(vm)?;
    result.set_native(vm, value).map(|()| result)
}

/// Sets the object to the value. In place of null there is a new one.
fn store_in(vm: &Vm, destination: Pmc, value: Value) -> Res<Pmc> {
    if destination.is_null() {
        return value.to_pmc(vm);
    }
    destination.set_native(vm, value).map(|()| destination)
}

/// For each function, a module of its name with its two forms on a PMC.
macro_rules! on_pmcs {
    ($type:ty: $($name:ident)*) => {$(
        pub mod $name {
            use super::*;

            fn apply(vm: &Vm, left: Pmc, right: Value) -> Res<Value> {
                let left = <$type>::from_value(vm, left.into())?;
                let result: Res<$type> = $name(vm, left, <$type>::from_value(vm, right)?).into_res();
                result.map(Value::from)
            }

            pub fn in_place(vm: &Vm, left: Pmc, right: Value) -> Res<()> {
                left.set_native(vm, apply(vm, left, right)?)
            }

            pub fn into(vm: &Vm, destination: Pmc, left: Pmc, right: Value) -> Res<Pmc> {
                store_in(vm, destination, apply(vm, left, right)?)
            }
        }
    )*};
}

on_pmcs!(i64: and or xor shift_left shift_right logical_shift_right);
on_pmcs!(Str: string_and string_or string_xor);

pub fn not_in_place(vm: &Vm, pmc: Pmc) -> Res<()> {
    pmc.set_integer_native(vm, !pmc.get_integer(vm)?)
}

pub fn not_boxed(vm: &Vm, pmc: Pmc) -> Res<Pmc> {
    boxed_like(vm, pmc, Value::Int(!pmc.get_integer(vm)?))
}

pub fn string_not_in_place(vm: &Vm, pmc: Pmc) -> Res<()> {
    pmc.set_string_native(vm, string_not(vm, pmc.get_string(vm)?)?)
}

pub fn string_not_into(vm: &Vm, destination: Pmc, pmc: Pmc) -> Res<Pmc> {
    store_in(vm, destination, string_not(vm, pmc.get_string(vm)?)?.into())
}
