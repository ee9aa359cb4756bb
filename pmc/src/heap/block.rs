//! A block: mark bytes, then cells of one size. A large cell has a block of its own length.
//!
//! The marks that would describe the mark bytes themselves are not needed, so the block's header
//! takes their place.

use super::{Heap, RawCell};
use std::cell::Cell;
use std::ptr::{NonNull, null_mut};

pub const BLOCK_SIZE: usize = 32 * 1024;
/// The bytes of a block that one mark byte covers.
pub const GRANULE: usize = 16;
pub(super) const FIRST_CELL: usize = BLOCK_SIZE / GRANULE;

pub(super) const UNMARKED: u8 = 0;
/// The mark of a cell that has survived a collection and is not in the remembered set.
pub const OLD: u8 = 1;
pub(super) const REMEMBERED: u8 = 2;

const LARGE: usize = usize::MAX;
const FIRST_MARK: usize = FIRST_CELL / GRANULE;
const _: () = assert!(size_of::<Header>() <= FIRST_MARK);

pub(super) struct Header {
    pub heap: *const Heap,
    pub cell_size: usize,
    /// `2^32 / cell_size`, rounded up: a multiplication finds the cell around an address.
    reciprocal: usize,
    pub space: usize,
    /// The offset just past the last cell.
    end: usize,
    /// The unmarked cells below this offset were allocated since the last collection.
    pub allocated_to: Cell<usize>,
    /// How many cells are marked.
    pub live: Cell<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Block(NonNull<Header>);

#[inline(always)]
pub(super) fn mark_of(cell: RawCell) -> *mut u8 {
    cell.cast::<u8>().map_addr(|at| (at & !(BLOCK_SIZE - 1)) + (at & (BLOCK_SIZE - 1)) / GRANULE)
}

impl Block {
    /// # Safety
    /// `start` is an aligned, unused stretch of [`BLOCK_SIZE`] bytes that outlives the block.
    /// Unless `has_stray_marks`, its marks are clear.
    pub unsafe fn format(
        start: *mut u8,
        heap: &Heap,
        space: usize,
        cell_size: usize,
        has_stray_marks: bool,
    ) -> Block {
        let cells = if space == LARGE { 1 } else { (BLOCK_SIZE - FIRST_CELL) / cell_size };
        let header = Header {
            heap,
            cell_size,
            reciprocal: if space == LARGE { 0 } else { (1usize << 32).div_ceil(cell_size) },
            space,
            end: FIRST_CELL + cells * cell_size,
            allocated_to: Cell::new(FIRST_CELL),
            live: Cell::new(0),
        };
        // SAFETY: as for the caller.
        let block = unsafe {
            start.cast::<Header>().write(header);
            Block(NonNull::new_unchecked(start.cast()))
        };
        if has_stray_marks {
            block.clear_marks();
        }
        block
    }

    /// # Safety
    /// `start` is an aligned, unused stretch of [`FIRST_CELL`] plus `bytes` bytes.
    pub unsafe fn format_large(start: *mut u8, heap: &Heap, bytes: usize) -> Block {
        // SAFETY: formatting writes nothing past the marks.
        unsafe { Block::format(start, heap, LARGE, bytes, true) }
    }

    /// # Safety
    /// `cell` points into the first [`BLOCK_SIZE`] bytes of a formatted block.
    #[inline(always)]
    pub unsafe fn containing(cell: RawCell) -> Block {
        // SAFETY: blocks are aligned to their size.
        Block(unsafe { NonNull::new_unchecked(cell.map_addr(|at| at & !(BLOCK_SIZE - 1)).cast()) })
    }

    #[inline(always)]
    pub fn header<'a>(self) -> &'a Header {
        // SAFETY: a `Block` is only made for formatted memory, and dropped when that is released.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn start(self) -> *mut u8 {
        self.0.as_ptr().cast()
    }

    #[inline]
    pub fn is_large(self) -> bool {
        self.header().space == LARGE
    }

    #[inline]
    pub fn first_cell(self) -> RawCell {
        self.start().wrapping_add(FIRST_CELL).cast()
    }

