//! [`Builder`]: one string from many short pieces, with no string made for the steps between.

use super::{Chars, Encoding, Str};
use crate::{Res, Runtime};

/// Most results fit in this many characters, and so take one allocation.
const PENDING: usize = 128;

/// It gives what concatenating the pieces would, and like a `Str` it belongs in a local variable.
pub(super) struct Builder<'a> {
    rt: &'a Runtime,
    done: Str,
    /// The characters that follow `done`: the first `len`, under `encoding` if there are any.
    pending: [u8; PENDING],
    len: usize,
    encoding: Encoding,
}

impl<'a> Builder<'a> {
    pub fn new(rt: &'a Runtime) -> Builder<'a> {
        let (done, encoding) = (rt.empty_str(), Encoding::Ascii);
        Builder { rt, done, pending: [0; PENDING], len: 0, encoding }
    }

    /// Takes room among the pending characters, if they have it.
    #[inline(always)]
    fn room(&mut self, count: usize, encoding: Encoding) -> Option<&mut [u8]> {
        let room = self.pending[self.len..].get_mut(..count)?;
        if count > 0 {
            self.encoding = if self.len == 0 { encoding } else { self.encoding.common(encoding) };
            self.len += count;
        }
        Some(room)
    }

    #[inline(always)]
    fn try_push(&mut self, chars: Chars, encoding: Encoding) -> bool {
        let Chars::Narrow(bytes) = chars else { return false };
        let room = self.room(bytes.len(), encoding);
        room.map(|room| match (room, bytes) {
            // Separators are common, and not worth a call of `memcpy`.
            ([], _) => {}
            ([to], [byte]) => *to = *byte,
            (room, _) => room.copy_from_slice(bytes),
        })
        .is_some()
    }

    #[inline(never)]
    fn concat(&mut self, text: Str) -> Res<()> {
        self.done = self.finish()?.concat(self.rt, text)?;
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, text: Str) -> Res<()> {
        if self.try_push(text.chars(), text.encoding()) { Ok(()) } else { self.concat(text) }
    }

    #[inline]
    pub fn push_chars(&mut self, chars: Chars, encoding: Encoding) -> Res<()> {
        if self.try_push(chars, encoding) {
            return Ok(());
        }
        self.concat(self.rt.join_chars(&[chars], encoding)?)
    }

    #[inline]
    pub fn push_ascii(&mut self, text: &[u8]) -> Res<()> {
        self.push_chars(Chars::Narrow(text), Encoding::Ascii)
    }

    /// Adds an ASCII character `count` times.
    #[inline]
    pub fn fill(&mut self, byte: u8, count: usize) -> Res<()> {
        if count == 0 || self.room(count, Encoding::Ascii).map(|room| room.fill(byte)).is_some() {
            return Ok(());
        }
        self.concat(self.rt.chr(byte.into())?.repeat(self.rt, count as i64)?)
    }

    /// All the pieces so far.
    pub fn finish(&mut self) -> Res<Str> {
        if self.len > 0 {
            let pending = Chars::Narrow(&self.pending[..std::mem::take(&mut self.len)]);
            self.done =
                self.done.concat(self.rt, self.rt.str_from_chars(pending, self.encoding))?;
        }
        Ok(self.done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 60, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_concat(steps in prop::collection::vec((0..7, 0..4_u32), 0..12)) {
            #[allow(unsafe_code)]
            // SAFETY: no handle outlives it, and nothing is collected.
            let rt = &*unsafe { Runtime::new() };
            let (mut builder, mut expected) = (Builder::new(rt), rt.empty_str());
            for (action, size) in steps {
                let count = 6_usize.pow(size) - usize::from(action % 2 == 0);
                let (text, encoding) = match action {
                    0..3 => ("a", Encoding::Ascii),
                    3 => ("\u{e9}", Encoding::Latin1),
                    4 => ("\u{20ac}", Encoding::Utf8),
                    _ => ("b", Encoding::Ucs2),
                };
                let piece = rt.str(&text.repeat(count)).relabel(rt, encoding);
                match action {
                    0 => builder.fill(b'a', count).unwrap(),
                    1 | 6 => builder.push_chars(piece.chars(), encoding).unwrap(),
                    _ => builder.push(piece).unwrap(),
                }
                expected = expected.concat(rt, piece).unwrap();
            }
            let built = builder.finish().unwrap();
            prop_assert_eq!((built, built.encoding()), (expected, expected.encoding()));
        }
    }
}
