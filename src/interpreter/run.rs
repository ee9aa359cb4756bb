//! The interpreter loop.

use super::Quick;
use super::fast::Running;
use super::handlers::{perform, perform_row, row_index, signature};
use super::quick::quick_forms;
use super::specialize::{only_initializer, respecialize, specialize};
use crate::Vm;
use crate::code::{Destination, Pc};
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use pmc::prelude::*;
use pmc::types::Key;
use pmc::{Entry, Override};

#[cfg(feature = "jit")]
type SlowPath = fn(&Vm, Frame, Pc) -> Res<Pc>;

macro_rules! first {
    ($first:literal $($others:literal)*) => {
        $first
    };
}

macro_rules! interpreter_loop {
    (rows { $($row:ident = $($signature:literal)|+;)* } fast { $($fast:ident = $function:ident;)* }) => {
        /// Runs from `start` until the native call that this loop serves returns.
        pub fn run(vm: &Vm, start: Res<Pc>) -> Res<()> {
            let mut outcome = start;
            loop {
                let pc = outcome.or_else(|thrown| vm.recover(thrown))?;
                if vm.heap.requests().has(pmc::heap::Request::ForgetGuards) {
                    vm.deoptimize();
                }
                let mut at = Running { vm, frame: vm.frame(), pc };
                let mut quick = pc.quick.get();
                // This loop goes on while the fast paths apply.
                outcome = loop {
                    let (frame, pc) = (at.frame, at.pc);
                    at.pc = match quick {
                        $(Quick::$row => {
                            const ROW: u16 = row_index(first!($($signature)+));
                            match perform_row::<ROW>(vm, frame, pc) {
                                Ok(next) if next.address() <= pc.address() && vm.heap.requests().any() => {
                                    vm.pc.set(next);
                                    break vm.safepoint().map(|()| next);
                                }
                                Ok(next) => next,
                                Err(thrown) => {
                                    vm.pc.set(pc);
                                    break Err(thrown);
                                }
                            }
                        })*
                        $(Quick::$fast => match at.$function() {
                            Some(next) => next,
                            None => break miss(vm, frame, pc),
                        },)*
                        Quick::Generic | Quick::Overridden | Quick::Take => break step(vm, frame, pc),
                        Quick::BuildKeys => break step_with_keys(vm, frame, pc),
                        Quick::Leave => return Ok(()),
                        Quick::Fresh | Quick::Stale => {
                            specialize(vm, frame, pc);
                            quick = pc.plain.get();
                            continue;
                        }
                        Quick::NewInitialized => break new_initialized(vm, frame, pc),
                        #[cfg(feature = "jit")]
                        Quick::Count => {
                            pc.hook.set(pc.hook.get() - 1);
                            if pc.hook.get() == 0 {
                                crate::jit::report_heat(vm, frame.code, pc);
                            }
                            quick = pc.plain.get();
                            continue;
                        }
                        #[cfg(feature = "jit")]
                        Quick::Compiled => match crate::jit::enter(vm, frame, pc) {
                            Ok((next, _)) if vm.heap.requests().has(pmc::heap::Request::ForgetGuards) => break Ok(next),
                            Ok(next) => {
                                (at.frame, (at.pc, quick)) = (vm.frame(), next);
                                continue;
                            }
                            Err(thrown) => break Err(thrown),
                        },
                        Quick::Observed => {
                            observe(vm, frame, pc);
                            quick = pc.plain.get();
                            continue;
                        }
                    };
                    quick = at.pc.quick.get();
                };
            }
        }

        /// Runs one instruction for compiled code, if a fast path applies. If not, gives what will.
        #[cfg(feature = "jit")]
        #[inline(always)]
        pub fn run_quickly(vm: &Vm, frame: Frame, pc: Pc, quick: Quick) -> Result<Pc, SlowPath> {
            let mut at = Running { vm, frame, pc };
            match quick {
                $(Quick::$fast => at.$function().ok_or(miss),)*
                Quick::BuildKeys => Err(step_with_keys),
                Quick::NewInitialized => Err(new_initialized),
                _ => Err(step),
            }
        }
    };
}
quick_forms!(interpreter_loop);

#[cold]
fn observe(vm: &Vm, frame: Frame, pc: Pc) {
    vm.pc.set(pc);
    vm.observer.get().inspect(|observer| observer(vm, frame, pc));
}

#[cold]
#[inline(never)]
fn miss(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let result = match pc.plain.get() {
        Quick::ReturnOne => Some(frame.get(pc.register(0))),
        Quick::ReturnNothing => None,
        // These keep their own caches.
        Quick::Call
        | Quick::CallNamed
        | Quick::CallMethod
        | Quick::TailCall
        | Quick::TailCallNamed
        | Quick::TailCallMethod
        | Quick::YieldOne => {
            return step(vm, frame, pc);
        }
        _ => return adapt(vm, frame, pc),
    };
    vm.try_return_to_native(frame, result).map_or_else(|| step(vm, frame, pc), Ok)
}

#[inline(never)]
fn adapt(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    respecialize(vm, frame, pc);
    step(vm, frame, pc)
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
            && let Some(sub) = object.active_override(vm, name)?
        {
            pc.calls_back.set(true);
            if object.class_word() != pc.guard.get() {
                pc.count_miss();
            }
            return call_override(vm, sub, name, receiver);
        }
    }
    perform(vm, frame, pc)
}

/// Runs an op whose whole effect is this override as a plain call.
fn call_override(vm: &Vm, sub: Pmc, name: Override, receiver: usize) -> Res<Pc> {
    let (frame, pc) = (vm.frame(), vm.pc.get());
    let count = signature(pc.handler).1.len() / 2;
    let mut args: Rooted<Value, 4> =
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
fn step_with_keys(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let code = frame.code;
    let (keys, index) = (&code.body(vm).dynamic_keys, code.index_of(pc));
    let first = keys.partition_point(|key| key.instruction < index);
    for key in keys[first..].iter().take_while(|key| key.instruction == index) {
        let parts: Rooted<Value, 4> = key.parts.iter().map(|&part| frame.get(part)).collect();
        frame.set(vm, key.target, Key::from_parts(vm, &parts).into())?;
    }
    step(vm, frame, pc)
}

/// `new` of a known class that has an `init`. A lone override of that runs as a plain call.
#[inline(never)]
fn new_initialized(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    let Some(class) = (Running { vm, frame, pc }).class_to_make() else {
        return miss(vm, frame, pc);
    };
    vm.pc.set(pc);
    vm.safepoint()?;
    // A plain call needs the object in its register first, which a handler here would see.
    let initializer = only_initializer(class).filter(|_| frame.handlers.get().is_null());
    let object =
        if initializer.is_some() { class.allocate(vm) } else { class.instantiate(vm, None)? };
    frame.set(vm, pc.register(0), object.into())?;
    let Some(initializer) = initializer else { return Ok(pc.next()) };
    pc.calls_back.set(true);
    vm.invoke_callable(initializer, Args::positional(&[object.into()]), ReturnTo::here(vm))
}
