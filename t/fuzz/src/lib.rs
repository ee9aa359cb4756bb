//! What the fuzz targets share. `t/fuzz/run` runs one of them.

mod files;
mod tiers;
mod writer;

pub use files::{check_bytecode, check_image};
pub use tiers::check_tiers;
pub use writer::Writer;

use corella::pir::{self, Program};
use corella::{Engine, Result};
use std::time::{Duration, Instant};

const HEAP_LIMIT: usize = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub jit_threshold: Option<u32>,
    pub torture: bool,
    pub time_limit: Duration,
}

const INTERPRETER: Setting =
    Setting { jit_threshold: None, torture: false, time_limit: Duration::from_millis(50) };

/// What a run printed, and how it ended. That is `Error::Interrupted` if it ran out of time.
#[derive(Debug, PartialEq)]
struct Run {
    printed: Vec<u8>,
    ending: Result<()>,
}

fn run(setting: Setting, body: impl FnOnce(&Engine) -> Result<()>) -> Run {
    let is_sandboxed = std::env::var_os("CORELLA_FUZZ_SANDBOX").is_some();
    assert!(is_sandboxed, "random programs can delete files: start this with t/fuzz/run");

    let engine = Engine::new();
    engine.set_heap_limit(Some(HEAP_LIMIT));
    engine.set_jit_threshold(setting.jit_threshold);
    engine.set_torture(setting.torture);
    engine.deny(corella::Capability::Sockets);
    engine.set_thread_count(0);
    let output = engine.capture_output().expect("nothing is waiting to be written");
    engine.redirect_errors(std::io::sink()).expect("nothing is waiting to be written");
    engine.set_deadline(Some(Instant::now() + setting.time_limit));
    let ending = body(&engine);
    // A major collection reads every reference that the run has left behind.
    _ = engine.collect_garbage();
    Run { printed: output.take(), ending }
}

/// Gives `body` a new engine with no JIT, and stops it when it has run long enough. Any outcome
/// but a panic is right.
pub fn briefly(body: impl FnOnce(&Engine) -> Result<()>) {
    run(INTERPRETER, body);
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
