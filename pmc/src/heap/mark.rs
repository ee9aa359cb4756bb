//! Marking: following references from the roots.

use super::block::{Block, OLD, REMEMBERED, UNMARKED, mark_of};
use super::{Heap, PIECE, RECORD, RawCell};
use crate::Pmc;
use hashbrown::HashSet;

/// A longer record is scanned this many references at a time, which keeps the mark stack short.
const STRETCH: usize = 1024;
/// The most entries of the mark stack that are kept between collections.
const KEPT_MARK_STACK: usize = 64 << 10;

/// Something that holds references to cells.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);
}

impl<T: Trace> Trace for [T] {
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

macro_rules! holds_no_references {
    ($($type:ty)*) => {$(
        impl Trace for $type {
            #[inline(always)]
            fn trace(&self, _: &mut Tracer) {}
        }
    )*};
}
holds_no_references!(i64 f64 u8 bool);

impl<T: Trace> Trace for Option<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.as_slice().trace(tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Purpose {
    #[default]
    Minor,
    Major,
    /// Only list the references, in `pending`.
    List,
}

/// Takes the references that a [`Trace`] shows it.
#[derive(Default)]
pub struct Tracer {
    purpose: Purpose,
    pending: Vec<RawCell>,
    /// What is left to scan of long records: the first reference, and how many there are.
    stretches: Vec<(*const RawCell, usize)>,
    running: Vec<RawCell>,
    /// The marked pieces of strings whose owners were not marked when they were met.
    pieces: Vec<RawCell>,
    marked: Marked,
}

/// What a collection has found alive that was young.
#[derive(Clone, Copy, Default)]
pub(super) struct Marked {
    pub cell_bytes: usize,
    pub external_bytes: usize,
    /// The bytes of the running frames, young or old.
    pub running_bytes: usize,
    /// How many references were looked at.
    pub visits: usize,
}

impl Tracer {
    /// Whether old cells are being traced too, so that whatever is not shown may be freed.
    pub fn is_major(&self) -> bool {
        self.purpose == Purpose::Major
    }

    /// Whether this is a minor collection. What an earlier collection was shown is old, and need
    /// not be shown again.
    pub fn is_minor(&self) -> bool {
        self.purpose == Purpose::Minor
    }

    /// # Safety
    /// `cell` is null or the start of an allocated cell.
    #[inline(always)]
    pub unsafe fn mark(&mut self, cell: RawCell) {
        self.marked.visits += 1;
        if cell.is_null() {
            return;
        }
        // SAFETY: an allocated cell is in a block, which has its mark byte.
        unsafe {
            if self.purpose == Purpose::List {
                self.pending.push(cell);
            } else if *mark_of(cell) == UNMARKED {
                *mark_of(cell) = OLD;
                let header = Block::containing(cell).header();
                header.live.set(header.live.get() + 1);
                self.marked.cell_bytes += header.cell_size;
                self.pending.push(cell);
            }
        }
    }

    /// Marks a record that is written with no barrier while it runs. It stays remembered.
    ///
    /// # Safety
    /// `record` is the start of an allocated record.
    pub unsafe fn mark_running(&mut self, record: RawCell) {
        // SAFETY: as for the caller.
        unsafe {
            self.mark(record);
            self.marked.running_bytes += super::cell_size(record);
        }
        self.running.push(record);
    }

    /// Counts a buffer outside the heap as part of the cell being traced.
    pub fn count_external(&mut self, bytes: usize) {
        self.marked.external_bytes += bytes;
    }

    pub(super) fn list(item: &(impl Trace + ?Sized), into: Vec<RawCell>) -> Vec<RawCell> {
        let mut tracer = Tracer { purpose: Purpose::List, pending: into, ..Tracer::default() };
        item.trace(&mut tracer);
        tracer.pending
    }

    /// # Safety
    /// `cell` is the start of an allocated, initialised cell.
    #[inline(always)]
    unsafe fn scan(&mut self, cell: RawCell) {
        // SAFETY: a record's header says which of its words are references.
        unsafe {
            let header = *cell;
            if header & RECORD == 0 {
                return Pmc::from_raw(cell).trace_slots(self);
            }
            let (first, count) = references(cell);
            if header & PIECE != 0 || count > STRETCH {
                return self.scan_unusual(cell);
            }
            self.mark_all(first, count);
        }
    }

    /// # Safety
    /// `record` is an initialised record: a piece of a string, or a long one.
    #[inline(never)]
    unsafe fn scan_unusual(&mut self, record: RawCell) {
        // SAFETY: as for the caller. A piece has one reference, which is not null.
        unsafe {
            let (first, count) = references(record);
            if self.purpose == Purpose::List {
                self.mark_all(first, count);
            } else if *record & PIECE == 0 {
                self.stretches.push((first, count));
            } else if *mark_of(*first) == UNMARKED {
                self.pieces.push(record);
            }
        }
    }

    /// # Safety
    /// There are `count` references at `first`.
    #[inline(always)]
    unsafe fn mark_all(&mut self, first: *const RawCell, count: usize) {
        for index in 0..count {
            // SAFETY: as for the caller.
            unsafe { self.mark(*first.add(index)) };
        }
    }

    /// Marks all that the cells marked so far lead to.
    #[inline(never)]
    pub(super) fn drain(&mut self) {
        // SAFETY: at a safepoint every cell is initialised.
        unsafe {
            loop {
                self.scan_pending();
                let Some((first, count)) = self.stretches.pop() else { return };
                if count > STRETCH {
                    self.stretches.push((first.add(STRETCH), count - STRETCH));
                }
                self.mark_all(first, count.min(STRETCH));
            }
        }
    }

    /// Most of marking is waiting for memory, so each cell is fetched a few turns before its scan.
    ///
    /// # Safety
    /// Every cell is initialised.
    #[inline(always)]
    unsafe fn scan_pending(&mut self) {
        const TURNS: usize = 8;
        let mut fetched = [std::ptr::null_mut(); TURNS];
        let (mut oldest, mut next) = (0, 0);
        loop {
            while next - oldest < TURNS
                && let Some(cell) = self.pending.pop()
            {
                prefetch(cell);
                fetched[next % TURNS] = cell;
                next += 1;
            }
            if oldest == next {
                return;
            }
            // SAFETY: as for the caller.
            unsafe { self.scan(fetched[oldest % TURNS]) };
            oldest += 1;
        }
    }

    /// The live pieces of strings whose owners nothing else leads to. Call it after a drain.
    pub(super) fn take_orphaned_pieces(&mut self) -> Vec<crate::Str> {
        // SAFETY: each is a live string with one reference, which is not null.
        unsafe {
            let is_orphaned = |&piece: &RawCell| *mark_of(*references(piece).0) == UNMARKED;
            let pieces = std::mem::take(&mut self.pieces).into_iter().filter(is_orphaned);
            pieces.map(|piece| crate::Str::from_raw(piece)).collect()
        }
    }
}

/// Lists the objects that an object refers to, itself or through its buffers.
pub(crate) struct Referents(Tracer);

impl Referents {
    pub fn new() -> Referents {
        Referents(Tracer { purpose: Purpose::List, ..Tracer::default() })
    }

    /// Shows them to `visit`, the last first. The object's records must not form a cycle, as the
    /// frames of a closure can.
    pub fn of(&mut self, object: Pmc, mut visit: impl FnMut(Pmc)) {
        if object.is_null() {
            return;
        }
        object.trace_slots(&mut self.0);
        while let Some(cell) = self.0.pending.pop() {
            // SAFETY: what a live object refers to is an initialised cell.
            unsafe {
                if *cell & RECORD == 0 { visit(Pmc::from_raw(cell)) } else { self.0.scan(cell) }
            }
        }
    }
}

/// Starts to fetch what is at an address, which may be any at all.
#[inline(always)]
pub(crate) fn prefetch<T>(cell: *const T) {
    // SAFETY: it is only a hint.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(cell.cast());
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) cell, options(nostack, readonly));
    }
}

