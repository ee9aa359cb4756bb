//! `set`, `assign`, `box` and `null`. Plain Integers, Floats and Strings need no vtable call.

use crate::Vm;
use pmc::prelude::*;

#[inline(always)]
pub fn same<T>(_: &Vm, value: T) -> T {
    value
}

#[inline(always)]
pub fn to_int(vm: &Vm, value: impl Into<Value>) -> Res<i64> {
    value.into().to_int(vm)
}

#[inline(always)]
pub fn to_num(vm: &Vm, value: impl Into<Value>) -> Res<f64> {
    value.into().to_num(vm)
}

#[inline(always)]
pub fn to_str(vm: &Vm, value: impl Into<Value>) -> Res<Str> {
    value.into().to_str(vm)
}

#[inline(always)]
pub fn boxed(vm: &Vm, value: impl Into<Value>) -> Res<Pmc> {
    value.into().to_pmc(vm)
}

#[inline(always)]
pub fn get_integer(vm: &Vm, pmc: Pmc) -> Res<i64> {
    pmc.exactly(vm.core().integer).map_or_else(|| pmc.get_integer(vm), |plain| Ok(plain.iv.get()))
}

#[inline(always)]
pub fn get_number(vm: &Vm, pmc: Pmc) -> Res<f64> {
    pmc::number::unboxed(vm, pmc.into()).to_num(vm)
}

#[inline(always)]
pub fn get_string(vm: &Vm, pmc: Pmc) -> Res<Str> {
    pmc.exactly(vm.core().string)
        .map_or_else(|| pmc.get_string(vm), |plain| Ok(plain.str_val.get()))
}

#[inline(always)]
pub fn set_integer(vm: &Vm, pmc: Pmc, value: i64) -> Res<()> {
    let Some(plain) = pmc.exactly(vm.core().integer) else {
        return pmc.set_integer_native(vm, value);
    };
    plain.iv.set(value);
    Ok(())
}

#[inline(always)]
pub fn set_number(vm: &Vm, pmc: Pmc, value: f64) -> Res<()> {
    let Some(plain) = pmc.exactly(vm.core().float) else { return pmc.set_number_native(vm, value) };
    plain.fv.set(value);
    Ok(())
}

#[inline(always)]
pub fn set_string(vm: &Vm, pmc: Pmc, value: Str) -> Res<()> {
    let Some(plain) = pmc.exactly(vm.core().string) else {
        return pmc.set_string_native(vm, value);
    };
    plain.str_val.set(value);
    Ok(())
}

#[inline(always)]
pub fn assign_string(vm: &Vm, pmc: Pmc, value: Str) -> Res<()> {
    pmc.assign_string_native(vm, value)
}

#[inline(always)]
pub fn assign_pmc(vm: &Vm, pmc: Pmc, value: Pmc) -> Res<()> {
    pmc.assign_pmc(vm, value)
}

#[inline(always)]
pub fn set_reference(vm: &Vm, pmc: Pmc, value: Pmc) -> Res<()> {
    pmc.set_pmc(vm, value)
}

#[inline(always)]
pub fn dereference(vm: &Vm, pmc: Pmc) -> Res<Pmc> {
    pmc.get_pmc(vm)
}

#[inline(always)]
pub fn null_int(_: &Vm) -> i64 {
    0
}

#[inline(always)]
pub fn null_num(_: &Vm) -> f64 {
    0.0
}

#[inline(always)]
pub fn null_str(_: &Vm) -> Str {
    Str::NULL
}

#[inline(always)]
pub fn null_pmc(_: &Vm) -> Pmc {
    Pmc::NULL
}

#[inline(always)]
pub fn clone_string(vm: &Vm, text: Str) -> Str {
    if text.is_null() { vm.empty_str() } else { text }
}
