//! The ParrotInterpreter, and what it can be asked and told.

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
