//! The iterators of Hash and OrderedHash.
//!
//! Each visits the entries that were there when it started and have not been deleted since.
//! It holds a range of their serial numbers, so no change to the hash can confuse it.

use super::{Hash, OrderedHash};
use crate::prelude::*;
use crate::types::Iterator;
use std::ops::Range;

fn unknown_direction(rt: &Runtime) -> Throw {
    rt.error(ErrorKind::InvalidOperation, "HashIterator: unknown iterator type")
}

/// A thawed table has new serial numbers, so an image holds the ranks of a range's ends.
fn freeze_range(rt: &Runtime, info: Pmc, ranks: [usize; 2]) -> Res<()> {
    ranks.into_iter().try_for_each(|rank| info.push(rt, Value::Int(rank as i64)))
}

fn thaw_range(rt: &Runtime, info: Pmc) -> Res<[i64; 2]> {
    let next = || info.shift(rt, Kind::Int)?.to_int(rt);
    Ok([next()?, next()?])
}

/// Walks a Hash. `shift` gives a key, or as a PMC a HashIteratorKey.
#[pmc_type(provides = "iterator")]
pub struct HashIterator {
    base: Iterator,
    #[attribute(shared)]
    hash: Field<Pmc>,
    #[attribute(private, transient)]
    start: Cell<i64>,
    #[attribute(private, transient)]
    end: Cell<i64>,
    #[attribute(private)]
    remaining: Cell<i64>,
}

#[pmc_impl]
impl HashIterator {
    /// An iterator at the start of `hash`.
    pub fn over(rt: &Runtime, hash: Ref<Hash>) -> Pmc {
        let iterator = rt.create::<HashIterator>();
        iterator.start_on(hash);
        iterator.pmc()
    }

    fn start_on(&self, hash: Ref<Hash>) {
        let serials = hash.serials();
        self.hash.set(hash.pmc());
        self.start.set(serials.start as i64);
        self.end.set(serials.end as i64);
        self.remaining.set(hash.count() as i64);
    }

    fn peek(&self) -> Option<(usize, Value, Pmc)> {
        self.hash.get().cast::<Hash>()?.first_in(self.start.get() as usize..self.end.get() as usize)
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, hash: Pmc) -> Res<()> {
        this.start_on(hash.expect(rt)?);
        Ok(())
    }

    #[vtable]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, direction: i64) -> Res<()> {
        match direction {
            Iterator::FROM_START => Self::init_pmc(this, rt, this.hash.get()),
            _ => Err(unknown_direction(rt)),
        }
    }

    #[vtable]
    fn freeze(this: Ref<Self>, rt: &Runtime, info: Pmc) -> Res<()> {
        let hash = this.hash.get().cast::<Hash>();
        let rank = |serial: i64| hash.map_or(0, |hash| hash.rank(serial as usize));
        freeze_range(rt, info, [this.start.get(), this.end.get()].map(rank))
    }

    #[vtable]
    fn thaw(this: Ref<Self>, rt: &Runtime, info: Pmc) -> Res<()> {
        let [start, end] = thaw_range(rt, info)?;
        this.start.set(start);
        this.end.set(end);
        Ok(())
    }

    /// As on Parrot, it has no clone.
    #[vtable]
    fn clone(_: Pmc, _: &Runtime) -> Pmc {
        Pmc::NULL
    }

    #[vtable]
    fn get_pmc(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.hash.get()
    }

    #[vtable]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.peek().is_some()
    }

    #[vtable]
    #[vtable(name = "get_integer")]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.peek().map_or(0, |_| this.remaining.get())
    }

    #[vtable]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let Some((serial, key, value)) = this.peek() else {
            return if want == Kind::Str {
                Ok(rt.empty_str().into())
            } else {
                Err(Iterator::exhausted(rt))
            };
        };
        this.start.set(serial as i64 + 1);
        this.remaining.set(this.remaining.get().saturating_sub(1));
        if want != Kind::Pmc {
            return key.convert(rt, want);
        }
        let entry = rt.core().hash_entry.create(rt);
        entry.hash.set(this.hash.get());
        entry.value.set(value);
        match key {
            Value::Str(name) => entry.name.set(name),
            other => {
                let object = other.to_pmc(rt)?;
                entry.object.set(object);
            }
        }
        Ok(entry.into())
    }
}

/// An entry of a Hash, as its iterator gives it. It stands for the key wherever one is wanted.
#[pmc_type]
pub struct HashIteratorKey {
    #[attribute(private, shared)]
    hash: Field<Pmc>,
    /// The key, if it is a string.
    #[attribute(private)]
    name: Field<Str>,
    /// The key, if it is not.
    #[attribute(private, shared)]
    object: Field<Pmc>,
    /// What the entry held when it was visited, for after it is deleted.
    #[attribute(private, shared)]
    value: Field<Pmc>,
}

