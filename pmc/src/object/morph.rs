//! Changing an object's class while it keeps its identity.

use crate::class::Class;
use crate::types::MultiSub;
use crate::{Pmc, Res, Runtime};

impl Pmc {
    /// Makes it a blank instance of `class`. No `init` runs.
    pub fn become_blank(self, rt: &Runtime, class: Class) -> Res<()> {
        if self.overwrite_scalar(class) {
            return Ok(());
        }
        let old = self.class().ok_or_else(|| rt.null_access("morph"))?;
        if old.layout().is_metaclass || class.layout().is_metaclass {
            return Err(rt.class_cannot_change());
        }
        // A cache takes a sub that it has looked up to stay that sub.
        if rt.is_code(old) {
            rt.invalidate_caches();
        }
        MultiSub::note_change(rt, self);
        self.reset_as(rt, class);
        Ok(())
    }

    /// Makes it a shallow clone of `source`, as the `copy` op does with a fresh clone.
    pub fn become_copy_of(self, rt: &Runtime, source: Pmc) -> Res<()> {
        let class = source.class().ok_or_else(|| rt.null_access("copy"))?;
        if source != self {
            self.become_blank(rt, class)?;
            self.copy_all_slots(rt, source);
        }
        Ok(())
    }

    /// Replaces its native part `from` with a blank of the native type `to`, as when an Integer
    /// is assigned 2.5. An instance of a subclass keeps its class and its other attributes.
    pub fn change_native(self, rt: &Runtime, from: Class, to: Class) -> Res<()> {
        let class = self.class().ok_or_else(|| rt.null_access("morph"))?;
        if class.native().is_some() {
            return self.become_blank(rt, to);
        }
        self.reshape(rt, class.with_native_base(rt, from, to)?);
        Ok(())
    }

    /// Gives it the layout of `class`, keeping the attributes that both layouts have.
    pub(crate) fn reshape(self, rt: &Runtime, class: Class) {
        let Some(old) = self.class() else { return };
        let saved = Pmc::from_skeleton(rt, old);
        saved.copy_slots(rt, 0, self, 0, old.layout().slots.len());
        self.reset_as(rt, class);
        self.copy_common_attributes(rt, saved);
    }

    /// Takes the value of each attribute that `source` has too.
    pub(crate) fn copy_common_attributes(self, rt: &Runtime, source: Pmc) {
        let (Some(class), Some(other_class)) = (self.class(), source.class()) else { return };
        for (to, slot) in class.layout().slots.iter().enumerate() {
            let same = |other: &crate::class::Slot| other.attribute.is_same_as(&slot.attribute);
            if let Some(from) = other_class.layout().slots.iter().position(same) {
                self.copy_slots(rt, to, source, from, 1);
            }
        }
    }
}
