//! Starting, ending and killing tasks, and what they say to each other.

use super::Scheduler;
use super::fiber::{DEADLOCKED, FAILED_UNSEEN, FiberRef, KILLED, NOT_PREEMPTIBLE, State};
use super::types::{EventHandler, SchedulerMessage, Task, is_callable};
use super::waiting::Manner;
use crate::Vm;
use crate::code::Pc;
use pmc::heap::Request;
use pmc::prelude::*;
use pmc::types::Exception;
use pmc::{Entry, Override};
use std::sync::atomic::Ordering::Relaxed;

impl Scheduler {
    #[inline]
    pub(super) fn as_task(&self, object: Pmc) -> Option<Ref<Task>> {
        object.exactly(self.task_class).or_else(|| object.cast())
    }

    #[inline(always)]
    pub(super) fn fiber_of(&self, vm: &Vm, task: Ref<Task>) -> FiberRef {
        self.as_fiber(task.fiber.get()).unwrap_or_else(|| {
            let fiber = FiberRef::new(vm, self.fiber_class, task.pmc());
            task.fiber.set(fiber.pmc());
            fiber
        })
    }

    pub(super) fn new_task(&self, vm: &Vm, code: Pmc, data: Pmc) -> Ref<Task> {
        let task = self.task_class.create(vm);
        Task::init(task, vm);
        task.code.set(code);
        task.data.set(data);
        task
    }

    /// The task that scheduling an object runs. An event that nothing handles has none.
    #[inline(always)]
    pub(super) fn task_for(&self, vm: &Vm, object: Pmc) -> Res<Option<Ref<Task>>> {
        self.as_task(object).map_or_else(|| self.new_task_for(vm, object), |task| Ok(Some(task)))
    }

    fn new_task_for(&self, vm: &Vm, object: Pmc) -> Res<Option<Ref<Task>>> {
        if object.is::<SchedulerMessage>() {
            let handlers = Rooted::<Pmc>::from_slice(&self.event_handlers.borrow());
            for &handler in handlers.iter().rev() {
                let answer = vm.call_method(handler, "can_handle", &[object.into()])?;
                if answer.first().map_or(Ok(false), |answer| answer.to_bool(vm))? {
                    return Ok(Some(self.new_task(vm, EventHandler::callee(vm, handler), object)));
                }
            }
            return Ok(None);
        }
        if is_callable(vm, object) {
            return Ok(Some(self.new_task(vm, object, Pmc::NULL)));
        }
        Err(vm.error(ErrorKind::InvalidOperation, "Can only schedule Tasks and Subs"))
    }

    pub fn add_event_handler(&self, vm: &Vm, handler: Pmc) -> Res<()> {
        vm.require_method(handler, vm.intern("can_handle"))?;
        self.event_handlers.borrow_mut().push(handler);
        Ok(())
    }

    /// Queues a task on this thread.
    pub fn schedule_local(&self, vm: &Vm, object: Pmc) -> Res<()> {
        let Some(task) = self.task_for(vm, object)? else { return Ok(()) };
        let fiber = self.fiber_of(vm, task);
        if fiber.is_in(State::Held) || self.prepare_to_run(vm, fiber)? {
            fiber.remote.clear();
            self.enqueue(vm, fiber);
        }
        Ok(())
    }

    /// Forgets any earlier run. Says whether it is to run at all.
    #[inline(always)]
    pub(super) fn prepare_to_run(&self, vm: &Vm, fiber: FiberRef) -> Res<bool> {
        if fiber.is_active() {
            return Err(vm.error(ErrorKind::InvalidOperation, "The task is already scheduled"));
        }
        if !fiber.failure.get().is_null() {
            fiber.failure.clear();
            fiber.set_flag(FAILED_UNSEEN, false);
        }
        Ok(!fiber.has(KILLED))
    }

    /// Calls the code of the task that has just become the running one.
    pub(super) fn start(&self, vm: &Vm, fiber: FiberRef) -> Res<Pc> {
        vm.leave_chain(self.bottom);
        let object = fiber.task.get();
        let invoke = |class: Class| class.find_override(Override::of(Entry::invoke));
        let of_subclass = || object.cast().filter(|_| object.class().and_then(invoke).is_none());
        match object.exactly(self.task_class).or_else(of_subclass) {
            None => vm.start_chain(object, &[]),
            Some(task) if task.code.get().is_null() => {
                Err(vm.error(ErrorKind::InvalidOperation, "The task has no code"))
            }
            Some(task) => vm.start_chain(task.code.get(), &[task.data.get().into()]),
        }
    }

    /// Reports the exception that has ended a task, and keeps it for `wait`.
    #[cold]
    pub(super) fn note_failure(&self, vm: &Vm, fiber: FiberRef, exception: Ref<Exception>) {
        fiber.failure.set(exception.pmc());
        fiber.set_flag(FAILED_UNSEEN, true);
        self.unseen_failures.borrow().fetch_add(1, Relaxed);
        self.without_switching(vm, || {
            let (message, backtrace) = vm.describe_exception(exception);
            vm.io.write_error(vm, &format!("Uncaught in a task: {message}\n{backtrace}"));
        });
    }

