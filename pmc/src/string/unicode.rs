//! Case mapping and composition.

use super::{Chars, Encoding, Str};
use crate::{ErrorKind, Res, Runtime};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Upper,
    Lower,
    /// The first character in upper case, and the others in lower.
    Title,
    /// The form in which strings that differ only in case are equal.
    Fold,
}

impl Case {
    fn op_name(self) -> &'static str {
        ["upcase", "downcase", "titlecase", "foldcase"][self as usize]
    }

    /// Maps each byte to one byte, so a letter whose other case is not in Latin-1 stays.
    #[inline(always)]
    fn map_bytes(self, rt: &Runtime, text: Str) -> Option<Res<Str>> {
        let is_capital = |byte: u8| {
            (byte.wrapping_sub(b'A') < 26) | (byte.wrapping_sub(0xc0) < 31) & (byte != 0xd7)
        };
        let upper = |byte: u8| byte - 32 * u8::from(is_capital(byte.wrapping_sub(32)));
        let lower = |byte: u8| byte + 32 * u8::from(is_capital(byte));
        match (self, text.chars()) {
            (Case::Upper, _) => text.map_bytes(rt, upper),
            (Case::Title, Chars::Narrow([first, rest @ ..])) => {
                let rest: SmallVec<[u8; 64]> = rest.iter().copied().map(lower).collect();
                Some(rt.join_chars(
                    &[Chars::Narrow(&[upper(*first)]), Chars::Narrow(&rest)],
                    text.encoding(),
                ))
            }
            _ => text.map_bytes(rt, lower),
        }
    }

    fn map_text(self, text: &str) -> String {
        match self {
            Case::Upper => text.to_uppercase(),
            Case::Lower => text.to_lowercase(),
            Case::Title => {
                let mut rest = text.chars();
                let mut first = rest.next().into_iter().flat_map(char::to_uppercase);
                let capital = String::from_iter(first.next());
                capital + &(first.collect::<String>() + rest.as_str()).to_lowercase()
            }
            Case::Fold => caseless::default_case_fold_str(text),
        }
    }
}

impl Str {
    pub fn to_case(self, rt: &Runtime, case: Case) -> Res<Str> {
        if self.is_null() {
            let message = format!("Can't {} NULL string", case.op_name());
            return Err(rt.error(ErrorKind::UnexpectedNull, message));
        }
        self.require_text(rt)?;
        if (!self.encoding().is_unicode() || self.as_ascii().is_some())
            && let Some(mapped) = case.map_bytes(rt, self)
        {
            return mapped;
        }
        self.rewritten(rt, case.map_text(&self.to_string()).chars())
    }

    /// Its normalisation form C.
    pub fn compose(self, rt: &Runtime) -> Res<Str> {
        if self.chars().is_wide() { self.rewritten(rt, self.to_string().nfc()) } else { Ok(self) }
    }

    /// An error if it is binary, and so has no characters to classify.
    #[inline(always)]
    pub fn require_text(self, rt: &Runtime) -> Res<()> {
        if self.encoding() == Encoding::Binary {
            return Err(rt.error(ErrorKind::InvalidEncoding, "Invalid operation on binary string"));
        }
        Ok(())
    }

    /// `text` in this string's encoding, if that can hold it.
    fn rewritten(self, rt: &Runtime, text: impl Iterator<Item = char>) -> Res<Str> {
        let codes: Vec<u32> = text.map(u32::from).collect();
        let (chars, own) = (Chars::Wide(&codes), self.encoding());
        rt.join_chars(&[chars], if own.can_hold(chars) { own } else { own.common(Encoding::Utf8) })
    }
}
