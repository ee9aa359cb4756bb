//! [`Table`]: a hash table that iterates in insertion order and deletes in O(1).

use crate::heap::{Trace, Tracer};
use crate::{Data, Runtime, Str};
use hashbrown::HashTable;

/// Up to this many entries are searched one by one, with no index to build.
const SMALL: usize = 8;

pub trait TableKey: PartialEq {
    fn hash32(&self) -> u32;
}

impl TableKey for Str {
    #[inline(always)]
    fn hash32(&self) -> u32 {
        self.hash_code()
    }
}

#[derive(Clone)]
struct Entry<K, V> {
    hash: u32,
    /// Deleting leaves a gap, so that positions hold still for an iterator.
    live: bool,
    key: K,
    value: V,
}

#[derive(Clone)]
pub struct Table<K, V> {
    entries: Vec<Entry<K, V>>,
    /// Positions in `entries`, once there are more than [`SMALL`].
    index: HashTable<u32>,
    len: usize,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { entries: Vec::new(), index: HashTable::new(), len: 0 }
    }
}

/// hashbrown takes its tag from the top bits and its bucket from the bottom ones.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl<K: TableKey, V> Table<K, V> {
    pub fn with_capacity(capacity: usize) -> Self {
        let index = HashTable::with_capacity(if capacity > SMALL { capacity } else { 0 });
        Table { entries: Vec::with_capacity(capacity), index, len: 0 }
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
        let matches = |entry: &Entry<K, V>| entry.hash == hash && entry.live && entry.key == *key;
        if self.entries.len() <= SMALL {
            return self.entries.iter().position(matches);
        }
        self.index
            .find(widen(hash), |&at| matches(&self.entries[at as usize]))
            .map(|&at| at as usize)
    }

    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.position(key, key.hash32()).map(|at| &self.entries[at].value)
    }

    /// Returns the value that it replaces.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let hash = key.hash32();
        match self.position(&key, hash) {
            Some(at) => Some(std::mem::replace(&mut self.entries[at].value, value)),
            None => {
                self.append(Entry { hash, live: true, key, value });
                None
            }
        }
    }

    fn append(&mut self, entry: Entry<K, V>) {
        let mut indexed = if self.entries.len() > SMALL { self.entries.len() } else { 0 };
        if self.entries.len() == self.entries.capacity() && self.len * 2 < self.entries.len() {
            self.entries.retain(|entry| entry.live);
            self.index.clear();
            indexed = 0;
        }
        self.entries.push(entry);
        self.len += 1;
        if self.entries.len() > SMALL {
            let hash_at = |&at: &u32| widen(self.entries[at as usize].hash);
            for at in (indexed as u32..self.entries.len() as u32)
                .filter(|&at| self.entries[at as usize].live)
            {
                self.index.insert_unique(hash_at(&at), at, hash_at);
            }
        }
    }

    /// Returns whether the key was there.
    pub fn remove(&mut self, key: &K) -> bool {
        let hash = key.hash32();
        let Some(at) = self.position(key, hash) else { return false };
        if let Ok(indexed) = self.index.find_entry(widen(hash), |&other| other as usize == at) {
            indexed.remove();
        }
        self.entries[at].live = false;
        self.len -= 1;
        true
    }

    pub fn set_or_remove(&mut self, key: K, value: Option<V>) {
        match value {
            Some(value) => drop(self.insert(key, value)),
            None => drop(self.remove(&key)),
        }
    }

    /// The first entry at or after `position`, with its own position.
    /// Positions change only when a key is added.
    pub fn entry_from(&self, position: usize) -> Option<(usize, &K, &V)> {
        let (entry, at) =
            self.entries.get(position..)?.iter().zip(position..).find(|(entry, _)| entry.live)?;
        Some((at, &entry.key, &entry.value))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.entries.iter().filter(|entry| entry.live).map(|entry| (&entry.key, &entry.value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries.iter_mut().filter(|entry| entry.live).map(|entry| &mut entry.value)
    }
}

impl<K: TableKey + Trace, V: Trace> Trace for Table<K, V> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(self.buffer_size());
        for (key, value) in self.iter() {
            key.trace(tracer);
            value.trace(tracer);
        }
    }
}

/// Cloning the owner clones the values, unless the attribute is flagged `shared`.
impl<K: TableKey + Trace + Clone + 'static> Data for Table<K, crate::Pmc> {
    fn trace(&self, tracer: &mut Tracer) {
        Trace::trace(self, tracer);
    }

    fn duplicate(&self, rt: &Runtime) -> Self {
        rt.heap.note_external(self.buffer_size());
        self.clone()
    }

    fn visit_owned(&mut self, visit: &mut dyn FnMut(&mut crate::Pmc)) {
        self.values_mut().for_each(visit);
    }
}
