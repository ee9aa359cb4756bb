//! Leaving compiled code: making the frames that it left out, and learning from the exit.

use super::light::light_results;
use super::{EXITED, THROWN, outcome, sheltered};
use crate::Vm;
use crate::code::{Destination, Pc};
use crate::jit::compiled::{Compiled, Exit, Origin, Reason};
use crate::types::Sub;
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use pmc::heap::RawCell;
use pmc::prelude::*;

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
pub(super) fn finish_unwinding(vm: &Vm, base: Option<ReturnTo>) -> usize {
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
        _ if jit.panic.borrow().is_some() => return THROWN,
        Reason::Failed if jit.thrown.get().is_some_and(|it| it.cause() != pmc::Cause::Restart) => {
            return THROWN;
        }
        Reason::Failed => pc.calls_back.set(true),
        Reason::Guard | Reason::Deliver(..) => pc.count_miss(),
        Reason::Unexplored | Reason::Callee => {}
        Reason::Pause => return outcome(vm, sheltered(vm, || vm.safepoint().map(|()| pc)), EXITED),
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
            outcome(vm, sheltered(vm, || vm.return_results(Args::positional(results))), EXITED)
        }
        Reason::Deliver(..) => {
            let deliver = || vm.deliver(ReturnTo::here(vm), Args::positional(results));
            outcome(vm, sheltered(vm, deliver), EXITED)
        }
        _ => pc.address() | EXITED,
    }
}
