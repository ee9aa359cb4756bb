//! Short narrow strings, handled as one number.
//!
//! Most strings are a few bytes of unpredictable length. Loops and branches on that length cost
//! more than the work does, so cutting, joining, hashing and comparing these has neither.

use super::{Encoding, HEADER_WORDS, Header, Str, WIDE, labels};
use crate::Runtime;
use std::ops::Range;

/// The most characters in a short string.
pub const SHORT: usize = size_of::<u128>();
const _: () = assert!(SHORT <= crate::heap::READ_SLACK);

/// For each length, the bits of that many bytes.
static MASKS: [u128; SHORT + 1] = {
    let mut masks = [0; SHORT + 1];
    let mut len = 1;
    while len <= SHORT {
        masks[len] = masks[len - 1] << 8 | 0xff;
        len += 1;
    }
    masks
};

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned(u64);

impl Str {
    /// The characters of a short range in a narrow string, the first in the lowest byte.
    #[inline(always)]
    pub(in crate::string) fn short(self, range: Range<usize>) -> Option<u128> {
        let fits = |header: &&Header| header.record & WIDE == 0 && range.end <= header.len as usize;
        let (header, mask) =
            (self.header().filter(fits)?, MASKS.get(range.end.checked_sub(range.start)?)?);
        // SAFETY: the range starts within the characters, and the heap can be read a little past
        // any cell. What follows them may never have been written, so the read is volatile.
        let word =
            |at| unsafe { header.data.add(range.start + at).cast::<Unaligned>().read_volatile().0 };
        Some((u128::from(u64::from_le(word(8))) << 64 | u128::from(u64::from_le(word(0)))) & mask)
    }

    /// A number that only equal strings have, for most of up to 8 characters. Otherwise 0.
    #[inline(always)]
    pub(crate) fn as_word(self) -> u64 {
        let word = self.short(0..self.len()).unwrap_or(0) as u64;
        // With no NUL at the end, the number gives the length too.
        if word.leading_zeros() as usize / 8 + self.len() == 8 { word } else { 0 }
    }

    /// The reverse of [`Str::short`].
    #[inline(always)]
    pub(super) fn from_short(rt: &Runtime, bytes: u128, len: usize, encoding: Encoding) -> Str {
        let len = len.min(SHORT);
        let cell = rt.heap.alloc(size_of::<Header>() + len);
        // SAFETY: cells are whole granules, so this has one word for characters, or if `len` is
        // over 8 at least two. With one, the second write replaces the first.
        unsafe {
            cell.add(HEADER_WORDS + usize::from(len > 8)).write(((bytes >> 64) as usize).to_le());
            cell.add(HEADER_WORDS).write((bytes as usize).to_le());
        }
        Str::assemble(cell, std::iter::empty(), len, labels(encoding, false))
    }

    #[inline(always)]
    pub(in crate::string) fn has_same_chars(self, other: Str) -> bool {
        #[inline(never)]
        fn compare(left: Str, right: Str) -> bool {
            left.chars() == right.chars()
        }
        let len = self.len();
        len == other.len()
            && match (self.short(0..len), other.short(0..len)) {
                (Some(left), Some(right)) => left == right,
                _ => compare(self, other),
            }
    }
}

/// The top bit of each byte.
const NOT_ASCII: u128 = u128::from_ne_bytes([0x80; SHORT]);

impl Str {
    /// Its characters and zeros after them, if it is short and they are all ASCII.
    #[inline(always)]
    pub(crate) fn short_ascii(self) -> Option<[u8; SHORT]> {
        self.short(0..self.len()).filter(|bytes| bytes & NOT_ASCII == 0).map(u128::to_le_bytes)
    }

    /// A string of the first `len` of `bytes`, if it has that many and they are all ASCII.
    #[inline(always)]
    pub(crate) fn from_short_ascii(rt: &Runtime, bytes: &[u8; SHORT], len: usize) -> Option<Str> {
        let bytes = u128::from_le_bytes(*bytes) & MASKS.get(len)?;
        (bytes & NOT_ASCII == 0).then(|| Str::from_short(rt, bytes, len, Encoding::Ascii))
    }
}
