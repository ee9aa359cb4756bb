//! Writing the format's terms.

use super::{CHECKSUM_BYTES, Counts, ENCODINGS, INTEGER_RUN, MAGIC, VERSION, WIDE, tag};
use crate::{Chars, Encoding, Res, Runtime, Str};

/// The number of `encoding`. The characters matter more than a label that cannot hold them.
fn label(encoding: Encoding, highest: u32) -> u8 {
    let fits = |&(known, last): &(Encoding, u32)| known == encoding && highest <= last;
    ENCODINGS.iter().position(fits).unwrap_or(ENCODINGS.len() - 1) as u8
}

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

    /// The tag of a new object.
    #[inline(always)]
    pub fn object(&mut self, class_entry: usize) {
        if class_entry < tag::SHORT_OBJECT.into() {
            self.byte(tag::SHORT_OBJECT | class_entry as u8);
        } else {
            self.byte(tag::OBJECT);
            self.count(class_entry);
        }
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
            Chars::Narrow(bytes) => {
                self.narrow_text_head(bytes, encoding);
                self.bytes(bytes);
            }
            Chars::Wide(codes) => self.wide_text(codes, encoding),
        }
    }

    /// What goes ahead of a new string's `bytes`.
    #[inline(always)]
    pub fn narrow_text_head(&mut self, bytes: &[u8], encoding: Encoding) {
        if encoding == Encoding::Ascii && bytes.is_ascii() {
            return self.count(bytes.len() << 2 | 2);
        }
        self.count((bytes.len() + 1) << 2);
        self.byte(label(encoding, 0xff));
    }

    fn wide_text(&mut self, codes: &[u32], encoding: Encoding) {
        let highest = codes.iter().copied().max().unwrap_or(0);
        if highest <= 0xff {
            let bytes: Vec<u8> = codes.iter().map(|&code| code as u8).collect();
            return self.new_text(Chars::Narrow(&bytes), encoding);
        }
        self.count((codes.len() + 1) << 2);
        self.byte(label(encoding, highest) | WIDE);
        codes.iter().for_each(|&code| self.uint(code.into()));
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
    pub fn front<'a>(
        &'a mut self,
        catalog: &[u8],
        counts: Counts,
        objects: Spliced<'a>,
    ) -> Image<'a> {
        self.bytes(MAGIC);
        self.uint(VERSION);
        for count in [catalog.len(), objects.size(), counts.objects, counts.strings] {
            self.count(count);
        }
        self.bytes(catalog);
        Image { front: &self.0, objects }
    }
}

/// Bytes, and long strings that belong at offsets in them, which saves copying those twice.
#[derive(Clone, Copy)]
pub struct Spliced<'a>(pub &'a [u8], pub &'a [(usize, Str)]);

impl Spliced<'_> {
    fn size(self) -> usize {
        self.0.len() + self.1.iter().map(|(_, text)| text.len()).sum::<usize>()
    }

    pub fn write(self, mut write: impl FnMut(&[u8])) {
        let mut written = 0;
        for (offset, text) in self.1.iter().take_while(|(offset, _)| *offset <= self.0.len()) {
            write(&self.0[written..*offset]);
            if let Chars::Narrow(bytes) = text.chars() {
                write(bytes);
            }
            written = *offset;
        }
        write(&self.0[written..]);
    }
}

/// An image that has yet to be copied to where it is wanted.
pub struct Image<'a> {
    front: &'a [u8],
    objects: Spliced<'a>,
}

impl Image<'_> {
    pub fn size(&self) -> usize {
        self.front.len() + self.objects.size() + CHECKSUM_BYTES
    }

    /// Hands `write` all its bytes, in pieces that stay in the cache from the checksum to the copy.
    pub fn write(&self, mut write: impl FnMut(&[u8])) {
        let mut checksum = crc32fast::Hasher::new();
        let mut part = |part: &[u8]| {
            for piece in part.chunks(16 << 10) {
                checksum.update(piece);
                write(piece);
            }
        };
        part(self.front);
        self.objects.write(part);
        write(&checksum.finalize().to_le_bytes());
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size());
        self.write(|piece| bytes.extend_from_slice(piece));
        bytes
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