/// The first of a record's references, and how many there are.
///
/// # Safety
/// `record` is the start of an initialised record.
#[inline(always)]
unsafe fn references(record: RawCell) -> (*const RawCell, usize) {
    // SAFETY: as for the caller.
    unsafe { (record.add(*record >> 8 & 0xff).cast(), *record >> 32) }
}

/// Whether it has survived a collection, or been marked by the one under way.
pub(crate) fn is_old(object: Pmc) -> bool {
    // SAFETY: an object's block is there until the object has been finalised.
    !object.is_null() && unsafe { *mark_of(object.raw()) != UNMARKED }
}

impl Heap {
    /// A tracer that has been shown the remembered set and the cells in `pinned`.
    pub(super) fn start_marking(&self, major: bool, pinned: &[RawCell]) -> Tracer {
        let purpose = if major { Purpose::Major } else { Purpose::Minor };
        let mut tracer = Tracer { purpose, pending: self.mark_stack.take(), ..Tracer::default() };
        let mut remembered = self.remembered.borrow_mut();
        // SAFETY: these lists hold allocated cells and slots of those, all initialised.
        unsafe {
            for &cell in &remembered.cells {
                *mark_of(cell) = OLD;
                tracer.scan(cell);
            }
            // Their buffers were counted when they were first marked.
            tracer.marked.external_bytes = 0;
            remembered.slots.iter().for_each(|&slot| tracer.mark(*slot));
            for &cell in pinned {
                tracer.mark(cell);
                // Native code may be reading a piece's characters where they are now.
                if *cell & (RECORD | PIECE) == RECORD | PIECE {
                    tracer.mark(*references(cell).0);
                }
            }
        }
        remembered.clear();
        tracer
    }

    pub(super) fn finish_marking(&self, mut tracer: Tracer) -> Marked {
        tracer.drain();
        // SAFETY: they are allocated records.
        tracer.running.iter().for_each(|&record| unsafe { *mark_of(record) = REMEMBERED });
        self.remembered.borrow_mut().cells.append(&mut tracer.running);
        tracer.pending.shrink_to(KEPT_MARK_STACK);
        self.mark_stack.set(tracer.pending);
        tracer.marked
    }

    /// Checks the invariant. A failure is a fault in Corella, never in the program.
    pub(super) fn verify(&self) {
        let (blocks, remembered) = (self.blocks.borrow(), self.remembered.borrow());
        let mut tracer = Tracer { purpose: Purpose::List, ..Tracer::default() };
        let cells = blocks.with_old_cells().flat_map(Block::cells);
        // SAFETY: a marked cell is allocated and initialised, and so is what it refers to.
        unsafe {
            let in_slots: HashSet<RawCell> = remembered.slots.iter().map(|&slot| *slot).collect();
            for (cell, _) in cells.filter(|&(_, marked)| marked) {
                tracer.scan(cell);
                let is_missed = |child| *mark_of(child) == UNMARKED && !in_slots.contains(&child);
                assert!(
                    !tracer.pending.drain(..).any(is_missed) || *mark_of(cell) == REMEMBERED,
                    "a store missed the write barrier"
                );
            }
        }
    }
}
