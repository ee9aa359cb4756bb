//! The heap: a non-moving, generational, mark-and-sweep collector.
//!
//! A *cell* is an object, whose first word leads to its class, or a *record*, whose first word
//! says which of its words are references. Strings, array buffers and call frames are records.
//! Small cells of one size share a block, and every 16 bytes have a mark byte on the side. A mark
//! stays set once a cell has survived a collection, so "marked" means "old". Allocation bumps
//! through the runs of unmarked cells, which is all the sweeping there is.
//!
//! **The invariant: if an old cell may refer to a young one, it or that slot of it is in the
//! remembered set.** [`write_barrier`] keeps it, and every store of a reference goes through that.
//!
//! Allocation never collects. It only raises a request, which the interpreter polls between ops.

mod barrier;
mod block;
#[deny(unsafe_code)]
mod collect;
#[deny(unsafe_code)]
mod extents;
#[deny(unsafe_code)]
mod finalize;
#[deny(unsafe_code)]
mod huge_pages;
mod mark;
mod numbers;
mod owner;
mod pages;
#[deny(unsafe_code)]
mod policy;
#[deny(unsafe_code)]
mod refusal;
#[deny(unsafe_code)]
mod requests;
mod rooted;
mod scratch;
mod spaces;
mod stack;
mod system;

pub(crate) use barrier::write_barrier_at;
pub use barrier::{write_barrier, write_barrier_for_slots};
pub(crate) use block::heap_of;
pub use block::{CHUNK_SIZE, GRANULE, OLD};
pub use huge_pages::choose_for_arena;
pub(crate) use mark::{Referents, is_old, prefetch};
pub use mark::{Trace, Tracer};
pub(crate) use numbers::ObjectNumbers;
pub(crate) use owner::Promises;
pub(crate) use policy::HEAP_LIMIT_REACHED;
pub use policy::Statistics;
pub(crate) use refusal::out_of_memory;
pub use refusal::{allocation_refused, fallibly, on_exhaustion};
pub use requests::{Interrupter, Request, Requester, Requests};
pub use rooted::Rooted;
pub(crate) use scratch::{CELL_HEAD, Scratch};
pub use system::on_trim;

use block::Block;
use spaces::{Blocks, CELL_SIZES, CLASS_SPACE};
use std::cell::{Cell, RefCell};

/// The address of a cell, or null.
pub type RawCell = *mut usize;

/// Set in the first word of a record, and clear in that of an object.
pub(crate) const RECORD: usize = 16;
/// Set in the first word of a string that is a small piece of the cell that it refers to. If only
/// such pieces are left of that cell, a collection gives each a copy of its characters.
pub(crate) const PIECE: usize = 32;

/// The first word of a record whose words `first..first + count` are references.
/// Bits 16 to 31 are left to the record's owner.
#[inline(always)]
pub const fn record_header(first: u8, count: u32) -> usize {
    RECORD | (first as usize) << 8 | (count as usize) << 32
}

const LARGEST_FINE_SIZE: usize = 256;
/// The space for each number of granules.
static SPACE_OF: [u8; CELL_SIZES[CLASS_SPACE - 1] / GRANULE + 1] = {
    let (mut spaces, mut granules, mut space) = ([0; _], 0, 0);
    while granules < spaces.len() {
        space += (granules * GRANULE > CELL_SIZES[space]) as usize;
        spaces[granules] = space as u8;
        granules += 1;
    }
    spaces
};
/// This many bytes can be read past the end of any cell.
pub(crate) const READ_SLACK: usize = 16;

/// The run of free cells that a size class is allocating from.
#[repr(C)]
#[derive(Default)]
pub struct FreeRun {
    pub cursor: Cell<*mut u8>,
    pub limit: Cell<*mut u8>,
}

pub struct Heap {
    runs: [FreeRun; CLASS_SPACE + 1],
    requests: Requests,
    /// Bytes handed out since the last collection, and how many may be before the next.
    allocated: Cell<usize>,
    budget: Cell<usize>,
    blocks: RefCell<Blocks>,
    remembered: RefCell<barrier::Remembered>,
    /// The empty mark stack, kept for its capacity.
    mark_stack: Cell<Vec<RawCell>>,
    collector: collect::State,
    policy: policy::Policy,
    finalizers: finalize::Finalizers,
    native_stack: stack::NativeStack,
}

impl Heap {
    /// Chunks point back at the heap, so it must not move once it has allocated.
    pub(crate) fn new() -> Heap {
        Heap {
            runs: std::array::from_fn(|_| FreeRun::default()),
            requests: Requests::default(),
            allocated: Cell::new(0),
            budget: Cell::new(policy::SMALLEST_NURSERY),
            blocks: RefCell::new(Blocks::new()),
            remembered: RefCell::default(),
            mark_stack: Cell::default(),
            collector: collect::State::default(),
            policy: policy::Policy::default(),
            finalizers: finalize::Finalizers::default(),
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
            None if !self.admits(bytes) => None,
            None => self.alloc_coarse(bytes),
        }
    }

    pub(crate) fn alloc_class(&self, bytes: usize) -> RawCell {
        self.bump(CLASS_SPACE, bytes)
    }

    /// Counts memory outside the heap towards the next collection.
    #[inline]
    pub fn note_external(&self, bytes: usize) {
        self.policy.external_allocated.update(|sum| sum.saturating_add(bytes));
        self.note_allocated(bytes);
    }

    #[inline]
    fn note_allocated(&self, bytes: usize) {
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
        let space = SPACE_OF.get(bytes.div_ceil(GRANULE)).map_or(CLASS_SPACE, |&it| it.into());
        if let Some(&size) = CELL_SIZES.get(space) {
            return Some(self.bump(space, size));
        }
        let block = self.blocks.borrow_mut().take_large(self, bytes)?;
        self.note_allocated(block.size());
        Some(block.start().cast())
    }

    /// Finds the next run of free cells, and returns its start.
    #[cold]
    #[inline(never)]
    fn refill(&self, space: usize, size: usize) -> *mut u8 {
        let (start, end) = self.blocks.borrow_mut().next_run(self, space, size);
        self.runs[space].limit.set(end);
        self.note_allocated(end as usize - start as usize);
        start
    }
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

/// Whether a cell that has just been allocated is all zeros. A huge one often is, and what is never
/// written of it then takes no memory.
///
/// # Safety
/// `cell` is the start of an allocated cell.
#[inline(always)]
pub(crate) unsafe fn is_zeroed(cell: RawCell) -> bool {
    // SAFETY: as for the caller.
    unsafe { Block::containing(cell).header().was_zeroed }
}

#[cfg(test)]
mod tests;
