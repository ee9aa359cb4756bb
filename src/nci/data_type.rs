//! C's types, as `datatypes.pasm` numbers them.

use crate::Vm;
use pmc::prelude::*;
use std::ffi::{c_char, c_long};

/// Added to a parameter's type, it passes a pointer to the value.
pub const REF_FLAG: i64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    Void,
    /// Of this many bits.
    Signed(u8),
    Unsigned(u8),
    Float,
    Double,
    /// It can be laid out, but not read or written.
    LongDouble,
    Pointer,
    FunctionPointer,
    /// A pointer to characters that end with a NUL.
    CString,
    /// A string or a PMC of the machine's, which C can only hand back.
    Handle(Kind),
    /// A pointer to an int of this many bits, which an Integer stands for.
    IntPointer(u8),
    StructPointer,
    Struct,
    Union,
    /// Bytes of a given size and alignment.
    Sized,
}

use DataType::*;

const LONG: u8 = c_long::BITS as u8;
const CHAR: DataType = if c_char::MIN == 0 { Unsigned(8) } else { Signed(8) };

/// From number 1 on, with the letters that stand for each in a signature.
const TYPES: [(&str, &str, DataType); 39] = [
    ("INTVAL", "I", Signed(64)),
    ("FLOATVAL", "N", Double),
    ("STRING", "S", Handle(Kind::Str)),
    ("PMC", "PO", Handle(Kind::Pmc)),
    ("char", "c", CHAR),
    ("short", "s", Signed(16)),
    ("int", "i", Signed(32)),
    ("long", "l", Signed(LONG)),
    ("longlong", "", Signed(64)),
    ("uchar", "", Unsigned(8)),
    ("ushort", "", Unsigned(16)),
    ("uint", "", Unsigned(32)),
    ("ulong", "", Unsigned(LONG)),
    ("ulonglong", "", Unsigned(64)),
    ("float", "f", Float),
    ("double", "d", Double),
    ("longdouble", "", LongDouble),
    ("float128", "", LongDouble),
    ("int8", "", Signed(8)),
    ("int16", "", Signed(16)),
    ("int32", "", Signed(32)),
    ("int64", "", Signed(64)),
    ("uint1", "", Unsigned(1)),
    ("uint4", "", Unsigned(4)),
    ("uint8", "", Unsigned(8)),
    ("uint16", "", Unsigned(16)),
    ("uint32", "", Unsigned(32)),
    ("uint64", "", Unsigned(64)),
    ("void", "v", Void),
    ("ptr", "p", Pointer),
    ("cstr", "t", CString),
    ("struct_ptr", "", StructPointer),
    ("struct", "", Struct),
    ("union", "", Union),
    ("func_ptr", "", FunctionPointer),
    ("pshort", "2", IntPointer(16)),
    ("pint", "3", IntPointer(32)),
    ("plong", "4", IntPointer(LONG)),
    ("sized", "", Sized),
];

impl DataType {
    pub fn numbered(number: i64) -> Option<DataType> {
        Some(TYPES.get(usize::try_from(number).ok()?.checked_sub(1)?)?.2)
    }

    pub fn lettered(letter: char) -> Option<DataType> {
        TYPES.iter().find(|row| row.1.contains(letter)).map(|row| row.2)
    }

    pub fn name(self) -> &'static str {
        let row = TYPES[4..].iter().chain(&TYPES).find(|row| row.2 == self);
        row.map_or("unknown", |row| row.0)
    }

    /// Zero for a type that has no size of its own.
    pub fn bits(self) -> usize {
        match self {
            Void | Struct | Union | Sized => 0,
            Signed(bits) | Unsigned(bits) => bits.into(),
            Float => 32,
            Double => 64,
            LongDouble => 128,
            _ => usize::BITS as usize,
        }
    }

    /// In bytes. It is the alignment too.
    pub fn size(self) -> usize {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float | Double)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Signed(_) | Unsigned(_) | Float | Double)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Pointer | FunctionPointer | StructPointer | IntPointer(_))
    }

    /// The number that the low bits of a word hold.
    #[inline]
    pub fn decode(self, word: u64) -> Value {
        match self {
            Float => Value::Num(f32::from_bits(word as u32).into()),
            Double => Value::Num(f64::from_bits(word)),
            _ => Value::Int(self.extend(word) as i64),
        }
    }

    /// A number as C converts it to this type, in a word.
    #[inline]
    pub fn encode(self, vm: &Vm, number: Value) -> Res<u64> {
        let bits =
            if self.is_float() { number.to_num(vm)?.to_bits() } else { number.to_int(vm)? as u64 };
        Ok(self.narrow(bits))
    }

    /// The same from the bits of a register of the right kind.
    #[inline]
    pub fn narrow(self, bits: u64) -> u64 {
        if self == Float {
            (f64::from_bits(bits) as f32).to_bits().into()
        } else {
            self.extend(bits)
        }
    }

    /// Fills the bits above an int with its sign, or with zeros.
    #[inline]
    fn extend(self, word: u64) -> u64 {
        match self {
            Signed(bits) => ((word << (64 - bits)) as i64 >> (64 - bits)) as u64,
            Unsigned(bits) => word << (64 - bits) >> (64 - bits),
            _ => word,
        }
    }
}
