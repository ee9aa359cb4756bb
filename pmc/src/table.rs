//! [`Table`]: a hash table that iterates in insertion order and deletes in O(1).
//!
//! Each entry has a serial number, which rises in order of insertion. An iterator holds those
//! rather than positions, so it stays right however the table changes.

use crate::heap::{Trace, Tracer, fallibly, out_of_memory};
use crate::image::{Fault, ImageResult, ImageSink, ImageSource};
use crate::{Data, ErrorKind, Pmc, Res, Rooted, Runtime, Str, Value};
use hashbrown::HashTable;
use std::cell::Cell;
use std::ops::Range;

/// Up to this many entries are searched one by one, with no index to build.
const SMALL: usize = 8;

/// A table with more entries than this keeps track of [`Changes`].
const RESCANNED_WHOLE: usize = 128;

/// The bit of an entry's `stamp` that says it is deleted.
const DELETED: u32 = 1 << 31;

pub trait TableKey: PartialEq + Sized {
    fn hash32(&self) -> u32;

    /// A number that only equal keys have, or 0. Comparing it saves a look at the stored key.
    #[inline(always)]
    fn digest(&self) -> u64 {
        0
    }

    /// [`Data::freeze`] for a table with keys of this type.
    fn freeze(_table: &Table<Self, Pmc>, _to: ImageSink) -> ImageResult<()> {
        Err(Fault::native_state())
    }

    /// Reads such entries into `table`.
    fn thaw(_table: &mut Table<Self, Pmc>, from: ImageSource) -> ImageResult<()> {
        from.empty()
    }
}

impl TableKey for Str {
    #[inline(always)]
    fn hash32(&self) -> u32 {
        self.hash_code()
    }

    #[inline(always)]
    fn digest(&self) -> u64 {
        self.as_word()
    }

    fn freeze(table: &Table<Str, Pmc>, to: ImageSink) -> ImageResult<()> {
        to.string_map(table.len(), table.iter().map(|(&key, &value)| (key, value.into())))
    }

    #[inline]
    fn thaw(table: &mut Table<Str, Pmc>, from: ImageSource) -> ImageResult<()> {
        from.string_map(|key, value| table.insert_thawed(key, value))
    }
}

impl<K: TableKey> Table<K, Pmc> {
    /// Adds an entry from an image, which has each key once.
    #[inline(always)]
    pub fn insert_thawed(&mut self, key: K, value: Value) -> ImageResult<()> {
        let Value::Pmc(value) = value else { return Err(Fault::misfit()) };
        let (hash, stamp) = (key.hash32(), self.next_serial);
        if self.entries.len() < SMALL && self.entries.iter().all(|entry| entry.hash != hash) {
            self.entries.push(Entry { hash, stamp, digest: key.digest(), key, value });
            self.next_serial += 1;
            self.len += 1;
            return Ok(());
        }
        self.insert(key, value).map_or(Ok(()), |_| Err(Fault::damaged("a hash has a key twice")))
    }
}

#[derive(Clone)]
struct Entry<K, V> {
    hash: u32,
    /// The serial number, and [`DELETED`]. Deleting leaves a gap until the table is compacted.
    stamp: u32,
    digest: u64,
    key: K,
    value: V,
}

impl<K, V> Entry<K, V> {
    #[inline(always)]
    fn is_live(&self) -> bool {
        self.stamp & DELETED == 0
    }

    #[inline(always)]
    fn serial(&self) -> usize {
        (self.stamp & !DELETED) as usize
    }

    #[inline(always)]
    fn view(&self) -> Option<(usize, &K, &V)> {
        self.is_live().then(|| (self.serial(), &self.key, &self.value))
    }
}

/// What has changed since a collection last traced the table. All else in it is old, so a minor
/// collection need look at no more.
#[derive(Default)]
struct Changes {
    /// How many entries there were.
    traced: usize,
    /// The positions of those of them that have been given a value.
    replaced: Vec<u32>,
}

/// If there is no record of the changes, anything may have changed.
#[derive(Default)]
struct KnownChanges(Cell<Option<Box<Changes>>>);

impl Clone for KnownChanges {
    fn clone(&self) -> KnownChanges {
        KnownChanges::default()
    }
}

