//! The bytes of the format, as `docs/image-format.md` specifies them. Every number here is
//! permanent, so none comes from the order of a Rust enum.

mod envelope;
mod read;
mod write;

pub use envelope::{Frames, take_image, version_1};
pub use read::{Item, Reader, Text, lookup};
pub use write::{Number, Writer, zigzag};

use crate::Encoding;

/// The version that is written. Every earlier one is read too.
pub const VERSION: u64 = 2;
/// The most bytes in a frame.
const FRAME: usize = 64 << 10;
/// A body follows its tag at once only while fewer than this many bodies are open.
pub const NESTING: usize = 32;
/// The most keys that a record has, and the most lists of keys that have a number at one time.
pub const RECORD_KEYS: usize = 64;
pub const KEY_LISTS: usize = 4096;
const LAST_CODE_POINT: u32 = 0x10_ffff;
/// This many elements of a list of numbers share one width.
const RUN: usize = 1024;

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
    /// The low six bits are the class entry, or in version 1 the low seven.
    pub const SHORT_OBJECT: u8 = 0x80;

    // Version 2 adds the rest.
    pub const CATALOG: u8 = 0x06;
    pub const SINGLE_FLOAT: u8 = 0x07;
    /// The low five bits are the zigzag form.
    pub const SMALL_INTEGER: u8 = 0x20;
    /// The low five bits are the length.
    pub const ASCII_STRING: u8 = 0x40;
    /// The low four bits are the length.
    pub const SHORT_ARRAY: u8 = 0x60;
    /// The low two bits are how many bytes follow, less one.
    pub const EARLIER_TEXT: u8 = 0x70;
    pub const ARRAY: u8 = 0x74;
    pub const RECORD_WITH_KEYS: u8 = 0x75;
    pub const RECORD: u8 = 0x76;
    /// The low three bits are the number of its list of keys.
    pub const SHORT_RECORD: u8 = 0x78;
    /// The low six bits are those of the zigzag form, and a byte follows with eight more.
    pub const MEDIUM_INTEGER: u8 = 0xc0;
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

/// What a header of version 1 claims.
#[derive(Clone, Copy, PartialEq)]
pub struct Counts {
    pub objects: usize,
    pub strings: usize,
}
