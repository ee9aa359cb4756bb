//! Writing JSON.

use super::{is_plain, plain_prefix, special_bytes};
use crate::heap::{Scratch, prefetch};
use crate::serde::view::View;
use crate::serde::{Error, check_depth};
use crate::string::MAX_STRING_LENGTH;
use crate::types::{BigInt, Boolean, Hash};
use crate::{Chars, ClassOf, Encoding, Pmc, Runtime, Str, Value};
use hashbrown::HashSet;

/// An array's elements are fetched this far ahead, since they may lie anywhere.
const FETCHED: usize = 16;

/// With `pretty`, one value a line, indented.
pub fn to_json(rt: &Runtime, root: Pmc, pretty: bool) -> Result<String, Error> {
    let text = Encoder::run(rt, root, pretty)?.out.to_vec();
    String::from_utf8(text).map_err(|error| Error(error.to_string()))
}

/// [`to_json`], as a string of the runtime's.
pub fn to_json_str(rt: &Runtime, root: Pmc, pretty: bool) -> Result<Str, Error> {
    let Encoder { mut out, is_ascii, .. } = Encoder::run(rt, root, pretty)?;
    let make = || match is_ascii {
        true => rt.take_str(&mut out, Encoding::Ascii).map_err(|_| too_long()),
        false => {
            let text = str::from_utf8(&out).map_err(|error| Error(error.to_string()))?;
            let mut codes = Scratch::default();
            codes.try_reserve(text.len()).ok_or_else(too_long)?;
            text.chars().for_each(|character| codes.push(u32::from(character)));
            rt.join_chars(&[Chars::Wide(&codes)], Encoding::Utf8).map_err(|_| too_long())
        }
    };
    rt.heap.in_bulk(make)
}

// Unrooted: no PIR runs.
struct Encoder<'a> {
    rt: &'a Runtime,
    /// UTF-8.
    out: Scratch<u8>,
    is_ascii: bool,
    /// What is shared is written each time, so a small graph can have a text of any size.
    limit: usize,
    pretty: bool,
    containers: Vec<Pmc>,
    boolean: ClassOf<Boolean>,
}

#[cold]
fn too_long() -> Error {
    Error("string too long".into())
}

impl<'a> Encoder<'a> {
    fn run(rt: &'a Runtime, root: Pmc, pretty: bool) -> Result<Encoder<'a>, Error> {
        let mut encoder = Encoder {
            rt,
            out: Scratch::default(),
            is_ascii: true,
            limit: rt.heap.limit().min(MAX_STRING_LENGTH),
            pretty,
            containers: Vec::new(),
            boolean: rt.class_of(),
        };
        rt.heap.enter(|| encoder.object(root)).map(|()| encoder)
    }

    /// Makes sure of room for `len` bytes, and for the few that need no look of their own.
    #[inline(always)]
    fn reserve(&mut self, len: usize) -> Result<(), Error> {
        if self.out.len() + len > self.limit || self.out.try_reserve(len + 64).is_none() {
            return Err(too_long());
        }
        Ok(())
    }

    #[inline(always)]
    fn object(&mut self, object: Pmc) -> Result<(), Error> {
        let core = self.rt.core();
        if let Some(string) = object.exactly(core.string) {
            self.string_or_null(string.str_val.get())
        } else if let Some(integer) = object.exactly(core.integer) {
            self.integer(integer.iv.get());
            Ok(())
        } else if let Some(float) = object.exactly(core.float) {
            self.float(float.fv.get())
        } else {
            self.other_object(object)
        }
    }

    fn other_object(&mut self, object: Pmc) -> Result<(), Error> {
        let core = self.rt.core();
        if let Some(array) = object.exactly(core.array) {
            array.items.iter().take(FETCHED).for_each(|element| prefetch(element.raw()));
            self.container(
                object,
                *b"[]",
                array.items.iter().enumerate(),
                |encoder, (at, element)| {
                    prefetch(array.items.get(at + FETCHED).unwrap_or(element).raw());
                    encoder.object(element)
                },
            )
        } else if let Some(hash) = object.exactly(core.hash).filter(|hash| hash.is_plain()) {
            hash.with_table(|table| {
                self.container(object, *b"{}", table.iter(), |encoder, (key, value)| {
                    encoder.key(key)?;
                    encoder.object(value)
                })
            })
        } else if let Some(boolean) = object.exactly(self.boolean) {
            self.flag(boolean.get());
            Ok(())
        } else {
            self.value(object.into())
        }
    }

    #[inline(never)]
    fn value(&mut self, value: Value) -> Result<(), Error> {
        let object = if let Value::Pmc(object) = value { object } else { Pmc::NULL };
        if let Some(big) = object.cast::<BigInt>() {
            let digits = big.get().to_string();
            self.reserve(digits.len())?;
            self.out.extend_from_slice(digits.as_bytes());
            return Ok(());
        }
        let any = |encoder: &mut Self, value: Value| match value {
            Value::Pmc(object) => encoder.object(object),
            Value::Num(num) => encoder.float(num),
            native => encoder.value(native),
        };
        match View::of(self.rt, value)? {
            View::Null => self.out.extend_from_slice(b"null"),
            View::Bool(flag) => self.flag(flag),
            View::Int(int) => self.integer(int),
            View::Wide(int) => self.integer(int),
            View::Unsigned(int) => self.integer(int),
            View::Float(num) => self.float(num)?,
            View::Text(text) => self.string(text)?,
            View::Sequence(items) => self.container(object, *b"[]", items.iter().copied(), any)?,
            View::Map(entries) => {
                // Keys that are not strings may spell the same.
                let mut seen = object.cast::<Hash>().map(|_| HashSet::new());
                self.container(object, *b"{}", entries.iter(), |encoder, &(key, value)| {
                    let key = encoder.spelled(key)?;
                    if seen.as_mut().is_some_and(|seen| !seen.insert(key)) {
                        return Err(Error(format!("a hash has two keys that are both {key:?}")));
                    }
                    encoder.key(key)?;
                    any(encoder, value)
                })?;
            }
        }
        Ok(())
    }

    /// The string that stands for a key.
    fn spelled(&mut self, key: Value) -> Result<Str, Error> {
        let is_big = matches!(key, Value::Pmc(object) if object.is::<BigInt>());
        match if is_big { View::Int(0) } else { View::of(self.rt, key)? } {
            View::Text(text) => return Ok(text),
            View::Null if matches!(key, Value::Str(_)) => return Ok(self.rt.empty_str()),
            View::Null | View::Sequence(_) | View::Map(_) => {
                return Err(Error("a key must be a string, a number or a boolean".into()));
            }
            _ => {}
        }
        let start = self.out.len();
        self.value(key)?;
        let text = self.rt.str_from_chars(Chars::Narrow(&self.out[start..]), Encoding::Ascii);
        self.out.truncate(start);
        Ok(text)
    }

    #[inline(always)]
    fn container<T>(
        &mut self,
        object: Pmc,
        [open, close]: [u8; 2],
        items: impl Iterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.containers.contains(&object) {
            let class = object.class_name();
            return Err(Error(format!("the data has a cycle: a {class} contains itself")));
        }
        check_depth(self.rt, self.containers.len())?;
        self.containers.push(object);
        let mut before = open;
        for item in items {
            self.reserve(1)?;
            self.out.push(before);
            before = b',';
            self.new_line()?;
            write(self, item)?;
        }
        self.containers.pop();
        if before == open {
            self.out.push(open);
        } else {
            self.new_line()?;
        }
        self.out.push(close);
        Ok(())
    }

    #[inline(always)]
    fn new_line(&mut self) -> Result<(), Error> {
        if self.pretty {
            self.reserve(2 * self.containers.len())?;
            self.out.extend_with(1 + 2 * self.containers.len(), b' ')[0] = b'\n';
        }
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self, key: Str) -> Result<(), Error> {
        self.string(key)?;
        self.append(b": ", 1 + usize::from(self.pretty));
        Ok(())
    }

    /// The first `len` of `bytes`. Storing them all takes no branch on the length.
    #[inline(always)]
    fn append<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        let end = self.out.len() + len;
        self.out.extend_from_slice(bytes);
        self.out.truncate(end);
    }

