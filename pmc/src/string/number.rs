//! Conversions between numbers and text.

use super::decimal::{Digits, Notation};
use super::{Chars, Encoding, Str};
use crate::{ErrorKind, Res, Runtime};
use smallvec::SmallVec;

/// A float as an int. NaN and values out of range give the most negative int.
#[inline(always)]
pub fn truncate(num: f64) -> i64 {
    if num.abs() < i64::MAX as f64 { num as i64 } else { i64::MIN }
}

pub fn format_int(rt: &Runtime, int: i64) -> Str {
    Str::decimal(&rt.heap, int)
}

/// Digits with at most one point. So few are an exact float, as is the power of ten, and one
/// division rounds them correctly.
#[inline(always)]
fn short_decimal(bytes: &[u8]) -> Option<f64> {
    let (mut digits, mut scale) = (0_i64, 0_i64);
    for &byte in bytes.get(..).filter(|all| (1..=15).contains(&all.len()))? {
        match byte {
            b'0'..=b'9' => (digits, scale) = (digits * 10 + i64::from(byte - b'0'), scale * 10),
            b'.' if scale == 0 => scale = 1,
            _ => return None,
        }
    }
    Some(if scale <= 1 { digits as f64 } else { digits as f64 / scale as f64 })
}

/// As `%.15g`.
pub fn format_float(rt: &Runtime, num: f64) -> Str {
    match num {
        f64::INFINITY => rt.str("Inf"),
        f64::NEG_INFINITY => rt.str("-Inf"),
        _ if num.is_nan() => rt.str("NaN"),
        _ if num != 0.0 && num.abs() < 1e15 && num == num as i64 as f64 => {
            format_int(rt, num as i64)
        }
        _ => {
            let mut text = Digits::default();
            push_general(&mut text, num, 15);
            rt.str_from_chars(Chars::Narrow(&text.0), Encoding::Ascii)
        }
    }
}

/// As `%g%+gi`. Neither part is NaN.
pub(crate) fn format_complex(rt: &Runtime, real: f64, imaginary: f64) -> Str {
    let mut text = Digits::default();
    push_general(&mut text, real, 6);
    if imaginary.is_sign_positive() {
        text.0.push(b'+');
    }
    push_general(&mut text, imaginary, 6);
    text.0.push(b'i');
    rt.str_from_chars(Chars::Narrow(&text.0), Encoding::Ascii)
}

fn push_general(text: &mut Digits, num: f64, precision: usize) {
    if num.is_sign_negative() {
        text.0.push(b'-');
    }
    if num.is_infinite() {
        text.0.extend_from_slice(b"Inf");
    } else {
        text.push_float(num, Notation::General, precision, false);
    }
}

/// Hands `parse` the text as bytes, less what cannot be part of a leading number.
#[inline(always)]
fn with_bytes<T>(text: Str, parse: impl FnOnce(&[u8]) -> T) -> T {
    match text.chars() {
        Chars::Narrow(bytes) => parse(bytes),
        Chars::Wide(codes) => {
            let bytes = codes.iter().map_while(|&code| u8::try_from(code).ok());
            let useful = |byte: &u8| byte.is_ascii_digit() || b"+-.eE \t\n\r\x0c".contains(byte);
            parse(&bytes.take_while(useful).collect::<SmallVec<[u8; 64]>>())
        }
    }
}

/// The integer that the text starts with after any spaces, or 0.
#[inline]
pub fn parse_int(rt: &Runtime, text: Str) -> Res<i64> {
    let append =
        |int: i64, &digit: &u8| Some(int * 10 + i64::from(char::from(digit).to_digit(10)?));
    // So few digits cannot overflow.
    if let Chars::Narrow(digits) = text.chars()
        && digits.len() <= 18
        && let Some(int) = digits.iter().try_fold(0, append)
    {
        return Ok(int);
    }
    parse_any_int(rt, text)
}

fn parse_any_int(rt: &Runtime, text: Str) -> Res<i64> {
    let int = with_bytes(text, |bytes| {
        let (sign, rest) = match &bytes[bytes.iter().take_while(|&&byte| byte == b' ').count()..] {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let mut digits = rest.iter().take_while(|byte| byte.is_ascii_digit());
        digits.try_fold(0i64, |int, digit| {
            int.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0'))
        })
    });
    int.ok_or_else(|| {
        rt.error(ErrorKind::Overflow, format!("Integer value of String '{text}' too big"))
    })
}

/// The number that the text starts with after any white space, or 0.
#[inline]
pub fn parse_float(text: Str) -> f64 {
    if let Chars::Narrow(bytes) = text.chars()
        && let Some(num) = short_decimal(bytes)
    {
        return num;
    }
    parse_any_float(text)
}

fn parse_any_float(text: Str) -> f64 {
    let number = with_bytes(text, |bytes| {
        let bytes = bytes.trim_ascii_start();
        let skip = |at: usize, any: &[u8]| {
            at + usize::from(bytes.get(at).is_some_and(|byte| any.contains(byte)))
        };
        let digits =
            |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let mantissa = digits(skip(digits(skip(0, b"+-")), b"."));
        let exponent = skip(skip(mantissa, b"eE"), b"+-");
        let has_exponent = skip(mantissa, b"eE") > mantissa && digits(exponent) > exponent;
        let end = if has_exponent { digits(exponent) } else { mantissa };
        str::from_utf8(&bytes[..end]).ok()?.parse().ok()
    });
    number.unwrap_or_else(|| named_float(text.chars()))
}

/// The value of text that is just a name for infinity or NaN, in any case. Other text is 0.
fn named_float(text: Chars) -> f64 {
    let is = |name: &str| {
        let same = |(code, byte): (u32, u8)| {
            u8::try_from(code).is_ok_and(|own| own.eq_ignore_ascii_case(&byte))
        };
        text.len() == name.len() && text.iter().zip(name.bytes()).all(same)
    };
    let name = ["nan", "inf", "-inf", "infinity", "-infinity"].into_iter().find(|name| is(name));
    name.and_then(|name| name.parse().ok()).unwrap_or(0.0)
}
