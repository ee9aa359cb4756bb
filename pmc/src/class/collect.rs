//! What a class keeps alive, and what becomes of one that is dead.
//!
//! An object keeps its class, and a class its ancestors and its variants. A class does not keep
//! its children. Only a major collection frees classes, so a minor one need not look at them.

use super::variants::Succession;
use super::{Attribute, Class, Slot};
use crate::heap::{Trace, Tracer, is_old};
use crate::vtable::OVERRIDE_COUNT;
use crate::{Pmc, Runtime};

/// About what the short lists that every class has take, with the allocator's rounding.
const FIXED_BYTES: usize = 320;
/// About what a layout takes for each attribute: its slot, its name and its rows in the tables.
pub(super) const BYTES_PER_SLOT: usize = size_of::<Slot>() + 64;

impl Class {
    pub(crate) fn trace_members(self, tracer: &mut Tracer) {
        self.own_methods.borrow().trace(tracer);
        self.own_overrides().trace(tracer);
        self.method_cache.trace(tracer);
        tracer.count_external(self.external_size());
        if tracer.is_major() {
            self.trace_classes(tracer);
        }
    }

    fn trace_classes(self, tracer: &mut Tracer) {
        self.linearization.borrow().trace(tracer);
        self.mixins.borrow().trace(tracer);
        self.variant_of.get().trace(tracer);
        if let Succession::ReplacedBy(successor) = self.succession.get() {
            successor.trace(tracer);
        }
        self.variants.borrow().iter().for_each(|variant| variant.class.trace(tracer));
        self.own_attributes().iter().for_each(|attribute| attribute.owner.trace(tracer));
        self.sealed_slots().iter().for_each(|slot| slot.attribute.owner.trace(tracer));
    }

    fn sealed_slots(self) -> &'static [Slot] {
        if self.is_sealed() { &self.layout().slots } else { &[] }
    }

    /// About how many bytes it has outside the heap, besides the tables that count themselves.
    pub(super) fn external_size(self) -> usize {
        let relatives = self.linearization.borrow().len() + self.children.borrow().capacity();
        let overrides = if self.overrides.get().is_some() { OVERRIDE_COUNT } else { 0 };
        let names = self.names.borrow().as_ref().map_or(0, |names| names.buffer_size());
        FIXED_BYTES
            + (relatives + overrides) * size_of::<Pmc>()
            + names
            + self.own_attributes().capacity() * size_of::<Attribute>()
            + self.sealed_slots().len() * BYTES_PER_SLOT
            + self.method_cache.external_size()
    }
}

impl Runtime {
    /// Takes the classes that a major collection has not marked out of every list of classes.
    pub(super) fn unlist_dead_classes(&self) -> Vec<Class> {
        let is_alive = |class: &Class| is_old(class.pmc());
        let mut classes = self.classes.borrow_mut();
        let dead: Vec<Class> = classes.extract_if(.., |class| !is_alive(class)).collect();
        if !dead.is_empty() {
            classes.iter().for_each(|class| class.children.borrow_mut().retain(is_alive));
            // Some caches know a class by its address, which a new class may now get.
            self.invalidate_caches();
        }
        dead
    }
}
