//! The fast paths. Each does exactly what its op's handler would, or else nothing and returns `None`.
//!
//! They may rely on what [`super::specialize`] checked when it chose them.

mod arrays;
mod boxes;
mod calls;

use crate::Vm;
use crate::code::Pc;
use crate::code::sites::{CallSite, Site};
use crate::vm::Frame;
use pmc::heap::write_barrier;
use pmc::object::Element;
use pmc::prelude::*;
use pmc::types::NameSpace;

/// An instruction about to run in its frame. A fast path that returns may have changed the frame.
pub struct Running<'a> {
    pub vm: &'a Vm,
    pub frame: Frame,
    pub pc: Pc,
}

/// An object whose class word is the instruction's guard, or in its site.
#[derive(Clone, Copy)]
struct Guarded(Pmc);

const FIRST_SLOT: usize = size_of::<usize>();

impl Guarded {
    /// The slot at the offset that was found for this class word, as its own type or as bits.
    #[inline(always)]
    fn slot<'a, T>(self, offset: usize) -> &'a Cell<T> {
        // SAFETY: the object has the layout that the fast path was chosen for.
        unsafe { &*self.0.raw().byte_add(offset).cast() }
    }

    #[inline(always)]
    fn items<'a, E: Element>(self) -> &'a List<E> {
        // SAFETY: it starts with an array whose elements are of `E`'s size, and references if `E` is.
        unsafe { &*self.0.raw().byte_add(FIRST_SLOT).cast() }
    }
}

impl Running<'_> {
    /// An operand, as its own type or as bits.
    #[inline(always)]
    fn read<T>(&self, operand: usize) -> T {
        // SAFETY: each fast path reads its operands as the types of the rows that it is chosen for.
        unsafe { self.frame.read(self.pc.operands[operand]) }
    }

    /// Stores the first operand, and goes on.
    #[inline(always)]
    fn give<T>(&self, result: T) -> Option<Pc> {
        // SAFETY: as in `read`.
        unsafe { self.frame.write(self.pc.operands[0], result) };
        self.next()
    }

    /// Stores a call's only result, which is of the kind that the call wants.
    #[inline(always)]
    fn deliver(caller: Frame, call: Pc, result: u64) {
        // SAFETY: the call keeps the offset of that register.
        unsafe { caller.write(call.operands[crate::code::Instruction::RESULT], result) }
    }

    #[inline(always)]
    fn next(&self) -> Option<Pc> {
        Some(self.pc.next())
    }

    #[inline(always)]
    fn branch_if(&self, taken: bool, label: usize) -> Option<Pc> {
        if taken {
            // SAFETY: the op's row has a label here.
            return Some(unsafe { self.pc.target(label) });
        }
        // Keeps this a jump that the processor can predict, rather than a conditional move.
        std::hint::cold_path();
        self.next()
    }

    #[inline(always)]
    fn guarded(&self, operand: usize) -> Option<Guarded> {
        let object: Pmc = self.read(operand);
        (!object.is_null() && object.class_word() == self.pc.guard.get()).then_some(Guarded(object))
    }

    /// Leaves it to the handler, which is a safepoint, when the collector is waiting.
    #[inline(always)]
    fn may_allocate(&self) -> Option<()> {
        (!self.vm.heap.wants_collection().get()).then_some(())
    }

    #[inline(always)]
    fn allocating(&self, make: impl FnOnce(&Vm) -> Pmc) -> Option<Pc> {
        self.may_allocate()?;
        self.give(make(self.vm))
    }

    #[inline(always)]
    fn call_site<'a>(&self) -> &'a CallSite {
        // SAFETY: the linker gives every op with a list a call site, which lives as long as the code.
        unsafe {
            let Some(Site::Call(site)) = self.pc.site() else { std::hint::unreachable_unchecked() };
            &*std::ptr::from_ref(site)
        }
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
    fn attribute(&self, operand: usize) -> Option<(Pmc, &Cell<u64>)> {
        let object = self.read::<Pmc>(operand).non_null()?;
        let offset = match self.pc.site() {
            _ if object.class_word() == self.pc.guard.get() => self.pc.detail.get(),
            Some(Site::Attribute(offsets)) => offsets.get(object.class_word())?,
            _ => return None,
        };
        Some((object, Guarded(object).slot(offset.into())))
    }

    #[inline(always)]
    pub fn get_attribute(&mut self) -> Option<Pc> {
        self.give(self.attribute(1)?.1.get())
    }

    #[inline(always)]
    pub fn set_attribute(&mut self) -> Option<Pc> {
        let (object, slot) = self.attribute(0)?;
        slot.set(self.read(2));
        // SAFETY: the object is an allocated cell.
        unsafe { write_barrier(object.raw()) };
        self.next()
    }

    #[inline(always)]
    fn expected_class(&self, class: Pmc) -> Option<Class> {
        // SAFETY: the guard is the address of a class.
        (class.raw() as usize == self.pc.guard.get())
            .then(|| unsafe { Class::from_address(self.pc.guard.get()) })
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
    fn lexical(&self, value: usize) -> Option<(Frame, u32)> {
        let Site::Lexical(site) = self.pc.site()? else { return None };
        let (scope, register) = site.cached(self.frame)??;
        (register.kind == self.pc.kind(value)).then_some((scope, register.offset))
    }

    #[inline(always)]
    pub fn find_lexical(&mut self) -> Option<Pc> {
        let (scope, offset) = self.lexical(0)?;
        // SAFETY: the site has checked that the scope's code is the one with this register.
        self.give(unsafe { scope.read::<u64>(offset) })
    }

    #[inline(always)]
    pub fn store_lexical(&mut self) -> Option<Pc> {
        let (scope, offset) = self.lexical(1)?;
        // SAFETY: as in `find_lexical`.
        unsafe { scope.write::<u64>(offset, self.read(1)) };
        scope.write_barrier();
        self.next()
    }
}

/// The class of a class word that an instruction or a site has noted, unless that was null's.
#[cfg(feature = "jit")]
pub fn guarded_class(class_word: usize) -> Option<Class> {
    let address = class_word & !pmc::object::FLAGS;
    // SAFETY: classes are never freed.
    (address != 0).then(|| unsafe { Class::from_address(address) })
}
