//! When to collect, how much memory to keep, and the limit on the heap's size.

use super::mark::Marked;
use super::{Heap, Request, huge_pages, system};
use crate::{ErrorKind, Res, Runtime, Throw};
use std::cell::Cell;

/// Small enough to stay in the processor's cache.
pub(super) const SMALLEST_NURSERY: usize = 1 << 20;
/// Only a call stack larger than this, which every collection scans, earns a larger nursery.
pub(super) const LARGEST_NURSERY: usize = 32 << 20;
const NURSERY_BYTES_PER_VISIT: usize = 32;
/// Safepoints are so frequent that only one op with a large result overshoots the nursery by this.
const LARGE_OVERSHOOT: usize = SMALLEST_NURSERY / 8;
/// How far the blocks that hold old cells may always grow between major collections.
const SMALLEST_BLOCK_GROWTH: usize = 2 << 20;
const SMALLEST_MAJOR_THRESHOLD: usize = 6 << 20;
/// What a program allocates first is mostly its code and classes, so tidying then frees little.
const STARTING_BYTES: usize = 8 << 20;
/// Each free run that is sought earns a major collection of this many live bytes. The second
/// applies when the last one found little garbage.
const BYTES_PER_RUN: usize = 128;
const BYTES_PER_RUN_IF_FUTILE: usize = 16;
/// Free memory goes back to the system if it stays unused while the program allocates this many
/// times the heap's size. That bounds what is spent on getting it again.
const IDLE_TURNOVERS: usize = 8;
/// So much free memory is not worth returning.
const SLACK: usize = 4 << 20;

pub(crate) const HEAP_LIMIT_REACHED: &str = "out of memory: the heap has reached its limit";

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub minor_collections: usize,
    pub major_collections: usize,
    /// The bytes that survived the last collection, buffers outside the heap included.
    pub live_bytes: usize,
    pub allocated_bytes: usize,
    /// The memory that the heap has from the system now, without buffers outside it.
    pub resident_bytes: usize,
}

/// How things stood after the last major collection.
#[derive(Clone, Copy, Default)]
struct LastMajor {
    live_bytes: usize,
    /// The bytes of the blocks that held small cells.
    block_bytes: usize,
    /// Whether nearly all that was old survived.
    was_futile: bool,
}

#[derive(Default)]
pub(super) struct Policy {
    statistics: Cell<Statistics>,
    last_major: Cell<LastMajor>,
    limit: Cell<Option<usize>>,
    /// Whether the collection that was due has been put off.
    is_postponed: Cell<bool>,
    /// What [`Heap::in_bulk`] has added to the budget since the last collection.
    bulk: Cell<usize>,
    /// The bytes outside the heap that have been allocated since the last collection, and between
    /// that and the last major one.
    pub external_allocated: Cell<usize>,
    external_unmeasured: Cell<usize>,
    /// Those that survived the last collection, and the most since the allocator was trimmed.
    external_live: Cell<usize>,
    external_peak: Cell<usize>,
    /// The total allocated when idle memory was last returned, and the least that was idle since.
    released_at: Cell<usize>,
    least_idle: Cell<usize>,
}

impl Heap {
    pub fn statistics(&self) -> Statistics {
        let mut statistics = self.policy.statistics.get();
        statistics.allocated_bytes += self.allocated.get();
        statistics.resident_bytes = self.blocks.borrow().resident_bytes();
        statistics
    }

    /// Runs `make`, which runs no PIR and whose allocations all end up in its result. A collection
    /// would free none of them, so if they are many they do not count towards the next one.
    pub(crate) fn in_bulk<T>(&self, make: impl FnOnce() -> T) -> T {
        let before = self.allocated.get();
        let result = huge_pages::filling(make);
        let made = self.allocated.get().saturating_sub(before);
        if made > LARGE_OVERSHOOT && before <= self.budget.get() && self.may_add_bulk() {
            self.policy.bulk.update(|sum| sum + made);
            self.budget.update(|budget| budget + made);
            self.requests.clear(Request::Collect);
        }
        result
    }

    /// Earlier results in bulk may have died, so they may no more than double the heap.
    fn may_add_bulk(&self) -> bool {
        let (policy, bulk) = (&self.policy, self.policy.bulk.get());
        let others =
            policy.statistics.get().live_bytes + self.allocated.get().min(self.budget.get());
        bulk * 2 <= others && policy.limit.get().is_none() && !self.collector.torture.get()
    }

