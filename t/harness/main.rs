//! Tests of `corella prove`.

mod cli;
mod parser;
