//! Writing the format's terms.

use super::{ENCODINGS, FRAME, Frames, RUN, WIDE, tag};
use crate::{Chars, Encoding};
use std::hint::select_unpredictable;
use std::io;

const FIRST_BUFFER: usize = 1 << 10;

/// The number of `encoding`. The characters matter more than a label that cannot hold them.
fn label(encoding: Encoding, highest: u32) -> u8 {
    let fits = |&(known, last): &(Encoding, u32)| known == encoding && highest <= last;
    ENCODINGS.iter().position(fits).unwrap_or(ENCODINGS.len() - 1) as u8
}

/// Gathers one frame at a time, which stays in the processor's cache until it is sent. The default
/// sends nothing, and keeps all its bytes.
#[derive(Default)]
pub struct Writer<'a> {
    buffer: Vec<u8>,
    len: usize,
    frames: Option<Frames<'a>>,
}

impl<'a> Writer<'a> {
    /// `buffer` is empty, or is what an earlier writer has left.
    pub fn to(frames: Frames<'a>, buffer: Vec<u8>) -> Writer<'a> {
        Writer { buffer, len: 0, frames: Some(frames) }
    }

    pub fn written(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    pub fn has_failed(&self) -> bool {
        self.frames.as_ref().is_some_and(Frames::has_failed)
    }

    /// The rest of the present frame. [`Writer::advance`] keeps some of what is put there.
    #[inline(always)]
    pub fn room(&mut self) -> &mut [u8] {
        &mut self.buffer[self.len..]
    }

    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.len += len;
    }

    /// Sends the last frame.
    pub fn finish(&mut self) -> io::Result<()> {
        self.frames.take().map_or(Ok(()), |frames| frames.send_last(self.written()))
    }

    pub fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }

    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        match self.buffer.get_mut(self.len..self.len + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.len += bytes.len();
            }
            None => self.overflow(bytes),
        }
    }

    #[cold]
    #[inline(never)]
    fn overflow(&mut self, mut bytes: &[u8]) {
        loop {
            let room = &mut self.buffer[self.len..];
            let (now, later) = bytes.split_at(room.len().min(bytes.len()));
            room[..now.len()].copy_from_slice(now);
            (self.len, bytes) = (self.len + now.len(), later);
            match &mut self.frames {
                _ if bytes.is_empty() => return,
                Some(frames) if self.len == FRAME => {
                    frames.send(&self.buffer);
                    self.len = 0;
                }
                _ => self.buffer.resize((self.len * 2).max(FIRST_BUFFER), 0),
            }
        }
    }

    /// A byte and the first `used` of `rest`. Storing all of `rest` takes no branch on its length.
    #[inline(always)]
    pub fn tagged<const N: usize>(&mut self, tag: u8, rest: [u8; N], used: usize) {
        #[cold]
        #[inline(never)]
        fn slowly(out: &mut Writer, tag: u8, rest: u128, used: usize) {
            out.bytes(&[tag]);
            out.bytes(&rest.to_le_bytes()[..used]);
        }
        let len = self.len;
        if let Some([first, others @ ..]) = self.buffer.get_mut(len..len + 1 + N) {
            *first = tag;
            others.copy_from_slice(&rest);
            self.len = len + 1 + used;
        } else {
            let mut wide = [0; 16];
            wide[..N].copy_from_slice(&rest);
            slowly(self, tag, u128::from_le_bytes(wide), used);
        }
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.tagged(byte, [], 0);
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
        let bits = value.to_bits();
        self.tagged(bits as u8, (bits >> 8).to_le_bytes(), 7);
    }

    pub fn name(&mut self, name: &str) {
        self.count(name.len());
        self.bytes(name.as_bytes());
    }

    /// A tag that carries the width, and as few bytes as hold `value`.
    #[inline(always)]
    pub fn sized(&mut self, tag: u8, value: u64) {
        let more = (value | 1).ilog2() as usize / 8;
        self.tagged(tag | more as u8, value.to_le_bytes(), 1 + more);
    }

    /// The tag `short` with `number` in it if that is below `limit`, or else `long` and the number.
    #[inline(always)]
    pub fn numbered(&mut self, (short, limit): (u8, usize), long: u8, number: usize) {
        if number < limit {
            self.byte(short | number as u8);
        } else {
            self.byte(long);
            self.count(number);
        }
    }

    /// The tag of a new object.
    #[inline(always)]
    pub fn object(&mut self, class_entry: usize) {
        self.numbered((tag::SHORT_OBJECT, 64), tag::OBJECT, class_entry);
    }

    #[inline(always)]
    pub fn number(&mut self, Number { tag, bits, used }: Number) {
        self.tagged(tag, bits.to_le_bytes(), used);
    }

    #[inline(always)]
    pub fn contents(&mut self, form: u8, len: usize) {
        self.uint(if len == 0 { 0 } else { (len as u64) << 3 | u64::from(form) });
    }

    #[inline(always)]
    pub fn earlier_text(&mut self, number: u32) {
        self.uint(u64::from(number) << 1 | 1);
    }

    #[inline]
    pub fn new_text(&mut self, chars: Chars, encoding: Encoding) {
        match chars {
            Chars::Narrow(bytes) => {
                if encoding == Encoding::Ascii && bytes.is_ascii() {
                    self.count(bytes.len() << 2 | 2);
                } else {
                    self.count((bytes.len() + 1) << 2);
                    self.byte(label(encoding, 0xff));
                }
                self.bytes(bytes);
            }
            Chars::Wide(codes) => self.wide_text(codes, encoding),
        }
    }

    #[inline(never)]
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

    /// A run of numbers, each as the bytes that `convert` gives.
    #[inline(always)]
    fn run<T: Copy, const WIDTH: usize>(&mut self, run: &[T], convert: impl Fn(T) -> [u8; WIDTH]) {
        self.byte(WIDTH as u8);
        match self.buffer.get_mut(self.len..self.len + run.len() * WIDTH) {
            Some(room) => {
                let places = room.as_chunks_mut().0.iter_mut();
                places.zip(run).for_each(|(to, &value)| *to = convert(value));
                self.len += room.len();
            }
            None => run.iter().for_each(|&value| self.bytes(&convert(value))),
        }
    }

    pub fn integers(&mut self, values: &[i64]) {
        for run in values.chunks(RUN) {
            match run.iter().fold(0, |bits, &value| bits | zigzag(value)) {
                ..=0xff => self.run(run, |value| [value as u8]),
                0x100..=0xffff => self.run(run, |value| (value as i16).to_le_bytes()),
                0x1_0000..=0xffff_ffff => self.run(run, |value| (value as i32).to_le_bytes()),
                _ => self.run(run, i64::to_le_bytes),
            }
        }
    }

    pub fn floats(&mut self, values: &[f64]) {
        for run in values.chunks(RUN) {
            let are_single = |some: &[f64]| some.iter().fold(true, |all, &it| all & is_single(it));
            if run.chunks(16).all(are_single) {
                self.run(run, |value| (value as f32).to_le_bytes());
            } else {
                self.run(run, f64::to_le_bytes);
            }
        }
    }

    pub fn bits(&mut self, bits: &[bool]) {
        let pack = |eight: &[bool]| eight.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        bits.chunks(8).for_each(|eight| self.byte(pack(eight)));
    }
}

