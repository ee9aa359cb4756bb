//! Running an instruction with no fast path.

use super::op_fn::perform;
use crate::Vm;
use crate::code::sites::{Answers, NoAnswer};
use crate::code::{Destination, Form, Pc};
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use pmc::prelude::*;
use pmc::types::Key;
use pmc::{Entry, Override};

/// Runs an instruction of the running frame. This is the safepoint.
#[inline(never)]
pub fn step(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    vm.pc.set(pc);
    // With all else out of line, this saves no registers.
    if vm.heap.requests().any() || pc.via.is_some_and(|name| may_be_overridden(frame, pc, name)) {
        return step_carefully(vm, frame, pc);
    }
    perform(vm, frame, pc)
}

#[inline(always)]
fn may_be_overridden(frame: Frame, pc: Pc, name: Override) -> bool {
    let Value::Pmc(object) = frame.get(pc.register(receiver(pc))) else { return false };
    pc.form.get() == Form::OVERRIDDEN
        || object.class().is_some_and(|class| class.find_override(name).is_some())
}

#[inline(never)]
fn step_carefully(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    // Collecting first, while the frame and the instruction agree, lets running out of memory throw.
    vm.safepoint()?;
    if let Some(name) = pc.via
        && let Value::Pmc(object) = frame.get(pc.register(receiver(pc)))
    {
        let is_other = object.class_word() != pc.guard.get();
        let is_noted = is_other && pc.form.get() == Form::OVERRIDDEN && note_class(vm, pc, object);
        if let Some(sub) = object.active_override(vm, name)? {
            pc.calls_back.set(true);
            if is_other && !is_noted {
                pc.count_miss();
            }
            return call_override(vm, sub, name);
        }
    }
    perform(vm, frame, pc)
}

/// Lists, for the JIT, a further class that an overridden op has met. False if there is no place.
#[inline(never)]
fn note_class(vm: &Vm, pc: Pc, object: Pmc) -> bool {
    let Some(Answers { met_overridden, .. }) = pc.site.or_blank() else { return false };
    met_overridden.add(vm, object.class_word(), NoAnswer, Pmc::NULL);
    true
}

#[inline(never)]
pub fn step_with_keys(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let code = frame.code;
    let (keys, index) = (&code.body(vm).dynamic_keys, code.index_of(pc));
    let first = keys.partition_point(|key| key.instruction < index);
    for key in keys[first..].iter().take_while(|key| key.instruction == index) {
        let parts: Rooted<Value, 4> = key.parts.iter().map(|&part| frame.get(part)).collect();
        frame.set(vm, key.target, Key::from_parts(vm, &parts).into())?;
    }
    step(vm, frame, pc)
}

/// The operand whose vtable entry an op with `via` calls.
#[inline(always)]
pub(super) fn receiver(pc: Pc) -> usize {
    match pc.destination {
        Destination::Nowhere => 0,
        Destination::Test => usize::from(pc.has_int_result()),
        _ => 1,
    }
}

/// One of an instruction's operands, as its override receives it.
#[derive(Clone, Copy)]
pub enum OverrideArgument {
    Operand(usize),
    /// In a Key.
    Key(usize),
}

/// What the override that is an instruction's whole effect receives. An operator's last argument
/// is the old value of the result's register.
#[inline(always)]
pub fn override_arguments(pc: Pc, name: Override) -> impl Iterator<Item = OverrideArgument> {
    let (first, entry) = (receiver(pc), name.entry());
    use Entry::{absolute, arithmetic, concatenate, neg, repeat};
    use Entry::{defined_keyed, delete_keyed, exists_keyed, get_keyed, set_keyed};
    let is_keyed =
        matches!(entry, get_keyed | set_keyed | exists_keyed | defined_keyed | delete_keyed);
    let is_operator = matches!(entry, arithmetic | absolute | neg | concatenate | repeat);
    let operands = (first
        ..pc.info().operands.len()
            - usize::from(pc.destination == Destination::Test && first == 0))
        .chain(0..usize::from(is_operator));
    operands.map(move |operand| {
        if is_keyed && operand == first + 1 && pc.kind(operand) != Kind::Int {
            OverrideArgument::Key(operand)
        } else {
            OverrideArgument::Operand(operand)
        }
    })
}

/// Runs the op as a plain call of its override.
#[inline(never)]
fn call_override(vm: &Vm, sub: Pmc, name: Override) -> Res<Pc> {
    let (frame, pc) = (vm.frame(), vm.pc.get());
    let value = |argument| match argument {
        OverrideArgument::Operand(operand) => frame.get(pc.register(operand)),
        OverrideArgument::Key(operand) => Key::wrap(vm, frame.get(pc.register(operand))).into(),
    };
    let (mut args, mut count) = ([Value::NULL; 4], 0);
    for argument in override_arguments(pc, name) {
        args[count] = value(argument);
        count += 1;
    }
    vm.invoke_callable(sub, Args::positional(&args[..count]), ReturnTo::here(vm))
}
