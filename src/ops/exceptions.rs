//! Handlers and throwing.

use crate::Vm;
use crate::code::Pc;
use crate::types::InstalledHandler;
use pmc::Severity;
use pmc::prelude::*;

#[inline(always)]
fn latest(vm: &Vm) -> Option<Ref<InstalledHandler>> {
    vm.frame().handlers.get().exactly(vm.classes().installed_handler)
}

#[inline(always)]
fn push(vm: &Vm) -> Ref<InstalledHandler> {
    let installed = vm.classes().installed_handler.create(vm);
    installed.height.set(count_handlers(vm));
    installed.below.set(vm.frame().handlers.replace(installed.pmc()));
    installed
}

#[inline]
pub fn push_label(vm: &Vm, address: i64) {
    push(vm).address.set(address);
}

pub fn push_handler(vm: &Vm, handler: Pmc) -> Res<()> {
    if handler.is_null() {
        return Err(vm.null_access("push_eh"));
    }
    push(vm).handler.set(handler);
    Ok(())
}

#[inline]
pub fn pop_handler(vm: &Vm) -> Res<()> {
    let latest =
        latest(vm).ok_or_else(|| vm.error(ErrorKind::InvalidOperation, "No handler to delete."))?;
    vm.frame().handlers.set(latest.below.get());
    Ok(())
}

#[inline]
pub fn count_handlers(vm: &Vm) -> i64 {
    latest(vm).map_or(0, |latest| latest.height.get() + 1)
}

pub fn throw(vm: &Vm, exception: Pmc) -> Res<Pc> {
    vm.throw(exception, None)
}

pub fn throw_resuming(vm: &Vm, exception: Pmc, resume: Pmc) -> Res<Pc> {
    vm.throw(exception, Some(resume))
}

pub fn rethrow(vm: &Vm, exception: Pmc) -> Res<Pc> {
    vm.rethrow(exception)
}

pub fn die(vm: &Vm, message: Str) -> Res<Pc> {
    throw(vm, vm.new_exception(Severity::Error as i64, ErrorKind::Die as i64, message).pmc())
}

pub fn die_pmc(vm: &Vm, message: Pmc) -> Res<Pc> {
    die(vm, if message.is_null() { Str::NULL } else { message.get_string(vm)? })
}

/// A doomed exception cannot be caught, and its type is the exit status.
pub fn die_with(vm: &Vm, severity: i64, kind: i64) -> Res<Pc> {
    if severity == Severity::Doomed as i64 {
        return Err(Throw::new(exit_exception(vm, kind)).past_handlers());
    }
    throw(vm, vm.new_exception(severity, kind, Str::NULL).pmc())
}

fn exit_exception(vm: &Vm, status: i64) -> Pmc {
    let exception =
        vm.new_exception(Severity::Exit as i64, ErrorKind::ControlExit as i64, Str::NULL);
    exception.exit_code.set(status);
    exception.pmc()
}

pub fn exit(vm: &Vm, status: i64) -> Res<Pc> {
    throw(vm, exit_exception(vm, status))
}

pub fn finalize(vm: &Vm, _: Pmc) -> Res<Pc> {
    vm.unwind_abandoned_loops(vm.pc.get().next())
}
