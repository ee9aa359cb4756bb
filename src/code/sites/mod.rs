//! Inline caches: what an instruction remembers of its lookups.
//!
//! A cache keeps alive all that it points to, so an address in it always means the same object.
//! It has no write barrier: each new entry is handed to [`Heap::keep_for_cache`], and major
//! collections trace the caches of all live code.
//!
//! An entry is guarded by a class word; by a code id, which is never reused; or by
//! [`Runtime::epoch`], which changes whenever a class, a method or a global's name does.
//!
//! [`Heap::keep_for_cache`]: pmc::heap::Heap::keep_for_cache

mod by_class;
mod call;
mod keyed;
#[allow(unsafe_code)]
mod place;

pub use by_class::{Answers, ByClass, NoAnswer, Offset};
pub use call::{CallSite, Lists, MultiChoice, Needs};
pub use keyed::{Container, KeyStep, KeyedSite, Part};
pub use place::{Site, SiteKind, SitePlace};

use super::{Instruction, Register, class_of_word};
use crate::Vm;
use crate::vm::Frame;
use pmc::prelude::*;
use smallvec::SmallVec;
use std::cell::RefCell;

#[derive(Default)]
pub struct AttributeSite {
    pub offsets: ByClass<Offset>,
    /// The class that declares it, if the op names one.
    pub owner: UntilEpoch,
}

/// Compiled code tests for this many classes or subs, one after the other.
pub const CLASSES_PER_SITE: usize = 8;

/// The class of a class word as an object, or null.
#[inline]
fn class_object(class_word: usize) -> Pmc {
    class_of_word(class_word).map_or(Pmc::NULL, Class::pmc)
}

#[derive(Default)]
pub struct UntilEpoch {
    epoch: Cell<u64>,
    answer: Cell<Pmc>,
}

impl UntilEpoch {
    #[inline(always)]
    pub fn get(&self, rt: &Runtime) -> Option<Pmc> {
        if self.epoch.get() == rt.names_epoch() { Some(self.answer.get()) } else { None }
    }

    /// The answer, in whatever epoch that was.
    #[inline(always)]
    pub fn latest(&self) -> Pmc {
        self.answer.get()
    }

    pub fn set(&self, rt: &Runtime, answer: Pmc) {
        rt.heap.keep_for_cache(answer);
        self.epoch.set(rt.names_epoch());
        self.answer.set(answer);
    }
}

/// Where a name is among the scopes, or that it is in none.
#[derive(Default)]
pub struct LexicalSite {
    /// The code id of each outer frame on the way.
    pub path: RefCell<SmallVec<[u32; 4]>>,
    /// `None` until the first lookup.
    pub found: Cell<Option<Option<Register>>>,
    /// The `Global` of that name, for an op that goes on to look there.
    pub global: UntilEpoch,
}

impl LexicalSite {
    /// Like [`Frame::find_lexical`], for a name that is the same every time.
    #[inline(always)]
    pub fn find(
        &self,
        vm: &Vm,
        frame: Frame,
        name: impl FnOnce() -> Str,
    ) -> Option<(Frame, Register)> {
        self.cached(frame).unwrap_or_else(|| self.search(vm, frame, name()))
    }

    /// The answer, if the scopes are those of the last search.
    #[inline(always)]
    pub fn cached(&self, frame: Frame) -> Option<Option<(Frame, Register)>> {
        let step = |scope: Frame, &id| scope.outer().filter(|outer| outer.code.id == id);
        let scope = self.path.borrow().iter().try_fold(frame, step)?;
        match self.found.get()? {
            Some(register) => Some(Some((scope, register))),
            None => scope.outer().is_none().then_some(None),
        }
    }

    #[cold]
    fn search(&self, vm: &Vm, frame: Frame, name: Str) -> Option<(Frame, Register)> {
        let found = frame.find_lexical(vm, name);
        let inner_scopes =
            frame.scopes().take_while(|&scope| found.is_none_or(|(owner, _)| scope != owner));
        self.path.replace(inner_scopes.filter_map(|scope| Some(scope.outer()?.code.id)).collect());
        self.found.set(Some(found.map(|(_, register)| register)));
        found
    }
}

impl Trace for Instruction {
    fn trace(&self, tracer: &mut Tracer) {
        class_of_word(self.guard.get()).trace(tracer);
        match self.site() {
            Some(Site::Call(site)) => site.trace(tracer),
            Some(Site::Attribute(AttributeSite { offsets, owner })) => {
                offsets.trace(tracer);
                owner.latest().trace(tracer);
            }
            Some(Site::Lookup(cache)) => cache.answer.get().trace(tracer),
            Some(Site::Lexical(site)) => site.global.answer.get().trace(tracer),
            Some(Site::Query(answers)) => {
                answers.by_class.trace(tracer);
                answers.met_overridden.trace(tracer);
            }
            Some(Site::Keyed(site)) => site.trace(tracer),
            Some(Site::Lists(_) | Site::FifthOperand(_)) | None => {}
        }
    }
}

impl Instruction {
    /// Makes its fast path expect this class word.
    pub fn set_guard(&self, rt: &Runtime, class_word: usize) {
        rt.heap.keep_for_cache(class_object(class_word));
        self.guard.set(class_word);
    }

    /// The site of an op that calls with a list of arguments.
    #[inline(always)]
    pub fn call_site(&self) -> &CallSite {
        self.site.of_kind().expect("the linker gives every call a site")
    }

    /// Those of an op that has any among its operands.
    #[inline(always)]
    pub fn lists(&self) -> &Lists {
        self.site.of_kind().unwrap_or_else(|| &self.call_site().lists)
    }
}
