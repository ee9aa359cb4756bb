//! Remembers how lines were split into tokens, so that the grammar runs once for each pattern.
//!
//! A line's *pattern* is its text with the names, registers, numbers and strings blanked out.
//! `add $I1, x, 2` and `sub $I7, count, 10` have one pattern, and the grammar cannot tell them apart.

use super::syntax::{Rule, Token};
use hashbrown::HashMap;

/// Together these bound the memory that is kept.
const MAX_PATTERNS: usize = 4096;
const MAX_LENGTH: u8 = 128;
/// With room for any byte as an index, none needs a check.
const ROOM: usize = 256;

/// What stands for a blanked part. No UTF-8 text has these bytes.
const NAME: u8 = 0xFC;
const REGISTER: u8 = 0xFD;
const DIGITS: u8 = 0xFE;
const DOUBLE_QUOTED: u8 = 0xFF;
const SINGLE_QUOTED: u8 = 0xFB;

/// A token, with its start and end as positions in the pattern.
type Span = (Rule, u8, u8);

pub struct LineCache {
    known: HashMap<Box<[u8]>, Box<[Span]>>,
    /// The latest line's pattern, and where in the line each of its bytes starts, and the last ends.
    pattern: [u8; ROOM],
    offsets: [usize; ROOM],
    /// `None` if the pattern is too long.
    length: Option<u8>,
}

impl Default for LineCache {
    fn default() -> LineCache {
        LineCache { known: HashMap::new(), pattern: [0; _], offsets: [0; _], length: None }
    }
}

impl LineCache {
    /// Adds the line's tokens to `tokens`, if its pattern is known.
    pub fn recall<'a>(&mut self, line: &'a str, tokens: &mut Vec<Token<'a>>) -> bool {
        self.length = self.measure(line.as_bytes());
        let known = self.length.and_then(|length| self.known.get(&self.pattern[..length.into()]));
        let Some(spans) = known else { return false };
        let offset = |position: u8| self.offsets[usize::from(position)];
        let token =
            |&(rule, start, end): &Span| Token { rule, text: &line[offset(start)..offset(end)] };
        tokens.extend(spans.iter().map(token));
        true
    }

    /// Keeps the tokens of the line that [`LineCache::recall`] has just failed on.
    pub fn learn(&mut self, line: &str, tokens: &[Token]) {
        let Some(length) = self.length.filter(|_| self.known.len() < MAX_PATTERNS) else { return };
        let offsets = &self.offsets[..=length.into()];
        let position = |offset| offsets.binary_search(&offset).ok().map(|found| found as u8);
        let span = |token: &Token| {
            let start = token.text.as_ptr() as usize - line.as_ptr() as usize;
            Some((token.rule, position(start)?, position(start + token.text.len())?))
        };
        if let Some(spans) = tokens.iter().map(span).collect() {
            self.known.insert(self.pattern[..length.into()].into(), spans);
        }
    }

    /// Gives the length of the pattern.
    fn measure(&mut self, line: &[u8]) -> Option<u8> {
        let (mut at, mut length, mut previous) = (0, 0, 0);
        let mut push = |byte: u8, at: usize| {
            (self.pattern[usize::from(length)], self.offsets[usize::from(length)]) = (byte, at);
            length += 1;
            (length <= MAX_LENGTH).then_some(byte)
        };
        while at < line.len() {
            let (end, blank) = part(line, at, previous);
            match blank {
                Some(blank) => previous = push(blank, at)?,
                None => {
                    for (offset, &byte) in line[at..end].iter().enumerate() {
                        previous = push(byte, at + offset)?;
                    }
                }
            }
            at = end;
        }
        self.offsets[usize::from(length)] = at;
        Some(length)
    }
}

static IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'@'..=b'Z' | b'0'..=b'9' | b'_');
        byte += 1;
    }
    table
};

/// The end of the part that starts at `start`, and the one byte that may stand for it.
#[inline(always)]
fn part(line: &[u8], start: usize, previous: u8) -> (usize, Option<u8>) {
    fn end_of(line: &[u8], mut at: usize, goes_on: impl Fn(u8) -> bool) -> usize {
        while at < line.len() && goes_on(line[at]) {
            at += 1;
        }
        at
    }
    let is_word = |byte: u8| IS_WORD[usize::from(byte)];
    let is_digits = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    let quoted = |blank| match closed_string(&line[start..]) {
        Some(length) => (start + length, Some(blank)),
        None => (line.len(), None),
    };
    match line[start] {
        b' ' => (end_of(line, start + 1, |byte| byte == b' '), Some(b' ')),
        b'"' => quoted(DOUBLE_QUOTED),
        b'\'' => quoted(SINGLE_QUOTED),
        first if first == b'$' || is_word(first) => {
            let end = end_of(line, start + 1, is_word);
            let blank = match &line[start..end] {
                [b'$', b'P' | b'I' | b'S' | b'N', rest @ ..] => is_digits(rest).then_some(REGISTER),
                [b'$', ..] => None,
                // The grammar spells out `iso-8859-1:`.
                word @ [b'0'..=b'9', ..] => (is_digits(word) && previous != b'-').then_some(DIGITS),
                // The grammar looks for these words.
                b"if" | b"unless" | b"goto" | b"null" | b"pmc" | b"int" | b"string" | b"num" => {
                    None
                }
                // After a dot, it may be a directive or an exponent.
                _ => (previous != b'.').then_some(NAME),
            };
            (end, blank)
        }
        other => (start + 1, Some(other)),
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
