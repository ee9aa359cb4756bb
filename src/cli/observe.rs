//! Watching a run: `-t` and `--stats`.

use super::coverage::Coverage;
use crate::Vm;
use crate::code::Pc;
use crate::types::Sub;
use crate::vm::Frame;
use std::rc::Rc;
use std::time::Instant;

/// Has instructions shown to the tracer and to `coverage`, from when either wants them.
pub fn start(vm: &Vm, trace: bool, coverage: Option<Rc<Coverage>>) {
    vm.is_tracing.set(trace);
    if trace || coverage.is_some() {
        vm.start_observing();
    }
    let observer = move |vm: &Vm, frame: Frame, pc: Pc| {
        if let Some(coverage) = &coverage {
            coverage.count(frame, pc);
        }
        if vm.is_tracing.get() {
            print_op(vm, frame, pc);
        }
        Ok(())
    };
    vm.observer.get_or_init(|| Box::new(observer));
}

fn print_op(vm: &Vm, frame: Frame, pc: Pc) {
    let index = frame.code.index_of(pc);
    let Some(op) = frame.code.source().code.get(index) else { return };
    let sub = frame.sub.get().cast::<Sub>().map(|sub| sub.full_name()).unwrap_or_default();
    let (file, line) = frame.code.location(pc);
    // The program may have put an object of its own in the place of standard error.
    vm.io.write_diagnostic(&format!("{index:04} {:<18} {sub} ({file}:{line})\n", op.name()));
}

pub fn report_statistics(vm: &Vm, started: Instant) {
    vm.io.at_exit(move |vm| {
        let heap = vm.heap.statistics();
        vm.io.write_diagnostic(&format!(
            "time: {:.3} s\ncollections: {} minor, {} major\nallocated: {} KiB\nlive after the last collection: {} KiB\n",
            started.elapsed().as_secs_f64(),
            heap.minor_collections,
            heap.major_collections,
            heap.allocated_bytes >> 10,
            heap.live_bytes >> 10,
        ));
        if let Some(jit) = vm.jit().statistics() {
            vm.io.write_diagnostic(&format!(
                "compiles: {} in {:.3} s, {} KiB of code, {} discarded\nbail-outs: {}\n",
                jit.compiles,
                jit.time.as_secs_f64(),
                jit.code_bytes >> 10,
                jit.discards,
                jit.bailouts,
            ));
        }
        Ok(())
    });
}
