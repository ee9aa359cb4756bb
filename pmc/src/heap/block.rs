//! Chunks, and the blocks in them.
//!
//! A chunk is aligned to its size and starts with one mark byte per 16 bytes, so the mark of a
//! cell follows from its address. A block is a run of a chunk's pages that holds small cells of
//! one size, or one large cell. The marks that would describe the marks themselves are not needed,
//! so the chunk's [`Directory`] of blocks takes their place.
//!
//! ```text
//! | directory | marks | block | block | free pages | large block | block | ...
//! 0         8 KiB   128 KiB                                                  2 MiB
//! ```

use super::{Heap, RawCell};
use std::cell::Cell;
use std::ptr::{NonNull, null_mut, with_exposed_provenance_mut};

/// The size of a huge page.
pub const CHUNK_SIZE: usize = 2 << 20;
/// The bytes that one mark byte covers.
pub const GRANULE: usize = 16;
pub(super) const PAGE_SIZE: usize = 4 << 10;
/// The size of a block of small cells.
pub(super) const BLOCK_SIZE: usize = 8 * PAGE_SIZE;
/// Where a chunk's marks end.
pub(super) const FIRST_CELL: usize = CHUNK_SIZE / GRANULE;
/// No block is shorter than this many pages.
pub(super) const FEWEST_PAGES: usize = 3;

pub(super) const UNMARKED: u8 = 0;
/// The mark of a cell that has survived a collection and is not in the remembered set.
pub const OLD: u8 = 1;
pub(super) const REMEMBERED: u8 = 2;

const PAGES: usize = CHUNK_SIZE / PAGE_SIZE;
const FREE_PAGE: u8 = 0;
const LARGE: u8 = u8::MAX;

#[repr(C)]
struct Directory {
    heap: *const Heap,
    /// For each page, the position in `headers` of its block, or [`FREE_PAGE`].
    blocks: [u8; PAGES],
    headers: [Header; PAGES.div_ceil(FEWEST_PAGES)],
}

const _: () = assert!(size_of::<Directory>() <= FIRST_CELL / GRANULE);

#[repr(align(32))]
pub(super) struct Header {
    pub cell_size: usize,
    /// The offset of the first cell in the chunk.
    start: u32,
    /// `2^32 / cell_size`, rounded up: a multiplication finds the cell around an address.
    reciprocal: u32,
    /// For a large cell, how many more stores the write barrier will remember one by one.
    pub stores_left: Cell<u32>,
    /// How many cells are marked.
    pub live: Cell<u32>,
    /// The offset just past the last small cell.
    end: u16,
    /// The unmarked cells below this offset were allocated since the last collection.
    allocated_to: Cell<u16>,
    space: u8,
    /// Whether the large cell was all zeros when it was allocated.
    pub was_zeroed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Block(NonNull<Header>);

#[inline(always)]
pub(super) fn mark_of(cell: RawCell) -> *mut u8 {
    cell.cast::<u8>().map_addr(|at| (at & !(CHUNK_SIZE - 1)) + (at & (CHUNK_SIZE - 1)) / GRANULE)
}

#[inline(always)]
fn directory_of<T>(inside: *mut T) -> *mut Directory {
    inside.map_addr(|at| at & !(CHUNK_SIZE - 1)).cast()
}

#[inline(always)]
fn page_of(address: usize) -> usize {
    address % CHUNK_SIZE / PAGE_SIZE
}

/// # Safety
/// `cell` points into an allocated cell, within the chunk where that starts.
#[inline(always)]
pub(crate) unsafe fn heap_of<'a>(cell: RawCell) -> &'a Heap {
    // SAFETY: a chunk that has a block points at its heap, which outlives it.
    unsafe { &*(*directory_of(cell)).heap }
}

/// A bit for each mark that is set.
#[inline(always)]
fn nonzero_bytes(marks: &[[u8; 8]; 8]) -> u64 {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this gathers the low bit of each byte in the top one.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    const { assert!((OLD | REMEMBERED) == 3) };
    if marks.iter().fold(0, |any, &eight| any | u64::from_le_bytes(eight)) == 0 {
        return 0;
    }
    marks.iter().enumerate().fold(0, |bits, (index, &eight)| {
        let eight = u64::from_le_bytes(eight);
        bits | ((eight | eight >> 1) & LOW_BITS).wrapping_mul(GATHER) >> 56 << (8 * index)
    })
}

impl Header {
    fn small(start: usize, space: usize, cell_size: usize) -> Header {
        Header {
            reciprocal: (1usize << 32).div_ceil(cell_size) as u32,
            end: (BLOCK_SIZE / cell_size * cell_size) as u16,
            space: space as u8,
            ..Header::large(start, cell_size, false)
        }
    }

