//! Conversions between numbers and text.

use super::{Chars, Encoding, Str};
use crate::{ErrorKind, Res, Runtime};

/// A float as an int. NaN and values out of range give the most negative int.
#[inline(always)]
pub fn truncate(num: f64) -> i64 {
    if num.abs() < i64::MAX as f64 { num as i64 } else { i64::MIN }
}

pub fn format_int(rt: &Runtime, int: i64) -> Str {
    rt.str_from_chars(Chars::Narrow(itoa::Buffer::new().format(int).as_bytes()), Encoding::Ascii)
}

/// As `%.15g`.
pub fn format_float(rt: &Runtime, num: f64) -> Str {
    match num {
        f64::INFINITY => rt.str("Inf"),
        f64::NEG_INFINITY => rt.str("-Inf"),
        _ if num.is_nan() => rt.str("NaN"),
        _ => rt.str(&fish_printf::sprintf!("%.15g", num)),
    }
}

/// The ASCII text after any leading spaces, up to the first character that no number has.
fn numeric_prefix(text: Str) -> String {
    let chars = text.chars().iter().map_while(|code| u8::try_from(code).ok());
    let numeric = |byte: &u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
    chars.skip_while(u8::is_ascii_whitespace).take_while(numeric).map(char::from).collect()
}

/// The integer that the text starts with, or 0.
pub fn parse_int(rt: &Runtime, text: Str) -> Res<i64> {
    let prefix = numeric_prefix(text);
    let sign = usize::from(prefix.starts_with(['+', '-']));
    match prefix[sign..].bytes().take_while(u8::is_ascii_digit).count() {
        0 => Ok(0),
        digits => prefix[..sign + digits].parse().map_err(|_| {
            rt.error(ErrorKind::Overflow, format!("Integer value of String '{text}' too big"))
        }),
    }
}

/// The number that the text starts with, or 0.
pub fn parse_float(text: Str) -> f64 {
    if text == "NaN" || text == "Inf" || text == "-Inf" {
        return text.to_string().parse().unwrap_or_default();
    }
    let prefix = numeric_prefix(text);
    (1..=prefix.len()).rev().find_map(|end| prefix[..end].parse().ok()).unwrap_or(0.0)
}
