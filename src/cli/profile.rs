//! `--profile`: which subs took the time, by sampling the running frame on a CPU timer.

use crate::Vm;
use crate::types::Sub;
use std::fmt::Write;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

const SAMPLE_MICROSECONDS: libc::suseconds_t = 1000;
const ROWS: usize = 25;

static PROFILED: AtomicPtr<Vm> = AtomicPtr::new(std::ptr::null_mut());
static SAMPLES: AtomicU32 = AtomicU32::new(0);

extern "C" fn take_sample(_: libc::c_int) {
    // SAFETY: the command has one thread, and the pointer is cleared before the VM ends.
    // The running frame is always alive, and only an atomic is written.
    if let Some(vm) = unsafe { PROFILED.load(Ordering::Relaxed).as_ref() } {
        vm.frame().code.samples.fetch_add(1, Ordering::Relaxed);
        SAMPLES.fetch_add(1, Ordering::Relaxed);
    }
}

fn set_timer(microseconds: libc::suseconds_t) {
    let period = libc::timeval { tv_sec: 0, tv_usec: microseconds };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the handler is safe at any point, and the structure is valid.
    unsafe {
        libc::signal(libc::SIGPROF, take_sample as *const () as libc::sighandler_t);
        libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut());
    }
}

/// Samples from now on, and prints the table when the program ends.
pub fn start(vm: &Vm) {
    // A sub with no frame would be charged to its caller.
    #[cfg(feature = "jit")]
    vm.jit.keep_every_frame();
    PROFILED.store(std::ptr::from_ref(vm).cast_mut(), Ordering::Relaxed);
    set_timer(SAMPLE_MICROSECONDS);
    vm.io.at_exit(|vm| {
        set_timer(0);
        PROFILED.store(std::ptr::null_mut(), Ordering::Relaxed);
        vm.io.write_diagnostic(&report(vm));
        Ok(())
    });
}

fn report(vm: &Vm) -> String {
    let linked = vm.linked_code.borrow();
    let counts = linked.values().map(|code| (code.samples.load(Ordering::Relaxed), code));
    let mut rows: Vec<_> = counts.filter(|row| row.0 > 0).collect();
    rows.sort_by_key(|&(samples, code)| (std::cmp::Reverse(samples), code.id));
    let total = SAMPLES.load(Ordering::Relaxed);
    let mut table = format!("profile: {total} samples\n  time  sub\n");
    for (samples, code) in rows.into_iter().take(ROWS) {
        let share = 100.0 * f64::from(samples) / f64::from(total);
        let (file, line) = code.location(code.start());
        let _ = match code.unit().subs.get(code.index).and_then(|sub| sub.cast::<Sub>()) {
            Some(sub) => writeln!(table, "{share:5.1}%  {} ({file}:{line})", sub.full_name()),
            None => writeln!(table, "{share:5.1}%  (compiling and loading)"),
        };
    }
    table
}
