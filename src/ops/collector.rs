//! Steering the collector.

use crate::Vm;
use crate::vm::Singleton;
use pmc::prelude::*;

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
