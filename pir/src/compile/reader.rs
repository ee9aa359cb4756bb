//! A file's bytes as lines of code: no comments, no POD, and heredocs as ordinary strings.

use super::Source;
use super::error::{Diagnostic, Fault};
use crate::Location;
use std::borrow::Cow;
use std::fmt::Write;

/// A line, or a part of one, and where it was written.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub text: Cow<'a, str>,
    pub location: Location,
    /// Whether it is known to have no dot, and so nothing for the macro layer to do.
    pub is_plain: bool,
}

impl<'a> Line<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, location: Location) -> Line<'a> {
        Line { text: text.into(), location, is_plain: false }
    }
}

/// A text's lines, each with its number.
struct Input<'a> {
    rest: &'a str,
    number: u32,
}

impl<'a> Iterator for Input<'a> {
    type Item = (&'a str, u32);

    #[inline]
    fn next(&mut self) -> Option<(&'a str, u32)> {
        self.number = self.number.checked_add(1).filter(|_| !self.rest.is_empty())?;
        let Some(end) = memchr::memchr(b'\n', self.rest.as_bytes()) else {
            return Some((std::mem::take(&mut self.rest), self.number));
        };
        let line = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        Some((line.strip_suffix('\r').unwrap_or(line), self.number))
    }
}

/// The positions of the bytes that may start a comment, a heredoc or a macro. Searching the whole
/// text at once is far quicker than looking through each short line.
struct Marks<'a> {
    text: &'a str,
    next: usize,
}

impl Marks<'_> {
    /// Whether this part of the text has none. The parts come in order.
    #[inline]
    fn none_in(&mut self, part: &str) -> bool {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        if self.next <= start {
            let found = memchr::memchr3(b'#', b'<', b'.', &self.text.as_bytes()[start..]);
            self.next = found.map_or(usize::MAX, |distance| start + distance);
        }
        self.next >= start + part.len()
    }
}

/// Bytes that are not UTF-8 may stand in comments and in `binary:` and `iso-8859-1:` strings. Each
/// travels as two of the noncharacters that Unicode reserves for such use, one for each half.
const HIGH_HALVES: u32 = 0xFDD0;
const LOW_HALVES: u32 = 0xFDE0;

/// The byte of the file that `first` and the next character stand for, if they do. It takes that one.
pub fn raw_byte(first: char, rest: &mut std::str::Chars) -> Option<u8> {
    let half = |c: char, zero| u32::from(c).checked_sub(zero).filter(|&half| half < 16);
    let byte = half(first, HIGH_HALVES)? << 4 | half(rest.clone().next()?, LOW_HALVES)?;
    rest.next();
    Some(byte as u8)
}

/// Whether a file that starts so is UTF-16, with a byte order mark or without, or else not text.
pub fn is_utf16(start: &[u8]) -> bool {
    matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, ..] | [_, 0, ..])
}

pub fn decode(source: &Source) -> Result<Cow<'_, str>, Box<Diagnostic>> {
    let bytes = source.bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&source.bytes);
    if is_utf16(bytes) {
        let message = "the file is in UTF-16 or is not text; save it as UTF-8".into();
        return Err(Fault { message, at: "" }.place(&source.path, 1, "").into());
    }
    // DOS editors end a file with Ctrl-Z.
    let bytes = bytes.trim_ascii_end().strip_suffix(b"\x1A").unwrap_or(bytes);
    if !bytes.contains(&b'\n') && bytes.trim_ascii_end().contains(&b'\r') {
        let message = "the file's lines end in CR alone; save it with LF or CRLF".into();
        return Err(Fault { message, at: "" }.place(&source.path, 1, "").into());
    }
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text.into());
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            let halves = [HIGH_HALVES + u32::from(byte >> 4), LOW_HALVES + u32::from(byte & 15)];
            text.extend(halves.into_iter().filter_map(char::from_u32));
        }
    }
    Ok(text.into())
}

