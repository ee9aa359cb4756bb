//! Encodings: what a string may hold, and its bytes outside the VM.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Encoding {
    Ascii,
    Latin1,
    Binary,
    Utf8,
    Utf16,
    Ucs2,
    Ucs4,
}

impl Encoding {
    /// The encoding of a string joined from one of each.
    #[inline(always)]
    pub fn common(self, other: Encoding) -> Encoding {
        use Encoding::{Ascii, Binary, Latin1, Ucs2, Utf8, Utf16};
        match (self, other) {
            _ if self == other => self,
            (Ascii, one @ (Latin1 | Binary)) | (one @ (Latin1 | Binary), Ascii) => one,
            (Latin1, Binary) | (Binary, Latin1) => Binary,
            (Utf16 | Ucs2, _) | (_, Utf16 | Ucs2) => Utf16,
            _ => Utf8,
        }
    }
}
