//! The fast paths, under the names that the rows of the op table use.

pub mod arrays;
pub(super) mod attributes;
pub(super) mod boxes;
pub mod calls;
pub(super) mod closures;
mod conversions;
pub(super) mod flow;
pub(super) mod handlers;
pub mod hash_iterators;
mod hashes;
pub mod instances;
pub(super) mod iterators;
pub(super) mod keyed;
mod mixed_numbers;
mod native_calls;
pub(super) mod queries;
pub(super) mod signs;
pub(super) mod strings;
pub(super) mod truth;
pub(super) mod variables;

pub(super) use boxes::operators::*;
pub(super) use calls::{Given, Method, Named};
pub(super) use native_calls::CallC;
pub(super) use variables::Here;
pub use variables::{Language, Root};

use super::machine::WORD;
use super::payload::{Guard, Payload};
use super::{Condition, FastPath, Machine, Role, Seen};
