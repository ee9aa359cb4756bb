//! Tasks that stop below native code, such as in an override or in the sub that `sort` calls.
//!
//! Such a task leaves its nested loop on the native stack, and the others run in that loop as
//! guests. Any task can run in any loop. Only leaving one takes turns: a task whose native call
//! ends while another's lies above it is *buried* until that one has ended too.

use super::Scheduler;
use super::fiber::{FiberRef, KILLED, State, Suspension};
use crate::Vm;
use crate::code::Pc;
use crate::vm::Ending;
use pmc::heap::Request;
use pmc::prelude::*;
use pmc::types::Exception;
use pmc::{Cause, Severity};
use std::cell::RefCell;

#[derive(Default)]
pub struct Loops {
    /// The stopped tasks that have nested loops, each with its innermost native call.
    owners: RefCell<Vec<(u64, FiberRef)>>,
    /// How many tasks are buried.
    buried: Cell<usize>,
    /// What is ending the program, on its way through every task's loops to the main task.
    abort: Cell<Option<Throw>>,
    need_attention: Cell<bool>,
}

impl Trace for Loops {
    fn trace(&self, tracer: &mut Tracer) {
        self.owners.borrow().iter().for_each(|(_, fiber)| fiber.trace(tracer));
        self.abort.get().and_then(Throw::exception).trace(tracer);
    }
}

impl Loops {
    /// Whether a task may have to run ahead of the queue.
    #[inline(always)]
    pub fn need_attention(&self) -> bool {
        self.need_attention.get()
    }

    fn update(&self) {
        self.need_attention.set(self.buried.get() > 0 || self.abort.get().is_some());
    }

    pub fn abort(&self, thrown: Throw) {
        self.abort.set(Some(thrown.past_handlers()));
        self.update();
    }

    /// Whether a stopped task has nested loops.
    pub fn has_calls(&self, fiber: FiberRef) -> bool {
        !fiber.suspension.get().is_null()
            && self.owners.borrow().iter().any(|owner| owner.1 == fiber)
    }
}

fn exit_status(thrown: Throw) -> Option<i64> {
    let exception = thrown.exception()?.cast::<Exception>()?;
    let is_exit = exception.severity.get() == Severity::Exit as i64;
    if is_exit { Some(exception.exit_code.get()) } else { None }
}

/// Whether it is more than the failure of one task.
fn ends_program(thrown: Throw) -> bool {
    thrown.cause() == Cause::Interrupt || exit_status(thrown).is_some()
}

impl Scheduler {
    /// The task whose native call the innermost loop serves.
    pub(super) fn owner_of_innermost_loop(&self, vm: &Vm) -> FiberRef {
        if vm.owns_innermost_loop() {
            return self.current.get();
        }
        let owners = self.loops.owners.borrow();
        owners.iter().rfind(|owner| owner.0 == vm.innermost_loop()).map_or(self.main, |it| it.1)
    }

    /// That task, if it must run now: it has been waiting to leave, or the program is ending.
    pub(super) fn task_for_innermost_loop(&self, vm: &Vm) -> Option<FiberRef> {
        if !self.loops.need_attention() {
            return None;
        }
        let owner = self.owner_of_innermost_loop(vm);
        if owner.is_in(State::Buried) {
            self.loops.buried.update(|count| count - 1);
            self.loops.update();
        } else if self.loops.abort.get().is_none() {
            return None;
        }
        self.stop_waiting(owner);
        Some(owner)
    }

    pub(super) fn has_task_to_unbury(&self, vm: &Vm) -> bool {
        self.loops.need_attention() && self.owner_of_innermost_loop(vm).is_in(State::Buried)
    }

    #[cold]
    pub(super) fn save_calls(&self, vm: &Vm, fiber: FiberRef) {
        let (suspension, saved) = (vm.create::<Suspension>(), vm.save_calls());
        if let Some(call) = saved.innermost_nested_call() {
            self.loops.owners.borrow_mut().push((call, fiber));
        }
        *suspension.calls.borrow_mut() = saved;
        fiber.suspension.set(suspension.pmc());
    }

