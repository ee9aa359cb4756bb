//! Calling a sub's light form from native code, with no interpreter in between.

use super::exits::finish_unwinding;
use super::interpret;
use crate::Vm;
use crate::code::Pc;
use crate::jit::emit::{DEPTH_MARGIN, compile_gate};
use crate::jit::machine::LIGHT_FRAME_SHIFT;
use crate::jit::strategy::MAX_LIGHT_VALUES;
use crate::vm::calls::{ReturnTo, Shape};
use pmc::prelude::*;

/// What became of a call from native code that was offered to compiled code.
pub enum LightCall {
    /// Nothing has run.
    Declined,
    ReturnedOne(Value),
    Returned(Values),
    /// [`resume_after_light`] must follow.
    Exited,
}

/// Calls the light form of a hot sub, if the arguments fit its parameters with no more than
/// unboxing.
#[inline(always)]
pub fn call_light(vm: &Vm, callable: Pmc, args: Args) -> LightCall {
    let Some(sub) = callable.exactly(vm.classes().sub) else { return LightCall::Declined };
    let Some(code) = sub.code().filter(|code| code.jit.framed_address.get() != 0) else {
        return LightCall::Declined;
    };
    let gate = code.jit.gate.get_or_init(|| compile_gate(vm, code));
    let (frame, parameters) = (vm.frame(), code.parameters());
    let fits = args.named.is_empty()
        && args.positional.len() == parameters.len()
        && code.hll == frame.code.hll;
    let is_closed =
        !code.is_scoped.get() || !code.encloses.get() && sub.outer_frame.get().0.is_some();
    let (Some(gate), function @ 1.., true) =
        (gate, code.jit.light_address.get(), fits && is_closed)
    else {
        return LightCall::Declined;
    };
    let mut words = [0; MAX_LIGHT_VALUES];
    for ((word, parameter), value) in words.iter_mut().zip(parameters).zip(args.positional) {
        let kind = parameter.register.kind;
        *word = if value.kind() == kind {
            value.to_bits()
        } else if let Some(bits) = unboxed_bits(vm, value, kind) {
            bits
        } else {
            return LightCall::Declined;
        };
    }
    let by_stack =
        (words.as_ptr() as i64 - vm.heap.stack_reserve().get() as i64) >> LIGHT_FRAME_SHIFT;
    let room = by_stack
        .min(i64::from(vm.recursion_limit.get()) - i64::from(frame.depth.get()) - DEPTH_MARGIN)
        - 1;
    if room <= 0 {
        return LightCall::Declined;
    }
    // SAFETY: the gate was compiled for this code's parameters.
    unsafe {
        let gate: extern "C" fn(usize, i64, Pmc, *mut u64) -> u64 =
            std::mem::transmute(gate.address());
        match gate(function, room, callable, words.as_mut_ptr()) {
            0 => LightCall::Exited,
            shape => {
                let mut kinds = Shape::from_bits(shape as u32).kinds();
                match (kinds.len(), kinds.next()) {
                    (1, Some(kind)) => LightCall::ReturnedOne(Value::from_bits(kind, words[0])),
                    _ => LightCall::Returned(light_results(vm, shape, words[0])),
                }
            }
        }
    }
}

/// # Safety
/// A light form has just returned these.
pub(super) unsafe fn light_results(vm: &Vm, shape: u64, first: u64) -> Values {
    // SAFETY: the shape gives the kind of each result.
    let value = |(kind, bits)| unsafe { Value::from_bits(kind, bits) };
    let kinds = Shape::from_bits(shape as u32).kinds();
    let words = [first].into_iter().chain(vm.jit.more_results.iter().map(Cell::get));
    kinds.zip(words).map(value).collect()
}

/// It is out of line, so that an argument which fits as it is is never copied whole.
#[inline(never)]
fn unboxed_bits(vm: &Vm, value: &Value, kind: Kind) -> Option<u64> {
    Some(pmc::number::unboxed(vm, *value)).filter(|it| it.kind() == kind).map(Value::to_bits)
}

/// Where the interpreter takes over from a light form that native code called, and that exited.
#[cold]
pub fn resume_after_light(vm: &Vm, to: ReturnTo) -> Res<Pc> {
    interpret(vm, finish_unwinding(vm, Some(to))).map(|(pc, _)| pc)
}
