//! `--profile`: which subs took the time, by sampling the running frame on a CPU timer.

use crate::Vm;
use crate::os::sampler::{self, Sampled};
use crate::types::Sub;
use std::fmt::Write;
use std::sync::atomic::Ordering;

const ROWS: usize = 25;

impl Sampled for Vm {
    /// The running frame is always alive.
    fn sample(&self) {
        self.frame().code.samples.fetch_add(1, Ordering::Relaxed);
    }
}

/// Samples from now on, and prints the table when the program ends.
pub fn start(vm: &'static Vm) {
    // A sub with no frame would be charged to its caller.
    vm.jit().keep_every_frame();
    sampler::start(vm);
    vm.io.at_exit(|vm| {
        vm.io.write_diagnostic(&report(vm, sampler::stop()));
        Ok(())
    });
}

fn report(vm: &Vm, total: u32) -> String {
    let linked = vm.linked_code.borrow();
    let counts = linked.values().map(|code| (code.samples.load(Ordering::Relaxed), code));
    let mut rows: Vec<_> = counts.filter(|row| row.0 > 0).collect();
    rows.sort_by_key(|&(samples, code)| (std::cmp::Reverse(samples), code.id));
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
