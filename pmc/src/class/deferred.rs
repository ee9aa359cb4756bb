//! Native types that are defined on first use, so that other programs do not pay for them.
//!
//! Until then a type's name is free, and a class that a program gives that name keeps it.

use super::{Class, ClassOf};
use crate::{Behaviour, Runtime, Str};
use std::any::TypeId;

/// A type that a lookup of its name defines, or else `loadlib` of its library.
#[derive(Clone, Copy)]
pub struct DeferredType {
    name: &'static str,
    library: Option<&'static str>,
    define: fn(&Runtime) -> Class,
}

impl DeferredType {
    /// If its parent is deferred too, it needs [`DeferredType::defined_by`].
    pub const fn of<T: Behaviour>() -> DeferredType {
        DeferredType { name: T::NAME, library: None, define: |rt| *rt.define_once::<T>() }
    }

    /// `define` gives its class, having defined what that depends on.
    pub const fn defined_by(self, define: fn(&Runtime) -> Class) -> DeferredType {
        DeferredType { define, ..self }
    }

    pub const fn in_library(self, library: &'static str) -> DeferredType {
        DeferredType { library: Some(library), ..self }
    }
}

impl Runtime {
    /// Adds to the deferred types.
    pub fn defer(&self, types: &'static [DeferredType]) {
        self.deferred.borrow_mut().push(types);
    }

    /// The class of a deferred type.
    pub fn define_once<T: Behaviour>(&self) -> ClassOf<T> {
        if self.native_classes.borrow().contains_key(&TypeId::of::<T>()) {
            return self.class_of();
        }
        let class = self.create_native_class::<T>();
        class.add_native_methods(self);
        let namespace = self.hll_namespace(0).make_child(self, class.full_name());
        if namespace.class_object().is_null() {
            namespace.attach_class(self, *class);
            namespace.hand_methods_to(self, *class);
        }
        class
    }

    /// Gives the last class of those that it defines or has defined.
    fn define_where(&self, is_wanted: impl Fn(&DeferredType) -> bool) -> Option<Class> {
        let tables = self.deferred.borrow();
        let all = crate::types::DEFERRED.iter().chain(tables.iter().copied().flatten());
        all.filter(|deferred| is_wanted(deferred))
            .fold(None, |_, deferred| Some((deferred.define)(self)))
    }

    /// What `loadlib` does.
    pub fn define_types_of(&self, library: &str) {
        self.define_where(|deferred| deferred.library == Some(library));
    }

    /// For whatever lists every type.
    pub fn define_deferred_types(&self) {
        self.define_where(|_| true);
    }

    /// For a program that names a type without `loadlib`.
    #[cold]
    pub fn define_named_type(&self, name: Str) -> Option<Class> {
        self.define_where(|deferred| deferred.library.is_none() && name == deferred.name)
    }

    /// For an image, which needs no `loadlib`.
    pub(crate) fn define_stored_type(&self, name: &str) -> Option<Class> {
        self.define_where(|deferred| name == deferred.name)
    }
}
