//! The queue of tasks that can run, and the switch from one to the next.

use super::callbacks::Callbacks;
use super::fiber::{Fiber, FiberRef, KILLED, State, Suspension, WAITS_OUTSIDE};
use super::loops::Loops;
use super::output::Backlog;
use super::preemption::Turns;
use super::threads::Threads;
use super::types::Task;
use super::waiting::Waits;
use crate::Vm;
use crate::code::Pc;
use crate::vm::{Frame, Position, TASK_CALL};
use pmc::ClassOf;
use pmc::prelude::*;
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub struct Scheduler {
    pub(super) fiber_class: ClassOf<Fiber>,
    pub(super) task_class: ClassOf<Task>,
    /// The task that the host's calls run in.
    pub(super) main: FiberRef,
    /// The outermost of those calls, while another task runs.
    pub(super) main_call: Cell<u64>,
    pub(super) current: Cell<FiberRef>,
    /// That fiber's address, for a worker's console.
    pub(super) running: Rc<Cell<usize>>,
    pub(super) bottom: Position,
    /// It may hold tasks that have been killed since.
    queue: RefCell<VecDeque<FiberRef>>,
    /// How many at its end may be young.
    recently_queued: Cell<usize>,
    collections: Cell<i64>,
    /// Whether the scheduler itself is calling PIR, which then cannot wait.
    pub(super) is_busy: Cell<bool>,
    /// Whether the main sub has returned, and the other tasks are having their last turns.
    pub(super) is_ending: Cell<bool>,
    pub(super) last_id: Cell<i64>,
    /// How many tasks of any thread have failed with no `wait` to say so.
    pub(super) unseen_failures: RefCell<Arc<AtomicUsize>>,
    /// What `addhandler` has been given.
    pub(super) event_handlers: RefCell<Rooted<Pmc>>,
    /// The tasks that have started, if there is a debugger.
    pub(super) started: RefCell<Rooted<FiberRef>>,
    pub(super) waits: Waits,
    pub(super) loops: Loops,
    pub(super) turns: Turns,
    pub(super) backlog: Backlog,
    pub(super) callbacks: Callbacks,
    pub(super) threads: OnceCell<Box<Threads>>,
}

impl Trace for Scheduler {
    fn trace(&self, tracer: &mut Tracer) {
        self.collections.update(|count| count + 1);
        (self.main, self.current.get()).trace(tracer);
        self.bottom.frame.trace(tracer);
        self.loops.trace(tracer);
        if let Some(threads) = self.threads.get() {
            threads.trace(tracer);
        }
        let queue = self.queue.borrow();
        if tracer.is_minor() {
            queue.iter().rev().take(self.recently_queued.take()).for_each(|it| it.trace(tracer));
        } else {
            queue.iter().for_each(|fiber| fiber.trace(tracer));
            self.waits.trace(tracer);
        }
    }
}

