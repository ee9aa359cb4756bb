//! Reading the format's terms, from bytes that may be anything.

use super::envelope::Envelope;
use super::{Counts, ENCODINGS, FRAME, NESTING, RUN, VERSION, WIDE, form, tag};
use crate::heap::Scratch;
use crate::image::{Fault, ImageResult};
use crate::{Chars, Encoding};
use std::io::Read;

/// Room is made for elements before they are read: this many for each byte that has arrived.
const CLAIMS_PER_BYTE: usize = 16;

#[inline(always)]
fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// A value as far as its own bytes tell.
pub enum Item {
    Null,
    Integer(i64),
    Float(f64),
    /// A text follows.
    String,
    /// This many characters follow.
    AsciiString(usize),
    /// A new String, of the text with this number.
    StringOfEarlier(usize),
    NativeInteger(i64),
    NativeFloat(f64),
    /// A text follows.
    NativeString,
    Earlier(usize),
    Object {
        class_entry: usize,
    },
    /// This many values follow.
    Array(usize),
    /// A list of texts follows, and then a value for each.
    RecordWithKeys,
    Record {
        keys: usize,
    },
    /// More of the catalog follows, and then the value.
    Catalog,
}

pub enum Text<'a> {
    Null,
    Earlier(usize),
    New(Chars<'a>, Encoding),
    /// Its bytes are for [`Reader::long_text`] to read.
    Long(usize, Encoding),
}

/// The bytes still to be read. It holds only those that have arrived and are not yet used.
#[derive(Default)]
pub struct Reader<'a> {
    window: Scratch<u8>,
    at: usize,
    /// How many bytes came before the window.
    passed: usize,
    /// How many more elements may be claimed.
    room: usize,
    codes: Vec<u32>,
    is_version_1: bool,
    envelope: Option<Envelope<'a>>,
}

#[cold]
fn overrun() -> Fault {
    Fault::damaged("something in it runs past its end")
}

#[cold]
fn bad_text() -> Fault {
    Fault::damaged("a string in it does not fit its encoding")
}

#[cold]
fn bad_width() -> Fault {
    Fault::damaged("a list of numbers in it has an unknown width")
}

#[inline(always)]
pub(super) fn uint_from(mut next: impl FnMut() -> ImageResult<u8>) -> ImageResult<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = next()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(Fault::damaged("a number in it is too long"))
}

impl<'a> Reader<'a> {
    /// Starts on the image that `from` has next. `window` is only wanted for its memory.
    pub fn open(from: &'a mut dyn Read, mut window: Scratch<u8>) -> ImageResult<Reader<'a>> {
        window.clear();
        let envelope = Envelope::open(from, &mut window)?;
        let (room, is_version_1) = (window.len() * CLAIMS_PER_BYTE, envelope.header.is_some());
        Ok(Reader { window, room, is_version_1, envelope: Some(envelope), ..Reader::default() })
    }

    /// Reads terms that have no envelope.
    pub fn over(bytes: &[u8]) -> Reader<'a> {
        let mut reader = Reader::default();
        reader.window.extend_from_slice(bytes);
        reader
    }

    pub fn into_window(self) -> Scratch<u8> {
        self.window
    }

    pub fn version(&self) -> u64 {
        if self.is_version_1 { 1 } else { VERSION }
    }

    /// How many bodies may be open at once. In version 1 they all wait their turn.
    pub fn nesting(&self) -> usize {
        if self.version() == 1 { 0 } else { NESTING }
    }

    /// The catalog that comes ahead of all values in version 1.
    pub fn leading_catalog(&mut self) -> ImageResult<Option<&[u8]>> {
        let header = self.envelope.as_ref().and_then(|envelope| envelope.header);
        header.map(|header| self.bytes(header.catalog_bytes)).transpose()
    }

    /// How many bytes of values and catalog have been used.
    pub fn position(&self) -> usize {
        self.passed + self.at
    }

    /// How many bytes have been taken from the stream.
    pub fn size(&self) -> usize {
        self.envelope.as_ref().map_or(0, |envelope| envelope.size)
    }

