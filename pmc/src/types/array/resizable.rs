use super::{ArrayElement, FixedArray, out_of_bounds, position, size_from};
use crate::prelude::*;
use crate::types::{Key, MultiSub, nested};

/// An array that grows and shrinks, in O(1) at both ends.
#[pmc_type(name = E::RESIZABLE_NAME, provides = "array")]
pub struct ResizableArray<E: ArrayElement> {
    base: FixedArray<E>,
}

#[pmc_impl]
impl<E: ArrayElement> ResizableArray<E> {
    /// Only an array of PMCs names the action.
    #[cold]
    fn bad_index(rt: &Runtime, action: &str) -> Throw {
        match E::KIND {
            Kind::Pmc => rt.error(ErrorKind::OutOfBounds, format!("{action}: index out of bounds")),
            _ => out_of_bounds(rt),
        }
    }

    fn resize(&self, rt: &Runtime, len: usize) -> Res<()> {
        let old_len = self.items.len();
        self.items.resize(rt, len)?;
        if E::KIND == Kind::Str {
            self.fill_range(old_len..len, E::blank(rt));
        }
        Ok(())
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, size: i64) -> Res<()> {
        this.resize(rt, size_from(rt, size)?)
    }

    #[vtable(restartable)]
    fn get_repr(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        FixedArray::describe(this.base(), rt, E::PUNCTUATION)
    }

