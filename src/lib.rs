//! Corella: a virtual machine for PIR, the language of the Parrot VM.
//!
//! Source becomes a [`pir::Program`], which `code` links, `interpreter` runs and `ops` gives
//! meaning to. The object model is the [`pmc`] crate.

mod bundled;
mod calls;
pub mod cli;
mod code;
pub mod harness;
mod interpreter;
mod io;
#[cfg(feature = "jit")]
mod jit;
mod loader;
mod machine;
mod ops;
mod types;
mod vm;

pub use io::Standard;
pub use vm::Vm;
