//! Marking: following references from the roots.

use super::block::{Block, OLD, REMEMBERED, UNMARKED, mark_of};
use super::{Heap, RECORD, RawCell};
use crate::Pmc;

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
    running: Vec<RawCell>,
    marked_bytes: usize,
    visits: usize,
}

impl Tracer {
    /// Whether old cells are being traced too, so that whatever is not shown may be freed.
    pub fn is_major(&self) -> bool {
        self.purpose == Purpose::Major
    }

    /// # Safety
    /// `cell` is null or the start of an allocated cell.
    #[inline(always)]
    pub unsafe fn mark(&mut self, cell: RawCell) {
        self.visits += 1;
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
                self.marked_bytes += header.cell_size;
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
        unsafe { self.mark(record) };
        self.running.push(record);
    }

    /// Counts a buffer outside the heap as part of the cell being traced.
    pub fn count_external(&mut self, bytes: usize) {
        self.marked_bytes += bytes;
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
            let first = cell.add(header >> 8 & 0xff);
            for index in 0..header >> 32 {
                self.mark(*first.add(index) as RawCell);
            }
        }
    }
}

/// Whether it has survived a collection, or been marked by the one under way.
pub(super) fn is_old(object: Pmc) -> bool {
    // SAFETY: an object's block is there until the object has been finalised.
    !object.is_null() && unsafe { *mark_of(object.raw()) != UNMARKED }
}

impl Heap {
    /// Marks all that the remembered set, the cells in `pinned` and `roots` reach. Returns the
    /// bytes newly marked and the references looked at.
    pub(super) fn mark_from(
        &self,
        major: bool,
        pinned: &[RawCell],
        roots: &dyn Fn(&mut Tracer),
    ) -> (usize, usize) {
        let purpose = if major { Purpose::Major } else { Purpose::Minor };
        let mut tracer = Tracer { purpose, pending: self.mark_stack.take(), ..Tracer::default() };
        let mut remembered = self.remembered.borrow_mut();
        // SAFETY: these lists hold allocated cells, and at a safepoint every cell is initialised.
        unsafe {
            for cell in remembered.drain(..) {
                *mark_of(cell) = OLD;
                // Its buffers were counted when it was first marked.
                let (counted, before) = (tracer.marked_bytes, tracer.pending.len());
                tracer.scan(cell);
                let added = tracer.pending[before..].iter().map(|&cell| super::cell_size(cell));
                tracer.marked_bytes = counted + added.sum::<usize>();
            }
            pinned.iter().for_each(|&cell| tracer.mark(cell));
            roots(&mut tracer);
            while let Some(cell) = tracer.pending.pop() {
                tracer.scan(cell);
            }
            tracer.running.iter().for_each(|&record| *mark_of(record) = REMEMBERED);
        }
        remembered.append(&mut tracer.running);
        self.mark_stack.set(tracer.pending);
        (tracer.marked_bytes, tracer.visits)
    }

    /// Checks the invariant. A failure is a fault in Corella, never in the program.
    pub(super) fn verify(&self) {
        let blocks = self.blocks.borrow();
        let mut tracer = Tracer { purpose: Purpose::List, ..Tracer::default() };
        let cells = blocks.in_use.iter().chain(&blocks.old_large).flat_map(|block| block.cells());
        for (cell, _) in cells.filter(|&(_, marked)| marked) {
            // SAFETY: a marked cell is allocated and initialised, and so is what it refers to.
            unsafe {
                tracer.scan(cell);
                let has_young = tracer.pending.drain(..).any(|child| *mark_of(child) == UNMARKED);
                assert!(
                    !has_young || *mark_of(cell) == REMEMBERED,
                    "a store missed the write barrier"
                );
            }
        }
    }
}