    fn flag(&mut self, flag: bool) {
        self.append(if flag { b"true " } else { b"false" }, 5 - usize::from(flag));
    }

    #[inline(always)]
    fn integer(&mut self, int: impl itoa::Integer) {
        self.out.extend_from_slice(itoa::Buffer::new().format(int).as_bytes());
    }

    #[inline]
    fn float(&mut self, num: f64) -> Result<(), Error> {
        if !num.is_finite() {
            return Err(Error(format!("{num} is not a finite number")));
        }
        self.out.extend_from_slice(zmij::Buffer::new().format_finite(num).as_bytes());
        Ok(())
    }

    #[inline(always)]
    fn string_or_null(&mut self, text: Str) -> Result<(), Error> {
        if text.is_null() { self.value(Value::NULL) } else { self.string(text) }
    }

    #[inline(always)]
    fn string(&mut self, text: Str) -> Result<(), Error> {
        self.out.push(b'"');
        // The zeros after a short string count as special, so they tell where it ends.
        let is_all_plain = |bytes: &[u8; 16]| {
            let [low, high] = [0, 1].map(|half| special_bytes(bytes.as_chunks().0[half]));
            (u128::from(high) << 64 | u128::from(low)).trailing_zeros() as usize / 8 == text.len()
        };
        match text.short_ascii().filter(is_all_plain) {
            Some(bytes) => self.append(&bytes, text.len()),
            None => self.characters(text)?,
        }
        self.out.push(b'"');
        Ok(())
    }

    #[inline(never)]
    fn characters(&mut self, text: Str) -> Result<(), Error> {
        self.reserve(text.len())?;
        match text.chars() {
            Chars::Narrow(mut bytes) => loop {
                let (plain, rest) = bytes.split_at(plain_prefix(bytes));
                self.out.extend_from_slice(plain);
                let Some((&special, rest)) = rest.split_first() else { return Ok(()) };
                if !special.is_ascii() && text.encoding() == Encoding::Binary {
                    let fault = "a binary string has bytes that are not ASCII: give it an encoding";
                    return Err(Error(fault.into()));
                }
                self.special(special.into())?;
                bytes = rest;
            },
            Chars::Wide(codes) => codes.iter().try_for_each(|&code| {
                if !is_plain(code) {
                    return self.special(code);
                }
                self.out.push(code as u8);
                Ok(())
            }),
        }
    }

    /// A character that is not plain.
    #[inline]
    fn special(&mut self, code: u32) -> Result<(), Error> {
        self.reserve(1)?;
        let no_character = || Error(format!("a string has U+{code:04X}, which is no character"));
        let letter = match char::from_u32(code).ok_or_else(no_character)? {
            '"' | '\\' => code as u8,
            '\x08' => b'b',
            '\x0c' => b'f',
            '\n' => b'n',
            '\r' => b'r',
            '\t' => b't',
            ..' ' => {
                self.out.extend_from_slice(format!("\\u{code:04x}").as_bytes());
                return Ok(());
            }
            character => {
                let mut bytes = [0; 4];
                let len = character.encode_utf8(&mut bytes).len();
                self.append(&bytes, len);
                self.is_ascii = false;
                return Ok(());
            }
        };
        self.out.extend_from_slice(&[b'\\', letter]);
        Ok(())
    }
}
