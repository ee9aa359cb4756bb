//! Looking at the machine, and steering it and its collector.

use crate::Vm;
use crate::types::{Coroutine, CoroutineState, ParrotInterpreter};
use crate::vm::Frame;
use crate::vm::Singleton;
use crate::vm::frame::COROUTINE;
use pmc::prelude::*;

pub fn getinterp(vm: &Vm) -> Res<Pmc> {
    vm.singleton(Singleton::Interpreter)
}

pub fn integer_info(vm: &Vm, question: i64) -> Res<i64> {
    vm.integer_info(question)
}

pub fn string_info(vm: &Vm, question: i64) -> Res<Str> {
    vm.string_info(question)
}

pub fn pmc_info(vm: &Vm, question: i64) -> Res<Pmc> {
    vm.pmc_info(question)
}

/// A second frame of this sub is resumed at the label, as a coroutine's would be.
pub fn runinterp(vm: &Vm, interpreter: Pmc, address: i64) -> Res<()> {
    interpreter.expect::<ParrotInterpreter>(vm)?;
    let frame = Frame::acquire(vm, vm.frame().code);
    frame.set_caller(None);
    frame.set_outer(None);
    frame.sub.set(vm.current_sub());
    frame.add_flags(COROUTINE);
    let suspended = vm.create::<Coroutine>();
    suspended.frame.set(frame.capture());
    suspended.address.set(address);
    suspended.state.set(CoroutineState::Running as i64);
    vm.call(suspended.pmc(), &[]).map(drop)
}

pub fn warnings_on(vm: &Vm, flags: i64) {
    vm.warnings.turn(vm, flags, true);
}

pub fn warnings_off(vm: &Vm, flags: i64) {
    vm.warnings.turn(vm, flags, false);
}

pub fn errors_on(vm: &Vm, flags: i64) {
    vm.errors.turn(vm, flags, true);
}

pub fn errors_off(vm: &Vm, flags: i64) {
    vm.errors.turn(vm, flags, false);
}

pub fn sweep(vm: &Vm, always: i64) -> Res<()> {
    if vm.wants_sweep.get() || always != 0 { vm.sweep() } else { Ok(()) }
}

pub fn sweep_off(vm: &Vm) {
    vm.collection_blocks.update(|blocks| blocks.saturating_add(1));
}

pub fn sweep_on(vm: &Vm) {
    vm.collection_blocks.update(|blocks| blocks.saturating_sub(1));
}

pub fn collect(vm: &Vm) -> Res<()> {
    if vm.collect_blocks.get() == 0 { sweep(vm, 1) } else { Ok(()) }
}

pub fn collect_off(vm: &Vm) {
    vm.collect_blocks.update(|blocks| blocks.saturating_add(1));
}

pub fn collect_on(vm: &Vm) {
    vm.collect_blocks.update(|blocks| blocks.saturating_sub(1));
}

pub fn needs_destroy(vm: &Vm, _: Pmc) {
    vm.wants_sweep.set(true);
}

pub fn register(vm: &Vm, object: Pmc) -> Res<()> {
    vm.singleton(Singleton::Registered)?.set_keyed(vm, object.into(), Value::NULL)
}

pub fn unregister(vm: &Vm, object: Pmc) -> Res<()> {
    vm.singleton(Singleton::Registered)?.delete_keyed(vm, object.into())
}
