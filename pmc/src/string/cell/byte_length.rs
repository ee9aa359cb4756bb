//! The size in bytes of a string whose encoding varies in width.
//!
//! Strings have no room for it, and `.=` must not pay for it, so a table remembers what was counted.
//! An entry holds only while its cell has the flag [`MEASURED`]. A new cell at the same address
//! lacks that, so the collector need not know of the table.

use super::{Encoding, MEASURED, Str};
use crate::Runtime;
use crate::heap::RawCell;
use hashbrown::HashMap;
use std::cell::RefCell;

/// Up to this many characters, counting is quicker than remembering.
const QUICKLY_COUNTED: usize = 64;
/// Entries of dead cells stay, so a table that reaches this size starts afresh.
const MAX_ENTRIES: usize = 1 << 16;

/// The `len` characters from `start` take `bytes` in `encoding`.
#[derive(Clone, Copy)]
struct Count {
    start: *const u8,
    len: usize,
    encoding: Encoding,
    bytes: usize,
}

/// For a string, its own count. For an owner, that of the string in it that was measured last.
#[derive(Default)]
pub(crate) struct ByteLengths(RefCell<HashMap<RawCell, Count>>);

impl Str {
    /// The length of [`Str::to_bytes`]. Asking again counts only what has been appended since.
    pub fn byte_len(self, rt: &Runtime) -> usize {
        let (encoding, chars, len) = (self.encoding(), self.chars(), self.len());
        let varies = encoding == Encoding::Utf8 || encoding == Encoding::Utf16 && chars.is_wide();
        let Some(header) = self.header().filter(|_| varies && len > QUICKLY_COUNTED) else {
            return encoding.size_of(chars);
        };
        let (start, cells) = (header.data, [self.owner(), self.raw()]);
        let mut counts = rt.byte_lengths.0.borrow_mut();
        let (counted, known) = cells
            .iter()
            // SAFETY: a string and its owner are live records.
            .filter(|&&cell| unsafe { *cell } & MEASURED != 0)
            .filter_map(|cell| counts.get(cell))
            .filter(|count| count.start == start && count.encoding == encoding && count.len <= len)
            .map(|count| (count.len, count.bytes))
            .max()
            .unwrap_or_default();
        if counted == len {
            return known;
        }
        let bytes = known + encoding.size_of(chars.slice(counted..len));
        if counts.len() >= MAX_ENTRIES {
            counts.clear();
        }
        // A buffer that grows by a little at a time needs only its owner's entry.
        let worth_keeping = if len - counted > QUICKLY_COUNTED { &cells[..] } else { &cells[..1] };
        for &cell in worth_keeping {
            counts.insert(cell, Count { start, len, encoding, bytes });
            // SAFETY: it is a live record, in whose first word this bit means nothing else.
            unsafe { *cell |= MEASURED };
        }
        bytes
    }
}
