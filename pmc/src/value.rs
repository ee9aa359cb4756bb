//! [`Value`]: the content of a register of any kind, and the conversions between kinds.

use crate::heap::{Trace, Tracer};
use crate::string::number;
use crate::{Native, Pmc, Ref, Res, Runtime, Str};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    Int,
    Num,
    Str,
    Pmc,
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Int, Kind::Num, Kind::Str, Kind::Pmc];

    /// 0, 0.0, or a null string or PMC.
    pub fn zero(self) -> Value {
        match self {
            Kind::Int => Value::Int(0),
            Kind::Num => Value::Num(0.0),
            Kind::Str => Value::Str(Str::NULL),
            Kind::Pmc => Value::NULL,
        }
    }
}

/// It is two words, the number of its [`Kind`] and its bits, so each can be had with no branch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum Value {
    Int(i64),
    Num(f64),
    Str(Str),
    Pmc(Pmc),
}

impl Value {
    pub const NULL: Value = Value::Pmc(Pmc::NULL);

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self {
            Value::Int(_) => Kind::Int,
            Value::Num(_) => Kind::Num,
            Value::Str(_) => Kind::Str,
            Value::Pmc(_) => Kind::Pmc,
        }
    }

    /// Whether it is the null PMC.
    #[inline(always)]
    pub fn is_null(self) -> bool {
        matches!(self, Value::Pmc(pmc) if pmc.is_null())
    }

    #[inline(always)]
    pub fn to_int(self, rt: &Runtime) -> Res<i64> {
        match self {
            Value::Int(int) => Ok(int),
            Value::Num(num) => Ok(number::truncate(num)),
            Value::Str(string) => number::parse_int(rt, string),
            Value::Pmc(pmc) => pmc.get_integer(rt),
        }
    }

    #[inline(always)]
    pub fn to_num(self, rt: &Runtime) -> Res<f64> {
        match self {
            Value::Int(int) => Ok(int as f64),
            Value::Num(num) => Ok(num),
            Value::Str(string) => Ok(number::parse_float(string)),
            Value::Pmc(pmc) => pmc.get_number(rt),
        }
    }

    #[inline(always)]
    pub fn to_str(self, rt: &Runtime) -> Res<Str> {
        match self {
            Value::Int(int) => Ok(number::format_int(rt, int)),
            Value::Num(num) => Ok(number::format_float(rt, num)),
            Value::Str(string) => Ok(string),
            Value::Pmc(pmc) => pmc.get_string(rt),
        }
    }

    /// Boxes a native value in the type that the running language maps it to.
    #[inline(always)]
    pub fn to_pmc(self, rt: &Runtime) -> Res<Pmc> {
        match self {
            Value::Pmc(pmc) => Ok(pmc),
            native if rt.maps_box(None, native.kind()) => rt.box_mapped(native),
            Value::Int(int) => Ok(rt.new_integer(int)),
            Value::Num(num) => Ok(rt.new_float(num)),
            Value::Str(string) => Ok(rt.new_string(string)),
        }
    }

    #[inline(always)]
    pub fn to_bool(self, rt: &Runtime) -> Res<bool> {
        match self {
            Value::Int(int) => Ok(int != 0),
            Value::Num(num) => Ok(num != 0.0),
            Value::Str(string) => Ok(string.is_true()),
            Value::Pmc(pmc) => pmc.get_bool(rt),
        }
    }

    #[inline(always)]
    pub fn convert(self, rt: &Runtime, want: Kind) -> Res<Value> {
        if self.kind() == want { Ok(self) } else { self.convert_other(rt, want) }
    }

    /// C's calling convention keeps the value in registers, as for the entries of a vtable.
    #[inline(never)]
    #[allow(improper_ctypes_definitions)]
    extern "C-unwind" fn convert_other(self, rt: &Runtime, want: Kind) -> Res<Value> {
        if let Some(unboxed) = self.unboxed(rt, want) {
            return Ok(unboxed);
        }
        Ok(match want {
            Kind::Int => Value::Int(self.to_int(rt)?),
            Kind::Num => Value::Num(self.to_num(rt)?),
            Kind::Str => Value::Str(self.to_str(rt)?),
            Kind::Pmc => Value::Pmc(self.to_pmc(rt)?),
        })
    }
}