impl Scheduler {
    #[cold]
    pub(super) fn new(vm: &Vm) -> Scheduler {
        let (fiber_class, task_class) = (vm.define::<Fiber>(), vm.define_once::<Task>());
        vm.define::<Suspension>();
        let task = task_class.create(vm);
        let main = FiberRef::new(vm, fiber_class, task.pmc());
        task.fiber.set(main.pmc());
        main.set_state(State::Running);
        Scheduler {
            fiber_class,
            task_class,
            main,
            main_call: Cell::new(0),
            current: Cell::new(main),
            running: Rc::default(),
            bottom: vm.bottom_position(),
            queue: RefCell::default(),
            recently_queued: Cell::new(0),
            collections: Cell::new(0),
            is_busy: Cell::new(false),
            is_ending: Cell::new(false),
            last_id: Cell::new(0),
            unseen_failures: RefCell::default(),
            event_handlers: RefCell::default(),
            started: RefCell::default(),
            waits: Waits::default(),
            loops: Loops::default(),
            turns: Turns::default(),
            backlog: Backlog::default(),
            callbacks: Callbacks::default(),
            threads: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub(super) fn as_fiber(&self, object: Pmc) -> Option<FiberRef> {
        FiberRef::of(object, self.fiber_class)
    }

    pub fn current_task(&self) -> Pmc {
        self.current.get().task.get()
    }

    /// What [`Scheduler::has_stopped_in`] knows the running task by.
    #[inline(always)]
    pub fn current_fiber(&self) -> Pmc {
        self.current.get().pmc()
    }

    /// Whether a task is to go on in `frame`, or in a sub that it has called. Null is the main task.
    pub fn has_stopped_in(&self, fiber: Pmc, frame: Frame) -> bool {
        let top = self.as_fiber(fiber).unwrap_or(self.main).frame.get().0;
        top.is_some_and(|top| top.chain().any(|stopped| stopped == frame))
    }

    #[inline(always)]
    pub(super) fn is_main(&self, fiber: FiberRef) -> bool {
        fiber == self.main
    }

    #[inline(always)]
    pub(super) fn is_current(&self, fiber: FiberRef) -> bool {
        fiber == self.current.get()
    }

    #[inline(always)]
    pub(super) fn has_ready_tasks(&self) -> bool {
        !self.queue.borrow().is_empty()
    }

    pub(super) fn ready_tasks(&self) -> Rooted<FiberRef> {
        self.queue.borrow().iter().filter(|fiber| fiber.is_in(State::Ready)).copied().collect()
    }

    /// Puts it at the end of the queue.
    #[inline(always)]
    pub(super) fn enqueue(&self, vm: &Vm, fiber: FiberRef) {
        fiber.set_state(State::Ready);
        self.queue.borrow_mut().push_back(fiber);
        self.recently_queued.update(|count| count + 1);
        self.turns.keep_time(vm);
    }

    /// Moves the latest in the queue to its front.
    pub(super) fn promote_latest(&self) {
        let mut queue = self.queue.borrow_mut();
        if !queue.is_empty() {
            queue.rotate_right(1);
            self.recently_queued.set(queue.len());
        }
    }

    #[inline(always)]
    pub(super) fn dequeue(&self) -> Option<FiberRef> {
        let mut queue = self.queue.borrow_mut();
        std::iter::from_fn(|| queue.pop_front()).find(|fiber| fiber.is_in(State::Ready))
    }

    /// Lets it run again, if it is waiting.
    #[inline]
    pub(super) fn wake(&self, vm: &Vm, fiber: FiberRef) {
        if fiber.is_in(State::Blocked) || fiber.is_in(State::Receiving) {
            self.stop_waiting(fiber);
            self.enqueue(vm, fiber);
        }
    }

    #[inline(always)]
    pub(super) fn stop_waiting(&self, fiber: FiberRef) {
        if fiber.take_flag(WAITS_OUTSIDE) {
            self.waits.forget(fiber);
        }
    }

    /// Sends the running task to the end of the queue. It will go on at `next`.
    #[inline(always)]
    pub fn pass(&self, vm: &Vm, next: Pc) -> Res<Pc> {
        if self.is_busy.get() {
            return Ok(next);
        }
        if !self.has_ready_tasks() {
            // It may be passing in a loop until a timer or a socket has done something.
            self.look_outside(vm)?;
        }
        self.enqueue(vm, self.current.get());
        self.switch(vm, next)
    }

    /// Leaves the running task, whose state says why, for the next that can run. It will go on at
    /// `pc`. Gives where the running loop goes on.
    #[inline(always)]
    pub fn switch(&self, vm: &Vm, pc: Pc) -> Res<Pc> {
        let next = self.choose(vm);
        self.put_aside(vm, pc);
        self.take_up(vm, next)
    }

    /// The task to run next. It waits for one if need be.
    #[inline(always)]
    pub(super) fn choose(&self, vm: &Vm) -> FiberRef {
        if !self.loops.need_attention()
            && let Some(fiber) = self.dequeue()
        {
            return fiber;
        }
        self.choose_slowly(vm)
    }

    #[inline(never)]
    fn choose_slowly(&self, vm: &Vm) -> FiberRef {
        loop {
            if let Some(fiber) = self.task_for_innermost_loop(vm).or_else(|| self.dequeue()) {
                // Its turn must end for whatever the others wait for.
                if self.expects_outside() {
                    self.turns.keep_time(vm);
                }
                return fiber;
            }
            if let Err(thrown) = self.idle(vm) {
                self.loops.abort(thrown);
            }
        }
    }

    #[inline(always)]
    pub(super) fn put_aside(&self, vm: &Vm, pc: Pc) {
        let fiber = self.current.get();
        let (frame, address) = vm.suspend_chain(pc);
        fiber.set_frame(frame);
        fiber.address.set(address);
        fiber.collections.set(self.collections.get());
        if self.is_main(fiber) {
            self.main_call.set(vm.outermost_call());
        }
        if !vm.has_only_frames() {
            self.save_calls(vm, fiber);
        }
    }

    #[inline(always)]
    pub(super) fn take_up(&self, vm: &Vm, fiber: FiberRef) -> Res<Pc> {
        self.current.set(fiber);
        self.running.set(fiber.key());
        fiber.set_state(State::Running);
        self.turns.begin();
        vm.set_outermost_call(if self.is_main(fiber) { self.main_call.get() } else { TASK_CALL });
        let Some(frame) = fiber.frame.get().0 else {
            if vm.debugger.get().is_some() {
                self.keep_for_debugger(fiber);
            }
            return self.start(vm, fiber);
        };
        fiber.frame.clear();
        let has_aged = fiber.collections.get() != self.collections.get();
        let pc = vm.resume_chain(frame, fiber.address.get(), has_aged);
        match pc {
            Some(pc)
                if fiber.suspension.get().is_null()
                    && !fiber.has(KILLED)
                    && !self.loops.need_attention() =>
            {
                Ok(pc)
            }
            _ => self.take_up_calls(vm, fiber, pc),
        }
    }
}
