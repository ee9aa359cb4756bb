//! The truth of strings and PMCs.

use crate::Vm;
use pmc::prelude::*;
use pmc::types::Boolean;

#[inline(always)]
pub fn string_is_true(_: &Vm, text: Str) -> bool {
    text.is_true()
}

#[inline(always)]
pub fn string_is_false(_: &Vm, text: Str) -> bool {
    !text.is_true()
}

#[inline(always)]
pub fn string_is_null(_: &Vm, text: Str) -> bool {
    text.is_null()
}

#[inline(always)]
pub fn string_is_not_null(_: &Vm, text: Str) -> bool {
    !text.is_null()
}

#[inline(always)]
pub fn is_null(_: &Vm, pmc: Pmc) -> bool {
    pmc.is_null()
}

#[inline(always)]
pub fn is_not_null(_: &Vm, pmc: Pmc) -> bool {
    !pmc.is_null()
}

#[inline(always)]
pub fn is_true(vm: &Vm, pmc: Pmc) -> Res<bool> {
    pmc.exactly(vm.core().integer).map_or_else(|| pmc.get_bool(vm), |plain| Ok(plain.iv.get() != 0))
}

#[inline(always)]
pub fn is_false(vm: &Vm, pmc: Pmc) -> Res<bool> {
    Ok(!is_true(vm, pmc)?)
}

pub fn and(vm: &Vm, left: Pmc, right: Pmc) -> Res<Pmc> {
    Ok(if is_true(vm, left)? { right } else { left })
}

pub fn or(vm: &Vm, left: Pmc, right: Pmc) -> Res<Pmc> {
    Ok(if is_true(vm, left)? { left } else { right })
}

pub fn xor(vm: &Vm, left: Pmc, right: Pmc) -> Res<Pmc> {
    match (is_true(vm, left)?, is_true(vm, right)?) {
        (true, false) => Ok(left),
        (false, true) => Ok(right),
        _ if left.class().is_some_and(|class| class.customizes(pmc::Entry::set_bool)) => {
            holding(vm, left.new_sibling(vm)?, false)
        }
        _ => new_boolean(vm, false),
    }
}

pub fn not(vm: &Vm, destination: Pmc, pmc: Pmc) -> Res<Pmc> {
    let value = is_false(vm, pmc)?;
    if destination.is_null() { new_boolean(vm, value) } else { holding(vm, destination, value) }
}

pub fn not_in_place(vm: &Vm, pmc: Pmc) -> Res<()> {
    pmc.set_bool(vm, is_false(vm, pmc)?)
}

fn new_boolean(vm: &Vm, value: bool) -> Res<Pmc> {
    holding(vm, vm.class_of::<Boolean>().instantiate(vm, None)?, value)
}

fn holding(vm: &Vm, result: Pmc, value: bool) -> Res<Pmc> {
    result.set_bool(vm, value).map(|()| result)
}
