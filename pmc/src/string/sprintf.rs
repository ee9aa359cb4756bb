//! `sprintf`.

use super::builder::Builder;
use super::bytes::to_char;
use super::decimal::{Digits, Notation};
use super::{Chars, MAX_STRING_LENGTH, Str, number};
use crate::{ErrorKind, Kind, Pmc, Res, Runtime, Throw, Value};
use std::io::Write;

/// The most digits that a conversion may ask for after the point.
const MAX_FLOAT_PRECISION: usize = 100_000;

/// What stands between a `%` and its conversion.
#[derive(Default)]
struct Spec {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What precedes a signed number that is not negative.
    positive: &'static str,
    width: usize,
    precision: Option<usize>,
    short: bool,
}

struct Formatter<'a> {
    rt: &'a Runtime,
    format: Str,
    /// The next character of the format.
    at: usize,
    arguments: Pmc,
    taken: i64,
    output: Builder<'a>,
}

/// What a conversion gives, before it is filled out.
#[derive(Clone, Copy)]
enum Body<'a> {
    Text(Str),
    Digits(&'a [u8]),
}

impl Str {
    /// Fills in this format from an array.
    pub fn sprintf(self, rt: &Runtime, arguments: Pmc) -> Res<Str> {
        let output = Builder::new(rt);
        let mut formatter = Formatter { rt, format: self, at: 0, arguments, taken: 0, output };
        while formatter.at < self.len() {
            let rest = self.chars().slice(formatter.at..self.len());
            let plain = rest.find(Chars::Narrow(b"%")).unwrap_or(rest.len());
            if plain > 0 {
                formatter.output.push_chars(rest.slice(0..plain), self.encoding())?;
                formatter.at += plain;
            } else {
                formatter.convert()?;
            }
        }
        formatter.output.finish()
    }
}

