//! [`List`]: the growable sequence inside every array type.

use super::FieldType;
use super::pointer::{PointerField, PointerOps};
use crate::class::{Attribute, AttributeFlags, AttributeType};
use crate::heap::{self, RawCell, Trace, Tracer, record_header};
use crate::image::{Fault, ImageResult, ImageSink, ImageSource, Stored};
use crate::{ErrorKind, Pmc, Res, Rooted, Runtime, Str};
use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

/// The most elements that an array can have.
pub const MAX_LIST_LENGTH: usize = i32::MAX as usize;

/// A buffer is a record: the header, the capacity, and then the elements.
const BUFFER_WORDS: usize = 2;
const FIRST_CAPACITY: usize = 4;
/// Clearing this many elements is quicker than asking whether they are clear.
const SHORT_BUFFER: usize = 256;

/// What a [`List`] can hold.
///
/// # Safety
/// All-zero bits are the default. `TRACED` is set exactly for pointers to cells.
pub unsafe trait Element: Stored + Trace {
    const TRACED: bool = false;
}

// SAFETY: plain data.
unsafe impl Element for i64 {}
// SAFETY: plain data.
unsafe impl Element for f64 {}
// SAFETY: plain data.
unsafe impl Element for u8 {}
// SAFETY: plain data.
unsafe impl Element for bool {}
// SAFETY: a cell pointer.
unsafe impl Element for Pmc {
    const TRACED: bool = true;
}
// SAFETY: a cell pointer.
unsafe impl Element for Str {
    const TRACED: bool = true;
}

/// A sequence that is O(1) at both ends. It is three attributes: the buffer, the address of the
/// first element, and `size`.
///
/// The buffer is in the heap, so arrays need no finalisation. Outside the elements it is zero.
#[repr(C)]
pub struct List<E: Element> {
    buffer: Cell<RawCell>,
    first: Cell<*mut E>,
    len: Cell<usize>,
}

impl<E: Element> List<E> {
    /// The byte offsets of the fields, for a host that reads them directly.
    pub const BUFFER_OFFSET: usize = std::mem::offset_of!(Self, buffer);
    pub const FIRST_OFFSET: usize = std::mem::offset_of!(Self, first);
    pub const LEN_OFFSET: usize = std::mem::offset_of!(Self, len);

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the elements are, until it grows or shrinks.
    pub fn as_ptr(&self) -> *mut E {
        self.first.get()
    }