    pub fn is_used_up(&self) -> bool {
        self.at == self.window.len() && self.envelope.as_ref().is_none_or(|it| it.has_ended)
    }

    /// Checks that the values took all of the image, and were as many as any header said.
    pub fn finish(&self, found: Counts) -> ImageResult<()> {
        let header = self.envelope.as_ref().and_then(|envelope| envelope.header);
        if !self.is_used_up() || header.is_some_and(|header| header.counts != found) {
            return Err(Fault::damaged("its header and its objects disagree"));
        }
        Ok(())
    }

    /// Checks that the stream has nothing after the image.
    pub fn require_end(&mut self) -> ImageResult<()> {
        self.envelope.as_mut().map_or(Ok(()), Envelope::require_end)
    }

    fn read_frame(&mut self) -> ImageResult<()> {
        let envelope = self.envelope.as_mut().filter(|it| !it.has_ended).ok_or_else(overrun)?;
        if self.at > 0 {
            self.window.copy_within(self.at.., 0);
            self.window.truncate(self.window.len() - self.at);
            (self.passed, self.at) = (self.passed + self.at, 0);
        }
        let before = self.window.len();
        envelope.next_frame(&mut self.window)?;
        self.room = self.room.saturating_add((self.window.len() - before) * CLAIMS_PER_BYTE);
        Ok(())
    }

    /// Reads frames until `len` bytes are at hand.
    #[cold]
    #[inline(never)]
    fn fill(&mut self, len: usize) -> ImageResult<()> {
        while self.window.len() - self.at < len {
            self.read_frame()?;
        }
        Ok(())
    }

    /// Call before making room for `count` things that each take a byte or more of the image.
    /// It reads ahead if need be, which keeps memory in step with the image's real size.
    #[inline(always)]
    pub fn claim(&mut self, count: usize) -> ImageResult<()> {
        #[cold]
        #[inline(never)]
        fn read_ahead(from: &mut Reader, count: usize) -> ImageResult<()> {
            while from.room < count {
                from.read_frame()?;
            }
            Ok(())
        }
        if self.room < count {
            read_ahead(self, count)?;
        }
        self.room -= count;
        Ok(())
    }

    #[inline(always)]
    pub fn bytes(&mut self, len: usize) -> ImageResult<&[u8]> {
        if self.window.len() - self.at < len {
            self.fill(len)?;
        }
        let start = self.at;
        self.at += len;
        Ok(&self.window[start..self.at])
    }

    /// Shows `take` the next `len` bytes, as they arrive.
    pub fn pieces(&mut self, mut len: usize, mut take: impl FnMut(&[u8])) -> ImageResult<()> {
        while len > 0 {
            self.fill(1)?;
            let piece = self.bytes(len.min(self.window.len() - self.at))?;
            len -= piece.len();
            take(piece);
        }
        Ok(())
    }

    /// The bytes that have arrived. [`Reader::skip`] uses some of them.
    #[inline(always)]
    pub fn at_hand(&self) -> &[u8] {
        &self.window[self.at..]
    }

    /// The next bytes, if that many are at hand. [`Reader::skip`] uses some of them.
    #[inline(always)]
    pub fn peek<const N: usize>(&self) -> Option<&[u8; N]> {
        self.window.get(self.at..self.at + N)?.first_chunk()
    }

    #[inline(always)]
    pub fn skip(&mut self, len: usize) {
        self.at += len;
    }

    #[inline(always)]
    pub fn byte(&mut self) -> ImageResult<u8> {
        let Some(&byte) = self.window.get(self.at) else { return Ok(self.slowly(1)? as u8) };
        self.at += 1;
        Ok(byte)
    }

    /// A number of `width` bytes, from 1 to 8.
    #[inline(always)]
    fn fixed(&mut self, width: usize) -> ImageResult<u64> {
        let Some(&eight) = self.peek() else { return self.slowly(width) };
        self.at += width;
        Ok(u64::from_le_bytes(eight) & u64::MAX >> (64 - 8 * width))
    }

