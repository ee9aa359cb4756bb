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
const FEWEST_GROUPS: usize = 8;
/// A table of this many groups stays in the cache, and needs no huge page but for its strings.
const CACHED_GROUPS: usize = 2048;
/// A string of this many characters is never written twice.
const LONG: usize = 128;
/// The first strings in a table include the common ones, which even a small table finds.
const COMMON: usize = 1024;
const EACH_BYTE: u64 = u64::from_ne_bytes([1; GROUP]);
const TOP_BITS: u64 = EACH_BYTE << 7;

#[inline(always)]
fn are_alike(one: Str, other: Str) -> bool {
    one.is_same(other) || one.encoding() == other.encoding() && one == other
}

/// The numbers of the strings that have been written.
///
/// A table that outgrows the processor's cache costs more than all the rest of a freeze, and is in
/// vain if the strings are all different. So the short ones are forgotten whenever many have come
/// and few have come again. That goes by counts, so it is the same in every process.
#[derive(Default)]
pub struct TextNumbers {
    short: Texts,
    long: Texts,
    count: u32,
}

impl TextNumbers {
    pub fn restart(&mut self) {
        self.short.clear();
        self.long.clear();
        self.count = 0;
    }

    /// Whether so many were numbered that the numbers are no longer distinct.
    pub fn overflowed(&self) -> bool {
        self.count == u32::MAX
    }

    /// Those that it remembers.
    pub fn all(&self) -> impl Iterator<Item = &Str> {
        self.short.known.iter().chain(self.long.known.iter()).map(|known| &known.text)
    }

    /// Starts to fetch the group where the search for `text` will begin.
    #[inline(always)]
    pub fn prefetch(&self, text: Str) {
        let Texts { tags, places, .. } = if text.len() < LONG { &self.short } else { &self.long };
        if tags.len() > CACHED_GROUPS {
            let group = text.hash_code() as usize & (tags.len() - 1);
            prefetch(tags.as_ptr().wrapping_add(group));
            prefetch(places.as_ptr().wrapping_add(group * GROUP));
        }
    }

    /// The number that `text` has. If it has none, it gets the next and the result is `None`.
    #[inline(always)]
    pub fn earlier(&mut self, text: Str) -> Option<u32> {
        let is_short = text.len() < LONG;
        let texts = if is_short { &mut self.short } else { &mut self.long };
        if texts.known.len() >= texts.tags.len() * (GROUP - 2) {
            texts.make_room(is_short);
        }
        let earlier = texts.find_or_add(text, self.count);
        self.count = self.count.saturating_add(earlier.is_none().into());
        earlier
    }
}

/// A hash table in groups of eight, as hashbrown's is, but in [`Scratch`] memory and with no
/// deletion. A new string, the costly case, reads nothing but one word of `tags`.
#[derive(Default)]
struct Texts {
    /// A byte for each place: zero, or the top bit and seven of the hash. A group fills in order.
    tags: Scratch<u64>,
    /// Positions in `known`.
    places: Scratch<u32>,
    known: Scratch<Known>,
    /// How many searches have found a string that is not among the first [`COMMON`].
    finds: usize,
}

#[derive(Clone, Copy)]
struct Known {
    text: Str,
    hash: u32,
    number: u32,
}

#[inline(always)]
fn tag_of(hash: u32) -> u64 {
    u64::from(hash >> 25 | 0x80)
}

impl Texts {
    fn clear(&mut self) {
        self.known.clear();
        self.tags.clear();
        self.finds = 0;
    }

    /// There must be room for one more.
    #[inline(always)]
    fn find_or_add(&mut self, text: Str, number: u32) -> Option<u32> {
        let (hash, mask) = (text.hash_code(), self.tags.len() - 1);
        let mut group = hash as usize & mask;
        loop {
            let differences = self.tags[group] ^ (tag_of(hash) * EACH_BYTE);
            let mut matches = differences.wrapping_sub(EACH_BYTE) & !differences & TOP_BITS;
            while matches != 0 {
                let at =
                    self.places[group * GROUP + matches.trailing_zeros() as usize / 8] as usize;
                let known = self.known[at];
                if known.hash == hash && are_alike(known.text, text) {
                    self.finds += usize::from(at >= COMMON);
                    return Some(known.number);
                }
                matches &= matches - 1;
            }
            if self.place(group, hash, self.known.len()) {
                self.known.push(Known { text, hash, number });
                return None;
            }
            group = (group + 1) & mask;
        }
    }

    /// Returns false if the group is full.
    #[inline(always)]
    fn place(&mut self, group: usize, hash: u32, position: usize) -> bool {
        let tags = &mut self.tags[group];
        let used = GROUP - tags.leading_zeros() as usize / 8;
        if used < GROUP {
            *tags |= tag_of(hash) << (8 * used);
            self.places[group * GROUP + used] = position as u32;
        }
        used < GROUP
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, may_forget: bool) {
        let mut groups = self.tags.len();
        if may_forget && groups >= CACHED_GROUPS && self.finds < self.known.len() / 64 {
            self.clear();
            groups = CACHED_GROUPS;
        } else {
            groups = (groups * 4).max(FEWEST_GROUPS);
        }
        self.tags.clear();
        self.tags.extend_with(groups, 0);
        self.places.extend_with((groups * GROUP).saturating_sub(self.places.len()), 0);
        for position in 0..self.known.len() {
            let hash = self.known[position].hash;
            let mut group = hash as usize;
            while !self.place(group & (groups - 1), hash, position) {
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
