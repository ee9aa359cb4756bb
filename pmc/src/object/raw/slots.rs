//! An object's slots, as its class's tables describe them.

use super::handle::HAS_PROPERTIES;
use super::{MOVED, PointerOps};
use crate::class::{AttributeType, Class, Slot};
use crate::heap::{self, RawCell, Trace, Tracer};
use crate::image::{ImageResult, ImageSink, ImageSource};
use crate::{Pmc, Runtime, Str, Value};
use std::cell::Cell;

impl Pmc {
    /// The address of `slot`, if that belongs to the object's present layout.
    #[inline]
    fn address_of(self, slot: &Slot) -> Option<*mut usize> {
        let types = &self.class()?.layout().tables.index_to_type;
        let matches = *types.get(slot.index)? == Some(slot.attribute.ty);
        matches.then(|| self.storage().wrapping_add(1 + slot.index))
    }

    /// Reads a slot of its layout, private or not. A pointer reads as null.
    #[inline]
    pub fn read_slot(self, slot: &Slot) -> Value {
        let Some(address) = self.address_of(slot) else { return Value::NULL };
        // SAFETY: the slot is in the object and of this type.
        unsafe {
            match slot.attribute.ty {
                AttributeType::Int => Value::Int(*address.cast()),
                AttributeType::Float => Value::Num(*address.cast()),
                AttributeType::String => Value::Str(*address.cast::<Str>()),
                AttributeType::Pmc => Value::Pmc(*address.cast()),
                AttributeType::Pointer => Value::NULL,
            }
        }
    }

    /// Writes a slot of its layout, private or not. Returns false, having done nothing, unless
    /// the value has the slot's type and no unsafe code trusts the slot.
    #[inline]
    pub fn write_slot(self, slot: &Slot, value: Value) -> bool {
        let Some(address) = self.address_of(slot) else { return false };
        if slot.attribute.ty != value.kind().into() || slot.attribute.flags.trusted {
            return false;
        }
        // SAFETY: the slot is in the object and of the value's type.
        unsafe {
            *address = value.to_bits() as usize;
            heap::write_barrier(self.storage());
        }
        true
    }

    /// Copies `count` slots from `from` in `source` to `to` in this object, duplicating what
    /// pointer attributes own. Does nothing unless both stretches have the same attributes.
    pub(in crate::object) fn copy_slots(
        self,
        rt: &Runtime,
        to: usize,
        source: Pmc,
        from: usize,
        count: usize,
    ) {
        let (Some(class), Some(source_class)) = (self.class(), source.class()) else { return };
        let targets = class.layout().slots.iter().skip(to);
        let origins = source_class.layout().slots.iter().skip(from);
        for (target, origin) in targets.zip(origins).take(count) {
            if target.attribute.is_same_as(&origin.attribute) {
                // SAFETY: the slots are in their objects and come from one declaration.
                unsafe {
                    copy_slot(
                        rt,
                        target,
                        self.storage().add(1 + target.index),
                        source.storage().add(1 + origin.index),
                    )
                }
            }
        }
        self.holder().write_barrier();
    }

    /// The same for all the slots of an object of its own class.
    #[inline]
    pub(in crate::object) fn copy_all_slots(self, rt: &Runtime, source: Pmc) {
        let Some(class) = self.class().filter(|&class| source.class() == Some(class)) else {
            return;
        };
        let (to, from) = (self.storage(), source.storage());
        for slot in &class.layout().slots {
            // SAFETY: both objects have the slot.
            unsafe { copy_slot(rt, slot, to.add(1 + slot.index), from.add(1 + slot.index)) }
        }
        self.holder().write_barrier();
    }

    /// Shows `visit` each reference that a deep clone replaces.
    pub(in crate::object) fn visit_owned(self, visit: &mut dyn FnMut(&mut Pmc)) {
        let Some(class) = self.class() else { return };
        for slot in class.layout().slots.iter().filter(|slot| !slot.attribute.flags.shared) {
            // SAFETY: the slot is in the object, and of the type that it is used as.
            unsafe {
                let address = self.storage().add(1 + slot.index);
                match slot.attribute.pointer {
                    Some(ops) => (ops.visit_owned)(address, visit),
                    None if slot.attribute.ty == AttributeType::Pmc => visit(&mut *address.cast()),
                    None => {}
                }
            }
        }
        self.holder().write_barrier();
    }

    /// The generic mark.
    #[inline(always)]
    pub(crate) fn trace_slots(self, tracer: &mut Tracer) {
        let word = self.class_word();
        if word & (HAS_PROPERTIES | MOVED) != 0 {
            self.properties().trace(tracer);
            if let Some(class) = self.as_class() {
                class.trace_members(tracer);
            }
            if word & MOVED != 0 {
                return self.holder().trace(tracer);
            }
        }
        let Some(class) = self.class() else { return };
        if tracer.is_major() {
            class.trace(tracer);
        }
        let layout = class.layout();
        // SAFETY: the tables describe this object's slots.
        unsafe {
            for &index in &layout.tables.mark_walk {
                tracer.mark(*self.raw().add(1 + index) as RawCell);
            }
            for &(index, ops) in &layout.pointers {
                (ops.trace)(self.raw().add(1 + index), tracer);
            }
        }
    }

