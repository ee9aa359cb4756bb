//! Deoptimisation: making the frames that compiled code left out, and learning from its exit.

use super::helpers::{SpilledBox, new_box, unspill};
use super::{EXITED, PARKED_THROW, THROWN, catch_panic, is_panic_parked, status};
use crate::Vm;
use crate::code::{Destination, Pc};
use crate::jit::Jit;
use crate::jit::compiled::{Compiled, Exit, Origin, Reason};
use crate::types::Sub;
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use pmc::heap::RawCell;
use pmc::prelude::*;

/// The frames that exiting frameless functions have made so far, innermost first.
#[derive(Default)]
pub struct Deoptimization {
    frames: Vec<(Frame, Pc)>,
    /// Why the innermost exited, for which instruction, and the results that it is to deliver.
    cause: Option<(*const Compiled, Reason, Pc, Values)>,
}

/// Makes the frames that an exit describes. `root` is the frame of framed code, which ends
/// the deoptimisation: then this returns its status. Nothing is collected on the way.
pub extern "C" fn leave(
    vm: &Vm,
    jit: &Jit,
    compiled: &Compiled,
    number: usize,
    saved: *mut u64,
    spilled: *mut SpilledBox,
    root: Option<Frame>,
) -> usize {
    let Some(Exit { reason, cause, frames }) =
        compiled.output.get().map(|output| &output.exits[number])
    else {
        unreachable!("code runs only once it is complete")
    };
    let mut allocated = Vec::new();
    let mut bits = |origin| match origin {
        Origin::Constant(bits) => bits,
        Origin::Spilled(Kind::Pmc, place) => {
            // SAFETY: the code has filled this place, and nothing else refers to it.
            unspill(vm, unsafe { &mut *spilled.add(place) }) as u64
        }
        // SAFETY: as above.
        Origin::Spilled(_, place) => unsafe { *spilled.add(place).cast() },
        // SAFETY: the exit has saved a word at each index that it names.
        Origin::Saved(index) => unsafe { *saved.add(index) },
        // SAFETY: as above. The box takes the number's place, so that registers can share it.
        Origin::Box(kind, index) => unsafe {
            let place = saved.add(index);
            if !allocated.contains(&index) {
                allocated.push(index);
                *place = new_box(vm, kind, *place).raw() as u64;
            }
            *place
        },
    };
    let mut made = jit.deoptimization.borrow_mut();
    if made.cause.is_none() {
        let results = match *reason {
            // SAFETY: the exit has saved results as frameless code returns them.
            Reason::Deliver(kinds, first) => unsafe {
                jit.frameless_results(bits(kinds), bits(first))
            },
            _ => Values::new(),
        };
        made.cause = Some((compiled, *reason, *cause, results));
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
        made.frames.push((frame, described.pc));
    }
    drop(made);
    if root.is_some() { jit.link_frames(vm, None) } else { 0 }
}

impl Jit {
    /// Links the frames that exits have made, above `base` if no real frame is among them.
    pub(super) fn link_frames(&self, vm: &Vm, base: Option<ReturnTo>) -> usize {
        let mut made = self.deoptimization.borrow_mut();
        if let (Some(base), Some(&(outermost, _))) = (base, made.frames.last()) {
            base.attach(outermost);
        }
        for pair in made.frames.windows(2).rev() {
            let ((callee, _), (frame, pc)) = (pair[0], pair[1]);
            match ReturnTo::of(frame).filter(|_| pc.destination == Destination::Caller) {
                Some(beyond) => {
                    let to = ReturnTo { tail_caller: Some(frame), ..beyond };
                    to.for_callee(vm, callee.code).attach(callee);
                    frame.end_tail_call(vm, callee);
                }
                None => ReturnTo::call_at(frame, pc).attach(callee),
            }
        }
        let (frame, pc) = made.frames[0];
        made.frames.clear();
        let (compiled, reason, cause, results) =
            made.cause.take().expect("the innermost exit has set it");
        drop(made);
        vm.frame.set(frame);
        vm.pc.set(pc);
        // SAFETY: discarded code is kept as long as compiled code is running.
        self.carry_on(vm, unsafe { &*compiled }, reason, cause, &results)
    }

    /// Learns from an exit whose frames are in place.
    fn carry_on(
        &self,
        vm: &Vm,
        compiled: &Compiled,
        reason: Reason,
        cause: Pc,
        results: &[Value],
    ) -> usize {
        let pc = vm.pc.get();
        let has_thrown = || PARKED_THROW.get().is_some_and(|it| it.cause() != pmc::Cause::Restart);
        match reason {
            _ if is_panic_parked() => return THROWN,
            Reason::Failed if has_thrown() => return THROWN,
            Reason::Failed => pc.calls_back.set(true),
            Reason::Guard | Reason::Deliver(..) => cause.count_miss(),
            Reason::Unexplored | Reason::Callee => {}
            Reason::Rare => {
                self.count_rare_exit(vm, compiled, cause);
                return pc.address() | EXITED;
            }
            Reason::Pause => return status(catch_panic(|| vm.safepoint().map(|()| pc)), EXITED),
            Reason::Epoch => {
                let mut assumptions =
                    compiled.output.get().into_iter().flat_map(|it| &it.assumptions);
                if assumptions.all(|holds| holds(vm)) {
                    compiled.epoch.set(vm.epoch().get());
                } else {
                    self.replace(vm, compiled);
                }
                return pc.address() | EXITED;
            }
        }
        self.count_bailout(vm, compiled);
        if !matches!(reason, Reason::Deliver(..)) {
            return pc.address() | EXITED;
        }
        let deliver = || match pc.destination {
            Destination::Caller => vm.return_results(Args::positional(results)),
            _ => vm.deliver(ReturnTo::here(vm), Args::positional(results)),
        };
        status(catch_panic(deliver), EXITED)
    }
}
