//! Blocking a task, and the two things outside the program that wake one: times and descriptors.
//!
//! Whatever blocks looks again when it wakes, so a task may be woken for no reason.

use super::Scheduler;
use super::fiber::{DEADLOCKED, FiberRef, State, WAITS_OUTSIDE};
use super::types::Timer;
use crate::Vm;
use crate::os::poller::{Poller, Readiness, WRITE, Waker};
use crate::os::stream::Descriptor;
use crate::vm::Ending;
use crate::vm::io::system_calls::checked;
use hashbrown::HashMap;
use pmc::Cause;
use pmc::heap::Request;
use pmc::prelude::*;
use smallvec::SmallVec;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// How a task waits.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// The op has changed nothing yet, so it can give up and run again when the task wakes. That
    /// keeps nothing on the native stack. If native code made the call, it waits in place.
    Restart,
    /// In a nested loop, which returns when the task wakes.
    InPlace,
}

/// A time on the monotonic clock, in nanoseconds. From the start on, it is above 0.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub struct Deadline(pub(super) i64);

impl Deadline {
    pub const NEVER: Deadline = Deadline(i64::MAX);

    pub fn now() -> Deadline {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Deadline(START.elapsed().as_nanos() as i64 + 1)
    }

    /// A negative or undefined number of seconds counts as none.
    pub fn plus(self, seconds: f64) -> Deadline {
        Deadline(self.0.saturating_add((seconds.max(0.0) * 1e9).ceil() as i64))
    }

    /// The moment of a time of day. Times keep their order, and one that has passed is due at once.
    pub fn at(time: f64, time_now: f64) -> Deadline {
        Deadline(Deadline::now().0.saturating_add(((time - time_now) * 1e9).ceil() as i64))
    }

    /// The time on a clock that is quick to read, and moves every few milliseconds. It can be
    /// compared only with other times from that clock.
    #[inline]
    pub fn coarsely_now() -> Deadline {
        Deadline(crate::os::system::coarse_time().as_nanos() as i64)
    }

    pub fn remaining(self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(Deadline::now().0).max(0) as u64)
    }

    pub fn has_passed(self) -> bool {
        self != Deadline::NEVER && self <= Deadline::now()
    }
}

/// Descriptors, each with what it is to be ready for.
pub type Descriptors = SmallVec<[(Descriptor, Readiness); 1]>;

/// What happens at a time.
#[derive(Clone, Copy)]
pub(super) enum Due {
    Wake(FiberRef),
    /// An Alarm's task or sub.
    Schedule(Pmc),
    Tick(Pmc),
}

impl Due {
    fn object(self) -> Pmc {
        match self {
            Due::Wake(fiber) => fiber.pmc(),
            Due::Schedule(object) | Due::Tick(object) => object,
        }
    }
}

/// Only a major collection traces it, so what goes in is kept as for a cache.
#[derive(Default)]
pub struct Waits {
    /// The number tells apart those of one time: a fiber's or a Timer's address, or an Alarm's turn.
    timers: RefCell<BTreeMap<(Deadline, usize), Due>>,
    alarms_set: Cell<usize>,
    by_descriptor: RefCell<HashMap<i32, DescriptorWaiters>>,
    descriptors_of: RefCell<HashMap<FiberRef, SmallVec<[i32; 2]>>>,
    poller: OnceCell<(RefCell<Poller>, Arc<Waker>)>,
}

// Unrooted: it is part of `Waits`.
type DescriptorWaiters = SmallVec<[(FiberRef, Readiness); 1]>;

impl Trace for Waits {
    fn trace(&self, tracer: &mut Tracer) {
        self.timers.borrow().values().for_each(|due| due.object().trace(tracer));
        self.descriptors_of.borrow().keys().for_each(|fiber| fiber.trace(tracer));
    }
}

impl Waits {
    pub(super) fn poller(&self, vm: &Vm) -> Res<&(RefCell<Poller>, Arc<Waker>)> {
        if let Some(known) = self.poller.get() {
            return Ok(known);
        }
        let (poller, waker) = checked(vm, "poll", Poller::new())?;
        Ok(self.poller.get_or_init(|| (poller.into(), waker.into())))
    }

    pub(super) fn add_timer(&self, vm: &Vm, at: Deadline, due: Due) {
        let number = match due {
            Due::Schedule(_) => self.alarms_set.replace(self.alarms_set.get() + 2) + 1,
            _ => due.object().raw() as usize,
        };
        vm.heap.keep_for_cache(due.object());
        self.timers.borrow_mut().insert((at, number), due);
    }

    pub(super) fn remove_timer(&self, at: Deadline, owner: Pmc) {
        self.timers.borrow_mut().remove(&(at, owner.raw() as usize));
    }

    /// Drops the Alarms and Timers.
    pub(super) fn cancel_timers(&self) {
        self.timers.borrow_mut().retain(|_, due| matches!(due, Due::Wake(_)));
    }