    /// Applies `action` to an element, if the index is in bounds. It runs no barrier.
    #[inline(always)]
    fn with_element<R>(&self, index: usize, action: impl FnOnce(&Cell<E>) -> R) -> Option<R> {
        if index >= self.len() {
            return None;
        }
        // SAFETY: the index is in bounds.
        Some(action(unsafe { &*self.first.get().add(index).cast() }))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<E> {
        self.with_element(index, Cell::get)
    }

    /// Returns false, having done nothing, if the index is out of bounds.
    #[inline(always)]
    pub fn set(&self, index: usize, value: E) -> bool {
        if index >= self.len() {
            return false;
        }
        // SAFETY: the index is in bounds, so there is a buffer.
        unsafe {
            *self.first.get().add(index) = value;
            self.write_barrier(index..index + 1);
        }
        true
    }

    /// # Safety
    /// There is a buffer, and it has these elements, which have just been written.
    #[inline(always)]
    unsafe fn write_barrier(&self, written: Range<usize>) {
        if E::TRACED {
            // SAFETY: as for the caller.
            unsafe {
                let first = self.first.get().add(written.start).cast();
                heap::write_barrier_for_slots(self.buffer.get(), first, written.len());
            }
        }
    }

    /// It borrows from the object, so the loop's body must not run PIR. An array's `Ref` has an
    /// `iter` whose body may.
    pub fn iter(&self) -> impl Iterator<Item = E> {
        (0..).map_while(|index| self.get(index))
    }

    pub fn to_vec(&self) -> Rooted<E> {
        self.into()
    }

    #[inline(always)]
    pub fn push(&self, rt: &Runtime, value: E) -> Res<()> {
        let len = self.len();
        if self.room_behind() == 0 {
            self.grow(rt, 0, 1)?;
        }
        self.len.set(len + 1);
        self.set(len, value);
        Ok(())
    }

    pub fn unshift(&self, rt: &Runtime, value: E) -> Res<()> {
        if self.room_ahead() == 0 {
            self.grow(rt, self.len() / 2 + 2, 0)?;
        }
        self.first.set(self.first.get().wrapping_sub(1));
        self.len.set(self.len() + 1);
        self.set(0, value);
        Ok(())
    }

    #[inline]
    pub fn pop(&self) -> Option<E> {
        let last = self.len().checked_sub(1)?;
        let element = self.with_element(last, Cell::take);
        self.len.set(last);
        element
    }

    #[inline]
    pub fn shift(&self) -> Option<E> {
        let element = self.with_element(0, Cell::take)?;
        self.first.set(self.first.get().wrapping_add(1));
        self.len.set(self.len() - 1);
        Some(element)
    }

    /// New elements are zero or null.
    #[inline]
    pub fn resize(&self, rt: &Runtime, len: usize) -> Res<()> {
        match len.checked_sub(self.len()) {
            Some(more) => self.reserve(rt, more)?,
            None if len + 1 == self.len() => _ = self.pop(),
            // SAFETY: the stretch is within the elements.
            None => unsafe { self.first.get().add(len).write_bytes(0, self.len() - len) },
        }
        self.len.set(len);
        Ok(())
    }

    /// Makes room to push `more` elements.
    #[inline]
    pub fn reserve(&self, rt: &Runtime, more: usize) -> Res<()> {
        if self.room_behind() < more { self.grow(rt, 0, more) } else { Ok(()) }
    }

    #[inline]
    pub fn extend(&self, rt: &Runtime, values: &[E]) -> Res<()> {
        let old_len = self.len();
        self.resize(rt, old_len + values.len())?;
        if !values.is_empty() {
            // SAFETY: the list now has room for them.
            unsafe {
                self.first
                    .get()
                    .add(old_len)
                    .copy_from_nonoverlapping(values.as_ptr(), values.len());
                self.write_barrier(old_len..self.len());
            }
        }
        Ok(())
    }

    /// Replaces the part of `range` that is in bounds.
    #[inline]
    pub fn splice(&self, rt: &Runtime, range: Range<usize>, values: &[E]) -> Res<()> {
        let old_len = self.len();
        let end = range.end.min(old_len);
        let start = range.start.min(end);
        let len = old_len - (end - start) + values.len();
        self.resize(rt, len.max(old_len))?;
        if !self.is_empty() {
            // SAFETY: the list is now long enough for both its old and its new contents.
            unsafe {
                let first = self.first.get();
                if end < old_len {
                    first.add(end).copy_to(first.add(start + values.len()), old_len - end);
                }
                if !values.is_empty() {
                    first.add(start).copy_from_nonoverlapping(values.as_ptr(), values.len());
                }
                self.write_barrier(start..if len == old_len { end } else { len });
            }
        }
        self.resize(rt, len)
    }

    /// The same, with the elements of any list.
    #[inline]
    pub fn splice_list(&self, rt: &Runtime, range: Range<usize>, other: &List<E>) -> Res<()> {
        if std::ptr::eq(self, other) {
            return self.splice(rt, range, &self.to_vec());
        }
        // SAFETY: no two lists share a buffer, so nothing changes these elements meanwhile.
        self.splice(rt, range, unsafe { other.as_raw_slice().as_ref() })
    }

    fn as_raw_slice(&self) -> NonNull<[E]> {
        let first = NonNull::new(self.first.get()).unwrap_or(NonNull::dangling());
        NonNull::slice_from_raw_parts(first, self.len())
    }

    /// Gives it a new buffer of just `len` blank elements.
    #[inline]
    fn start_with(&self, rt: &Runtime, len: usize) -> ImageResult<NonNull<[E]>> {
        let too_large = || Fault::new("array too large");
        if len > MAX_LIST_LENGTH {
            return Err(too_large());
        }
        let buffer = rt.heap.try_alloc(Self::buffer_bytes(len)).ok_or_else(too_large)?;
        self.adopt(buffer, len, 0, std::ptr::null(), 0);
        self.len.set(len);
        Ok(self.as_raw_slice())
    }

    /// Starts to fetch its first elements.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        heap::prefetch(self.first.get());
    }

    /// Gives it a new buffer that holds just `values`.
    #[inline]
    pub fn fill(&self, rt: &Runtime, values: &[E]) -> Res<()> {
        let len = values.len();
        if len > 0 || !self.is_empty() {
            let fits = len <= MAX_LIST_LENGTH;
            let buffer = if fits { rt.heap.try_alloc(Self::buffer_bytes(len)) } else { None };
            let too_large = || rt.error(ErrorKind::AllocationError, "array too large");
            self.adopt(buffer.ok_or_else(too_large)?, len, 0, values.as_ptr(), len);
        }
        Ok(())
    }

    /// Writes its elements to an image, with no length ahead of them.
    #[inline]
    pub(crate) fn freeze_elements(&self, to: ImageSink) {
        // SAFETY: nothing changes the list while it is written.
        E::write(unsafe { self.as_raw_slice().as_ref() }, to);
    }

    /// Fills it, which is blank, from an image.
    #[inline(always)]
    pub(crate) fn thaw_elements(&self, from: ImageSource) -> ImageResult<()> {
        let (rt, len) = (from.runtime(), from.len());
        // SAFETY: the buffer is new, and nothing else uses the list while it is filled.
        from.elements_into(|| self.start_with(rt, len).map(|mut all| unsafe { all.as_mut() }))
    }

