//! A collection from start to end, finalisation, and the choice of when to collect next.

use super::block::FIRST_CELL;
use super::mark::is_old;
use super::{BLOCK_SIZE, Blocks, Heap, RawCell, Request, Trace, Tracer, rooted, stack};
use crate::Pmc;
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};
use std::ptr::null_mut;

/// Small enough to stay in the processor's cache.
pub(super) const SMALLEST_NURSERY: usize = 1 << 20;
const LARGEST_NURSERY_FOR_SIZE: usize = 32 << 20;
const NURSERY_BYTES_PER_VISIT: usize = 32;
const ALWAYS_BULK: usize = 8 << 20;
/// How far the blocks that hold old cells may always grow between major collections.
const SMALLEST_BLOCK_GROWTH: usize = 2 << 20;
const SMALLEST_MAJOR_THRESHOLD: usize = 6 << 20;
/// Each free run that is sought earns a major collection of this many live bytes. The second
/// applies when the last one found little garbage.
const BYTES_PER_RUN: usize = 128;
const BYTES_PER_RUN_IF_FUTILE: usize = 16;
/// In torture mode, one collection in this many checks the whole heap and is a major one.
const TORTURE_MAJOR_PERIOD: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub minor_collections: usize,
    pub major_collections: usize,
    /// The bytes that survived the last collection, buffers outside the heap included.
    pub live_bytes: usize,
    pub allocated_bytes: usize,
}

#[derive(Default)]
pub(super) struct State {
    statistics: Cell<Statistics>,
    major_threshold: Cell<usize>,
    /// The bytes of the blocks that held cells after the last major collection, and of those cells.
    after_major: Cell<(usize, usize)>,
    allocated_at_last_major: Cell<usize>,
    /// Whether nearly all that was old survived the last major collection.
    major_was_futile: Cell<bool>,
    limit: Cell<Option<usize>>,
    torture: Cell<bool>,
    uncounted: Cell<u8>,
    /// Cells that live as long as the heap, and how many of them are old already.
    permanent: RefCell<Vec<RawCell>>,
    old_permanent: Cell<usize>,
    /// What caches have taken since the last collection.
    cached: RefCell<Vec<RawCell>>,
    /// The objects with pointer attributes to drop or properties to forget.
    young_finalizable: RefCell<Vec<Pmc>>,
    old_finalizable: RefCell<Vec<Pmc>>,
    /// Each entry is kept alive by its key.
    properties: RefCell<HashMap<Pmc, Pmc>>,
}

impl Heap {
    pub fn statistics(&self) -> Statistics {
        let mut statistics = self.collector.statistics.get();
        statistics.allocated_bytes += self.allocated.get();
        statistics
    }

    /// Asks for a collection at every safepoint that follows an allocation, with heap checks.
    pub fn set_torture(&self, torture: bool) {
        self.collector.torture.set(torture);
        if torture {
            rooted::take_away_inline_room();
        }
        self.requests.raise(Request::Collect);
    }

    /// Runs `build`, whose allocations all stay alive. A collection that is mostly due to them
    /// would free little, so they are not counted towards it, up to twice between collections.
    pub fn all_live<T>(&self, build: impl FnOnce() -> T) -> T {
        let (before, wanted, state) =
            (self.allocated.get(), self.requests.has(Request::Collect), &self.collector);
        let built = stack::below(build);
        let added = self.allocated.get().saturating_sub(before);
        if self.is_bulk(added) && !wanted && state.uncounted.get() < 2 {
            // Its addresses are all over the dead stack, where a later frame would keep it alive.
            stack::wipe_below();
            state.uncounted.set(state.uncounted.get() + 1);
            state
                .statistics
                .update(|it| Statistics { allocated_bytes: it.allocated_bytes + added, ..it });
            self.allocated.set(before);
            self.requests.clear(Request::Collect);
        }
        built
    }

    /// Whether so many bytes are worth a collection, or would be most of the reason for one.
    pub fn is_bulk(&self, bytes: usize) -> bool {
        let smallest = (self.budget.get() / 2).min(ALWAYS_BULK);
        !self.collector.torture.get() && (smallest..self.room()).contains(&bytes)
    }

    /// How many results [`Heap::all_live`] has left uncounted since the last collection.
    pub fn uncounted_results(&self) -> u8 {
        self.collector.uncounted.get()
    }

