//! [`Str`]: how a string lies in the heap.
//!
//! A string is a sequence of code points with an [`Encoding`] as a label. The characters are
//! stored one byte each if all are below 256 and four bytes each otherwise, whatever the label,
//! so indexing is O(1). Short strings hold their characters; long ones may point into another
//! cell, which is how a substring shares and how `.=` appends in place.

mod byte_length;
mod characters;
mod piece;
mod short;

use super::hash::{hash_chars, hash_short};
use super::{Chars, Encoding};
use crate::heap::{CELL_HEAD, PIECE, RawCell, Scratch, Trace, Tracer, record_header};
use crate::{ErrorKind, Res, Runtime};
pub(crate) use byte_length::ByteLengths;
pub use characters::Characters;
pub(crate) use piece::Detached;
pub(super) use short::SHORT;
use std::cell::Cell;
use std::ops::Range;
use std::ptr::null;

/// The most characters that a string can have.
pub const MAX_STRING_LENGTH: usize = i32::MAX as usize;

/// Up to this many bytes, copying is better than sharing.
const COPIED_BYTES: usize = 40;

const ENCODING_SHIFT: usize = 16;
const WIDE: usize = 1 << 24;
/// The owner is an [`AppendBuffer`].
const APPENDABLE: usize = 1 << 25;
/// [`ByteLengths`] has, or had, an entry for this cell.
const MEASURED: usize = 1 << 26;

/// The characters follow, or else the cell that owns them.
#[repr(C)]
struct Header {
    record: usize,
    len: u32,
    /// 0 until it is computed.
    hash: Cell<u32>,
    data: *const u8,
}

const HEADER_WORDS: usize = size_of::<Header>() / size_of::<usize>();

/// Characters follow. A string that ends where they end may add more.
#[repr(C)]
struct AppendBuffer {
    record: usize,
    end: *mut u8,
    limit: *mut u8,
}

/// A reference to an immutable string, or null. It stays valid as a [`Pmc`](crate::Pmc) does.
///
/// Equality and order go by characters, and treat null as empty.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Str(*const Header);

impl Default for Str {
    fn default() -> Str {
        Str::NULL
    }
}

impl Trace for Str {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: a `Str` is null or an allocated cell.
        unsafe { tracer.mark(self.raw()) }
    }
}

/// Copies `chars` to `to`, one or four bytes each, and returns the end.
///
/// # Safety
/// There is room, and `wide` is set if any character needs it.
#[inline(always)]
unsafe fn write_chars(to: *mut u8, chars: Chars, wide: bool) -> *mut u8 {
    // SAFETY: as for the caller.
    unsafe {
        match (chars, wide) {
            (Chars::Narrow(bytes), false) => copy_bytes(to, bytes),
            (Chars::Wide(codes), true) => {
                to.cast::<u32>().copy_from_nonoverlapping(codes.as_ptr(), codes.len())
            }
            (Chars::Narrow(bytes), true) => bytes
                .iter()
                .enumerate()
                .for_each(|(at, &byte)| to.cast::<u32>().add(at).write(byte.into())),
            (Chars::Wide(codes), false) => {
                codes.iter().enumerate().for_each(|(at, &code)| to.add(at).write(code as u8))
            }
        }
        to.add(chars.len() * width(wide))
    }
}

/// Most strings are a few bytes, for which two overlapping moves beat a call of `memcpy`.
///
/// # Safety
/// There is room at `to`.
#[inline(always)]
unsafe fn copy_bytes(to: *mut u8, bytes: &[u8]) {
    let (from, len) = (bytes.as_ptr(), bytes.len());
    // SAFETY: each move stays within the first `len` bytes of both.
    let ends = |size: usize| unsafe {
        to.copy_from_nonoverlapping(from, size);
        to.add(len - size).copy_from_nonoverlapping(from.add(len - size), size);
    };
    match len {
        0 => {}
        1 => ends(1),
        2..4 => ends(2),
        4..8 => ends(4),
        8..16 => ends(8),
        16..=32 => ends(16),
        33..=64 => ends(32),
        // SAFETY: as for the caller.
        _ => unsafe { to.copy_from_nonoverlapping(from, len) },
    }
}

#[inline(always)]
fn width(wide: bool) -> usize {
    if wide { 4 } else { 1 }
}

#[inline(always)]
fn labels(encoding: Encoding, wide: bool) -> usize {
    (encoding as usize) << ENCODING_SHIFT | if wide { WIDE } else { 0 }
}

