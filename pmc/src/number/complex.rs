//! Reading complex numbers, and the functions whose branch cuts are Parrot's own.
//!
//! A zero part counts as positive, so a point on a cut takes the value from above it.

use num_complex::Complex64;
use std::f64::consts::FRAC_PI_2;

/// Reads `3`, `-2.5i`, `1 + i` or `1-2j`. The empty string is 0.
pub fn parse(text: &str) -> Option<Complex64> {
    let mut rest = text.trim();
    if rest.is_empty() {
        return Some(Complex64::ZERO);
    }
    let first = take_term(&mut rest)?;
    if rest.is_empty() {
        return Some(if first.1 { Complex64::new(0.0, first.0) } else { first.0.into() });
    }
    if !rest.starts_with(['+', '-']) {
        return None;
    }
    let second = take_term(&mut rest)?;
    (rest.is_empty() && !first.1 && second.1).then(|| Complex64::new(first.0, second.0))
}

/// A signed number, and whether it is imaginary.
fn take_term(rest: &mut &str) -> Option<(f64, bool)> {
    let sign = if rest.starts_with('-') { -1.0 } else { 1.0 };
    let text = rest.strip_prefix(['+', '-']).unwrap_or(rest).trim_start();
    let mut previous = ' ';
    let end = text.find(|c: char| {
        let follows_e = matches!(std::mem::replace(&mut previous, c), 'e' | 'E');
        !(c.is_ascii_digit() || ".eE".contains(c) || follows_e && "+-".contains(c))
    });
    let (digits, after) = text.split_at(end.unwrap_or(text.len()));
    let unit = after.trim_start().strip_prefix(['i', 'j']);
    *rest = unit.unwrap_or(after).trim_start();
    let size = if digits.is_empty() && unit.is_some() { 1.0 } else { digits.parse().ok()? };
    Some((sign * size, unit.is_some()))
}

pub fn positive_zeros(z: Complex64) -> Complex64 {
    z + Complex64::ZERO
}

fn times_i(z: Complex64) -> Complex64 {
    Complex64::new(-z.im, z.re)
}

fn over_i(z: Complex64) -> Complex64 {
    positive_zeros(Complex64::new(z.im, -z.re))
}

pub fn reciprocal(z: Complex64) -> Complex64 {
    positive_zeros(z.inv())
}

pub fn asin(z: Complex64) -> Complex64 {
    if z.im == 0.0 && z.re.abs() <= 1.0 {
        return z.re.asin().into();
    }
    let root = positive_zeros(1.0 - z * z).sqrt();
    over_i(positive_zeros(times_i(z) + root).ln())
}

pub fn acos(z: Complex64) -> Complex64 {
    positive_zeros(FRAC_PI_2 - asin(z))
}

pub fn atan(z: Complex64) -> Complex64 {
    if z.im == 0.0 {
        return z.re.atan().into();
    }
    let log = positive_zeros((Complex64::I + z) / (Complex64::I - z)).ln();
    positive_zeros(times_i(log).unscale(2.0))
}

pub fn asinh(z: Complex64) -> Complex64 {
    times_i(asin(over_i(z)))
}

pub fn acosh(z: Complex64) -> Complex64 {
    times_i(acos(z))
}

pub fn atanh(z: Complex64) -> Complex64 {
    times_i(atan(over_i(z)))
}