    /// Takes a task out of whatever it waits for.
    pub(super) fn forget(&self, fiber: FiberRef) {
        self.remove_timer(Deadline(fiber.deadline.get()), fiber.pmc());
        let mut by_descriptor = self.by_descriptor.borrow_mut();
        for number in self.descriptors_of.borrow_mut().remove(&fiber).unwrap_or_default() {
            if let Some(waiters) = by_descriptor.get_mut(&number) {
                waiters.retain(|waiter| waiter.0 != fiber);
            }
        }
    }

    /// The tasks that wait here.
    pub(super) fn tasks(&self) -> Rooted<FiberRef> {
        let (timers, descriptors_of) = (self.timers.borrow(), self.descriptors_of.borrow());
        let sleepers = timers.values().filter_map(|due| match due {
            Due::Wake(fiber) if !descriptors_of.contains_key(fiber) => Some(*fiber),
            _ => None,
        });
        sleepers.chain(descriptors_of.keys().copied()).collect()
    }
}

impl Scheduler {
    /// What an op that has changed nothing throws to block the running task.
    #[inline]
    pub(super) fn block_op(&self, vm: &Vm, state: State) -> Throw {
        let fiber = self.current.get();
        if self.is_busy.get() || fiber.has(DEADLOCKED) {
            return self.refuse_to_block(vm);
        }
        fiber.set_state(state);
        Cause::Restart.throw()
    }

    #[cold]
    fn refuse_to_block(&self, vm: &Vm) -> Throw {
        let message = if self.is_busy.get() {
            "Cannot wait in code that the scheduler has called"
        } else {
            self.current.get().set_flag(DEADLOCKED, false);
            "Deadlock: every task is waiting for another"
        };
        vm.error(ErrorKind::InvalidOperation, message)
    }

    /// Blocks the running task. If that fails with a restart, pass it on.
    pub(super) fn block(&self, vm: &Vm, state: State, manner: Manner) -> Res<()> {
        let thrown = self.block_op(vm, state);
        if thrown.cause() != Cause::Restart || manner == Manner::Restart && vm.can_restart_op() {
            return Err(thrown);
        }
        if let Err(too_deep) = vm.check_stack() {
            self.stop_waiting(self.current.get());
            self.current.get().set_state(State::Running);
            return Err(too_deep);
        }
        // Compiled code must not assume that nothing else runs during this op.
        vm.pc.get().calls_back.set(true);
        vm.nest(|_| vm.executor.run(vm, self.switch_leaving(vm, Ending::default())))
    }

    /// When a wait of this many seconds ends. An op that runs again keeps its first answer, so ask
    /// before anything can fail.
    pub fn deadline(&self, seconds: f64) -> Deadline {
        match self.current.get().deadline.take() {
            0 => Deadline::now().plus(seconds),
            kept => Deadline(kept),
        }
    }

    /// Blocks until one of the descriptors may be ready, none of which is now, or until a time.
    pub fn block_on(
        &self,
        vm: &Vm,
        descriptors: Descriptors,
        deadline: Deadline,
        manner: Manner,
    ) -> Res<()> {
        if self.is_busy.get() {
            return Err(self.refuse_to_block(vm));
        }
        let fiber = self.current.get();
        fiber.set_flag(DEADLOCKED, false);
        self.enlist(vm, fiber, &descriptors)?;
        let is_timed = deadline != Deadline::NEVER || descriptors.is_empty();
        // Another task must be able to close them meanwhile.
        drop(descriptors);
        if is_timed {
            fiber.deadline.set(deadline.0);
            self.waits.add_timer(vm, deadline, Due::Wake(fiber));
        }
        if self.has_ready_tasks() {
            self.turns.keep_time(vm);
        }
        self.block(vm, State::Blocked, manner)?;
        fiber.deadline.set(0);
        Ok(())
    }

    /// [`Scheduler::block_on`], for one descriptor and for as long as it takes.
    pub fn block_for(
        &self,
        vm: &Vm,
        descriptor: Descriptor,
        readiness: Readiness,
        manner: Manner,
    ) -> Res<()> {
        self.block_on(vm, [(descriptor, readiness)].into(), Deadline::NEVER, manner)
    }

    pub(super) fn enlist(
        &self,
        vm: &Vm,
        fiber: FiberRef,
        descriptors: &[(Descriptor, Readiness)],
    ) -> Res<()> {
        descriptors.iter().try_for_each(|(descriptor, _)| self.watch(vm, descriptor))?;
        fiber.set_flag(WAITS_OUTSIDE, true);
        if !descriptors.is_empty() {
            let mut by_descriptor = self.waits.by_descriptor.borrow_mut();
            for (descriptor, wanted) in descriptors {
                by_descriptor.entry(descriptor.number()).or_default().push((fiber, *wanted));
            }
            let numbers = descriptors.iter().map(|(descriptor, _)| descriptor.number());
            self.waits.descriptors_of.borrow_mut().insert(fiber, numbers.collect());
            vm.heap.keep_for_cache(fiber.pmc());
        }
        Ok(())
    }

