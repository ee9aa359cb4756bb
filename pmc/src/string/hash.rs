//! The hash code of some characters.

use super::Chars;
use super::cell::SHORT;
use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static SEED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

/// Unlike [`SEED`], it takes no check that it has been made.
static WORD_SEED: AtomicU64 = AtomicU64::new(0);

/// Each runtime calls it before it hashes a word. The seed is the same every time.
pub(crate) fn seed_words() {
    WORD_SEED.store(SEED.hash_one(0), Relaxed);
}

#[inline(always)]
fn finish(hash: u64) -> u32 {
    ((hash ^ hash >> 32) as u32).max(1)
}

/// For a short string, whose first character is in the lowest byte.
#[inline(always)]
pub(super) fn hash_short(bytes: u128, len: usize) -> u32 {
    finish(SEED.hash_one(bytes ^ (len as u128) << 120))
}

/// Equal characters give an equal hash, at either width. Never 0.
pub(super) fn hash_chars(chars: Chars) -> u32 {
    let of_bytes = |bytes: &[u8]| {
        if bytes.len() <= SHORT {
            return hash_short(
                bytes.iter().rev().fold(0, |short, &byte| short << 8 | u128::from(byte)),
                bytes.len(),
            );
        }
        let mut hasher = SEED.build_hasher();
        std::hash::Hasher::write(&mut hasher, bytes);
        finish(std::hash::Hasher::finish(&hasher))
    };
    match chars {
        Chars::Narrow(bytes) => of_bytes(bytes),
        Chars::Wide(codes) if chars.needs_wide() => finish(SEED.hash_one(codes)),
        Chars::Wide(codes) => of_bytes(&codes.iter().map(|&code| code as u8).collect::<Vec<_>>()),
    }
}

/// For a table's index. Both halves are well mixed.
#[inline(always)]
pub(crate) fn hash_word(word: u64) -> u64 {
    const FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
    let product = u128::from(word ^ WORD_SEED.load(Relaxed)) * u128::from(FACTOR);
    // One multiplication leaves the low bits of evenly spaced words in long runs.
    let hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(FACTOR);
    hash ^ hash >> 32
}
