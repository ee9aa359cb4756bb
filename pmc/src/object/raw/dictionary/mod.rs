//! [`Dictionary`]: the table from strings to PMCs inside a Hash.

mod store;

use super::FieldType;
use super::pointer::{PointerField, PointerOps};
use crate::class::Attribute;
use crate::heap::{self, Heap, RawCell, Tracer, out_of_memory};
use crate::image::{Fault, ImageResult, ImageSink, ImageSource};
use crate::string::Name;
use crate::{ErrorKind, Pmc, Res, Runtime, Str, Value};
use std::cell::Cell;
use std::ops::Range;
use store::{Entry, Header, Store};

const SMALLEST_CAPACITY: usize = 4;

/// A hash table that iterates in insertion order, and deletes in O(1). It is one cell of the heap,
/// made on first use, so it needs no finalisation.
///
/// Each entry has a serial number, which rises in order of insertion. An iterator holds those
/// rather than positions, so it stays right however the table changes.
#[repr(transparent)]
pub struct Dictionary(Cell<Option<Store>>);

impl Dictionary {
    /// For a host that reads the cell directly: the byte offset of a 32-bit count of the words that
    /// the entries take. An entry that was deleted has a null key.
    pub const WORDS_OFFSET: usize = if cfg!(target_endian = "little") { 4 } else { 0 };
    /// That of a 32-bit count of the entries, gaps aside.
    pub const LEN_OFFSET: usize = store::LEN_OFFSET;
    /// That of a word which is 0 if each serial number is a position.
    pub const SKIPPED_OFFSET: usize = store::SKIPPED_OFFSET;
    pub const ENTRIES_OFFSET: usize = size_of::<Header>();
    pub const ENTRY_SIZE: usize = size_of::<Entry>();
    /// Within an entry, which starts with its key.
    pub const VALUE_OFFSET: usize = std::mem::offset_of!(Entry, value);

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.get().map_or(0, Store::len)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn find(&self, name: Name) -> Option<(Store, usize)> {
        let store = self.0.get()?;
        Some((store, store.find(name).ok()?))
    }

    #[inline(always)]
    pub fn get(&self, name: impl Into<Name>) -> Option<Pmc> {
        let (store, at) = self.find(name.into())?;
        Some(store.entries()[at].value.get())
    }

    /// The address of a name's entry, or 0.
    #[inline(always)]
    pub fn address(&self, name: Name) -> usize {
        self.find(name).map_or(0, |(store, at)| std::ptr::from_ref(&store.entries()[at]) as usize)
    }

    /// The position of a name's entry, and the very string that is its key. That may be null.
    pub fn position(&self, name: Name) -> Option<(usize, Str)> {
        self.find(name).map(|(store, at)| (at, store.entries()[at].key.get()))
    }

    /// It is an error if the table cannot grow.
    #[inline(always)]
    pub fn insert(&self, rt: &Runtime, name: impl Into<Name>, value: Pmc) -> Res<()> {
        let name = name.into();
        if let Some(store) = self.0.get() {
            let at = match store.find(name) {
                Ok(at) => {
                    store.entries()[at].value.set(value);
                    at
                }
                Err(vacancy) if store.append(name, value, Some(vacancy)) => store.used() - 1,
                Err(_) => return self.grow_and_append(rt, name, value),
            };
            store.write_barrier(at);
            return Ok(());
        }
        self.grow_and_append(rt, name, value)
    }

    /// The address of a name's entry, which is added with a null value if it is missing. The caller
    /// stores the value, and runs the barrier for that slot. `None` if the table cannot grow.
    #[inline(always)]
    pub fn claim(&self, rt: &Runtime, name: Name) -> Option<usize> {
        let address = |store: Store, at: usize| std::ptr::from_ref(&store.entries()[at]) as usize;
        if let Some(store) = self.0.get() {
            match store.find(name) {
                Ok(at) => return Some(address(store, at)),
                Err(vacancy) if store.append(name, Pmc::NULL, Some(vacancy)) => {
                    store.write_barrier(store.used() - 1);
                    return Some(address(store, store.used() - 1));
                }
                Err(_) => {}
            }
        }
        self.grow_and_append(rt, name, Pmc::NULL).ok()?;
        self.0.get().map(|store| address(store, store.used() - 1))
    }

