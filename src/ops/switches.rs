//! Turning warnings and errors on and off.

use crate::Vm;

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
