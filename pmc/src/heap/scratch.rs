//! [`Scratch`]: a vector for the large buffers of one operation.
//!
//! Fresh memory from an allocator comes in small pages, whose faults cost eight times what huge
//! pages do, and more than most work on the contents. So past a small size a `Scratch` has a mapping
//! of its own, in huge pages while those are quick. That grows with no copy, and can become a cell of the heap.

use super::block::{CHUNK_SIZE, FIRST_CELL};
use super::spaces::LARGEST_IN_CHUNK;
use super::system::{Mapping, prefer_huge_pages};
use super::{Heap, READ_SLACK, RawCell, huge_pages, out_of_memory};
use std::ops::{Deref, DerefMut};
use std::ptr::{NonNull, with_exposed_provenance_mut};

const FIRST_BYTES: usize = 1 << 10;
/// Touching this much in small pages costs about a quarter of what one huge page does.
const MOST_ALLOCATED: usize = 64 << 10;
/// The bytes that a cell made of a `Scratch` has ahead of the items.
pub(crate) const CELL_HEAD: usize = 64;
/// Where the items start in a mapping.
const LEAD: usize = FIRST_CELL + CELL_HEAD;

pub(crate) struct Scratch<T: Copy> {
    first: NonNull<T>,
    len: usize,
    capacity: usize,
    /// The items are in the spare capacity of this, until there is a mapping.
    allocated: Vec<T>,
    mapping: Option<Mapping>,
}

impl<T: Copy> Default for Scratch<T> {
    fn default() -> Self {
        let first = NonNull::dangling();
        Scratch { first, len: 0, capacity: 0, allocated: Vec::new(), mapping: None }
    }
}

impl<T: Copy> Deref for Scratch<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` items have been written.
        unsafe { NonNull::slice_from_raw_parts(self.first, self.len).as_ref() }
    }
}

impl<T: Copy> DerefMut for Scratch<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { NonNull::slice_from_raw_parts(self.first, self.len).as_mut() }
    }
}

impl<T: Copy> Scratch<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let len = self.len;
        if len == self.capacity {
            self.reserve(1);
        }
        // SAFETY: there is room.
        unsafe { self.first.add(len).write(item) };
        self.len = len + 1;
    }

    #[inline(always)]
    pub fn extend_from_slice(&mut self, items: &[T]) {
        if self.capacity - self.len < items.len() {
            self.reserve(items.len());
        }
        // SAFETY: there is room, and `items` is not borrowed from here.
        unsafe {
            self.first.add(self.len).as_ptr().copy_from_nonoverlapping(items.as_ptr(), items.len());
        }
        self.len += items.len();
    }

    /// Appends `count` copies of `item`, and gives them.
    #[inline]
    pub fn extend_with(&mut self, count: usize, item: T) -> &mut [T] {
        let start = self.len;
        if self.capacity - start < count {
            self.reserve(count);
        }
        for at in start..start + count {
            // SAFETY: there is room.
            unsafe { self.first.add(at).write(item) };
        }
        self.len += count;
        &mut self[start..]
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[cold]
    #[inline(never)]
    fn reserve(&mut self, more: usize) {
        self.try_reserve(more).unwrap_or_else(|| out_of_memory());
    }

    /// Makes room for `more` items, unless the system refuses.
    #[inline]
    pub fn try_reserve(&mut self, more: usize) -> Option<()> {
        if self.capacity - self.len >= more { Some(()) } else { self.grow(more) }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Option<()> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= CELL_HEAD) };
        let needed = self.len.checked_add(more)?.checked_mul(size_of::<T>())?;
        let present = self.capacity * size_of::<T>();
        if needed <= MOST_ALLOCATED {
            let bytes = (present * 8).clamp(FIRST_BYTES, MOST_ALLOCATED).max(needed);
            let mut larger = Vec::with_capacity(bytes / size_of::<T>());
            larger.extend_from_slice(self);
            (self.first, self.capacity) = (NonNull::new(larger.as_mut_ptr())?, larger.capacity());
            self.allocated = larger;
            return Some(());
        }
        let len = needed.max(present * 2).checked_add(LEAD + READ_SLACK)?;
        let len = len.checked_next_multiple_of(CHUNK_SIZE)?;
        let items_of = |mapping: &Mapping| with_exposed_provenance_mut::<T>(mapping.start() + LEAD);
        if let Some(mapping) = &mut self.mapping {
            let used = mapping.len();
            mapping.grow(len, CHUNK_SIZE)?;
            huge_pages::filling(|| huge_pages::choose_for(mapping, used));
        } else {
            let mapping = Mapping::new(len, CHUNK_SIZE)?;
            huge_pages::filling(|| huge_pages::choose_for(&mapping, 0));
            // SAFETY: the mapping is new, and has room for the items.
            unsafe { items_of(&mapping).copy_from_nonoverlapping(self.first.as_ptr(), self.len) };
            (self.mapping, self.allocated) = (Some(mapping), Vec::new());
        }
        self.first = NonNull::new(items_of(self.mapping.as_ref()?))?;
        self.capacity = (len - LEAD - READ_SLACK) / size_of::<T>();
        Some(())
    }

    /// A copy, which is in huge pages too if it is large.
    pub fn to_vec(&self) -> Vec<T> {
        let mut copy = Vec::with_capacity(self.len);
        if !huge_pages::are_slow() {
            prefer_huge_pages(copy.spare_capacity_mut(), CHUNK_SIZE);
        }
        copy.extend_from_slice(self);
        copy
    }

    /// If it is large enough to be a huge cell, gives its memory to `heap` as one and is left empty.
    /// The items start [`CELL_HEAD`] bytes in. The caller must give the cell a header at once.
    pub fn take_as_cell(&mut self, heap: &Heap) -> Option<RawCell> {
        let bytes = CELL_HEAD + size_of_val(&**self);
        let mapping = self.mapping.take_if(|_| bytes > LARGEST_IN_CHUNK)?;
        *self = Scratch::default();
        let block = heap.blocks.borrow_mut().adopt_huge(heap, mapping, bytes);
        heap.note_allocated(block.size());
        Some(block.start().cast())
    }
}
