//! The walk over an object's slots, in both directions.

use super::freeze::Freezer;
use super::resolve::ThawPlan;
use super::thaw::Thawer;
use super::{Fault, ImageResult};
use crate::class::Slot;
use crate::object::{Content, Place, SlotWalk};
use crate::{AttributeType, Class, Pmc, Runtime, Value};
use std::rc::Rc;

/// The stored attributes of one class's instances, in an image's order.
pub struct Fields {
    walk: SlotWalk,
    slots: Vec<Option<&'static Slot>>,
}

/// One stored attribute.
pub struct StoredField {
    pub ty: AttributeType,
    /// That of its slot in the class's layout.
    pub position: Option<usize>,
    /// Whether the stored value may go straight into that slot.
    pub is_direct: bool,
}

impl Slot {
    /// Whether images hold it. The trusted slots that follow a pointer are part of that.
    pub fn is_frozen(&self) -> bool {
        let flags = self.attribute.flags;
        !flags.transient && (!flags.trusted || self.attribute.pointer.is_some())
    }
}

impl Fields {
    /// Each position is that of a frozen slot.
    pub fn new(class: Class, fields: &[StoredField]) -> Self {
        let all = &class.layout().slots;
        let slots = fields.iter().map(|field| field.position.map(|at| &all[at])).collect();
        let direct = fields.iter().map(|it| (it.ty, it.position.filter(|_| it.is_direct)));
        Fields { walk: SlotWalk::new(class, direct), slots }
    }

    /// Every frozen attribute of `class`.
    pub fn of(class: Class) -> Fields {
        let frozen = class.layout().slots.iter().enumerate().filter(|(_, slot)| slot.is_frozen());
        let field = |(at, slot): (usize, &Slot)| StoredField {
            ty: slot.attribute.ty,
            position: Some(at),
            is_direct: true,
        };
        Fields::new(class, &Vec::from_iter(frozen.map(field)))
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        self.walk.class()
    }

    pub fn slots(&self) -> &[Option<&'static Slot>] {
        &self.slots
    }

    #[inline(always)]
    pub fn freeze(&self, object: Pmc, out: &mut Freezer) {
        let Some(contents) = self.walk.contents(object) else {
            return self.freeze_changed(object, out);
        };
        for content in contents {
            match content {
                Content::Value(Value::Pmc(pmc)) => out.object(pmc),
                Content::Value(Value::Int(int)) => out.writer().int(int),
                Content::Value(Value::Num(float)) => out.writer().float(float),
                Content::Value(Value::Str(text)) => out.text(text),
                Content::Pointer(slot) => {
                    if let Err(fault) = slot.freeze(out.sink()) {
                        out.refuse(object, fault);
                        out.values(&[]);
                    }
                }
                Content::Missing => {}
            }
        }
    }

    #[cold]
    fn freeze_changed(&self, object: Pmc, out: &mut Freezer) {
        out.refuse(object, class_changed());
    }

    /// Puts `value` in the slot of a field, if that loses nothing.
    pub fn store(&self, rt: &Runtime, object: Pmc, field: usize, value: Value) -> ImageResult<()> {
        let no_place = || Fault::new("the class no longer has a place for its value");
        let slot = self.slots[field].ok_or_else(no_place)?;
        if object.class() != Some(self.class()) {
            return Err(class_changed());
        }
        let fitted = fit(rt, value, slot.attribute.ty);
        if value.is_null() || fitted.is_some_and(|value| object.write_slot(slot, value)) {
            return Ok(());
        }
        let was = match value {
            Value::Pmc(pmc) => pmc.class_name(),
            _ => AttributeType::from(value.kind()).name().into(),
        };
        let now = slot.attribute.ty.name();
        Err(Fault::new(format!("the stored {was} does not fit its new type, {now}")))
    }
}

impl ThawPlan {
    /// Fills an object that this thaw made.
    #[inline(always)]
    pub fn fill(plan: &Rc<ThawPlan>, object: Pmc, from: &mut Thawer) -> ImageResult<()> {
        let places = plan.fields.walk.places(object).ok_or_else(class_changed)?;
        for (field, place) in places.enumerate() {
            let outcome = match place {
                Place::Pmc(slot) => from.object().map(|pmc| slot.set(pmc)),
                Place::Int(slot) => from.reader.int().map(|int| slot.set(int)),
                Place::Float(slot) => from.reader.float().map(|float| slot.set(float)),
                Place::String(slot) => from.text().map(|text| slot.set(text)),
                Place::Pointer(slot) => from.source().and_then(|source| slot.thaw(source)),
                Place::Missing(ty) => from.changed_field(object, plan, (field, ty)),
            };
            outcome.map_err(|fault| plan.blame(field, fault))?;
        }
        Ok(())
    }
}

#[cold]
fn class_changed() -> Fault {
    Fault::new("its class changed meanwhile")
}

/// `value` as a `ty`, if nothing is lost.
fn fit(rt: &Runtime, value: Value, ty: AttributeType) -> Option<Value> {
    let core = rt.core();
    let value = match value {
        Value::Pmc(_) if ty == AttributeType::Pmc => return Some(value),
        Value::Pmc(pmc) => None
            .or_else(|| pmc.exactly(core.integer).map(|boxed| Value::Int(boxed.iv.get())))
            .or_else(|| pmc.exactly(core.float).map(|boxed| Value::Num(boxed.fv.get())))
            .or_else(|| pmc.exactly(core.string).map(|boxed| Value::Str(boxed.str_val.get())))?,
        native => native,
    };
    let equal = |int: i64, num: f64| num as i128 == i128::from(int) && num == int as f64;
    match (value, ty) {
        _ if ty == value.kind().into() => Some(value),
        (Value::Int(int), AttributeType::Pmc) => Some(rt.new_integer(int).into()),
        (Value::Num(num), AttributeType::Pmc) => Some(rt.new_float(num).into()),
        (Value::Str(text), AttributeType::Pmc) => Some(rt.new_string(text).into()),
        (Value::Int(int), AttributeType::Float) => {
            equal(int, int as f64).then_some(Value::Num(int as f64))
        }
        (Value::Num(num), AttributeType::Int) => {
            equal(num as i64, num).then_some(Value::Int(num as i64))
        }
        _ => None,
    }
}