    fn large(start: usize, cell_size: usize, was_zeroed: bool) -> Header {
        Header {
            cell_size,
            start: (start % CHUNK_SIZE) as u32,
            reciprocal: 0,
            stores_left: Cell::new(0),
            live: Cell::new(0),
            end: 0,
            allocated_to: Cell::new(0),
            space: LARGE,
            was_zeroed,
        }
    }
}

impl Block {
    /// # Safety
    /// `start` is that of [`BLOCK_SIZE`] free bytes of a chunk, whose marks are clear.
    pub unsafe fn new_small(start: usize, heap: &Heap, space: usize, cell_size: usize) -> Block {
        // SAFETY: as for the caller.
        unsafe { Block::enter(start, heap, Header::small(start, space, cell_size)) }
    }

    /// # Safety
    /// `start` is that of `bytes` free bytes, whole pages that begin in a chunk. Its mark is clear.
    pub unsafe fn new_large(start: usize, heap: &Heap, bytes: usize, is_zeroed: bool) -> Block {
        // SAFETY: as for the caller.
        unsafe { Block::enter(start, heap, Header::large(start, bytes, is_zeroed)) }
    }

    /// # Safety
    /// The pages that `header` describes are free.
    unsafe fn enter(start: usize, heap: &Heap, header: Header) -> Block {
        let directory = directory_of(with_exposed_provenance_mut::<u8>(start));
        let position = page_of(start) / FEWEST_PAGES;
        // SAFETY: no other block starts so near, so none has this position.
        unsafe {
            (*directory).heap = heap;
            let place = &raw mut (*directory).headers[position];
            place.write(header);
            let block = Block(NonNull::new_unchecked(place));
            block.assign_pages(position as u8);
            block
        }
    }

    fn assign_pages(self, position: u8) {
        let first = page_of(self.start() as usize);
        let pages = first..PAGES.min(first + self.size() / PAGE_SIZE);
        // SAFETY: a header is part of a directory, and these entries are this block's.
        unsafe { (&mut (*directory_of(self.0.as_ptr())).blocks)[pages].fill(position) }
    }

    /// Takes it out of its chunk's directory, and returns its start and size.
    ///
    /// # Safety
    /// None of its cells is live, and it is not used again.
    pub unsafe fn dissolve(self) -> (usize, usize) {
        self.assign_pages(FREE_PAGE);
        (self.start() as usize, self.size())
    }

    /// Makes it serve another size.
    ///
    /// # Safety
    /// It is small, and none of its cells is live.
    pub unsafe fn reformat(self, space: usize, cell_size: usize) {
        if self.space() != space {
            // SAFETY: as for the caller.
            unsafe { self.0.write(Header::small(self.start() as usize, space, cell_size)) }
        }
    }

    /// # Safety
    /// `cell` points into a block, within the chunk where that starts.
    #[inline(always)]
    pub unsafe fn containing(cell: RawCell) -> Block {
        let directory = directory_of(cell);
        // SAFETY: the page's entry is the position of a header.
        unsafe {
            let position = (*directory).blocks[page_of(cell as usize)];
            let headers = (&raw mut (*directory).headers).cast::<Header>();
            Block(NonNull::new_unchecked(headers.add(position.into())))
        }
    }

    /// The cell in use that contains `address`, or null.
    ///
    /// # Safety
    /// `address` is in a chunk.
    pub unsafe fn allocated_cell_at(address: usize) -> RawCell {
        let inside: RawCell = with_exposed_provenance_mut(address);
        // SAFETY: every chunk has a directory, which is zero until it has a block.
        let block = unsafe {
            if (*directory_of(inside)).blocks[page_of(address)] == FREE_PAGE {
                return null_mut();
            }
            Block::containing(inside)
        };
        let (header, cell) = (block.header(), block.cell_at(address));
        let offset = cell as usize - block.start() as usize;
        let is_young = block.is_large() || offset < header.allocated_to.get().into();
        if is_young || block.is_marked(offset) { cell } else { null_mut() }
    }

