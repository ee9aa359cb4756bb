//! A collection from start to end.

use super::{Heap, RawCell, Request, Trace, Tracer, rooted, stack};
use crate::string::Detached;
use std::cell::{Cell, RefCell};
use std::ptr::null_mut;

/// In torture mode, one collection in this many checks the whole heap and is a major one.
const TORTURE_MAJOR_PERIOD: usize = 64;

#[derive(Default)]
pub(super) struct State {
    pub torture: Cell<bool>,
    /// Cells that live as long as the heap, and how many of them are old already.
    permanent: RefCell<Vec<RawCell>>,
    old_permanent: Cell<usize>,
    /// What caches have taken since the last collection.
    cached: RefCell<Vec<RawCell>>,
}

/// What a collection needs from the heap's owner.
pub(super) trait Owner {
    fn trace_roots(&self, tracer: &mut Tracer);

    /// Is called in a major collection when the marks are final, and the dead objects finalised.
    fn forget_unmarked(&self);
}

impl Heap {
    /// Asks for a collection at every safepoint that follows an allocation, with heap checks.
    pub fn set_torture(&self, torture: bool) {
        let was_on = self.collector.torture.replace(torture);
        if torture {
            rooted::take_away_inline_room();
        }
        // The next collection sets the nursery's size.
        if torture || was_on {
            self.requests.raise(Request::Collect);
        }
    }

    pub fn is_tortured(&self) -> bool {
        self.collector.torture.get()
    }

    /// Keeps what `item` refers to alive as long as the heap.
    pub fn keep_forever(&self, item: &(impl Trace + ?Sized)) {
        let permanent = &self.collector.permanent;
        permanent.replace(Tracer::list(item, permanent.take()));
    }

    /// Keeps an object alive until the next major collection. A cache that calls this for each new
    /// entry needs no write barrier, and is traced only if [`Tracer::is_major`].
    #[inline]
    pub fn keep_for_cache(&self, object: crate::Pmc) {
        if !object.is_null() && !super::is_old(object) {
            self.collector.cached.borrow_mut().push(object.raw());
            // A cache that keeps missing must not grow the list for ever.
            self.note_external(size_of::<RawCell>());
        }
    }

    /// In torture mode, zeroes the dead part of the stack, so that no frame made later finds a
    /// stale reference there that would hide a missing root.
    #[inline]
    pub fn wipe_stale_stack(&self) {
        if self.collector.torture.get() {
            stack::wipe_below();
        }
    }

    /// Frees what neither the roots nor native code can reach. If `is_thorough`, it is a major
    /// collection, and what it frees goes back to the system at once.
    #[inline(never)]
    pub(super) fn collect(&self, is_thorough: bool, owner: &dyn Owner) {
        let (state, before) = (&self.collector, self.statistics());
        let count = before.minor_collections + before.major_collections;
        let checking = state.torture.get() && count.is_multiple_of(TORTURE_MAJOR_PERIOD);
        let major = is_thorough || checking || self.major_is_due();

        self.close_runs();
        self.note_idle_memory();
        // Whether a word on the stack is a cell depends on the marks, so ask before clearing them.
        let mut pinned = self.native_stack.cells(&self.blocks.borrow());
        pinned.append(&mut rooted::cells_of(self));
        let cached = state.cached.take();
        if checking {
            self.verify();
        }
        if major {
            self.forget_ages();
        } else {
            pinned.extend(cached);
        }
        let permanent = state.permanent.borrow();
        pinned.extend(&permanent[state.old_permanent.replace(permanent.len())..]);
        drop(permanent);

        let mut tracer = self.start_marking(major, &pinned);
        owner.trace_roots(&mut tracer);
        self.keep_for_destruction(&mut tracer);
        let detached = Detached::among(tracer.take_orphaned_pieces(), &mut tracer);
        let marked = self.finish_marking(tracer);

        self.finalize_dead();
        if major {
            owner.forget_unmarked();
        }
        let eighths = self.reusable_eighths(major);
        self.blocks.borrow_mut().sort_after_marking(major, eighths, state.torture.get());
        self.plan_next_collection(major, &marked);
        self.release_idle_memory(is_thorough);
        self.requests.clear(Request::Collect);
        detached.rehouse(self);
    }

    /// Gives back the unused part of each free run.
    fn close_runs(&self) {
        let mut blocks = self.blocks.borrow_mut();
        for (space, run) in self.runs.iter().enumerate() {
            blocks.close_run(space, run.cursor.replace(null_mut()));
            run.limit.set(null_mut());
        }
    }

    /// Makes every cell young again.
    fn forget_ages(&self) {
        self.blocks.borrow_mut().clear_marks();
        self.remembered.borrow_mut().clear();
        self.collector.old_permanent.set(0);
        self.finalizers.forget_ages();
    }
}
