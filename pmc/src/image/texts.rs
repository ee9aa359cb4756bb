//! The numbers that a freeze gives to strings, and to the lists of keys of its records.
//!
//! Both go by content, so that an image does not depend on which strings share a cell.

use super::format::KEY_LISTS;
use crate::Str;
use crate::heap::{GRANULE, Scratch, prefetch};
use crate::table::widen;
use hashbrown::HashTable;
use std::ops::Range;

const GROUP: usize = size_of::<u64>();
const RECENT: usize = 32;
const FEWEST_GROUPS: usize = 4;
const EACH_BYTE: u64 = u64::from_ne_bytes([1; GROUP]);
const TOP_BITS: u64 = EACH_BYTE << 7;

#[inline(always)]
fn are_alike(one: Str, other: Str) -> bool {
    one.is_same(other) || one.encoding() == other.encoding() && one == other
}

/// A hash table in groups of eight, as hashbrown's is, but in [`Scratch`] memory and with no
/// deletion. A new string, the costly case, reads nothing but one word of `tags`.
#[derive(Default)]
pub struct TextNumbers {
    /// A byte for each place: zero, or the top bit and seven of the hash. A group fills in order.
    tags: Scratch<u64>,
    places: Scratch<u32>,
    /// By number, each with its hash.
    texts: Scratch<(Str, u32)>,
}

#[inline(always)]
fn tag_of(hash: u32) -> u64 {
    u64::from(hash >> 25 | 0x80)
}

impl TextNumbers {
    pub fn restart(&mut self) {
        self.texts.clear();
        self.tags.clear();
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Str> {
        self.texts.iter().map(|(text, _)| text)
    }

    /// Starts to fetch the group where the search for `text` will begin.
    #[inline(always)]
    pub fn prefetch(&self, text: Str) {
        let group = text.hash_code() as usize & self.tags.len().wrapping_sub(1);
        prefetch(self.tags.as_ptr().wrapping_add(group));
        prefetch(self.places.as_ptr().wrapping_add(group.wrapping_mul(GROUP)));
    }

    /// The number that `text` has. If it has none, it gets the next and the result is `None`.
    #[inline(always)]
    pub fn earlier(&mut self, text: Str) -> Option<u32> {
        if self.texts.len() >= self.tags.len() * (GROUP - 2) {
            self.grow();
        }
        let (hash, mask) = (text.hash_code(), self.tags.len() - 1);
        let mut group = hash as usize & mask;
        loop {
            let tags = self.tags[group];
            let differences = tags ^ (tag_of(hash) * EACH_BYTE);
            let mut matches = differences.wrapping_sub(EACH_BYTE) & !differences & TOP_BITS;
            while matches != 0 {
                let number = self.places[group * GROUP + matches.trailing_zeros() as usize / 8];
                if are_alike(self.texts[number as usize].0, text) {
                    return Some(number);
                }
                matches &= matches - 1;
            }
            if self.place(group, hash, self.texts.len()) {
                self.texts.push((text, hash));
                return None;
            }
            group = (group + 1) & mask;
        }
    }

    /// Returns false if the group is full.
    #[inline(always)]
    fn place(&mut self, group: usize, hash: u32, number: usize) -> bool {
        let tags = &mut self.tags[group];
        let used = GROUP - tags.leading_zeros() as usize / 8;
        if used < GROUP {
            *tags |= tag_of(hash) << (8 * used);
            self.places[group * GROUP + used] = number as u32;
        }
        used < GROUP
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        let groups = (self.tags.len() * 4).max(FEWEST_GROUPS);
        self.tags.clear();
        self.tags.extend_with(groups, 0);
        self.places.extend_with((groups * GROUP).saturating_sub(self.places.len()), 0);
        for number in 0..self.texts.len() {
            let (_, hash) = self.texts[number];
            let mut group = hash as usize;
            while !self.place(group & (groups - 1), hash, number) {
                group += 1;
            }
        }
    }
}

/// Lists of keys, by their numbers. One more than [`KEY_LISTS`] starts the numbers again.
// Unrooted: a freeze keeps the keys if PIR is to run, and a thaw runs none while it reads.
pub struct KeyLists<K = Str> {
    keys: Vec<K>,
    lists: Vec<Range<usize>>,
}

impl<K> Default for KeyLists<K> {
    fn default() -> Self {
        KeyLists { keys: Vec::new(), lists: Vec::new() }
    }
}

impl<K> KeyLists<K> {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.lists.clear();
    }

