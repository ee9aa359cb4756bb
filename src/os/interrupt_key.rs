//! Ctrl-C, for a command that has a use for it.

use super::signal::handle;
use nix::sys::signal::{SigHandler, Signal::SIGINT, raise};
use std::ffi::c_int;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

/// It takes no lock and allocates nothing. It gives false to let the signal end the process.
pub type Action = Box<dyn Fn() -> bool + Send + Sync>;

static ACTION: AtomicPtr<Action> = AtomicPtr::new(std::ptr::null_mut());

extern "C" fn on_signal(_: c_int) {
    // SAFETY: an action is never freed, since a handler on another thread may be using it.
    if !unsafe { ACTION.load(SeqCst).as_ref() }.is_some_and(|action| action()) {
        handle(SIGINT, SigHandler::SigDfl);
        _ = raise(SIGINT);
    }
}

pub fn catch(action: Action) {
    ACTION.store(Box::leak(Box::new(action)), SeqCst);
    handle(SIGINT, SigHandler::Handler(on_signal));
}
