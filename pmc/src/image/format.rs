//! The bytes of format version 1, as `docs/freezing.md` specifies them. Every number here is
//! permanent, so none comes from the order of a Rust enum.

use super::{Fault, Outcome};
use crate::{Chars, Encoding, Res, Runtime, Str};

pub const VERSION: u64 = 1;
const MAGIC: &[u8] = b"\x89COR";
const CHECKSUM_BYTES: usize = 4;
const LAST_CODE_POINT: u32 = 0x10_ffff;
/// This many elements of an integer list share one width.
pub const INTEGER_RUN: usize = 1024;

/// The first byte of a value.
pub mod tag {
    pub const NULL: u8 = 0x00;
    pub const FLOAT: u8 = 0x01;
    pub const STRING: u8 = 0x02;
    pub const NATIVE_FLOAT: u8 = 0x03;
    pub const NATIVE_STRING: u8 = 0x04;
    pub const OBJECT: u8 = 0x05;
    /// In these three, the low three bits are how many bytes follow, less one.
    pub const INTEGER: u8 = 0x08;
    pub const NATIVE_INTEGER: u8 = 0x10;
    pub const EARLIER: u8 = 0x18;
    /// The low seven bits are the shape.
    pub const SHORT_OBJECT: u8 = 0x80;
}

/// How the contents of a pointer attribute are laid out.
pub mod form {
    pub const VALUES: u8 = 0;
    pub const STRING_MAP: u8 = 1;
    pub const MAP: u8 = 2;
    pub const STRINGS: u8 = 3;
    pub const INTEGERS: u8 = 4;
    pub const FLOATS: u8 = 5;
    pub const BYTES: u8 = 6;
    pub const BITS: u8 = 7;
}

/// Each encoding, at its number, with the last code point that it holds.
const ENCODINGS: [(Encoding, u32); 7] = [
    (Encoding::Ascii, 0x7f),
    (Encoding::Latin1, 0xff),
    (Encoding::Binary, 0xff),
    (Encoding::Utf8, LAST_CODE_POINT),
    (Encoding::Utf16, LAST_CODE_POINT),
    (Encoding::Ucs2, 0xffff),
    (Encoding::Ucs4, LAST_CODE_POINT),
];
const WIDE: u8 = 0x80;

