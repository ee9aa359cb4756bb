//! Values: making, reading, freezing and thawing them.

mod images;

use crate::handles::{self, CorellaHandle, CorellaVm, Held, engine, hold};
use crate::outputs::*;
use crate::pointers::*;
use crate::status::*;
use corella::{Engine, Value};
use std::mem::MaybeUninit;

/// The kinds of value and of register.
pub const CORELLA_NULL: u32 = 0;
pub const CORELLA_INT: u32 = 1;
pub const CORELLA_NUM: u32 = 2;
pub const CORELLA_STRING: u32 = 3;
pub const CORELLA_PMC: u32 = 4;

/// `kind` says which field holds it. A string or a PMC is a handle. All zeros is null.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct CorellaValue {
    pub kind: u32,
    pub integer: i64,
    pub number: f64,
    pub handle: CorellaHandle,
}

impl CorellaValue {
    pub fn new(vm: CorellaVm, value: Value) -> ApiResult<CorellaValue> {
        let mut new = CorellaValue::default();
        new.fill(vm, value).map(|()| new)
    }

    /// It starts as null.
    #[inline(always)]
    pub fn fill(&mut self, vm: CorellaVm, value: Value) -> ApiResult<()> {
        if let Some(integer) = value.as_int() {
            (self.kind, self.integer) = (CORELLA_INT, integer);
        } else if let Some(number) = value.as_num() {
            (self.kind, self.number) = (CORELLA_NUM, number);
        } else if !value.is_null() {
            let kind = CORELLA_INT + value.kind() as u32;
            (self.kind, self.handle) = (kind, hold(Held::Value(value, vm))?);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn is_number(&self) -> bool {
        matches!(self.kind, CORELLA_INT | CORELLA_NUM)
    }

    /// [`CorellaValue::get`] for a number, which is quicker.
    #[inline(always)]
    pub fn number(&self) -> Value {
        if self.kind == CORELLA_INT { self.integer.into() } else { self.number.into() }
    }

    pub fn has_handle(&self) -> bool {
        matches!(self.kind, CORELLA_STRING | CORELLA_PMC)
    }

    pub fn get(&self) -> ApiResult<Value> {
        match self.kind {
            CORELLA_INT => Ok(self.integer.into()),
            CORELLA_NUM => Ok(self.number.into()),
            CORELLA_NULL => Ok(Value::NULL),
            CORELLA_STRING | CORELLA_PMC => handles::value(self.handle),
            _ => Err(bad_argument("a value has an unknown kind")),
        }
    }
}

pub fn give_value(
    vm: CorellaVm,
    out: Option<&mut MaybeUninit<CorellaValue>>,
    make: impl FnOnce(&Engine) -> ApiResult<Value>,
) -> CorellaStatus {
    give(out, || CorellaValue::new(vm, make(&engine(vm)?)?))
}

/// Makes a string from UTF-8.
#[unsafe(no_mangle)]
pub extern "C" fn corella_string(
    vm: CorellaVm,
    text: Utf8,
    length: Count,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, value, |engine| Ok(engine.value(text.str(length)?)?))
}

/// Makes a binary string.
#[unsafe(no_mangle)]
pub extern "C" fn corella_binary(
    vm: CorellaVm,
    data: List<u8>,
    length: Count,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, value, |engine| Ok(engine.value(data.items(length)?)?))
}

/// Makes an instance. A `;` separates the parts of a nested class's name.
#[unsafe(no_mangle)]
pub extern "C" fn corella_new_object(
    vm: CorellaVm,
    class_name: Text,
    object: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, object, |engine| Ok(engine.new_object(class_name.str()?)?))
}

/// Gives a second handle to a value, such as one that outlasts a `CorellaFunction`'s argument.
#[unsafe(no_mangle)]
pub extern "C" fn corella_retain(
    vm: CorellaVm,
    value: CorellaValue,
    copy: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, copy, |engine| Ok(engine.value(value.get()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_to_int(
    vm: CorellaVm,
    value: CorellaValue,
    integer: Option<&mut MaybeUninit<i64>>,
) -> CorellaStatus {
    give(integer, || Ok(engine(vm)?.read(&value.get()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_to_num(
    vm: CorellaVm,
    value: CorellaValue,
    number: Option<&mut MaybeUninit<f64>>,
) -> CorellaStatus {
    give(number, || Ok(engine(vm)?.read(&value.get()?)?))
}

/// Gives a binary string's own bytes, and anything else as UTF-8.
#[unsafe(no_mangle)]
pub extern "C" fn corella_to_string(
    vm: CorellaVm,
    value: CorellaValue,
    text: Option<&mut MaybeUninit<CorellaBytes>>,
) -> CorellaStatus {
    give(text, || CorellaBytes::new(engine(vm)?.read::<Vec<u8>>(&value.get()?)?))
}

/// `aggregate[key]`
#[unsafe(no_mangle)]
pub extern "C" fn corella_get(
    vm: CorellaVm,
    aggregate: CorellaValue,
    key: CorellaValue,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, value, |engine| Ok(engine.get(&aggregate.get()?, key.get()?)?))
}

/// `aggregate[key] = value`
#[unsafe(no_mangle)]
pub extern "C" fn corella_set(
    vm: CorellaVm,
    aggregate: CorellaValue,
    key: CorellaValue,
    value: CorellaValue,
) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.set(&aggregate.get()?, key.get()?, value.get()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_elements(
    vm: CorellaVm,
    aggregate: CorellaValue,
    count: Option<&mut MaybeUninit<i64>>,
) -> CorellaStatus {
    give(count, || Ok(engine(vm)?.elements(&aggregate.get()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_attribute(
    vm: CorellaVm,
    object: CorellaValue,
    name: Text,
    value: Option<&mut MaybeUninit<CorellaValue>>,
) -> CorellaStatus {
    give_value(vm, value, |engine| Ok(engine.attribute(&object.get()?, name.str()?)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn corella_set_attribute(
    vm: CorellaVm,
    object: CorellaValue,
    name: Text,
    value: CorellaValue,
) -> CorellaStatus {
    guard(|| Ok(engine(vm)?.set_attribute(&object.get()?, name.str()?, value.get()?)?))
}
