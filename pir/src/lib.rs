//! Text to [`Program`]: the PIR and PASM compiler, the op table and the bytecode file.
//!
//! This crate knows nothing of the heap or of PMCs.

#![forbid(unsafe_code)]

mod binding;
mod bytecode;
pub mod cfg;
mod compile;
mod edit;
mod inspect;
mod listing;
mod merge;
pub mod ops;
mod program;
mod stored;
mod verify;

pub use bytecode::{
    BYTECODE_VERSION, CatalogOperand, Instructions, LoadError, OpCatalog, Table, is_bytecode,
    is_parrot_bytecode,
};
pub use compile::*;
pub use edit::Editor;
pub use listing::{disassemble, graphviz};
pub use merge::merge;
pub use ops::Op;
pub use parrot_image::Version as ParrotVersion;
pub use program::*;
pub use stored::StoredObject;
pub use verify::{MAX_ANNOTATION_KEYS, MAX_INSTRUCTIONS, MAX_REGISTERS, VerifyError};
