//! The heap: a non-moving, generational, mark-and-sweep collector.
//!
//! A *cell* is an object, whose first word leads to its class, or a *record*, whose first word
//! says which of its words are references. Strings, array buffers and call frames are records.
//! Cells of one size share a 32 KiB block, which starts with one mark byte per 16 bytes. A mark
//! stays set once a cell has survived a collection, so "marked" means "old". Allocation bumps
//! through the runs of unmarked cells, which is all the sweeping there is.
//!
//! **The invariant: an old cell that may refer to a young one is in the remembered set.**
//! [`write_barrier`] keeps it, and every store of a reference into a cell goes through that.
//!
//! Allocation never collects. It only raises a request, which the interpreter polls between ops.

mod block;
#[deny(unsafe_code)]
mod collect;
mod mark;
mod owner;
#[deny(unsafe_code)]
mod refusal;
#[deny(unsafe_code)]
mod requests;
mod rooted;
mod stack;

pub use block::{BLOCK_SIZE, GRANULE, OLD};
pub use collect::Statistics;
pub use mark::{Trace, Tracer};
pub(crate) use owner::Promises;
pub(crate) use refusal::out_of_memory;
pub use refusal::{allocation_refused, fallibly, on_exhaustion};
pub use requests::{Interrupter, Request, Requests};
pub use rooted::Rooted;

use block::{Block, FIRST_CELL, REMEMBERED};
use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ptr::null_mut;

/// The address of a cell, or null.
pub type RawCell = *mut usize;

/// Set in the first word of a record, and clear in that of an object.
pub(crate) const RECORD: usize = 16;

/// The first word of a record whose words `first..first + count` are references.
/// Bits 16 to 31 are left to the record's owner.
pub const fn record_header(first: u8, count: u32) -> usize {
    RECORD | (first as usize) << 8 | (count as usize) << 32
}

const CELL_SIZES: [usize; 32] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 320, 384, 448, 512,
    640, 768, 960, 1280, 1536, 1920, 2560, 3072, 3840, 5120, 6144, 7680,
];
const LARGEST_FINE_SIZE: usize = 256;
/// The space after those of [`CELL_SIZES`] holds class objects and nothing else.
const CLASS_SPACE: usize = CELL_SIZES.len();
const SMALLEST_SPARE: usize = 256 << 10;
/// This many bytes can be read past the end of any cell.
pub(crate) const READ_SLACK: usize = 16;
/// How much the heap takes from the system at a time.
pub const CHUNK_SIZE: usize = 32 * BLOCK_SIZE;

/// The run of free cells that a size class is allocating from.
#[repr(C)]
#[derive(Default)]
pub struct FreeRun {
    pub cursor: Cell<*mut u8>,
    pub limit: Cell<*mut u8>,
}

/// The blocks of one size class.
#[derive(Default)]
struct Space {
    current: Option<Block>,
    with_room: Vec<Block>,
}

#[derive(Default)]
struct Blocks {
    spaces: Vec<Space>,
    empty: Vec<Block>,
    /// Every block that holds small cells.
    in_use: Vec<Block>,
    /// How many of those were in use after the last collection.
    settled: usize,
    /// The blocks allocated from since the last collection.
    touched: Vec<Block>,
    /// How many free runs have been handed out since the last major collection.
    runs_found: usize,
    young_large: Vec<Block>,
    old_large: Vec<Block>,
    /// The start and the size of everything that came from the system.
    regions: BTreeMap<usize, usize>,
    /// The size and the start of each huge region that the last collection freed. Using one again
    /// costs a tenth of what fresh pages from the system do.
    spares: BTreeSet<(usize, usize)>,
    /// The part of the newest chunk that no block has been cut from.
    uncut: std::ops::Range<usize>,
}

pub struct Heap {
    runs: [FreeRun; CLASS_SPACE + 1],
    requests: Requests,
    /// Bytes handed out since the last collection, and how many may be before the next.
    allocated: Cell<usize>,
    budget: Cell<usize>,
    blocks: RefCell<Blocks>,
    remembered: RefCell<Vec<RawCell>>,
    /// The empty mark stack, kept for its capacity.
    mark_stack: Cell<Vec<RawCell>>,
    collector: collect::State,
    native_stack: stack::NativeStack,
}