    #[cold]
    #[inline(never)]
    fn slowly(&mut self, width: usize) -> ImageResult<u64> {
        Ok(self.bytes(width)?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    #[inline(always)]
    pub fn uint(&mut self) -> ImageResult<u64> {
        if let Some(&small @ ..0x80) = self.window.get(self.at) {
            self.at += 1;
            return Ok(small.into());
        }
        self.long_uint()
    }

    #[inline(never)]
    fn long_uint(&mut self) -> ImageResult<u64> {
        uint_from(|| self.byte())
    }

    #[inline(always)]
    pub fn index(&mut self) -> ImageResult<usize> {
        Ok(usize::try_from(self.uint()?).unwrap_or(usize::MAX))
    }

    /// A count, and that many of something that takes at least a byte.
    pub fn list<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> ImageResult<T>,
    ) -> ImageResult<Vec<T>> {
        (0..self.index()?).map(|_| read(self)).collect()
    }

    #[inline(always)]
    pub fn int(&mut self) -> ImageResult<i64> {
        self.uint().map(unzigzag)
    }

    #[inline(always)]
    pub fn float(&mut self) -> ImageResult<f64> {
        self.fixed(8).map(f64::from_bits)
    }

    /// A length, and that many bytes.
    pub fn counted(&mut self) -> ImageResult<&[u8]> {
        let len = self.index()?;
        self.bytes(len)
    }

    pub fn name(&mut self) -> ImageResult<String> {
        let name = str::from_utf8(self.counted()?);
        Ok(name.map_err(|_| Fault::damaged("a name in it is not UTF-8"))?.into())
    }

    #[inline(always)]
    pub fn item(&mut self) -> ImageResult<Item> {
        let tag = self.byte()?;
        let low = |bits: u8| usize::from(tag & bits);
        Ok(match tag {
            tag::FLOAT => Item::Float(self.float()?),
            tag::MEDIUM_INTEGER.. if !self.is_version_1 => {
                Item::Integer(unzigzag(u64::from(self.byte()?) << 6 | low(63) as u64))
            }
            tag::SHORT_OBJECT.. => Item::Object { class_entry: low(127) },
            tag::INTEGER..tag::NATIVE_INTEGER => Item::Integer(unzigzag(self.fixed(low(7) + 1)?)),
            tag::SMALL_INTEGER..tag::ASCII_STRING => Item::Integer(unzigzag(low(31) as u64)),
            tag::EARLIER..tag::SMALL_INTEGER => {
                Item::Earlier(usize::try_from(self.fixed(low(7) + 1)?).unwrap_or(usize::MAX))
            }
            tag::ASCII_STRING..tag::SHORT_ARRAY => Item::AsciiString(low(31)),
            tag::SHORT_ARRAY..tag::EARLIER_TEXT => Item::Array(low(15)),
            tag::EARLIER_TEXT..tag::ARRAY => {
                Item::StringOfEarlier(self.fixed(low(3) + 1)? as usize)
            }
            tag::SHORT_RECORD..tag::SHORT_OBJECT => Item::Record { keys: low(7) },
            tag::SINGLE_FLOAT => Item::Float(f32::from_bits(self.fixed(4)? as u32).into()),
            tag::NULL => Item::Null,
            tag::STRING => Item::String,
            tag::ARRAY => Item::Array(self.index()?),
            tag::RECORD => Item::Record { keys: self.index()? },
            tag::RECORD_WITH_KEYS => Item::RecordWithKeys,
            tag::OBJECT => Item::Object { class_entry: self.index()? },
            tag::CATALOG => Item::Catalog,
            tag::NATIVE_INTEGER..tag::EARLIER => {
                Item::NativeInteger(unzigzag(self.fixed(low(7) + 1)?))
            }
            tag::NATIVE_FLOAT => Item::NativeFloat(self.float()?),
            tag::NATIVE_STRING => Item::NativeString,
            _ => return Err(Fault::damaged("a value in it has an unknown tag")),
        })
    }

    #[inline(always)]
    pub fn text(&mut self) -> ImageResult<Text<'_>> {
        let head = self.index()?;
        match head & 3 {
            1 | 3 => Ok(Text::Earlier(head >> 1)),
            2 => self.narrow_text(head >> 2, Encoding::Ascii),
            _ if head == 0 => Ok(Text::Null),
            _ => self.other_text((head >> 2) - 1),
        }
    }

