//! The C API: [`corella::Engine`] and the `pir` toolkit behind handles and status codes.
//!
//! The doc comments of the public items become `include/corella.h`. The exported functions are
//! safe code: each pointer arrives as a reference, or as one of the types in `pointers`.

mod graph;
mod handles;
mod interrupt;
mod operands;
mod outputs;
mod pointers;
mod program;
mod status;
mod values;
mod vm;
