//! [`Store`]: the one cell that holds a dictionary's entries.
//!
//! After the header come a key and a value for each entry, in order of insertion; a code for each;
//! the serial numbers that do not follow from the positions; and, in a large one, the index.

use crate::heap::{self, Heap, RawCell, record_header};
use crate::string::{Name, hash_word};
use crate::{Pmc, Str};
use std::cell::Cell;
use std::ptr::NonNull;

/// Up to this many entries are searched one by one, with no index.
const SMALL: usize = 8;
pub const MAX_CAPACITY: usize = 1 << 30;
/// The code of an entry that is a gap until the store is replaced.
const DELETED: u64 = 0;

#[repr(C)]
pub struct Header {
    /// Its count of references is twice the number of positions in use. The byte at [`INDEX_SHIFT`]
    /// is the logarithm of the length of the index, or 0 if there is none.
    record: Cell<usize>,
    len: Cell<u32>,
    capacity: u32,
    /// Every entry before this position is deleted.
    first: Cell<u32>,
    /// How many entries have their serial numbers listed.
    listed: u32,
    /// By how much the serial number of each later entry exceeds its position.
    skipped: usize,
}

const INDEX_SHIFT: usize = 16;
pub const LEN_OFFSET: usize = std::mem::offset_of!(Header, len);
pub const SKIPPED_OFFSET: usize = std::mem::offset_of!(Header, skipped);
const HEADER_WORDS: usize = size_of::<Header>() / size_of::<usize>();

#[repr(C)]
pub struct Entry {
    /// Null for an int that nothing has asked to see as a string.
    pub key: Cell<Str>,
    pub value: Cell<Pmc>,
}

/// It stays valid as a [`Pmc`] does.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Store(NonNull<Header>);

/// Where a name that is missing goes in the index, and what that place is to hold besides.
#[derive(Clone, Copy, Default)]
pub struct Vacancy {
    place: usize,
    tag: u32,
}

/// While it fits in the processor's cache, a sparser index saves more in collisions than it costs.
#[inline(always)]
fn index_len(capacity: usize) -> usize {
    if capacity <= SMALL {
        return 0;
    }
    let spread = if capacity <= 1024 { 8 } else { 4 };
    spread << (capacity - 1).ilog2()
}

impl Store {
    /// An empty one, whose first entries will have the `serials`, and the next one `next_serial`.
    /// `allocate` gives a cell of that many bytes.
    #[inline(always)]
    pub fn new(
        capacity: usize,
        serials: impl ExactSizeIterator<Item = usize>,
        next_serial: usize,
        allocate: impl FnOnce(usize) -> Option<RawCell>,
    ) -> Option<Store> {
        let (listed, places) = (serials.len(), index_len(capacity));
        if capacity > MAX_CAPACITY || listed > capacity {
            return None;
        }
        let words = HEADER_WORDS + 3 * capacity + listed + places / 2;
        let cell = NonNull::new(allocate(words * size_of::<usize>())?)?.cast::<Header>();
        // SAFETY: the cell is new, and has room for all its parts. Nothing reads an entry or a code
        // beyond the positions in use.
        unsafe {
            cell.write(Header {
                record: Cell::new(
                    record_header(HEADER_WORDS as u8, 0)
                        | (places.max(1).ilog2() as usize) << INDEX_SHIFT,
                ),
                len: Cell::new(0),
                capacity: capacity as u32,
                first: Cell::new(0),
                listed: listed as u32,
                skipped: next_serial - listed,
            });
            let store = Store(cell);
            let list = store.word(3 * capacity);
            (0..listed).zip(serials).for_each(|(at, serial)| list.add(at).write(serial));
            if places > 0 && !heap::is_zeroed(store.raw()) {
                list.add(listed).write_bytes(0, places / 2);
            }
            Some(store)
        }
    }

