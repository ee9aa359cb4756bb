//! Text to [`Program`]: the PIR and PASM compiler, the op table and the bytecode file.
//!
//! This crate knows nothing of the heap or of PMCs.

#![forbid(unsafe_code)]

mod compile;
mod edit;
pub mod ops;
mod program;

pub use compile::*;
pub use ops::Op;
pub use program::*;
