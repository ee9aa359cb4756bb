//! Entering compiled code, and the functions that it calls.
//!
//! The framed form returns an *outcome*: the address of the instruction to go on at, in the
//! running frame; that with [`EXITED`]; or [`THROWN`].

use super::compiled::{Compiled, Exit, Origin, Reason};
use super::emit::DEPTH_MARGIN;
use super::machine::LIGHT_FRAME_SHIFT;
use super::strategy::MAX_LIGHT_VALUES;
use crate::Vm;
use crate::calls::{ReturnTo, Shape};
use crate::code::{Destination, Instruction, Pc};
use crate::interpreter::{self, Quick};
use crate::types::Sub;
use crate::vm::Frame;
use crate::vm::frame::CHAIN;
use pmc::heap::RawCell;
use pmc::prelude::*;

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
        return Err(Throw(vm.jit.thrown.take()));
    }
    // SAFETY: any other outcome is the address of an instruction.
    let next = Pc::of(unsafe { &*((outcome & !EXITED) as *const Instruction) });
    Ok((next, if outcome & EXITED == 0 { next.quick.get() } else { next.plain.get() }))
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
            vm.jit.thrown.set(thrown.0);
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
    let result = interpreter::run_one(vm, frame, pc, quick);
    let callee = vm.frame();
    let outcome = match result {
        Ok(next)
            if next.quick.get() == Quick::Compiled
                && callee.caller() == Some(frame)
                && !vm.heap.wants_collection().get()
                && suits_compiled_code(callee)
                && !vm.heap.stack_is_low() =>
        {
            call_compiled(callee, next)
        }
        result => outcome(vm, result, 0),
    };
    if vm.jit.generation.get() == generation || outcome == THROWN {
        outcome
    } else {
        outcome | EXITED
    }
}

/// Makes sure that the free run for cells of this size is not empty.
pub extern "C" fn refill(vm: &Vm, bytes: usize) {
    vm.heap.ensure_free_run(bytes);
}

/// The write barrier, for a cell that is old.
pub extern "C" fn remember(cell: RawCell) {
    // SAFETY: compiled code passes the cell that it has just stored into.
    unsafe { pmc::heap::write_barrier(cell) }
}

/// The frames that exiting light functions have made so far, innermost first.
#[derive(Default)]
pub struct Unwinding {
    frames: Vec<(Frame, Pc)>,
    /// Why the innermost exited, and the results that it is to deliver.
    cause: Option<(*const Compiled, Reason, Values)>,
}

/// Makes the frames that an exit describes. `root` is the frame of a framed form, which ends the
/// unwinding: then this returns the outcome. Nothing is collected on the way.
pub extern "C" fn leave(
    vm: &Vm,
    compiled: &Compiled,
    number: usize,
    saved: *mut u64,
    root: Option<Frame>,
) -> usize {
    let Some(Exit { reason, frames }) = compiled.output.get().map(|output| &output.exits[number])
    else {
        unreachable!("code runs only once it is complete")
    };
    let mut allocated = Vec::new();
    let mut bits = |origin| match origin {
        Origin::Constant(bits) => bits,
        // SAFETY: the exit has saved a word at each index that it names.
        Origin::Saved(index) => unsafe { *saved.add(index) },
        // SAFETY: as above. The box takes the number's place, so that registers can share it.
        Origin::Box(kind, index) => unsafe {
            let place = saved.add(index);
            if !allocated.contains(&index) {
                allocated.push(index);
                let boxed = if kind == Kind::Int {
                    vm.new_integer(*place as i64)
                } else {
                    vm.new_float(f64::from_bits(*place))
                };
                *place = boxed.raw() as u64;
            }
            *place
        },
    };
    let mut unwinding = vm.jit.unwinding.borrow_mut();
    if unwinding.cause.is_none() {
        let results = match *reason {
            // SAFETY: the exit has saved results as a light form returns them.
            Reason::Deliver(shape, first) => unsafe { light_results(vm, bits(shape), bits(first)) },
            _ => Values::new(),
        };
        unwinding.cause = Some((compiled, *reason, results));
    }
    for described in frames.iter().rev() {
        let frame = match (described.sub, root) {
            (None, Some(root)) => root,
            (sub, _) => {
                let frame = Frame::acquire(vm, described.code);
                // SAFETY: what an exit saves as a sub is an object.
                frame.sub.set(unsafe { Pmc::from_raw(sub.map_or(0, &mut bits) as RawCell) });
                frame.set_outer(
                    frame.sub.get().cast::<Sub>().and_then(|sub| sub.outer_frame.get().0),
                );
                frame
            }
        };
        for &(offset, origin) in &described.registers {
            // SAFETY: the offset is a register of this code, and the bits are of its kind.
            unsafe { frame.write(offset, bits(origin)) };
        }
        unwinding.frames.push((frame, described.pc));
    }
    drop(unwinding);
    if root.is_some() { finish_unwinding(vm, None) } else { 0 }
}

