//! Reading JSON.

use super::{is_plain, plain_prefix};
use crate::heap::{GRANULE, HEAP_LIMIT_REACHED, Scratch};
use crate::serde::{Error, check_depth};
use crate::types::{BigInt, Boolean};
use crate::{Chars, ClassOf, Encoding, Pmc, Runtime, Str};
use dashu_int::IBig;

/// How many keys are remembered, so that objects with the same keys share them.
const RECENT_KEYS: usize = 256;
const MODELS: usize = 32;
/// So many digits always fit an i64.
const SAFE_DIGITS: usize = 18;
/// The powers of ten that a float holds exactly, as far as [`SAFE_DIGITS`].
const POWERS: [f64; SAFE_DIGITS + 1] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18,
];

/// `text` is UTF-8, and may start with a byte order mark.
pub fn from_json(rt: &Runtime, text: &[u8]) -> Result<Pmc, Error> {
    Decoder::run(rt, text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text), true)
}

/// [`from_json`], for a string of the runtime's. A binary one is taken as UTF-8.
pub fn from_json_str(rt: &Runtime, text: Str) -> Result<Pmc, Error> {
    match text.chars() {
        Chars::Narrow(bytes) if text.encoding() == Encoding::Binary => from_json(rt, bytes),
        Chars::Narrow(bytes) => Decoder::run(rt, bytes, false),
        Chars::Wide(codes) => {
            Decoder::run(rt, codes.strip_prefix(&[0xfeff]).unwrap_or(codes), false)
        }
    }
}

/// What the text is a sequence of.
trait Unit: Copy + Into<u32> {
    fn chars(units: &[Self]) -> Chars<'_>;
    fn plain_prefix(units: &[Self]) -> usize;
}

impl Unit for u8 {
    #[inline(always)]
    fn chars(units: &[u8]) -> Chars<'_> {
        Chars::Narrow(units)
    }

    #[inline(always)]
    fn plain_prefix(units: &[u8]) -> usize {
        plain_prefix(units)
    }
}

impl Unit for u32 {
    #[inline(always)]
    fn chars(units: &[u32]) -> Chars<'_> {
        Chars::Wide(units)
    }

    #[inline(always)]
    fn plain_prefix(units: &[u32]) -> usize {
        units.iter().take_while(|&&code| is_plain(code)).count()
    }
}

/// Stands for the end of the text, and for any character outside ASCII.
const OTHER: u8 = 0x80;

// Unrooted: no PIR runs.
struct Decoder<'a, U> {
    rt: &'a Runtime,
    text: &'a [U],
    at: usize,
    /// Whether the units are bytes of UTF-8. Otherwise each is a character.
    is_utf8: bool,
    depth: usize,
    /// Those of the containers that are open.
    keys: Scratch<Str>,
    values: Scratch<Pmc>,
    recent_keys: [Str; RECENT_KEYS],
    /// Hashes that later ones with the same keys can be copied from.
    models: [Pmc; MODELS],
    codes: Vec<u32>,
    boolean: ClassOf<Boolean>,
}

/// An error is boxed, which keeps results in registers.
type Decoded<T> = Result<T, Box<Error>>;

impl<'a, U: Unit> Decoder<'a, U> {
    fn run(rt: &'a Runtime, text: &'a [U], is_utf8: bool) -> Result<Pmc, Error> {
        let (keys, values, codes) = Default::default();
        let (recent_keys, boolean) = ([Str::NULL; RECENT_KEYS], rt.class_of());
        let mut decoder = Decoder {
            rt,
            text,
            at: 0,
            is_utf8,
            depth: 0,
            keys,
            values,
            recent_keys,
            models: [Pmc::NULL; MODELS],
            codes,
            boolean,
        };
        let root = rt.heap.enter(|| rt.heap.in_bulk(|| decoder.value())).map_err(|error| *error)?;
        decoder.token();
        if decoder.at < text.len() { Err(*decoder.fault("trailing characters")) } else { Ok(root) }
    }

