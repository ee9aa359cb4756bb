//! The numbers that a freeze gives to the objects and the strings that it has met.

use crate::heap::GRANULE;
use crate::{Pmc, Str};
use hashbrown::hash_table::Entry;
use hashbrown::{HashMap, HashTable};

/// A block here is any aligned stretch of this many bytes.
const BLOCK_SIZE: usize = 32 << 10;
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

    /// The number that `object` has. If it has none, it gets the next and the result is `None`.
    #[inline(always)]
    pub fn earlier(&mut self, object: Pmc) -> Option<u32> {
        let address = object.raw() as usize;
        let block = address / BLOCK_SIZE;
        let page = self.page(block);
        let number = &mut self.numbers[page + address / GRANULE % PAGE];
        let earlier = number.checked_sub(self.first);
        if earlier.is_none() {
            *number = self.next;
            self.next = self.next.saturating_add(1);
        }
        earlier
    }

    /// Numbers the leading objects that are new, share a block, and that `take` accepts.
    /// Returns how many they are.
    #[inline(always)]
    pub fn number_run(&mut self, objects: &[Pmc], mut take: impl FnMut(Pmc) -> bool) -> usize {
        let block = objects[0].raw() as usize / BLOCK_SIZE;
        let (page, first, start) = (self.page(block), self.first, self.next);
        let numbers = &mut self.numbers[page..][..PAGE];
        let mut next = start;
        for &object in objects {
            let address = object.raw() as usize;
            let number = &mut numbers[address / GRANULE % PAGE];
            if address / BLOCK_SIZE != block
                || *number >= first
                || next == u32::MAX
                || !take(object)
            {
                break;
            }
            *number = next;
            next += 1;
        }
        self.next = next;
        (next - start) as usize
    }

    #[inline(always)]
    fn page(&mut self, block: usize) -> usize {
        let (known, page) = self.recent[block % RECENT];
        if known == block { page } else { self.find_page(block) }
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
pub struct StringNumbers {
    all: HashTable<Known>,
    /// Cells that were met again, such as the keys of many hashes, by their addresses.
    recent: [(Str, u32); RECENT],
    has_recent: bool,
}

impl Default for StringNumbers {
    fn default() -> Self {
        StringNumbers { all: HashTable::new(), recent: [(Str::NULL, 0); RECENT], has_recent: false }
    }
}

#[inline(always)]
fn recent_place(text: Str) -> usize {
    text.raw() as usize / GRANULE % RECENT
}

impl StringNumbers {
    pub fn restart(&mut self) {
        // Clearing takes time in the size of the table, which small freezes must not inherit.
        if self.all.capacity() > 1024 && self.all.len() < self.all.capacity() / 8 {
            self.all = HashTable::new();
        }
        self.all.clear();
        if std::mem::take(&mut self.has_recent) {
            self.recent = [(Str::NULL, 0); RECENT];
        }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Its number, if that is known without a look at the string.
    #[inline(always)]
    pub fn recent(&self, text: Str) -> Option<u32> {
        let (known, number) = self.recent[recent_place(text)];
        (known.is_same(text) && !text.is_null()).then_some(number)
    }

    /// Like [`ObjectNumbers::earlier`].
    #[inline(always)]
    pub fn earlier(&mut self, text: Str) -> Option<u32> {
        let widen = |hash: u32| u64::from(hash) * 0x1_0000_0001;
        let (hash, number) = (text.hash_code(), self.all.len() as u32);
        let same = |known: &Known| {
            known.hash == hash && known.text.encoding() == text.encoding() && known.text == text
        };
        match self.all.entry(widen(hash), same, |known| widen(known.hash)) {
            Entry::Occupied(known) => {
                self.recent[recent_place(text)] = (text, known.get().number);
                self.has_recent = true;
                Some(known.get().number)
            }
            Entry::Vacant(place) => {
                place.insert(Known { text, hash, number });
                None
            }
        }
    }
}