impl Str {
    pub const NULL: Str = Str(null());
    /// The byte offset of the 32-bit length, for a host that reads it directly.
    pub const LEN_OFFSET: usize = std::mem::offset_of!(Header, len);
    /// The byte offset of the pointer to the characters, which are four bytes each if the first
    /// word has [`Str::WIDE_FLAG`].
    pub const DATA_OFFSET: usize = std::mem::offset_of!(Header, data);
    pub const WIDE_FLAG: usize = WIDE;
    /// The byte offset of the [`Encoding`].
    pub const ENCODING_OFFSET: usize =
        if cfg!(target_endian = "little") { ENCODING_SHIFT / 8 } else { 7 - ENCODING_SHIFT / 8 };

    /// # Safety
    /// `cell` is null or a live string.
    #[inline(always)]
    pub unsafe fn from_raw(cell: RawCell) -> Str {
        Str(cell.cast())
    }

    #[inline(always)]
    pub fn raw(self) -> RawCell {
        self.0 as RawCell
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Whether both are the very same string.
    #[inline(always)]
    pub fn is_same(self, other: Str) -> bool {
        self.0 == other.0
    }

    #[inline(always)]
    fn header(&self) -> Option<&Header> {
        // SAFETY: a `Str` is null or a live string.
        unsafe { self.0.as_ref() }
    }

    /// The number of characters.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().map_or(0, |header| header.len as usize)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Null counts as ASCII.
    #[inline(always)]
    pub fn encoding(self) -> Encoding {
        let label = self.header().map_or(0, |header| (header.record >> ENCODING_SHIFT) as u8);
        // SAFETY: the byte was written from an `Encoding`, whose first variant is 0.
        unsafe { std::mem::transmute::<u8, Encoding>(label) }
    }

    #[inline(always)]
    pub fn chars(&self) -> Chars<'_> {
        let Some(header) = self.header() else { return Chars::Narrow(&[]) };
        // SAFETY: `data` points at `len` characters of this width, in this cell or its owner.
        unsafe {
            if header.record & WIDE == 0 {
                Chars::Narrow(std::slice::from_raw_parts(header.data, header.len as usize))
            } else {
                Chars::Wide(std::slice::from_raw_parts(header.data.cast(), header.len as usize))
            }
        }
    }

    /// Its text, if that is ASCII and stored narrow.
    #[inline]
    pub(super) fn as_ascii(&self) -> Option<&str> {
        match self.chars() {
            Chars::Narrow(bytes) if bytes.is_ascii() => {
                // SAFETY: ASCII is UTF-8.
                Some(unsafe { str::from_utf8_unchecked(bytes) })
            }
            _ => None,
        }
    }