#[pmc_impl]
impl HashIteratorKey {
    pub(super) fn part(&self) -> Value {
        let name = self.name.get();
        if name.is_null() { self.object.get().into() } else { name.into() }
    }

    #[vtable]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        let part = this.part();
        rt.check_stack()?;
        if part.is_null() { Ok(rt.empty_str()) } else { part.to_str(rt) }
    }

    /// A key that is a string gives -1.
    #[vtable]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        let object = this.object.get();
        rt.check_stack()?;
        object.non_null().map_or(Ok(-1), |object| object.get_integer(rt))
    }

    #[vtable]
    fn is_equal(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
        Ok(!other.is_null() && this.is_equal_string(rt, other)?)
    }

    #[vtable]
    fn cmp(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        this.cmp_string(rt, other)
    }

    /// The entry's key.
    #[method]
    #[vtable(name = "get_pmc")]
    fn key(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        let part = this.part();
        part.to_pmc(rt)
    }

    /// The entry's value.
    #[method]
    fn value(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        let (part, visited) = (this.part(), this.value.get());
        let Some(hash) = this.hash.get().cast::<Hash>() else { return Ok(visited) };
        hash.hand_out(rt, hash.find(rt, part)?.unwrap_or(visited))
    }
}

/// Walks an OrderedHash. `shift` gives the first of the keys that are left, and `pop` the last.
#[pmc_type(provides = "iterator")]
pub struct OrderedHashIterator {
    base: Iterator,
    #[attribute(shared)]
    hash: Field<Pmc>,
    #[attribute(private, transient)]
    start: Cell<i64>,
    #[attribute(private, transient)]
    end: Cell<i64>,
    #[attribute(private)]
    remaining: Cell<i64>,
}

#[pmc_impl]
impl OrderedHashIterator {
    pub(super) fn over(rt: &Runtime, hash: Pmc) -> Res<Pmc> {
        let iterator = rt.create::<OrderedHashIterator>();
        Self::init_pmc(iterator, rt, hash).map(|()| iterator.pmc())
    }

    fn serials(&self) -> Range<usize> {
        self.start.get() as usize..self.end.get() as usize
    }

    fn peek(&self, at_end: bool) -> Option<(usize, Str)> {
        let hash = self.hash.get().cast::<OrderedHash>()?;
        let table = hash.table.borrow();
        let entry =
            if at_end { table.last_in(self.serials()) } else { table.first_in(self.serials()) };
        entry.map(|(serial, &key, _)| (serial, key))
    }

    fn take(&self, rt: &Runtime, at_end: bool) -> Res<Value> {
        let (serial, key) = self.peek(at_end).ok_or_else(|| Iterator::exhausted(rt))?;
        if at_end {
            self.end.set(serial as i64)
        } else {
            self.start.set(serial as i64 + 1)
        }
        self.remaining.set(self.remaining.get().saturating_sub(1));
        Ok(key.into())
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, hash: Pmc) -> Res<()> {
        let ordered = hash.expect::<OrderedHash>(rt)?;
        let table = ordered.table.borrow();
        this.hash.set(hash);
        this.start.set(table.serials().start as i64);
        this.end.set(table.serials().end as i64);
        this.remaining.set(table.len() as i64);
        Ok(())
    }

    #[vtable]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, direction: i64) -> Res<()> {
        match direction {
            Iterator::FROM_START | Iterator::FROM_START_KEYS | Iterator::FROM_END => {
                Self::init_pmc(this, rt, this.hash.get())
            }
            _ => Err(unknown_direction(rt)),
        }
    }

    #[vtable]
    fn freeze(this: Ref<Self>, rt: &Runtime, info: Pmc) -> Res<()> {
        let hash = this.hash.get().cast::<OrderedHash>();
        let rank = |serial: i64| hash.map_or(0, |hash| hash.table.borrow().rank(serial as usize));
        freeze_range(rt, info, [this.start.get(), this.end.get()].map(rank))
    }

    #[vtable]
    fn thaw(this: Ref<Self>, rt: &Runtime, info: Pmc) -> Res<()> {
        let [start, end] = thaw_range(rt, info)?;
        this.start.set(start);
        this.end.set(end);
        Ok(())
    }

    /// As on Parrot, it has no clone.
    #[vtable]
    fn clone(_: Pmc, _: &Runtime) -> Pmc {
        Pmc::NULL
    }

    #[vtable]
    fn get_pmc(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.hash.get()
    }

    #[vtable]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.peek(false).is_some()
    }

    #[vtable]
    #[vtable(name = "get_integer")]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.peek(false).map_or(0, |_| this.remaining.get())
    }

    #[vtable]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let key = this.take(rt, false)?;
        key.convert(rt, want)
    }

    #[vtable]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let key = this.take(rt, true)?;
        key.convert(rt, want)
    }
}
