//! What aggregates share: following the rest of a key into an element, and visiting elements.
//!
//! `rest` is the Key of the remaining parts, or null. Keys and aggregates can both be cyclic,
//! so each step inwards checks the stack.

use crate::prelude::*;

/// Reads through an element. One that is missing gives zero, the empty string or null.
#[inline(always)]
pub fn get(rt: &Runtime, element: Option<Pmc>, rest: Pmc, want: Kind) -> Res<Value> {
    match element {
        Some(element) if rest.is_null() => Value::Pmc(element).convert(rt, want),
        Some(inner) => rt.check_stack().and_then(|()| inner.get_keyed(rt, rest.into(), want)),
        None if want == Kind::Str => Ok(rt.empty_str().into()),
        None => Ok(want.zero()),
    }
}

/// Writes inside the element `inner` of one of the `aggregates`.
pub fn set(rt: &Runtime, inner: Pmc, rest: Pmc, value: Value, aggregates: &str) -> Res<()> {
    if inner.is_null() {
        let message = format!("Cannot autovivify nested {aggregates}");
        return Err(rt.error(ErrorKind::InvalidOperation, message));
    }
    rt.check_stack()?;
    inner.set_keyed(rt, rest.into(), value)
}

/// Deletes inside the element `inner`.
pub fn delete(rt: &Runtime, inner: Pmc, rest: Pmc) -> Res<()> {
    rt.check_stack()?;
    inner.non_null().map_or(Ok(()), |inner| inner.delete_keyed(rt, rest.into()))
}

/// `exists` for an element of an array, where null counts as missing. As on Parrot, the rest of the
/// key is ignored if the element takes no keys.
pub fn item_exists(rt: &Runtime, item: Value, rest: Pmc) -> Res<bool> {
    let takes_keys = |class: Class| class.customizes(crate::Entry::exists_keyed);
    match item {
        Value::Pmc(inner) if !rest.is_null() && inner.class().is_some_and(takes_keys) => {
            rt.check_stack()?;
            inner.exists_keyed(rt, rest.into())
        }
        _ => Ok(!item.is_null()),
    }
}

/// `exists` for an entry of a hash, which may hold null.
pub fn entry_exists(rt: &Runtime, value: Option<Pmc>, rest: Pmc) -> Res<bool> {
    match value {
        Some(inner) if !rest.is_null() && !inner.is_null() => {
            rt.check_stack()?;
            inner.exists_keyed(rt, rest.into())
        }
        _ => Ok(value.is_some() && rest.is_null()),
    }
}

pub fn item_defined(rt: &Runtime, item: Value, rest: Pmc) -> Res<bool> {
    match item {
        Value::Pmc(item) if item.is_null() => Ok(false),
        Value::Pmc(item) if rest.is_null() => item.defined(rt),
        Value::Pmc(inner) => rt.check_stack().and_then(|()| inner.defined_keyed(rt, rest.into())),
        Value::Str(string) => Ok(!string.is_null()),
        Value::Int(_) | Value::Num(_) => Ok(true),
    }
}

/// Calls `each` with the elements of any array.
pub fn for_each(rt: &Runtime, list: Pmc, mut each: impl FnMut(Pmc) -> Res<()>) -> Res<()> {
    (0..list.elements(rt)?)
        .try_for_each(|index| each(list.get_keyed(rt, index.into(), Kind::Pmc)?.to_pmc(rt)?))
}

/// Compares two elements, either of which may be null.
pub fn equal(rt: &Runtime, left: Pmc, right: Pmc) -> Res<bool> {
    if left == right || left.is_null() || right.is_null() {
        return Ok(left == right);
    }
    rt.check_stack()?;
    left.is_equal(rt, right)
}

/// Joins `parts`, with what goes before, between and after them.
pub fn describe(
    rt: &Runtime,
    parts: impl Iterator<Item = Res<Str>>,
    [open, between, close]: [&str; 3],
) -> Res<Str> {
    let (mut text, between) = (rt.str(open), rt.str(between));
    for (index, part) in parts.enumerate() {
        if index > 0 {
            text = text.concat(rt, between)?;
        }
        text = text.concat(rt, part?)?;
    }
    text.concat(rt, rt.str(close))
}

/// Guards a method that changes its object, as the vtable guards an entry.
#[inline]
pub fn require_writable(rt: &Runtime, this: Pmc, method: &str) -> Res<()> {
    if this.is_read_only() { Err(crate::vtable::refusal(this, rt, method)) } else { Ok(()) }
}