    /// Its text, which is copied only if it must be.
    #[inline]
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        self.as_ascii().map_or_else(|| self.to_string().into(), Into::into)
    }

    #[inline(always)]
    pub fn hash_code(self) -> u32 {
        match self.header().map(|header| header.hash.get()) {
            Some(hash @ 1..) => hash,
            _ => self.compute_hash(),
        }
    }

    #[inline]
    fn compute_hash(self) -> u32 {
        let hash = match self.short(0..self.len()) {
            Some(bytes) => hash_short(bytes, self.len()),
            None => hash_chars(self.chars()),
        };
        if let Some(header) = self.header() {
            header.hash.set(hash);
        }
        hash
    }

    /// A string of its own of `len` characters, which starts with `parts`.
    #[inline(always)]
    fn assemble<'a>(
        cell: RawCell,
        parts: impl Iterator<Item = Chars<'a>>,
        len: usize,
        labels: usize,
    ) -> Str {
        // SAFETY: callers allocate the header and `len` characters of the labelled width.
        unsafe {
            let data = cell.add(HEADER_WORDS).cast::<u8>();
            let record = record_header(0, 0) | labels;
            cell.cast::<Header>().write(Header {
                record,
                len: len as u32,
                hash: Cell::new(0),
                data,
            });
            parts.fold(data, |to, part| write_chars(to, part, labels & WIDE != 0));
        }
        Str(cell.cast())
    }

    /// An int in decimal.
    #[inline]
    pub(crate) fn decimal(heap: &crate::heap::Heap, int: i64) -> Str {
        let mut buffer = itoa::Buffer::new();
        let digits = Chars::Narrow(buffer.format(int).as_bytes());
        let cell = heap.alloc(size_of::<Header>() + digits.len());
        Str::assemble(cell, [digits].into_iter(), digits.len(), labels(Encoding::Ascii, false))
    }

    /// A string whose characters lie in `owner`.
    #[inline(always)]
    fn sharing(rt: &Runtime, owner: RawCell, data: *const u8, len: usize, labels: usize) -> Str {
        let cell = rt.heap.alloc(size_of::<(Header, RawCell)>());
        let record = record_header(HEADER_WORDS as u8, 1) | labels;
        // SAFETY: the cell is new, with room for the header and the owner.
        unsafe {
            cell.cast::<Header>().write(Header {
                record,
                len: len as u32,
                hash: Cell::new(0),
                data,
            });
            cell.add(HEADER_WORDS).write(owner as usize);
        }
        Str(cell.cast())
    }

    /// The cell that its characters lie in. It is not null.
    fn owner(self) -> RawCell {
        // SAFETY: a string that has a reference has it right after the header.
        unsafe {
            if (*self.0).record >> 32 == 0 {
                self.raw()
            } else {
                *self.raw().add(HEADER_WORDS) as RawCell
            }
        }
    }

    /// The characters of `range` that it has, under the same encoding.
    #[inline(always)]
    pub fn slice(self, rt: &Runtime, range: Range<usize>) -> Str {
        match self.short(range.clone()) {
            Some(byte) if range.len() == 1 => rt.character(byte as u8, self.encoding()),
            Some(bytes) => Str::from_short(rt, bytes, range.len(), self.encoding()),
            None if range.len() == 1
                && let Some(code @ ..256) = self.chars().get(range.start) =>
            {
                rt.character(code as u8, self.encoding())
            }
            None => self.relabelled_slice(rt, range, self.encoding()),
        }
    }

    /// The same characters under another encoding, which must be able to hold them.
    pub fn relabel(self, rt: &Runtime, encoding: Encoding) -> Str {
        if encoding == self.encoding() {
            self
        } else {
            self.relabelled_slice(rt, 0..self.len(), encoding)
        }
    }

    #[inline]
    fn relabelled_slice(self, rt: &Runtime, range: Range<usize>, encoding: Encoding) -> Str {
        let chars = self.chars().slice(range);
        let (data, wide) = match chars {
            Chars::Narrow(bytes) => (bytes.as_ptr(), false),
            Chars::Wide(codes) => (codes.as_ptr().cast(), true),
        };
        let bytes = chars.len() * width(wide);
        if bytes <= COPIED_BYTES {
            return rt.copy_chars(chars, encoding);
        }
        let owner = self.owner();
        // SAFETY: it has characters, so it has an owner.
        let piece = if unsafe { piece::is_small_part(bytes, owner) } { PIECE } else { 0 };
        Str::sharing(rt, owner, data, chars.len(), labels(encoding, wide) | piece)
    }

    /// Both, one after the other. Null counts as empty. Appending repeatedly is amortised O(1).
    #[inline(always)]
    pub fn concat(self, rt: &Runtime, other: Str) -> Res<Str> {
        let len = self.len() + other.len();
        if len <= SHORT
            && !self.is_empty()
            && !other.is_empty()
            && let (Some(left), Some(right)) =
                (self.short(0..self.len()), other.short(0..other.len()))
        {
            let encoding = self.encoding().common(other.encoding());
            return Ok(Str::from_short(rt, left | right << (8 * self.len()), len, encoding));
        }
        self.concat_long(rt, other)
    }

    fn concat_long(self, rt: &Runtime, other: Str) -> Res<Str> {
        match self.extended_in_place(rt, other) {
            Some(joined) => Ok(joined),
            None => self.concat_by_copying(rt, other),
        }
    }

    /// Both, if it ends where the characters of its buffer do, and that has room for `other`.
    #[inline(always)]
    fn extended_in_place(self, rt: &Runtime, other: Str) -> Option<Str> {
        let header = self.header().filter(|header| header.record & APPENDABLE != 0)?;
        let (right, wide) = (other.chars(), header.record & WIDE != 0);
        let len = self.len() + right.len();
        if right.is_empty() || right.is_wide() && !wide || len > MAX_STRING_LENGTH {
            return None;
        }
        let labels = labels(self.encoding().common(other.encoding()), wide) | APPENDABLE;
        // SAFETY: its owner is a buffer. Writing goes past the end of every string in that, and not past its limit.
        unsafe {
            let buffer = self.owner().cast::<AppendBuffer>();
            if !self.is_at_end()
                || header.data as usize + len * width(wide) > (*buffer).limit as usize
            {
                return None;
            }
            (*buffer).end = write_chars((*buffer).end, right, wide);
            Some(Str::sharing(rt, buffer.cast(), header.data, len, labels))
        }
    }

    /// Whether it lies in an [`AppendBuffer`], and no other string there goes further.
    #[inline(always)]
    fn is_at_end(self) -> bool {
        self.header().is_some_and(|header| {
            let end = header.data.wrapping_add(self.len() * width(header.record & WIDE != 0));
            // SAFETY: with this flag, its owner is a buffer.
            header.record & APPENDABLE != 0
                && end == unsafe { (*self.owner().cast::<AppendBuffer>()).end }
        })
    }

    #[inline(never)]
    fn concat_by_copying(self, rt: &Runtime, other: Str) -> Res<Str> {
        if other.is_empty() {
            return Ok(if self.is_null() { other } else { self });
        }
        if self.is_empty() {
            return Ok(other);
        }
        let (left, right) = (self.chars(), other.chars());
        let (len, wide) = (left.len() + right.len(), left.is_wide() || right.is_wide());
        let labels = labels(self.encoding().common(other.encoding()), wide);
        if len * width(wide) > COPIED_BYTES {
            return self.append(rt, right, labels);
        }
        let cell = rt.heap.alloc(size_of::<Header>() + len * width(wide));
        Ok(Str::assemble(cell, [left, right].into_iter(), len, labels))
    }

    /// It with each byte replaced by what `map` makes of that, if it is narrow.
    #[inline(always)]
    pub(super) fn map_bytes(self, rt: &Runtime, map: impl Fn(u8) -> u8) -> Option<Res<Str>> {
        if let Some(short) = self.short(0..self.len()) {
            let bytes = u128::from_le_bytes(short.to_le_bytes().map(map));
            return Some(Ok(Str::from_short(rt, bytes, self.len(), self.encoding())));
        }
        let Chars::Narrow(bytes) = self.chars() else { return None };
        let (last, labels) = (bytes.last_chunk::<SHORT>()?, labels(self.encoding(), false));
        Some(allocate(rt, bytes.len(), size_of::<Header>() + bytes.len()).map(|cell| {
            // Whole chunks become vector instructions, so the last overlaps the one before.
            let chunks = (0..).step_by(SHORT).zip(bytes.as_chunks::<SHORT>().0);
            // SAFETY: the new cell has room for as many bytes as there are.
            let write = |at, chunk: &[u8; SHORT]| unsafe {
                cell.add(HEADER_WORDS).byte_add(at).cast::<[u8; SHORT]>().write(chunk.map(&map))
            };
            chunks.for_each(|(at, chunk)| write(at, chunk));
            write(bytes.len() - SHORT, last);
            Str::assemble(cell, std::iter::empty(), bytes.len(), labels)
        }))
    }

    /// `count` copies of it.
    pub fn repeat(self, rt: &Runtime, count: i64) -> Res<Str> {
        let Ok(count) = usize::try_from(count) else {
            return Err(rt.error(ErrorKind::NegRepeat, "Cannot repeat with negative arg"));
        };
        let (len, wide) = (self.len().saturating_mul(count), self.chars().is_wide());
        let bytes = len.min(MAX_STRING_LENGTH) * width(wide);
        let cell = allocate(rt, len, size_of::<Header>() + bytes)?;
        let first = self.chars().slice(0..len);
        let whole = Str::assemble(cell, [first].into_iter(), len, labels(self.encoding(), wide));
        let mut filled = first.len() * width(wide);
        while filled < bytes {
            let more = filled.min(bytes - filled);
            // SAFETY: the new cell has room for `bytes`, of which the first `filled` are written.
            unsafe {
                let data = cell.add(HEADER_WORDS).cast::<u8>();
                data.copy_to_nonoverlapping(data.add(filled), more);
            }
            filled += more;
        }
        Ok(whole)
    }

    /// All of `parts` with this string between them, in one allocation.
    pub fn join_all(self, rt: &Runtime, parts: &[Str]) -> Res<Str> {
        let Some((first, others)) = parts.split_first() else { return Ok(rt.empty_str()) };
        let mut len = self.len() * others.len();
        let (mut encoding, mut wide) = (self.encoding(), self.chars().is_wide());
        for part in parts {
            len += part.len();
            encoding = encoding.common(part.encoding());
            wide |= part.chars().is_wide();
        }
        let cell =
            allocate(rt, len, size_of::<Header>() + len.min(MAX_STRING_LENGTH) * width(wide))?;
        let whole = Str::assemble(cell, [first.chars()].into_iter(), len, labels(encoding, wide));
        // SAFETY: the new cell has room for `len` characters, of which the first part's are written.
        unsafe {
            let mut end = cell.add(HEADER_WORDS).cast::<u8>().add(first.len() * width(wide));
            for part in others {
                end = write_chars(write_chars(end, self.chars(), wide), part.chars(), wide);
            }
        }
        Ok(whole)
    }

    /// Both, in a new buffer that has room for more.
    #[inline]
    fn append(self, rt: &Runtime, right: Chars, labels: usize) -> Res<Str> {
        let (len, wide) = (self.len() + right.len(), labels & WIDE != 0);
        let bytes = len * width(wide);
        // Only a string that has been appended to before is likely to be again.
        let capacity = if self.is_at_end() { bytes * 2 } else { bytes + bytes.min(128) };
        let buffer =
            allocate(rt, len, size_of::<AppendBuffer>() + capacity)?.cast::<AppendBuffer>();
        // SAFETY: the buffer is new, and has room for both strings.
        unsafe {
            let start = buffer.add(1).cast::<u8>();
            let end = write_chars(write_chars(start, self.chars(), wide), right, wide);
            buffer.write(AppendBuffer {
                record: record_header(0, 0),
                end,
                limit: start.add(capacity),
            });
            Ok(Str::sharing(rt, buffer.cast(), start, len, labels | APPENDABLE))
        }
    }
}

