//! [`Rooted`]: the vector for references that native code holds while PIR may run.
//!
//! The collector scans the native stack but not the native heap, so it cannot see into a `Vec`.
//! Every `Rooted` that has a buffer on the native heap is in a list that it does read.

use super::{Heap, RawCell, Trace, Tracer};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::ptr::{NonNull, null};
use std::sync::atomic::{AtomicBool, Ordering};

/// A vector that keeps its items alive.
///
/// The first `INLINE` items take no allocation. The collector finds those on the stack, so one
/// with inline room belongs in a local variable. The default has none: it can be kept anywhere, and
/// keeps its items until it is dropped even if they are never read again.
pub struct Rooted<T: Trace + Copy, const INLINE: usize = 0> {
    /// Holds all the items, if there is one.
    buffer: Option<NonNull<Buffer<T>>>,
    inline_len: usize,
    inline: [MaybeUninit<T>; INLINE],
}

#[repr(C)]
struct Buffer<T> {
    link: Link,
    items: Vec<T>,
}

/// A place in this thread's list of buffers.
struct Link {
    newer: Cell<*const Link>,
    older: Cell<*const Link>,
    /// Takes the address of the buffer that starts with this link.
    list_cells: unsafe fn(*const Link, Vec<RawCell>) -> Vec<RawCell>,
}

thread_local! {
    static NEWEST: Cell<*const Link> = const { Cell::new(null()) };
}

/// Cleared by torture mode, so that small tests take the path that long lists do.
static HAS_INLINE_ROOM: AtomicBool = AtomicBool::new(true);

pub(super) fn take_away_inline_room() {
    HAS_INLINE_ROOM.store(false, Ordering::Relaxed);
}

/// The cells of `heap` that this thread's buffers refer to.
pub(super) fn cells_of(heap: &Heap) -> Vec<RawCell> {
    let (mut cells, mut link) = (Vec::new(), NEWEST.get());
    // SAFETY: a buffer is in the list exactly while it exists, and what it holds is alive.
    unsafe {
        while !link.is_null() {
            cells = ((*link).list_cells)(link, cells);
            link = (*link).older.get();
        }
        cells.retain(|&cell| std::ptr::eq(super::heap_of(cell), heap));
    }
    cells
}

impl<T: Trace> Buffer<T> {
    fn register(items: Vec<T>) -> NonNull<Buffer<T>> {
        let link = Link {
            newer: Cell::new(null()),
            older: Cell::new(NEWEST.get()),
            // SAFETY: the caller passes the address of this buffer.
            list_cells: |link, into| Tracer::list(unsafe { &*(*link.cast::<Self>()).items }, into),
        };
        let buffer = NonNull::from(Box::leak(Box::new(Buffer { link, items })));
        let link = buffer.as_ptr().cast_const().cast();
        // SAFETY: the list holds only buffers that exist.
        if let Some(older) = unsafe { NEWEST.replace(link).as_ref() } {
            older.newer.set(link);
        }
        buffer
    }

    /// # Safety
    /// It came from [`Buffer::register`] on this thread, and is not used again.
    #[inline(never)]
    unsafe fn release(buffer: NonNull<Buffer<T>>) {
        // SAFETY: as for the caller; its neighbours in the list exist.
        unsafe {
            let Link { newer, older, .. } = &Box::from_raw(buffer.as_ptr()).link;
            match newer.get().as_ref() {
                Some(newer) => newer.older.set(older.get()),
                None => NEWEST.set(older.get()),
            }
            if let Some(older) = older.get().as_ref() {
                older.newer.set(newer.get());
            }
        }
    }
}

impl<T: Trace + Copy, const INLINE: usize> Rooted<T, INLINE> {
    #[inline(always)]
    pub const fn new() -> Self {
        // A struct literal would be a constant, which is stored whole, inline room and all.
        let mut rooted = MaybeUninit::<Self>::uninit();
        // SAFETY: the one other field needs no initialising.
        unsafe {
            (&raw mut (*rooted.as_mut_ptr()).buffer).write(None);
            (&raw mut (*rooted.as_mut_ptr()).inline_len).write(0);
            rooted.assume_init()
        }
    }

    #[inline(always)]
    pub fn from_slice(items: &[T]) -> Self {
        let mut rooted = Self::new();
        rooted.extend_from_slice(items);
        rooted
    }

    #[inline(always)]
    fn fits_inline(&self, more: usize) -> bool {
        self.buffer.is_none()
            && more <= INLINE - self.inline_len
            && HAS_INLINE_ROOM.load(Ordering::Relaxed)
    }