    /// A copy that has `values` instead of its own, if it has that many entries and no gaps or room.
    #[inline(always)]
    pub fn copy_with(self, heap: &Heap, values: &[Pmc]) -> Option<Store> {
        let len = values.len();
        if self.len() != len || self.capacity() != len || self.header().listed != 0 {
            return None;
        }
        let copy = self.copy(heap)?;
        copy.entries().iter().zip(values).for_each(|(entry, &value)| entry.value.set(value));
        Some(copy)
    }

    /// A copy of the whole cell, which takes no hashing.
    #[inline(always)]
    pub fn copy(self, heap: &Heap) -> Option<Store> {
        let listed = self.header().listed as usize;
        let words = HEADER_WORDS + 3 * self.capacity() + listed + index_len(self.capacity()) / 2;
        let copy = Store(NonNull::new(heap.try_alloc(words * size_of::<usize>())?)?.cast());
        // SAFETY: both cells have that many words.
        unsafe { copy.raw().copy_from_nonoverlapping(self.raw(), words) };
        Some(copy)
    }

    #[inline(always)]
    pub fn raw(self) -> RawCell {
        self.0.as_ptr().cast()
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: a store is a live cell.
        unsafe { self.0.as_ref() }
    }

    pub fn heap(&self) -> &Heap {
        // SAFETY: a store is a live cell.
        unsafe { heap::heap_of(self.raw()) }
    }

    #[inline(always)]
    fn word(self, index: usize) -> *mut usize {
        self.raw().wrapping_add(HEADER_WORDS + index)
    }