/// The cell for a string of `len` characters.
fn allocate(rt: &Runtime, len: usize, bytes: usize) -> Res<RawCell> {
    let cell = if len <= MAX_STRING_LENGTH { rt.heap.try_alloc(bytes) } else { None };
    cell.ok_or_else(|| rt.error(ErrorKind::AllocationError, "string too long"))
}

impl Runtime {
    /// A copy of `chars`, cut off at [`MAX_STRING_LENGTH`]. For text whose size the program
    /// chooses, use [`Runtime::join_chars`].
    #[inline]
    pub fn str_from_chars(&self, chars: Chars, encoding: Encoding) -> Str {
        self.copy_chars(chars.slice(0..MAX_STRING_LENGTH), encoding)
    }

    #[inline(always)]
    fn copy_chars(&self, chars: Chars, encoding: Encoding) -> Str {
        let wide = chars.needs_wide();
        let cell = self.heap.alloc(size_of::<Header>() + chars.len() * width(wide));
        Str::assemble(cell, [chars].into_iter(), chars.len(), labels(encoding, wide))
    }

    /// A binary string of what `fill` appends, which is cut off at `capacity` bytes.
    pub fn build_binary(
        &self,
        capacity: usize,
        fill: impl FnOnce(&mut dyn FnMut(&[u8])),
    ) -> Res<Str> {
        let cell = allocate(self, capacity, size_of::<Header>() + capacity)?;
        let text = Str::assemble(cell, std::iter::empty(), 0, labels(Encoding::Binary, false));
        fill(&mut |bytes| {
            let (len, header) = (text.len(), cell.cast::<Header>());
            let bytes = &bytes[..bytes.len().min(capacity - len)];
            // SAFETY: the cell has room for `capacity` bytes, and nothing else has the string yet.
            unsafe {
                copy_bytes((*header).data.cast_mut().add(len), bytes);
                (*header).len += bytes.len() as u32;
            }
        });
        Ok(text)
    }