    pub(super) fn watch(&self, vm: &Vm, descriptor: &Descriptor) -> Res<()> {
        let watched = self.waits.poller(vm)?.0.borrow_mut().watch(descriptor);
        checked(vm, "poll", watched)
    }

    pub fn sleep(&self, vm: &Vm, seconds: f64, manner: Manner) -> Res<()> {
        let is_first_try = self.current.get().deadline.get() == 0;
        let deadline = self.deadline(seconds);
        // Even the shortest sleep lets the others have a turn.
        if is_first_try {
            self.block_on(vm, Descriptors::new(), deadline, manner)?;
        }
        while !deadline.has_passed() {
            self.block_on(vm, Descriptors::new(), deadline, manner)?;
        }
        Ok(())
    }

    pub(super) fn set_timer(&self, vm: &Vm, at: Deadline, due: Due) {
        self.waits.add_timer(vm, at, due);
        self.turns.keep_time(vm);
    }

    /// Whether anything but a task or a thread could give the scheduler work.
    pub(super) fn expects_outside(&self) -> bool {
        !self.waits.timers.borrow().is_empty() || self.watches_descriptors()
    }

    fn watches_descriptors(&self) -> bool {
        !self.waits.descriptors_of.borrow().is_empty() || !self.backlog.is_empty()
    }

    /// Wakes those that wait for a descriptor to be ready in one of these ways.
    pub fn wake_on(&self, vm: &Vm, number: i32, readiness: Readiness) {
        let waiters = self.waits.by_descriptor.borrow().get(&number).cloned().unwrap_or_default();
        for (fiber, _) in waiters.into_iter().filter(|waiter| waiter.1 & readiness != 0) {
            self.wake(vm, fiber);
        }
    }

    /// Acts on whatever has happened outside, without waiting.
    pub fn look_outside(&self, vm: &Vm) -> Res<()> {
        if self.watches_descriptors() {
            self.poll(vm, Some(Duration::ZERO))?;
        }
        self.run_timers(vm)
    }

    pub(super) fn poll(&self, vm: &Vm, timeout: Option<Duration>) -> Res<()> {
        let timeout = vm.io.waiter.limit(timeout);
        let events = self.waits.poller(vm)?.0.borrow_mut().wait(timeout);
        for (number, mut readiness) in checked(vm, "poll", events)? {
            if readiness & WRITE != 0 && !self.backlog.drain(vm, number) {
                readiness &= !WRITE;
            }
            self.wake_on(vm, number, readiness);
        }
        Ok(())
    }

    fn run_timers(&self, vm: &Vm) -> Res<()> {
        if self.waits.timers.borrow().is_empty() {
            return Ok(());
        }
        let now = Deadline::now();
        loop {
            let mut timers = self.waits.timers.borrow_mut();
            let Some(first) = timers.first_entry().filter(|first| first.key().0 <= now) else {
                return Ok(());
            };
            let ((at, _), due) = first.remove_entry();
            drop(timers);
            match due {
                Due::Wake(fiber) => self.wake(vm, fiber),
                Due::Schedule(object) => self.schedule_unless_active(vm, object),
                Due::Tick(timer) => Timer::tick(timer, vm, at, now),
            }
        }
    }

    /// Schedules what a timer holds. A task whose last run has not ended misses this one.
    pub(super) fn schedule_unless_active(&self, vm: &Vm, object: Pmc) {
        let task = self.as_task(object).unwrap_or_else(|| self.new_task(vm, object, Pmc::NULL));
        _ = self.schedule_local(vm, task.pmc());
    }

    /// Waits until a task may be able to run. If none ever will, one is woken to be told so.
    pub(super) fn idle(&self, vm: &Vm) -> Res<()> {
        vm.check_interrupt()?;
        self.publish_output(vm);
        if self.has_ready_tasks() {
            return Ok(());
        }
        let mut until = self.waits.timers.borrow().first_key_value().map(|(key, _)| key.0);
        if vm.heap.requests().has(Request::Callbacks) {
            until = Some(Deadline::now());
        }
        let is_stuck = match self.threads.get() {
            Some(threads) => self.idle_among_threads(vm, threads, until)?,
            None if self.expects_outside() || self.awaits_callbacks() => {
                self.poll(vm, until.map(Deadline::remaining)).map(|()| false)?
            }
            None => true,
        };
        vm.check_interrupt()?;
        if is_stuck && !self.has_ready_tasks() {
            self.report_deadlock(vm);
        }
        self.start_callbacks(vm);
        self.run_timers(vm)
    }

    /// The main task hears of it, unless that is only waiting for another to leave its native call.
    fn report_deadlock(&self, vm: &Vm) {
        let fiber = if self.main.is_in(State::Buried) {
            self.owner_of_innermost_loop(vm)
        } else {
            self.main
        };
        fiber.set_flag(DEADLOCKED, !fiber.is_in(State::Held));
        self.enqueue(vm, fiber);
    }
}
