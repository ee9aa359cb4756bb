//! A CPU timer whose ticks are counted against the running sub.

use super::signal::handle;
use crate::Vm;
use nix::sys::signal::{SigHandler, Signal};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const MICROSECONDS: libc::suseconds_t = 1000;

thread_local! {
    static SAMPLED: Cell<Option<&'static Vm>> = const { Cell::new(None) };
}
static SAMPLES: AtomicU32 = AtomicU32::new(0);

/// The running frame is always alive, and only atomics are written.
extern "C" fn take_sample(_: libc::c_int) {
    if let Some(vm) = SAMPLED.get() {
        vm.frame().code.samples.fetch_add(1, Relaxed);
        SAMPLES.fetch_add(1, Relaxed);
    }
}

fn set_timer(microseconds: libc::suseconds_t) {
    let period = libc::timeval { tv_sec: 0, tv_usec: microseconds };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the call only reads the structure.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

pub fn start(vm: &'static Vm) {
    SAMPLED.set(Some(vm));
    handle(Signal::SIGPROF, SigHandler::Handler(take_sample));
    set_timer(MICROSECONDS);
}

/// Returns how many samples were taken.
pub fn stop() -> u32 {
    set_timer(0);
    SAMPLES.load(Relaxed)
}
