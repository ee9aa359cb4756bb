//! Taking strings apart and putting them together, with the positions and errors that PIR expects.

use super::encoding::is_character;
use super::{Chars, Encoding, Str};
use crate::Rooted;
use crate::types::{FixedArray, ResizableArray, StringPmc};
use crate::{ErrorKind, Kind, Pmc, Res, Runtime, Throw, Value};

#[cold]
fn null_string(rt: &Runtime) -> Throw {
    rt.error(ErrorKind::UnexpectedNull, "Invalid operation on null string")
}

impl Str {
    #[inline(always)]
    pub fn require_non_null(self, rt: &Runtime) -> Res<()> {
        if self.is_null() { Err(null_string(rt)) } else { Ok(()) }
    }

    /// A negative offset counts from the end. One before the start gives a huge index.
    #[inline(always)]
    fn index_of(self, offset: i64) -> usize {
        (offset as usize).wrapping_add(if offset < 0 { self.len() } else { 0 })
    }

    /// The code point at `offset`.
    #[inline(always)]
    pub fn ord(self, rt: &Runtime, offset: i64) -> Res<i64> {
        match self.chars().get(self.index_of(offset)) {
            Some(code) => Ok(code.into()),
            None => Err(self.no_character(rt, offset)),
        }
    }

    #[cold]
    fn no_character(self, rt: &Runtime, offset: i64) -> Throw {
        let place = match offset {
            _ if self.is_null() => return null_string(rt),
            _ if self.is_empty() => "of empty string",
            ..0 => "before beginning of string",
            _ => "past end of string",
        };
        rt.error(ErrorKind::OrdOutOfString, format!("Cannot get character {place}"))
    }

    /// Up to `length` characters from `offset`.
    #[inline(always)]
    pub fn substr(self, rt: &Runtime, offset: i64, length: i64) -> Res<Str> {
        self.require_non_null(rt)?;
        let start = self.index_of(offset);
        if length < 1 || start == self.len() {
            return Ok(rt.empty_str());
        }
        if start > self.len() {
            return Err(rt.error(ErrorKind::SubstrOutOfString, "Cannot take substr outside string"));
        }
        Ok(self.slice(rt, start..start + length as usize))
    }

    /// With `new` for up to `length` characters from `offset`, or for all if `length` is negative.
    pub fn replace(self, rt: &Runtime, offset: i64, length: i64, new: Str) -> Res<Str> {
        if self.is_null() {
            return Err(rt.error(ErrorKind::UnexpectedNull, "Can't replace in NULL string"));
        }
        let (start, chars) = (self.index_of(offset), self.chars());
        if start > self.len() {
            let message = "Can only replace inside string or index after end of string";
            return Err(rt.error(ErrorKind::SubstrOutOfString, message));
        }
        let rest = start.saturating_add(length as usize)..self.len();
        if start == 0 && new.is_empty() {
            // Programs consume input this way, so it must not copy what is left.
            return Ok(self.slice(rt, rest));
        }
        let parts = [chars.slice(0..start), new.chars(), chars.slice(rest)];
        rt.join_chars(&parts, self.encoding().common(new.encoding()))
    }

    /// Its pieces between `separator`s, or its characters if that is empty. Null if either is.
    pub fn split(self, rt: &Runtime, separator: Str) -> Res<Pmc> {
        if self.is_null() || separator.is_null() {
            return Ok(Pmc::NULL);
        }
        let class = rt.class_of::<ResizableArray<Str>>();
        if rt.mapped_class(*class) != *class {
            let array = rt.new_mapped(*class)?;
            return self
                .each_piece(rt, separator, |piece| {
                    rt.check_heap_limit()?;
                    array.push(rt, piece.into())
                })
                .map(|()| array);
        }
        let array = class.create(rt);
        let mut pieces = Rooted::<Str, 32>::new();
        self.each_piece(rt, separator, |piece| {
            pieces.push(piece);
            rt.require_memory(size_of_val(&*pieces))
        })?;
        array.items.extend(rt, &pieces).map(|()| array.pmc())
    }

