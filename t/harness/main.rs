//! Tests of `corella prove`.

mod cli;
#[path = "../support/default_signals.rs"]
mod default_signals;
mod parser;