    /// A string of the characters in `bytes`, which it leaves empty. A long one is not copied.
    pub(crate) fn take_str(&self, bytes: &mut Scratch<u8>, encoding: Encoding) -> Res<Str> {
        let len = bytes.len();
        let is_allowed = len <= MAX_STRING_LENGTH && self.heap.admits(len);
        let Some(cell) = (if is_allowed { bytes.take_as_cell(&self.heap) } else { None }) else {
            let copy = self.join_chars(&[Chars::Narrow(bytes)], encoding);
            bytes.clear();
            return copy;
        };
        let text = Str::assemble(cell, std::iter::empty(), len, labels(encoding, false));
        // SAFETY: the cell is new, and its characters start there.
        unsafe { (*cell.cast::<Header>()).data = cell.cast::<u8>().add(CELL_HEAD) };
        Ok(text)
    }

    /// All of `parts` as one string, in one allocation.
    pub fn join_chars(&self, parts: &[Chars], encoding: Encoding) -> Res<Str> {
        let len = parts.iter().map(|part| part.len()).sum::<usize>();
        let wide = parts.iter().any(|part| part.needs_wide());
        let cell = allocate(self, len, size_of::<Header>() + len * width(wide))?;
        Ok(Str::assemble(cell, parts.iter().copied(), len, labels(encoding, wide)))
    }
}