    #[inline(never)]
    fn grow_and_append(&self, rt: &Runtime, name: Name, value: Pmc) -> Res<()> {
        if self.0.get().is_none()
            && let Some(first) =
                Store::new(SMALLEST_CAPACITY, 0..0, 0, |it| Some(rt.heap.alloc(it)))
        {
            // With the sizes known, this is a few stores.
            first.append(name, value, None);
            self.adopt(first);
            return Ok(());
        }
        self.move_and_append(rt, name, value)
    }

    #[inline(never)]
    fn move_and_append(&self, rt: &Runtime, name: Name, value: Pmc) -> Res<()> {
        let capacity = (2 * self.len()).next_power_of_two().max(SMALLEST_CAPACITY);
        self.move_to_new_store(rt, capacity)?.append(name, value, None);
        Ok(())
    }

    /// For a table of modest size: if the system refuses to let it grow, the process ends.
    pub fn put(&self, rt: &Runtime, name: Str, value: Pmc) {
        self.insert(rt, name, value).unwrap_or_else(|_| out_of_memory());
    }

    /// Inserts each entry of `other`, with the code that it has there.
    pub fn extend(&self, rt: &Runtime, other: &Dictionary) -> Res<()> {
        let Some(store) = other.0.get() else { return Ok(()) };
        self.reserve(rt, store.len().saturating_sub(self.len()))?;
        for at in store.first()..store.used() {
            if let Some(name) = store.name(at) {
                self.insert(rt, name, store.entries()[at].value.get())?;
            }
        }
        Ok(())
    }

    /// Replaces its entries with those of `other`.
    #[inline]
    pub fn become_copy(&self, rt: &Runtime, other: &Dictionary) {
        let Some(store) = other.0.get() else { return self.clear() };
        let capacity = store.len().max(SMALLEST_CAPACITY);
        let is_tight = store.len() == store.used() && store.capacity() <= 2 * capacity;
        let copy = if is_tight { store.copy(&rt.heap) } else { None };
        self.adopt(copy.unwrap_or_else(|| compacted_in(&rt.heap, store, capacity)));
    }

    /// Replaces each value with what `replace` makes of its entry. That must not run PIR.
    #[inline]
    pub fn map_values(&self, mut replace: impl FnMut(Name, Pmc) -> Pmc) {
        let Some(store) = self.0.get() else { return };
        for (at, entry) in store.entries().iter().enumerate() {
            if let Some(name) = store.name(at) {
                entry.value.set(replace(name, entry.value.get()));
                store.write_barrier(at);
            }
        }
    }

