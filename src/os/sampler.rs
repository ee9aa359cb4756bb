//! The profiler's CPU timer.

use super::signal::handle;
use nix::sys::signal::{SigHandler, Signal};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const MICROSECONDS: libc::suseconds_t = 1000;

pub trait Sampled {
    /// Counts a tick. It runs in a signal handler, so it only reads memory and writes atomics.
    fn sample(&self);
}

thread_local! {
    static SAMPLED: Cell<Option<&'static dyn Sampled>> = const { Cell::new(None) };
}
static SAMPLES: AtomicU32 = AtomicU32::new(0);

extern "C" fn take_sample(_: libc::c_int) {
    if let Some(sampled) = SAMPLED.get() {
        sampled.sample();
        SAMPLES.fetch_add(1, Relaxed);
    }
}

fn set_timer(microseconds: libc::suseconds_t) {
    let period = libc::timeval { tv_sec: 0, tv_usec: microseconds };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the call only reads the structure.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

pub fn start(sampled: &'static dyn Sampled) {
    SAMPLED.set(Some(sampled));
    handle(Signal::SIGPROF, SigHandler::Handler(take_sample));
    set_timer(MICROSECONDS);
}

/// Returns how many samples were taken.
pub fn stop() -> u32 {
    set_timer(0);
    SAMPLES.load(Relaxed)
}
