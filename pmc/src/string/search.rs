//! Finding one string in another, in linear time at either width.

use super::Chars;

/// What a string's characters are stored as.
trait Unit: Copy + Into<u32> {
    fn position(units: &[Self], code: u32) -> Option<usize>;
}

impl Unit for u8 {
    #[inline(always)]
    fn position(bytes: &[u8], code: u32) -> Option<usize> {
        let byte = u8::try_from(code).ok()?;
        // Most matches are near, where a call of `memchr` costs more than it saves.
        let Some((near, far)) = bytes.split_first_chunk::<8>() else {
            return bytes.iter().position(|&other| other == byte);
        };
        const ONES: u64 = u64::MAX / 0xff;
        let differences = u64::from_le_bytes(*near) ^ (ONES * u64::from(byte));
        match differences.wrapping_sub(ONES) & !differences & (ONES << 7) {
            0 => memchr::memchr(byte, far).map(|at| at + near.len()),
            zeros => Some(zeros.trailing_zeros() as usize / 8),
        }
    }
}

impl Unit for u32 {
    #[inline(always)]
    fn position(codes: &[u32], code: u32) -> Option<usize> {
        // With no early exit inside a chunk, its comparisons become vector instructions.
        let (chunks, rest) = codes.as_chunks::<8>();
        for (index, chunk) in chunks.iter().enumerate() {
            let hits = (0..8).fold(0u32, |hits, at| hits | u32::from(chunk[at] == code) << at);
            if hits != 0 {
                return Some(index * 8 + hits.trailing_zeros() as usize);
            }
        }
        rest.iter().position(|&other| other == code).map(|at| chunks.len() * 8 + at)
    }
}

/// Tries each place where the needle's first character is, unless that proves wasteful.
#[inline(always)]
fn find_in<U: Unit>(
    text: &[U],
    needle: Chars,
    fall_back: impl Fn(&[U]) -> Option<usize>,
) -> Option<usize> {
    let first = needle.get(0)?;
    if needle.len() == 1 {
        return U::position(text, first);
    }
    let starts = text.get(..=text.len().checked_sub(needle.len())?)?;
    let (mut at, mut wasted) = (0, 0);
    while wasted < 96 + at / 8 {
        at += U::position(&starts[at..], first)?;
        let same = |&(&unit, code): &(&U, u32)| unit.into() == code;
        let matched = text[at..].iter().zip(needle.iter()).take_while(same).count();
        if matched == needle.len() {
            return Some(at);
        }
        (at, wasted) = (at + 1, wasted + matched + 16);
    }
    fall_back(&text[at..]).map(|found| at + found)
}

/// Tries sixteen places at once for the needle's first and last bytes. That takes no preparation, so
/// `memmem` takes over only once the search has gone far, or has proved wasteful.
fn find_bytes(text: &[u8], needle: &[u8]) -> Option<usize> {
    let (&first, &last) = (needle.first()?, needle.last()?);
    let (lasts, mut at, mut work) = (text.get(needle.len() - 1..)?, 0, 0);
    let is_at = |at: usize| needle.iter().zip(&text[at..]).all(|(one, other)| one == other);
    while let Some((firsts, lasts)) =
        text[at..].first_chunk::<16>().zip(lasts[at..].first_chunk::<16>())
    {
        if at + work > 512 {
            return memchr::memmem::find(&text[at..], needle).map(|found| at + found);
        }
        let hit =
            |lane: usize| u8::from((firsts[lane] == first) & (lasts[lane] == last)).wrapping_neg();
        let mut hits = u128::from_le_bytes(std::array::from_fn(hit));
        while hits != 0 {
            let lane = hits.trailing_zeros() as usize / 8;
            if is_at(at + lane) {
                return Some(at + lane);
            }
            (hits, work) = (hits & !(0xff << (8 * lane)), work + needle.len());
        }
        at += 16;
    }
    (at..lasts.len()).find(|&at| lasts[at] == last && is_at(at))
}

/// Knuth, Morris and Pratt's search. `needle` is not empty.
#[cold]
fn find_linearly(
    text: impl Iterator<Item = u32>,
    needle: impl Iterator<Item = u32>,
) -> Option<usize> {
    let needle: Vec<u32> = needle.collect();
    let advance = |borders: &[usize], mut matched: usize, code: u32| {
        while matched > 0 && needle[matched] != code {
            matched = borders[matched - 1];
        }
        matched + usize::from(needle[matched] == code)
    };
    let mut borders = vec![0; needle.len()];
    for at in 1..needle.len() {
        borders[at] = advance(&borders, borders[at - 1], needle[at]);
    }
    let mut matched = 0;
    let end = { text }.position(|code| {
        matched = advance(&borders, matched, code);
        matched == needle.len()
    })?;
    Some(end + 1 - needle.len())
}

impl Chars<'_> {
    /// Where `needle` first occurs. An empty one occurs nowhere.
    #[inline(always)]
    pub fn find(self, needle: Chars) -> Option<usize> {
        match (self, needle) {
            (Chars::Narrow(bytes), Chars::Narrow(&[byte])) => u8::position(bytes, byte.into()),
            (Chars::Narrow(bytes), Chars::Narrow(needle)) => find_bytes(bytes, needle),
            _ => self.find_any(needle),
        }
    }

    fn find_any(self, needle: Chars) -> Option<usize> {
        match self {
            Chars::Narrow(bytes) => find_in(bytes, needle, |rest| {
                find_linearly(Chars::Narrow(rest).iter(), needle.iter())
            }),
            Chars::Wide(codes) => {
                find_in(codes, needle, |rest| find_linearly(rest.iter().copied(), needle.iter()))
            }
        }
    }

    /// Where `needle` last occurs. An empty one occurs nowhere.
    pub fn rfind(self, needle: Chars) -> Option<usize> {
        match (self, needle) {
            _ if needle.is_empty() => None,
            (Chars::Narrow(bytes), Chars::Narrow(needle)) => memchr::memmem::rfind(bytes, needle),
            _ => find_linearly(self.iter().rev(), needle.iter().rev())
                .map(|from_end| self.len() - from_end - needle.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Chars;
    use proptest::collection::vec;
    use proptest::test_runner::TestRunner;

    #[test]
    fn searches_agree_with_trying_every_place() {
        let inputs = (vec(0u8..2, 0..700), vec(0u8..2, 1..10));
        let outcome = TestRunner::deterministic().run(&inputs, |(text, needle)| {
            let first = text.windows(needle.len()).position(|window| window == needle);
            let last = text.windows(needle.len()).rposition(|window| window == needle);
            let widen = |bytes| Chars::Narrow(bytes).iter().collect::<Vec<_>>();
            let (wide_text, wide_needle) = (widen(&text), widen(&needle));
            for text in [Chars::Narrow(&text), Chars::Wide(&wide_text)] {
                for needle in [Chars::Narrow(&needle), Chars::Wide(&wide_needle)] {
                    assert_eq!((text.find(needle), text.rfind(needle)), (first, last));
                }
            }
            Ok(())
        });
        outcome.unwrap();
    }
}
