use super::{OrderedHashIterator, name_from};
use crate::prelude::*;
use crate::string::number::format_int;
use crate::types::{Key, nested};
use std::ops::Range;

/// A hash whose entries can also be reached by position, with an int key.
#[pmc_type(provides = "array hash")]
pub struct OrderedHash {
    /// Its values are shared with a clone.
    #[attribute(shared)]
    pub table: Dictionary,
    /// Where the last search for a free number ended, so that a queue does not search again.
    #[attribute(private, transient)]
    last_number: Cell<i64>,
}

#[pmc_impl]
impl OrderedHash {
    pub fn entries(&self) -> Rooted<(Str, Pmc)> {
        self.table.iter().collect()
    }

    pub(super) fn count(&self) -> usize {
        self.table.len()
    }

    pub(super) fn serials(&self) -> Range<usize> {
        self.table.serials()
    }

    #[inline(always)]
    pub(super) fn has_any_in(&self, serials: Range<usize>) -> bool {
        self.table.has_any_in(serials)
    }

    pub(super) fn rank(&self, serial: usize) -> usize {
        self.table.rank(serial)
    }

    #[inline(always)]
    pub(super) fn first_in(&self, serials: Range<usize>) -> Option<(usize, Value, Pmc)> {
        self.table.first_in(serials).map(|(at, key, value)| (at, key.into(), value))
    }

    pub(super) fn last_in(&self, serials: Range<usize>) -> Option<(usize, Str)> {
        self.table.last_in(serials).map(|(at, key, _)| (at, key))
    }

    /// The name at a position. One that is before the start means the first.
    fn name_at(&self, index: i64) -> Option<Str> {
        let table = &self.table;
        let at = if index < 0 { (index + table.len() as i64).max(0) } else { index };
        table.nth_key(at as usize)
    }

    /// The name and the value of the entry that the key's first part means, and the rest of the key.
    #[inline(always)]
    fn follow(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<(Option<Str>, Option<Pmc>, Pmc)> {
        let (part, rest) = Key::split(key);
        let name = match part {
            Value::Int(index) => this.name_at(index),
            _ => Some(name_from(rt, part)?),
        };
        Ok((name, name.and_then(|name| this.table.get(name)), rest))
    }

    /// Adds an entry that has no name of its own, under `number` or else a higher, free one.
    fn append(&self, rt: &Runtime, number: i64, value: Pmc) -> Res<()> {
        let table = &self.table;
        let mut name = format_int(rt, number);
        while table.get(name).is_some() {
            self.last_number.update(|last| last.max(number).wrapping_add(1));
            name = format_int(rt, self.last_number.get());
        }
        table.insert(rt, name, value)
    }

    #[vtable(restartable)]
    #[vtable(name = "get_integer", restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.count() as i64
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, rt: &Runtime) -> f64 {
        Self::elements(this, rt) as f64
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, rt: &Runtime) -> bool {
        Self::elements(this, rt) > 0
    }

    #[vtable(restartable)]
    fn get_iter(this: Ref<Self>, rt: &Runtime) -> Pmc {
        OrderedHashIterator::over(rt, this)
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let (_, value, rest) = Self::follow(this, rt, key)?;
        nested::get(rt, value, rest, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let (name, old, rest) = Self::follow(this, rt, key)?;
        if !rest.is_null() {
            return nested::set(rt, old.unwrap_or_default(), rest, value, "hashes");
        }
        let value = value.to_pmc(rt)?;
        match name {
            Some(name) => this.table.insert(rt, name, value),
            None => {
                let number = Key::split(key).0.to_int(rt)?;
                this.append(rt, number, value)
            }
        }
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        if let (Value::Int(index), _) = Key::split(key)
            && index < -Self::elements(this, rt)
        {
            return Ok(false);
        }
        let (_, value, rest) = Self::follow(this, rt, key)?;
        nested::entry_exists(rt, value, rest)
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (_, value, rest) = Self::follow(this, rt, key)?;
        nested::item_defined(rt, value.unwrap_or_default().into(), rest)
    }

    #[vtable(restartable)]
    fn delete_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<()> {
        let (name, value, rest) = Self::follow(this, rt, key)?;
        if !rest.is_null() {
            return nested::delete(rt, value.unwrap_or_default(), rest);
        }
        if let Some(name) = name {
            this.table.remove(name);
        }
        Ok(())
    }

    #[vtable(restartable)]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let value = value.to_pmc(rt)?;
        this.append(rt, Self::elements(this, rt), value)
    }

    /// A Hash of the same entries.
    #[vtable(restartable)]
    fn get_pmc(this: Ref<Self>, rt: &Runtime) -> Pmc {
        let hash = rt.new_hash();
        this.entries().iter().for_each(|&(name, value)| hash.insert(rt, name, value));
        hash.pmc()
    }
}
