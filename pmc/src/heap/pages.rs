//! [`Pages`]: the memory that the heap has from the system, and which of it is free.

use super::READ_SLACK;
use super::block::{CHUNK_SIZE, FIRST_CELL, PAGE_SIZE};
use super::extents::Extents;
use super::huge_pages;
use super::system::Mapping;
use std::collections::BTreeMap;

/// The part of a chunk that blocks are cut from. The last page is the slack for reading.
const CHUNK_ROOM: usize = CHUNK_SIZE - FIRST_CELL - PAGE_SIZE;
const _: () = assert!(READ_SLACK <= PAGE_SIZE);
/// How much of the first chunk the core classes fill, and how far into it a short script gets.
const USED_BY_ALL: usize = 256 << 10;
const USED_BY_SMALL_PROGRAMS: usize = 1408 << 10;

/// A huge cell has a mapping to itself, which starts as a chunk does.
#[derive(Default)]
pub(super) struct Pages {
    chunks: BTreeMap<usize, Mapping>,
    huge: BTreeMap<usize, Mapping>,
    /// The free pages of the chunks: those that take memory, and those that have been purged.
    free: Extents,
    purged: Extents,
    /// The mappings of dead huge cells, by length and start. Using one again costs a tenth of
    /// what fresh pages do.
    spares: BTreeMap<(usize, usize), Mapping>,
    spare_bytes: usize,
    mapped_bytes: usize,
    /// Whether more has been taken than a small program takes.
    has_grown: bool,
}

/// What an address is part of.
pub(super) enum Region {
    Chunk,
    /// The mapping of the huge cell at this address.
    Huge(usize),
}

/// With only eight lengths to each power of two, a spare is likely to fit.
fn huge_mapping_size(cell_bytes: usize) -> Option<usize> {
    let len = cell_bytes.checked_add(FIRST_CELL + READ_SLACK)?;
    len.checked_next_multiple_of(1 << (len.ilog2() - 3))
}

impl Pages {
    /// The bytes that take memory.
    pub fn resident(&self) -> usize {
        self.mapped_bytes - self.purged.bytes()
    }

    /// The part of those that is free.
    pub fn idle(&self) -> usize {
        self.free.bytes() + self.spare_bytes
    }

    /// The start of a run of pages, if one can be had with no more memory.
    pub fn take_resident(&mut self, bytes: usize) -> Option<usize> {
        self.free.take(bytes)
    }

    /// The start of a run of pages, whose marks are clear.
    pub fn take(&mut self, bytes: usize) -> Option<usize> {
        if let Some(start) = self.free.take(bytes).or_else(|| self.purged.take(bytes)) {
            self.note_growth(start + bytes);
            return Some(start);
        }
        let chunk = self.map(CHUNK_SIZE)?;
        // A small program touches little of its only chunk.
        if self.chunks.is_empty() {
            chunk.use_huge_pages(false);
            chunk.populate(FIRST_CELL, USED_BY_ALL);
        } else if !huge_pages::choose_for(&chunk, 0) {
            chunk.populate(FIRST_CELL, CHUNK_ROOM);
        }
        self.free.add(chunk.start() + FIRST_CELL, CHUNK_ROOM);
        self.chunks.insert(chunk.start(), chunk);
        self.free.take(bytes)
    }

    /// A program that has taken the pages up to `end` may be about to use its whole first chunk.
    fn note_growth(&mut self, end: usize) {
        if !self.has_grown
            && end % CHUNK_SIZE > USED_BY_SMALL_PROGRAMS
            && let Some(first) = self.chunks.values().next()
        {
            self.has_grown = true;
            huge_pages::move_to(first);
        }
    }

    pub fn give_back(&mut self, start: usize, bytes: usize) {
        self.free.add(start, bytes);
    }

    /// The start of a huge cell, whose mark is clear, and whether its bytes are all zero.
    pub fn take_huge(&mut self, bytes: usize) -> Option<(usize, bool)> {
        let len = huge_mapping_size(bytes)?;
        let spare = self.spares.extract_if((len, 0)..(len + 1, 0), |_, _| true).next();
        let is_zeroed = spare.is_none();
        let mapping = match spare {
            Some((_, spare)) => {
                self.spare_bytes -= len;
                spare
            }
            None => {
                let fresh = self.map(len)?;
                huge_pages::choose_for(&fresh, 0);
                fresh
            }
        };
        let start = mapping.start();
        self.huge.insert(start, mapping);
        Some((start + FIRST_CELL, is_zeroed))
    }

    /// The start of the huge cell of `bytes` that `mapping` is from now on.
    pub fn adopt_huge(&mut self, mut mapping: Mapping, bytes: usize) -> usize {
        mapping.truncate(huge_mapping_size(bytes).unwrap_or(usize::MAX));
        self.release_spares(self.spare_bytes.saturating_sub(mapping.len()));
        self.mapped_bytes += mapping.len();
        let start = mapping.start();
        self.huge.insert(start, mapping);
        start + FIRST_CELL
    }

    pub fn give_back_huge(&mut self, cell: usize) {
        if let Some(mapping) = self.huge.remove(&(cell - FIRST_CELL)) {
            self.spare_bytes += mapping.len();
            self.spares.insert((mapping.len(), mapping.start()), mapping);
        }
    }

    fn map(&mut self, len: usize) -> Option<Mapping> {
        // Spares must not raise the peak.
        self.release_spares(self.spare_bytes.saturating_sub(len));
        let mapping = Mapping::new(len, CHUNK_SIZE).or_else(|| {
            self.release(0);
            Mapping::new(len, CHUNK_SIZE)
        })?;
        self.mapped_bytes += mapping.len();
        Some(mapping)
    }

    fn release_spares(&mut self, kept: usize) {
        while self.spare_bytes > kept
            && let Some((_, spare)) = self.spares.pop_first()
        {
            self.spare_bytes -= spare.len();
            self.mapped_bytes -= spare.len();
        }
    }

    /// Returns idle memory to the system until no more than `kept` bytes are left.
    pub fn release(&mut self, kept: usize) {
        self.release_spares(kept.saturating_sub(self.free.bytes()));
        while self.free.bytes() > kept
            && let Some((start, len)) = self.free.take_longest()
        {
            let chunk = start / CHUNK_SIZE * CHUNK_SIZE;
            if let (whole, CHUNK_ROOM) = self.purged.add(start, len) {
                self.purged.remove(whole);
                self.chunks.remove(&chunk);
                self.mapped_bytes -= CHUNK_SIZE;
            } else {
                // SAFETY: the pages are this chunk's, and free.
                unsafe { self.chunks[&chunk].purge(start, len) };
            }
        }
    }

    /// `address` may be any number at all.
    /// All of them lie within these addresses.
    pub fn span(&self) -> std::ops::Range<usize> {
        let ends = |all: &BTreeMap<usize, Mapping>| {
            let (first, last) = (all.values().next()?, all.values().next_back()?);
            Some(first.start()..last.start() + last.len())
        };
        let both = ends(&self.chunks).into_iter().chain(ends(&self.huge));
        both.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end)).unwrap_or(0..0)
    }

    pub fn region_of(&self, address: usize) -> Option<Region> {
        if self.chunks.contains_key(&(address / CHUNK_SIZE * CHUNK_SIZE)) {
            return Some(Region::Chunk);
        }
        let (&start, mapping) = self.huge.range(..=address).next_back()?;
        let cell = start + FIRST_CELL;
        (cell..start + mapping.len()).contains(&address).then_some(Region::Huge(cell))
    }
}