    /// Ends a task that has no native call in progress.
    #[inline]
    pub(super) fn finish(&self, vm: &Vm, fiber: FiberRef) {
        self.stop_waiting(fiber);
        fiber.set_state(State::Finished);
        fiber.set_flag(NOT_PREEMPTIBLE | DEADLOCKED, false);
        fiber.deadline.set(0);
        fiber.frame.clear();
        fiber.suspension.clear();
        self.note_end(fiber);
        while let Some(waiter) = fiber.waiters.shift() {
            match self.as_fiber(waiter) {
                Some(waiter) => self.wake(vm, waiter),
                None => self.report_end(vm, fiber, waiter),
            }
        }
    }

    /// Ends a task for good. No handler of its own runs.
    pub(super) fn kill(&self, vm: &Vm, fiber: FiberRef) {
        fiber.set_flag(KILLED, true);
        if fiber.is_in(State::Away) {
            self.kill_afar(vm, fiber);
        } else if self.is_current(fiber) && fiber.is_active() {
            vm.heap.requests().raise(Request::Schedule);
            self.wake(vm, fiber);
        } else if !self.is_main(fiber) && !self.loops.has_calls(fiber) {
            self.finish(vm, fiber);
        } else if fiber.is_in(State::Held) {
            self.enqueue(vm, fiber);
        } else {
            // Only running it can unwind its native calls.
            self.wake(vm, fiber);
        }
    }

    /// Ends the running task.
    pub fn terminate(&self, vm: &Vm) -> Res<Pc> {
        // The main task serves the host's next call too.
        if self.is_main(self.current.get()) {
            self.main.set_flag(KILLED, false);
            self.main.deadline.set(0);
        }
        vm.end_outermost_call()
    }

    /// Waits for a task's end, and throws what it died of.
    pub fn wait(&self, vm: &Vm, object: Pmc) -> Res<()> {
        let not_task =
            || vm.error(ErrorKind::InvalidOperation, "Argument to wait op must be a Task");
        let fiber = self.fiber_of(vm, self.as_task(object).ok_or_else(not_task)?);
        if fiber.is_in(State::Away) {
            self.watch_from_afar(vm, fiber);
        }
        if !fiber.is_in(State::Finished) {
            if self.is_current(fiber) {
                let message = "Deadlock: a task cannot wait for itself";
                return Err(vm.error(ErrorKind::InvalidOperation, message));
            }
            fiber.waiters.push(vm, self.current.get().pmc())?;
            return Err(self.block_op(vm, State::Blocked));
        }
        self.see_failure(fiber).non_null().map_or(Ok(()), |failure| Err(Throw::new(failure)))
    }

    /// The exception that ended it, which is then no longer the program's failure.
    pub(super) fn see_failure(&self, fiber: FiberRef) -> Pmc {
        if fiber.take_flag(FAILED_UNSEEN) {
            _ = self
                .unseen_failures
                .borrow()
                .fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        }
        fiber.failure.get()
    }

    #[inline]
    pub(super) fn send(&self, vm: &Vm, fiber: FiberRef, message: Pmc) -> Res<()> {
        if fiber.is_in(State::Away) {
            return self.send_afar(vm, fiber, message);
        }
        // One that has ended in any other way can be scheduled again.
        if !fiber.has(KILLED) {
            fiber.add_message(vm, message)?;
        }
        if fiber.is_in(State::Receiving) {
            self.enqueue(vm, fiber);
        }
        Ok(())
    }

    #[inline]
    pub fn receive(&self, vm: &Vm) -> Res<Pmc> {
        self.current.get().take_message().ok_or_else(|| self.block_op(vm, State::Receiving))
    }

    /// Ends a program whose main sub has ended with `outcome`. If that is no failure, the other
    /// tasks first run for as long as any can.
    pub fn end_program(&self, vm: &Vm, outcome: Res<()>) -> Res<()> {
        // A host's function may run a program from within another, whose tasks these are.
        if !vm.is_idle() {
            return outcome;
        }
        self.set_ending(true);
        let outcome = outcome.and_then(|()| self.run_until_stuck(vm));
        self.stop_threads(vm);
        self.set_ending(false);
        self.kill_all(vm);
        let message = match self.unseen_failures.borrow().swap(0, Relaxed) {
            0 => return outcome,
            1 => "A task has failed, and nothing waited for it".into(),
            count => format!("{count} tasks have failed, and nothing waited for them"),
        };
        outcome.and_then(|()| Err(vm.error(ErrorKind::InvalidOperation, message)))
    }

    fn set_ending(&self, is_ending: bool) {
        self.is_ending.set(is_ending);
        if let Some(threads) = self.threads.get() {
            threads.set_ending(is_ending);
        }
    }

    /// Runs the other tasks until none can go on.
    pub fn run_until_stuck(&self, vm: &Vm) -> Res<()> {
        while !self.main.take_flag(DEADLOCKED) {
            self.block(vm, State::Blocked, Manner::InPlace)?;
        }
        Ok(())
    }

    fn kill_all(&self, vm: &Vm) {
        self.stop_waiting(self.main);
        self.waits.cancel_timers();
        self.waits.tasks().into_iter().for_each(|fiber| self.wake(vm, fiber));
        while let Some(fiber) = self.dequeue() {
            self.kill(vm, fiber);
        }
    }
}
