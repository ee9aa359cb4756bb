//! Stopping a program: from another thread, or at a deadline.

use super::Engine;
use pmc::Interrupter;
use pmc::heap::Request;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Instant;

/// A thread that waits to interrupt, until this is dropped.
pub(super) struct Deadline {
    at: Instant,
    timer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Deadline {
    fn start(at: Instant, interrupter: Interrupter) -> Deadline {
        let (cancel, cancelled) = mpsc::channel();
        let thread = thread::spawn(move || {
            let wait = at.saturating_duration_since(Instant::now());
            if cancelled.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                interrupter.interrupt();
            }
        });
        Deadline { at, timer: Some((cancel, thread)) }
    }

    fn has_passed(&self) -> bool {
        Instant::now() >= self.at
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        if let Some((cancel, thread)) = self.timer.take() {
            drop(cancel);
            // Once it has ended it cannot interrupt a later call.
            _ = thread.join();
        }
    }
}

impl Engine {
    /// A handle with which any thread can stop the call that is running.
    ///
    /// That call fails with [`Error::Interrupted`](super::Error), which no PIR handler sees. The
    /// engine can still be used.
    ///
    /// ```
    /// use corella::{Engine, Error};
    ///
    /// let engine = Engine::new();
    /// let interrupter = engine.interrupter();
    /// std::thread::spawn(move || interrupter.interrupt());
    /// let outcome = engine.run_source(".sub main\n spin: goto spin\n.end");
    /// assert_eq!(outcome, Err(Error::Interrupted));
    /// ```
    pub fn interrupter(&self) -> Interrupter {
        let vm = &self.0.vm;
        vm.io.waiter.yield_to_thread(vm.interrupter());
        vm.interrupter()
    }

    /// Interrupts any PIR that runs from this moment on, until the deadline is changed.
    pub fn set_deadline(&self, deadline: Option<Instant>) {
        if let Some(old) = self.0.deadline.take() {
            let at = old.at;
            drop(old);
            if Instant::now() >= at {
                self.0.vm.heap.requests().clear(Request::Interrupt);
            }
        }
        self.0.deadline.replace(deadline.map(|at| Deadline::start(at, self.interrupter())));
        self.renew_deadline();
    }

    /// An interrupt has ended the outermost call, so it has done its job.
    pub(super) fn finish_interrupt(&self) {
        self.0.vm.heap.requests().clear(Request::Interrupt);
        self.renew_deadline();
    }

    fn renew_deadline(&self) {
        if self.0.deadline.borrow().as_ref().is_some_and(Deadline::has_passed) {
            self.0.vm.heap.requests().raise(Request::Interrupt);
        }
    }
}