    /// The words that a buffer starts with.
    pub fn buffer_header(capacity: usize) -> [usize; BUFFER_WORDS] {
        [record_header(BUFFER_WORDS as u8, if E::TRACED { capacity as u32 } else { 0 }), capacity]
    }

    fn buffer_bytes(capacity: usize) -> usize {
        BUFFER_WORDS * size_of::<usize>() + capacity * size_of::<E>()
    }

    #[inline(always)]
    fn room_ahead(&self) -> usize {
        let start = self.buffer.get().wrapping_add(BUFFER_WORDS) as usize;
        (self.first.get() as usize).saturating_sub(start) / size_of::<E>()
    }

    #[inline(always)]
    fn room_behind(&self) -> usize {
        if self.buffer.get().is_null() {
            return 0;
        }
        // SAFETY: a buffer's second word is its capacity.
        unsafe { *self.buffer.get().add(1) - self.room_ahead() - self.len() }
    }

    #[inline(never)]
    fn grow(&self, rt: &Runtime, ahead: usize, behind: usize) -> Res<()> {
        if self.buffer.get().is_null() && ahead == 0 && behind <= FIRST_CAPACITY {
            // With the sizes known, this is a few stores.
            let buffer = rt.heap.alloc(Self::buffer_bytes(FIRST_CAPACITY));
            self.adopt(buffer, FIRST_CAPACITY, 0, std::ptr::null(), 0);
            return Ok(());
        }
        self.move_to_larger(rt, ahead, behind)
    }

    #[cold]
    fn move_to_larger(&self, rt: &Runtime, ahead: usize, behind: usize) -> Res<()> {
        let too_large = || rt.error(ErrorKind::AllocationError, "array too large");
        let needed = self.len().saturating_add(behind);
        if needed > MAX_LIST_LENGTH - usize::from(ahead > 0) {
            return Err(too_large());
        }
        let roomy =
            if ahead > 0 { needed + self.room_behind().min(needed) } else { self.len() * 2 };
        let capacity = ahead + needed.max(roomy).clamp(FIRST_CAPACITY, MAX_LIST_LENGTH);
        let buffer = rt.heap.try_alloc(Self::buffer_bytes(capacity)).ok_or_else(too_large)?;
        self.adopt(buffer, capacity, ahead, self.first.get(), self.len());
        Ok(())
    }

    /// Takes the new cell `buffer`, with a copy of `len` elements from `source` at index `ahead`.
    #[inline(always)]
    fn adopt(&self, buffer: RawCell, capacity: usize, ahead: usize, source: *const E, len: usize) {
        // SAFETY: callers allocate `buffer_bytes(capacity)`, with `ahead + len` within that.
        unsafe {
            buffer.cast::<[usize; 2]>().write(Self::buffer_header(capacity));
            let first = buffer.add(BUFFER_WORDS).cast::<E>().add(ahead);
            if len > 0 {
                first.copy_from_nonoverlapping(source, len);
            }
            if capacity <= SHORT_BUFFER || !heap::is_zeroed(buffer) {
                if ahead > 0 {
                    first.sub(ahead).write_bytes(0, ahead);
                }
                first.add(len).write_bytes(0, capacity - ahead - len);
            }
            self.buffer.set(buffer);
            self.first.set(first);
            self.len.set(len);
            heap::write_barrier_at(self);
        }
    }
}

impl<E: Element, const INLINE: usize> From<&List<E>> for Rooted<E, INLINE> {
    #[inline]
    fn from(list: &List<E>) -> Self {
        // SAFETY: nothing changes the list while it is copied.
        Rooted::from_slice(unsafe { list.as_raw_slice().as_ref() })
    }
}

impl<E: Element> PointerField for List<E> {
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: the buffer is a cell or null.
        unsafe { tracer.mark(self.buffer.get()) }
    }

    fn duplicate(&self, rt: &Runtime, into: &Self) {
        if !self.is_empty() {
            let buffer = rt.heap.alloc(Self::buffer_bytes(self.len()));
            into.adopt(buffer, self.len(), 0, self.first.get(), self.len());
        }
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        // SAFETY: nothing changes the list while it is written.
        to.elements(unsafe { self.as_raw_slice().as_ref() })
    }

    fn thaw(&self, from: ImageSource) -> ImageResult<()> {
        self.thaw_elements(from)
    }
}

// SAFETY: a pointer slot and two trusted int slots, all zero when it is empty.
unsafe impl<E: Element> FieldType for List<E> {
    const SLOTS: usize = 3;

    fn describe(rt: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        let trusted = |name, private| Attribute {
            flags: AttributeFlags { private, read_only: true, trusted: true, ..attribute.flags },
            ..Attribute::new(rt.intern(name), AttributeType::Int)
        };
        let (first, size) = (trusted("first", true), trusted("size", false));
        into.extend([attribute.into_pointer(PointerOps::of::<Self>()), first, size]);
    }
}
