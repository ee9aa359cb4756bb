//! Looking at the running frame, and calling with a CallContext.

use crate::Vm;
use crate::code::Pc;
use crate::types::{CallContext, InstalledHandler, ThrowState};
use crate::vm::calls::ReturnTo;
use pir::Operand;
use pmc::prelude::*;
use pmc::types::{Exception, FixedArray};

pub fn annotations(vm: &Vm) -> Pmc {
    vm.position().annotations(vm)
}

pub fn annotation(vm: &Vm, key: Str) -> Pmc {
    vm.position().annotation(vm, key)
}

pub fn get_context(vm: &Vm) -> Pmc {
    vm.position().context(vm).pmc()
}

pub fn new_call_context(vm: &Vm) -> Pmc {
    vm.create::<CallContext>().pmc()
}

pub fn invoke_with(vm: &Vm, callee: Pmc, arguments: Pmc) -> Res<Pc> {
    let arguments = arguments.expect::<CallContext>(vm)?;
    let (positional, named) = (arguments.positional_values(), arguments.named_values());
    let args = Args { positional: &positional, named: &named };
    vm.invoke_callable(callee, args, ReturnTo::here(vm))
}

pub fn flatten_array_into(vm: &Vm, target: Pmc, source: Pmc, at_end: i64) -> Res<()> {
    let element = |index: i64| source.get_keyed(vm, index.into(), Kind::Pmc);
    let mut indexes = 0..source.elements(vm)?;
    match at_end {
        0 => indexes.rev().try_for_each(|index| target.unshift(vm, element(index)?)),
        _ => indexes.try_for_each(|index| target.push(vm, element(index)?)),
    }
}

pub fn flatten_hash_into(vm: &Vm, target: Pmc, source: Pmc, overwrite: i64) -> Res<()> {
    let keys = source.get_iter(vm)?;
    while keys.get_bool(vm)? {
        let key = keys.shift(vm, Kind::Str)?;
        if overwrite != 0 || !target.exists_keyed(vm, key)? {
            target.set_keyed(vm, key, source.get_keyed(vm, key, Kind::Pmc)?)?;
        }
    }
    Ok(())
}

pub fn slurp_array_from(vm: &Vm, source: Pmc, start: i64) -> Res<Pmc> {
    let array = vm.new_mapped(*vm.core().array)?;
    for index in start.max(0)..source.elements(vm)? {
        array.push(vm, source.get_keyed(vm, index.into(), Kind::Pmc)?)?;
    }
    Ok(array)
}

pub fn result_info(vm: &Vm) -> Res<Pmc> {
    /// `call_bits.pasm`'s number for each kind.
    const TYPE_BITS: [i64; 4] = [0, 3, 1, 2];
    let types = vm.create::<FixedArray<i64>>();
    let Some(caller) = vm.position().and_callers().nth(1) else { return Ok(types.pmc()) };
    let context = caller.frame.context().cast::<CallContext>();
    if let Some(info) = context.and_then(|context| context.return_flags.get().non_null()) {
        return Ok(info);
    }
    let code = caller.frame.code;
    let call = code.source().code.get(code.index_of(caller.pc));
    if let Some(Operand::List(results)) = call.and_then(|call| call.operands.last()) {
        for kind in results.iter().filter_map(|result| result.value.kind()) {
            types.items.push(vm, TYPE_BITS[kind as usize])?;
        }
    }
    Ok(types.pmc())
}

pub fn set_result_info(vm: &Vm, info: Pmc) {
    CallContext::of(vm, vm.frame()).return_flags.set(info);
}

pub fn peek_exception(vm: &Vm) -> Res<Pmc> {
    let first = vm.pending.borrow().args().positional.first().copied();
    first.unwrap_or_default().to_pmc(vm)
}

pub fn pop_upto_handler(vm: &Vm, exception: Pmc) {
    let frame = vm.frame();
    let mut installed =
        std::iter::successors(frame.handlers.get().cast::<InstalledHandler>(), |it| {
            it.below.get().cast()
        });
    if let Some(kept) = installed.find(|it| it.handler.get() == exception && !exception.is_null()) {
        return frame.handlers.set(kept.pmc());
    }
    let throw_state = exception
        .cast::<Exception>()
        .and_then(|thrown| thrown.throw_state.get().cast::<ThrowState>());
    let Some(throw_state) =
        throw_state.filter(|throw_state| throw_state.catcher.get().0 == Some(frame))
    else {
        return;
    };
    while let Some(latest) = frame.handlers.get().cast::<InstalledHandler>()
        && latest.height.get() > throw_state.handler_height.get()
    {
        frame.handlers.set(latest.below.get());
    }
}
