//! Encodings: their names and numbers, and what a string under each may hold.

use super::{Chars, Str};
use crate::{ErrorKind, Res, Runtime, Throw};

/// Each is numbered as the `encoding` op gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Encoding {
    Ascii,
    Latin1,
    Binary,
    Utf8,
    Utf16,
    Ucs2,
    Ucs4,
}

use Encoding::{Ascii, Binary, Latin1, Ucs2, Ucs4, Utf8, Utf16};

/// Whether a Unicode string may hold it: it is neither a surrogate nor a noncharacter.
#[inline]
pub(super) fn is_character(code: u32) -> bool {
    code < 0xd800 || matches!(code, 0xe000..0xfdd0 | 0xfdf0..0x11_0000) && code & 0xfffe != 0xfffe
}

impl Encoding {
    pub const ALL: [Encoding; 7] = [Ascii, Latin1, Binary, Utf8, Utf16, Ucs2, Ucs4];

    pub fn name(self) -> &'static str {
        ["ascii", "iso-8859-1", "binary", "utf8", "utf16", "ucs2", "ucs4"][self as usize]
    }

    pub fn named(name: &str) -> Option<Encoding> {
        match name {
            "unicode" | "platform" => Some(Utf8),
            "fixed_8" => Some(Ascii),
            _ => Encoding::ALL.into_iter().find(|encoding| encoding.name() == name),
        }
    }

    pub fn numbered(number: i64) -> Option<Encoding> {
        Encoding::ALL.get(usize::try_from(number).ok()?).copied()
    }

    /// The encoding of a string joined from one of each.
    #[inline(always)]
    pub fn common(self, other: Encoding) -> Encoding {
        // Ranked in the order of their numbers, but for UCS-2, which might not hold the other.
        let rank = |encoding| if encoding == Ucs2 { Utf16 } else { encoding };
        if self == other {
            self
        } else if self as u8 > other as u8 {
            rank(self)
        } else {
            rank(other)
        }
    }

    pub fn is_unicode(self) -> bool {
        !matches!(self, Ascii | Latin1 | Binary)
    }

    /// The highest code point that it can hold.
    pub fn limit(self) -> u32 {
        match self {
            Ascii => 0x7f,
            Latin1 | Binary => 0xff,
            Ucs2 => 0xffff,
            Utf8 | Utf16 | Ucs4 => char::MAX as u32,
        }
    }

    pub fn can_hold(self, chars: Chars) -> bool {
        let limit = self.limit();
        match chars {
            Chars::Narrow(bytes) => self != Ascii || bytes.is_ascii(),
            Chars::Wide(codes) => limit > 0xffff || codes.iter().all(|&code| code <= limit),
        }
    }

    /// An error unless it can hold all of `chars`.
    pub fn check_holds(self, rt: &Runtime, chars: Chars) -> Res<()> {
        if self.can_hold(chars) { Ok(()) } else { Err(self.lossy(rt)) }
    }

    fn lossy(self, rt: &Runtime) -> Throw {
        match self {
            Ucs2 => rt.error(ErrorKind::InvalidEncoding, "Lossy conversion to UCS-2"),
            _ => rt.error(ErrorKind::LossyConversion, "Lossy conversion to single byte encoding"),
        }
    }
}

impl Runtime {
    /// The encoding that a program names.
    pub fn require_encoding(&self, name: Str) -> Res<Encoding> {
        Encoding::named(&name.text()).ok_or_else(|| {
            self.error(ErrorKind::InvalidEncoding, format!("invalid encoding '{name}'"))
        })
    }
}

impl Str {
    /// The same characters under another encoding, or an error if it cannot hold them.
    pub fn transcode(self, rt: &Runtime, encoding: Encoding) -> Res<Str> {
        if self.is_null() || encoding == self.encoding() {
            return Ok(self);
        }
        encoding.check_holds(rt, self.chars())?;
        Ok(self.relabel(rt, encoding))
    }
}
