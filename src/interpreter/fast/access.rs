//! Unchecked access to operands, slots and sites, for the fast paths alone.
//!
//! It is sound because [`specialize`](crate::interpreter::specialize) chooses a fast path only for
//! the rows and the layouts that it is written for.

use super::Running;
use crate::code::Pc;
use crate::code::sites::{CallSite, Site};
use crate::vm::Frame;
use pmc::heap::write_barrier;
use pmc::object::Element;
use pmc::prelude::*;

/// An object whose class word is the instruction's guard, or in its site.
#[derive(Clone, Copy)]
pub(super) struct Guarded(pub Pmc);

pub(super) const FIRST_SLOT: usize = size_of::<usize>();

impl Guarded {
    /// The slot at the offset that was found for this class word, as its own type or as bits.
    #[inline(always)]
    pub(super) fn slot<'a, T>(self, offset: usize) -> &'a Cell<T> {
        // SAFETY: the object has the layout that the fast path was chosen for.
        unsafe { &*self.0.raw().byte_add(offset).cast() }
    }

    /// Stores a word that may be a reference.
    #[inline(always)]
    pub(super) fn store(self, offset: usize, bits: u64) {
        self.slot(offset).set(bits);
        // SAFETY: the object is an allocated cell.
        unsafe { write_barrier(self.0.raw()) };
    }

    #[inline(always)]
    pub(super) fn items<'a, E: Element>(self) -> &'a List<E> {
        // SAFETY: it starts with an array whose elements are of `E`'s size, and references if `E` is.
        unsafe { &*self.0.raw().byte_add(FIRST_SLOT).cast() }
    }
}

/// A register of an enclosing frame.
pub(super) struct Variable {
    scope: Frame,
    offset: u32,
}

impl Variable {
    #[inline(always)]
    pub(super) fn get(self) -> u64 {
        // SAFETY: the site has checked that the scope's code is the one with this register.
        unsafe { self.scope.read(self.offset) }
    }

    #[inline(always)]
    pub(super) fn set(self, bits: u64) {
        // SAFETY: as in `get`.
        unsafe { self.scope.write(self.offset, bits) };
        self.scope.write_barrier();
    }
}

impl Running<'_> {
    /// An operand, as its own type or as bits.
    #[inline(always)]
    pub(super) fn read<T>(&self, operand: usize) -> T {
        // SAFETY: each fast path reads its operands as the types of the rows that it is chosen for.
        unsafe { self.frame.read(self.pc.operands[operand]) }
    }

    /// Stores the first operand, and goes on.
    #[inline(always)]
    pub(super) fn give<T>(&self, result: T) -> Option<Pc> {
        // SAFETY: as in `read`.
        unsafe { self.frame.write(self.pc.operands[0], result) };
        self.next()
    }

    /// Stores a call's only result, which is of the kind that the call wants.
    #[inline(always)]
    pub(super) fn deliver(caller: Frame, call: Pc, result: u64) {
        // SAFETY: the call keeps the offset of that register.
        unsafe { caller.write(call.operands[crate::code::Instruction::RESULT], result) }
    }

    #[inline(always)]
    pub(super) fn branch_if(&self, taken: bool, label: usize) -> Option<Pc> {
        if taken {
            self.may_allocate()?;
            // SAFETY: the op's row has a label here.
            return Some(unsafe { self.pc.target(label) });
        }
        // Keeps this a jump that the processor can predict, rather than a conditional move.
        std::hint::cold_path();
        self.next()
    }

    #[inline(always)]
    pub(super) fn guarded(&self, operand: usize) -> Option<Guarded> {
        let object: Pmc = self.read(operand);
        (!object.is_null() && object.class_word() == self.pc.guard.get()).then_some(Guarded(object))
    }

    #[inline(always)]
    pub(super) fn call_site<'a>(&self) -> &'a CallSite {
        // SAFETY: the linker gives every op with a list a call site, which lives as long as the code.
        unsafe {
            let Some(Site::Call(site)) = self.pc.site() else { std::hint::unreachable_unchecked() };
            &*std::ptr::from_ref(site)
        }
    }

    #[inline(always)]
    pub(super) fn expected_class(&self, class: Pmc) -> Option<Class> {
        // SAFETY: the guard is the address of a class.
        (class.raw() as usize == self.pc.guard.get())
            .then(|| unsafe { Class::from_address(self.pc.guard.get()) })
    }

    /// The variable that the site has found, if it is of the kind of the operand at `value`.
    #[inline(always)]
    pub(super) fn lexical(&self, value: usize) -> Option<Variable> {
        let Site::Lexical(site) = self.pc.site()? else { return None };
        let (scope, register) = site.cached(self.frame)??;
        (register.kind == self.pc.kind(value))
            .then_some(Variable { scope, offset: register.offset })
    }
}

/// The class of a class word that an instruction or a site has noted, unless that was null's.
#[cfg(feature = "jit")]
pub fn guarded_class(class_word: usize) -> Option<Class> {
    let address = class_word & !pmc::object::FLAGS;
    // SAFETY: classes are never freed.
    (address != 0).then(|| unsafe { Class::from_address(address) })
}