impl Heap {
    /// Blocks point back at the heap, so it must not move once it has allocated.
    pub(crate) fn new() -> Heap {
        let spaces = (0..=CLASS_SPACE).map(|_| Space::default()).collect();
        Heap {
            runs: std::array::from_fn(|_| FreeRun::default()),
            requests: Requests::default(),
            allocated: Cell::new(0),
            budget: Cell::new(collect::SMALLEST_NURSERY),
            blocks: RefCell::new(Blocks { spaces, ..Blocks::default() }),
            remembered: RefCell::default(),
            mark_stack: Cell::default(),
            collector: collect::State::default(),
            native_stack: stack::NativeStack::default(),
        }
    }

    /// What safepoints poll.
    #[inline(always)]
    pub fn requests(&self) -> &Requests {
        &self.requests
    }

    /// The run that cells of `bytes` are cut from and their size, if they are small.
    #[inline(always)]
    pub fn free_run(&self, bytes: usize) -> Option<(&FreeRun, usize)> {
        let space = bytes.wrapping_sub(1) / GRANULE;
        (space < LARGEST_FINE_SIZE / GRANULE).then(|| (&self.runs[space], (space + 1) * GRANULE))
    }

    /// Makes sure that [`Heap::free_run`] for this size has a cell to give.
    pub fn ensure_free_run(&self, bytes: usize) {
        if let Some((run, _)) = self.free_run(bytes) {
            run.cursor.set(self.alloc(bytes).cast());
        }
    }

    /// An uninitialised cell, which the caller must fill before the next safepoint.
    #[inline(always)]
    pub fn alloc(&self, bytes: usize) -> RawCell {
        match self.free_run(bytes) {
            Some((_, size)) => self.bump(size / GRANULE - 1, size),
            None => self.alloc_coarse(bytes).unwrap_or_else(|| out_of_memory()),
        }
    }

    /// Like [`Heap::alloc`], for sizes that the program chooses.
    #[inline(always)]
    pub fn try_alloc(&self, bytes: usize) -> Option<RawCell> {
        match self.free_run(bytes) {
            Some((_, size)) => Some(self.bump(size / GRANULE - 1, size)),
            // What counts as live may have died since, so a collection judges any smaller size.
            None if bytes > self.limit() => None,
            None => self.alloc_coarse(bytes),
        }
    }

    pub(crate) fn alloc_class(&self, bytes: usize) -> RawCell {
        self.bump(CLASS_SPACE, bytes)
    }

    /// Counts memory outside the heap towards the next collection.
    #[inline]
    pub fn note_external(&self, bytes: usize) {
        self.allocated.set(self.allocated.get().saturating_add(bytes));
        if self.allocated.get() > self.budget.get() {
            self.requests.raise(Request::Collect);
        }
    }

    #[inline(always)]
    fn bump(&self, space: usize, size: usize) -> RawCell {
        let run = &self.runs[space];
        let mut cell = run.cursor.get();
        if cell == run.limit.get() {
            cell = self.refill(space, size);
        }
        run.cursor.set(cell.wrapping_add(size));
        cell.cast()
    }

    #[inline(never)]
    fn alloc_coarse(&self, bytes: usize) -> Option<RawCell> {
        let space = CELL_SIZES.partition_point(|&size| size < bytes);
        if let Some(&size) = CELL_SIZES.get(space) {
            return Some(self.bump(space, size));
        }
        let mut blocks = self.blocks.borrow_mut();
        let size = bytes.checked_add(FIRST_CELL)?;
        let start = blocks.take_spare(size).or_else(|| blocks.reserve(size))?;
        // SAFETY: the region is unused, aligned, and has room for the marks and the cell.
        let block = unsafe { Block::format_large(start, self, bytes) };
        blocks.young_large.push(block);
        self.note_external(bytes);
        Some(block.first_cell())
    }

    /// Finds the next run of free cells, and returns its start.
    #[cold]
    #[inline(never)]
    fn refill(&self, space: usize, size: usize) -> *mut u8 {
        let blocks = &mut *self.blocks.borrow_mut();
        loop {
            if let Some((start, end)) = blocks.spaces[space].current.and_then(Block::next_free_run)
            {
                blocks.runs_found += 1;
                self.runs[space].limit.set(end);
                self.note_external(end as usize - start as usize);
                return start;
            }
            let block = blocks.spaces[space].with_room.pop().unwrap_or_else(|| {
                // An emptied block has no marks left to clear.
                let (is_new, start) = (blocks.empty.is_empty(), blocks.take_empty());
                // SAFETY: the block is cut from a chunk, and no live cell is in it.
                let block = unsafe { Block::format(start, self, space, size, is_new) };
                blocks.in_use.push(block);
                block
            });
            blocks.touched.push(block);
            blocks.spaces[space].current = Some(block);
        }
    }
}