    /// Makes room for this many more entries.
    #[inline]
    pub fn reserve(&self, rt: &Runtime, more: usize) -> Res<()> {
        if more > self.0.get().map_or(0, |store| store.capacity() - store.used()) {
            self.move_to_new_store(rt, self.len() + more.max(self.len()))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn move_to_new_store(&self, rt: &Runtime, capacity: usize) -> Res<Store> {
        let store = compacted(self.0.get(), capacity, |bytes| rt.heap.try_alloc(bytes))
            .ok_or_else(|| rt.error(ErrorKind::AllocationError, "hash too large"))?;
        self.adopt(store);
        Ok(store)
    }

    #[inline(always)]
    fn adopt(&self, store: Store) {
        self.0.set(Some(store));
        // SAFETY: a field is always part of a cell.
        unsafe { heap::write_barrier_at(self) }
    }

    #[cold]
    fn close_gaps(&self, store: Store) -> Store {
        let store = compacted_in(store.heap(), store, 2 * store.len() + SMALLEST_CAPACITY);
        self.adopt(store);
        store
    }

    /// Returns whether the name was there.
    #[inline]
    pub fn remove(&self, name: impl Into<Name>) -> bool {
        let Some((store, at)) = self.find(name.into()) else { return false };
        store.delete(at);
        if store.used() > 8 * (store.len() + 8) {
            self.close_gaps(store);
        }
        true
    }

    pub fn clear(&self) {
        self.0.set(None);
    }

    /// A range that has the serial numbers of all the entries, and of none that come later.
    #[inline]
    pub fn serials(&self) -> Range<usize> {
        0..self.0.get().map_or(0, |store| store.serial(store.used()))
    }

    /// The positions of the entries among `serials`.
    #[inline(always)]
    fn among(store: Store, serials: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        let positions = store.seek(serials.start).max(store.first())..store.seek(serials.end);
        positions.filter(move |&at| store.name(at).is_some())
    }

    #[inline(always)]
    fn first_among(store: Store, serials: Range<usize>) -> Option<usize> {
        #[inline(never)]
        fn search(store: Store, serials: Range<usize>) -> Option<usize> {
            Dictionary::among(store, serials).next()
        }
        // Until something is deleted, a serial number is a position.
        if store.serial(store.used()) != store.len() {
            return search(store, serials);
        }
        if serials.start < serials.end.min(store.len()) { Some(serials.start) } else { None }
    }

    /// How many entries have a lower serial number: what that number becomes in a thawed table.
    pub fn rank(&self, serial: usize) -> usize {
        match self.0.get() {
            Some(store) if store.len() == store.used() => store.seek(serial),
            Some(store) => Self::among(store, 0..serial).count(),
            None => 0,
        }
    }

    #[inline(always)]
    pub fn has_any_in(&self, serials: Range<usize>) -> bool {
        self.0.get().is_some_and(|store| Self::first_among(store, serials).is_some())
    }

    /// The first entry among `serials`, with its own serial number.
    #[inline(always)]
    pub fn first_in(&self, serials: Range<usize>) -> Option<(usize, Str, Pmc)> {
        let store = self.0.get()?;
        Self::first_among(store, serials).map(|at| view(store, at))
    }

    /// The last entry among `serials`, with its own serial number.
    pub fn last_in(&self, serials: Range<usize>) -> Option<(usize, Str, Pmc)> {
        let store = self.0.get()?;
        Self::among(store, serials).next_back().map(|at| view(store, at))
    }

    /// The key that has `count` others before it. It is O(1) unless there are gaps to close.
    pub fn nth_key(&self, count: usize) -> Option<Str> {
        let mut store = self.0.get().filter(|store| count < store.len())?;
        if store.first() + store.len() < store.used() {
            store = self.close_gaps(store);
        }
        Some(key_at(store, store.first() + count))
    }

    /// Calls `read` with its entries, unless they have gaps. The key of an int may be null.
    /// `read` must not run PIR.
    #[inline(always)]
    pub(crate) fn with_entries<R>(&self, read: impl FnOnce(&[Entry]) -> Option<R>) -> Option<R> {
        read(self.0.get().filter(|store| store.len() == store.used())?.entries())
    }

    /// Replaces its entries with the keys of `model` and `values`. That takes no hashing, but needs a
    /// model of that length with no room to spare. Returns false if it has done nothing.
    #[inline(always)]
    pub(crate) fn fill_like(&self, rt: &Runtime, model: &Dictionary, values: &[Pmc]) -> bool {
        let copy = model.0.get().and_then(|model| model.copy_with(&rt.heap, values));
        copy.map(|store| self.adopt(store)).is_some()
    }

    /// The loop's body must not run PIR.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Str, Pmc)> + use<> {
        let store = self.0.get();
        (0..store.map_or(0, Store::used)).filter_map(move |at| {
            let store = store.filter(|store| store.name(at).is_some())?;
            Some((key_at(store, at), store.entries()[at].value.get()))
        })
    }
}

#[inline(always)]
fn view(store: Store, at: usize) -> (usize, Str, Pmc) {
    (store.serial(at), key_at(store, at), store.entries()[at].value.get())
}

#[inline(always)]
fn key_at(store: Store, at: usize) -> Str {
    #[inline(never)]
    fn spell(store: Store, at: usize) -> Str {
        let Some(int) = store.name(at).and_then(Name::int) else { return Str::NULL };
        let key = Str::decimal(store.heap(), int);
        store.entries()[at].key.set(key);
        store.write_barrier(at);
        key
    }
    let key = store.entries()[at].key.get();
    if key.is_null() { spell(store, at) } else { key }
}

/// A new store with the entries of `old`, and no gaps.
#[inline(always)]
fn compacted(
    old: Option<Store>,
    capacity: usize,
    allocate: impl FnOnce(usize) -> Option<RawCell>,
) -> Option<Store> {
    let Some(old) = old else { return Store::new(capacity, 0..0, 0, allocate) };
    let names = (old.first()..old.used()).filter_map(|at| Some((at, old.name(at)?)));
    let new = if old.len() == old.used() {
        let listed = old.listed_serials();
        Store::new(capacity, listed.iter().copied(), old.serial(listed.len()), allocate)?
    } else {
        let mut serials = names.clone().map(|(at, _)| old.serial(at));
        let serials = (0..old.len()).map(|_| serials.next().unwrap_or_default());
        Store::new(capacity, serials, old.serial(old.used()), allocate)?
    };
    for (at, name) in names {
        new.append(name, old.entries()[at].value.get(), None);
    }
    Some(new)
}

fn compacted_in(heap: &Heap, old: Store, capacity: usize) -> Store {
    compacted(Some(old), capacity, |bytes| Some(heap.alloc(bytes)))
        .unwrap_or_else(|| out_of_memory())
}

/// Cloning the owner clones the values, unless the attribute is flagged `shared`.
impl PointerField for Dictionary {
    const MAY_OWN_OBJECTS: bool = true;

    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: the store is a cell.
        unsafe { tracer.mark(self.0.get().map_or(std::ptr::null_mut(), Store::raw)) }
    }