/// Gives the lines that hold code.
pub fn lines<'a>(text: &'a str, path: &str, file: u32) -> Result<Vec<Line<'a>>, Box<Diagnostic>> {
    let mut lines = Vec::with_capacity(text.len() / 24);
    let (mut input, mut marks) = (Input { rest: text, number: 0 }, Marks { text, next: 0 });
    while let Some((text, line)) = input.next() {
        // Joining files with `cat` leaves their byte order marks at the starts of lines.
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        if text.starts_with('=') {
            if !text.starts_with("=cut") {
                input.find(|(text, _)| text.starts_with("=cut"));
            }
            continue;
        }
        let is_plain = marks.none_in(text);
        let code = if is_plain || memchr::memchr2(b'#', b'<', text.as_bytes()).is_none() {
            text.trim_ascii_end().into()
        } else {
            code(text, &mut input).map_err(|fault| fault.place(path, line, text))?
        };
        if !code.is_empty() {
            lines.push(Line { text: code, location: Location { file, line }, is_plain });
        }
    }
    Ok(lines)
}

/// Drops a line's comment, and takes the bodies of its heredocs from `following`.
fn code<'a>(
    line: &'a str,
    following: &mut impl Iterator<Item = (&'a str, u32)>,
) -> Result<Cow<'a, str>, Fault<'a>> {
    let bytes = line.as_bytes();
    let mut rewritten = String::new();
    let (mut copied, mut at) = (0, 0);
    loop {
        at = find_unquoted(line, at, |byte| byte == b'#' || byte == b'<').unwrap_or(line.len());
        match bytes[at..] {
            [] | [b'#', ..] => break,
            [b'<', b'<', quote @ (b'"' | b'\''), ..] => {
                let end = string_end(bytes, at + 2);
                let Some(delimiter) = line[at + 3..end].strip_suffix(char::from(quote)) else {
                    at = end;
                    continue;
                };
                rewritten.push_str(&line[copied..at]);
                if !heredoc(&mut rewritten, delimiter, quote == b'"', following) {
                    let message = format!(
                        "End of file reached in the heredoc '{delimiter}', whose last line must be just that, with no spaces"
                    );
                    return Err(Fault { message, at: &line[at..end] });
                }
                (copied, at) = (end, end);
            }
            _ => at += 1,
        }
    }
    let rest = line[copied..at].trim_ascii_end();
    Ok(if copied == 0 { rest.into() } else { (rewritten + rest).into() })
}

/// Writes a heredoc's body as a double-quoted string. False if it has no end.
fn heredoc<'a>(
    out: &mut String,
    delimiter: &str,
    has_escapes: bool,
    lines: &mut impl Iterator<Item = (&'a str, u32)>,
) -> bool {
    out.push('"');
    for (line, _) in lines {
        if line == delimiter {
            out.push('"');
            return true;
        }
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' if has_escapes => out.extend(chars.next().into_iter().flat_map(|c| ['\\', c])),
                '\\' | '"' => _ = write!(out, "\\{c}"),
                _ => out.push(c),
            }
        }
        out.push_str("\\n");
    }
    false
}

/// The index after the string that starts at `start`, or the line's end if it is not closed.
pub fn string_end(line: &[u8], start: usize) -> usize {
    let quote = line[start];
    let mut at = start + 1;
    while let Some(&byte) = line.get(at) {
        at += if byte == b'\\' && quote == b'"' { 2 } else { 1 };
        if byte == quote {
            break;
        }
    }
    at.min(line.len())
}

/// Finds the first wanted byte from `at` on that is not inside a string.
#[inline]
pub fn find_unquoted(line: &str, mut at: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let bytes = line.as_bytes();
    loop {
        let is_quote = |byte| byte == b'"' || byte == b'\'';
        at += bytes.get(at..)?.iter().position(|&byte| wanted(byte) || is_quote(byte))?;
        if !is_quote(bytes[at]) {
            return Some(at);
        }
        at = string_end(bytes, at);
    }
}

/// The first dot that is not inside a string.
#[inline]
pub fn find_dot(line: &str) -> Option<usize> {
    let (bytes, mut at) = (line.as_bytes(), 0);
    loop {
        at += memchr::memchr3(b'.', b'"', b'\'', &bytes[at..])?;
        if bytes[at] == b'.' {
            return Some(at);
        }
        at = string_end(bytes, at);
    }
}

/// The letters, digits and underscores that `text` starts with.
pub fn word(text: &str) -> &str {
    let end = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    &text[..end.unwrap_or(text.len())]
}
