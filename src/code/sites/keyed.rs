//! The site of a keyed access.

use super::class_object;
use crate::code::Register;
use pmc::prelude::*;
use smallvec::SmallVec;
use std::cell::RefCell;

#[derive(Default)]
pub struct KeyedSite {
    /// Those of a key that has registers in it. It is built only if no fast path applies.
    pub parts: Box<[Register]>,
    /// The way to the element, from the outermost container.
    pub steps: RefCell<SmallVec<[KeyStep; 2]>>,
}

/// How one part of a key leads into a container.
#[derive(Clone, Copy, PartialEq)]
pub struct KeyStep {
    pub class_word: usize,
    pub container: Container,
    pub part: Part,
    /// Of the part once it is unboxed: an int or a string.
    pub kind: Kind,
    /// Where a constant name was among a hash's entries.
    pub position: Option<u16>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Array {
        element: Kind,
        is_resizable: bool,
    },
    Bytes,
    Hash,
    OrderedHash,
    /// It passes the same part on to the container in the attribute at this offset.
    Delegate(u16),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// The bits of a part of a constant key, which the unit keeps alive.
    Constant(usize),
    Native(Register),
    /// A plain Integer or String.
    Boxed(Register),
    /// What a hash's iterator gives.
    Entry(Register),
}

impl Trace for KeyedSite {
    fn trace(&self, tracer: &mut Tracer) {
        self.steps.borrow().iter().for_each(|step| class_object(step.class_word).trace(tracer));
    }
}
