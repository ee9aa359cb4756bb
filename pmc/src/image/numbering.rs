//! The numbers that a freeze gives to the objects and the strings that it has met.

use crate::heap::{BLOCK_SIZE, GRANULE};
use crate::{Pmc, Str};
use hashbrown::hash_table::Entry;
use hashbrown::{HashMap, HashTable};

const PAGE: usize = BLOCK_SIZE / GRANULE;
const RECENT: usize = 64;

/// One number for each place where a cell can start, in each block that the graph touches.
/// Neighbours in the heap are neighbours here, which a hash of addresses would scatter.
pub struct ObjectNumbers {
    numbers: Vec<u32>,
    /// Where each block's page starts in `numbers`.
    pages: HashMap<usize, usize>,
    recent: [(usize, usize); RECENT],
    /// A number below this is an earlier freeze's, so nothing needs clearing between freezes.
    first: u32,
    next: u32,
}

impl Default for ObjectNumbers {
    fn default() -> Self {
        let (numbers, pages) = Default::default();
        ObjectNumbers { numbers, pages, recent: [(0, 0); RECENT], first: 1, next: 1 }
    }
}

impl ObjectNumbers {
    pub fn restart(&mut self) {
        if self.next > u32::MAX / 4 {
            *self = Self::default();
        }
        self.first = self.next;
    }

    pub fn count(&self) -> usize {
        (self.next - self.first) as usize
    }

    /// Whether so many were numbered that the numbers are no longer distinct.
    pub fn overflowed(&self) -> bool {
        self.next == u32::MAX
    }

    pub fn buffer_size(&self) -> usize {
        self.numbers.capacity() * size_of::<u32>()
    }

    /// The number that `object` has. If it has none, it gets the next and the result is `None`.
    #[inline(always)]
    pub fn earlier(&mut self, object: Pmc) -> Option<u32> {
        let address = object.raw() as usize;
        let block = address / BLOCK_SIZE;
        let (known, page) = self.recent[block % RECENT];
        let page = if known == block { page } else { self.find_page(block) };
        let number = &mut self.numbers[page + address / GRANULE % PAGE];
        let earlier = number.checked_sub(self.first);
        if earlier.is_none() {
            *number = self.next;
            self.next = self.next.saturating_add(1);
        }
        earlier
    }

    #[inline(never)]
    fn find_page(&mut self, block: usize) -> usize {
        let page = *self.pages.entry(block).or_insert_with(|| {
            self.numbers.resize(self.numbers.len() + PAGE, 0);
            self.numbers.len() - PAGE
        });
        self.recent[block % RECENT] = (block, page);
        page
    }
}

struct Known {
    text: Str,
    hash: u32,
    number: u32,
}

/// Strings go by their content, so that an image does not depend on which of them share a cell.
#[derive(Default)]
pub struct StringNumbers(HashTable<Known>);

impl StringNumbers {
    pub fn restart(&mut self) {
        // Clearing takes time in the size of the table, which a small freeze must not inherit.
        if self.0.capacity() > 1024 && self.0.len() < self.0.capacity() / 8 {
            self.0 = HashTable::new();
        }
        self.0.clear();
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn buffer_size(&self) -> usize {
        self.0.allocation_size()
    }

    /// Like [`ObjectNumbers::earlier`].
    #[inline(always)]
    pub fn earlier(&mut self, text: Str) -> Option<u32> {
        let widen = |hash: u32| u64::from(hash) * 0x1_0000_0001;
        let (hash, number) = (text.hash_code(), self.0.len() as u32);
        let same = |known: &Known| {
            known.text.is_same(text)
                || known.hash == hash
                    && known.text.encoding() == text.encoding()
                    && known.text == text
        };
        match self.0.entry(widen(hash), same, |known| widen(known.hash)) {
            Entry::Occupied(known) => Some(known.get().number),
            Entry::Vacant(place) => {
                place.insert(Known { text, hash, number });
                None
            }
        }
    }
}
