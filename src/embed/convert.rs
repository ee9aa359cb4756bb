//! Rust values to and from PIR's.
//!
//! The traits' methods handle bare pointers. They take an [`Entered`], which other crates can
//! neither name nor make, so those can neither call nor implement them.

use super::error::MachineResult;
use super::{Value, Values};
use pmc::{Encoding, ErrorKind, Rooted, Str, Value as Raw};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Borrow;

/// Proof that the code which holds it runs below `Heap::enter`.
#[derive(Clone, Copy)]
pub struct Entered<'a>(pub(super) &'a crate::Vm);

/// A Rust value that PIR can be given. Bytes become a binary string, and `None` is null.
pub trait IntoValue {
    #[doc(hidden)]
    fn into_raw(self, entered: Entered) -> MachineResult<Raw>;
}

/// A Rust value that any of PIR's converts to, as it would for a parameter of that type.
pub trait FromValue: Sized {
    #[doc(hidden)]
    fn from_raw(entered: Entered, raw: Raw) -> MachineResult<Self>;

    /// What stands for it if it was not passed.
    #[doc(hidden)]
    fn absent() -> Option<Self> {
        None
    }
}

/// Arguments or results to pass: `()`, one value, a tuple, a slice of [`Value`]s, or [`Each`].
pub trait IntoValues {
    #[doc(hidden)]
    fn pass<R>(
        self,
        entered: Entered,
        to: impl FnOnce(&[Raw]) -> MachineResult<R>,
    ) -> MachineResult<R>;
}

/// Arguments or results to receive: `()`, one value, a tuple, or all of them as [`Values`].
///
/// An `Option` is `None` for a value that is null or missing.
pub trait FromValues: Sized {
    #[doc(hidden)]
    const MOST: usize;
    #[doc(hidden)]
    fn receive(entered: Entered, raws: &[Raw]) -> MachineResult<Self>;
}

/// Passes or receives any type through serde, as hashes, arrays and scalars.
///
/// ```
/// use corella::{Engine, Serde};
/// use std::collections::BTreeMap;
///
/// let engine = Engine::new();
/// let stock = engine.value(Serde(BTreeMap::from([("oat", vec![2, 3])])))?;
/// let Serde(oats): Serde<Vec<u8>> = engine.get(&stock, "oat")?;
/// assert_eq!(oats, [2, 3]);
/// # Ok::<(), corella::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

/// Passes each [`Value`] of an iterator.
#[derive(Clone, Debug)]
pub struct Each<I>(pub I);

macro_rules! into_value {
    ($($type:ty: |$value:ident, $entered:pat_param| $raw:expr;)*) => {$(
        impl IntoValue for $type {
            #[inline(always)]
            fn into_raw(self, $entered: Entered) -> MachineResult<Raw> {
                let $value = self;
                Ok($raw.into())
            }
        }
    )*};
}

into_value! {
    i64: |int, _| int;
    i32: |int, _| i64::from(int);
    u32: |int, _| i64::from(int);
    usize: |int, entered| narrow::<_, i64>(entered, int)?;
    f64: |num, _| num;
    bool: |flag, _| flag;
    &str: |text, Entered(vm)| vm.str(text);
    &String: |text, Entered(vm)| vm.str(text);
    String: |text, Entered(vm)| vm.str(&text);
    &[u8]: |bytes, Entered(vm)| vm.str_from_bytes(bytes, Encoding::Binary)?;
    Vec<u8>: |bytes, entered| bytes.as_slice().into_raw(entered)?;
    &Value: |value, entered| value.raw(entered)?;
    Value: |value, entered| value.raw(entered)?;
}

macro_rules! from_value {
    ($($type:ty: |$raw:ident, $entered:ident| $value:expr;)*) => {$(
        impl FromValue for $type {
            #[inline(always)]
            fn from_raw($entered: Entered, $raw: Raw) -> MachineResult<$type> {
                Ok($value)
            }
        }
    )*};
}

from_value! {
    i64: |raw, entered| if let Raw::Int(int) = raw { int } else { converted(entered, raw)? };
    i32: |raw, entered| narrow(entered, raw.to_int(entered.0)?)?;
    u32: |raw, entered| narrow(entered, raw.to_int(entered.0)?)?;
    usize: |raw, entered| narrow(entered, raw.to_int(entered.0)?)?;
    f64: |raw, entered| if let Raw::Num(num) = raw { num } else { converted(entered, raw)? };
    bool: |raw, entered| raw.to_bool(entered.0)?;
    String: |raw, entered| raw.to_str(entered.0)?.to_string();
    Vec<u8>: |raw, entered| bytes_of(raw.to_str(entered.0)?);
    Value: |raw, entered| Value::rooting(entered, raw);
}

#[cold]
fn converted<T: pmc::FromValue>(Entered(vm): Entered, raw: Raw) -> pmc::Res<T> {
    T::from_value(vm, raw)
}