impl Formatter<'_> {
    /// Consumes the next character of the format if it is one of `choices`.
    #[inline(always)]
    fn accept(&mut self, choices: &[u8]) -> Option<u8> {
        let next = u8::try_from(self.format.chars().get(self.at)?).ok()?;
        let bit = |byte: u8| 1_u128.checked_shl(byte.into()).unwrap_or(0);
        if choices.iter().fold(0, |all, &choice| all | bit(choice)) & bit(next) == 0 {
            return None;
        }
        self.at += 1;
        Some(next)
    }

    #[inline(always)]
    fn argument(&mut self, want: Kind) -> Res<Value> {
        self.taken += 1;
        let (rt, index) = (self.rt, self.taken - 1);
        let plain =
            self.arguments.exactly(rt.core().array).and_then(|all| all.items.get(index as usize));
        let argument = match plain {
            Some(argument) => argument.into(),
            None => self.arguments.get_keyed(rt, Value::Int(index), Kind::Pmc)?,
        };
        argument.convert(rt, want)
    }

    fn int_argument(&mut self) -> Res<i64> {
        self.argument(Kind::Int)?.to_int(self.rt)
    }

    /// A width or precision: digits, or `*` for the next argument.
    #[inline(always)]
    fn size(&mut self) -> Res<Option<i64>> {
        const TOO_LONG: i64 = MAX_STRING_LENGTH as i64 + 1;
        if self.accept(b"*").is_some() {
            return Ok(Some(self.int_argument()?.clamp(-TOO_LONG, TOO_LONG)));
        }
        let mut size = None;
        while let Some(digit) = self.accept(b"0123456789") {
            size = Some(TOO_LONG.min(size.unwrap_or(0) * 10 + i64::from(digit - b'0')));
        }
        Ok(size)
    }

    fn spec(&mut self) -> Res<Spec> {
        let mut spec = Spec::default();
        while let Some(flag) = self.accept(b"-0#+ ") {
            match flag {
                b'-' => spec.left = true,
                b'0' => spec.zeros = true,
                b'#' => spec.alternate = true,
                b'+' => spec.positive = "+",
                _ if spec.positive.is_empty() => spec.positive = " ",
                _ => {}
            }
        }
        let width = self.size()?.unwrap_or(0);
        spec.left |= width < 0;
        spec.width = width.unsigned_abs() as usize;
        if self.accept(b".").is_some() {
            spec.precision = self.size()?.and_then(|precision| usize::try_from(precision).ok());
        }
        spec.short = self.accept(b"hlLHvOPS") == Some(b'h');
        Ok(spec)
    }

    /// Handles one `%` sequence.
    fn convert(&mut self) -> Res<()> {
        let (rt, start) = (self.rt, self.at);
        self.at += 1;
        if self.accept(b"%").is_some() {
            return self.output.push_ascii(b"%");
        }
        let spec = self.spec()?;
        match self.accept(b"cseEfgGdiuoxXbBp").ok_or_else(|| self.invalid(start))? {
            b'c' => {
                let character = rt.chr(self.int_argument()?)?;
                self.pad(&spec, "", 0, Body::Text(character))
            }
            b's' => {
                let text = self.argument(Kind::Str)?.to_str(rt)?;
                let shown = spec.precision.map_or(text, |most| text.slice(rt, 0..most));
                self.pad(&spec, "", 0, Body::Text(shown))
            }
            conversion @ (b'e' | b'E' | b'f' | b'g' | b'G') => self.float(spec, conversion),
            conversion => self.integer(spec, conversion),
        }
    }

    fn invalid(&self, start: usize) -> Throw {
        let sequence = self.format.slice(self.rt, start..self.at + 1);
        let message = match self.format.chars().get(self.at).map(to_char) {
            Some(bad) => format!("'{bad}' is not valid in sprintf format sequence '{sequence}'"),
            None => format!("sprintf format sequence '{sequence}' is not finished"),
        };
        self.rt.error(ErrorKind::InvalidCharacter, message)
    }

    /// Writes a sign or base, at least `zeros` zeros, and `body`, filled out to the width.
    fn pad(&mut self, spec: &Spec, prefix: &str, zeros: usize, body: Body) -> Res<()> {
        let len = match body {
            Body::Text(text) => text.len(),
            Body::Digits(digits) => digits.len(),
        };
        let spare = spec.width.saturating_sub(prefix.len() + zeros + len);
        let (before, zeros, after) = match spec {
            Spec { left: true, .. } => (0, zeros, spare),
            Spec { zeros: true, .. } => (0, zeros + spare, 0),
            _ => (spare, zeros, 0),
        };
        self.output.fill(b' ', before)?;
        self.output.push_ascii(prefix.as_bytes())?;
        self.output.fill(b'0', zeros)?;
        match body {
            Body::Text(text) => self.output.push(text)?,
            Body::Digits(digits) => self.output.push_ascii(digits)?,
        }
        self.output.fill(b' ', after)
    }

    fn integer(&mut self, mut spec: Spec, conversion: u8) -> Res<()> {
        let signed = matches!(conversion, b'd' | b'i');
        let int = match self.int_argument()? {
            int if spec.short && signed => (int as i16).into(),
            int if spec.short => (int as u16).into(),
            int => int,
        };
        let mut buffer = [0; i64::BITS as usize];
        let mut digits = &mut buffer[..];
        // There is room in any base.
        let _ = match conversion {
            _ if int == 0 && spec.precision == Some(0) => Ok(()),
            b'o' => write!(digits, "{int:o}"),
            b'x' | b'p' => write!(digits, "{int:x}"),
            b'X' => write!(digits, "{int:X}"),
            b'b' | b'B' => write!(digits, "{int:b}"),
            _ => {
                let magnitude = if signed { int.unsigned_abs() } else { int as u64 };
                digits.write_all(itoa::Buffer::new().format(magnitude).as_bytes())
            }
        };
        let unused = digits.len();
        let digits = &buffer[..buffer.len() - unused];
        let prefix = match conversion {
            _ if signed && int < 0 => "-",
            _ if signed => spec.positive,
            b'o' if spec.alternate => "0",
            b'x' if spec.alternate => "0x",
            b'X' if spec.alternate => "0X",
            b'b' if spec.alternate => "0b",
            b'B' if spec.alternate => "0B",
            _ => "",
        };
        spec.zeros &= !signed || spec.precision.is_none();
        let zeros = spec.precision.unwrap_or(0).saturating_sub(digits.len());
        self.pad(&spec, prefix, zeros, Body::Digits(digits))
    }

    fn float(&mut self, spec: Spec, conversion: u8) -> Res<()> {
        let num = self.argument(Kind::Num)?.to_num(self.rt)?;
        if !num.is_finite() {
            return self.pad(
                &Spec { zeros: false, ..spec },
                "",
                0,
                Body::Text(number::format_float(self.rt, num)),
            );
        }
        let precision = spec.precision.unwrap_or(6);
        if precision > MAX_FLOAT_PRECISION {
            let message = format!("sprintf precision is above the limit of {MAX_FLOAT_PRECISION}");
            return Err(self.rt.error(ErrorKind::InvalidOperation, message));
        }
        let notation = match conversion {
            b'e' | b'E' => Notation::Scientific,
            b'f' => Notation::Fixed,
            _ => Notation::General,
        };
        let mut digits = Digits::default();
        digits.push_float(num, notation, precision, spec.alternate);
        if conversion.is_ascii_uppercase() {
            digits.0.make_ascii_uppercase();
        }
        let sign = if num.is_sign_negative() { "-" } else { spec.positive };
        self.pad(&spec, sign, 0, Body::Digits(&digits.0))
    }
}
