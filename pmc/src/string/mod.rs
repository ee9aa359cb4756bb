//! Immutable strings.

mod builder;
mod bytes;
#[allow(unsafe_code)]
mod cell;
mod chars;
mod classes;
mod decimal;
mod edit;
mod encoding;
mod hash;
mod name;
pub mod number;
mod search;
mod sprintf;
mod unicode;

pub use cell::Characters;
pub(crate) use cell::{ByteLengths, Detached};
pub use cell::{MAX_STRING_LENGTH, Str};
pub use chars::Chars;
pub use encoding::Encoding;
pub(crate) use hash::{hash_word, seed_words};
pub use name::Name;
pub use unicode::Case;

use crate::Runtime;
use crate::table::widen;
use std::fmt::{self, Write};

impl Str {
    /// Its first twelve characters as a number, which is never less for a string that sorts later.
    #[inline]
    pub(crate) fn rank(self) -> u128 {
        const RANKED: usize = 12;
        let bytes = self.short(0..self.len().min(RANKED)).unwrap_or_else(|| {
            let mut bytes = [0; cell::SHORT];
            for (at, code) in self.chars().slice(0..RANKED).iter().enumerate() {
                let Ok(byte) = u8::try_from(code) else {
                    bytes[at..].fill(u8::MAX);
                    break;
                };
                bytes[at] = byte;
            }
            u128::from_le_bytes(bytes)
        });
        bytes.swap_bytes() >> (8 * (cell::SHORT - RANKED))
    }

    /// Null, the empty string and `"0"` are false.
    #[inline]
    pub fn is_true(self) -> bool {
        self.len() > 1 || self.chars().get(0).is_some_and(|code| code != u32::from(b'0'))
    }
}

impl Runtime {
    /// An ASCII string if the text is that, and otherwise a UTF-8 one.
    pub fn str(&self, text: &str) -> Str {
        if text.is_ascii() {
            return self.str_from_chars(Chars::Narrow(text.as_bytes()), Encoding::Ascii);
        }
        let codes: Vec<u32> = text.chars().map(u32::from).collect();
        self.str_from_chars(Chars::Wide(&codes), Encoding::Utf8)
    }

    /// The one permanent string with this text. For names, not for data.
    pub fn intern(&self, text: &str) -> Str {
        if !text.is_ascii() {
            return self.intern_str(self.str(text));
        }
        self.intern_chars(Chars::Narrow(text.as_bytes()), Encoding::Ascii)
    }

    pub fn intern_str(&self, text: Str) -> Str {
        self.intern_chars(text.chars(), text.encoding())
    }

    fn intern_chars(&self, chars: Chars, encoding: Encoding) -> Str {
        let mut interned = self.interned.borrow_mut();
        let hash = widen(hash::hash_chars(chars));
        let entry =
            interned.entry(hash, |known| known.chars() == chars, |known| widen(known.hash_code()));
        let make = || {
            let name = self.str_from_chars(chars, encoding);
            self.heap.keep_forever(&name);
            name
        };
        *entry.or_insert_with(make).get()
    }
}

impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Str) -> bool {
        self.is_same(*other) || self.has_same_chars(*other)
    }
}

impl Eq for Str {}

impl PartialEq<&str> for Str {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        match self.chars() {
            Chars::Narrow(bytes) if other.is_ascii() => bytes == other.as_bytes(),
            chars => chars.iter().eq(other.chars().map(u32::from)),
        }
    }
}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Str) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Str {
    #[inline]
    fn cmp(&self, other: &Str) -> std::cmp::Ordering {
        // Most comparisons end within the first few characters.
        let common = self.len().min(other.len()).min(cell::SHORT);
        match (self.short(0..common), other.short(0..common)) {
            (Some(left), Some(right)) if left != right => {
                left.swap_bytes().cmp(&right.swap_bytes())
            }
            (Some(_), Some(_)) if common < cell::SHORT => self.len().cmp(&other.len()),
            _ => self.chars().cmp(&other.chars()),
        }
    }
}

impl std::hash::Hash for Str {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.hash_code());
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(text) = self.as_ascii() {
            return f.write_str(text);
        }
        self.chars().iter().try_for_each(|code| f.write_char(bytes::to_char(code)))
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_null() { f.write_str("null") } else { self.to_string().fmt(f) }
    }
}
