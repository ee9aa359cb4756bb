//! Ending a task's turn, and the scheduler's other work between two ops.

use super::Scheduler;
use super::fiber::{KILLED, NOT_PREEMPTIBLE};
use crate::Vm;
use crate::code::Pc;
use crate::os::ticker::Ticker;
use pmc::heap::Request;
use pmc::prelude::*;
use std::cell::{OnceCell, RefCell};
use std::time::Duration;

const DEFAULT_QUANTUM: Duration = Duration::from_millis(10);
/// A random turn lasts up to this many safepoints.
const LONGEST_RANDOM_TURN: u32 = 40;

pub struct Turns {
    /// A task is preempted once it has run from one tick to the next.
    pub quantum: Cell<Duration>,
    /// `None` inside if the system refused the thread. Then every safepoint counts as a tick.
    ticker: OnceCell<Option<Ticker>>,
    is_ticking: Cell<bool>,
    has_had_tick: Cell<bool>,
    /// While turns have random lengths, the safepoints that are left of this one.
    countdown: Cell<Option<u32>>,
    random: RefCell<fastrand::Rng>,
}

impl Default for Turns {
    fn default() -> Turns {
        Turns {
            quantum: Cell::new(DEFAULT_QUANTUM),
            ticker: OnceCell::new(),
            is_ticking: Cell::new(false),
            has_had_tick: Cell::new(false),
            countdown: Cell::new(None),
            random: fastrand::Rng::with_seed(0).into(),
        }
    }
}

impl Turns {
    /// Makes sure of a tick. Call it when something may come to need the running task's turn.
    #[inline(always)]
    pub fn keep_time(&self, vm: &Vm) {
        if !self.is_ticking.get() {
            self.start_ticking(vm);
        }
    }

    #[cold]
    fn start_ticking(&self, vm: &Vm) {
        let ticker = self.ticker.get_or_init(|| {
            let requester = vm.heap.requests().requester();
            Ticker::start(move || requester.raise(Request::Schedule)).ok()
        });
        self.is_ticking.set(true);
        match ticker {
            Some(ticker) => ticker.set(self.quantum.get()),
            None => vm.heap.requests().raise(Request::Schedule),
        }
    }

    fn has_ticked(&self) -> bool {
        let has_rung = |ticker: &Option<Ticker>| ticker.as_ref().is_none_or(Ticker::has_rung);
        self.ticker.get().is_some_and(has_rung)
    }

    #[inline(always)]
    pub fn begin(&self) {
        self.has_had_tick.set(false);
    }

    /// With a seed, turns end after random numbers of safepoints. With none, by the clock.
    pub fn randomize(&self, vm: &Vm, seed: Option<u64>) {
        self.random.borrow_mut().seed(seed.unwrap_or(0));
        self.countdown.set(seed.map(|_| 0));
        vm.heap.requests().raise(Request::Schedule);
    }

    /// Whether the running task has had its turn.
    fn is_over(&self, vm: &Vm, has_ticked: bool) -> bool {
        let Some(left) = self.countdown.get() else {
            return has_ticked && self.has_had_tick.replace(true);
        };
        vm.heap.requests().raise(Request::Schedule);
        let next = || self.random.borrow_mut().u32(1..=LONGEST_RANDOM_TURN);
        self.countdown.set(Some(left.checked_sub(1).unwrap_or_else(next)));
        left == 0
    }
}

impl Scheduler {
    pub fn allow_preemption(&self, is_allowed: bool) {
        self.current.get().set_flag(NOT_PREEMPTIBLE, !is_allowed);
    }

    /// Serves [`Request::Schedule`] before the instruction `pc`. If the task is not to run that now,
    /// gives where the loop goes on.
    #[cold]
    pub fn serve_request(&self, vm: &Vm, pc: Pc) -> Res<Option<Pc>> {
        // Whoever made the scheduler busy has not finished, so the request waits.
        if self.is_busy.get() {
            return Ok(None);
        }
        vm.heap.requests().take(Request::Schedule);
        vm.pc.set(pc);
        if let Some(threads) = self.threads.get() {
            threads.read_letters(vm)?;
        }
        let (fiber, has_ticked) = (self.current.get(), self.turns.has_ticked());
        if has_ticked {
            self.turns.is_ticking.set(false);
            self.look_outside(vm)?;
            if self.has_ready_tasks() || self.expects_outside() {
                self.turns.keep_time(vm);
            }
        }
        let is_over = self.turns.is_over(vm, has_ticked);
        if fiber.has(KILLED) {
            return self.terminate(vm).map(Some);
        }
        if self.await_backlog(vm)? {
            return self.switch(vm, pc).map(Some);
        }
        if fiber.has(NOT_PREEMPTIBLE) {
            return Ok(None);
        }
        // Native code does not expect other tasks to run in the middle of its work.
        let may_yield = is_over && self.has_ready_tasks() && !vm.is_below_native_code();
        if may_yield || self.has_task_to_unbury(vm) {
            self.enqueue(vm, fiber);
            return self.switch(vm, pc).map(Some);
        }
        Ok(None)
    }
}