    #[inline(always)]
    pub fn header<'a>(self) -> &'a Header {
        // SAFETY: a `Block` is only made for a header in use, and dropped when that is dissolved.
        unsafe { self.0.as_ref() }
    }

    /// The first cell.
    #[inline(always)]
    pub fn start(self) -> *mut u8 {
        directory_of(self.0.as_ptr()).cast::<u8>().wrapping_add(self.header().start as usize)
    }

    pub fn size(self) -> usize {
        if self.is_large() { self.header().cell_size } else { BLOCK_SIZE }
    }

    #[inline]
    pub fn space(self) -> usize {
        self.header().space.into()
    }

    #[inline]
    pub fn is_large(self) -> bool {
        self.header().space == LARGE
    }

    /// The bytes of its marked cells.
    #[inline]
    pub fn live_bytes(self) -> usize {
        self.header().live.get() as usize * self.header().cell_size
    }

    #[inline(always)]
    fn marks(self) -> *mut u8 {
        mark_of(self.start().cast())
    }

    pub fn clear_marks(self) {
        let count = if self.is_large() { 1 } else { BLOCK_SIZE / GRANULE };
        // SAFETY: these are the block's own marks.
        unsafe { self.marks().write_bytes(UNMARKED, count) };
        self.header().live.set(0);
    }

    #[inline(always)]
    fn is_marked(self, offset: usize) -> bool {
        // SAFETY: callers pass an offset in the block, whose mark is in the chunk.
        unsafe { *self.marks().add(offset / GRANULE) != UNMARKED }
    }

    /// The start of the cell around `address`, which is in the block.
    #[inline(always)]
    pub fn cell_at(self, address: usize) -> RawCell {
        let (header, start) = (self.header(), self.start());
        let index = ((address - start as usize) * header.reciprocal as usize) >> 32;
        start.wrapping_add(index * header.cell_size).cast()
    }

    /// Hands out all the unmarked cells of a small block: appends the offsets at which each run of
    /// them starts and ends.
    pub fn list_free_runs(self, bounds: &mut Vec<u16>) {
        const WINDOW: usize = u64::BITS as usize;
        const WINDOWS: usize = BLOCK_SIZE / GRANULE / WINDOW;
        let header = self.header();
        header.allocated_to.set(header.end);
        if header.live.get() == 0 {
            return bounds.extend([0, header.end]);
        }
        // SAFETY: these are the block's own marks.
        let marks: &[[[u8; 8]; 8]; WINDOWS] = unsafe { &*self.marks().cast() };
        // A run starts where a marked cell ends and no other starts, and the reverse ends it.
        let granules = header.cell_size / GRANULE;
        let mut cell_ends = [0; 2 * WINDOWS];
        cell_ends[0] = 1;
        for (window, marks) in marks.iter().enumerate() {
            let cell_starts = nonzero_bytes(marks);
            let (later, shifted) =
                (window + granules / WINDOW, u128::from(cell_starts) << (granules % WINDOW));
            cell_ends[later] |= shifted as u64;
            cell_ends[later + 1] |= (shifted >> WINDOW) as u64;
            let mut edges = cell_starts ^ cell_ends[window];
            while edges != 0 {
                bounds.push(((window * WINDOW + edges.trailing_zeros() as usize) * GRANULE) as u16);
                edges &= edges - 1;
            }
        }
        if bounds.len() % 2 == 1 && bounds.pop_if(|start| *start == header.end).is_none() {
            bounds.push(header.end);
        }
    }

    /// Takes back the unmarked cells from `cursor` on.
    pub fn rewind_to(self, cursor: *mut u8) {
        self.header().allocated_to.set((cursor as usize - self.start() as usize) as u16);
    }

    /// Makes any use of a small cell that just died, and has been finalised, fail at once.
    pub fn poison_dead_cells(self) {
        let end = self.start() as usize + usize::from(self.header().allocated_to.get());
        for (cell, marked) in self.cells().take_while(|&(cell, _)| (cell as usize) < end) {
            if !marked {
                // SAFETY: the cell is dead, and at least two words long.
                unsafe { cell.write_bytes(0xE0, 2) };
            }
        }
    }

    /// Every cell, and whether it is marked.
    pub fn cells(self) -> impl Iterator<Item = (RawCell, bool)> {
        let size = self.header().cell_size;
        let offsets = (0..self.size() / size).map(move |index| index * size);
        offsets
            .map(move |offset| (self.start().wrapping_add(offset).cast(), self.is_marked(offset)))
    }
}