    /// An error at the present character.
    #[cold]
    #[inline(never)]
    fn fault(&self, what: &str) -> Box<Error> {
        let before = self.text.iter().take(self.at).map(|&unit| unit.into());
        let is_counted = |code: u32| !self.is_utf8 || !(0x80..0xc0).contains(&code);
        let (line, column) = before.fold((1, 1), |(line, column), code| match code {
            0x0a => (line + 1, 1),
            _ => (line, column + usize::from(is_counted(code))),
        });
        Box::new(Error(format!("{what} at line {line} column {column}")))
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<Error> {
        let prefix = if self.at < self.text.len() { "" } else { "the text ends too soon: " };
        self.fault(&format!("{prefix}expected {what}"))
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).map_or(OTHER, |&unit| unit.into().min(OTHER.into()) as u8)
    }

    /// Skips white space, and gives the character after it.
    #[inline(always)]
    fn token(&mut self) -> u8 {
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                other => return other,
            }
        }
    }

    #[inline(always)]
    fn eat(&mut self, wanted: u8) -> bool {
        // Rust 1.95 miscompiles the form of this that adds the comparison's result to `at`.
        if self.peek() != wanted {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn value(&mut self) -> Decoded<Pmc> {
        match self.token() {
            b'"' => self.string().map(|text| self.rt.new_string(text)),
            b'0'..=b'9' | b'-' => self.number(),
            b'{' => self.object(),
            b'[' => self.array(),
            _ => self.word(),
        }
    }

    fn word(&mut self) -> Decoded<Pmc> {
        let (word, flag): (&[u8], _) = match self.peek() {
            b't' => (b"true", Some(true)),
            b'f' => (b"false", Some(false)),
            _ => (b"null", None),
        };
        let found = self.text.get(self.at..self.at + word.len());
        if !found.is_some_and(|found| found.iter().zip(word).all(|(&a, &b)| a.into() == b.into())) {
            return Err(self.expected("value"));
        }
        self.at += word.len();
        Ok(flag.map_or(Pmc::NULL, |flag| {
            let boolean = self.boolean.create(self.rt);
            boolean.set(flag);
            boolean.pmc()
        }))
    }

    /// Reads the items of a container, whose opening bracket is next.
    #[inline(always)]
    fn items(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Decoded<()>) -> Decoded<()> {
        check_depth(self.rt, self.depth).map_err(|error| self.fault(&error.0))?;
        self.at += 1;
        self.depth += 1;
        let mut is_last = self.token() == close;
        while !is_last {
            if !self.rt.heap.admits(0) {
                return Err(self.fault(HEAP_LIMIT_REACHED));
            }
            item(self)?;
            is_last = self.token() == close;
            if !is_last && !self.eat(b',') {
                return Err(self.expected(if close == b']' { "`,` or `]`" } else { "`,` or `}`" }));
            }
            if !is_last && self.token() == close {
                return Err(self.fault("trailing comma"));
            }
        }
        self.at += 1;
        self.depth -= 1;
        Ok(())
    }

    #[inline(never)]
    fn array(&mut self) -> Decoded<Pmc> {
        let start = self.values.len();
        self.items(b']', |this| this.value().map(|value| this.values.push(value)))?;
        let array = self.rt.core().array.create(self.rt);
        let filled = array.items.fill(self.rt, &self.values[start..]);
        self.values.truncate(start);
        filled.map(|()| array.pmc()).map_err(|_| self.fault("an array is too large"))
    }

    #[inline(never)]
    fn object(&mut self) -> Decoded<Pmc> {
        let (first_key, first_value) = (self.keys.len(), self.values.len());
        self.items(b'}', |this| {
            let key = this.key()?;
            this.keys.push(key);
            if this.token() != b':' {
                return Err(this.expected("`:`"));
            }
            this.at += 1;
            this.value().map(|value| this.values.push(value))
        })?;
        let (rt, keys, values) = (self.rt, &self.keys[first_key..], &self.values[first_value..]);
        let mut hash = rt.new_hash();
        let address = |key: Option<&Str>| key.map_or(0, |key| key.raw() as usize / GRANULE);
        let place = (keys.len() + address(keys.first()) + 3 * address(keys.last())) % MODELS;
        let model = self.models[place];
        if model.exactly(rt.core().hash).is_some_and(|model| model.has_same_keys(keys))
            && hash.fill_like(rt, model, values)
        {
            // It has the model's keys.
        } else if hash.fill(rt, keys, values) {
            self.models[place] = hash.pmc();
        } else {
            // Of two entries with one key, the later holds.
            hash = rt.new_hash();
            let mut entries = keys.iter().zip(values);
            let inserted = entries.try_for_each(|(&key, &value)| hash.try_insert(rt, key, value));
            inserted.map_err(|_| self.fault("a hash is too large"))?;
        }
        self.keys.truncate(first_key);
        self.values.truncate(first_value);
        Ok(hash.pmc())
    }

    /// The characters of the string that is next, if they are all plain. It then moves past them.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a [U]> {
        let rest = &self.text[self.at + 1..];
        let len = U::plain_prefix(rest);
        rest.get(len).filter(|&&unit| unit.into() == b'"'.into())?;
        self.at += len + 2;
        Some(&rest[..len])
    }

    #[inline(always)]
    fn key(&mut self) -> Decoded<Str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string as a key"));
        }
        let Some(units) = self.plain_string() else { return self.other_string() };
        let unit = |at: usize| units.get(at).map_or(0, |&unit| unit.into() as usize);
        let len = units.len();
        let sample = [1, len / 2, len.wrapping_sub(2), len.wrapping_sub(1)].map(unit);
        let place = sample.iter().fold(len * 128 + unit(0), |hash, unit| hash * 131 + unit);
        let recent = &mut self.recent_keys[(place ^ place >> 8) % RECENT_KEYS];
        let is_same = |known: &[u8]| known.iter().zip(units).all(|(&a, &b)| b.into() == a.into());
        if !matches!(recent.chars(), Chars::Narrow(known) if known.len() == len && is_same(known))
            || recent.is_null()
        {
            *recent = self.rt.str_from_chars(U::chars(units), Encoding::Ascii);
        }
        Ok(*recent)
    }

    #[inline(always)]
    fn string(&mut self) -> Decoded<Str> {
        match self.plain_string() {
            Some(units) => Ok(self.rt.str_from_chars(U::chars(units), Encoding::Ascii)),
            None => self.other_string(),
        }
    }

    /// A string that has an escape, or is not all ASCII.
    #[inline(never)]
    fn other_string(&mut self) -> Decoded<Str> {
        self.codes.clear();
        self.at += 1;
        let mut is_ascii = true;
        loop {
            let rest = &self.text[self.at..];
            let plain = &rest[..U::plain_prefix(rest)];
            self.codes.extend(plain.iter().map(|&unit| unit.into()));
            self.at += plain.len();
            match self.peek() {
                _ if self.at == self.text.len() => return Err(self.expected("`\"`")),
                b'"' => break,
                b'\\' => {
                    let code = self.escape()?;
                    is_ascii &= code < 0x80;
                    self.codes.push(code);
                }
                OTHER => {
                    is_ascii = false;
                    self.beyond_ascii()?;
                }
                _ => return Err(self.fault("a control character in a string")),
            }
        }
        self.at += 1;
        let encoding = if is_ascii { Encoding::Ascii } else { Encoding::Utf8 };
        let text = self.rt.join_chars(&[Chars::Wide(&self.codes)], encoding);
        text.map_err(|_| self.fault("string too long"))
    }

    /// Takes a stretch of characters that are not ASCII.
    fn beyond_ascii(&mut self) -> Decoded<()> {
        let rest = &self.text[self.at..];
        let stretch = &rest[..rest.iter().take_while(|&&unit| unit.into() >= 0x80).count()];
        match U::chars(stretch) {
            Chars::Narrow(bytes) if self.is_utf8 => {
                let text =
                    str::from_utf8(bytes).map_err(|_| self.fault("the text is not UTF-8"))?;
                self.codes.extend(text.chars().map(u32::from));
            }
            _ => self.codes.extend(stretch.iter().map(|&unit| unit.into())),
        }
        self.at += stretch.len();
        Ok(())
    }

    fn escape(&mut self) -> Decoded<u32> {
        self.at += 1;
        let code = match self.peek() {
            letter @ (b'"' | b'\\' | b'/') => letter,
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'u' => return self.unicode_escape(),
            _ => return Err(self.expected("a valid escape")),
        };
        self.at += 1;
        Ok(code.into())
    }

    fn unicode_escape(&mut self) -> Decoded<u32> {
        let first = self.hex_digits()?;
        if let Some(character) = char::from_u32(first.into()) {
            return Ok(character.into());
        }
        let second = if self.eat(b'\\') && self.peek() == b'u' { self.hex_digits()? } else { 0 };
        match char::decode_utf16([first, second]).next() {
            Some(Ok(character)) => Ok(character.into()),
            _ => Err(self.fault("a lone surrogate in a string")),
        }
    }

    /// The four after the `u` that is next.
    fn hex_digits(&mut self) -> Decoded<u16> {
        let mut value = 0;
        for _ in 0..4 {
            self.at += 1;
            let digit = char::from(self.peek()).to_digit(16);
            value = value << 4 | digit.ok_or_else(|| self.expected("a hex digit"))? as u16;
        }
        self.at += 1;
        Ok(value)
    }

    /// Adds at least one digit to `value`, which may wrap, and gives how many there were.
    #[inline(always)]
    fn digits(&mut self, value: &mut u64) -> Decoded<usize> {
        let start = self.at;
        while let digit @ 0..10 = self.peek().wrapping_sub(b'0') {
            *value = value.wrapping_mul(10).wrapping_add(digit.into());
            self.at += 1;
        }
        if self.at == start { Err(self.expected("a digit")) } else { Ok(self.at - start) }
    }

    #[inline(always)]
    fn number(&mut self) -> Decoded<Pmc> {
        let (start, mut value) = (self.at, 0);
        let is_negative = self.eat(b'-');
        let starts_with_zero = self.peek() == b'0';
        let whole = self.digits(&mut value)?;
        if starts_with_zero && whole > 1 {
            self.at -= whole - 1;
            return Err(self.fault("a number has a zero in front"));
        }
        let fraction = if self.eat(b'.') { self.digits(&mut value)? } else { 0 };
        if self.peek() | 0x20 == b'e' {
            self.at += 1;
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(&mut 0)?;
            return self.long_number(start, false);
        }
        if whole + fraction > SAFE_DIGITS || fraction > 0 && value >> f64::MANTISSA_DIGITS != 0 {
            return self.long_number(start, fraction == 0);
        }
        // An Integer has no negative zero.
        if fraction == 0 && !(is_negative && value == 0) {
            return Ok(self.rt.new_integer(if is_negative {
                -(value as i64)
            } else {
                value as i64
            }));
        }
        // Both are exact, so their quotient is rounded correctly.
        let num = value as f64 / POWERS[fraction];
        Ok(self.rt.new_float(if is_negative { -num } else { num }))
    }

    /// The number from `start` to here, which is well formed.
    #[inline(never)]
    fn long_number(&mut self, start: usize, is_integer: bool) -> Decoded<Pmc> {
        let rt = self.rt;
        let narrowed: Vec<u8>;
        let bytes = match U::chars(&self.text[start..self.at]) {
            Chars::Narrow(bytes) => bytes,
            Chars::Wide(codes) => {
                narrowed = codes.iter().map(|&code| code as u8).collect();
                &narrowed
            }
        };
        let text = str::from_utf8(bytes).unwrap_or_default();
        let number = if !is_integer {
            text.parse().ok().filter(|num: &f64| num.is_finite()).map(|num| rt.new_float(num))
        } else if let Ok(int) = text.parse() {
            Some(rt.new_integer(int))
        } else {
            text.parse::<IBig>().ok().map(|int| {
                let big = rt.create::<BigInt>();
                big.set(rt, int);
                big.pmc()
            })
        };
        number.ok_or_else(|| {
            self.at = start;
            self.fault("number out of range")
        })
    }
}
