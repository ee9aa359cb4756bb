//! How each part of a [`Program`] is laid out in a bytecode file.
//!
//! Numbers are LEB128, sequences start with their length, and a struct is its fields in order.

use super::instructions::File;
use crate::*;
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    /// The file's op table so far.
    pub ops: Vec<Op>,
    op_numbers: HashMap<Op, u32>,
    /// Why a sub has been written with a `die` in the place of its code, if one has.
    pub flaw: Option<LoadError>,
}

pub struct Reader<'a> {
    pub rest: &'a [u8],
    pub file: &'a Arc<File>,
}

impl<'a> Reader<'a> {
    /// A length is believed only this far before the items have been seen.
    pub const TRUSTED_LENGTH: usize = 1 << 14;

    /// How far into its file it is.
    #[inline]
    pub fn position(&self) -> usize {
        self.file.bytes.len() - self.rest.len()
    }

    #[inline(always)]
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    #[inline]
    pub fn length(&mut self) -> Option<usize> {
        // Every item takes at least a byte.
        usize::try_from(u64::read(self)?).ok().filter(|&length| length <= self.rest.len())
    }

    #[inline]
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.rest.split_off(..length)
    }

    #[inline]
    pub fn text(&mut self) -> Option<TextRef<'a>> {
        Some(TextRef { encoding: Wire::read(self)?, bytes: self.bytes()? })
    }

    #[cold]
    fn long_number(&mut self) -> Option<u64> {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7F).checked_shl(shift)?;
            if byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
    }

    #[inline]
    fn sequence<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let length = self.length()?;
        self.items(length, item)
    }

    #[inline]
    pub fn items<T>(
        &mut self,
        length: usize,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = Vec::with_capacity(length.min(Self::TRUSTED_LENGTH));
        for _ in 0..length {
            items.push(item(self)?);
        }
        Some(items)
    }
}

impl Writer {
    pub fn bytes(&mut self, bytes: &[u8]) {
        (bytes.len() as u64).write(self);
        self.bytes.extend_from_slice(bytes);
    }

    /// Puts the size of what `content` writes before it, so that a reader can skip it.
    pub fn sized(&mut self, content: impl FnOnce(&mut Writer)) {
        let start = self.bytes.len();
        content(self);
        let size = self.bytes.len() - start;
        (size as u64).write(self);
        self.bytes[start..].rotate_left(size);
    }

    fn sequence<T: Wire>(&mut self, items: &[T]) {
        (items.len() as u64).write(self);
        items.iter().for_each(|item| item.write(self));
    }

    fn tagged(&mut self, tag: u8, value: &impl Wire) {
        self.bytes.push(tag);
        value.write(self);
    }
}

pub trait Wire: Sized {
    fn write(&self, out: &mut Writer);
    /// `None` if the bytes do not spell one.
    fn read(input: &mut Reader) -> Option<Self>;

    /// Reads it in the place of another, whose memory it may use.
    #[inline(always)]
    fn read_over(&mut self, input: &mut Reader) -> Option<()> {
        Self::read(input).map(|value| *self = value)
    }
}

impl Wire for u64 {
    fn write(&self, out: &mut Writer) {
        let mut value = *self;
        while value >= 0x80 {
            out.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        out.bytes.push(value as u8);
    }

    #[inline(always)]
    fn read(input: &mut Reader) -> Option<u64> {
        let (value, rest) = match *input.rest {
            [low @ ..0x80, ref rest @ ..] => (low.into(), rest),
            [low, high @ ..0x80, ref rest @ ..] => {
                (u64::from(low & 0x7F) | u64::from(high) << 7, rest)
            }
            _ => return input.long_number(),
        };
        input.rest = rest;
        Some(value)
    }
}

/// Lays out a type as another, given the conversions both ways.
macro_rules! stored_as {
    ($($type:ty as $stored:ty: $to:expr, $from:expr;)*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Writer) {
                let to: fn($type) -> $stored = $to;
                to(*self).write(out);
            }

            #[inline(always)]
            fn read(input: &mut Reader) -> Option<Self> {
                let from: fn($stored) -> Option<$type> = $from;
                from(<$stored>::read(input)?)
            }
        }
    )*};
}

