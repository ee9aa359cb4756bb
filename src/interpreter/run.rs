//! The interpreter loop.

use super::Quick;
use super::handlers::HANDLERS;
use crate::Vm;
use crate::calls::ReturnTo;
use crate::code::{Destination, Pc};
use crate::vm::Frame;
use pmc::prelude::*;
use pmc::types::Key;
use pmc::{Entry, Override};
use smallvec::SmallVec;

/// Runs from `start` until the native call that this loop serves returns.
pub fn run(vm: &Vm, start: Res<Pc>) -> Res<()> {
    let mut pc = start.or_else(|thrown| vm.recover(thrown))?;
    loop {
        let frame = vm.frame();
        let next = match pc.quick.get() {
            Quick::Generic => step(vm, frame, pc),
            Quick::BuildKeys => build_keys(vm, frame, pc).and_then(|()| step(vm, frame, pc)),
            Quick::Leave => return Ok(()),
        };
        pc = next.or_else(|thrown| vm.recover(thrown))?;
    }
}

/// Runs the instruction, which is the running frame's, with no fast path.
#[inline(never)]
pub fn step(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    vm.pc.set(pc);
    // Collecting first, while the frame and the instruction agree, lets running out of memory throw.
    vm.safepoint()?;
    if let Some(name) = pc.via {
        let receiver = usize::from(pc.destination != Destination::Nowhere);
        if let Value::Pmc(object) = frame.get(pc.register(receiver))
            && let Some(sub) = object.active_override(vm, name)
        {
            return call_override(vm, sub, name, receiver);
        }
    }
    // SAFETY: the linker took the index from the op's row.
    unsafe { HANDLERS.get_unchecked(usize::from(pc.handler))(vm, frame, pc) }
}

/// Runs an op whose whole effect is this override as a plain call.
fn call_override(vm: &Vm, sub: Pmc, name: Override, receiver: usize) -> Res<Pc> {
    let (frame, pc) = (vm.frame(), vm.pc.get());
    let count = super::handlers::operand_count(pc.handler);
    let mut args: SmallVec<[Value; 4]> =
        (receiver..count).map(|operand| frame.get(pc.register(operand))).collect();
    match name.entry() {
        Entry::get_keyed
        | Entry::set_keyed
        | Entry::exists_keyed
        | Entry::defined_keyed
        | Entry::delete_keyed
            if args[1].kind() != Kind::Int =>
        {
            args[1] = Key::wrap(vm, args[1]).into();
        }
        Entry::arithmetic | Entry::absolute | Entry::neg | Entry::concatenate | Entry::repeat => {
            args.push(frame.get(pc.register(0)));
        }
        _ => {}
    }
    vm.invoke_callable(sub, Args::positional(&args), ReturnTo::here(vm))
}

#[inline(never)]
fn build_keys(vm: &Vm, frame: Frame, pc: Pc) -> Res<()> {
    let code = frame.code;
    let (keys, index) = (&code.body(vm).dynamic_keys, code.index_of(pc));
    let first = keys.partition_point(|key| key.instruction < index);
    for key in keys[first..].iter().take_while(|key| key.instruction == index) {
        let parts: SmallVec<[Value; 4]> = key.parts.iter().map(|&part| frame.get(part)).collect();
        frame.set(vm, key.target, Key::from_parts(vm, &parts).into())?;
    }
    Ok(())
}