    #[inline(always)]
    pub fn narrow_text(&mut self, len: usize, encoding: Encoding) -> ImageResult<Text<'_>> {
        if len > FRAME {
            return self.claim(len).map(|()| Text::Long(len, encoding));
        }
        match self.bytes(len)? {
            bytes if encoding == Encoding::Ascii && !bytes.is_ascii() => Err(bad_text()),
            bytes => Ok(Text::New(Chars::Narrow(bytes), encoding)),
        }
    }

    /// Shows `take` the bytes of a [`Text::Long`].
    pub fn long_text(
        &mut self,
        (len, encoding): (usize, Encoding),
        mut take: impl FnMut(&[u8]),
    ) -> ImageResult<()> {
        let mut fits = true;
        self.pieces(len, |piece| {
            fits &= encoding != Encoding::Ascii || piece.is_ascii();
            take(piece);
        })?;
        if fits { Ok(()) } else { Err(bad_text()) }
    }

    fn other_text(&mut self, len: usize) -> ImageResult<Text<'_>> {
        let label = self.byte()?;
        let &(encoding, last) = ENCODINGS.get(usize::from(label & !WIDE)).ok_or_else(bad_text)?;
        if label & WIDE == 0 {
            return self.narrow_text(len, encoding);
        }
        self.codes.clear();
        for _ in 0..len {
            let code = u32::try_from(uint_from(|| self.byte())?).ok().filter(|&code| code <= last);
            self.codes.push(code.ok_or_else(bad_text)?);
        }
        Ok(Text::New(Chars::Wide(&self.codes), encoding))
    }

    /// The form and the length of some contents, which are claimed.
    #[inline(always)]
    pub fn contents(&mut self) -> ImageResult<(u8, usize)> {
        let head = self.index()?;
        let (form, len) = (head as u8 & 7, head >> 3);
        self.claim(if form == form::BITS { len.div_ceil(8) } else { len })?;
        Ok((form, len))
    }

    #[inline(always)]
    fn run<T, const WIDTH: usize>(
        &mut self,
        run: &mut [T],
        convert: impl Fn([u8; WIDTH]) -> T,
    ) -> ImageResult<()> {
        let stored = self.bytes(run.len() * WIDTH)?.as_chunks().0;
        run.iter_mut().zip(stored).for_each(|(to, &from)| *to = convert(from));
        Ok(())
    }

    pub fn integers(&mut self, values: &mut [i64]) -> ImageResult<()> {
        values.chunks_mut(RUN).try_for_each(|run| match self.byte()? {
            1 => self.run(run, |from| i8::from_le_bytes(from).into()),
            2 => self.run(run, |from| i16::from_le_bytes(from).into()),
            4 => self.run(run, |from| i32::from_le_bytes(from).into()),
            8 => self.run(run, i64::from_le_bytes),
            _ => Err(bad_width()),
        })
    }

    pub fn floats(&mut self, values: &mut [f64]) -> ImageResult<()> {
        let has_widths = self.version() > 1;
        values.chunks_mut(RUN).try_for_each(|run| match if has_widths { self.byte()? } else { 8 } {
            4 => self.run(run, |from| f32::from_le_bytes(from).into()),
            8 => self.run(run, f64::from_le_bytes),
            _ => Err(bad_width()),
        })
    }

    pub fn bits(&mut self, bits: &mut [bool]) -> ImageResult<()> {
        for eight in bits.chunks_mut(8) {
            let byte = self.byte()?;
            eight.iter_mut().enumerate().for_each(|(at, bit)| *bit = byte >> at & 1 != 0);
        }
        Ok(())
    }

    pub fn raw(&mut self, mut bytes: &mut [u8]) -> ImageResult<()> {
        self.pieces(bytes.len(), |piece| {
            if let Some(place) = bytes.split_off_mut(..piece.len()) {
                place.copy_from_slice(piece);
            }
        })
    }
}

/// The entry that an image refers to by its number.
#[inline(always)]
pub fn lookup<T>(table: &[T], number: usize) -> ImageResult<&T> {
    table.get(number).ok_or_else(|| Fault::damaged("it refers to something that it does not have"))
}