    /// Gives its number.
    pub fn add(&mut self, keys: impl Iterator<Item = K>) -> usize {
        if self.lists.len() == KEY_LISTS {
            self.lists.clear();
        }
        let start = self.keys.len();
        self.keys.extend(keys);
        self.lists.push(start..self.keys.len());
        self.lists.len() - 1
    }

    /// Where a list's keys are. That holds even after its number has gone to another.
    #[inline(always)]
    pub fn range(&self, number: usize) -> Option<Range<usize>> {
        self.lists.get(number).cloned()
    }

    #[inline(always)]
    pub fn keys(&self) -> &[K] {
        &self.keys
    }
}

/// Finds the number of a list of keys.
#[derive(Default)]
pub struct KeyListNumbers {
    lists: KeyLists,
    /// Each list's hash and number.
    index: HashTable<(u32, u32)>,
    /// Numbers that were found lately, by the address of the first key and the length.
    recent: [u16; RECENT],
}

#[inline(always)]
fn recent_place(first: Str, len: usize) -> usize {
    (first.raw().addr() / GRANULE + 7 * len) % RECENT
}

impl KeyListNumbers {
    pub fn restart(&mut self) {
        self.lists.clear();
        // Clearing takes time in the size of the table, which small freezes must not inherit.
        if self.index.capacity() > 256 {
            self.index = HashTable::new();
        }
        self.index.clear();
    }

    pub fn all(&self) -> &[Str] {
        self.lists.keys()
    }

    /// The number of a list with this first key and length that was found lately, if `is_it` agrees.
    #[inline(always)]
    pub fn recent(
        &self,
        first: Str,
        len: usize,
        is_it: impl FnOnce(&[Str]) -> bool,
    ) -> Option<usize> {
        let number = self.recent[recent_place(first, len)].into();
        is_it(&self.lists.keys[self.lists.range(number)?]).then_some(number)
    }

    /// Like [`TextNumbers::earlier`], for the list that each call of `keys` gives.
    #[inline(always)]
    pub fn earlier<I: Iterator<Item = Str>>(&mut self, keys: impl Fn() -> I) -> Option<usize> {
        let mix = |(hash, len): (u32, usize), key: Str| {
            (hash.rotate_left(5).wrapping_add(key.hash_code()), len + 1)
        };
        let (hash, len) = keys().fold((0, 0), mix);
        let is_same = |&(known, number): &(u32, u32)| {
            let list = &self.lists.keys[self.lists.lists[number as usize].clone()];
            let is_alike = |(&one, other): (&Str, Str)| {
                are_alike(one, other) && one.is_null() == other.is_null()
            };
            known == hash && list.len() == len && list.iter().zip(keys()).all(is_alike)
        };
        if let Some(&(_, number)) = self.index.find(widen(hash), is_same) {
            self.recent[recent_place(keys().next().unwrap_or_default(), len)] = number as u16;
            return Some(number as usize);
        }
        self.add(hash, &mut keys());
        None
    }

    #[inline(never)]
    fn add(&mut self, hash: u32, keys: &mut dyn Iterator<Item = Str>) {
        if self.index.len() == KEY_LISTS {
            self.lists.clear();
            self.index.clear();
        }
        let number = self.lists.add(keys) as u32;
        self.index.insert_unique(widen(hash), (hash, number), |&(hash, _)| widen(hash));
    }
}