/// The bytes written so far.
#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[inline(always)]
    pub fn uint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    #[inline(always)]
    pub fn count(&mut self, count: usize) {
        self.uint(count as u64);
    }

    #[inline(always)]
    pub fn int(&mut self, value: i64) {
        self.uint(zigzag(value));
    }

    #[inline(always)]
    pub fn float(&mut self, value: f64) {
        self.bytes(&value.to_le_bytes());
    }

    pub fn name(&mut self, name: &str) {
        self.count(name.len());
        self.bytes(name.as_bytes());
    }

    /// A tag and eight bytes, in one store.
    #[inline(always)]
    pub fn tagged(&mut self, tag: u8, bits: u64) {
        self.bytes(&tagged(tag, bits));
    }

    /// A tag that carries the width, and as few bytes as hold `value`.
    #[inline(always)]
    pub fn sized(&mut self, tag: u8, value: u64) {
        let (tag, len) = sized(tag, value);
        let end = self.0.len() + len;
        self.tagged(tag, value);
        self.0.truncate(end);
    }

    #[inline(always)]
    pub fn contents(&mut self, form: u8, len: usize) {
        self.uint(if len == 0 { 0 } else { (len as u64) << 3 | u64::from(form) });
    }

    #[inline(always)]
    pub fn earlier_text(&mut self, number: u32) {
        self.uint(u64::from(number) << 1 | 1);
    }

    #[inline(always)]
    pub fn new_text(&mut self, chars: Chars, encoding: Encoding) {
        match chars {
            Chars::Narrow(bytes) if encoding == Encoding::Ascii && bytes.is_ascii() => {
                self.count(bytes.len() << 2 | 2);
                self.bytes(bytes);
            }
            _ => self.other_text(chars, encoding),
        }
    }

    fn other_text(&mut self, chars: Chars, encoding: Encoding) {
        let highest = match chars {
            Chars::Narrow(bytes) => u32::from(!bytes.is_ascii()) * 0xff,
            Chars::Wide(codes) => codes.iter().copied().max().unwrap_or(0),
        };
        if matches!(chars, Chars::Wide(_)) && highest <= 0xff {
            let bytes: Vec<u8> = chars.iter().map(|code| code as u8).collect();
            return self.new_text(Chars::Narrow(&bytes), encoding);
        }
        // The characters matter more than a label that cannot hold them.
        let label =
            ENCODINGS.iter().position(|&(known, last)| known == encoding && highest <= last);
        let label = label.unwrap_or(ENCODINGS.len() - 1) as u8;
        self.count((chars.len() + 1) << 2);
        match chars {
            Chars::Narrow(bytes) => {
                self.byte(label);
                self.bytes(bytes);
            }
            Chars::Wide(codes) => {
                self.byte(label | WIDE);
                codes.iter().for_each(|&code| self.uint(code.into()));
            }
        }
    }

    pub fn integers(&mut self, values: &[i64]) {
        fn narrowed<const WIDTH: usize>(out: &mut Vec<u8>, run: &[i64]) {
            out.push(WIDTH as u8);
            let start = out.len();
            out.resize(start + run.len() * WIDTH, 0);
            for (to, value) in out[start..].as_chunks_mut::<WIDTH>().0.iter_mut().zip(run) {
                to.copy_from_slice(&value.to_le_bytes()[..WIDTH]);
            }
        }
        for run in values.chunks(INTEGER_RUN) {
            match run.iter().fold(0, |bits, &value| bits | zigzag(value)) {
                ..=0xff => narrowed::<1>(&mut self.0, run),
                0x100..=0xffff => narrowed::<2>(&mut self.0, run),
                0x1_0000..=0xffff_ffff => narrowed::<4>(&mut self.0, run),
                _ => narrowed::<8>(&mut self.0, run),
            }
        }
    }

    pub fn floats(&mut self, values: &[f64]) {
        self.0.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    pub fn bits(&mut self, bits: &[bool]) {
        let pack = |eight: &[bool]| eight.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        self.0.extend(bits.chunks(8).map(pack));
    }

    /// Puts the header and the catalog here, to go ahead of `objects`.
    pub fn front<'a>(&'a mut self, catalog: &[u8], counts: Counts, objects: &'a [u8]) -> Image<'a> {
        self.bytes(MAGIC);
        self.uint(VERSION);
        for count in [catalog.len(), objects.len(), counts.objects, counts.strings] {
            self.count(count);
        }
        self.bytes(catalog);
        Image { front: &self.0, objects }
    }
}

/// An image that has yet to be copied to where it is wanted.
pub struct Image<'a> {
    front: &'a [u8],
    objects: &'a [u8],
}

impl Image<'_> {
    pub fn size(&self) -> usize {
        self.front.len() + self.objects.len() + CHECKSUM_BYTES
    }

    /// Hands `write` all its bytes, in pieces that stay in the cache from the checksum to the copy.
    pub fn write(&self, mut write: impl FnMut(&[u8])) {
        let mut checksum = crc32fast::Hasher::new();
        for piece in [self.front].into_iter().chain(self.objects.chunks(16 << 10)) {
            checksum.update(piece);
            write(piece);
        }
        write(&checksum.finalize().to_le_bytes());
    }

    pub fn to_str(&self, rt: &Runtime) -> Res<Str> {
        rt.build_binary(self.size(), |append| self.write(append))
    }
}

#[inline(always)]
pub fn tagged(tag: u8, bits: u64) -> [u8; 9] {
    let mut bytes = [tag; 9];
    bytes[1..].copy_from_slice(&bits.to_le_bytes());
    bytes
}

/// The tag with the width of `value` in it, and how many bytes the two take.
#[inline(always)]
pub fn sized(tag: u8, value: u64) -> (u8, usize) {
    let more = (value | 1).ilog2() as usize / 8;
    (tag | more as u8, 2 + more)
}

#[inline(always)]
pub fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

#[inline(always)]
fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Counts {
    pub objects: usize,
    pub strings: usize,
}

/// The parts of an image whose checksum is right.
pub struct Envelope<'a> {
    pub counts: Counts,
    pub catalog: &'a [u8],
    pub objects: &'a [u8],
}

