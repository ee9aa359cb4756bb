//! The strings of one narrow character, each of which is made only once.

use super::{Encoding, Str};
use crate::Runtime;
use std::cell::Cell;

/// By encoding and then by character. Each is null until it is first wanted.
// Unrooted: they are kept for ever.
#[repr(transparent)]
pub struct Characters(Box<[[Cell<Str>; 256]]>);

impl Default for Characters {
    fn default() -> Characters {
        Characters(Encoding::ALL.iter().map(|_| [const { Cell::new(Str::NULL) }; 256]).collect())
    }
}

impl Characters {
    /// Where the table is, for a host that reads it directly.
    #[inline(always)]
    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }
}

impl Runtime {
    /// The string of one character, which the encoding must be able to hold.
    #[inline(always)]
    pub fn character(&self, code: u8, encoding: Encoding) -> Str {
        #[cold]
        fn make(rt: &Runtime, place: &Cell<Str>, code: u8, encoding: Encoding) {
            place.set(Str::from_short(rt, code.into(), 1, encoding));
            rt.heap.keep_forever(&place.get());
        }
        let place = &self.characters.0[encoding as usize][usize::from(code)];
        if place.get().is_null() {
            make(self, place, code, encoding);
        }
        place.get()
    }
}
