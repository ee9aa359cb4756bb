//! Remembers how lines were split into tokens, so that the grammar runs once for each pattern.
//!
//! A line's *pattern* is its text with the names, registers, numbers and strings blanked out.
//! `add $I1, x, 2` and `sub $I7, count, 10` have one pattern, and the grammar cannot tell them apart.

use super::syntax::{Rule, Token};
use hashbrown::HashMap;

/// The words that the grammar looks for, other than after a dot.
const KEYWORDS: [&[u8]; 8] =
    [b"if", b"unless", b"goto", b"null", b"pmc", b"int", b"string", b"num"];
/// Together these bound the memory that is kept.
const MAX_PATTERNS: usize = 4096;
const MAX_LENGTH: usize = 128;

/// What stands for a blanked part. No UTF-8 text has these bytes.
const NAME: u8 = 0xFC;
const REGISTER: u8 = 0xFD;
const DIGITS: u8 = 0xFE;
const DOUBLE_QUOTED: u8 = 0xFF;
const SINGLE_QUOTED: u8 = 0xFB;

/// A token, with its start and end as positions in the pattern.
type Span = (Rule, u8, u8);

#[derive(Default)]
pub struct LineCache {
    known: HashMap<Box<[u8]>, Box<[Span]>>,
    /// The latest line's pattern, and where in the line each of its bytes starts, and the last ends.
    pattern: Vec<u8>,
    offsets: Vec<usize>,
}

impl LineCache {
    /// Adds the line's tokens to `tokens`, if its pattern is known.
    pub fn recall<'a>(&mut self, line: &'a str, tokens: &mut Vec<Token<'a>>) -> bool {
        self.measure(line.as_bytes());
        let Some(spans) = self.known.get(&*self.pattern) else { return false };
        let offset = |position: u8| self.offsets[usize::from(position)];
        let token =
            |&(rule, start, end): &Span| Token { rule, text: &line[offset(start)..offset(end)] };
        tokens.extend(spans.iter().map(token));
        true
    }

    /// Keeps the tokens of the line that [`LineCache::recall`] has just failed on.
    pub fn learn(&mut self, line: &str, tokens: &[Token]) {
        if self.known.len() == MAX_PATTERNS || self.pattern.len() > MAX_LENGTH {
            return;
        }
        let position = |offset| self.offsets.binary_search(&offset).ok().map(|found| found as u8);
        let span = |token: &Token| {
            let start = token.text.as_ptr() as usize - line.as_ptr() as usize;
            Some((token.rule, position(start)?, position(start + token.text.len())?))
        };
        if let Some(spans) = tokens.iter().map(span).collect() {
            self.known.insert(self.pattern.as_slice().into(), spans);
        }
    }

    fn measure(&mut self, line: &[u8]) {
        self.pattern.clear();
        self.offsets.clear();
        let mut at = 0;
        while at < line.len() && self.pattern.len() <= MAX_LENGTH {
            let (length, blank) = part(&line[at..], self.pattern.last().copied());
            match blank {
                Some(blank) => {
                    self.pattern.push(blank);
                    self.offsets.push(at);
                }
                None => {
                    self.pattern.extend(line[at..at + length].iter().take(MAX_LENGTH + 1));
                    self.offsets.extend((at..at + length).take(MAX_LENGTH + 1));
                }
            }
            at += length;
        }
        self.offsets.push(at);
    }
}

/// The length of the part that `text` starts with, and the one byte that may stand for it.
#[inline]
fn part(text: &[u8], previous: Option<u8>) -> (usize, Option<u8>) {
    let is_word = |byte: &&u8| matches!(byte, b'a'..=b'z' | b'@'..=b'Z' | b'0'..=b'9' | b'_');
    let is_digits = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    match text[0] {
        b' ' => (text.iter().take_while(|&&byte| byte == b' ').count(), Some(b' ')),
        b'"' => {
            closed_string(text).map_or((text.len(), None), |length| (length, Some(DOUBLE_QUOTED)))
        }
        b'\'' => {
            closed_string(text).map_or((text.len(), None), |length| (length, Some(SINGLE_QUOTED)))
        }
        first if first == b'$' || is_word(&&first) => {
            let word = &text[..=text[1..].iter().take_while(is_word).count()];
            let blank = match word {
                [b'$', b'P' | b'I' | b'S' | b'N', rest @ ..] => is_digits(rest).then_some(REGISTER),
                [b'$', ..] => None,
                // The grammar spells out `iso-8859-1:`.
                [b'0'..=b'9', ..] => (is_digits(word) && previous != Some(b'-')).then_some(DIGITS),
                // After a dot, it may be a directive or an exponent.
                _ => (previous != Some(b'.') && !KEYWORDS.contains(&word)).then_some(NAME),
            };
            (word.len(), blank)
        }
        _ => (1, None),
    }
}

fn closed_string(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != text[0] {
        at += if text[at] == b'\\' && text[0] == b'"' { 2 } else { 1 };
    }
    Some(at + 1)
}

#[cfg(test)]
mod tests {
    use super::super::syntax::LineParser;
    use super::LineCache;

    #[test]
    fn a_known_pattern_parses_as_the_grammar_would() {
        let parts = [
            "",
            "x",
            "e5",
            "if",
            "null",
            "goto",
            "end",
            "$P1",
            "$X1",
            "$I1x",
            "0",
            "12",
            "1e5",
            "0x1F",
            "'a'",
            "\"\\\"é\"",
            "\"a\\\"",
            ".",
            "-",
            " ",
            ",",
            " = ",
            ":",
            "iso-8859-1:",
            "iso-12-1:",
        ];
        let mut cache = LineCache::default();
        for start in ["", "x = ", "if "] {
            for number in 0..parts.len().pow(3) {
                let part = |place| parts[number / parts.len().pow(place) % parts.len()];
                let line = [start, part(0), part(1), part(2)].concat();
                let parse = |cache: &mut LineCache| {
                    format!("{:?}", LineParser::default().parse(&line, cache).ok())
                };
                assert_eq!(parse(&mut cache), parse(&mut LineCache::default()), "{line}");
            }
        }
    }
}