stored_as! {
    u32 as u64: u64::from, |n| n.try_into().ok();
    // Zigzag, so that small negative numbers are short.
    i64 as u64: |n| ((n << 1) ^ (n >> 63)) as u64, |n| Some((n >> 1) as i64 ^ -(n as i64 & 1));
    // Round numbers end in zeros, which the swap makes leading ones.
    f64 as u64: |n| n.to_bits().swap_bytes(), |n| Some(f64::from_bits(n.swap_bytes()));
    bool as u32: u32::from, |n| (n < 2).then_some(n == 1);
    Kind as u32: |kind| kind as u32, |n| Kind::ALL.get(n as usize).copied();
    Encoding as u32: |encoding| encoding as u32, |n| Encoding::ALL.get(n as usize).copied();
    StringId as u32: |id| id.0, |n| Some(StringId(n));
    ConstantId as u32: |id| id.0, |n| Some(ConstantId(n));
    SubId as u32: |id| id.0, |n| Some(SubId(n));
}

macro_rules! structs {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Writer) {
                $(self.$field.write(out);)*
            }

            #[inline]
            fn read(input: &mut Reader) -> Option<Self> {
                Some($type { $($field: Wire::read(input)?),* })
            }
        }
    )*};
}

structs! {
    Text { encoding, bytes }
    Register { kind, index }
    Lexical { name, register }
    Annotation { start, key, value }
    Location { file, line }
}

/// A sub is its heading, which loading reads, and then its body, which waits for its first use.
macro_rules! sub {
    (heading { $($early:ident),* } body { $($late:ident),* }) => {
        impl Writer {
            pub fn sub(&mut self, Sub { $($early,)* $($late),* }: &Sub) {
                $($early.write(self);)*
                self.sized(|out| { $($late.write(out);)* });
            }
        }

        impl Reader<'_> {
            pub fn heading(&mut self, sub: &mut Sub) -> Option<()> {
                $(sub.$early.read_over(self)?;)*
                Some(())
            }

            fn body_fields(&mut self, sub: &mut Sub) -> Option<()> {
                $(sub.$late.read_over(self)?;)*
                Some(())
            }
        }
    };
}

sub! {
    heading {
        name, subid, hll, namespace, flags, method, vtable, nsentry, instance_of, multi, outer, tags
    }
    body { lexicals, registers, location, annotations, code }
}

/// Version 2 of the format has no size before a body.
impl Reader<'_> {
    pub fn body(&mut self, sub: &mut Sub) -> Option<()> {
        if self.file.version == 2 {
            return self.body_fields(sub);
        }
        let end = self.length()? + self.position();
        self.body_fields(sub).filter(|()| self.position() == end)
    }

    #[inline]
    pub fn skip_body(&mut self) -> Option<()> {
        if self.file.version == 2 {
            return self.body_fields(&mut Sub::default());
        }
        self.bytes().map(drop)
    }
}

/// Lays out a struct of booleans as one number, with the first field in the lowest bit.
macro_rules! bit_sets {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Writer) {
                [$(self.$field),*].iter().rfold(0, |bits, &bit| bits << 1 | u32::from(bit)).write(out);
            }

            #[inline]
            fn read(input: &mut Reader) -> Option<Self> {
                let mut bits = u32::read(input)?;
                let mut next = || { let bit = bits & 1 == 1; bits >>= 1; bit };
                Some($type { $($field: next()),* }).filter(|_| bits == 0)
            }
        }
    )*};
}

bit_sets! {
    SubFlags { main, anon, immediate, postcomp, lex, coroutine }
    ArgumentFlags { spread, named, optional, opt_flag, call_sig }
}

impl Wire for Box<[u8]> {
    fn write(&self, out: &mut Writer) {
        out.bytes(self);
    }

    fn read(input: &mut Reader) -> Option<Self> {
        input.bytes().map(Box::from)
    }
}

impl Wire for String {
    fn write(&self, out: &mut Writer) {
        out.bytes(self.as_bytes());
    }

    fn read(input: &mut Reader) -> Option<Self> {
        str::from_utf8(input.bytes()?).ok().map(str::to_owned)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Writer) {
        out.sequence(self);
    }

    fn read(input: &mut Reader) -> Option<Self> {
        input.sequence(T::read)
    }

    #[inline]
    fn read_over(&mut self, input: &mut Reader) -> Option<()> {
        let length = input.length()?;
        self.clear();
        self.reserve_exact(length.min(Reader::TRUSTED_LENGTH));
        for _ in 0..length {
            self.push(T::read(input)?);
        }
        Some(())
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Writer) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    #[inline(always)]
    fn read(input: &mut Reader) -> Option<Self> {
        if bool::read(input)? { T::read(input).map(Some) } else { Some(None) }
    }
}

impl Wire for [u32; 4] {
    fn write(&self, out: &mut Writer) {
        self.iter().for_each(|count| count.write(out));
    }

    fn read(input: &mut Reader) -> Option<Self> {
        Some([u32::read(input)?, u32::read(input)?, u32::read(input)?, u32::read(input)?])
    }
}

