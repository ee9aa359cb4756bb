//! The profiler's CPU timer.

use super::signal::{handle, set_timer};
use nix::sys::signal::{SigHandler, Signal};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(1);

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

pub fn start(sampled: &'static dyn Sampled) {
    SAMPLED.set(Some(sampled));
    handle(Signal::SIGPROF, SigHandler::Handler(take_sample));
    set_timer(libc::ITIMER_PROF, PERIOD);
}

/// Returns how many samples were taken.
pub fn stop() -> u32 {
    set_timer(libc::ITIMER_PROF, Duration::ZERO);
    SAMPLES.load(Relaxed)
}