impl KnownChanges {
    #[inline(always)]
    fn note_replaced(&mut self, at: usize) {
        match self.0.get_mut() {
            Some(changes) if at >= changes.traced => {}
            Some(changes) if changes.replaced.len() < changes.traced / 8 => {
                changes.replaced.push(at as u32);
            }
            Some(_) => self.forget(),
            None => {}
        }
    }

    #[inline(never)]
    fn forget(&mut self) {
        self.0.take();
    }
}

#[derive(Clone)]
pub struct Table<K, V> {
    entries: Vec<Entry<K, V>>,
    /// Positions in `entries`, once there are more than [`SMALL`].
    index: HashTable<u32>,
    len: usize,
    /// Every entry before this position is deleted.
    first: u32,
    next_serial: u32,
    changes: KnownChanges,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        let (entries, index, changes) = Default::default();
        Table { entries, index, len: 0, first: 0, next_serial: 0, changes }
    }
}

/// hashbrown takes its tag from the top bits and its bucket from the bottom ones.
#[inline(always)]
pub(crate) fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl<K: TableKey, V> Table<K, V> {
    pub fn with_capacity(capacity: usize) -> Self {
        let index = HashTable::with_capacity(if capacity > SMALL { capacity } else { 0 });
        Table { entries: Vec::with_capacity(capacity), index, ..Table::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes of its buffers.
    #[inline]
    pub fn buffer_size(&self) -> usize {
        self.entries.capacity() * size_of::<Entry<K, V>>() + self.index.capacity() * 5
    }

    #[inline(always)]
    fn position(&self, key: &K, hash: u32) -> Option<usize> {
        #[inline(always)]
        fn matches<K: TableKey, V>(entry: &Entry<K, V>, key: &K, hash: u32) -> bool {
            entry.hash == hash
                && entry.is_live()
                && (entry.digest != 0 && entry.digest == key.digest() || entry.key == *key)
        }
        if self.entries.len() <= SMALL {
            // Looking at every hash costs less than guessing wrongly where the search will stop.
            let same_hash = |found, entry: &Entry<K, V>| found << 1 | u32::from(entry.hash == hash);
            let mut candidates = self.entries.iter().rev().fold(0u32, same_hash);
            while candidates != 0 {
                let at = candidates.trailing_zeros() as usize;
                if matches(&self.entries[at], key, hash) {
                    return Some(at);
                }
                candidates &= candidates - 1;
            }
            return None;
        }
        let mut candidates = self.index.iter_hash(widen(hash));
        loop {
            let at = *candidates.next()? as usize;
            if matches(&self.entries[at], key, hash) {
                return Some(at);
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.position(key, key.hash32()).map(|at| &self.entries[at].value)
    }

    /// Returns the value that it replaces.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let hash = key.hash32();
        match self.position(&key, hash) {
            Some(at) => Some(self.replace_at(at, value)),
            None => {
                if self.is_full() && self.make_room().is_none() {
                    out_of_memory();
                }
                self.append(hash, key, value);
                None
            }
        }
    }

    /// Inserts into a table whose size the program chooses. Growth counts towards the next
    /// collection, and is an error if the system refuses it.
    #[inline(always)]
    pub fn try_insert(&mut self, rt: &Runtime, key: K, value: V) -> Res<()> {
        let hash = key.hash32();
        if let Some(at) = self.position(&key, hash) {
            self.replace_at(at, value);
            return Ok(());
        }
        let before = self.buffer_size();
        if self.is_full() && self.make_room().is_none() {
            return Err(rt.error(ErrorKind::AllocationError, "hash too large"));
        }
        self.append(hash, key, value);
        rt.heap.note_external(self.buffer_size().saturating_sub(before));
        Ok(())
    }

    /// The one way to change the value of an entry.
    #[inline(always)]
    fn replace_at(&mut self, at: usize, value: V) -> V {
        self.changes.note_replaced(at);
        std::mem::replace(&mut self.entries[at].value, value)
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.entries.len() == self.entries.capacity() || self.index_is_full()
    }

    #[inline(always)]
    fn index_is_full(&self) -> bool {
        self.entries.len() > SMALL && self.index.len() == self.index.capacity()
    }

    /// Makes room for one more entry, unless the system refuses.
    #[inline(never)]
    fn make_room(&mut self) -> Option<()> {
        if self.entries.len() == self.entries.capacity() && self.len * 2 < self.entries.len() {
            self.compact();
        }
        fallibly(|| self.entries.try_reserve(1)).ok()?;
        if self.index_is_full() {
            // Growing the index itself would visit the entries in no order, and miss the cache
            // for each. A new one is filled from the first entry to the last.
            let mut index = HashTable::new();
            fallibly(|| index.try_reserve(self.len * 2, |_| 0)).ok()?;
            self.index = index;
            self.index_from(0);
        }
        Some(())
    }

    fn append(&mut self, hash: u32, key: K, value: V) {
        if self.next_serial == DELETED - 1 {
            self.renumber();
        }
        self.entries.push(Entry {
            hash,
            stamp: self.next_serial,
            digest: key.digest(),
            key,
            value,
        });
        self.next_serial += 1;
        self.len += 1;
        let last = self.entries.len() - 1;
        self.index_from(if last > SMALL { last } else { 0 });
    }

    #[inline]
    fn index_from(&mut self, start: usize) {
        if self.entries.len() > SMALL {
            let hash_at = |&at: &u32| widen(self.entries[at as usize].hash);
            for at in (start..self.entries.len()).filter(|&at| self.entries[at].is_live()) {
                self.index.insert_unique(hash_at(&(at as u32)), at as u32, hash_at);
            }
        }
    }

    /// Closes the gaps.
    fn compact(&mut self) {
        self.changes.forget();
        self.entries.retain(Entry::is_live);
        self.first = 0;
        self.index = HashTable::with_capacity(if self.len > SMALL { self.len } else { 0 });
        self.index_from(0);
    }

    /// Starts the serial numbers again, once two billion insertions have used them up.
    #[cold]
    fn renumber(&mut self) {
        self.compact();
        self.entries.iter_mut().zip(0..).for_each(|(entry, serial)| entry.stamp = serial);
        self.next_serial = self.len as u32;
    }

    /// Returns whether the key was there.
    pub fn remove(&mut self, key: &K) -> bool {
        let hash = key.hash32();
        let Some(at) = self.position(key, hash) else { return false };
        if let Ok(indexed) = self.index.find_entry(widen(hash), |&other| other as usize == at) {
            indexed.remove();
        }
        self.entries[at].stamp |= DELETED;
        self.len -= 1;
        while self.entries.get(self.first as usize).is_some_and(|entry| !entry.is_live()) {
            self.first += 1;
        }
        if self.entries.len() > 8 * (self.len + SMALL) {
            self.compact();
        }
        true
    }

    pub fn set_or_remove(&mut self, key: K, value: Option<V>) {
        match value {
            Some(value) => drop(self.insert(key, value)),
            None => drop(self.remove(&key)),
        }
    }

    /// A range that has the serial numbers of all the entries, and of none that come later.
    pub fn serials(&self) -> Range<usize> {
        0..self.next_serial as usize
    }

    /// The position of the first entry whose serial number is at least `serial`.
    #[inline]
    fn seek(&self, serial: usize) -> usize {
        if self.entries.len() == self.next_serial as usize {
            return serial.min(self.entries.len());
        }
        self.entries.partition_point(|entry| entry.serial() < serial)
    }

    #[inline]
    fn stretch(&self, serials: Range<usize>) -> &[Entry<K, V>] {
        let start = self.seek(serials.start).max(self.first as usize);
        self.entries.get(start..self.seek(serials.end)).unwrap_or_default()
    }

    /// How many entries have a lower serial number: what that number becomes in a thawed table.
    pub fn rank(&self, serial: usize) -> usize {
        let before = self.stretch(0..serial);
        if self.len == self.entries.len() {
            before.len()
        } else {
            before.iter().filter_map(Entry::view).count()
        }
    }

    /// The first entry among `serials`, with its own serial number.
    #[inline]
    pub fn first_in(&self, serials: Range<usize>) -> Option<(usize, &K, &V)> {
        self.stretch(serials).iter().find_map(Entry::view)
    }

    /// The last entry among `serials`, with its own serial number.
    pub fn last_in(&self, serials: Range<usize>) -> Option<(usize, &K, &V)> {
        self.stretch(serials).iter().rev().find_map(Entry::view)
    }

    /// The key that has `count` others before it. It is O(1) unless there are gaps to close.
    pub fn nth_key(&mut self, count: usize) -> Option<&K> {
        if self.first as usize + self.len < self.entries.len() {
            self.compact();
        }
        self.entries.get(count.checked_add(self.first as usize)?).map(|entry| &entry.key)
    }

    /// The keys that have this hash code, for a caller that compares them itself.
    pub fn keys_hashed(&self, hash: u32) -> Rooted<K, 2>
    where
        K: Copy + Trace,
    {
        let key =
            |entry: &Entry<K, V>| (entry.hash == hash && entry.is_live()).then_some(entry.key);
        if self.entries.len() <= SMALL {
            return self.entries.iter().filter_map(key).collect();
        }
        self.index
            .iter_hash(widen(hash))
            .filter_map(|&at| key(&self.entries[at as usize]))
            .collect()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
        let mut entries = self.entries.iter();
        (0..self.len).map(move |_| {
            let entry = entries.find(|entry| entry.is_live()).expect("`len` counts these");
            (&entry.key, &entry.value)
        })
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.changes.forget();
        self.entries.iter_mut().filter(|entry| entry.is_live()).map(|entry| &mut entry.value)
    }
}

impl<K: TableKey + Trace, V: Trace> Trace for Table<K, V> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(self.buffer_size());
        if self.entries.len() > RESCANNED_WHOLE && (tracer.is_minor() || tracer.is_major()) {
            return self.trace_changes(tracer);
        }
        self.entries.trace(tracer);
    }
}

impl<K: Trace, V: Trace> Table<K, V> {
    #[inline(never)]
    fn trace_changes(&self, tracer: &mut Tracer) {
        let mut changes = self.changes.0.take().filter(|_| tracer.is_minor()).unwrap_or_default();
        changes.replaced.drain(..).for_each(|at| self.entries[at as usize].trace(tracer));
        self.entries[changes.traced..].trace(tracer);
        changes.traced = self.entries.len();
        self.changes.0.set(Some(changes));
    }
}

impl<K: Trace, V: Trace> Trace for Entry<K, V> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if self.is_live() {
            self.key.trace(tracer);
            self.value.trace(tracer);
        }
    }
}

