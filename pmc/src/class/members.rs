//! A class's attributes and overrides: adding them, and resolving the inherited ones.

use super::{Attribute, AttributeType, Class};
use crate::vtable::{Entry, Override, VTable};
use crate::{ErrorKind, Pmc, Res, Runtime, Str, Throw};
use std::cell::Cell;

pub(super) fn sealed(rt: &Runtime) -> Throw {
    let message = "Modifications to classes are not allowed after instantiation";
    rt.error(ErrorKind::InvalidOperation, message)
}

impl Attribute {
    /// The descriptor for `add_attribute`. The types `Integer`, `Float` and `String` are unboxed;
    /// any other is only kept as metadata.
    pub fn declared(rt: &Runtime, name: Str, type_name: Str) -> Attribute {
        let unboxed = [AttributeType::Int, AttributeType::Float, AttributeType::String];
        let ty =
            unboxed.into_iter().find(|ty| type_name == ty.name()).unwrap_or(AttributeType::Pmc);
        let declared_type = if type_name.is_null() { type_name } else { rt.intern_str(type_name) };
        Attribute { declared_type, ..Attribute::new(rt.intern_str(name), ty) }
    }
}

impl Class {
    /// Descendants that are sealed already keep their layouts.
    pub fn add_attribute(self, rt: &Runtime, name: Str, type_name: Str) -> Res<()> {
        self.require_open(rt)?;
        if self.own_attributes().iter().any(|attribute| attribute.name == name) {
            return Err(self.attribute_exists(rt, name));
        }
        let attribute = Attribute { owner: Some(self), ..Attribute::declared(rt, name, type_name) };
        self.own_attributes.borrow_mut().push(attribute);
        rt.invalidate_caches();
        Ok(())
    }

    pub fn remove_attribute(self, rt: &Runtime, name: Str) -> Res<()> {
        self.require_open(rt)?;
        let Some(position) =
            self.own_attributes().iter().position(|attribute| attribute.name == name)
        else {
            let message = format!("Attribute '{name}' cannot be removed, does not exist");
            return Err(rt.error(ErrorKind::InvalidOperation, message));
        };
        self.own_attributes.borrow_mut().remove(position);
        rt.invalidate_caches();
        Ok(())
    }

    pub(super) fn attribute_exists(self, rt: &Runtime, name: Str) -> Throw {
        let message = format!("Attribute '{name}' already exists in '{}'", self.full_name());
        rt.error(ErrorKind::InvalidOperation, message)
    }

    fn require_open(self, rt: &Runtime) -> Res<()> {
        if self.is_sealed() || self.native().is_some() { Err(sealed(rt)) } else { Ok(()) }
    }

    /// Adds or replaces one of its own overrides. Null removes it.
    pub fn set_override(self, rt: &Runtime, entry: Override, sub: Pmc) {
        self.own_overrides.borrow_mut().set_or_remove(rt.intern(entry.name()), sub.non_null());
        self.write_barrier();
        self.members_changed(rt);
        if self.descendants().iter().any(|class| class.is_sealed()) {
            rt.invalidate_guards();
        }
    }

    /// The sub that overrides `entry` for its instances.
    #[inline(always)]
    pub fn find_override(self, entry: Override) -> Option<Pmc> {
        self.overrides.get()?.get(entry.index())?.get().non_null()
    }

    /// The overrides of `init`, `init_pmc` or `init_int` that `new` runs, in order.
    #[inline]
    pub fn initializers(self, entry: Entry) -> impl Iterator<Item = Pmc> {
        // One at a time, because an initialiser may change the class.
        let all = (0..).map_while(move |index| self.initializers.borrow().get(index).copied());
        all.filter(move |&(of, _)| of == entry).map(|(_, sub)| sub)
    }

    /// Whether a native base fills this entry, overridden or not.
    pub fn natively_customizes(self, entry: Entry) -> bool {
        self.natively_customized.get() & entry.bit() != 0
    }

    pub(super) fn members_changed(self, rt: &Runtime) {
        for class in self.descendants() {
            class.search_order.take();
            class.names.take();
            class.resolve_vtable();
        }
        self.forget_methods(rt);
        if self.may_be_cached() {
            rt.invalidate_caches();
        }
    }

    /// Fills the vtable from the linearization, the most basic class first.
    pub(super) fn resolve_vtable(self) {
        // Unrooted: no PIR runs here.
        let mut overrides: Vec<(Override, Pmc)> = Vec::new();
        let mut initializers = Vec::new();
        let mut native_entries = 0;
        self.native_vtable.copy_from(&VTable::default());
        for class in self.linearization().iter().rev() {
            if let Some(native) = class.native() {
                (native.install)(&self.native_vtable);
                native_entries |= native.entries.iter().fold(0, |bits, entry| bits | entry.bit());
                overrides.retain(|(name, _)| !native.entries.contains(&name.entry()));
            }
            // As on Parrot, an override in a core class is only for its user subclasses.
            if class.native().is_some() && self.identity().native().is_some() {
                continue;
            }
            for (name, &sub) in class.own_overrides().iter() {
                let Some(name) = Override::named(&name.to_string()) else { continue };
                overrides.push((name, sub));
                if matches!(name.entry(), Entry::init | Entry::init_pmc | Entry::init_int) {
                    initializers.push((name.entry(), sub));
                }
            }
        }
        self.initializers.replace(initializers);
        if self.native().is_none() && self.native_bases().nth(1).is_some() {
            self.native_vtable.init.set(|this, rt| {
                let bases = this.class().into_iter().flat_map(Class::native_bases);
                bases.rev().try_for_each(|base| base.native_vtable.init.get()(this, rt))
            });
        }
        self.vtable.copy_from(&self.native_vtable);
        self.natively_customized.set(native_entries);
        self.customized.set(
            overrides.iter().fold(native_entries, |bits, (name, _)| bits | name.entry().bit()),
        );
        if self.is_sealed() && self.customizes(Entry::destroy) {
            self.layout().is_watched.set(true);
        }
        self.overrides
            .get()
            .into_iter()
            .flat_map(|table| table.iter())
            .for_each(|sub| sub.set(Pmc::NULL));
        for (name, sub) in overrides {
            let table =
                self.overrides.get_or_init(|| Box::new(std::array::from_fn(|_| Cell::default())));
            table[name.index()].set(sub);
            self.vtable.redirect_to_override(name.entry());
        }
        if self.dispatches_operators.get() {
            self.dispatch_operators();
        }
    }

    /// Makes its vtable consult the operators that programs define, from now on.
    pub(crate) fn dispatch_operators(self) {
        self.dispatches_operators.set(true);
        crate::vtable::operators::redirect(&self.vtable, self);
    }
}