    /// The rest of taking up a task that has more than frames, or is not to go on at `pc`.
    #[cold]
    pub(super) fn take_up_calls(&self, vm: &Vm, fiber: FiberRef, pc: Option<Pc>) -> Res<Pc> {
        let mut next = Ok(pc.unwrap_or(Pc::leave()));
        if let Some(suspension) = fiber.suspension.get().cast::<Suspension>() {
            fiber.suspension.clear();
            self.loops.owners.borrow_mut().retain(|owner| owner.1 != fiber);
            let saved = std::mem::take(&mut *suspension.calls.borrow_mut());
            if let Some(ending) = vm.restore_calls(saved) {
                next = ending.map(|()| Pc::leave());
            }
        }
        if let Some(thrown) = self.loops.abort.get() {
            if self.is_main(fiber) {
                self.loops.abort.set(None);
                self.loops.update();
            }
            fiber.deadline.set(0);
            return Err(thrown);
        }
        if fiber.has(KILLED) && next.is_ok() { self.terminate(vm) } else { next }
    }

    /// The innermost loop has stopped with `outcome`. If a guest stopped it, it goes on until its
    /// owner does. Gives the outcome of the owner's call.
    #[inline(never)]
    pub fn end_loop(&self, vm: &Vm, mut outcome: Res<()>) -> Res<()> {
        while !vm.owns_innermost_loop() {
            outcome = vm.executor.run(vm, self.see_guest_off(vm, outcome));
        }
        if self.loops.need_attention() {
            // The loop below may be what a buried task waits for.
            vm.heap.requests().raise(Request::Schedule);
        }
        outcome
    }

    /// Ends or buries the running task, and gives where the next one goes on.
    fn see_guest_off(&self, vm: &Vm, outcome: Res<()>) -> Res<Pc> {
        let fiber = self.current.get();
        let is_nested = vm.is_below_native_code();
        if let Err(thrown) = outcome
            && (ends_program(thrown) || self.is_main(fiber) && !is_nested)
        {
            if let Some(status) = exit_status(thrown) {
                self.pass_exit_on(vm, status);
            }
            self.loops.abort(thrown);
        }
        if is_nested || self.is_main(fiber) {
            fiber.set_state(State::Buried);
            self.loops.buried.update(|count| count + 1);
            self.loops.update();
            return self.switch_leaving(vm, vm.take_ending(outcome));
        }
        vm.forget_calls();
        vm.leave_chain(self.bottom);
        if let Err(thrown) = outcome
            && !ends_program(thrown)
            && let Some(exception) = thrown.exception().and_then(Pmc::cast)
        {
            self.note_failure(vm, fiber, exception);
        }
        self.finish(vm, fiber);
        self.take_up(vm, self.choose(vm))
    }

    /// Leaves the running task, whose innermost native call will end like this when it goes on.
    pub(super) fn switch_leaving(&self, vm: &Vm, ending: Ending) -> Res<Pc> {
        let (fiber, next) = (self.current.get(), self.choose(vm));
        self.put_aside(vm, Pc::leave());
        if fiber.suspension.get().is_null() {
            self.save_calls(vm, fiber);
        }
        if let Some(suspension) = fiber.suspension.get().cast::<Suspension>() {
            suspension.calls.borrow_mut().end_with(ending);
        }
        self.take_up(vm, next)
    }

    /// Runs `work`, which may call PIR, at a moment when no task may stop.
    pub(super) fn without_switching<T>(&self, vm: &Vm, work: impl FnOnce() -> T) -> T {
        let (was_busy, pending) = (self.is_busy.replace(true), vm.pending.take());
        let done = vm.without_unwinding(work);
        self.is_busy.set(was_busy);
        vm.pending.replace(pending);
        done
    }
}
