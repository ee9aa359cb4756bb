//! [`ObjectNumbers`]: the numbers that a walk over a graph gives to the objects that it meets.

use super::{GRANULE, Scratch, prefetch};
use crate::{Pmc, Rooted};
use hashbrown::HashMap;
use std::ptr::with_exposed_provenance_mut;

/// A block here is any aligned stretch of this many bytes.
const BLOCK_SIZE: usize = 32 << 10;
const PAGE: usize = BLOCK_SIZE / GRANULE;
const FEWEST_RECENT: usize = 64;
/// A small walk must not inherit the table of a large one, which [`ObjectNumbers::objects`] scans.
const KEPT_PAGES: usize = 64;

/// One number for each place where a cell can start, in each block that the graph touches.
/// Neighbours in the heap are neighbours here, which a hash of addresses would scatter.
pub(crate) struct ObjectNumbers {
    numbers: Scratch<u32>,
    /// Where each block's page starts in `numbers`.
    pages: HashMap<usize, usize>,
    /// A cache of `pages`, by the low bits of the block. Its length is a power of two.
    recent: Vec<(usize, usize)>,
    /// A number below this is an earlier walk's, so nothing needs clearing between walks.
    first: u32,
    next: u32,
}

impl Default for ObjectNumbers {
    fn default() -> Self {
        let (numbers, pages, recent) = Default::default();
        ObjectNumbers { numbers, pages, recent, first: 1, next: 1 }
    }
}

impl ObjectNumbers {
    pub fn restart(&mut self) {
        if self.next > u32::MAX / 4 || self.pages.len() > KEPT_PAGES {
            self.numbers.clear();
            (self.pages, self.recent, self.next) = (HashMap::new(), Vec::new(), 1);
        }
        self.first = self.next;
    }

    /// Whether so many were numbered that the numbers are no longer distinct.
    pub fn overflowed(&self) -> bool {
        self.next == u32::MAX
    }

    /// The number that `object` has. If it has none, it gets the next and the result is `None`.
    #[inline(always)]
    pub fn earlier(&mut self, object: Pmc) -> Option<u32> {
        let address = object.raw().expose_provenance();
        let page = self.page(address / BLOCK_SIZE);
        // SAFETY: every page that is listed lies whole in `numbers`.
        let number = unsafe { self.numbers.get_unchecked_mut(page + address / GRANULE % PAGE) };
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
        let Some(first_object) = objects.first() else { return 0 };
        let block = first_object.raw().addr() / BLOCK_SIZE;
        let (page, first, start) = (self.page(block), self.first, self.next);
        let numbers = &mut self.numbers[page..][..PAGE];
        let mut next = start;
        for &object in objects.iter().take((u32::MAX - start) as usize) {
            let address = object.raw().expose_provenance();
            let number = &mut numbers[address / GRANULE % PAGE];
            if address / BLOCK_SIZE != block || *number >= first || !take(object) {
                break;
            }
            *number = next;
            next += 1;
        }
        self.next = next;
        (next - start) as usize
    }

    /// Starts to fetch an object and its number.
    #[inline(always)]
    pub fn prefetch(&self, object: Pmc) {
        let address = object.raw().addr();
        prefetch(object.raw());
        if let Some(page) = self.recent_page(address / BLOCK_SIZE) {
            prefetch(self.numbers.as_ptr().wrapping_add(page + address / GRANULE % PAGE));
        }
    }

    #[inline(always)]
    fn recent_page(&self, block: usize) -> Option<usize> {
        let &(known, page) = self.recent.get(block & self.recent.len().wrapping_sub(1))?;
        (known == block).then_some(page)
    }

    #[inline(always)]
    fn page(&mut self, block: usize) -> usize {
        self.recent_page(block).unwrap_or_else(|| self.find_page(block))
    }

    #[cold]
    #[inline(never)]
    fn find_page(&mut self, block: usize) -> usize {
        let page = *self.pages.entry(block).or_insert_with(|| {
            self.numbers.extend_with(PAGE, 0);
            self.numbers.len() - PAGE
        });
        if self.recent.len() < self.pages.len() * 2 {
            self.recent = vec![(usize::MAX, 0); (self.recent.len() * 4).max(FEWEST_RECENT)];
        }
        let place = block & (self.recent.len() - 1);
        self.recent[place] = (block, page);
        page
    }

    /// The objects that have a number, which are handles like any other: no garbage may have been
    /// collected since they got it.
    pub fn objects(&self) -> Rooted<Pmc> {
        let mut objects = Rooted::new();
        for (&block, &page) in &self.pages {
            let numbers = self.numbers[page..][..PAGE].iter().enumerate();
            for (at, _) in numbers.filter(|&(_, &number)| number >= self.first) {
                let cell = with_exposed_provenance_mut(block * BLOCK_SIZE + at * GRANULE);
                // SAFETY: this is the address of a handle that `earlier` was given.
                objects.push(unsafe { Pmc::from_raw(cell) });
            }
        }
        objects
    }
}
