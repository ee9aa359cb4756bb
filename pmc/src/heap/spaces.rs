//! [`Blocks`]: which blocks serve which size, and what becomes of them after a collection.

use super::block::{BLOCK_SIZE, Block, FEWEST_PAGES, PAGE_SIZE};
use super::pages::{Pages, Region};
use super::system::Mapping;
use super::{Heap, RawCell, out_of_memory};
use std::ptr::null_mut;

/// The sizes of small cells. With what a block cannot use and with the marks, a cell takes at most
/// 1.5 times the bytes asked for. The same holds for whole pages above the last size.
pub(super) const CELL_SIZES: [usize; 33] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 320, 384, 448, 512,
    640, 768, 1024, 1296, 1632, 2048, 2512, 3264, 4096, 5456, 6544, 8192, 10912,
];
const _: () = assert!(CELL_SIZES[CELL_SIZES.len() - 1] > (FEWEST_PAGES - 1) * PAGE_SIZE);
/// The space after those of [`CELL_SIZES`] holds class objects and nothing else.
pub(super) const CLASS_SPACE: usize = CELL_SIZES.len();
/// A longer cell is *huge*: it would leave too much of a chunk unusable, so it is mapped alone.
pub(super) const LARGEST_IN_CHUNK: usize = 512 << 10;

/// The blocks of one size class.
#[derive(Default)]
struct Space {
    current: Option<Block>,
    /// The offsets around each free run of the current block, and how many of them are used up.
    bounds: Vec<u16>,
    used: usize,
    with_room: Vec<Block>,
}

pub(super) struct Blocks {
    pages: Pages,
    spaces: [Space; CLASS_SPACE + 1],
    /// Small blocks with no live cell. Taking one is far quicker than cutting it from free pages.
    empty: Vec<Block>,
    /// Every block that holds small cells.
    in_use: Vec<Block>,
    /// How many of those were in use after the last collection.
    settled: usize,
    /// The blocks allocated from since the last collection.
    touched: Vec<Block>,
    /// How many free runs have been handed out since the last major collection.
    pub runs_found: usize,
    young_large: Vec<Block>,
    old_large: Vec<Block>,
}

impl Blocks {
    pub fn new() -> Blocks {
        Blocks {
            pages: Pages::default(),
            spaces: std::array::from_fn(|_| Space::default()),
            empty: Vec::new(),
            in_use: Vec::new(),
            settled: 0,
            touched: Vec::new(),
            runs_found: 0,
            young_large: Vec::new(),
            old_large: Vec::new(),
        }
    }

    /// The bytes of the small blocks that held cells after the last collection.
    pub fn settled_bytes(&self) -> usize {
        self.settled * BLOCK_SIZE
    }

    /// The memory that it has from the system.
    pub fn resident_bytes(&self) -> usize {
        self.pages.resident()
    }

    /// The part of that which is in no block that has a cell.
    pub fn idle_bytes(&self) -> usize {
        self.pages.idle() + self.empty.len() * BLOCK_SIZE
    }