    /// For an op that is about to make a result in bulk, of at least `bytes`: asks for a collection
    /// first if one would follow it. The result can then use the memory that this frees.
    pub fn make_way_for(&self, bytes: usize) {
        let allocated = self.allocated.get();
        let is_full = allocated.saturating_add(bytes) > self.budget.get();
        let is_wanted = is_full && allocated > LARGE_OVERSHOOT || self.policy.bulk.get() > 0;
        if is_wanted && !self.may_add_bulk() || self.policy.is_postponed.get() {
            self.policy.is_postponed.set(true);
            self.requests.raise(Request::Collect);
        }
    }

    /// Whether to collect at this safepoint. If one op has just overrun the nursery, its result is
    /// in a register and would all survive, so the program may first allocate a little more.
    pub fn collection_is_due(&self) -> bool {
        if !self.requests.has(Request::Collect) {
            return false;
        }
        let (policy, allocated) = (&self.policy, self.allocated.get());
        let may_wait = allocated > self.budget.get() + LARGE_OVERSHOOT
            && policy.statistics.get().live_bytes.saturating_add(allocated) < self.limit()
            && !self.collector.torture.get()
            && !policy.is_postponed.replace(true);
        if may_wait {
            self.budget.set(allocated + SMALLEST_NURSERY);
            self.requests.clear(Request::Collect);
        }
        !may_wait
    }

    pub(super) fn major_is_due(&self) -> bool {
        let (policy, blocks) = (&self.policy, self.blocks.borrow());
        let (live, last) = (policy.statistics.get().live_bytes, policy.last_major.get());
        let has_grown = live > (last.live_bytes * 2).max(SMALLEST_MAJOR_THRESHOLD);
        // A few survivors in each block take far more memory than their own size.
        let is_scattered = blocks.settled_bytes()
            > last.block_bytes + (last.live_bytes * 5 / 4).max(SMALLEST_BLOCK_GROWTH);
        // Old garbage cuts the free runs short, until finding them costs more than clearing it.
        let per_run = if last.was_futile { BYTES_PER_RUN_IF_FUTILE } else { BYTES_PER_RUN };
        let is_fragmented = blocks.runs_found * per_run > live.max(SMALLEST_NURSERY / 4);
        // Only a major collection measures the buffers of old objects, which may have grown.
        let most_used = self.used_bytes().saturating_add(policy.external_unmeasured.get());
        let is_starting = policy.statistics.get().allocated_bytes < STARTING_BYTES;
        let is_untidy = !is_starting && (is_scattered || is_fragmented);
        has_grown || is_untidy || most_used > self.eighths_of_limit(10)
    }

    /// How much of a block may be live for its free cells to be used. The runs in a fuller one are
    /// too short to be worth finding, unless passing them over would multiply the heap.
    pub(super) fn reusable_eighths(&self, major: bool) -> usize {
        let last = self.policy.last_major.get();
        if self.used_bytes() > self.limit() {
            7
        } else if last.block_bytes > last.live_bytes * 3 / 2 {
            6
        } else if major {
            5
        } else {
            2
        }
    }

    pub(super) fn plan_next_collection(&self, major: bool, marked: &Marked) {
        let (policy, mut statistics) = (&self.policy, self.statistics());
        let bytes = marked.cell_bytes + marked.external_bytes;
        let external_allocated = policy.external_allocated.take();
        let external_before = policy.external_live.get().saturating_add(external_allocated);
        policy.external_peak.update(|peak| peak.max(external_before));
        if major {
            policy.last_major.set(LastMajor {
                live_bytes: bytes,
                block_bytes: self.blocks.borrow().settled_bytes(),
                was_futile: bytes > statistics.live_bytes / 8 * 7,
            });
            policy.external_unmeasured.set(0);
            policy.external_live.set(marked.external_bytes);
            statistics.live_bytes = bytes;
            statistics.major_collections += 1;
        } else {
            policy.external_unmeasured.update(|sum| sum.saturating_add(external_allocated));
            policy.external_live.update(|sum| sum + marked.external_bytes);
            statistics.live_bytes += bytes;
            statistics.minor_collections += 1;
        }
        policy.statistics.set(statistics);

        // A minor collection that had much to look at earns a long pause before the next.
        let for_work = if major { 0 } else { marked.visits * NURSERY_BYTES_PER_VISIT };
        let ceiling = LARGEST_NURSERY.max(marked.running_bytes).min(self.eighths_of_limit(1));
        let budget = (statistics.live_bytes / 4).max(for_work).min(ceiling).max(SMALLEST_NURSERY);
        self.budget.set(if self.collector.torture.get() { 0 } else { budget });
        self.allocated.set(0);
        policy.is_postponed.set(false);
        policy.bulk.set(0);
    }