    #[inline(always)]
    fn each_piece(
        self,
        rt: &Runtime,
        separator: Str,
        mut take: impl FnMut(Str) -> Res<()>,
    ) -> Res<()> {
        if separator.is_empty() || self.is_empty() {
            return (0..self.len()).try_for_each(|at| take(self.slice(rt, at..at + 1)));
        }
        let mut start = 0;
        while let Some(length) = self.chars().slice(start..self.len()).find(separator.chars()) {
            take(self.slice(rt, start..start + length))?;
            start += length + separator.len();
        }
        take(self.slice(rt, start..self.len()))
    }

    /// The elements of any array, with this string between them.
    pub fn join(self, rt: &Runtime, array: Pmc) -> Res<Str> {
        let is_native = array.class().is_some_and(|class| class.native().is_some());
        if is_native && let Some(strings) = array.cast::<FixedArray<Str>>() {
            return self.join_all(rt, &Rooted::<Str, 32>::from(&strings.items));
        }
        let boxes = array.cast::<FixedArray<Pmc>>().filter(|_| is_native);
        let mut parts = Rooted::<Str, 32>::new();
        for index in 0..array.elements(rt)? {
            let part = match boxes.map(|boxes| boxes.items.get(index as usize).unwrap_or(Pmc::NULL))
            {
                Some(element) if element.is_null() => Str::NULL,
                Some(element) => match element.exactly::<StringPmc>(rt.core().string) {
                    Some(string) => string.str_val.get(),
                    None => element.get_string(rt)?,
                },
                None => array.get_keyed(rt, Value::Int(index), Kind::Str)?.to_str(rt)?,
            };

            parts.push(part);
        }
        self.join_all(rt, &parts)
    }

    /// As it would be written between double quotes, in ASCII.
    pub fn escape(self, rt: &Runtime) -> Res<Str> {
        if self.is_null() {
            return Ok(self);
        }
        let mut text = Vec::with_capacity(2 * self.len());
        for code in self.chars().iter() {
            let letter = match code {
                0x07 => b'a',
                0x08 => b'b',
                0x09 => b't',
                0x0a => b'n',
                0x0c => b'f',
                0x0d => b'r',
                0x1b => b'e',
                0x22 | 0x5c => code as u8,
                0x20..0x7f => {
                    text.push(code as u8);
                    continue;
                }
                0x100..0x1_0000 => {
                    push_hex(&mut text, b"\\u", code, 4);
                    continue;
                }
                _ => {
                    push_hex(&mut text, b"\\x{", code, (code | 1).ilog2() / 4 + 1);
                    text.push(b'}');
                    continue;
                }
            };
            text.extend([b'\\', letter]);
        }
        rt.join_chars(&[Chars::Narrow(&text)], Encoding::Ascii)
    }
}

#[inline(always)]
fn push_hex(text: &mut Vec<u8>, prefix: &[u8], code: u32, digits: u32) {
    text.extend_from_slice(prefix);
    text.extend((0..digits).rev().map(|at| b"0123456789abcdef"[(code >> (4 * at)) as usize % 16]));
}

impl Runtime {
    /// The string of one character, in the first of ASCII, Latin-1 and UTF-8 that holds it.
    #[inline]
    pub fn chr(&self, code: i64) -> Res<Str> {
        Ok(match u32::try_from(code) {
            Ok(0..0x80) => self.character(code as u8, Encoding::Ascii),
            Ok(0x80..0x100) => self.character(code as u8, Encoding::Latin1),
            Ok(code) if is_character(code) => {
                self.str_from_chars(Chars::Wide(&[code]), Encoding::Utf8)
            }
            _ => {
                let message = "Invalid character for UTF-8 encoding";
                return Err(self.error(ErrorKind::InvalidCharacter, message));
            }
        })
    }
}
