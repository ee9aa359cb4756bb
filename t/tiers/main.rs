//! The interpreter and the JIT must agree: on every op, and on random programs.

mod ops;
mod random;
#[path = "../support/mod.rs"]
mod support;
