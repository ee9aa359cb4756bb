//! Ops that help to debug a program.

use crate::Vm;
use pmc::prelude::*;

pub fn ignore<T>(_: &Vm, _: T) {}

pub fn trace(vm: &Vm, flags: i64) {
    vm.is_tracing.set(flags != 0);
    if flags != 0 {
        vm.start_observing();
    }
}

pub fn backtrace(vm: &Vm) {
    vm.io.write_error(vm, &vm.position().backtrace_text());
}

pub fn file(vm: &Vm) -> Str {
    vm.str(vm.frame().code.location(vm.pc.get()).0)
}

pub fn line(vm: &Vm) -> i64 {
    vm.frame().code.location(vm.pc.get()).1.into()
}

pub fn init(vm: &Vm) {
    vm.has_debugger.set(true);
}

pub fn stop(vm: &Vm) -> Res<()> {
    if vm.debugger.get().is_none() {
        let message = "There is no debugger to stop in: run the program with 'corella debug'";
        return Err(vm.error(ErrorKind::InvalidOperation, message));
    }
    vm.tell_debugger(crate::vm::DebugEvent::Break)
}

pub fn print_registers(vm: &Vm) -> Res<()> {
    if !vm.has_debugger.get() {
        let message = "Initialize debugger with debug_init before using debug_print";
        return Err(vm.error(ErrorKind::InvalidOperation, message));
    }
    let frame = vm.frame();
    let mut report = String::from("\n");
    for kind in Kind::ALL {
        let count = frame.code.source().registers[kind as usize] as usize;
        for (number, register) in frame.code.registers_of(kind).take(count).enumerate() {
            let value = match frame.get(register) {
                Value::Pmc(pmc) => format!("{}=PMC({:p})", pmc.class_name(), pmc.raw()),
                native => native.to_str(vm)?.to_string(),
            };
            report += &format!("{}{number} = {value}\n", ['I', 'N', 'S', 'P'][kind as usize]);
        }
    }
    vm.io.write_error(vm, &report);
    Ok(())
}
