//! The fast paths, under the names that the rows of the op table use.

pub(super) mod arrays;
pub(super) mod boxes;
pub mod calls;
pub(super) mod flow;
pub(super) mod iterators;
pub mod objects;
pub(super) mod variables;

pub use arrays::flatten;
pub(super) use boxes::operators::*;
pub(super) use calls::{Given, Method, Named};
pub(super) use variables::{Here, Language, Root};

use super::machine::WORD;
use super::payload::{Guard, Payload};
use super::{Condition, FastPath, Machine, Role, Seen};