/// Links the frames that exits have made, below `base` if no real frame is among them.
fn finish_unwinding(vm: &Vm, base: Option<ReturnTo>) -> usize {
    let mut unwinding = vm.jit.unwinding.borrow_mut();
    base.zip(unwinding.frames.last()).inspect(|(base, (outermost, _))| base.attach(*outermost));
    for pair in unwinding.frames.windows(2).rev() {
        let ((callee, _), (frame, pc)) = (pair[0], pair[1]);
        match ReturnTo::of(frame).filter(|_| pc.destination == Destination::Caller) {
            Some(beyond_tail_call) => {
                beyond_tail_call.attach(callee);
                frame.retire();
            }
            None => ReturnTo { frame, pc, native_call: 0 }.attach(callee),
        }
    }
    let (frame, pc) = unwinding.frames[0];
    unwinding.frames.clear();
    let Some((compiled, reason, results)) = unwinding.cause.take() else {
        unreachable!("it was set above")
    };
    drop(unwinding);
    vm.frame.set(frame);
    vm.pc.set(pc);
    // SAFETY: discarded code is kept as long as compiled code is running.
    carry_on(vm, unsafe { &*compiled }, reason, &results)
}

/// Learns from an exit whose frames are in place.
fn carry_on(vm: &Vm, compiled: &Compiled, reason: Reason, results: &[Value]) -> usize {
    let (jit, pc) = (&vm.jit, vm.pc.get());
    match reason {
        Reason::Failed if !jit.thrown.get().is_null() => return THROWN,
        Reason::Failed => pc.calls_back.set(true),
        Reason::Guard | Reason::Deliver(..) => pc.count_miss(),
        Reason::Unexplored | Reason::Callee => {}
        Reason::Pause => return outcome(vm, vm.safepoint().map(|()| pc), EXITED),
        Reason::Epoch => {
            if compiled
                .output
                .get()
                .is_some_and(|output| output.assumptions.iter().all(|holds| holds(vm)))
            {
                compiled.epoch.set(vm.epoch().get());
            } else {
                jit.replace(vm, compiled);
            }
            return pc.address() | EXITED;
        }
    }
    jit.count_bailout(vm, compiled);
    match reason {
        Reason::Deliver(..) if pc.destination == Destination::Caller => {
            outcome(vm, vm.return_results(Args::positional(results)), EXITED)
        }
        Reason::Deliver(..) => {
            outcome(vm, vm.deliver(ReturnTo::here(vm), Args::positional(results)), EXITED)
        }
        _ => pc.address() | EXITED,
    }
}

/// A blank instance of a class whose skeleton is more than a few zeros.
pub extern "C" fn allocate(vm: &Vm, class: Pmc) -> Pmc {
    class.as_class().map_or(Pmc::NULL, |class| class.allocate(vm))
}

/// Makes room for one more element. Returns 1 if there is none to be had.
pub extern "C" fn grow_array(vm: &Vm, array: Pmc, is_traced: u64) -> u64 {
    let items = array.raw().wrapping_add(1);
    // SAFETY: the object starts with a list of 8-byte elements, references if `is_traced`.
    let grown = unsafe {
        match is_traced {
            0 => (*items.cast::<List<i64>>()).reserve(vm, 1),
            _ => (*items.cast::<List<Pmc>>()).reserve(vm, 1),
        }
    };
    grown.is_err().into()
}

pub extern "C" fn strings_equal(_: &Vm, left: Str, right: Str) -> u64 {
    (left == right).into()
}

pub extern "C" fn is_namespace(_: &Vm, value: Pmc) -> u64 {
    value.is::<pmc::types::NameSpace>().into()
}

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
    let gate = code.jit.gate.get_or_init(|| super::emit::compile_gate(vm, code));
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
unsafe fn light_results(vm: &Vm, shape: u64, first: u64) -> Values {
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