impl Blocks {
    fn reserve(&mut self, bytes: usize) -> Option<*mut u8> {
        let layout = Layout::from_size_align(bytes.checked_add(READ_SLACK)?, BLOCK_SIZE).ok()?;
        // SAFETY: the size is not zero.
        let start = fallibly(|| unsafe { alloc::alloc(layout) });
        (!start.is_null()).then(|| {
            self.regions.insert(start as usize, bytes);
            start
        })
    }

    fn release(&mut self, start: usize) {
        if let Some(bytes) = self.regions.remove(&start) {
            // SAFETY: `reserve` made this region with this layout, and nothing in it is live.
            unsafe {
                alloc::dealloc(
                    start as _,
                    Layout::from_size_align_unchecked(bytes + READ_SLACK, BLOCK_SIZE),
                )
            }
        }
    }

    /// Releases a dead region, or keeps it until the next collection.
    fn retire(&mut self, start: usize) {
        match self.regions.get(&start) {
            Some(&bytes @ SMALLEST_SPARE..) => {
                self.regions.remove(&start);
                self.spares.insert((bytes, start));
            }
            _ => self.release(start),
        }
    }

    fn take_spare(&mut self, bytes: usize) -> Option<*mut u8> {
        let &(size, start) =
            self.spares.range((bytes, 0)..(bytes.saturating_add(bytes / 4), 0)).next()?;
        self.spares.remove(&(size, start));
        self.regions.insert(start, size);
        Some(start as *mut u8)
    }

    fn release_spares(&mut self) {
        while let Some((bytes, start)) = self.spares.pop_first() {
            self.regions.insert(start, bytes);
            self.release(start);
        }
    }

    fn take_empty(&mut self) -> *mut u8 {
        if let Some(block) = self.empty.pop() {
            return block.start();
        }
        if self.uncut.is_empty() {
            let start = self.reserve(CHUNK_SIZE).unwrap_or_else(|| out_of_memory()) as usize;
            self.uncut = start..start + CHUNK_SIZE;
        }
        self.uncut.start += BLOCK_SIZE;
        (self.uncut.start - BLOCK_SIZE) as *mut u8
    }

    /// The allocated cell that contains `address`, which may be any number at all.
    fn cell_containing(&self, address: usize) -> RawCell {
        let Some((&start, &bytes)) = self.regions.range(..=address).next_back() else {
            return null_mut();
        };
        if address >= start + bytes || self.uncut.contains(&address) {
            return null_mut();
        }
        // SAFETY: every region starts with a block, and a chunk's cut part is all blocks.
        unsafe {
            let first = Block::containing(start as RawCell);
            if first.is_large() {
                return first.first_cell();
            }
            Block::containing(address as RawCell).allocated_cell_at(address)
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        let blocks = self.blocks.get_mut();
        blocks.release_spares();
        while let Some((&start, _)) = blocks.regions.first_key_value() {
            blocks.release(start);
        }
    }
}

/// Records that a reference was, or is about to be, stored in `cell`.
///
/// # Safety
/// `cell` is the start of an allocated cell.
#[inline(always)]
pub unsafe fn write_barrier(cell: RawCell) {
    #[cold]
    #[inline(never)]
    unsafe fn remember(cell: RawCell) {
        // SAFETY: as for the caller.
        unsafe {
            *block::mark_of(cell) = REMEMBERED;
            heap_of(cell).remembered.borrow_mut().push(cell);
        }
    }
    // SAFETY: every cell has a mark byte.
    unsafe {
        if *block::mark_of(cell) == OLD {
            remember(cell);
        }
    }
}

/// [`write_barrier`] for the cell that `field` is part of.
///
/// # Safety
/// `field` points into an allocated cell, within that cell's first block.
#[inline(always)]
pub(crate) unsafe fn write_barrier_at<T>(field: *const T) {
    // SAFETY: as for the caller.
    unsafe { write_barrier(Block::containing(field as RawCell).cell_at(field as usize)) }
}

/// # Safety
/// `cell` points into an allocated cell, within that cell's first block.
#[inline(always)]
pub(crate) unsafe fn heap_of<'a>(cell: RawCell) -> &'a Heap {
    // SAFETY: a block's header points at its heap, which outlives it.
    unsafe { &*Block::containing(cell).header().heap }
}

/// How many bytes `cell` has room for.
///
/// # Safety
/// `cell` is the start of an allocated cell.
#[inline(always)]
pub(crate) unsafe fn cell_size(cell: RawCell) -> usize {
    // SAFETY: as for the caller.
    unsafe { Block::containing(cell).header().cell_size }
}
