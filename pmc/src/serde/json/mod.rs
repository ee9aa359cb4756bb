//! JSON text to a graph and back.
//!
//! It does not go through serde, whose data model has no integers of any size and gives no length
//! ahead of a container. What counts as plain data is still [`View`](super::view::View)'s to say.

mod decode;
mod encode;

pub use decode::{from_json, from_json_str};
pub use encode::{to_json, to_json_str};

const EACH_BYTE: u64 = u64::from_ne_bytes([1; 8]);

/// Whether a character stands for itself in a JSON string, and is ASCII.
#[inline(always)]
fn is_plain(code: u32) -> bool {
    (0x20..0x80).contains(&code) && code != u32::from(b'"') && code != u32::from(b'\\')
}

/// The top bit of the first byte that is not plain, and perhaps of later ones.
#[inline(always)]
fn special_bytes(eight: [u8; 8]) -> u64 {
    let word = u64::from_le_bytes(eight);
    let below = |word: u64, limit: u8| word.wrapping_sub(EACH_BYTE * u64::from(limit));
    let equal = |byte: u8| below(word ^ (EACH_BYTE * u64::from(byte)), 1);
    (word | below(word, 0x20) | equal(b'"') | equal(b'\\')) & EACH_BYTE << 7
}

/// How many of the leading bytes are plain.
#[inline(always)]
fn plain_prefix(bytes: &[u8]) -> usize {
    let (eights, rest) = bytes.as_chunks();
    for (at, &eight) in eights.iter().enumerate() {
        if let found @ 1.. = special_bytes(eight) {
            return 8 * at + found.trailing_zeros() as usize / 8;
        }
    }
    8 * eights.len() + rest.iter().take_while(|&&byte| is_plain(byte.into())).count()
}