    /// Drops what its inline pointer attributes own. Moved slots are finalised in their own cell.
    pub(super) fn drop_pointers(self) {
        let Some(class) = self.class().filter(|_| self.class_word() & MOVED == 0) else { return };
        for &(index, ops) in &class.layout().pointers {
            if ops.needs_drop {
                // SAFETY: the slot is this object's, and these are its functions.
                unsafe { (ops.release)(self.raw().add(1 + index)) };
            }
        }
    }
}

/// The trusted slots that follow a pointer are written by its `duplicate`.
///
/// # Safety
/// Both addresses are those of this slot's attribute, and the first is blank.
#[inline(always)]
unsafe fn copy_slot(rt: &Runtime, slot: &Slot, to: *mut usize, from: *mut usize) {
    let flags = slot.attribute.flags;
    // SAFETY: as for the caller.
    unsafe {
        match slot.attribute.pointer {
            _ if flags.fresh => {}
            Some(ops) => (ops.duplicate)(from, rt, to),
            None if flags.trusted => {}
            None => *to = *from,
        }
    }
}

#[derive(Clone, Copy)]
enum Step {
    Pmc,
    Int,
    Float,
    String,
    Pointer(&'static PointerOps),
    Missing(AttributeType),
}

/// A series of slots of one class, checked once so that each instance can be walked quickly.
///
/// As with a borrowed field, no call that can run PIR may come in the middle of a walk.
pub(crate) struct SlotWalk {
    class: Class,
    /// Each has its distance in words from the class word.
    steps: Vec<(Step, usize)>,
}

/// What one slot holds.
pub(crate) enum Content {
    Value(Value),
    Pointer(PointerSlot),
    Missing,
}

/// One slot, for writing.
pub(crate) enum Place<'a> {
    Pmc(&'a Cell<Pmc>),
    Int(&'a Cell<i64>),
    Float(&'a Cell<f64>),
    String(&'a Cell<Str>),
    Pointer(PointerSlot),
    /// There is no slot of this type to write.
    Missing(AttributeType),
}

/// A pointer attribute of an object.
pub(crate) struct PointerSlot(*mut usize, &'static PointerOps);

impl PointerSlot {
    #[inline(always)]
    pub fn freeze(self, to: ImageSink) -> ImageResult<()> {
        // SAFETY: these are the slot's own functions.
        unsafe { (self.1.freeze)(self.0, to) }
    }

    #[inline(always)]
    pub fn thaw(self, from: ImageSource) -> ImageResult<()> {
        // SAFETY: these are the slot's own functions.
        unsafe { (self.1.thaw)(self.0, from) }
    }
}

impl SlotWalk {
    /// Each of `wanted` is a type and a position among the slots of the class's layout. It is
    /// missing unless that slot has the type, and may be written.
    pub fn new(class: Class, wanted: impl Iterator<Item = (AttributeType, Option<usize>)>) -> Self {
        let step = |(ty, position): (AttributeType, Option<usize>)| {
            let slot = position.and_then(|at| class.layout().slots.get(at));
            let Some(slot) = slot.filter(|slot| slot.attribute.ty == ty) else {
                return (Step::Missing(ty), 0);
            };
            let step = match (ty, slot.attribute.pointer) {
                (AttributeType::Pointer, ops) => ops.map_or(Step::Missing(ty), Step::Pointer),
                _ if slot.attribute.flags.trusted => Step::Missing(ty),
                (AttributeType::Pmc, _) => Step::Pmc,
                (AttributeType::Int, _) => Step::Int,
                (AttributeType::Float, _) => Step::Float,
                (AttributeType::String, _) => Step::String,
            };
            (step, 1 + slot.index)
        };
        SlotWalk { class, steps: wanted.map(step).collect() }
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        self.class
    }

    /// What the slots of `object` hold, or `None` if it has another class.
    #[inline(always)]
    pub fn contents(&self, object: Pmc) -> Option<impl Iterator<Item = Content>> {
        Some(self.places_with_no_barrier(object)?.map(
            #[inline(always)]
            |place| match place {
                Place::Pmc(slot) => Content::Value(slot.get().into()),
                Place::Int(slot) => Content::Value(slot.get().into()),
                Place::Float(slot) => Content::Value(slot.get().into()),
                Place::String(slot) => Content::Value(slot.get().into()),
                Place::Pointer(slot) => Content::Pointer(slot),
                Place::Missing(_) => Content::Missing,
            },
        ))
    }

    /// The slots of `object`, or `None` if it has another class. Includes the write barrier.
    #[inline(always)]
    pub fn places(&self, object: Pmc) -> Option<impl Iterator<Item = Place<'_>>> {
        let places = self.places_with_no_barrier(object)?;
        object.holder().write_barrier();
        Some(places)
    }

    #[inline(always)]
    fn places_with_no_barrier(&self, object: Pmc) -> Option<impl Iterator<Item = Place<'_>>> {
        if object.class() != Some(self.class) {
            return None;
        }
        let storage = object.storage();
        Some(self.steps.iter().map(
            #[inline(always)]
            move |&(step, word)| {
                // SAFETY: the object has the layout that the steps come from, and none of them
                // leads to a slot that unsafe code trusts.
                unsafe {
                    let slot = storage.add(word);
                    match step {
                        Step::Pmc => Place::Pmc(&*slot.cast()),
                        Step::Int => Place::Int(&*slot.cast()),
                        Step::Float => Place::Float(&*slot.cast()),
                        Step::String => Place::String(&*slot.cast()),
                        Step::Pointer(ops) => Place::Pointer(PointerSlot(slot, ops)),
                        Step::Missing(ty) => Place::Missing(ty),
                    }
                }
            },
        ))
    }
}
