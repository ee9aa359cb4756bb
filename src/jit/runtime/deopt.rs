//! Deoptimisation: making the frames that compiled code left out, and learning from its exit.

use super::rebuild::{Frames, Rebuilder, Spill};
use super::{EXITED, PARKED_THROW, THROWN, catch_panic, is_panic_parked, status};
use crate::Vm;
use crate::code::{Destination, Pc};
use crate::jit::Jit;
use crate::jit::compiled::{Compiled, Exit, FrameOrigin, Reason};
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
    /// The frames that handlers refer to, each with the instruction and the code that made one.
    promised: Vec<(Frame, Pc, *const Compiled)>,
}

/// Makes the frames that an exit describes. `root` is the frame of framed code, which ends
/// the deoptimisation: then this returns its status. Nothing is collected on the way.
pub extern "C" fn leave(
    vm: &Vm,
    jit: &Jit,
    compiled: &Compiled,
    number: usize,
    saved: *const u64,
    spills: *mut Spill,
    root: Option<Frame>,
) -> usize {
    let Some(Exit { reason, cause, snapshot }) =
        compiled.output.get().map(|output| &output.exits[number])
    else {
        unreachable!("code runs only once it is complete")
    };
    // SAFETY: the exit has saved all that it describes.
    let mut values = unsafe { Rebuilder::new(vm, &snapshot.cells, saved, spills) };
    let (mut made, mut frames) = (jit.deoptimization.borrow_mut(), Frames::default());
    if made.cause.is_none() {
        let results = match *reason {
            // SAFETY: the exit has saved results as frameless code returns them.
            Reason::Deliver(kinds, first) => unsafe {
                jit.frameless_results(
                    values.bits(kinds, &mut frames),
                    values.bits(first, &mut frames),
                )
            },
            _ => Values::new(),
        };
        made.cause = Some((compiled, *reason, *cause, results));
    }
    for described in &snapshot.frames {
        let mut cell = |origin| values.bits(origin, &mut frames) as RawCell;
        // SAFETY: what an exit saves as a frame is one, or null.
        let as_frame = |cell| unsafe { std::mem::transmute::<RawCell, Option<Frame>>(cell) };
        let frame = match described.frame {
            FrameOrigin::Real => root,
            FrameOrigin::Scope(scope) => as_frame(cell(scope)),
            FrameOrigin::New { sub, outer } => {
                let frame = Frame::acquire(vm, described.code);
                // SAFETY: what an exit saves as a sub is an object.
                frame.sub.set(unsafe { Pmc::from_raw(cell(sub)) });
                frame.set_outer(as_frame(cell(outer)));
                Some(frame)
            }
        };
        frames.all.push(frame.expect("an activation that had a frame has saved it"));
    }
    for (depth, described) in snapshot.frames.iter().enumerate().rev() {
        let frame = frames.all[depth];
        for &(offset, origin) in &described.registers {
            // SAFETY: the offset is a register of this code, and the bits are of its kind.
            unsafe { frame.write(offset, values.bits(origin, &mut frames)) };
        }
        made.frames.push((frame, described.pc));
    }
    made.promised.extend(frames.promised.iter().map(|it| (it.0, it.1, &raw const *compiled)));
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
        let promised = std::mem::take(&mut made.promised);
        let keep_promises = |frame: Frame| {
            if promised.iter().any(|promise| promise.0 == frame) {
                frame.capture_chain();
            }
        };
        for pair in made.frames.windows(2).rev() {
            let ((callee, _), (frame, pc)) = (pair[0], pair[1]);
            keep_promises(frame);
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
        keep_promises(frame);
        made.frames.clear();
        let (compiled, reason, cause, results) =
            made.cause.take().expect("the innermost exit has set it");
        drop(made);
        vm.frame.set(frame);
        vm.pc.set(pc);
        // A handler that often catches something costs less with a frame.
        for (_, site, compiled) in promised {
            // SAFETY: discarded code is kept as long as compiled code is running.
            self.count_rare_exit(vm, unsafe { &*compiled }, site);
        }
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