    /// Every cell lies within these addresses.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.pages.span()
    }

    /// The start and the end of the next run of free cells.
    #[inline(always)]
    pub fn next_run(&mut self, heap: &Heap, space: usize, size: usize) -> (*mut u8, *mut u8) {
        loop {
            let Space { current, bounds, used, .. } = &mut self.spaces[space];
            if let (Some(block), Some(&[start, end])) = (*current, bounds.get(*used..*used + 2)) {
                *used += 2;
                self.runs_found += 1;
                let at = |offset: u16| block.start().wrapping_add(offset.into());
                return (at(start), at(end));
            }
            self.next_block(heap, space, size);
        }
    }

    #[inline(never)]
    fn next_block(&mut self, heap: &Heap, space: usize, size: usize) {
        let with_room = self.spaces[space].with_room.pop();
        let block = with_room.unwrap_or_else(|| self.take_empty(heap, space, size));
        self.touched.push(block);
        let Space { current, bounds, used, .. } = &mut self.spaces[space];
        (*current, *used) = (Some(block), 0);
        bounds.clear();
        block.list_free_runs(bounds);
    }

    fn take_empty(&mut self, heap: &Heap, space: usize, size: usize) -> Block {
        let block = match self.empty.pop() {
            Some(block) => {
                // SAFETY: it is small and empty.
                unsafe { block.reformat(space, size) };
                block
            }
            None => {
                let start = self.pages.take(BLOCK_SIZE).unwrap_or_else(|| out_of_memory());
                // SAFETY: the pages were free.
                unsafe { Block::new_small(start, heap, space, size) }
            }
        };
        self.in_use.push(block);
        block
    }

    /// A block for one cell that is above the last of [`CELL_SIZES`].
    pub fn take_large(&mut self, heap: &Heap, bytes: usize) -> Option<Block> {
        let bytes = bytes.checked_next_multiple_of(PAGE_SIZE)?;
        let (start, is_zeroed) = if bytes > LARGEST_IN_CHUNK {
            self.pages.take_huge(bytes)?
        } else if let Some(start) = self.pages.take_resident(bytes) {
            (start, false)
        } else {
            self.dissolve_empty();
            (self.pages.take(bytes)?, false)
        };
        // SAFETY: the pages were free.
        let block = unsafe { Block::new_large(start, heap, bytes, is_zeroed) };
        self.young_large.push(block);
        Some(block)
    }

    /// A block for the huge cell of `bytes` that lies in `mapping`, whose marks are still zero.
    pub fn adopt_huge(&mut self, heap: &Heap, mapping: Mapping, bytes: usize) -> Block {
        let bytes = bytes.next_multiple_of(PAGE_SIZE);
        let start = self.pages.adopt_huge(mapping, bytes);
        // SAFETY: the pages belong to no other block.
        let block = unsafe { Block::new_large(start, heap, bytes, false) };
        self.young_large.push(block);
        block
    }

    /// Turns the empty blocks into free pages.
    fn dissolve_empty(&mut self) {
        for block in self.empty.drain(..) {
            // SAFETY: it is empty, and in no other list.
            let (start, size) = unsafe { block.dissolve() };
            self.pages.give_back(start, size);
        }
    }

    /// Returns idle memory to the system until no more than `kept` bytes are left.
    pub fn release(&mut self, kept: usize) {
        if self.idle_bytes() > kept {
            self.dissolve_empty();
            self.pages.release(kept);
        }
    }

    /// The allocated cell that contains `address`, which may be any number at all.
    pub fn cell_containing(&self, address: usize) -> RawCell {
        match self.pages.region_of(address) {
            // SAFETY: it is in a chunk.
            Some(Region::Chunk) => unsafe { Block::allocated_cell_at(address) },
            Some(Region::Huge(cell)) => std::ptr::with_exposed_provenance_mut(cell),
            None => null_mut(),
        }
    }

    /// Ends allocation from the current block of a space, whose next free cell is at `cursor`.
    pub fn close_run(&mut self, space: usize, cursor: *mut u8) {
        if let Some(block) = self.spaces[space].current.take() {
            block.rewind_to(cursor);
        }
    }

    /// The blocks that may have marked cells.
    pub fn with_old_cells(&self) -> impl Iterator<Item = Block> {
        self.in_use.iter().chain(&self.old_large).copied()
    }

    /// Makes every cell young again.
    pub fn clear_marks(&mut self) {
        self.with_old_cells().for_each(Block::clear_marks);
        self.young_large.append(&mut self.old_large);
    }

    /// Files each block that may have changed as empty, as having room, or as full. One has room
    /// if no more than `eighths` of it is live.
    pub fn sort_after_marking(&mut self, major: bool, eighths: usize, poison: bool) {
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
            block.rewind_to(block.start());
            if block.live_bytes() == 0 {
                self.empty.push(block);
                emptied = true;
            } else if block.live_bytes() * 8 <= BLOCK_SIZE * eighths {
                self.spaces[block.space()].with_room.push(block);
            }
        }
        self.touched = changed;
        if emptied {
            // Only blocks new since the last collection can have emptied in a minor one.
            let from = if major { 0 } else { self.settled };
            let mut recent = self.in_use.split_off(from);
            recent.retain(|block| block.live_bytes() != 0);
            self.in_use.append(&mut recent);
        }
        self.settled = self.in_use.len();
        self.sort_large();
    }

    fn sort_large(&mut self) {
        for block in self.young_large.drain(..) {
            if block.live_bytes() != 0 {
                self.old_large.push(block);
                continue;
            }
            // SAFETY: its cell is dead, and it is in no other list.
            match unsafe { block.dissolve() } {
                (start, size @ ..=LARGEST_IN_CHUNK) => self.pages.give_back(start, size),
                (start, _) => self.pages.give_back_huge(start),
            }
        }
    }
}