    /// The position that the key's first part names, unless that is before the start,
    /// and the rest of the key.
    #[inline(always)]
    fn locate(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<(Option<usize>, Pmc)> {
        let (index, rest) = Key::split(key);
        let index = index.to_int(rt)?;
        Ok((position(index, this.items.len()), rest))
    }

    /// A null PMC if there is no such element.
    fn peek(&self, at: Option<usize>) -> Value {
        at.and_then(|at| self.items.get(at)).map_or(Value::NULL, E::into)
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let (at, rest) = Self::locate(this, rt, key)?;
        let at = at.ok_or_else(|| Self::bad_index(rt, "get"))?;
        let item = this.items.get(at).unwrap_or_else(|| E::blank(rt));
        item.read(rt, rest, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let (at, rest) = Self::locate(this, rt, key)?;
        let at = at.ok_or_else(|| Self::bad_index(rt, "set"))?;
        if E::KIND == Kind::Pmc && !rest.is_null() {
            let inner = this.peek(Some(at)).to_pmc(rt)?;
            return nested::set(rt, inner, rest, value, "arrays");
        }
        let item = E::store(rt, value)?;
        if at == this.items.len() {
            return this.items.push(rt, item);
        }
        if at > this.items.len() {
            this.resize(rt, at + 1)?;
        }
        this.items.set(at, item);
        Ok(())
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (at, rest) = Self::locate(this, rt, key)?;
        let item = this.peek(at);
        nested::item_exists(rt, item, rest)
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (at, rest) = Self::locate(this, rt, key)?;
        let item = this.peek(at);
        nested::item_defined(rt, item, rest)
    }

    /// Later elements move up.
    #[vtable(restartable)]
    fn delete_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<()> {
        let (at, rest) = Self::locate(this, rt, key)?;
        // As on Parrot, dropping the first string or PMC of none is no error.
        if at == Some(0) && this.items.is_empty() && matches!(E::KIND, Kind::Str | Kind::Pmc) {
            return Ok(());
        }
        let at = at.filter(|&at| at < this.items.len());
        let at = at.ok_or_else(|| Self::bad_index(rt, "delete"))?;
        let item = this.peek(Some(at));
        match item {
            Value::Pmc(inner) if !rest.is_null() => nested::delete(rt, inner, rest),
            _ => this.replace(rt, at, 1, &[]),
        }
    }

    #[inline(always)]
    fn replace(&self, rt: &Runtime, start: usize, count: usize, items: &[E]) -> Res<()> {
        if start == 0 && items.is_empty() {
            // The other elements need not move.
            for _ in 0..count.min(self.items.len()) {
                self.items.shift();
            }
            return Ok(());
        }
        self.items.splice(rt, start..start.saturating_add(count), items)
    }

    #[vtable(restartable)]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let item = E::store(rt, value)?;
        this.items.push(rt, item)
    }

    #[vtable(restartable)]
    fn unshift(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let item = E::store(rt, value)?;
        this.items.unshift(rt, item)
    }

    #[vtable(restartable)]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let empty = || rt.error(ErrorKind::OutOfBounds, "Can't pop from an empty array");
        let item = this.items.pop().ok_or_else(empty)?;
        // Its place is still there, so putting it back cannot fail.
        rt.undo_on_failure(item.load(rt, want), || _ = this.items.push(rt, item))
    }

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        let empty = || rt.error(ErrorKind::OutOfBounds, "Can't shift from an empty array");
        let item = this.items.shift().ok_or_else(empty)?;
        rt.undo_on_failure(item.load(rt, want), || _ = this.items.unshift(rt, item))
    }

    /// The array, if its elements can be read where they are.
    #[inline(always)]
    fn plain(source: Pmc) -> Option<Ref<FixedArray<E>>> {
        source.cast().filter(|_| source.class().and_then(Class::native).is_some())
    }

    /// The elements of any array.
    fn items_of(rt: &Runtime, source: Pmc) -> Res<Rooted<E, 8>> {
        if let Some(array) = Self::plain(source) {
            return Ok(Rooted::from(&array.items));
        }
        let gathered = rt.new_array::<E>(&[])?;
        for index in 0..source.elements(rt)? {
            Self::push(gathered, rt, source.get_keyed(rt, index.into(), E::KIND)?)?;
        }
        Ok(Rooted::from(&gathered.items))
    }

    fn iterated(rt: &Runtime, source: Pmc) -> Res<Rooted<E, 8>> {
        rt.become_irrevocable()?;
        let (iterator, gathered) = (source.get_iter(rt)?, rt.new_array::<E>(&[])?);
        while iterator.get_bool(rt)? {
            Self::push(gathered, rt, iterator.shift(rt, E::KIND)?)?;
        }
        Ok(Rooted::from(&gathered.items))
    }

    #[vtable(restartable)]
    fn splice(this: Ref<Self>, rt: &Runtime, source: Pmc, offset: i64, count: i64) -> Res<()> {
        if E::KIND == Kind::Str && !source.is::<FixedArray<E>>() {
            let message = format!("{}: illegal type for splice!", E::RESIZABLE_NAME);
            return Err(rt.error(ErrorKind::InvalidOperation, message));
        }
        let count = size_from(rt, count)?;
        if let Some(array) = Self::plain(source)
            && let Some(start) = position(offset, this.items.len())
            && (1..=this.items.len()).contains(&start)
        {
            return this.items.splice_list(rt, start..start.saturating_add(count), &array.items);
        }
        let is_iterable = source.class().is_some_and(|it| it.customizes(crate::Entry::get_iter));
        let items = if is_iterable && !source.is::<FixedArray<E>>() {
            Self::iterated(rt, source)?
        } else {
            Self::items_of(rt, source)?
        };
        let start = position(offset, this.items.len());
        let start = start.ok_or_else(|| Self::bad_index(rt, "splice"))?;
        if E::KIND == Kind::Str && start > this.items.len() {
            rt.become_irrevocable()?;
            this.resize(rt, start)?;
        }
        this.replace(rt, start, count, &items)
    }

    /// Takes the elements of another array.
    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, source: Pmc) -> Res<()> {
        if !source.does(rt, rt.intern("array"))? {
            return Err(rt.error(ErrorKind::OutOfBounds, "Can't set self from this type"));
        }
        let items = Self::items_of(rt, source)?;
        MultiSub::note_change(rt, this.pmc());
        this.items.splice(rt, 0..usize::MAX, &items)
    }

    /// Adds the elements of another array at the end.
    #[method(restartable)]
    fn append(this: Ref<Self>, rt: &Runtime, source: Pmc) -> Res<()> {
        nested::require_writable(rt, this.pmc(), "append")?;
        if let Some(array) = Self::plain(source) {
            MultiSub::note_change(rt, this.pmc());
            return this.items.splice_list(rt, usize::MAX..usize::MAX, &array.items);
        }
        let items = Self::items_of(rt, source)?;
        MultiSub::note_change(rt, this.pmc());
        this.items.extend(rt, &items)
    }

    /// Adds an element at the end.
    #[method(name = "push", restartable)]
    fn push_method(this: Pmc, rt: &Runtime, item: Pmc) -> Res<()> {
        this.push(rt, item.into())
    }

    /// Adds an element at the start.
    #[method(name = "unshift", restartable)]
    fn unshift_method(this: Pmc, rt: &Runtime, item: Pmc) -> Res<()> {
        this.unshift(rt, item.into())
    }

    /// Removes the last element, and returns it.
    #[method(name = "pop", restartable)]
    fn pop_method(this: Pmc, rt: &Runtime) -> Res<Value> {
        this.pop(rt, Kind::Pmc)
    }

    /// Removes the first element, and returns it.
    #[method(name = "shift", restartable)]
    fn shift_method(this: Pmc, rt: &Runtime) -> Res<Value> {
        this.shift(rt, Kind::Pmc)
    }
}
