//! The header that all of Parrot's files start with, and the words, floats and strings after it.

use crate::{Error, Outcome, Version};
use std::borrow::Cow;

const MAGIC: &[u8; 8] = b"\xFEPBC\r\n\x1A\n";
/// The header and the segments of a bytecode file are padded to this.
const ALIGNMENT: usize = 16;

/// Whether a file is meant as one of Parrot's: bytecode, or a freeze image.
pub fn is_parrot_file(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC[..4])
}

/// How the machine that wrote a file lays out its numbers.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// 4 or 8 bytes.
    pub word_size: usize,
    big_endian: bool,
    /// 8, 12 or 16 bytes.
    float_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Ascii,
    Latin1,
    Binary,
    Utf8,
    Utf16,
    Ucs2,
    Ucs4,
}

#[derive(Clone, Debug)]
pub struct Text<'a> {
    pub encoding: Encoding,
    /// One byte per character for ascii, binary and iso-8859-1. Valid UTF-8 for all the others.
    pub bytes: Cow<'a, [u8]>,
}

/// The words still to be read.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub format: Format,
    pub rest: &'a [u8],
}

impl<'a> Words<'a> {
    /// Checks a file's header, and gives what follows it.
    pub fn after_header(file: &'a [u8]) -> Outcome<Words<'a>> {
        let header: &[u8; 18] = file.first_chunk().ok_or(Error::Truncated)?;
        if !header.starts_with(MAGIC) {
            return Err(Error::Damaged("its line ends were converted, as if it were text"));
        }
        let [.., word_size, order, floats, major, minor, patch, first, second, _, uuid_size] =
            *header;
        if [first, second] != Version::KNOWN_FORMAT {
            let version = Version { release: [major, minor, patch], format: [first, second] };
            return Err(Error::OtherVersion(version));
        }
        let (4 | 8, 0 | 1, 0..=2) = (word_size, order, floats) else {
            return Err(Error::Damaged("its word size, byte order or kind of float is unknown"));
        };
        let float_size = 8 + 4 * usize::from(floats);
        let format = Format { word_size: word_size.into(), big_endian: order == 1, float_size };
        let size = (header.len() + usize::from(uuid_size)).next_multiple_of(ALIGNMENT);
        Ok(Words { format, rest: file.get(size..).ok_or(Error::Truncated)? })
    }

    /// How many whole words are left.
    pub fn left(&self) -> usize {
        self.rest.len() / self.format.word_size
    }

    /// Takes `size` bytes, and the padding that fills their last word.
    #[inline]
    pub fn bytes(&mut self, size: usize) -> Outcome<&'a [u8]> {
        let bytes = self.rest.get(..size).ok_or(Error::Truncated)?;
        let mask = self.format.word_size - 1;
        self.rest = self.rest.get((size + mask) & !mask..).ok_or(Error::Truncated)?;
        Ok(bytes)
    }

    /// Takes `count` words, to be read by themselves.
    pub fn split_off(&mut self, count: usize) -> Outcome<Words<'a>> {
        Ok(Words { rest: self.bytes(count.saturating_mul(self.format.word_size))?, ..*self })
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Outcome<[u8; N]> {
        let (&first, rest) = self.rest.split_first_chunk().ok_or(Error::Truncated)?;
        self.rest = rest;
        Ok(first)
    }

    #[inline(always)]
    pub fn word(&mut self) -> Outcome<i64> {
        match (self.format.word_size, self.format.big_endian) {
            (8, false) => self.take().map(i64::from_le_bytes),
            (8, true) => self.take().map(i64::from_be_bytes),
            (_, false) => self.take().map(|bytes| i32::from_le_bytes(bytes).into()),
            (_, true) => self.take().map(|bytes| i32::from_be_bytes(bytes).into()),
        }
    }

    /// A word that cannot be negative.
    #[inline]
    pub fn index(&mut self) -> Outcome<usize> {
        usize::try_from(self.word()?)
            .map_err(|_| Error::Damaged("a size or a position is negative"))
    }

    /// How many items follow, each of which takes at least a word.
    #[inline]
    pub fn count(&mut self) -> Outcome<usize> {
        let count = self.index()?;
        if count <= self.left() { Ok(count) } else { Err(Error::Truncated) }
    }

    /// Takes `count` words, each as `keep` makes it.
    pub fn words<T>(&mut self, count: usize, mut keep: impl FnMut(i64) -> T) -> Outcome<Vec<T>> {
        fn all<const N: usize, T>(bytes: &[u8], word: impl FnMut([u8; N]) -> T) -> Vec<T> {
            bytes.as_chunks().0.iter().copied().map(word).collect()
        }
        let bytes = self.split_off(count)?.rest;
        Ok(match (self.format.word_size, self.format.big_endian) {
            (8, false) => all(bytes, |bytes| keep(i64::from_le_bytes(bytes))),
            (8, true) => all(bytes, |bytes| keep(i64::from_be_bytes(bytes))),
            (_, false) => all(bytes, |bytes| keep(i32::from_le_bytes(bytes).into())),
            (_, true) => all(bytes, |bytes| keep(i32::from_be_bytes(bytes).into())),
        })
    }

