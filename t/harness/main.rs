//! Tests of `corella prove`.

mod cli;
#[path = "../support/default_signals.rs"]
mod default_signals;
mod like_prove;
mod parser;
mod processes;
mod suite;
