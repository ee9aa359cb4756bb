//! The walk over an object's slots, in both directions.

use super::freeze::Freezer;
use super::thaw::Thawer;
use super::{Fault, ImageResult};
use crate::class::Slot;
use crate::object::{Content, Place, SlotWalk};
use crate::{AttributeType, Class, Pmc, Value};

/// The stored attributes of one class's instances, in an image's order.
pub struct Fields {
    walk: SlotWalk,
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
        let all = &class.layout().slots;
        let frozen = |position: Option<usize>| position.filter(|&at| all[at].is_frozen());
        let fields: Vec<_> = fields.map(|(ty, position)| (ty, frozen(position))).collect();
        let slots = fields.iter().map(|&(_, position)| position.map(|at| &all[at])).collect();
        Fields { walk: SlotWalk::new(class, fields.into_iter()), slots }
    }

    /// Every frozen attribute of `class`.
    pub fn of(class: Class) -> Fields {
        let frozen = class.layout().slots.iter().enumerate().filter(|(_, slot)| slot.is_frozen());
        Fields::new(class, frozen.map(|(position, slot)| (slot.attribute.ty, Some(position))))
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        self.walk.class()
    }

    pub fn slots(&self) -> &[Option<&'static Slot>] {
        &self.slots
    }

    #[inline(always)]
    pub fn freeze(&self, object: Pmc, out: &mut Freezer) -> ImageResult<()> {
        for content in self.walk.contents(object).ok_or_else(class_changed)? {
            match content {
                Content::Value(Value::Pmc(pmc)) => out.object(pmc),
                Content::Value(Value::Int(int)) => out.writer().int(int),
                Content::Value(Value::Num(float)) => out.writer().float(float),
                Content::Value(Value::Str(text)) => out.text(text),
                Content::Pointer(slot) => slot.freeze(out.sink())?,
                Content::Missing => {}
            }
        }
        Ok(())
    }

    /// Fills an object that this thaw made. An error comes with the position of its field.
    #[inline(always)]
    pub fn thaw(&self, object: Pmc, from: &mut Thawer) -> Result<(), (usize, Fault)> {
        let places = self.walk.places(object).ok_or_else(|| (0, class_changed()))?;
        for (position, place) in places.enumerate() {
            let outcome = match place {
                Place::Pmc(slot) => from.object().map(|pmc| slot.set(pmc)),
                Place::Int(slot) => from.reader.int().map(|int| slot.set(int)),
                Place::Float(slot) => from.reader.float().map(|float| slot.set(float)),
                Place::String(slot) => from.text().map(|text| slot.set(text)),
                Place::Pointer(slot) => from.source().and_then(|source| slot.thaw(source)),
                // The slot has another type than the stored value, or there is no slot.
                Place::Missing(ty) => from.convert(object, ty, self.slots[position]),
            };
            outcome.map_err(|fault| (position, fault))?;
        }
        Ok(())
    }
}

fn class_changed() -> Fault {
    Fault::new("its class changed meanwhile")
}
