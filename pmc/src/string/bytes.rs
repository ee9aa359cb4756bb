//! A string's bytes outside the VM. Units of 16 and 32 bits are in the machine's byte order.

use super::Encoding::{self, Ascii, Binary, Latin1, Ucs2, Ucs4, Utf8, Utf16};
use super::encoding::is_character;
use super::{Chars, Str};
use crate::{ErrorKind, Res, Runtime};

/// What is wrong with some bytes.
type Fault = (ErrorKind, &'static str);

pub(super) fn to_char(code: u32) -> char {
    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}

impl Encoding {
    /// The size of the units that its characters are made of.
    pub fn unit(self) -> usize {
        match self {
            Ascii | Latin1 | Binary | Utf8 => 1,
            Utf16 | Ucs2 => 2,
            Ucs4 => 4,
        }
    }

    /// Appends the bytes of `chars`, which it must be able to hold.
    #[inline]
    pub fn encode(self, chars: Chars, into: &mut Vec<u8>) {
        match chars {
            Chars::Narrow(bytes) if !self.is_unicode() || self == Utf8 && bytes.is_ascii() => {
                into.extend_from_slice(bytes);
            }
            _ => self.encode_each(chars, into),
        }
    }

    fn encode_each(self, chars: Chars, into: &mut Vec<u8>) {
        into.reserve(chars.len() * self.unit());
        for code in chars.iter() {
            match self {
                Ascii | Latin1 | Binary => into.push(code as u8),
                Utf8 if code < 0x80 => into.push(code as u8),
                Utf8 => into.extend(to_char(code).encode_utf8(&mut [0; 4]).as_bytes()),
                Utf16 | Ucs2 => {
                    for unit in to_char(code).encode_utf16(&mut [0; 2]) {
                        into.extend(unit.to_ne_bytes());
                    }
                }
                Ucs4 => into.extend(code.to_ne_bytes()),
            }
        }
    }

    /// How many bytes [`Encoding::encode`] appends for `chars`.
    pub(super) fn size_of(self, chars: Chars) -> usize {
        match (self, chars) {
            (Utf8, Chars::Narrow(bytes)) => {
                bytes.len() + bytes.iter().filter(|byte| !byte.is_ascii()).count()
            }
            (Utf8, _) => chars.iter().map(|code| to_char(code).len_utf8()).sum(),
            (Utf16, Chars::Wide(_)) => chars.iter().map(|code| 2 * to_char(code).len_utf16()).sum(),
            (fixed, _) => chars.len() * fixed.unit(),
        }
    }

    /// How many characters, up to `most`, lie whole at the start of `bytes`, and their size.
    pub fn measure(self, bytes: &[u8], most: usize) -> (usize, usize) {
        if !matches!(self, Utf8 | Utf16) {
            let count = most.min(bytes.len() / self.unit());
            return (count, count * self.unit());
        }
        let (mut count, mut size) = (0, 0);
        while count < most {
            let width = match (self, &bytes[size..]) {
                (Utf8, [first, ..]) => first.leading_ones().clamp(1, 4) as usize,
                (_, &[a, b, ..]) if (0xd800..0xdc00).contains(&u16::from_ne_bytes([a, b])) => 4,
                _ => 2,
            };
            if size + width > bytes.len() {
                break;
            }
            (count, size) = (count + 1, size + width);
        }
        (count, size)
    }

    fn decode(self, bytes: &[u8]) -> Result<Vec<u32>, Fault> {
        use ErrorKind::{InvalidCharacter, InvalidStringRepresentation, MalformedUtf16};
        let halves = || bytes.as_chunks().0.iter().map(|&unit| u16::from_ne_bytes(unit));
        let (unaligned, invalid) = match self {
            Utf8 => ("", "Invalid character in UTF-8 string"),
            Utf16 => ("Unaligned end in UTF-16 string", "Non-character in UTF-16 string"),
            Ucs2 => ("Unaligned end in UCS-2 string", "Invalid character in UCS-2 string"),
            Ucs4 => ("Unaligned end in UCS-4 string", "Invalid character in UCS-4 string"),
            _ => return Err((InvalidStringRepresentation, "Invalid character in ASCII string")),
        };
        if !bytes.len().is_multiple_of(self.unit()) {
            return Err((InvalidCharacter, unaligned));
        }
        let mut codes = Vec::with_capacity(bytes.len() / self.unit());
        match self {
            Utf8 => match str::from_utf8(bytes) {
                Ok(text) => codes.extend(text.chars().map(u32::from)),
                Err(error) => return Err(utf8_fault(&bytes[error.valid_up_to()..])),
            },
            Utf16 => {
                let mut decoded = char::decode_utf16(halves()).peekable();
                while let Some(next) = decoded.next() {
                    codes.push(match next {
                        Ok(character) => character.into(),
                        Err(lone)
                            if lone.unpaired_surrogate() < 0xdc00 && decoded.peek().is_none() =>
                        {
                            return Err((MalformedUtf16, unaligned));
                        }
                        Err(_) => return Err((MalformedUtf16, "Malformed UTF-16 string")),
                    });
                }
            }
            Ucs2 => codes.extend(halves().map(u32::from)),
            _ => codes.extend(bytes.as_chunks().0.iter().map(|&unit| u32::from_ne_bytes(unit))),
        }
        let valid = codes.iter().all(|&code| is_character(code));
        if valid { Ok(codes) } else { Err((InvalidCharacter, invalid)) }
    }
}

/// Why `rest` does not start with a character.
fn utf8_fault(rest: &[u8]) -> Fault {
    let message = match rest {
        [first @ 0xc2..=0xf4, ..] if rest.len() < first.leading_ones() as usize => {
            "Unaligned end in UTF-8 string"
        }
        [0xe0, 0x80..0xa0, ..] | [0xf0, 0x80..0x90, ..] => "Overlong form in UTF-8 string",
        [0xed, 0xa0..0xc0, ..] | [0xf4, 0x90..0xc0, ..] => "Invalid character in UTF-8 string",
        _ => "Malformed UTF-8 string",
    };
    (ErrorKind::MalformedUtf8, message)
}

impl Str {
    /// Its bytes in its own encoding.
    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encoding().encode(self.chars(), &mut bytes);
        bytes
    }
}

impl Runtime {
    /// The string that `bytes` encode, or an error that says why they are not one.
    pub fn str_from_bytes(&self, bytes: &[u8], encoding: Encoding) -> Res<Str> {
        if matches!(encoding, Latin1 | Binary) || encoding.unit() == 1 && bytes.is_ascii() {
            return self.join_chars(&[Chars::Narrow(bytes)], encoding);
        }
        let codes = encoding.decode(bytes).map_err(|(kind, message)| self.error(kind, message))?;
        self.join_chars(&[Chars::Wide(&codes)], encoding)
    }
}
