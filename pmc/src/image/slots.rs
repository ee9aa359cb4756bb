//! The walk over an object's slots, in both directions. It is all the `unsafe` of freezing.

use super::freeze::Freezer;
use super::thaw::Thawer;
use super::{Fault, Outcome};
use crate::class::Slot;
use crate::object::PointerOps;
use crate::{AttributeType, Class, Pmc, Str};

#[derive(Clone, Copy)]
enum Step {
    Pmc,
    Int,
    Float,
    String,
    Pointer(&'static PointerOps),
    /// The stored value has this type, and the slot another, or there is no slot.
    Convert(AttributeType),
}

/// The stored attributes of one class's instances, in an image's order.
pub struct Fields {
    class: Class,
    steps: Vec<(Step, usize)>,
    slots: Vec<Option<&'static Slot>>,
}

impl Slot {
    /// Whether images hold it. The trusted slots that follow a pointer are part of that.
    pub fn is_frozen(&self) -> bool {
        let flags = self.attribute.flags;
        !flags.transient && (!flags.trusted || self.attribute.pointer.is_some())
    }
}

impl Fields {
    /// Each field is its stored type and the position of its slot in the class's layout.
    pub fn new(class: Class, fields: impl Iterator<Item = (AttributeType, Option<usize>)>) -> Self {
        let step = |(ty, position): (AttributeType, Option<usize>)| {
            let slot = position.map(|at| &class.layout().slots[at]).filter(|slot| slot.is_frozen());
            let Some(exact) = slot.filter(|slot| slot.attribute.ty == ty) else {
                return ((Step::Convert(ty), 0), slot);
            };
            let step = match (ty, exact.attribute.pointer) {
                (AttributeType::Pmc, _) => Step::Pmc,
                (AttributeType::Int, _) => Step::Int,
                (AttributeType::Float, _) => Step::Float,
                (AttributeType::String, _) => Step::String,
                (AttributeType::Pointer, ops) => ops.map_or(Step::Convert(ty), Step::Pointer),
            };
            ((step, 1 + exact.index), slot)
        };
        let (steps, slots) = fields.map(step).unzip();
        Fields { class, steps, slots }
    }

    /// Every frozen attribute of `class`.
    pub fn of(class: Class) -> Fields {
        let frozen = class.layout().slots.iter().enumerate().filter(|(_, slot)| slot.is_frozen());
        Fields::new(class, frozen.map(|(position, slot)| (slot.attribute.ty, Some(position))))
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        self.class
    }

    pub fn slots(&self) -> &[Option<&'static Slot>] {
        &self.slots
    }

    #[inline(always)]
    fn storage(&self, object: Pmc) -> Outcome<*mut usize> {
        let unchanged = object.class() == Some(self.class);
        unchanged.then(|| object.storage()).ok_or_else(|| Fault::new("its class changed meanwhile"))
    }

    #[inline(always)]
    pub fn freeze(&self, object: Pmc, out: &mut Freezer) -> Outcome<()> {
        let storage = self.storage(object)?;
        for &(step, word) in &self.steps {
            // SAFETY: the object has the layout that the steps come from, and no PIR runs here.
            unsafe {
                let slot = storage.add(word);
                match step {
                    Step::Pmc => out.object(*slot.cast()),
                    Step::Int => out.writer().int(*slot.cast()),
                    Step::Float => out.writer().float(*slot.cast()),
                    Step::String => out.text(*slot.cast::<Str>()),
                    Step::Pointer(ops) => (ops.freeze)(slot, out.sink())?,
                    Step::Convert(_) => {}
                }
            }
        }
        Ok(())
    }

    /// Fills an object that this thaw made. An error comes with the position of its field.
    #[inline(always)]
    pub fn thaw(&self, object: Pmc, from: &mut Thawer) -> Result<(), (usize, Fault)> {
        let storage = self.storage(object).map_err(|fault| (0, fault))?;
        for (position, &(step, word)) in self.steps.iter().enumerate() {
            // SAFETY: the object has the layout that the steps come from, and none of them leads
            // to a trusted slot. Nothing was collected since it was made, so it needs no barrier.
            let outcome = unsafe {
                let slot = storage.add(word);
                match step {
                    Step::Pmc => from.object().map(|pmc| *slot.cast() = pmc),
                    Step::Int => from.reader.int().map(|int| *slot.cast() = int),
                    Step::Float => from.reader.float().map(|float| *slot.cast() = float),
                    Step::String => from.text().map(|text| *slot.cast() = text),
                    Step::Pointer(ops) => from.source().and_then(|source| (ops.thaw)(slot, source)),
                    Step::Convert(ty) => from.convert(object, ty, self.slots[position]),
                }
            };
            outcome.map_err(|fault| (position, fault))?;
        }
        Ok(())
    }
}
