//! Calls from C that arrive while every task waits.
//!
//! Running code serves them at a safepoint. An idle scheduler has none, so it starts a task for them.

use super::Scheduler;
use crate::Vm;
use crate::os::poller::Waker;
use pmc::NativeFn;
use pmc::heap::Request;
use pmc::prelude::*;
use std::sync::Arc;

#[derive(Default)]
pub struct Callbacks {
    /// The code of that task.
    server: Cell<Option<NativeFn>>,
    /// Whether C may still make such a call.
    are_expected: Cell<bool>,
}

impl Scheduler {
    /// Has `server` run the calls that wait. Gives what wakes the scheduler when one has come.
    pub fn serve_callbacks_with(&self, vm: &Vm, server: NativeFn) -> Res<Arc<Waker>> {
        self.callbacks.server.set(Some(server));
        Ok(self.waits.poller(vm)?.1.clone())
    }

    pub fn expect_callbacks(&self, are_expected: bool) {
        self.callbacks.are_expected.set(are_expected);
    }

    /// Whether a callback may yet end a wait. Nothing tells when C has made its last call, so none
    /// puts off the end of the program.
    pub(super) fn awaits_callbacks(&self) -> bool {
        let is_ending =
            self.is_ending.get() || self.threads.get().is_some_and(|threads| threads.is_ending());
        self.callbacks.are_expected.get() && !is_ending
    }

    pub(super) fn start_callbacks(&self, vm: &Vm) {
        if let Some(server) = self.callbacks.server.get()
            && vm.heap.requests().has(Request::Callbacks)
        {
            self.schedule_unless_active(vm, vm.new_native_method(vm.empty_str(), server));
        }
    }
}