    /// Call before a collection, when the least memory is idle.
    pub(super) fn note_idle_memory(&self) {
        let idle = self.blocks.borrow().idle_bytes();
        self.policy.least_idle.update(|least| least.min(idle));
    }

    /// Returns to the system the free memory that has long been unused, or with `at_once` all that
    /// the next nursery does not need.
    pub(super) fn release_idle_memory(&self, at_once: bool) {
        let (policy, statistics) = (&self.policy, self.statistics());
        let external = policy.external_peak.get();
        let size = statistics.resident_bytes.saturating_add(external);
        let allocated = statistics.allocated_bytes - policy.released_at.get();
        let needed = self.budget.get() + SLACK;
        let kept = if at_once || size > self.eighths_of_limit(10) {
            needed
        } else if allocated / IDLE_TURNOVERS > size {
            let idle = self.blocks.borrow().idle_bytes();
            idle.saturating_sub(policy.least_idle.get()) + SLACK
        } else {
            return;
        };
        self.blocks.borrow_mut().release(kept);
        if external > policy.external_live.get() + needed {
            system::trim_allocator();
            policy.external_peak.set(policy.external_live.get());
        }
        policy.released_at.set(statistics.allocated_bytes);
        policy.least_idle.set(usize::MAX);
    }
}

/// The limit is on live data. The memory that holds it, with garbage and gaps, may be twice that.
impl Heap {
    pub fn set_limit(&self, bytes: Option<usize>) {
        self.policy.limit.set(bytes);
    }

    /// The most live data that is allowed.
    pub fn limit(&self) -> usize {
        self.policy.limit.get().unwrap_or(usize::MAX)
    }

    fn eighths_of_limit(&self, eighths: usize) -> usize {
        (self.limit() / 8).saturating_mul(eighths)
    }

    /// The memory that cells and their buffers take, with garbage and gaps.
    fn used_bytes(&self) -> usize {
        let (policy, blocks) = (&self.policy, self.blocks.borrow());
        let external = policy.external_live.get().saturating_add(policy.external_allocated.get());
        (blocks.resident_bytes() - blocks.idle_bytes()).saturating_add(external)
    }

    /// Whether what the last collection left is too much, or too scattered to fit.
    pub fn is_over_limit(&self) -> bool {
        self.policy.statistics.get().live_bytes >= self.limit()
            || self.used_bytes() > self.eighths_of_limit(14).saturating_add(SLACK)
    }

    /// Whether `bytes` more may be allocated before the next collection. What counts as live may
    /// have died since the last, so this refuses only what would take the heap past twice the limit.
    #[inline]
    pub fn admits(&self, bytes: usize) -> bool {
        self.policy.limit.get().is_none_or(|limit| bytes <= limit && self.has_room_for(bytes))
    }

    #[cold]
    fn has_room_for(&self, bytes: usize) -> bool {
        let most = self.eighths_of_limit(16).saturating_add(2 * SLACK);
        let room = most.checked_sub(self.used_bytes().saturating_add(bytes));
        if let Some(room) = room {
            self.blocks.borrow_mut().release(room);
        }
        room.is_some()
    }
}

impl Runtime {
    /// Native code that can make any number of objects with no safepoint calls this as it goes.
    #[inline]
    pub fn check_heap_limit(&self) -> Res<()> {
        self.require_memory(0)
    }

    /// Call before taking this many bytes outside the heap, if the program chooses how many.
    #[inline]
    pub fn require_memory(&self, bytes: usize) -> Res<()> {
        if self.heap.admits(bytes) { Ok(()) } else { Err(self.heap_limit_reached()) }
    }

    #[cold]
    pub fn heap_limit_reached(&self) -> Throw {
        self.error(ErrorKind::AllocationError, HEAP_LIMIT_REACHED)
    }
}
