//! The Rust API as an embedder meets it, and the toolkit on whole programs.

mod capabilities;
mod functions;
mod interrupts;
mod native_type;
mod round_trip;
mod running;
mod tasks;
mod values;

use corella::{Engine, Result};

/// An engine that has loaded `source`, and that collects at every chance.
fn engine_with(source: &str) -> Engine {
    let engine = Engine::new();
    engine.set_torture(true);
    engine.load_source(source).unwrap();
    engine
}

/// What a main sub with this body prints.
fn printed(engine: &Engine, body: &str) -> Result<String> {
    let output = engine.capture_output()?;
    engine.run_source(&format!(".sub main\n{body}\n.end\n")).map(|()| output.take_text())
}

fn message<T: std::fmt::Debug>(outcome: Result<T>) -> String {
    outcome.unwrap_err().to_string()
}
