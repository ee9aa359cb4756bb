//! Reading the format's terms, from bytes that may be anything.

use super::{CHECKSUM_BYTES, Counts, ENCODINGS, INTEGER_RUN, MAGIC, VERSION, WIDE, form, tag};
use crate::Encoding;
use crate::image::{Fault, ImageResult};

#[inline(always)]
fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// The parts of an image whose checksum is right.
pub struct Envelope<'a> {
    pub counts: Counts,
    pub catalog: &'a [u8],
    pub objects: &'a [u8],
}

impl Envelope<'_> {
    pub fn open(image: &[u8]) -> ImageResult<Envelope<'_>> {
        let truncated = |of: &str| Fault::new(format!("the image is truncated: {of}"));
        let in_header = || truncated("it ends inside its header");
        let Some(rest) = image.strip_prefix(MAGIC) else {
            return Err(match image {
                [] => Fault::new("the image is empty"),
                _ if MAGIC.starts_with(image) => in_header(),
                [0xc2, 0x89, b'C', b'O', b'R', ..] | [0xc3, 0xbe, b'P', b'B', b'C', ..] => {
                    Fault::new("the image was converted to UTF-8: write and read it as binary")
                }
                _ => Fault::new("this is not a Corella freeze image"),
            });
        };
        let mut from = Reader(rest);
        let version = from.uint().map_err(|_| in_header())?;
        if version != VERSION {
            return Err(Fault::new(format!(
                "the image has format version {version}, and this Corella reads only version {VERSION}"
            )));
        }
        let mut next = || from.index().map_err(|_| in_header());
        let (catalog, objects) = (next()?, next()?);
        let counts = Counts { objects: next()?, strings: next()? };
        let header = image.len() - from.0.len();
        let size = (header + CHECKSUM_BYTES).saturating_add(catalog).saturating_add(objects);
        if image.len() < size {
            return Err(truncated(&format!("it has {} of its {size} bytes", image.len())));
        }
        if image.len() > size {
            let excess = image.len() - size;
            return Err(Fault::damaged(&format!("it is {excess} bytes longer than it says")));
        }
        let (covered, checksum) = image.split_at(size - CHECKSUM_BYTES);
        if crc32fast::hash(covered).to_le_bytes() != checksum {
            return Err(Fault::damaged("its checksum is wrong"));
        }
        if counts.objects > objects || counts.strings > objects {
            return Err(Fault::damaged("it claims more than it has room for"));
        }
        let (catalog, objects) = covered[header..].split_at(catalog);
        Ok(Envelope { counts, catalog, objects })
    }
}

/// A value as far as its own bytes tell. A string's text follows.
pub enum Item {
    Null,
    Integer(i64),
    Float(f64),
    String,
    NativeInteger(i64),
    NativeFloat(f64),
    NativeString,
    Earlier(usize),
    Object { class_entry: usize },
}

pub enum Text<'a> {
    Null,
    Earlier(usize),
    Narrow(&'a [u8], Encoding),
    Wide(Vec<u32>, Encoding),
}

/// The bytes still to be read.
pub struct Reader<'a>(pub &'a [u8]);