impl Wire for Constant {
    fn write(&self, out: &mut Writer) {
        match self {
            Constant::Sub(sub) => out.tagged(0, sub),
            Constant::Typed { class, text } => {
                out.tagged(1, class);
                text.write(out);
            }
        }
    }

    fn read(input: &mut Reader) -> Option<Self> {
        match input.byte()? {
            0 => Wire::read(input).map(Constant::Sub),
            1 => Some(Constant::Typed { class: Wire::read(input)?, text: Wire::read(input)? }),
            _ => None,
        }
    }
}

impl Wire for MultiType {
    fn write(&self, out: &mut Writer) {
        match self {
            MultiType::Any => out.bytes.push(0),
            MultiType::Native(kind) => out.tagged(1, kind),
            MultiType::Class(path) => out.tagged(2, path),
        }
    }

    fn read(input: &mut Reader) -> Option<Self> {
        match input.byte()? {
            0 => Some(MultiType::Any),
            1 => Wire::read(input).map(MultiType::Native),
            2 => Wire::read(input).map(MultiType::Class),
            _ => None,
        }
    }
}

impl Wire for Instruction {
    fn write(&self, out: &mut Writer) {
        let number = *out.op_numbers.entry(self.op).or_insert_with(|| {
            out.ops.push(self.op);
            out.ops.len() as u32 - 1
        });
        number.write(out);
        self.location.write(out);
        out.sequence(&self.operands);
    }

    #[inline(always)]
    fn read(input: &mut Reader) -> Option<Self> {
        let number = u32::read(input)?;
        let op = *input.file.ops.get(number as usize)?;
        let location = Location::read(input)?;
        let mut operands = SmallVec::new();
        for _ in 0..input.length()? {
            operands.push(Operand::read(input)?);
        }
        Some(Instruction { op, operands, location })
    }
}

/// An operand's first byte. Those below `INT` are registers, by their kind.
mod tag {
    pub const INT: u8 = 4;
    pub const NUM: u8 = 5;
    pub const STR: u8 = 6;
    pub const CONSTANT: u8 = 7;
    pub const LABEL: u8 = 8;
    pub const KEY: u8 = 9;
    pub const LIST: u8 = 10;
}

impl Wire for Operand {
    fn write(&self, out: &mut Writer) {
        match self {
            Operand::Register(register) => register.write(out),
            Operand::Int(value) => out.tagged(tag::INT, value),
            Operand::Num(value) => out.tagged(tag::NUM, value),
            Operand::Str(id) => out.tagged(tag::STR, id),
            Operand::Constant(id) => out.tagged(tag::CONSTANT, id),
            Operand::Label(target) => out.tagged(tag::LABEL, target),
            Operand::Key(parts) => {
                out.bytes.push(tag::KEY);
                out.sequence(parts);
            }
            Operand::List(arguments) => {
                out.bytes.push(tag::LIST);
                out.sequence(arguments);
            }
        }
    }

    #[inline(always)]
    fn read(input: &mut Reader) -> Option<Self> {
        match input.byte()? {
            tag::LABEL => Wire::read(input).map(Operand::Label),
            tag::KEY => boxed(input, scalar).map(Operand::Key),
            tag::LIST => boxed(input, Argument::read).map(Operand::List),
            tag => scalar_with(tag, input),
        }
    }
}

#[inline(never)]
fn boxed<T>(input: &mut Reader, item: impl Fn(&mut Reader) -> Option<T>) -> Option<Box<[T]>> {
    input.sequence(|input| item(input)).map(Vec::into_boxed_slice)
}

/// Reads what a key or a list may hold. They cannot nest, so no file can overflow the stack.
#[inline(always)]
fn scalar(input: &mut Reader) -> Option<Operand> {
    scalar_with(input.byte()?, input)
}

#[inline(always)]
fn scalar_with(tag: u8, input: &mut Reader) -> Option<Operand> {
    match tag {
        tag::INT => Wire::read(input).map(Operand::Int),
        tag::NUM => Wire::read(input).map(Operand::Num),
        tag::STR => Wire::read(input).map(Operand::Str),
        tag::CONSTANT => Wire::read(input).map(Operand::Constant),
        _ => {
            let kind = *Kind::ALL.get(usize::from(tag))?;
            Some(Operand::Register(Register { kind, index: Wire::read(input)? }))
        }
    }
}

impl Wire for Argument {
    fn write(&self, out: &mut Writer) {
        self.value.write(out);
        self.flags.write(out);
        self.name.write(out);
    }

    #[inline(always)]
    fn read(input: &mut Reader) -> Option<Self> {
        let (value, flags) = (scalar(input)?, Wire::read(input)?);
        let name = if bool::read(input)? { Some(scalar(input)?) } else { None };
        Some(Argument { value, name, flags })
    }
}
