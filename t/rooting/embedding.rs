//! Runs a program in an `Engine`, with the Rust functions that its routes call.

use crate::support::{Outcome, Setting, TIME_LIMIT};
use corella::{Engine, Result, Value, Values};
use std::path::Path;
use std::time::Instant;

type Six = (String, Value, i64, Value, f64, String);

fn define_functions(engine: &Engine) -> Result<()> {
    engine.define_function("rust_call", |engine, all: Values| {
        engine.call::<Values>(&all[0], &all[1..])
    })?;
    engine.define_function("rust_call_take", |engine, all: Values| {
        engine.call_method::<Values>(&all[0], "take", &all[1..])
    })?;
    engine.define_function("rust_call_into", |engine, all: Values| {
        let mut results = Values::new();
        engine.call_into(&all[0], &all[1..], |result| results.push(result))?;
        let renewed = |result| engine.value(engine.read::<String>(result)?);
        results.iter().map(renewed).collect::<Result<Values>>()
    })?;
    engine.define_function("rust_six", |_, six: Six| Ok(six))?;
    engine.define_function("rust_call_for_six", |engine, all: Values| {
        engine.call::<Six>(&all[0], &all[1..])
    })
}

pub fn run(path: &Path, setting: Setting) -> Outcome {
    let engine = Engine::new();
    let output = engine.capture_output().unwrap();
    define_functions(&engine).unwrap();
    engine.set_jit_threshold(setting.jit_threshold);
    engine.set_torture(setting.torture);
    engine.set_deadline(Some(Instant::now() + TIME_LIMIT));
    let ended = engine.compile_file(path).and_then(|program| engine.run(program, &[path]));
    Outcome { printed: output.take_text(), failure: ended.err().map(|error| error.to_string()) }
}
