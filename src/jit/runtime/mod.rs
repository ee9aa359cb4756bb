//! Entering compiled code, and the functions that it calls.
//!
//! Framed code returns a *status*: the address of the instruction to go on at, in the running
//! frame; that with [`EXITED`]; or [`THROWN`].

pub mod calls;
mod deopt;
pub mod gathered;
pub mod helper_calls;
mod helpers;
mod rebuild;
mod trampoline;

pub use deopt::{Deoptimization, leave};
pub use helpers::*;
pub use rebuild::{Spill, unspill};

use super::Jit;
use crate::code::{Destination, Form, Instruction, Pc};
use crate::vm::Frame;
use crate::vm::frame::CHAIN;
use crate::{Vm, forms};
use pmc::Cause;
use pmc::prelude::*;
use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

/// The interpreter must run this instruction itself before it enters compiled code again.
const EXITED: usize = 1;
const THROWN: usize = 0;

/// Two words, which come back from a function in two machine registers.
#[repr(C)]
pub struct Pair(u64, u64);

// Neither can unwind through compiled code, so it waits here while that code exits. Nothing else
// runs on the thread meanwhile.
thread_local! {
    static PARKED_THROW: Cell<Option<Throw>> = const { Cell::new(None) };
    static PARKED_PANIC: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

impl Jit {
    /// Runs the compiled code that starts at `pc`. Returns where to go on, and how.
    #[inline(never)]
    pub fn enter(&self, vm: &Vm, frame: Frame, pc: Pc) -> Res<(Pc, Form)> {
        if vm.heap.requests().any() {
            vm.pc.set(pc);
            vm.safepoint()?;
            // What that ran may have changed anything.
            return Ok((pc, pc.form.get()));
        }
        if !suits_compiled_code(frame) {
            frame.code.machine_code.is_resumable.set(true);
            self.discard_framed(frame.code);
            return Ok((pc, pc.form.get()));
        }
        self.active.update(|active| active + 1);
        let status = call_compiled(frame, pc);
        self.active.update(|active| active - 1);
        if self.active.get() == 0 && !self.discarded.borrow().is_empty() {
            self.discarded.take();
        }
        interpret(status)
    }
}

/// Where to go on after a status, and how.
#[inline(always)]
fn interpret(status: usize) -> Res<(Pc, Form)> {
    if status == THROWN {
        return Err(unpark());
    }
    // SAFETY: any other status is the address of an instruction.
    let next = Pc::of(unsafe { &*((status & !EXITED) as *const Instruction) });
    Ok((next, if status & EXITED == 0 { next.dispatch.get() } else { next.form.get() }))
}

#[cold]
fn park(thrown: Throw) {
    PARKED_THROW.set(Some(thrown));
}

#[cold]
fn unpark() -> Throw {
    if let Some(payload) = PARKED_PANIC.take() {
        panic::resume_unwind(payload);
    }
    PARKED_THROW.take().expect("compiled code parks what it throws")
}

fn is_panic_parked() -> bool {
    let payload = PARKED_PANIC.take();
    let is_parked = payload.is_some();
    PARKED_PANIC.set(payload);
    is_parked
}

/// Runs an op for compiled code. A panic from an embedder's code makes that code exit, as an op
/// that has to start again would, and goes on from [`unpark`].
#[inline(always)]
fn catch_panic<T>(op: impl FnOnce() -> Res<T>) -> Res<T> {
    panic::catch_unwind(AssertUnwindSafe(op)).unwrap_or_else(|payload| Err(park_panic(payload)))
}

#[cold]
fn park_panic(payload: Box<dyn Any + Send>) -> Throw {
    PARKED_PANIC.set(Some(payload));
    Cause::Restart.throw()
}

#[inline(always)]
fn suits_compiled_code(frame: Frame) -> bool {
    !frame.has(CHAIN) || frame.code.machine_code.is_resumable.get()
}

#[inline(always)]
fn call_compiled(frame: Frame, pc: Pc) -> usize {
    // SAFETY: an instruction is hooked as compiled only while its sub has framed code, which has
    // this signature and knows its entry point.
    unsafe {
        let function: extern "C" fn(Frame, u64) -> usize =
            std::mem::transmute(frame.code.machine_code.framed.get());
        function(frame, pc.entry.get().into())
    }
}

#[inline(always)]
fn status(result: Res<Pc>, tag: usize) -> usize {
    match result {
        Ok(next) => next.address() | tag,
        Err(thrown) => {
            park(thrown);
            THROWN
        }
    }
}

/// Has the interpreter run one instruction of the running frame, whose registers are written
/// back. If that calls compiled code, runs that too. Compiled code goes on only if the status is
/// an instruction that it expects, in the same frame.
pub extern "C" fn run_framed(vm: &Vm, frame: Frame, pc: Pc) -> usize {
    let deoptimizations = vm.deoptimizations.get();
    let result = catch_panic(|| (forms::description(pc.form.get()).step)(vm, frame, pc));
    let callee = vm.frame();
    let status = match result {
        Ok(next)
            if next.dispatch.get() == Form::COMPILED
                && callee.caller() == Some(frame)
                // A loop of tail calls would fill the native stack, which each collection scans.
                && pc.destination != Destination::Caller
                && !vm.heap.requests().any()
                && suits_compiled_code(callee)
                && !vm.heap.stack_is_low() =>
        {
            call_compiled(callee, next)
        }
        result => status(result, 0),
    };
    let is_outdated =
        vm.deoptimizations.get() != deoptimizations || vm.heap.requests().any_for_interpreter();
    if is_outdated && status != THROWN { status | EXITED } else { status }
}