    /// How many entries it has, gaps aside.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().len.get() as usize
    }

    /// How many positions are in use, gaps included.
    #[inline(always)]
    pub fn used(self) -> usize {
        self.header().record.get() >> 33
    }

    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.header().capacity as usize
    }

    /// The position of the first entry.
    #[inline(always)]
    pub fn first(self) -> usize {
        self.header().first.get() as usize
    }

    #[inline(always)]
    pub fn entries(&self) -> &[Entry] {
        // SAFETY: the positions in use are filled.
        unsafe { std::slice::from_raw_parts(self.word(0).cast(), self.used()) }
    }

    #[inline(always)]
    fn codes(&self) -> &[Cell<u64>] {
        // SAFETY: the positions in use are filled.
        unsafe { std::slice::from_raw_parts(self.word(2 * self.capacity()).cast(), self.used()) }
    }

    #[inline(always)]
    pub fn listed_serials(&self) -> &[usize] {
        let (start, listed) = (self.word(3 * self.capacity()), self.header().listed as usize);
        // SAFETY: `new` has written them, and they never change.
        unsafe { std::slice::from_raw_parts(start, listed) }
    }

    #[inline(always)]
    fn index_bits(self) -> u8 {
        (self.header().record.get() >> INDEX_SHIFT) as u8 % 64
    }

    /// A place is 0 if it is free. Otherwise its low bits are a position plus one, and the others
    /// are those of the hash.
    #[inline(always)]
    fn index(&self) -> &[Cell<u32>] {
        let len = if self.index_bits() == 0 { 0 } else { 1 << self.index_bits() };
        let start = self.word(3 * self.capacity() + self.header().listed as usize);
        // SAFETY: `new` has cleared it.
        unsafe { std::slice::from_raw_parts(start.cast(), len) }
    }

    /// The serial number of the entry at a position, or of the next to come.
    #[inline(always)]
    pub fn serial(self, at: usize) -> usize {
        self.listed_serials().get(at).copied().unwrap_or(at + self.header().skipped)
    }

    /// The first position whose serial number is at least `serial`.
    #[inline(always)]
    pub fn seek(self, serial: usize) -> usize {
        let listed = self.listed_serials();
        match serial.checked_sub(self.header().skipped) {
            Some(at) if at >= listed.len() => at.min(self.used()),
            _ => listed.partition_point(|&other| other < serial),
        }
    }

    /// The name at a position, unless that is a gap.
    #[inline(always)]
    pub fn name(self, at: usize) -> Option<Name> {
        let (code, text) = (self.codes().get(at)?.get(), self.entries()[at].key.get());
        if code == DELETED { None } else { Some(Name { code, text }) }
    }

    /// The position of a name.
    #[inline(always)]
    pub fn find(self, name: Name) -> Result<usize, Vacancy> {
        let has_text = |at: usize| {
            name.is_exact()
                || self.entries()[at].key.get().is_same(name.text)
                || self.has_key(at, name.text)
        };
        if self.index_bits() == 0 {
            let is_found =
                |(at, code): (usize, &Cell<u64>)| code.get() == name.code && has_text(at);
            return self.codes().iter().enumerate().position(is_found).ok_or(Vacancy::default());
        }
        let (index, mut vacancy) = (self.index(), self.home(name.code));
        let (mask, mut reusable) = (index.len() - 1, None);
        loop {
            let held = index[vacancy.place & mask].get();
            if held == 0 {
                return Err(reusable.unwrap_or(vacancy));
            }
            let at = (held ^ vacancy.tag).wrapping_sub(1) as usize;
            match self.codes().get(at).map(Cell::get) {
                Some(code) if code == name.code && has_text(at) => return Ok(at),
                // Without this, a key that comes and goes would leave a longer trail each time.
                Some(DELETED) => reusable = Some(vacancy),
                _ => {}
            }
            vacancy.place += 1;
        }
    }

    #[inline(never)]
    fn has_key(self, at: usize, text: Str) -> bool {
        self.entries()[at].key.get() == text
    }

    /// Starts to fetch the part of the index that [`Store::find`] will want.
    #[inline(always)]
    pub fn prefetch(self, name: Name) {
        heap::prefetch(self.index().as_ptr().wrapping_add(self.home(name.code).place));
    }

    /// Where the search for a code starts.
    #[inline(always)]
    fn home(self, code: u64) -> Vacancy {
        let (hash, mask) = (hash_word(code), self.index().len().wrapping_sub(1));
        Vacancy { place: hash as usize & mask, tag: (hash >> 32) as u32 & !(mask as u32) }
    }

    /// Adds a name that it lacks, with no barrier. Returns false if there is no room.
    #[inline(always)]
    pub fn append(self, name: Name, value: Pmc, vacancy: Option<Vacancy>) -> bool {
        let (at, header) = (self.used(), self.header());
        if at == self.capacity() {
            return false;
        }
        // SAFETY: the position is within the capacity.
        unsafe {
            self.word(2 * at).cast::<Str>().write(name.text);
            self.word(2 * at + 1).cast::<Pmc>().write(value);
            self.word(2 * self.capacity() + at).cast::<u64>().write(name.code);
        }
        header.record.set(header.record.get() + (2 << 32));
        header.len.set(header.len.get() + 1);
        if self.index_bits() > 0 {
            let (index, mask) = (self.index(), self.index().len() - 1);
            let Vacancy { place, tag } = vacancy.unwrap_or_else(|| {
                let mut free = self.home(name.code);
                while index[free.place & mask].get() != 0 {
                    free.place += 1;
                }
                free
            });
            index[place & mask].set(tag | (at as u32 + 1));
        }
        true
    }

    /// Call after storing a reference in the entry at a position.
    #[inline(always)]
    pub fn write_barrier(self, at: usize) {
        let entry = std::ptr::from_ref(&self.entries()[at]);
        // SAFETY: the entry's two words are among the record's references.
        unsafe { heap::write_barrier_for_slots(self.raw(), entry.cast(), 2) }
    }

    /// Turns the entry at a position into a gap.
    #[inline]
    pub fn delete(self, at: usize) {
        let (header, entry) = (self.header(), &self.entries()[at]);
        entry.key.set(Str::NULL);
        entry.value.set(Pmc::NULL);
        self.codes()[at].set(DELETED);
        header.len.set(header.len.get() - 1);
        while self.codes().get(self.first()).is_some_and(|code| code.get() == DELETED) {
            header.first.set(header.first.get() + 1);
        }
    }
}