#[cold]
fn overrun() -> Fault {
    Fault::damaged("something in it runs past its end")
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn bytes(&mut self, len: usize) -> ImageResult<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(overrun)
    }

    #[inline(always)]
    pub fn byte(&mut self) -> ImageResult<u8> {
        self.0.split_off_first().copied().ok_or_else(overrun)
    }

    #[inline(always)]
    pub fn uint(&mut self) -> ImageResult<u64> {
        match self.byte()? {
            small @ ..0x80 => Ok(small.into()),
            first => self.long_uint(first),
        }
    }

    fn long_uint(&mut self, first: u8) -> ImageResult<u64> {
        let mut value = u64::from(first & 0x7f);
        for shift in (7..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Fault::damaged("a number in it is too long"))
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
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(overrun)?;
        self.0 = rest;
        Ok(f64::from_le_bytes(*bytes))
    }

    pub fn name(&mut self) -> ImageResult<String> {
        let len = self.index()?;
        let name = str::from_utf8(self.bytes(len)?);
        Ok(name.map_err(|_| Fault::damaged("a name in it is not UTF-8"))?.into())
    }

    #[inline(always)]
    fn sized(&mut self, tag: u8) -> ImageResult<u64> {
        let width = usize::from(tag & 7) + 1;
        if let Some(&eight) = self.0.first_chunk() {
            self.0 = &self.0[width..];
            return Ok(u64::from_le_bytes(eight) & u64::MAX >> (64 - 8 * width));
        }
        Ok(self.bytes(width)?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    #[inline(always)]
    pub fn item(&mut self) -> ImageResult<Item> {
        let tag = self.byte()?;
        Ok(match tag {
            tag::SHORT_OBJECT.. => Item::Object { class_entry: (tag - tag::SHORT_OBJECT).into() },
            tag::FLOAT => Item::Float(self.float()?),
            tag::STRING => Item::String,
            tag::NULL => Item::Null,
            _ if tag & !7 == tag::INTEGER => Item::Integer(unzigzag(self.sized(tag)?)),
            _ if tag & !7 == tag::EARLIER => {
                Item::Earlier(usize::try_from(self.sized(tag)?).unwrap_or(usize::MAX))
            }
            _ if tag & !7 == tag::NATIVE_INTEGER => Item::NativeInteger(unzigzag(self.sized(tag)?)),
            tag::NATIVE_FLOAT => Item::NativeFloat(self.float()?),
            tag::NATIVE_STRING => Item::NativeString,
            tag::OBJECT => Item::Object { class_entry: self.index()? },
            _ => return Err(Fault::damaged("a value in it has an unknown tag")),
        })
    }

    #[inline(always)]
    pub fn text(&mut self) -> ImageResult<Text<'a>> {
        let head = self.index()?;
        match head & 3 {
            1 | 3 => Ok(Text::Earlier(head >> 1)),
            2 => match self.bytes(head >> 2)? {
                bytes if bytes.is_ascii() => Ok(Text::Narrow(bytes, Encoding::Ascii)),
                _ => Err(bad_text()),
            },
            _ if head == 0 => Ok(Text::Null),
            _ => self.other_text((head >> 2) - 1),
        }
    }

    fn other_text(&mut self, len: usize) -> ImageResult<Text<'a>> {
        let label = self.byte()?;
        let &(encoding, last) = ENCODINGS.get(usize::from(label & !WIDE)).ok_or_else(bad_text)?;
        if label & WIDE == 0 {
            let bytes = self.bytes(len)?;
            let fits = last >= 0xff || bytes.is_ascii();
            return fits.then_some(Text::Narrow(bytes, encoding)).ok_or_else(bad_text);
        }
        let mut codes = Vec::with_capacity(len.min(self.0.len()));
        for _ in 0..len {
            let code = u32::try_from(self.uint()?).ok().filter(|&code| code <= last);
            codes.push(code.ok_or_else(bad_text)?);
        }
        Ok(Text::Wide(codes, encoding))
    }

    /// The form and the length of some contents, which the rest of the image has room for.
    #[inline(always)]
    pub fn contents(&mut self) -> ImageResult<(u8, usize)> {
        let head = self.index()?;
        let (form, len) = (head as u8 & 7, head >> 3);
        let least = if form == form::BITS { len.div_ceil(8) } else { len };
        if least > self.0.len() { Err(overrun()) } else { Ok((form, len)) }
    }

    pub fn integers(&mut self, values: &mut [i64]) -> ImageResult<()> {
        fn widen<const WIDTH: usize>(run: &mut [i64], bytes: &[u8], by: fn([u8; WIDTH]) -> i64) {
            run.iter_mut().zip(bytes.as_chunks().0).for_each(|(to, &from)| *to = by(from));
        }
        for run in values.chunks_mut(INTEGER_RUN) {
            let width = usize::from(self.byte()?);
            let bytes = self.bytes(run.len() * width)?;
            match width {
                1 => widen(run, bytes, |from| i8::from_le_bytes(from).into()),
                2 => widen(run, bytes, |from| i16::from_le_bytes(from).into()),
                4 => widen(run, bytes, |from| i32::from_le_bytes(from).into()),
                8 => widen(run, bytes, i64::from_le_bytes),
                _ => return Err(Fault::damaged("a list of integers in it has an unknown width")),
            }
        }
        Ok(())
    }

    pub fn floats(&mut self, values: &mut [f64]) -> ImageResult<()> {
        let stored = self.bytes(size_of_val(values))?.as_chunks().0;
        values.iter_mut().zip(stored).for_each(|(to, &from)| *to = f64::from_le_bytes(from));
        Ok(())
    }

    pub fn bits(&mut self, bits: &mut [bool]) -> ImageResult<()> {
        let bytes = self.bytes(bits.len().div_ceil(8))?;
        bits.iter_mut().enumerate().for_each(|(at, bit)| *bit = bytes[at / 8] >> (at % 8) & 1 != 0);
        Ok(())
    }

    /// Checks that the objects took all of their part, and were as many as the header said.
    pub fn finish(&self, found: Counts, claimed: Counts) -> ImageResult<()> {
        let agrees = self.0.is_empty() && found == claimed;
        agrees.then_some(()).ok_or_else(|| Fault::damaged("its header and its objects disagree"))
    }
}

#[cold]
fn bad_text() -> Fault {
    Fault::damaged("a string in it does not fit its encoding")
}

/// The entry that an image refers to by its number.
#[inline(always)]
pub fn lookup<T>(table: &[T], number: usize) -> ImageResult<&T> {
    table.get(number).ok_or_else(|| Fault::damaged("it refers to something that it does not have"))
}
