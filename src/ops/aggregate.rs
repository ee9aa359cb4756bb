//! Keyed access, and the other operations on arrays, hashes and iterators.
//!
//! Each op is a vtable call. The commonest first check for a plain Hash, ResizablePMCArray or
//! ArrayIterator, which is one compare.

use crate::Vm;
use pmc::prelude::*;
use pmc::types::{ArrayIterator, Hash};

/// The hash and the name, if `aggregate[key]` is a plain lookup by string.
#[inline(always)]
fn by_name(vm: &Vm, aggregate: Pmc, key: Value) -> Option<(Ref<Hash>, Str)> {
    let name = match key {
        Value::Str(name) => name,
        Value::Pmc(boxed) => boxed.exactly(vm.core().string)?.str_val.get(),
        _ => return None,
    };
    let hash = aggregate.exactly(vm.core().hash)?;
    (hash.is_plain() && !name.is_null()).then_some((hash, name))
}

#[inline(always)]
pub fn get_keyed(vm: &Vm, aggregate: Pmc, key: Value, want: Kind) -> Res<Value> {
    let Some((hash, name)) = by_name(vm, aggregate, key) else {
        return aggregate.get_keyed(vm, key, want);
    };
    let value = hash.get(name);
    match value.and_then(|value| value.exactly(vm.core().integer)) {
        Some(integer) if want == Kind::Int => Ok(integer.iv.get().into()),
        _ => pmc::types::nested::get(vm, value, Pmc::NULL, want),
    }
}

#[inline(always)]
pub fn set_keyed(vm: &Vm, aggregate: Pmc, key: Value, value: Value) -> Res<()> {
    match by_name(vm, aggregate, key) {
        Some((hash, name)) if value.kind() != Kind::Str => {
            let value = value.to_pmc(vm)?;
            hash.try_insert(vm, name, value)
        }
        _ => aggregate.set_keyed(vm, key, value),
    }
}

#[inline]
pub fn exists(vm: &Vm, aggregate: Pmc, key: Value) -> Res<bool> {
    match by_name(vm, aggregate, key) {
        Some((hash, name)) => Ok(hash.get(name).is_some()),
        None => Ok(!aggregate.is_null() && aggregate.exists_keyed(vm, key)?),
    }
}

#[inline]
pub fn defined(vm: &Vm, object: Pmc) -> Res<bool> {
    Ok(!object.is_null() && object.defined(vm)?)
}

pub fn defined_keyed(vm: &Vm, aggregate: Pmc, key: Value) -> Res<bool> {
    Ok(!aggregate.is_null() && aggregate.defined_keyed(vm, key)?)
}

#[inline(always)]
pub fn delete(vm: &Vm, aggregate: Pmc, key: Value) -> Res<()> {
    match by_name(vm, aggregate, key) {
        Some((hash, name)) => {
            hash.remove(name);
            Ok(())
        }
        None => aggregate.delete_keyed(vm, key),
    }
}

#[inline(always)]
pub fn elements(vm: &Vm, aggregate: Pmc) -> Res<i64> {
    aggregate.elements(vm)
}

#[inline(always)]
pub fn push(vm: &Vm, aggregate: Pmc, value: Value) -> Res<()> {
    match aggregate.exactly(vm.core().array) {
        Some(array) => {
            let item = value.to_pmc(vm)?;
            array.items.push(vm, item)
        }
        None => aggregate.push(vm, value),
    }
}

#[inline]
pub fn pop(vm: &Vm, aggregate: Pmc, want: Kind) -> Res<Value> {
    aggregate.pop(vm, want)
}

#[inline]
pub fn unshift(vm: &Vm, aggregate: Pmc, value: Value) -> Res<()> {
    aggregate.unshift(vm, value)
}

#[inline]
pub fn shift(vm: &Vm, aggregate: Pmc, want: Kind) -> Res<Value> {
    match aggregate.exactly(vm.core().array_iterator) {
        Some(iterator) if iterator.array.get().exactly(vm.core().array).is_some() => {
            ArrayIterator::advance(iterator, vm, 1, want)
        }
        _ => aggregate.shift(vm, want),
    }
}

pub fn splice(vm: &Vm, array: Pmc, values: Pmc, offset: i64, count: i64) -> Res<()> {
    array.splice(vm, values, offset, count)
}

pub fn iter(vm: &Vm, aggregate: Pmc) -> Res<Pmc> {
    aggregate.get_iter(vm)
}

fn element(vm: &Vm, aggregate: Pmc, key: Value) -> Res<Option<Pmc>> {
    Ok(get_keyed(vm, aggregate, key, Kind::Pmc)?.to_pmc(vm)?.non_null())
}

pub fn fetch(vm: &Vm, aggregate: Pmc, key: Value, class: Value) -> Res<Pmc> {
    match element(vm, aggregate, key)? {
        Some(found) => Ok(found),
        None => vm.require_class(class)?.instantiate(vm, None),
    }
}

pub fn vivify(vm: &Vm, aggregate: Pmc, key: Value, class: Value) -> Res<Pmc> {
    if let Some(found) = element(vm, aggregate, key)? {
        return Ok(found);
    }
    let made = vm.require_class(class)?.instantiate(vm, None)?;
    set_keyed(vm, aggregate, key, made.into()).map(|()| made)
}
