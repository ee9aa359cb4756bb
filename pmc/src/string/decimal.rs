//! Finite floats in decimal, as C's `%e`, `%f` and `%g` write them: the exact value is rounded, and
//! a tie goes to the even digit. The sign is left to the caller.

use smallvec::SmallVec;
use std::fmt;

/// No float has more digits than this after the point, so the rest are zeros.
const MOST_PLACES: usize = 1074;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// `%e`
    Scientific,
    /// `%f`
    Fixed,
    /// `%g`
    General,
}

/// ASCII text.
#[derive(Default)]
pub struct Digits(pub SmallVec<[u8; 32]>);

impl Digits {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn push_zeros(&mut self, count: usize) {
        self.0.resize(self.0.len() + count, b'0');
    }

    /// Appends `digits` with the point before the last `places` of them.
    fn push_with_point(&mut self, digits: &[u8], places: usize, keeps_point: bool) {
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
        self.push(if whole.is_empty() { b"0" } else { whole });
        if places > 0 || keeps_point {
            self.0.push(b'.');
        }
        self.push_zeros(places - fraction.len());
        self.push(fraction);
    }

    /// Appends the magnitude of `num`. `alternate` is the `#` flag.
    pub fn push_float(&mut self, num: f64, notation: Notation, precision: usize, alternate: bool) {
        let count = match notation {
            Notation::Fixed => return self.push_fixed(num.abs(), precision, alternate),
            Notation::Scientific => precision + 1,
            Notation::General => precision.max(1),
        };
        let (Digits(mut digits), exponent) = significant_digits(num.abs(), count);
        let is_general = notation == Notation::General;
        let is_positional = is_general && (-4..count as i32).contains(&exponent);
        let mut places =
            if is_positional { (count as i32 - 1 - exponent) as usize } else { count - 1 };
        if is_general && !alternate {
            let zeros =
                digits.iter().rev().take(places).take_while(|&&digit| digit == b'0').count();
            digits.truncate(count - zeros);
            places -= zeros;
        }
        self.push_with_point(&digits, places, alternate);
        if !is_positional {
            self.push(if exponent < 0 { b"e-" } else { b"e+" });
            self.push_zeros((exponent.abs() < 10).into());
            self.push(itoa::Buffer::new().format(exponent.abs()).as_bytes());
        }
    }

    fn push_fixed(&mut self, num: f64, places: usize, keeps_point: bool) {
        if let Some(int) = scaled(num, places as i32) {
            let mut buffer = itoa::Buffer::new();
            return self.push_with_point(buffer.format(int).as_bytes(), places, keeps_point);
        }
        let known = places.min(MOST_PLACES);
        _ = fmt::write(self, format_args!("{num:.known$}"));
        self.push_zeros(places - known);
        if places == 0 && keeps_point {
            self.0.push(b'.');
        }
    }
}

impl fmt::Write for Digits {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

/// The first `count` digits of `num`, rounded, and the power of ten of the first.
fn significant_digits(num: f64, count: usize) -> (Digits, i32) {
    let mut digits = Digits::default();
    // The power of two times log10(2). It is right, or one too low.
    let mut exponent = (((num.to_bits() >> 52) as i32 - 1023) * 315_653) >> 20;
    while let Some(int) = scaled(num, count as i32 - 1 - exponent) {
        let mut buffer = itoa::Buffer::new();
        let text = buffer.format(int);
        if text.len() == count {
            digits.push(text.as_bytes());
            return (digits, exponent);
        }
        exponent += 1;
    }
    let places = (count - 1).min(MOST_PLACES);
    _ = fmt::write(&mut digits, format_args!("{num:.places$e}"));
    let power = &digits.0[digits.0.iter().rposition(|&byte| byte == b'e').map_or(0, |at| at + 1)..];
    let exponent = str::from_utf8(power).ok().and_then(|power| power.parse().ok()).unwrap_or(0);
    if places > 0 {
        digits.0.remove(1);
    }
    digits.0.truncate(places + 1);
    digits.push_zeros(count - 1 - places);
    (digits, exponent)
}

/// `num` times ten to `power`, rounded, if 128 bits can hold the exact product. They do for everyday
/// numbers, and that is several times as fast as the standard library.
fn scaled(num: f64, power: i32) -> Option<u64> {
    let (power, shift) = (u32::try_from(power).ok()?, 1075 - (num.to_bits() >> 52) as i32);
    if power > 22 || !(1..128).contains(&shift) {
        return None;
    }
    let mantissa = num.to_bits() & ((1 << 52) - 1) | 1 << 52;
    let product = (u128::from(mantissa) * u128::from(5u64.pow(power))) << power;
    let (whole, rest, half) = (product >> shift, product & ((1 << shift) - 1), 1 << (shift - 1));
    u64::try_from(whole + u128::from(rest > half || rest == half && whole % 2 == 1)).ok()
}
