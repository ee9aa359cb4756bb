//! The iterators of Hash and OrderedHash.
//!
//! Each visits the entries that were there when it started and have not been deleted since.
//! It holds a range of their serial numbers, so no change to the hash can confuse it.

use super::{Hash, HashIteratorKey, OrderedHash};
use crate::prelude::*;
use crate::types::Iterator;
use std::ops::Range;

/// Declares an iterator over `$hash` that any of `$directions` restarts, with its own entries.
/// The two types share no parent that could hold all this, since programs and images see parents.
macro_rules! hash_iterator {
    ($(#[doc = $doc:literal])* $name:ident over $hash:ty, $directions:pat, $($own:tt)*) => {
        $(#[doc = $doc])*
        #[pmc_type(provides = "iterator")]
        pub struct $name {
            base: Iterator,
            #[attribute(shared)]
            pub hash: Field<Pmc>,
            #[attribute(private, transient)]
            pub start: Cell<i64>,
            #[attribute(private, transient)]
            pub end: Cell<i64>,
            #[attribute(private)]
            pub remaining: Cell<i64>,
        }

        #[pmc_impl]
        impl $name {
            /// An iterator at the start of `hash`.
            pub fn over(rt: &Runtime, hash: Ref<$hash>) -> Pmc {
                let iterator = rt.create::<Self>();
                iterator.start_on(hash);
                iterator.pmc()
            }

            #[inline(always)]
            fn start_on(&self, hash: Ref<$hash>) {
                self.hash.set(hash.pmc());
                self.move_to(hash.serials(), hash.count() as i64);
            }

            #[inline(always)]
            fn serials(&self) -> Range<usize> {
                self.start.get() as usize..self.end.get() as usize
            }

            /// The serial number, key and value of the first entry that is left.
            #[inline(always)]
            fn first(&self) -> Option<(usize, Value, Pmc)> {
                self.hash.get().cast::<$hash>()?.first_in(self.serials())
            }

            #[inline(always)]
            pub fn has_more(&self) -> bool {
                self.hash.get().cast::<$hash>().is_some_and(|hash| hash.has_any_in(self.serials()))
            }

            /// Moves past the next entry and gives its key, if there is one and that is a string.
            #[inline(always)]
            pub fn next_name(&self) -> Option<Str> {
                let (serial, Value::Str(name), _) = self.first()? else { return None };
                if name.is_null() {
                    return None;
                }
                self.start.set(serial as i64 + 1);
                self.remaining.update(|remaining| remaining.saturating_sub(1));
                Some(name)
            }

            /// Narrows its range to `rest`, past one entry, and gives what `element` makes of that.
            #[inline(always)]
            fn advance(
                this: Ref<Self>,
                rt: &Runtime,
                rest: Range<usize>,
                element: impl FnOnce() -> Res<Value>,
            ) -> Res<Value> {
                let (before, remaining) = (this.serials(), this.remaining.get());
                this.move_to(rest, remaining.saturating_sub(1));
                rt.undo_on_failure(element(), || this.move_to(before, remaining))
            }

            fn move_to(&self, serials: Range<usize>, remaining: i64) {
                self.start.set(serials.start as i64);
                self.end.set(serials.end as i64);
                self.remaining.set(remaining);
            }

            #[vtable(restartable)]
            fn init_pmc(this: Ref<Self>, rt: &Runtime, hash: Pmc) -> Res<()> {
                this.start_on(hash.expect(rt)?);
                Ok(())
            }

            #[vtable(restartable)]
            fn set_integer_native(this: Ref<Self>, rt: &Runtime, direction: i64) -> Res<()> {
                if !matches!(direction, $directions) {
                    let message = "HashIterator: unknown iterator type";
                    return Err(rt.error(ErrorKind::InvalidOperation, message));
                }
                Self::init_pmc(this, rt, this.hash.get())
            }

            /// A thawed table has new serial numbers, so an image holds the ranks of the ends.
            #[vtable]
            fn freeze(this: Ref<Self>, rt: &Runtime, info: Pmc) -> Res<()> {
                let hash = this.hash.get().cast::<$hash>();
                let rank = |serial: i64| hash.map_or(0, |hash| hash.rank(serial as usize));
                let ranks = [this.start.get(), this.end.get()].map(rank);
                ranks.into_iter().try_for_each(|rank| info.push(rt, Value::Int(rank as i64)))
            }

            #[vtable]
            fn thaw(this: Ref<Self>, rt: &Runtime, info: Pmc) -> Res<()> {
                let next = || info.shift(rt, Kind::Int)?.to_int(rt);
                let (start, end) = (next()?, next()?);
                this.start.set(start);
                this.end.set(end);
                Ok(())
            }

            /// As on Parrot, it has no clone.
            #[vtable(restartable)]
            fn clone(_: Pmc, _: &Runtime) -> Pmc {
                Pmc::NULL
            }

            #[vtable(restartable)]
            fn get_pmc(this: Ref<Self>, _: &Runtime) -> Pmc {
                this.hash.get()
            }

            #[vtable(restartable)]
            fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
                this.has_more()
            }

            #[vtable(restartable)]
            #[vtable(name = "get_integer", restartable)]
            fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
                this.first().map_or(0, |_| this.remaining.get())
            }

            $($own)*
        }
    };
}

hash_iterator! {
    /// Walks a Hash. `shift` gives a key, or as a PMC a HashIteratorKey.
    HashIterator over Hash, Iterator::FROM_START,

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let Some((serial, key, value)) = this.first() else {
            return match want {
                Kind::Str => Ok(rt.empty_str().into()),
                _ => Err(Iterator::exhausted(rt)),
            };
        };
        Self::advance(this, rt, serial + 1..this.serials().end, || match want {
            Kind::Pmc => HashIteratorKey::create(rt, this.hash.get(), key, value).map(Value::Pmc),
            _ => key.convert(rt, want),
        })
    }
}

hash_iterator! {
    /// Walks an OrderedHash. `shift` gives the first of the keys that are left, and `pop` the last.
    OrderedHashIterator over OrderedHash,
        Iterator::FROM_START | Iterator::FROM_START_KEYS | Iterator::FROM_END,

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let (serial, key, _) = this.first().ok_or_else(|| Iterator::exhausted(rt))?;
        Self::advance(this, rt, serial + 1..this.serials().end, || key.convert(rt, want))
    }

    #[vtable(restartable)]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let hash = this.hash.get().cast::<OrderedHash>();
        let last = hash.and_then(|hash| hash.last_in(this.serials()));
        let (serial, key) = last.ok_or_else(|| Iterator::exhausted(rt))?;
        Self::advance(this, rt, this.serials().start..serial, || Value::Str(key).convert(rt, want))
    }
}