    pub fn set_limit(&self, bytes: Option<usize>) {
        self.collector.limit.set(bytes);
    }

    /// The most live data that is allowed.
    pub fn limit(&self) -> usize {
        self.collector.limit.get().unwrap_or(usize::MAX)
    }

    /// How far the live data is below the limit.
    pub fn room(&self) -> usize {
        self.limit().saturating_sub(self.collector.statistics.get().live_bytes)
    }

    /// Keeps what `item` refers to alive as long as the heap.
    pub fn keep_forever(&self, item: &(impl Trace + ?Sized)) {
        let permanent = &self.collector.permanent;
        permanent.replace(Tracer::list(item, permanent.take()));
    }

    /// Keeps what `item` refers to alive until the next major collection. A cache that calls this
    /// for each new entry needs no write barrier, and is traced only if [`Tracer::is_major`].
    pub fn keep_for_cache(&self, item: &(impl Trace + ?Sized)) {
        let cached = &self.collector.cached;
        cached.replace(Tracer::list(item, cached.take()));
        // A cache that keeps missing must not grow the list for ever.
        self.note_external(size_of::<RawCell>());
    }

    /// In torture mode, zeroes the dead part of the stack, so that no frame made later finds a
    /// stale reference there that would hide a missing root.
    #[inline]
    pub fn wipe_stale_stack(&self) {
        if self.collector.torture.get() {
            stack::wipe_below();
        }
    }

    pub(crate) fn finalize_later(&self, object: Pmc) {
        let state = &self.collector;
        let list = if is_old(object) { &state.old_finalizable } else { &state.young_finalizable };
        list.borrow_mut().push(object);
    }

    pub(crate) fn properties(&self) -> &RefCell<HashMap<Pmc, Pmc>> {
        &self.collector.properties
    }

    /// Frees what neither `roots`, a `Rooted` nor the native stack can reach. Returns whether the
    /// collection was a major one.
    #[inline(never)]
    pub(super) fn collect(&self, force_major: bool, roots: &dyn Fn(&mut Tracer)) -> bool {
        let state = &self.collector;
        let mut statistics = self.statistics();
        let count = statistics.minor_collections + statistics.major_collections;
        let checking = state.torture.get() && count.is_multiple_of(TORTURE_MAJOR_PERIOD);
        let major = force_major || checking || self.major_is_due(&statistics);

        self.close_runs();
        // Whether a word on the stack is a cell depends on the marks, so ask before clearing them.
        let mut pinned = self.native_stack.cells(&self.blocks.borrow());
        pinned.append(&mut rooted::cells_of(self));
        let cached = state.cached.take();
        if checking {
            self.verify();
        }
        let old_bytes = statistics.live_bytes;
        if major {
            self.forget_ages();
            statistics.live_bytes = 0;
            statistics.major_collections += 1;
        } else {
            statistics.minor_collections += 1;
        }
        if !major {
            pinned.extend(cached);
        }
        let permanent = state.permanent.borrow();
        pinned.extend(&permanent[state.old_permanent.replace(permanent.len())..]);
        let (marked_bytes, visits) = self.mark_from(major, &pinned, roots);
        drop(permanent);
        self.finalize_dead();
        // The runs in a fuller block are too short to be worth finding, unless survivors are so
        // spread out that passing such blocks over would multiply the heap.
        let (blocks_then, live_then) = state.after_major.get();
        let is_sparse = blocks_then > live_then * 3 / 2;
        let reusable_eighths = if is_sparse {
            6
        } else if major {
            5
        } else {
            2
        };
        self.blocks.borrow_mut().sort_after_marking(major, reusable_eighths, state.torture.get());

        statistics.live_bytes += marked_bytes;
        state.statistics.set(statistics);
        if major {
            state.major_was_futile.set(marked_bytes > old_bytes / 8 * 7);
            state.major_threshold.set(statistics.live_bytes * 2);
            state
                .after_major
                .set((self.blocks.borrow().settled * BLOCK_SIZE, statistics.live_bytes));
            state.allocated_at_last_major.set(statistics.allocated_bytes);
        }
        // A minor collection that had much to look at (a deep stack, a huge array) earns a long
        // pause before the next, which keeps the total work linear.
        let for_work = if major { 0 } else { visits * NURSERY_BYTES_PER_VISIT };
        let for_size =
            (statistics.live_bytes / 4).clamp(SMALLEST_NURSERY, LARGEST_NURSERY_FOR_SIZE);
        self.budget.set(if state.torture.get() { 0 } else { for_size.max(for_work) });
        self.allocated.set(0);
        state.uncounted.set(0);
        self.requests.clear(Request::Collect);
        major
    }