/// A new Integer or Float: its tag, and the first `used` bytes of `bits`.
#[derive(Clone, Copy)]
pub struct Number {
    pub tag: u8,
    pub bits: u64,
    pub used: usize,
}

impl Number {
    /// The small sizes are often mixed, so it chooses between them with no branch.
    #[inline(always)]
    pub fn integer(value: i64) -> Number {
        let bits = zigzag(value);
        if bits >= 1 << 14 {
            let more = bits.ilog2() as usize / 8;
            return Number { tag: tag::INTEGER | more as u8, bits, used: 1 + more };
        }
        let tag = select_unpredictable(bits < 32, tag::SMALL_INTEGER, tag::MEDIUM_INTEGER);
        Number { tag: tag | bits as u8 & 63, bits: bits >> 6, used: usize::from(bits >= 32) }
    }

    #[inline(always)]
    pub fn float(value: f64) -> Number {
        // Most that single precision cannot hold show it in their low bits.
        if value.to_bits() as u32 & 0x1fff_ffff == 0 && is_single(value) {
            Number { tag: tag::SINGLE_FLOAT, bits: (value as f32).to_bits().into(), used: 4 }
        } else {
            Number { tag: tag::FLOAT, bits: value.to_bits(), used: 8 }
        }
    }
}

/// Whether single precision holds it exactly. A NaN might lose its payload, and does not count.
#[inline(always)]
fn is_single(value: f64) -> bool {
    f64::from(value as f32) == value
}

#[inline(always)]
pub fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}