impl Envelope<'_> {
    pub fn open(image: &[u8]) -> Outcome<Envelope<'_>> {
        let truncated = |of: &str| Fault::new(format!("the image is truncated: {of}"));
        let in_header = || truncated("it ends inside its header");
        let Some(rest) = image.strip_prefix(MAGIC) else {
            return Err(match image {
                [] => Fault::new("the image is empty"),
                _ if MAGIC.starts_with(image) => in_header(),
                [0xfe, b'P', b'B', b'C', ..] => {
                    Fault::new("the image is one of Parrot's, whose format Corella does not read")
                }
                [0xc2, 0x89, b'C', b'O', b'R', ..] => {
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
    Object { shape: usize },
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
    pub fn bytes(&mut self, len: usize) -> Outcome<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(overrun)
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Outcome<u8> {
        self.0.split_off_first().copied().ok_or_else(overrun)
    }

    #[inline(always)]
    pub fn uint(&mut self) -> Outcome<u64> {
        match self.byte()? {
            small @ ..0x80 => Ok(small.into()),
            first => self.long_uint(first),
        }
    }

    fn long_uint(&mut self, first: u8) -> Outcome<u64> {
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
    pub fn index(&mut self) -> Outcome<usize> {
        Ok(usize::try_from(self.uint()?).unwrap_or(usize::MAX))
    }

    /// A count, and that many of something that takes at least a byte.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        (0..self.index()?).map(|_| read(self)).collect()
    }

    #[inline(always)]
    pub fn int(&mut self) -> Outcome<i64> {
        self.uint().map(unzigzag)
    }

    #[inline(always)]
    pub fn float(&mut self) -> Outcome<f64> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(overrun)?;
        self.0 = rest;
        Ok(f64::from_le_bytes(*bytes))
    }

    pub fn name(&mut self) -> Outcome<String> {
        let len = self.index()?;
        let name = str::from_utf8(self.bytes(len)?);
        Ok(name.map_err(|_| Fault::damaged("a name in it is not UTF-8"))?.into())
    }

    #[inline(always)]
    fn sized(&mut self, tag: u8) -> Outcome<u64> {
        let width = usize::from(tag & 7) + 1;
        if let Some(&eight) = self.0.first_chunk() {
            self.0 = &self.0[width..];
            return Ok(u64::from_le_bytes(eight) & u64::MAX >> (64 - 8 * width));
        }
        Ok(self.bytes(width)?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    #[inline(always)]
    pub fn item(&mut self) -> Outcome<Item> {
        let tag = self.byte()?;
        Ok(match tag {
            tag::SHORT_OBJECT.. => Item::Object { shape: (tag - tag::SHORT_OBJECT).into() },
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
            tag::OBJECT => Item::Object { shape: self.index()? },
            _ => return Err(Fault::damaged("a value in it has an unknown tag")),
        })
    }

    #[inline(always)]
    pub fn text(&mut self) -> Outcome<Text<'a>> {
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

    fn other_text(&mut self, len: usize) -> Outcome<Text<'a>> {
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
    pub fn contents(&mut self) -> Outcome<(u8, usize)> {
        let head = self.index()?;
        let (form, len) = (head as u8 & 7, head >> 3);
        let least = if form == form::BITS { len.div_ceil(8) } else { len };
        if least > self.0.len() { Err(overrun()) } else { Ok((form, len)) }
    }

    pub fn integers(&mut self, values: &mut [i64]) -> Outcome<()> {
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

    pub fn floats(&mut self, values: &mut [f64]) -> Outcome<()> {
        let stored = self.bytes(size_of_val(values))?.as_chunks().0;
        values.iter_mut().zip(stored).for_each(|(to, &from)| *to = f64::from_le_bytes(from));
        Ok(())
    }

    pub fn bits(&mut self, bits: &mut [bool]) -> Outcome<()> {
        let bytes = self.bytes(bits.len().div_ceil(8))?;
        bits.iter_mut().enumerate().for_each(|(at, bit)| *bit = bytes[at / 8] >> (at % 8) & 1 != 0);
        Ok(())
    }

    /// Checks that the objects took all of their part, and were as many as the header said.
    pub fn finish(&self, found: Counts, claimed: Counts) -> Outcome<()> {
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
pub fn lookup<T>(table: &[T], number: usize) -> Outcome<&T> {
    table.get(number).ok_or_else(|| Fault::damaged("it refers to something that it does not have"))
}
