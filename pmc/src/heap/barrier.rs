//! The write barrier, and the remembered set that it fills.
//!
//! A store into an old cell has the whole cell scanned at the next minor collection. For a large
//! array that would cost far more than the store, so there the slots are remembered instead, until
//! so many have been written that scanning all of it is the cheaper way.

use super::RawCell;
use super::block::{Block, OLD, REMEMBERED, UNMARKED, heap_of, mark_of};

/// Remembering one slot costs about as much as scanning this many bytes.
const BYTES_PER_STORE: usize = 128;

#[derive(Default)]
pub(super) struct Remembered {
    pub cells: Vec<RawCell>,
    /// The slots of large old records that were given a young reference.
    pub slots: Vec<*const RawCell>,
    /// The blocks of the large records that have been written.
    written: Vec<Block>,
}

impl Remembered {
    /// Call once `cells` and `slots` have been taken, or are of no more use.
    pub fn clear(&mut self) {
        self.cells.clear();
        self.slots.clear();
        self.written.drain(..).for_each(|block| block.header().stores_left.set(0));
    }
}

/// Records that a reference was, or is about to be, stored in `cell`.
///
/// # Safety
/// `cell` is the start of an allocated cell.
#[inline(always)]
pub unsafe fn write_barrier(cell: RawCell) {
    // SAFETY: every cell has a mark byte.
    unsafe {
        if *mark_of(cell) == OLD {
            remember(cell);
        }
    }
}

/// [`write_barrier`] for the cell that `field` is part of.
///
/// # Safety
/// `field` points into an allocated cell, within the chunk where that starts.
#[inline(always)]
pub(crate) unsafe fn write_barrier_at<T>(field: *const T) {
    // SAFETY: as for the caller.
    unsafe { write_barrier(Block::containing(field as RawCell).cell_at(field as usize)) }
}

/// [`write_barrier`] for a record that may be large, after `count` slots from `first` were written.
///
/// # Safety
/// `record` is the start of an allocated record, and the slots are among its references.
#[inline(always)]
pub unsafe fn write_barrier_for_slots(record: RawCell, first: *const RawCell, count: usize) {
    // SAFETY: as for the caller.
    unsafe {
        if *mark_of(record) == OLD {
            remember_slots(record, first, count);
        }
    }
}

/// # Safety
/// `cell` is the start of an old cell.
#[cold]
#[inline(never)]
unsafe fn remember(cell: RawCell) {
    // SAFETY: as for the caller.
    unsafe {
        *mark_of(cell) = REMEMBERED;
        heap_of(cell).remembered.borrow_mut().cells.push(cell);
    }
}

/// # Safety
/// As for [`write_barrier_for_slots`], and the record is old.
#[inline(never)]
unsafe fn remember_slots(record: RawCell, first: *const RawCell, count: usize) {
    // SAFETY: as for the caller. What a slot holds is null or an allocated cell.
    unsafe {
        let block = Block::containing(record);
        let header = block.header();
        let left = match header.stores_left.get() {
            0 if block.is_large() => header.cell_size / BYTES_PER_STORE,
            left => left as usize,
        };
        if count >= left {
            return remember(record);
        }
        let mut remembered = heap_of(record).remembered.borrow_mut();
        if header.stores_left.replace((left - count) as u32) == 0 {
            remembered.written.push(block);
        }
        for slot in (0..count).map(|index| first.add(index)) {
            if !(*slot).is_null() && *mark_of(*slot) == UNMARKED {
                remembered.slots.push(slot);
            }
        }
    }
}
