//! A native type's behaviour, and what its class keeps of its declaration.

use crate::vtable::{Entry, VTable};
use crate::{Native, NativeFn};
use std::any::TypeId;

/// A native type's vtable entries and methods. `#[pmc_impl]` implements it.
pub trait Behaviour: Native {
    const ENTRIES: &'static [Entry];
    /// Each method's name, documentation and function.
    const METHODS: &'static [(&'static str, &'static str, NativeFn)];
    /// Fills in the entries of [`Behaviour::ENTRIES`].
    fn install(vtable: &VTable);
}

/// What the class of a native type keeps of its declaration.
#[derive(Clone, Copy)]
pub struct NativeType {
    pub id: TypeId,
    pub(crate) depth: usize,
    pub(crate) is_scalar: bool,
    pub doc: &'static str,
    pub provides: &'static str,
    pub entries: &'static [Entry],
    pub methods: &'static [(&'static str, &'static str, NativeFn)],
    pub(crate) install: fn(&VTable),
}

impl NativeType {
    pub(crate) fn of<T: Behaviour>() -> NativeType {
        NativeType {
            id: TypeId::of::<T>(),
            depth: T::DEPTH,
            is_scalar: T::PROVIDES.split(' ').any(|role| role == "scalar"),
            doc: T::DOC,
            provides: T::PROVIDES,
            entries: T::ENTRIES,
            methods: T::METHODS,
            install: T::install,
        }
    }
}
