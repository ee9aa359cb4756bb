//! Tasks. An op that blocks its task runs again when that wakes.

use crate::Vm;
use crate::code::Pc;
use pmc::prelude::*;

pub fn schedule(vm: &Vm, task: Pmc) -> Res<()> {
    vm.scheduler().schedule(vm, task)
}

pub fn schedule_local(vm: &Vm, task: Pmc) -> Res<()> {
    vm.scheduler().schedule_local(vm, task)
}

pub fn add_handler(vm: &Vm, handler: Pmc) -> Res<()> {
    vm.scheduler().add_event_handler(vm, handler)
}

pub fn wait(vm: &Vm, task: Pmc) -> Res<()> {
    vm.scheduler().wait(vm, task)
}

pub fn receive(vm: &Vm) -> Res<Pmc> {
    vm.scheduler().receive(vm)
}

pub fn pass(vm: &Vm) -> Res<Pc> {
    let next = vm.pc.get().next();
    vm.tasks.existing().map_or(Ok(next), |scheduler| scheduler.pass(vm, next))
}

pub fn check_events(vm: &Vm) -> Res<Pc> {
    if let Some(scheduler) = vm.tasks.existing() {
        scheduler.look_outside(vm)?;
    }
    pass(vm)
}

pub fn disable_preemption(vm: &Vm) {
    vm.scheduler().allow_preemption(false);
}

pub fn enable_preemption(vm: &Vm) {
    vm.scheduler().allow_preemption(true);
}

pub fn terminate(vm: &Vm) -> Res<Pc> {
    vm.scheduler().terminate(vm)
}