/// Cloning the owner clones the values, unless the attribute is flagged `shared`.
#[allow(unsafe_code)]
// SAFETY: it traces each key and value.
unsafe impl<K: TableKey + Trace + Clone + 'static> Data for Table<K, Pmc> {
    fn trace(&self, tracer: &mut Tracer) {
        Trace::trace(self, tracer);
    }

    fn duplicate(&self, rt: &Runtime) -> Self {
        rt.heap.note_external(self.buffer_size());
        self.clone()
    }

    fn visit_owned(&mut self, visit: &mut dyn FnMut(&mut Pmc)) {
        self.values_mut().for_each(visit);
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        K::freeze(self, to)
    }

    #[inline]
    fn thaw(from: ImageSource) -> ImageResult<Self> {
        let mut table = Table::with_capacity(from.len());
        from.runtime().heap.note_external(table.buffer_size());
        K::thaw(&mut table, from).map(|()| table)
    }
}

#[cfg(test)]
mod tests {
    use super::{Table, TableKey};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    impl TableKey for u8 {
        /// Poor on purpose, so that keys collide.
        fn hash32(&self) -> u32 {
            u32::from(self / 2).wrapping_mul(0x9E37_79B9)
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        /// The model is a list of serial numbers and keys.
        #[test]
        fn agrees_with_a_list(steps in prop::collection::vec((0..8, 0..40_u8), 0..900)) {
            let (mut table, mut model) = (Table::default(), Vec::<(usize, u8)>::new());
            for (action, key) in steps {
                let known = model.iter().position(|entry| entry.1 == key);
                prop_assert_eq!(table.get(&key).is_some(), known.is_some());
                match action {
                    0..3 => {
                        model.extend(known.is_none().then_some((table.serials().end, key)));
                        table.insert(key, ());
                    }
                    7 if key < 4 => {
                        let expected = model.get(usize::from(key)).map(|entry| &entry.1);
                        prop_assert_eq!(table.nth_key(key.into()), expected);
                    }
                    _ => {
                        prop_assert_eq!(table.remove(&key), known.is_some());
                        model.retain(|entry| entry.1 != key);
                    }
                }
                let serials = table.serials().end * usize::from(key) / 40..table.serials().end;
                let within = model.iter().copied().filter(|entry| serials.contains(&entry.0));
                let plain = |(serial, &key, _): (usize, &u8, &())| (serial, key);
                prop_assert_eq!(table.first_in(serials.clone()).map(plain), within.clone().min());
                prop_assert_eq!(table.last_in(serials.clone()).map(plain), within.max());
            }
        }
    }
}
