//! Making a class from a description, or from another class.

use crate::prelude::*;
use crate::types::{Hash, NameSpace, nested};

impl Class {
    /// Applies what `newclass` or `new 'Class', description` was given: a name, or a Hash with any
    /// of `name`, `namespace`, `parents`, `attributes`, `methods` and `roles`.
    pub fn apply_description(self, rt: &Runtime, description: Pmc) -> Res<()> {
        let Some(hash) = description.cast::<Hash>() else {
            return if description.is_null() { Ok(()) } else { self.take_name(rt, description) };
        };
        if let Some(namespace) = hash.described_namespace(rt)? {
            self.settle_in(rt, namespace)?;
        }
        hash.for_each_in(rt, "parents", |parent| self.pmc().add_parent(rt, parent))?;
        self.pmc().add_described_members(rt, hash)
    }

    fn take_name(self, rt: &Runtime, name: Pmc) -> Res<()> {
        let is_pmc_array = name.is::<crate::types::FixedArray<Pmc>>();
        if is_pmc_array || !(name.is::<NameSpace>() || NameSpace::is_path(name.into())) {
            let message = "Invalid class name key in init_pmc for Class";
            return Err(rt.error(ErrorKind::InvalidOperation, message));
        }
        self.settle_in(rt, rt.namespace_for_class(name.into())?)
    }

    /// An anonymous, unsealed class with the same parents and members. A core class's copy is a
    /// subclass of it, since only the original has the native struct.
    pub(super) fn duplicate(self, rt: &Runtime) -> Res<Class> {
        let copy = self.pmc().shallow_clone(rt).as_class().unwrap_or_else(|| rt.new_class());
        copy.object().name.set(rt.empty_str());
        copy.object().namespace.set(Pmc::NULL);
        if self.native().is_some() {
            return copy.add_parent(rt, self).map(|()| copy);
        }
        for parent in self.parents() {
            copy.add_parent(rt, parent)?;
        }
        for attribute in self.own_attributes().iter() {
            copy.add_attribute(rt, attribute.name, attribute.declared_type)?;
        }
        copy.adopt(rt, &self.own_methods(), &self.own_overrides());
        Ok(copy)
    }

    /// Takes these methods and overrides as its own.
    pub(crate) fn adopt(
        self,
        rt: &Runtime,
        methods: &Table<Str, Pmc>,
        overrides: &Table<Str, Pmc>,
    ) {
        methods.iter().for_each(|(&name, &method)| self.set_method(rt, name, method));
        for (name, &sub) in overrides.iter() {
            if let Some(entry) = crate::Override::named(&name.to_string()) {
                self.set_override(rt, entry, sub);
            }
        }
    }

    pub(super) fn as_parent(self, rt: &Runtime, parent: Pmc) -> Res<Class> {
        if let Some(class) = parent.as_class() {
            return Ok(class);
        }
        let name = self.full_name();
        let message = match parent.non_null() {
            Some(parent) => {
                format!("Parent '{}' of '{name}' isn't a Class", parent.get_string(rt)?)
            }
            None => format!("Parent of '{name}' is null"),
        };
        Err(rt.error(ErrorKind::InvalidOperation, message))
    }
}

impl Ref<Hash> {
    fn entry(self, rt: &Runtime, key: &str) -> Option<Pmc> {
        self.get(rt.intern(key))?.non_null()
    }

    fn for_each_in(self, rt: &Runtime, key: &str, each: impl FnMut(Pmc) -> Res<()>) -> Res<()> {
        self.entry(rt, key).map_or(Ok(()), |list| nested::for_each(rt, list, each))
    }

    /// Where a description's `namespace` and `name` put a class or a role.
    pub(crate) fn described_namespace(self, rt: &Runtime) -> Res<Option<Ref<NameSpace>>> {
        let find =
            |key| self.entry(rt, key).map(|name| rt.namespace_for_class(name.into())).transpose();
        match (find("namespace")?, self.entry(rt, "name")) {
            (Some(outer), Some(name)) => outer.make_path(rt, name.into()).map(Some),
            (None, _) => find("name"),
            (outer, None) => Ok(outer),
        }
    }
}

impl Pmc {
    /// Adds a description's `attributes`, `methods` and `roles` to this class or role.
    pub(crate) fn add_described_members(self, rt: &Runtime, description: Ref<Hash>) -> Res<()> {
        description.for_each_in(rt, "attributes", |name| {
            self.add_attribute(rt, name.get_string(rt)?, Pmc::NULL)
        })?;
        if let Some(methods) = description.entry(rt, "methods") {
            let methods = methods.expect::<Hash>(rt)?.entries();
            methods.iter().try_for_each(|&(name, method)| self.add_method(rt, name, method))?;
        }
        description.for_each_in(rt, "roles", |role| self.add_role(rt, role))
    }
}
