//! Classes. One kind of class object describes Integer, Class itself, and what `newclass` makes.
//!
//! A class object is one allocation: the two words of an ordinary object, then the vtable and the
//! rest of the runtime class. Its own attributes, static fields among them, are out of line.
//! A major collection frees a class that nothing refers to, so a cache must trace those it holds.

#[allow(unsafe_code)]
mod arena;
mod collect;
mod deferred;
mod hierarchy;
mod instantiate;
mod layout;
mod lookup;
mod members;
mod methods;
mod names;
mod tables;
mod variants;

pub(crate) use arena::RecentClasses;
pub use arena::{Class, ClassData, ClassOf};
pub use deferred::DeferredType;
pub(crate) use hierarchy::c3_merge;
pub use layout::{Attribute, AttributeFlags, Layout, Slot};
pub(crate) use names::relation;
pub use tables::{AttributeType, Tables, TypeSizes};
