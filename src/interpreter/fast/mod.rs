//! The fast paths. Each does exactly what its op's handler would, or else nothing and returns `None`.
//!
//! They may rely on what [`super::specialize`] checked when it chose them.

#[allow(unsafe_code)]
mod access;
mod arrays;
mod boxes;
mod calls;

#[cfg(feature = "jit")]
pub use access::guarded_class;

use crate::Vm;
use crate::code::Pc;
use crate::code::sites::Site;
use crate::vm::Frame;
use access::{FIRST_SLOT, Guarded};
use pmc::prelude::*;
use pmc::types::NameSpace;

/// An instruction about to run in its frame. A fast path that returns may have changed the frame.
pub struct Running<'a> {
    pub vm: &'a Vm,
    pub frame: Frame,
    pub pc: Pc,
}

impl Running<'_> {
    #[inline(always)]
    fn next(&self) -> Option<Pc> {
        Some(self.pc.next())
    }

    /// Leaves it to the handler, which is a safepoint, when the collector is waiting.
    #[inline(always)]
    fn may_allocate(&self) -> Option<()> {
        (!self.vm.heap.requests().any()).then_some(())
    }

    #[inline(always)]
    fn allocating(&self, make: impl FnOnce(&Vm) -> Pmc) -> Option<Pc> {
        self.may_allocate()?;
        self.give(make(self.vm))
    }

    #[inline(always)]
    fn looked_up(&self) -> Option<Pmc> {
        if let Site::Lookup(cache) = self.pc.site()? { cache.get(self.vm) } else { None }
    }

    #[inline(always)]
    pub fn jump(&mut self) -> Option<Pc> {
        self.branch_if(true, 0)
    }

    #[inline(always)]
    pub fn push_handler(&mut self) -> Option<Pc> {
        self.may_allocate()?;
        crate::ops::exceptions::push_label(
            self.vm,
            self.frame.code.address_of(self.branch_if(true, 0)?),
        );
        self.next()
    }

    #[inline(always)]
    pub fn pop_handler(&mut self) -> Option<Pc> {
        crate::ops::exceptions::pop_handler(self.vm).ok()?;
        self.next()
    }

    #[inline(always)]
    fn attribute(&self, operand: usize) -> Option<(Guarded, usize)> {
        let object = self.read::<Pmc>(operand).non_null()?;
        let offset = match self.pc.site() {
            _ if object.class_word() == self.pc.guard.get() => self.pc.detail.get(),
            Some(Site::Attribute(offsets)) => offsets.get(object.class_word())?.0,
            _ => return None,
        };
        Some((Guarded(object), offset.into()))
    }

    #[inline(always)]
    pub fn get_attribute(&mut self) -> Option<Pc> {
        let (object, offset) = self.attribute(1)?;
        self.give(object.slot::<u64>(offset).get())
    }

    #[inline(always)]
    pub fn set_attribute(&mut self) -> Option<Pc> {
        let (object, offset) = self.attribute(0)?;
        object.store(offset, self.read(2));
        self.next()
    }

    /// The class in the guard, if that is what `new`'s operand stands for.
    #[inline(always)]
    pub fn class_to_make(&self) -> Option<Class> {
        self.expected_class(if self.pc.site().is_some() { self.looked_up()? } else { self.read(1) })
    }

    #[inline(always)]
    pub fn new_object(&mut self) -> Option<Pc> {
        let class = self.class_to_make()?;
        self.allocating(|vm| class.allocate(vm))
    }

    #[inline(always)]
    pub fn get_class(&mut self) -> Option<Pc> {
        self.give(self.looked_up()?)
    }

    #[inline(always)]
    pub fn get_global(&mut self) -> Option<Pc> {
        self.give(self.looked_up()?.exactly(self.vm.core().global)?.value.get().non_null()?)
    }

    /// `detail` is the value's operand.
    #[inline(always)]
    pub fn set_global(&mut self) -> Option<Pc> {
        let value = self.read::<Pmc>(usize::from(self.pc.detail.get() & 3));
        let global = self.looked_up()?.exactly(self.vm.core().global)?;
        (!value.is::<NameSpace>()).then(|| global.value.set(value))?;
        self.next()
    }

    #[inline(always)]
    pub fn find_lexical(&mut self) -> Option<Pc> {
        self.give(self.lexical(0)?.get())
    }

    #[inline(always)]
    pub fn store_lexical(&mut self) -> Option<Pc> {
        self.lexical(1)?.set(self.read(1));
        self.next()
    }
}
