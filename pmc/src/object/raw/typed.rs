//! Native structs, and how code gets at one inside an object.

use crate::class::{Attribute, Class, ClassOf};
use crate::heap::{self, record_header};
use crate::{Pmc, Res, Runtime, Str};
use std::any::TypeId;
use std::ops::Deref;

/// A `#[repr(C)]` struct that is laid over an object's slots. `#[pmc_type]` implements it.
///
/// # Safety
/// The struct is its parent's struct, if any, followed by exactly the slots of `attributes`.
pub unsafe trait Native: 'static {
    const NAME: &'static str;
    const DOC: &'static str;
    /// The roles that `does` answers to, separated by spaces.
    const PROVIDES: &'static str;
    const SLOTS: usize;
    const PARENT: Option<TypeId>;
    /// How many native types it extends.
    const DEPTH: usize;
    /// Its own attributes, without its parent's.
    fn attributes(rt: &Runtime) -> Vec<Attribute>;
}

/// An object, seen as the native struct `T` that it contains.
///
/// PIR can change an object's class, so each dereference checks the class word again. Do not let
/// one span a call that can run PIR: write `let n = other.get_integer(rt)?; this.iv.set(n)`.
/// A `&T` that outlasts a change of class reads another type's slots, which is undefined behaviour
/// and breaks [the rules for handles](crate#safety).
pub struct Ref<T> {
    pmc: Pmc,
    word: usize,
    native: *const T,
}

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<T> {}

impl<T> heap::Trace for Ref<T> {
    fn trace(&self, tracer: &mut heap::Tracer) {
        self.pmc.trace(tracer);
    }
}

impl<T> From<Ref<T>> for Pmc {
    fn from(object: Ref<T>) -> Pmc {
        object.pmc
    }
}

impl<T: Native> Ref<T> {
    #[inline(always)]
    pub fn pmc(self) -> Pmc {
        self.pmc
    }

    /// The same object, seen as a native type that `T` extends.
    #[inline(always)]
    pub fn base(self) -> Ref<T::Target>
    where
        T: Deref<Target: Native + Sized>,
    {
        const { assert!(T::PARENT.is_some()) };
        Ref { pmc: self.pmc, word: self.word, native: self.native.cast() }
    }

    /// Where the struct is now. If the object no longer has one, a blank that nothing else sees.
    #[cold]
    fn relocate(pmc: Pmc) -> *const T {
        if let Some(current) = pmc.cast::<T>() {
            return current.native;
        }
        // SAFETY: the object is an allocated cell. The record is new, and zero is a valid `T`.
        unsafe {
            let blank = heap::heap_of(pmc.raw()).alloc((1 + T::SLOTS) * size_of::<usize>());
            blank.write(record_header(0, 0));
            blank.add(1).write_bytes(0, T::SLOTS);
            blank.add(1).cast()
        }
    }
}

impl<T: Native> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the object is not null, and with the same class word it has the same layout.
        unsafe {
            &*if *self.pmc.raw() == self.word { self.native } else { Self::relocate(self.pmc) }
        }
    }
}

impl Pmc {
    /// The `T` inside it, if its class is or inherits from `T`'s.
    #[inline(always)]
    pub fn cast<T: Native>(self) -> Option<Ref<T>> {
        let index = self.class()?.layout().start_of::<T>()?;
        let native = self.storage().wrapping_add(1 + index).cast();
        Some(Ref { pmc: self, word: self.class_word(), native })
    }

    #[inline]
    pub fn is<T: Native>(self) -> bool {
        self.cast::<T>().is_some()
    }

    /// Like [`Pmc::cast`], but an error if there is no `T`.
    #[inline(always)]
    pub fn expect<T: Native>(self, rt: &Runtime) -> Res<Ref<T>> {
        self.cast().map_or_else(|| self.expect_in_new_layout(rt), Ok)
    }

    /// Its class may have inherited `T` after it was made.
    #[cold]
    fn expect_in_new_layout<T: Native>(self, rt: &Runtime) -> Res<Ref<T>> {
        self.update_layout(rt);
        self.cast().ok_or_else(|| rt.wrong_type(self, T::NAME))
    }

    /// The `T` that it is, if its class is exactly `class` and it has no flags: one compare.
    #[inline(always)]
    pub fn exactly<T: Native>(self, class: ClassOf<T>) -> Option<Ref<T>> {
        let word = class.word();
        (!self.is_null() && self.class_word() == word).then(|| Ref {
            pmc: self,
            word,
            native: self.raw().wrapping_add(1).cast(),
        })
    }
}

impl<T: Native> ClassOf<T> {
    /// A blank instance. No `init` runs.
    #[inline(always)]
    pub fn create(self, rt: &Runtime) -> Ref<T> {
        let class: Class = *self;
        let pmc = class.allocate(rt);
        Ref { pmc, word: pmc.class_word(), native: pmc.storage().wrapping_add(1).cast() }
    }
}

impl Runtime {
    /// A blank instance of `T`'s own class. No `init` runs.
    #[inline]
    pub fn create<T: Native>(&self) -> Ref<T> {
        self.class_of::<T>().create(self)
    }

    /// An Integer, whatever the running language maps that to.
    #[inline(always)]
    pub fn new_integer(&self, value: i64) -> Pmc {
        // SAFETY: Integer is one int slot.
        unsafe { Pmc::with_one_slot(self, *self.core().integer, value as usize) }
    }

    /// A Float, whatever the running language maps that to.
    #[inline(always)]
    pub fn new_float(&self, value: f64) -> Pmc {
        // SAFETY: Float is one float slot.
        unsafe { Pmc::with_one_slot(self, *self.core().float, value.to_bits() as usize) }
    }

    /// A String, whatever the running language maps that to.
    #[inline(always)]
    pub fn new_string(&self, value: Str) -> Pmc {
        // SAFETY: String is one string slot.
        unsafe { Pmc::with_one_slot(self, *self.core().string, value.raw() as usize) }
    }
}

const _: () = {
    use crate::types::{Float, Integer, StringPmc};
    assert!(Integer::SLOTS == 1 && Float::SLOTS == 1 && StringPmc::SLOTS == 1);
};