    /// The buffer's vector, to which any inline items have moved.
    #[inline(always)]
    fn spilled(&mut self) -> &mut Vec<T> {
        let buffer = self.buffer.unwrap_or_else(|| self.spill());
        // SAFETY: it owns the buffer. No caller keeps the result across a collection.
        unsafe { &mut (*buffer.as_ptr()).items }
    }

    #[inline(never)]
    fn spill(&mut self) -> NonNull<Buffer<T>> {
        let mut items = Vec::with_capacity((2 * INLINE).max(4));
        items.extend_from_slice(self);
        self.inline_len = 0;
        *self.buffer.insert(Buffer::register(items))
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.fits_inline(1) {
            self.inline[self.inline_len].write(item);
            self.inline_len += 1;
        } else {
            self.spilled().push(item);
        }
    }

    #[inline(always)]
    pub fn extend_from_slice(&mut self, items: &[T]) {
        if self.fits_inline(items.len()) {
            for (place, &item) in self.inline[self.inline_len..].iter_mut().zip(items) {
                place.write(item);
            }
            self.inline_len += items.len();
        } else if !items.is_empty() {
            self.spilled().extend_from_slice(items);
        }
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        if self.buffer.is_some() {
            self.spilled().truncate(len);
        } else {
            self.inline_len = self.inline_len.min(len);
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.truncate(self.len() - 1);
        Some(last)
    }
}

impl<T: Trace + Copy, const INLINE: usize> Drop for Rooted<T, INLINE> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(buffer) = self.buffer {
            // SAFETY: it owns the buffer, and its raw pointer keeps it on one thread.
            unsafe { Buffer::release(buffer) }
        }
    }
}

impl<T: Trace + Copy, const INLINE: usize> Deref for Rooted<T, INLINE> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: it owns the buffer, and the first `inline_len` inline items have been written.
        unsafe {
            match self.buffer {
                Some(buffer) => &(*buffer.as_ptr()).items,
                None => std::slice::from_raw_parts(self.inline.as_ptr().cast(), self.inline_len),
            }
        }
    }
}

impl<T: Trace + Copy, const INLINE: usize> DerefMut for Rooted<T, INLINE> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        if self.buffer.is_some() {
            return self.spilled();
        }
        // SAFETY: the first `inline_len` items have been written.
        unsafe { std::slice::from_raw_parts_mut(self.inline.as_mut_ptr().cast(), self.inline_len) }
    }
}

impl<T: Trace + Copy, const INLINE: usize> Default for Rooted<T, INLINE> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Trace + Copy, const INLINE: usize> Clone for Rooted<T, INLINE> {
    fn clone(&self) -> Self {
        Self::from_slice(self)
    }
}

impl<T: Trace + Copy + std::fmt::Debug, const INLINE: usize> std::fmt::Debug for Rooted<T, INLINE> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Trace + Copy, const INLINE: usize> From<&[T]> for Rooted<T, INLINE> {
    #[inline(always)]
    fn from(items: &[T]) -> Self {
        Self::from_slice(items)
    }
}

impl<T: Trace + Copy, const INLINE: usize, const N: usize> From<[T; N]> for Rooted<T, INLINE> {
    #[inline(always)]
    fn from(items: [T; N]) -> Self {
        Self::from_slice(&items)
    }
}

/// Each item is rooted before the next is asked for, so the iterator may run PIR.
impl<T: Trace + Copy, const INLINE: usize> Extend<T> for Rooted<T, INLINE> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let items = items.into_iter();
        let expected = items.size_hint().0;
        if expected > INLINE {
            self.spilled().reserve(expected);
        }
        for item in items {
            self.push(item);
        }
    }
}

impl<T: Trace + Copy, const INLINE: usize> FromIterator<T> for Rooted<T, INLINE> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut rooted = Self::new();
        rooted.extend(items);
        rooted
    }
}

impl<'a, T: Trace + Copy, const INLINE: usize> IntoIterator for &'a Rooted<T, INLINE> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Keeps all the items alive until it is dropped.
pub struct IntoIter<T: Trace + Copy, const INLINE: usize> {
    items: Rooted<T, INLINE>,
    remaining: std::ops::Range<usize>,
}

impl<T: Trace + Copy, const INLINE: usize> IntoIterator for Rooted<T, INLINE> {
    type Item = T;
    type IntoIter = IntoIter<T, INLINE>;

    fn into_iter(self) -> Self::IntoIter {
        IntoIter { remaining: 0..self.len(), items: self }
    }
}

impl<T: Trace + Copy, const INLINE: usize> Iterator for IntoIter<T, INLINE> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.remaining.next().map(|index| self.items[index])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }
}
