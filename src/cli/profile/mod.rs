//! `--profile`: which subs took the time, by sampling the running frame on a CPU timer.

mod stacks;

use crate::Vm;
use crate::os::sampler::{self, Sampled};
use crate::types::Sub;
use std::fmt::Write;
use std::path::Path;
use std::sync::atomic::Ordering;

const ROWS: usize = 25;
/// It stands for the time in which no sub runs.
const NO_SUB: &str = "(compiling and loading)";

impl Sampled for Vm {
    /// The running frame is always alive.
    fn sample(&self) {
        self.frame().code.samples.fetch_add(1, Ordering::Relaxed);
    }
}

/// Samples from now on, and when the program ends writes the stacks to `file`, or prints a table.
pub fn start(vm: &'static Vm, file: Option<&Path>) {
    // A sub with no frame would be charged to its caller.
    vm.jit().keep_every_frame();
    if let Some(file) = file {
        return stacks::start(vm, file);
    }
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
            None => writeln!(table, "{share:5.1}%  {NO_SUB}"),
        };
    }
    table
}
