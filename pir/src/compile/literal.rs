//! The values of number and string literals.

use super::error::{Fault, fault};
use super::reader::raw_byte;
use crate::{Encoding, Operand, Text};
use std::str::Chars;

/// A decimal that is too large for an int is a float. Other bases give all 64 bits.
pub fn integer(text: &str) -> Result<Operand, Fault<'_>> {
    if let Ok(value) = text.parse() {
        return Ok(Operand::Int(value));
    }
    let unsigned = text.trim_start_matches(['+', '-']);
    let radix = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => return float(text),
    };
    match u64::from_str_radix(&unsigned[2..], radix) {
        Ok(bits) if text.starts_with('-') => Ok(Operand::Int(bits.cast_signed().wrapping_neg())),
        Ok(bits) => Ok(Operand::Int(bits.cast_signed())),
        Err(_) => fault(text, format!("Constant overflow: '{text}' does not fit in 64 bits")),
    }
}

pub fn float(text: &str) -> Result<Operand, Fault<'_>> {
    text.parse().map(Operand::Num).or_else(|_| fault(text, format!("'{text}' is not a number")))
}

/// The elements that the text of a `.const 'FixedIntegerArray'` lists, as in `(1, 0x10, 010)`.
///
/// Here, unlike in code, a leading zero means octal.
pub fn integer_list(text: &Text) -> Option<Vec<i64>> {
    let inside = str::from_utf8(&text.bytes).ok()?.trim().strip_prefix('(')?.strip_suffix(')')?;
    let element = |word: &str| match (word.trim_start_matches('-').as_bytes(), integer(word)) {
        ([b'0', b'0'..=b'9', ..], _) => i64::from_str_radix(word, 8).ok(),
        (_, Ok(Operand::Int(value))) => Some(value),
        _ => None,
    };
    inside.trim().split_terminator(',').map(str::trim).map(element).collect()
}

/// Decodes a string token. With no prefix it is ASCII if it can be, and otherwise UTF-8.
pub fn string(token: &str) -> Result<Text, Fault<'_>> {
    let start = token.bytes().position(|byte| byte == b'"' || byte == b'\'').unwrap_or_default();
    let body = &token[start + 1..token.len() - 1];
    let has_escapes = token.ends_with('"');
    let declared = match token[..start].strip_suffix(':') {
        None => None,
        Some("unicode") => Some(Encoding::Utf8),
        Some(name) => match Encoding::ALL.into_iter().find(|encoding| encoding.name() == name) {
            None => return fault(name, format!("Can't make '{name}' encoding strings")),
            known => known,
        },
    };
    if body.is_ascii() && !(has_escapes && body.contains('\\')) {
        let encoding = declared.unwrap_or(Encoding::Ascii);
        return Ok(Text { encoding, bytes: body.as_bytes().into() });
    }
    let encoding = declared.unwrap_or(Encoding::Utf8);
    let bytes = unescape(body, has_escapes, encoding).or_else(|message| fault(token, message))?;
    let encoding = if declared.is_none() && bytes.is_ascii() { Encoding::Ascii } else { encoding };
    Ok(Text { encoding, bytes: bytes.into() })
}

/// Decodes text as if it stood between double quotes with the prefix `encoding`.
pub fn unescape_string(body: &str, encoding: &str) -> Result<Text, String> {
    let known = Encoding::ALL.into_iter().find(|known| known.name() == encoding);
    let encoding = known.ok_or_else(|| format!("Can't make '{encoding}' encoding strings"))?;
    Ok(Text { encoding, bytes: unescape(body, true, encoding)?.into() })
}

fn unescape(body: &str, has_escapes: bool, encoding: Encoding) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(body.len());
    let mut chars = body.chars();
    while let Some(c) = chars.next() {
        let code = match (c, raw_byte(c, &mut chars), encoding) {
            ('\\', ..) if has_escapes => escape(&mut chars, body)?,
            (_, Some(byte), Encoding::Latin1 | Encoding::Binary) => byte.into(),
            (_, Some(_), _) => return Err("Malformed UTF-8 string; save the file as UTF-8".into()),
            (_, None, Encoding::Latin1 | Encoding::Binary) => {
                bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
                continue;
            }
            (_, None, Encoding::Ascii) if !c.is_ascii() => {
                return Err("Invalid character in ASCII string".into());
            }
            _ => c.into(),
        };
        match char::from_u32(code)
            .filter(|&c| c <= encoding.last_character() && !is_noncharacter(c))
        {
            Some(c) if encoding.is_single_byte() => bytes.push(c as u8),
            Some(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            None if encoding.is_single_byte() => {
                return Err("Lossy conversion to single byte encoding".into());
            }
            None => return Err(format!("Invalid character for {} encoding", encoding.name())),
        }
    }
    Ok(bytes)
}

fn is_noncharacter(c: char) -> bool {
    matches!(c, '\u{FDD0}'..='\u{FDEF}') || u32::from(c) & 0xFFFE == 0xFFFE
}

/// Reads what follows a backslash.
fn escape(chars: &mut Chars, body: &str) -> Result<u32, String> {
    let from_letter = chars.clone();
    let letter = chars.next().unwrap_or('\\');
    let code = match letter {
        'a' => Some(7),
        'b' => Some(8),
        't' => Some(9),
        'n' => Some(10),
        'v' => Some(11),
        'f' => Some(12),
        'r' => Some(13),
        'e' => Some(27),
        'c' => chars.next().filter(char::is_ascii).map(|c| c.to_ascii_uppercase() as u32 ^ 64),
        'u' => digits(chars, 16, 4, 4),
        'U' => digits(chars, 16, 8, 8),
        'x' if chars.as_str().starts_with('{') => {
            chars.next();
            digits(chars, 16, 1, 8).filter(|_| chars.next() == Some('}'))
        }
        'x' => digits(chars, 16, 1, 2),
        '0'..='7' => {
            *chars = from_letter;
            digits(chars, 8, 1, 3)
        }
        _ if letter.is_ascii_alphabetic() => None,
        _ => Some(letter.into()),
    };
    code.ok_or_else(|| format!("Illegal escape sequence \\{letter} in '{body}'"))
}

fn digits(chars: &mut Chars, radix: u32, fewest: usize, most: usize) -> Option<u32> {
    let text = chars.as_str();
    let count = text.chars().take(most).take_while(|c| c.is_digit(radix)).count();
    *chars = text[count..].chars();
    u32::from_str_radix(&text[..count], radix).ok().filter(|_| count >= fewest)
}