/// A binary string's own bytes, and any other's as UTF-8.
fn bytes_of(text: Str) -> Vec<u8> {
    if text.encoding() == Encoding::Binary { text.to_bytes() } else { text.to_string().into() }
}

#[inline]
fn narrow<A: Copy + std::fmt::Display, B: TryFrom<A>>(
    Entered(vm): Entered,
    int: A,
) -> MachineResult<B> {
    let message = || format!("{int} does not fit in {}", std::any::type_name::<B>());
    Ok(B::try_from(int).map_err(|_| vm.error(ErrorKind::Overflow, message()))?)
}

impl<T: IntoValue> IntoValue for Option<T> {
    fn into_raw(self, entered: Entered) -> MachineResult<Raw> {
        self.map_or(Ok(Raw::NULL), |value| value.into_raw(entered))
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_raw(entered: Entered, raw: Raw) -> MachineResult<Self> {
        let is_null = raw.is_null() || matches!(raw, Raw::Str(text) if text.is_null());
        if is_null { Ok(None) } else { T::from_raw(entered, raw).map(Some) }
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Serialize> IntoValue for Serde<T> {
    fn into_raw(self, Entered(vm): Entered) -> MachineResult<Raw> {
        let graph = pmc::serde::to_pmc(vm, &self.0);
        Ok(graph.map_err(|error| error.into_throw(vm, "Cannot convert from Rust"))?.into())
    }
}

impl<T: DeserializeOwned> FromValue for Serde<T> {
    fn from_raw(Entered(vm): Entered, raw: Raw) -> MachineResult<Self> {
        let value = pmc::serde::from_pmc(vm, raw.to_pmc(vm)?);
        Ok(Serde(value.map_err(|error| error.into_throw(vm, "Cannot convert to Rust"))?))
    }
}

#[inline(always)]
fn take<T: FromValue>(entered: Entered, raws: &[Raw], index: usize) -> MachineResult<T> {
    match raws.get(index) {
        Some(&raw) => T::from_raw(entered, raw),
        None => Ok(T::absent().ok_or_else(|| entered.0.arity_error("few", raws.len(), index + 1))?),
    }
}

impl<T: IntoValue> IntoValues for T {
    #[inline(always)]
    fn pass<R>(
        self,
        entered: Entered,
        to: impl FnOnce(&[Raw]) -> MachineResult<R>,
    ) -> MachineResult<R> {
        (self,).pass(entered, to)
    }
}

impl<T: FromValue> FromValues for T {
    const MOST: usize = 1;

    #[inline(always)]
    fn receive(entered: Entered, raws: &[Raw]) -> MachineResult<T> {
        take(entered, raws, 0)
    }
}

macro_rules! tuples {
    ($(($($type:ident $index:tt)*))*) => {$(
        #[allow(unused_variables)]
        impl<$($type: IntoValue),*> IntoValues for ($($type,)*) {
            #[inline(always)]
            fn pass<R>(self, entered: Entered, to: impl FnOnce(&[Raw]) -> MachineResult<R>) -> MachineResult<R> {
                to(&[$(self.$index.into_raw(entered)?),*])
            }
        }

        #[allow(unused_variables)]
        impl<$($type: FromValue),*> FromValues for ($($type,)*) {
            const MOST: usize = <[usize]>::len(&[$($index),*]);

            #[inline(always)]
            fn receive(entered: Entered, raws: &[Raw]) -> MachineResult<Self> {
                Ok(($(take::<$type>(entered, raws, $index)?,)*))
            }
        }
    )*};
}

tuples! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5) (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

impl<I: ExactSizeIterator<Item: Borrow<Value>>> IntoValues for Each<I> {
    #[inline(always)]
    fn pass<R>(
        self,
        entered: Entered,
        to: impl FnOnce(&[Raw]) -> MachineResult<R>,
    ) -> MachineResult<R> {
        let mut raws = Rooted::<Raw, 4>::new();
        for value in self.0 {
            raws.push(value.borrow().raw(entered)?);
        }
        to(&raws)
    }
}

impl IntoValues for &[Value] {
    #[inline(always)]
    fn pass<R>(
        self,
        entered: Entered,
        to: impl FnOnce(&[Raw]) -> MachineResult<R>,
    ) -> MachineResult<R> {
        Each(self.iter()).pass(entered, to)
    }
}

impl IntoValues for Values {
    #[inline(always)]
    fn pass<R>(
        self,
        entered: Entered,
        to: impl FnOnce(&[Raw]) -> MachineResult<R>,
    ) -> MachineResult<R> {
        self.as_slice().pass(entered, to)
    }
}

impl FromValues for Values {
    const MOST: usize = usize::MAX;

    #[inline(always)]
    fn receive(entered: Entered, raws: &[Raw]) -> MachineResult<Values> {
        Ok(raws.iter().map(|&raw| Value::rooting(entered, raw)).collect())
    }
}
