//! What the fuzz targets share. `t/fuzz/run` runs one of them.

mod files;
mod writer;

pub use files::{check_bytecode, check_image};
pub use writer::Writer;

use corella::pir::{self, Program};
use corella::{Engine, Result};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

/// A run ends after this many ops, or at the first that starts after this long.
const OP_BUDGET: u32 = 5000;
const TIME_BUDGET: Duration = Duration::from_secs(1);
const HEAP_LIMIT: usize = 4 << 20;

/// Gives `body` a new engine, and stops it when it has run long enough. Any outcome but a panic
/// is right.
pub fn briefly(body: impl FnOnce(&Engine) -> Result<()>) {
    let is_sandboxed = std::env::var_os("CORELLA_FUZZ_SANDBOX").is_some();
    assert!(is_sandboxed, "random programs can delete files: start this with t/fuzz/run");

    let engine = Engine::new();
    engine.set_heap_limit(Some(HEAP_LIMIT));
    engine.redirect_output(std::io::sink()).expect("nothing is waiting to be written");
    engine.redirect_errors(std::io::sink()).expect("nothing is waiting to be written");
    let (ops_run, start) = (Cell::new(0), Instant::now());
    engine.watch_ops(move |name| {
        let is_spent =
            ops_run.replace(ops_run.get() + 1) >= OP_BUDGET || start.elapsed() > TIME_BUDGET;
        if is_spent || matches!(name, "sleep" | "spawnw") {
            // Unlike a panic, this does not reach the fuzzer's hook.
            panic::resume_unwind(Box::new(()));
        }
    });
    // A major collection reads every reference that the run has left behind.
    _ = panic::catch_unwind(AssertUnwindSafe(|| (body(&engine), engine.collect_garbage())));
}

/// Checks that a valid program survives every tool.
pub fn check_tools(program: &Program) {
    assert_eq!(program.verify(), Ok(()));
    let bytes = program.to_bytes();
    assert_eq!(Program::from_bytes(&bytes).expect("its bytecode loads").to_bytes(), bytes);

    let mut rebuilt = program.clone();
    for id in (0..program.subs.len() as u32).map(pir::SubId) {
        let graph = program.graph(id).expect("a valid sub has a graph");
        rebuilt.set_graph(id, &graph).expect("an unedited graph is valid");
        assert_eq!(rebuilt[id].code.len(), program[id].code.len());
        pir::graphviz(program, id).expect("a valid sub can be drawn");
    }
    pir::disassemble(program);
}
