//! What a PMC is in serde's data model. It goes by native structs, so no override runs.

use super::Error;
use crate::heap::Trace;
use crate::types::{
    ArrayElement, BigInt, Boolean, FixedArray, Float, Hash, Integer, OrderedHash, StringPmc, Undef,
};
use crate::{Pmc, Rooted, Runtime, Str, Value};
use dashu_int::IBig;

pub enum View {
    Null,
    Bool(bool),
    Int(i64),
    Wide(i128),
    Unsigned(u128),
    Float(f64),
    Text(Str),
    Sequence(Rooted<Value>),
    Map(Rooted<(Value, Value)>),
}

impl View {
    pub fn of(rt: &Runtime, value: Value) -> Result<View, Error> {
        Ok(match value {
            Value::Int(int) => View::Int(int),
            Value::Num(num) => View::Float(num),
            Value::Str(text) if text.is_null() => View::Null,
            Value::Str(text) => View::Text(text),
            Value::Pmc(pmc) => return View::of_object(rt, pmc),
        })
    }

    fn of_object(rt: &Runtime, pmc: Pmc) -> Result<View, Error> {
        let Some(class) = pmc.class().filter(|_| !pmc.is::<Undef>()) else { return Ok(View::Null) };
        let unfit = |why: &str| Err(Error(format!("a {} {why}", pmc.class_name())));
        Ok(if let Some(string) = pmc.cast::<StringPmc>() {
            return View::of(rt, string.str_val.get().into());
        } else if let Some(integer) = pmc.cast::<Integer>() {
            View::Int(integer.iv.get())
        } else if let Some(float) = pmc.cast::<Float>() {
            View::Float(float.fv.get())
        } else if let Some(hash) = pmc.cast::<Hash>() {
            map(hash.typed_entries())
        } else if let Some(items) = sequence(rt, pmc) {
            View::Sequence(items)
        } else if let Some(boolean) = pmc.cast::<Boolean>() {
            View::Bool(boolean.get())
        } else if let Some(hash) = pmc.cast::<OrderedHash>() {
            map(hash.entries())
        } else if let Some(big) = pmc.cast::<BigInt>() {
            return big_integer(&big.get()).map_or_else(|| unfit("is wider than 128 bits"), Ok);
        } else if class.linearization().iter().all(|base| base.native().is_none()) {
            let layout = class.layout();
            let mut entries = Rooted::new();
            for slot in &layout.slots {
                let (name, value) = (slot.attribute.name, pmc.read_slot(slot));
                // Of two attributes with one name, `getattribute` finds one.
                if layout.find(None, name).is_some_and(|found| found.index == slot.index) {
                    entries.push((name.into(), value));
                } else if value.to_bits() != 0 {
                    return unfit(&format!("has two attributes called '{name}'"));
                }
            }
            View::Map(entries)
        } else {
            return unfit("is not plain data");
        })
    }
}

fn big_integer(big: &IBig) -> Option<View> {
    None.or_else(|| big.try_into().ok().map(View::Int))
        .or_else(|| big.try_into().ok().map(View::Wide))
        .or_else(|| big.try_into().ok().map(View::Unsigned))
}

fn map(entries: Rooted<(impl Into<Value> + Trace + Copy, Pmc)>) -> View {
    View::Map(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
}

fn sequence(rt: &Runtime, pmc: Pmc) -> Option<Rooted<Value>> {
    fn of<E: ArrayElement>(pmc: Pmc, wrap: impl Fn(E) -> Value) -> Option<Rooted<Value>> {
        Some(pmc.cast::<FixedArray<E>>()?.items.iter().map(wrap).collect())
    }
    of(pmc, Value::Pmc)
        .or_else(|| of(pmc, Value::Str))
        .or_else(|| of(pmc, Value::Int))
        .or_else(|| of(pmc, Value::Num))
        .or_else(|| of(pmc, |flag| super::build::boolean(rt, flag).into()))
}
