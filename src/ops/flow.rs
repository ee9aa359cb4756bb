//! Branches and label addresses.

use crate::Vm;
use crate::code::Pc;
use crate::types::{Continuation, Sub};
use pmc::prelude::*;
use pmc::types::ResizableArray;

#[inline(always)]
pub fn noop(_: &Vm) {}

pub fn jump(vm: &Vm, address: i64) -> Res<Pc> {
    vm.frame().code.instruction_at(vm, address)
}

pub fn address(_: &Vm, address: i64) -> i64 {
    address
}

pub fn set_label(vm: &Vm, continuation: Pmc, address: i64) -> Res<()> {
    let unsupported = || {
        if continuation.is_null() {
            vm.null_access("set_pointer")
        } else {
            vm.not_implemented(continuation, "set_pointer")
        }
    };
    continuation.cast::<Continuation>().ok_or_else(unsupported)?.aim_at(vm, address)
}

pub fn get_label(vm: &Vm, continuation: Pmc) -> Res<i64> {
    Ok(continuation.expect::<Continuation>(vm)?.address.get())
}

/// For what is neither a continuation nor a sub, a number that stands for its identity.
pub fn get_address(vm: &Vm, pmc: Pmc) -> Res<i64> {
    if let Some(code) = pmc.cast::<Sub>().and_then(|sub| sub.code()) {
        return Ok(code.start_address());
    }
    if let Some(address) = crate::nci::address_in(pmc) {
        return Ok(address as i64);
    }
    if pmc.is::<Continuation>() { get_label(vm, pmc) } else { Ok(pmc.raw() as i64) }
}

fn return_stack(vm: &Vm, stack: Pmc, op: &str) -> Res<Ref<ResizableArray<i64>>> {
    let invalid = || {
        vm.error(ErrorKind::InvalidOperation, format!("Must pass a valid integer array to '{op}'"))
    };
    stack.cast().ok_or_else(invalid)
}

pub fn local_branch(vm: &Vm, stack: Pmc, address: i64) -> Res<Pc> {
    let return_address = vm.frame().code.address_of(vm.pc.get().next());
    return_stack(vm, stack, "local_branch")?.items.push(vm, return_address)?;
    jump(vm, address)
}

pub fn local_return(vm: &Vm, stack: Pmc) -> Res<Pc> {
    let stack = return_stack(vm, stack, "local_return")?;
    let is_plain =
        stack.pmc().class_word() == vm.classes().resizable_arrays[Kind::Int as usize].word();
    let address = match if is_plain { stack.items.pop() } else { None } {
        Some(address) => address,
        None => stack.pmc().pop(vm, Kind::Int)?.to_int(vm)?,
    };
    let message = "Address for 'local_return' must be within the current code segment";
    jump(vm, address).map_err(|_| vm.error(ErrorKind::InvalidOperation, message))
}

pub fn end(vm: &Vm) -> Res<Pc> {
    vm.end_native_call()
}
