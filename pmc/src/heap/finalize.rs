//! What happens to an object when it dies.
//!
//! *Finalising* drops the Rust data that it owns, during the collection. *Destroying* runs its
//! `destroy` entry, which may be PIR and so must wait for a safepoint. Until then the object and
//! all that it refers to are kept. After that it is an ordinary object, which dies unannounced.

use super::mark::is_old;
use super::{Heap, Request, Trace, Tracer};
use crate::Pmc;
use hashbrown::{HashMap, HashSet};
use std::cell::RefCell;
use std::collections::VecDeque;

/// A list of objects that does not keep them alive.
#[derive(Default)]
struct Watched {
    young: RefCell<Vec<Pmc>>,
    old: RefCell<Vec<Pmc>>,
}

impl Watched {
    fn forget_ages(&self) {
        let mut all = self.old.take();
        all.append(&mut self.young.borrow_mut());
        self.young.replace(all);
    }

    /// Removes the unmarked ones, and shows them to `on_death`.
    fn sweep(&self, mut on_death: impl FnMut(Pmc)) {
        const KEPT_CAPACITY: usize = 64 << 10;
        let (mut young, mut old) = (self.young.borrow_mut(), self.old.borrow_mut());
        for object in young.drain(..) {
            if is_old(object) { old.push(object) } else { on_death(object) }
        }
        young.shrink_to(KEPT_CAPACITY);
    }
}

#[derive(Default)]
pub(super) struct Finalizers {
    /// The objects with pointer attributes to drop or properties to forget.
    finalizable: Watched,
    /// Each entry is kept alive by its key.
    properties: RefCell<HashMap<Pmc, Pmc>>,
    /// The objects that have a `destroy`. One that has changed class may be there twice.
    destroyable: Watched,
    /// Those that have died, oldest first.
    doomed: RefCell<VecDeque<Pmc>>,
}

impl Finalizers {
    pub fn forget_ages(&self) {
        self.finalizable.forget_ages();
        self.destroyable.forget_ages();
    }

    fn drop_repeated_destroyables(&self) {
        let mut young = self.destroyable.young.borrow_mut();
        if young.len() > 1 {
            let mut seen = HashSet::with_capacity(young.len());
            young.retain(|&object| seen.insert(object));
        }
    }
}

impl Heap {
    #[inline]
    pub(crate) fn finalize_later(&self, object: Pmc) {
        self.finalizers.finalizable.young.borrow_mut().push(object);
    }

    pub(crate) fn destroy_later(&self, object: Pmc) {
        self.finalizers.destroyable.young.borrow_mut().push(object);
        self.note_external(size_of::<Pmc>());
    }

    pub(crate) fn properties(&self) -> &RefCell<HashMap<Pmc, Pmc>> {
        &self.finalizers.properties
    }

    /// Marks all that the roots lead to, and then the objects that died but have a `destroy`.
    pub(super) fn keep_for_destruction(&self, tracer: &mut Tracer) {
        let mut doomed = self.finalizers.doomed.borrow_mut();
        tracer.drain();
        self.finalizers.drop_repeated_destroyables();
        self.finalizers.destroyable.sweep(|object| doomed.push_back(object));
        if !doomed.is_empty() {
            doomed.iter().for_each(|object| object.trace(tracer));
            tracer.drain();
            self.requests.raise(Request::Destroy);
        }
    }

    /// How many dead objects are waiting for their `destroy`.
    pub fn doomed_count(&self) -> usize {
        self.finalizers.doomed.borrow().len()
    }

    /// The next of them. From now on it is the caller's to keep alive.
    pub fn take_doomed(&self) -> Option<Pmc> {
        self.finalizers.doomed.borrow_mut().pop_front()
    }

    /// Makes every object that has a `destroy` wait for it, dead or not: the program is ending.
    pub fn doom_all(&self) {
        let state = &self.finalizers;
        state.destroyable.forget_ages();
        state.drop_repeated_destroyables();
        state.doomed.borrow_mut().extend(state.destroyable.young.take());
    }

    pub(super) fn finalize_dead(&self) {
        self.finalizers.finalizable.sweep(Pmc::finalize);
    }

    /// Finalises every object, when the runtime ends.
    pub(crate) fn finalize_all(&self) {
        let Watched { young, old } = &self.finalizers.finalizable;
        young.take().into_iter().chain(old.take()).for_each(Pmc::finalize);
    }
}
