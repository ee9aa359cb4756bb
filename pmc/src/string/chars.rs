//! [`Chars`]: a borrowed view of a string's code points.

use std::cmp::Ordering;
use std::ops::Range;

/// A wide view may happen to hold only small code points.
#[derive(Clone, Copy, Debug)]
pub enum Chars<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u32]),
}

impl<'a> Chars<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Chars::Narrow(bytes) => bytes.len(),
            Chars::Wide(codes) => codes.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        matches!(self, Chars::Wide(_))
    }

    /// Whether any code point is above 255.
    #[inline(always)]
    pub fn needs_wide(self) -> bool {
        matches!(self, Chars::Wide(codes) if codes.iter().any(|&code| code > 0xff))
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u32> {
        match self {
            Chars::Narrow(bytes) => bytes.get(index).map(|&byte| byte.into()),
            Chars::Wide(codes) => codes.get(index).copied(),
        }
    }

    /// The part of `range` that is in bounds.
    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Chars<'a> {
        let end = range.end.min(self.len());
        let range = range.start.min(end)..end;
        match self {
            Chars::Narrow(bytes) => Chars::Narrow(&bytes[range]),
            Chars::Wide(codes) => Chars::Wide(&codes[range]),
        }
    }

    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.get(index).unwrap_or_default())
    }
}

impl PartialEq for Chars<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Chars::Narrow(left), Chars::Narrow(right)) => left == right,
            (Chars::Wide(left), Chars::Wide(right)) => left == right,
            _ => self.len() == other.len() && self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Chars<'_> {}

impl PartialOrd for Chars<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Chars<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Chars::Narrow(left), Chars::Narrow(right)) => left.cmp(right),
            (Chars::Wide(left), Chars::Wide(right)) => left.cmp(right),
            _ => self.iter().cmp(other.iter()),
        }
    }
}
