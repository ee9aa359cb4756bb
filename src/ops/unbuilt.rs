//! The ops of the features that Corella lacks. They compile, so that the rest of a file can run.

use crate::Vm;
use pmc::prelude::*;

pub fn debugger(vm: &Vm) -> Res<()> {
    Err(vm.not_built("an interactive debugger"))
}

pub fn debug_load(vm: &Vm, _: Str) -> Res<()> {
    debugger(vm)
}

pub fn receive(vm: &Vm) -> Res<Pmc> {
    Err(vm.not_built("tasks and threads"))
}

pub fn terminate(vm: &Vm) -> Res<()> {
    receive(vm).map(drop)
}

pub fn task_op(vm: &Vm, _: Pmc) -> Res<()> {
    terminate(vm)
}

pub fn dlvar(vm: &Vm, _: Pmc, _: Str) -> Res<Pmc> {
    Err(vm.not_built("calls into C"))
}

pub fn dlfunc(vm: &Vm, library: Pmc, name: Str, _: Value) -> Res<Pmc> {
    dlvar(vm, library, name)
}

pub fn new_callback(vm: &Vm, sub: Pmc, _: Pmc, signature: Str) -> Res<Pmc> {
    dlvar(vm, sub, signature)
}

pub fn branch_by(vm: &Vm, _distance: i64) -> Res<()> {
    Err(vm.not_built("a number in place of a label; use set_addr and jump"))
}

pub fn branch_by_with(vm: &Vm, _: Pmc, distance: i64) -> Res<()> {
    branch_by(vm, distance)
}