    fn duplicate(&self, rt: &Runtime, into: &Self) {
        into.become_copy(rt, self);
    }

    fn visit_owned(&self, visit: &mut dyn FnMut(&mut Pmc)) {
        self.map_values(|_, mut value| {
            visit(&mut value);
            value
        });
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        to.string_map(self.len(), self.iter().map(|(key, value)| (key, value.into())))
    }

    fn thaw(&self, from: ImageSource) -> ImageResult<()> {
        let (rt, len) = (from.runtime(), from.len());
        if len == 0 {
            return from.string_map(|_, _| Ok(()));
        }
        let store = Store::new(len, 0..0, 0, |bytes| rt.heap.try_alloc(bytes))
            .ok_or_else(|| Fault::new("hash too large"))?;
        self.adopt(store);
        let add = |entry: Option<(Name, Pmc)>| {
            let Some((name, value)) = entry else { return Ok(()) };
            let vacancy = store.find(name).err();
            vacancy.ok_or_else(|| Fault::damaged("a hash has a key twice"))?;
            store.append(name, value, vacancy);
            Ok(())
        };
        // Each entry waits a few turns, while its place in the index is fetched.
        const TURNS: usize = 8;
        let (mut waiting, mut turn) = ([None; TURNS], 0);
        from.string_map(|key, value| {
            let (name, Value::Pmc(value)) = (key.into(), value) else {
                return Err(Fault::misfit());
            };
            store.prefetch(name);
            turn += 1;
            add(waiting[turn % TURNS].replace((name, value)))
        })?;
        (1..=TURNS).try_for_each(|later| add(waiting[(turn + later) % TURNS]))
    }
}

// SAFETY: one pointer slot, null at first.
unsafe impl FieldType for Dictionary {
    fn describe(_: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        into.push(attribute.into_pointer(PointerOps::of::<Self>()));
    }
}
