//! The interpreter loop.

use crate::Vm;
use crate::code::{Form, Pc};
use crate::forms::{self, MAX_FORMS, Running, Transfer};
use crate::jit::Jit;
use crate::vm::{Frame, Position};
use pmc::Res;
use pmc::heap::Request;
use seq_macro::seq;

/// Runs from `start` until the native call that this loop serves returns.
pub fn run(vm: &Vm, jit: &Jit, start: Res<Pc>) -> Res<()> {
    let mut outcome = start;
    loop {
        let mut pc = outcome.or_else(|thrown| vm.recover(thrown))?;
        if pc == Pc::leave() {
            return Ok(());
        }
        if vm.heap.requests().any_for_interpreter()
            && let Some(elsewhere) = serve_requests_before(vm, jit, pc).transpose()
        {
            outcome = elsewhere;
            continue;
        }
        let mut frame = vm.frame();
        count(vm, jit, frame, pc);
        let mut form = pc.dispatch.get();
        // This loop goes on while the fast paths apply. Each is inlined in an arm of its own.
        outcome = loop {
            Position { frame, pc } = seq!(FAST in 8..512 {
                match Form(form.0 % MAX_FORMS as u16) {
                    #(Form(FAST) => {
                        let Some(next) = forms::run_in_interpreter::<FAST>(Running { vm, frame, pc }) else {
                            break give_up(vm, frame, pc);
                        };
                        let may_repeat = match const { Transfer::of_form(FAST) } {
                            Transfer::None => false,
                            Transfer::Branch => next.pc.address() <= pc.address(),
                            Transfer::Call => true,
                        };
                        if may_repeat && must_pause(vm, next.pc) {
                            break pause(vm, next.pc);
                        }
                        next
                    })*
                    Form::GENERIC | Form::OVERRIDDEN => break forms::step(vm, frame, pc),
                    Form::BUILD_KEYS => break forms::step_with_keys(vm, frame, pc),
                    Form::LEAVE => return Ok(()),
                    Form::FRESH | Form::STALE => {
                        form = forms::specialize(vm, frame, pc);
                        continue;
                    }
                    Form::OBSERVED => {
                        if let Err(thrown) = observe(vm, jit, frame, pc) {
                            break Err(thrown);
                        }
                        form = pc.form.get();
                        continue;
                    }
                    _ => match jit.enter(vm, frame, pc) {
                        Ok((next, _)) if vm.heap.requests().has(Request::ForgetGuards) => break Ok(next),
                        Ok((next, Form::COMPILED | Form::LEAVE)) => Position { frame: vm.frame(), pc: next },
                        Ok((next, how)) => {
                            (frame, pc, form) = (vm.frame(), next, how);
                            count(vm, jit, frame, pc);
                            continue;
                        }
                        Err(thrown) => break Err(thrown),
                    },
                }
            });
            form = pc.dispatch.get();
        };
    }
}

const _: () = assert!(Form::FIRST_FAST == 8 && MAX_FORMS == 512, "the loop's arms span these");

/// Counts a trip round a loop, or a call. Says whether that is the last before a report, or a
/// request is waiting.
#[inline(always)]
fn must_pause(vm: &Vm, next: Pc) -> bool {
    let left = next.countdown.get().wrapping_sub(1);
    if left == 0 || vm.heap.requests().any() {
        return true;
    }
    next.countdown.set(left);
    false
}

/// The safepoint of a loop or a call that has only fast paths. [`count`] follows it.
#[cold]
#[inline(never)]
fn pause(vm: &Vm, next: Pc) -> Res<Pc> {
    vm.pc.set(next);
    vm.safepoint().map(|()| next)
}

/// Counts an arrival at an instruction that no fast path has led to.
#[inline(always)]
fn count(vm: &Vm, jit: &Jit, frame: Frame, pc: Pc) {
    pc.countdown.update(|left| left.wrapping_sub(1));
    if pc.countdown.get() == 0 {
        jit.report_heat(vm, frame.code, pc);
    }
}

/// Runs an instruction whose fast path has given up.
#[cold]
#[inline(never)]
fn give_up(vm: &Vm, frame: Frame, pc: Pc) -> Res<Pc> {
    (forms::description(pc.form.get()).otherwise)(vm, frame, pc)
}

/// A `destroy` is PIR, which may change anything, so it cannot run at the safepoints that compiled
/// code has. Nor can another task. Gives where to go on, if not at `pc`.
#[cold]
fn serve_requests_before(vm: &Vm, jit: &Jit, pc: Pc) -> Res<Option<Pc>> {
    if vm.heap.requests().has(Request::Sample) {
        vm.heap.requests().clear(Request::Sample);
        if let Some(take_stack) = vm.on_sample.get() {
            take_stack(pc);
        }
    }
    if vm.heap.requests().has(Request::Destroy) {
        vm.pc.set(pc);
        vm.destroy_dead_objects()?;
    }
    if vm.heap.requests().has(Request::Callbacks) {
        vm.pc.set(pc);
        crate::nci::run_queued_callbacks(vm)?;
    }
    if vm.heap.requests().has(Request::ForgetGuards) {
        deoptimize(vm, jit);
    }
    if vm.heap.requests().has(Request::Observe) {
        vm.heap.requests().take(Request::Observe);
        vm.observe_everything();
    }
    if vm.heap.requests().has(Request::Schedule) {
        return vm.scheduler().serve_request(vm, pc);
    }
    Ok(None)
}

/// Drops all that rests on how classes behave, because that has changed.
#[cold]
fn deoptimize(vm: &Vm, jit: &Jit) {
    vm.heap.requests().clear(Request::ForgetGuards);
    vm.deoptimizations.update(|count| count.wrapping_add(1));
    for &code in vm.linked_code.borrow().values() {
        forms::forget_guesses(code);
        jit.discard(code);
    }
}

#[cold]
fn observe(vm: &Vm, jit: &Jit, frame: Frame, pc: Pc) -> Res<()> {
    vm.pc.set(pc);
    vm.observer.get().map_or(Ok(()), |observer| observer(vm, frame, pc))?;
    // The observer may have run PIR.
    if vm.heap.requests().has(Request::ForgetGuards) {
        deoptimize(vm, jit);
    }
    Ok(())
}
