//! The bytes of format version 1, as `docs/freezing.md` specifies them. Every number here is
//! permanent, so none comes from the order of a Rust enum.

mod read;
mod write;

pub use read::{Envelope, Item, Reader, Text, lookup};
pub use write::{Image, Spliced, Writer, sized, tagged, zigzag};

use crate::Encoding;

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
    /// The low seven bits are the class entry.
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

#[derive(Clone, Copy, PartialEq)]
pub struct Counts {
    pub objects: usize,
    pub strings: usize,
}
