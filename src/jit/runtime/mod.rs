//! Entering compiled code, and the functions that it calls.
//!
//! The framed form returns an *outcome*: the address of the instruction to go on at, in the
//! running frame; that with [`EXITED`]; or [`THROWN`].

mod exits;
pub mod frameless;
mod helpers;
mod light;

pub use exits::{Unwinding, leave};
pub use helpers::*;
pub use light::{LightCall, call_light, resume_after_light};

use crate::Vm;
use crate::code::{Instruction, Pc};
use crate::interpreter::{self, Quick};
use crate::vm::Frame;
use crate::vm::frame::CHAIN;
use pmc::prelude::*;
use std::panic::{self, AssertUnwindSafe};

/// The interpreter must run this instruction itself before it enters compiled code again.
const EXITED: usize = 1;
const THROWN: usize = 0;

/// Runs the compiled code that starts at `pc`. Returns where to go on, and how.
#[inline(never)]
pub fn enter(vm: &Vm, frame: Frame, pc: Pc) -> Res<(Pc, Quick)> {
    let jit = &vm.jit;
    vm.pc.set(pc);
    vm.safepoint()?;
    if !suits_compiled_code(frame) {
        frame.code.jit.is_resumable.set(true);
        jit.discard_framed(frame.code);
        return Ok((pc, pc.plain.get()));
    }
    jit.active.set(jit.active.get() + 1);
    let outcome = call_compiled(frame, pc);
    jit.active.set(jit.active.get() - 1);
    if jit.active.get() == 0 && !jit.discarded.borrow().is_empty() {
        jit.discarded.take();
    }
    interpret(vm, outcome)
}

/// Where to go on after an outcome, and how.
#[inline(always)]
fn interpret(vm: &Vm, outcome: usize) -> Res<(Pc, Quick)> {
    if outcome == THROWN {
        return Err(take_thrown(vm));
    }
    // SAFETY: any other outcome is the address of an instruction.
    let next = Pc::of(unsafe { &*((outcome & !EXITED) as *const Instruction) });
    Ok((next, if outcome & EXITED == 0 { next.quick.get() } else { next.plain.get() }))
}

#[cold]
fn take_thrown(vm: &Vm) -> Throw {
    if let Some(payload) = vm.jit.panic.take() {
        panic::resume_unwind(payload);
    }
    vm.jit.thrown.take().expect("compiled code keeps what it throws")
}

/// Runs an op for compiled code, which a panic cannot unwind. One from an embedder's code leaves
/// it as a failure would, and goes on from [`take_thrown`].
#[inline(always)]
fn sheltered<T>(vm: &Vm, op: impl FnOnce() -> Res<T>) -> Res<T> {
    panic::catch_unwind(AssertUnwindSafe(op)).unwrap_or_else(|payload| {
        vm.jit.panic.replace(Some(payload));
        Err(pmc::Cause::Restart.throw())
    })
}

#[inline(always)]
fn suits_compiled_code(frame: Frame) -> bool {
    !frame.has(CHAIN) || frame.code.jit.is_resumable.get()
}

#[inline(always)]
fn call_compiled(frame: Frame, pc: Pc) -> usize {
    // SAFETY: an instruction is hooked as compiled only while its code has a framed form, which
    // has this signature and knows the hook's number.
    unsafe {
        let function: extern "C" fn(Frame, u64) -> usize =
            std::mem::transmute(frame.code.jit.framed_address.get());
        function(frame, pc.hook.get().into())
    }
}

fn outcome(vm: &Vm, result: Res<Pc>, tag: usize) -> usize {
    result.map_or_else(
        |thrown| {
            vm.jit.thrown.set(Some(thrown));
            THROWN
        },
        |next| next.address() | tag,
    )
}

/// [`run_framed`] for an instruction of this form. The forms that never change have their own
/// copies, which dispatch on nothing.
pub fn framed_runner(quick: Quick) -> extern "C" fn(&Vm, Frame, Pc) -> usize {
    macro_rules! runners {
        ($($form:ident)*) => {{
            extern "C" fn any(vm: &Vm, frame: Frame, pc: Pc) -> usize {
                run_framed(vm, frame, pc, pc.plain.get())
            }
            match quick {
                $(Quick::$form => {
                    extern "C" fn runner(vm: &Vm, frame: Frame, pc: Pc) -> usize {
                        run_framed(vm, frame, pc, Quick::$form)
                    }
                    runner
                })*
                _ => any,
            }
        }};
    }
    runners!(Generic Call CallNamed CallMethod ReturnOne YieldOne)
}

/// Has the interpreter run one instruction of the running frame, whose registers are written
/// back. If that calls compiled code, runs that too. Compiled code goes on only if the outcome
/// is an instruction that it expects, in the same frame.
#[inline(always)]
fn run_framed(vm: &Vm, frame: Frame, pc: Pc, quick: Quick) -> usize {
    let generation = vm.jit.generation.get();
    let result = interpreter::run_quickly(vm, frame, pc, quick)
        .or_else(|slow_path| sheltered(vm, || slow_path(vm, frame, pc)));
    let callee = vm.frame();
    let outcome = match result {
        Ok(next)
            if next.quick.get() == Quick::Compiled
                && callee.caller() == Some(frame)
                && !vm.heap.requests().any()
                && suits_compiled_code(callee)
                && !vm.heap.stack_is_low() =>
        {
            call_compiled(callee, next)
        }
        result => outcome(vm, result, 0),
    };
    if vm.jit.generation.get() == generation
        && !vm.heap.requests().has(pmc::heap::Request::ForgetGuards)
        || outcome == THROWN
    {
        outcome
    } else {
        outcome | EXITED
    }
}