    fn major_is_due(&self, statistics: &Statistics) -> bool {
        let (state, blocks) = (&self.collector, self.blocks.borrow());
        let has_grown =
            statistics.live_bytes > state.major_threshold.get().max(SMALLEST_MAJOR_THRESHOLD);
        // Only a major collection measures the buffers of old objects, which may have grown.
        let unmeasured = statistics.allocated_bytes - state.allocated_at_last_major.get();
        let near_limit = self.room() == 0 || unmeasured > self.limit();
        // A few survivors in each block take far more memory than their own size.
        let (blocks_then, live_then) = state.after_major.get();
        let is_scattered = blocks.settled * BLOCK_SIZE
            > blocks_then + (live_then * 5 / 4).max(SMALLEST_BLOCK_GROWTH);
        // Old garbage cuts the free runs short, until finding them costs more than clearing it.
        let per_run =
            if state.major_was_futile.get() { BYTES_PER_RUN_IF_FUTILE } else { BYTES_PER_RUN };
        let is_fragmented =
            blocks.runs_found * per_run > statistics.live_bytes.max(SMALLEST_NURSERY / 4);
        has_grown || near_limit || is_scattered || is_fragmented
    }

    /// Gives back the unused part of each free run.
    fn close_runs(&self) {
        for (space, run) in self.blocks.borrow_mut().spaces.iter_mut().zip(&self.runs) {
            if let Some(block) = space.current.take() {
                block.header().allocated_to.set(run.cursor.get() as usize - block.start() as usize);
            }
            run.cursor.set(null_mut());
            run.limit.set(null_mut());
        }
    }

    /// Makes every cell young again.
    fn forget_ages(&self) {
        let blocks = &mut *self.blocks.borrow_mut();
        blocks.young_large.append(&mut blocks.old_large);
        blocks.in_use.iter().chain(&blocks.young_large).for_each(|block| block.clear_marks());
        self.remembered.borrow_mut().clear();
        let state = &self.collector;
        state.old_permanent.set(0);
        state.young_finalizable.borrow_mut().append(&mut state.old_finalizable.borrow_mut());
    }

    fn finalize_dead(&self) {
        let state = &self.collector;
        let mut survivors = state.old_finalizable.borrow_mut();
        for object in state.young_finalizable.borrow_mut().drain(..) {
            if is_old(object) {
                survivors.push(object);
            } else {
                object.finalize();
            }
        }
    }

    /// Finalises every object, when the runtime ends.
    pub(crate) fn finalize_all(&self) {
        let state = &self.collector;
        for list in [&state.young_finalizable, &state.old_finalizable] {
            list.take().into_iter().for_each(Pmc::finalize);
        }
    }
}

impl Blocks {
    /// Files each block that may have changed as empty, as having room, or as full. One has room
    /// if no more than `eighths` of it is live.
    fn sort_after_marking(&mut self, major: bool, eighths: usize, poison: bool) {
        let mut changed = std::mem::take(&mut self.touched);
        if poison {
            changed.iter().for_each(|&block| block.poison_dead_cells());
        }
        if major {
            self.spaces.iter_mut().for_each(|space| space.with_room.clear());
            self.runs_found = 0;
            changed.clone_from(&self.in_use);
        }
        let mut emptied = false;
        for block in changed.drain(..).rev() {
            let header = block.header();
            header.allocated_to.set(FIRST_CELL);
            if header.live.get() == 0 {
                self.empty.push(block);
                emptied = true;
            } else if header.live.get() * 8 <= block.capacity() * eighths {
                self.spaces[header.space].with_room.push(block);
            }
        }
        self.touched = changed;
        if emptied {
            // Only blocks new since the last collection can have emptied in a minor one.
            let from = if major { 0 } else { self.settled };
            let mut recent = self.in_use.split_off(from);
            recent.retain(|block| block.header().live.get() != 0);
            self.in_use.append(&mut recent);
        }
        self.settled = self.in_use.len();
        self.release_spares();
        for block in std::mem::take(&mut self.young_large) {
            if block.header().live.get() == 0 {
                self.retire(block.start() as usize);
            } else {
                self.old_large.push(block);
            }
        }
    }
}
