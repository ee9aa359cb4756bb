//! Calls and returns. Results reach a call's `Params` through the instruction, when it returns.

use crate::Vm;
use crate::code::Pc;
use crate::types::{Continuation, Coroutine};
use crate::vm::calls::{ArgumentList, ParameterList, ReturnTo};
use crate::vm::{PARAM_COUNT_ERRORS, RESULT_COUNT_ERRORS};
use pmc::prelude::*;

pub fn call(vm: &Vm, callee: Pmc, _: &ArgumentList, _: &ParameterList) -> Res<Pc> {
    vm.call_from_site(vm.pc.get().call_site(), callee, ReturnTo::here(vm))
}

pub fn call_named(
    vm: &Vm,
    name: Str,
    arguments: &ArgumentList,
    results: &ParameterList,
) -> Res<Pc> {
    call(vm, vm.sub_named(vm.pc.get().call_site(), name)?, arguments, results)
}

pub fn call_method(
    vm: &Vm,
    object: Pmc,
    name: Str,
    arguments: &ArgumentList,
    results: &ParameterList,
) -> Res<Pc> {
    call(vm, vm.method_for(vm.pc.get().call_site(), object, name)?, arguments, results)
}

pub fn call_method_pmc(
    vm: &Vm,
    _: Pmc,
    method: Pmc,
    arguments: &ArgumentList,
    results: &ParameterList,
) -> Res<Pc> {
    call(vm, method, arguments, results)
}

pub fn tail_call(vm: &Vm, callee: Pmc, _: &ArgumentList) -> Res<Pc> {
    let pc = vm.pc.get();
    vm.tail_call(|to| vm.call_from_site(pc.call_site(), callee, to))
}

pub fn tail_call_named(vm: &Vm, name: Str, arguments: &ArgumentList) -> Res<Pc> {
    tail_call(vm, vm.sub_named(vm.pc.get().call_site(), name)?, arguments)
}

pub fn tail_call_method(vm: &Vm, object: Pmc, name: Str, arguments: &ArgumentList) -> Res<Pc> {
    tail_call(vm, vm.method_for(vm.pc.get().call_site(), object, name)?, arguments)
}

pub fn tail_call_method_pmc(vm: &Vm, _: Pmc, method: Pmc, arguments: &ArgumentList) -> Res<Pc> {
    tail_call(vm, method, arguments)
}

pub fn return_values(vm: &Vm, values: &ArgumentList) -> Res<Pc> {
    vm.with_results(values, |results| vm.return_results(results))
}

pub fn yield_values(vm: &Vm, values: &ArgumentList) -> Res<Pc> {
    vm.with_results(values, |results| vm.yield_results(results))
}

pub fn get_params(vm: &Vm, parameters: &ParameterList) -> Res<()> {
    vm.bind_pending(parameters, vm.errors_enabled(PARAM_COUNT_ERRORS))
}

pub fn get_results(vm: &Vm, results: &ParameterList) -> Res<()> {
    vm.bind_pending(results, vm.errors_enabled(RESULT_COUNT_ERRORS))
}

pub fn set_pending(vm: &Vm, values: &ArgumentList) -> Res<()> {
    values.with_values(vm, |args| {
        vm.pending.borrow_mut().replace(args);
        Ok(())
    })
}

fn invoke_pending(vm: &Vm, callee: Pmc, to: ReturnTo) -> Res<Pc> {
    vm.with_pending(|args| vm.invoke_callable(callee, args, to))
}

pub fn invokecc(vm: &Vm, callee: Pmc) -> Res<Pc> {
    invoke_pending(vm, callee, ReturnTo::here(vm))
}

pub fn invoke(vm: &Vm, callee: Pmc, continuation: Pmc) -> Res<Pc> {
    let to = continuation.expect::<Continuation>(vm)?.as_return_address(vm)?;
    let Some(coroutine) = callee.cast::<Coroutine>() else { return invoke_pending(vm, callee, to) };
    // Its yields come back here. Only its end goes to the continuation.
    coroutine.ending.set(continuation);
    invokecc(vm, callee)
}

/// `method` is a name, or the method itself.
fn method_of(vm: &Vm, object: Pmc, method: Value) -> Res<Pmc> {
    match method {
        Value::Pmc(method) => Ok(method),
        name => vm.require_method(object, name.to_str(vm)?),
    }
}

pub fn callmethodcc(vm: &Vm, object: Pmc, method: Value) -> Res<Pc> {
    invokecc(vm, method_of(vm, object, method)?)
}

pub fn callmethod(vm: &Vm, object: Pmc, method: Value, continuation: Pmc) -> Res<Pc> {
    invoke(vm, method_of(vm, object, method)?, continuation)
}

pub fn tailcall(vm: &Vm, callee: Pmc) -> Res<Pc> {
    vm.tail_call(|to| invoke_pending(vm, callee, to))
}

pub fn tailcallmethod(vm: &Vm, object: Pmc, method: Value) -> Res<Pc> {
    tailcall(vm, method_of(vm, object, method)?)
}

pub fn returncc(vm: &Vm) -> Res<Pc> {
    vm.with_pending(|results| vm.return_results(results))
}

pub fn yield_pending(vm: &Vm) -> Res<Pc> {
    vm.with_pending(|results| vm.yield_results(results))
}

pub fn find_name(vm: &Vm, name: Str) -> Res<Pmc> {
    if name.is_null() {
        return Err(vm.error(ErrorKind::GlobalNotFound, "Tried to find null name"));
    }
    vm.find_name(name)
}

pub fn find_sub_not_null(vm: &Vm, name: Str) -> Res<Pmc> {
    vm.require_sub(name)
}
