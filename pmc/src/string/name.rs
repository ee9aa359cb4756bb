//! [`Name`]: a string as the key of a [`Dictionary`](crate::Dictionary).

use super::{Chars, Str};

/// The low bits of a code say what the others are. No code is 0.
const TAG: u64 = 3;
const INT: u64 = 1;
/// The length, and then a byte for each character.
const SPELLED: u64 = 2;
const HASHED: u64 = 3;

const MAX_SPELLED: usize = 7;
const MAX_DIGITS: usize = 18;

/// A string with a code that equal strings share. The code of a short string, or of an int in
/// decimal, is that of no other. So most keys are compared without a look at their characters,
/// and an int needs no string at all.
#[derive(Clone, Copy)]
pub struct Name {
    pub(crate) code: u64,
    /// Null if it was made from an int.
    pub(crate) text: Str,
}

impl Name {
    /// The name that is this int in decimal, unless that is very long.
    #[inline(always)]
    pub fn of_int(int: i64) -> Option<Name> {
        let fits = int.unsigned_abs() < 10_u64.pow(MAX_DIGITS as u32);
        if fits { Some(Name { code: int_code(int), text: Str::NULL }) } else { None }
    }

    /// That of a string, if it is the usual short word. It takes no call.
    #[inline(always)]
    pub fn of_short(text: Str) -> Option<Name> {
        let len = text.len();
        let start = text.short(0..len).filter(|_| len <= MAX_SPELLED)? as u64;
        if matches!(start as u8, b'0'..=b'9' | b'-') {
            return None;
        }
        Some(Name { code: spelled(start, len), text })
    }

    /// For a string whose [`Name::code`] is known. With any other code, it is not found.
    #[inline(always)]
    pub fn with_code(text: Str, code: u64) -> Name {
        Name { code, text }
    }

    pub fn code(self) -> u64 {
        self.code
    }

    /// Whether the code alone tells it from every other name.
    #[inline(always)]
    pub(crate) fn is_exact(self) -> bool {
        self.code & TAG != HASHED
    }

    /// The int that it spells.
    #[inline(always)]
    pub(crate) fn int(self) -> Option<i64> {
        if self.code & TAG == INT { Some(self.code as i64 >> 2) } else { None }
    }
}

impl From<Str> for Name {
    #[inline(always)]
    fn from(text: Str) -> Name {
        Name::of_short(text).unwrap_or_else(|| match text.short(0..1) {
            Some(first) if !matches!(first as u8, b'0'..=b'9' | b'-') => {
                Name { code: hashed(text), text }
            }
            _ => Name { code: any_code(text), text },
        })
    }
}

#[inline(always)]
fn int_code(int: i64) -> u64 {
    (int << 2) as u64 | INT
}

#[inline(always)]
fn spelled(bytes: u64, len: usize) -> u64 {
    bytes << 8 | (len as u64) << 2 | SPELLED
}

#[inline(always)]
fn hashed(text: Str) -> u64 {
    u64::from(text.hash_code()) << 32 | HASHED
}

#[inline(never)]
fn any_code(text: Str) -> u64 {
    let narrowed: smallvec::SmallVec<[u8; MAX_DIGITS + 2]>;
    let bytes = match text.chars() {
        chars if chars.len() > MAX_DIGITS + 1 || chars.needs_wide() => return hashed(text),
        Chars::Narrow(bytes) => bytes,
        Chars::Wide(codes) => {
            narrowed = codes.iter().map(|&code| code as u8).collect();
            &narrowed
        }
    };
    if let Some(int) = decimal(bytes) {
        return int_code(int);
    }
    if bytes.len() > MAX_SPELLED {
        return hashed(text);
    }
    spelled(bytes.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte)), bytes.len())
}

/// The int whose one spelling this is.
#[inline(always)]
fn decimal(bytes: &[u8]) -> Option<i64> {
    let (sign, digits) = match bytes {
        b"0" => return Some(0),
        [b'-', digits @ ..] => (-1, digits),
        digits => (1, digits),
    };
    if digits.len() > MAX_DIGITS || matches!(digits, [] | [b'0', ..]) {
        return None;
    }
    let append =
        |int: i64, &digit: &u8| Some(int * 10 + i64::from(char::from(digit).to_digit(10)?));
    Some(sign * digits.iter().try_fold(0, append)?)
}