/// How a value of one kind becomes one of another. This is the one rule for what converts
/// without running PIR: anything but `General` does, and cannot fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Copy,
    IntToNum,
    /// To a plain Integer, Float or String.
    Box,
    /// From one of those, if the object is exactly that. From any other it is `General`.
    Unbox,
    General,
}

impl Conversion {
    /// The conversion in a language, by default the running one.
    #[inline(always)]
    pub fn between(rt: &Runtime, hll: Option<usize>, from: Kind, to: Kind) -> Conversion {
        match (from, to) {
            _ if from == to => Conversion::Copy,
            (Kind::Int, Kind::Num) => Conversion::IntToNum,
            (_, Kind::Pmc) if !rt.maps_box(hll, from) => Conversion::Box,
            (Kind::Pmc, _) => Conversion::Unbox,
            _ => Conversion::General,
        }
    }
}

impl Value {
    /// Whether it becomes a `want` in a language by a [`Conversion`] that is not `General`.
    #[inline(always)]
    pub fn converts_plainly(self, rt: &Runtime, hll: Option<usize>, want: Kind) -> bool {
        match (Conversion::between(rt, hll, self.kind(), want), self) {
            (Conversion::Unbox, Value::Pmc(boxed)) => {
                rt.box_class(want).is_some_and(|class| boxed.class_word() == class.word())
            }
            (conversion, _) => conversion != Conversion::General,
        }
    }

    /// The result of that conversion, whatever language is running.
    #[inline(always)]
    pub fn convert_plainly(self, rt: &Runtime, hll: usize, want: Kind) -> Option<Value> {
        Some(match (Conversion::between(rt, Some(hll), self.kind(), want), self, want) {
            (Conversion::Copy, ..) => self,
            (Conversion::IntToNum, Value::Int(int), _) => Value::Num(int as f64),
            (Conversion::Box, Value::Int(int), _) => rt.new_integer(int).into(),
            (Conversion::Box, Value::Num(num), _) => rt.new_float(num).into(),
            (Conversion::Box, Value::Str(string), _) => rt.new_string(string).into(),
            _ => return self.unboxed(rt, want),
        })
    }

    /// What it holds, if it is the plain box of this kind.
    #[inline(always)]
    fn unboxed(self, rt: &Runtime, want: Kind) -> Option<Value> {
        let core = rt.core();
        Some(match (self, want) {
            (Value::Pmc(boxed), Kind::Int) => boxed.exactly(core.integer)?.iv.get().into(),
            (Value::Pmc(boxed), Kind::Num) => boxed.exactly(core.float)?.fv.get().into(),
            (Value::Pmc(boxed), Kind::Str) => boxed.exactly(core.string)?.str_val.get().into(),
            _ => return None,
        })
    }
}

impl Trace for Value {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        match self {
            Value::Str(string) => string.trace(tracer),
            Value::Pmc(pmc) => pmc.trace(tracer),
            Value::Int(_) | Value::Num(_) => {}
        }
    }
}

/// A Rust type that any [`Value`] converts to, as it does when passed to a parameter.
pub trait FromValue: Sized {
    fn from_value(rt: &Runtime, value: Value) -> Res<Self>;
}

macro_rules! conversions {
    ($($type:ty: $wrap:expr, $unwrap:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(value: $type) -> Value {
                $wrap(value)
            }
        }

        impl FromValue for $type {
            #[inline(always)]
            fn from_value(rt: &Runtime, value: Value) -> Res<$type> {
                $unwrap(value, rt)
            }
        }
    )*};
}

conversions! {
    i64: Value::Int, Value::to_int;
    f64: Value::Num, Value::to_num;
    Str: Value::Str, Value::to_str;
    Pmc: Value::Pmc, Value::to_pmc;
    bool: |flag| Value::Int(i64::from(flag)), |value: Value, rt| Ok(value.to_int(rt)? != 0);
}

impl<T: Native> From<Ref<T>> for Value {
    fn from(object: Ref<T>) -> Value {
        Value::Pmc(object.pmc())
    }
}

impl<T: Native> FromValue for Ref<T> {
    #[inline(always)]
    fn from_value(rt: &Runtime, value: Value) -> Res<Ref<T>> {
        value.to_pmc(rt)?.expect(rt)
    }
}

impl FromValue for Value {
    #[inline(always)]
    fn from_value(_: &Runtime, value: Value) -> Res<Value> {
        Ok(value)
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NULL
    }
}
