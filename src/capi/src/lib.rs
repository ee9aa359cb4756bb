//! The C API: [`corella::Engine`] and the `pir` toolkit behind handles and status codes.
//!
//! The doc comments of the public items become `include/corella.h`.

#![allow(clippy::missing_safety_doc, reason = "one rule for pointers heads the header")]

mod graph;
mod handles;
mod memory;
mod operands;
mod program;
mod status;
mod values;
mod vm;