    #[inline]
    pub fn capacity(self) -> usize {
        (self.header().end - FIRST_CELL) / self.header().cell_size
    }

    pub fn clear_marks(self) {
        let count = if self.is_large() { 1 } else { FIRST_CELL - FIRST_MARK };
        // SAFETY: the marks lie between the header and the first cell.
        unsafe { self.start().add(FIRST_MARK).write_bytes(UNMARKED, count) };
        self.header().live.set(0);
    }

    #[inline(always)]
    fn is_marked(self, offset: usize) -> bool {
        // SAFETY: callers pass the offset of a cell, whose mark is in the block.
        unsafe { *self.start().add(offset / GRANULE) != UNMARKED }
    }

    /// The start of the cell around `address`, which is at or after the first cell.
    #[inline(always)]
    pub fn cell_at(self, address: usize) -> RawCell {
        let header = self.header();
        let index = (((address & (BLOCK_SIZE - 1)) - FIRST_CELL) * header.reciprocal) >> 32;
        self.first_cell().wrapping_byte_add(index * header.cell_size)
    }

    /// Like [`Block::cell_at`] for any address in the block, but null unless the cell is in use.
    pub fn allocated_cell_at(self, address: usize) -> RawCell {
        if !(FIRST_CELL..self.header().end).contains(&(address & (BLOCK_SIZE - 1))) {
            return null_mut();
        }
        let cell = self.cell_at(address);
        let offset = cell as usize & (BLOCK_SIZE - 1);
        let in_use = self.is_marked(offset) || offset < self.header().allocated_to.get();
        if in_use { cell } else { null_mut() }
    }

    /// The offset of the first marked cell from `offset` on, or one past all cells.
    #[inline(always)]
    fn next_marked(self, offset: usize) -> usize {
        const STEP: usize = size_of::<u64>();
        let mut mark = offset / GRANULE;
        let mut skipped = u64::MAX << (mark % STEP * 8);
        mark -= mark % STEP;
        while mark < FIRST_CELL {
            // SAFETY: these are marks of this block, which is aligned.
            let marks = u64::from_le(unsafe { *self.start().add(mark).cast() }) & skipped;
            if marks != 0 {
                return (mark + marks.trailing_zeros() as usize / 8) * GRANULE;
            }
            (mark, skipped) = (mark + STEP, u64::MAX);
        }
        BLOCK_SIZE
    }

    /// Hands out the next stretch of unmarked cells.
    #[inline(always)]
    pub fn next_free_run(self) -> Option<(*mut u8, *mut u8)> {
        let Header { cell_size, end, allocated_to, live, .. } = self.header();
        let mut start = allocated_to.get();
        let mut limit = *end;
        if live.get() != 0 {
            while start < *end && self.is_marked(start) {
                start += cell_size;
            }
            limit = self.next_marked(start).min(*end);
        }
        allocated_to.set(limit);
        (start < limit)
            .then(|| (self.start().wrapping_add(start), self.start().wrapping_add(limit)))
    }

    /// Makes any use of a cell that just died, and has been finalised, fail at once.
    pub fn poison_dead_cells(self) {
        let end = self.start() as usize + self.header().allocated_to.get();
        for (cell, marked) in self.cells().take_while(|&(cell, _)| (cell as usize) < end) {
            if !marked {
                // SAFETY: the cell is dead, and at least two words long.
                unsafe { cell.write_bytes(0xE0, 2) };
            }
        }
    }

    /// Every cell, and whether it is marked.
    pub fn cells(self) -> impl Iterator<Item = (RawCell, bool)> {
        let offsets = (FIRST_CELL..self.header().end).step_by(self.header().cell_size);
        offsets
            .map(move |offset| (self.start().wrapping_add(offset).cast(), self.is_marked(offset)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_block_has_one_cell_even_if_two_would_fit() {
        let heap = Heap::new();
        let cell = heap.alloc(super::super::CELL_SIZES.last().unwrap() + GRANULE);
        // SAFETY: the cell is allocated.
        let block = unsafe { Block::containing(cell) };
        assert!(block.is_large());
        assert_eq!(block.cells().count(), 1);
    }
}