    pub fn float(&mut self) -> Outcome<f64> {
        let mut float = Words { rest: self.bytes(self.format.float_size)?, ..*self };
        Ok(match (self.format.float_size, self.format.big_endian) {
            (8, false) => f64::from_le_bytes(float.take()?),
            (_, false) => {
                from_extended(u64::from_le_bytes(float.take()?), u16::from_le_bytes(float.take()?))
            }
            // PowerPC's long double is a sum of two doubles, of which the first is the nearest.
            (_, true) => f64::from_be_bytes(float.take()?),
        })
    }

    /// A name that ends in a zero byte.
    pub fn c_string(&mut self) -> Outcome<&'a [u8]> {
        let size = self.rest.iter().position(|&byte| byte == 0).ok_or(Error::Truncated)?;
        Ok(&self.bytes(size + 1)?[..size])
    }

    /// A string's encoding, and its bytes as they are stored. `None` for the null string.
    #[inline]
    pub(crate) fn raw_text(&mut self) -> Outcome<Option<(Encoding, &'a [u8])>> {
        use Encoding::*;
        let flags = self.word()?;
        if flags == -1 {
            return Ok(None);
        }
        let encoding = [Ascii, Latin1, Binary, Utf8, Utf16, Ucs2, Ucs4].get(flags as usize >> 8);
        let encoding = *encoding.ok_or(Error::Damaged("a string has an unknown encoding"))?;
        let size = self.index()?;
        Ok(Some((encoding, self.bytes(size)?)))
    }

    /// `None` for the null string.
    #[inline]
    pub fn text(&mut self) -> Outcome<Option<Text<'a>>> {
        let Some((encoding, bytes)) = self.raw_text()? else { return Ok(None) };
        let borrowed = |encoding| Some(Text { encoding, bytes: bytes.into() });
        let text = match encoding {
            // Parrot labels a file's name as ASCII, whatever it holds.
            Encoding::Ascii if !bytes.is_ascii() => match str::from_utf8(bytes) {
                Ok(_) => borrowed(Encoding::Utf8),
                Err(_) => borrowed(Encoding::Latin1),
            },
            Encoding::Ascii | Encoding::Latin1 | Encoding::Binary => borrowed(encoding),
            Encoding::Utf8 => str::from_utf8(bytes).ok().and(borrowed(encoding)),
            _ => self.wide(encoding, bytes).map(|text| Text { encoding, bytes: text.into() }),
        };
        text.map(Some).ok_or(Error::Damaged("a string is not valid in its encoding"))
    }

    /// The UTF-8 for a string of two or four bytes to the unit.
    fn wide(&self, encoding: Encoding, bytes: &[u8]) -> Option<Vec<u8>> {
        let width = if encoding == Encoding::Ucs4 { 4 } else { 2 };
        let append = |unit, &byte| unit << 8 | u32::from(byte);
        let units = bytes.chunks(width).map(|unit| match self.format.big_endian {
            true => unit.iter().fold(0, append),
            false => unit.iter().rfold(0, append),
        });
        let text: Option<String> = match encoding {
            Encoding::Utf16 => {
                char::decode_utf16(units.map(|u| u as u16)).map(Result::ok).collect()
            }
            _ => units.map(char::from_u32).collect(),
        };
        text.filter(|_| bytes.len().is_multiple_of(width)).map(String::into_bytes)
    }
}

impl std::fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if matches!(self.encoding, Encoding::Latin1 | Encoding::Binary) {
            self.bytes.iter().try_for_each(|&byte| std::fmt::Write::write_char(f, byte.into()))
        } else {
            f.write_str(&String::from_utf8_lossy(&self.bytes))
        }
    }
}

/// The double for an x87 float: 64 bits of significand, and then the sign and 15 of exponent.
fn from_extended(significand: u64, sign_and_exponent: u16) -> f64 {
    const BIAS: i32 = 16383 + 63;
    let magnitude = match sign_and_exponent & 0x7FFF {
        0x7FFF if significand << 1 == 0 => f64::INFINITY,
        0x7FFF => f64::NAN,
        exponent => {
            // In two steps, since the whole factor may be out of range when the result is not.
            let scale = (i32::from(exponent) - BIAS).clamp(-2000, 2000);
            significand as f64 * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2)
        }
    };
    if sign_and_exponent >> 15 == 1 { -magnitude } else { magnitude }
}
