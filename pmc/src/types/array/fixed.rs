use super::sort::merge_sort;
use super::{ArrayElement, ArrayIterator, ResizableArray, out_of_bounds, position, size_from};
use crate::prelude::*;
use crate::types::{Key, MultiSub, nested};

/// An array whose size is set once.
#[pmc_type(name = E::FIXED_NAME, provides = "array")]
pub struct FixedArray<E: ArrayElement> {
    pub items: List<E>,
}

#[pmc_impl]
impl<E: ArrayElement> FixedArray<E> {
    #[vtable(restartable)]
    fn init_int(this: Ref<Self>, rt: &Runtime, size: i64) -> Res<()> {
        this.items.resize(rt, size_from(rt, size)?)
    }

    #[vtable(restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, size: i64) -> Res<()> {
        match this.items.len() {
            0 => Self::init_int(this, rt, size),
            _ if size == 0 && E::KIND == Kind::Pmc => Ok(()),
            _ => Err(rt.error(ErrorKind::OutOfBounds, "Can't resize")),
        }
    }

    #[vtable(restartable)]
    #[vtable(name = "get_integer", restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.items.len() as i64
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.items.len() as f64
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !this.items.is_empty()
    }

    /// An array of PMCs gives its size, and the others their elements.
    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        match E::KIND {
            Kind::Pmc => Value::Int(this.items.len() as i64).to_str(rt),
            _ => Self::describe(this, rt, E::PUNCTUATION),
        }
    }

    #[vtable(restartable)]
    fn get_repr(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        let punctuation = if E::KIND == Kind::Pmc { ["(", ", ", ")"] } else { E::PUNCTUATION };
        Self::describe(this, rt, punctuation)
    }

    pub(super) fn describe(this: Ref<Self>, rt: &Runtime, punctuation: [&str; 3]) -> Res<Str> {
        let parts = this.iter().map(|item| item.repr(rt));
        nested::describe(rt, parts, punctuation)
    }

    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<bool> {
        let Some(other) = other.cast::<Self>() else { return Ok(false) };
        let resizes = |array: Ref<Self>| array.pmc().is::<ResizableArray<E>>();
        if resizes(this) != resizes(other) || this.items.len() != other.items.len() {
            return Ok(false);
        }
        for (left, right) in this.iter().zip(other.iter()) {
            if !left.equals(rt, right)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[vtable(restartable)]
    fn get_iter(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        ArrayIterator::over(rt, this)
    }

    /// The position and the element that the key's first part names, and the rest of the key.
    #[inline(always)]
    fn locate(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<(usize, E, Pmc)> {
        let (index, rest) = Key::split(key);
        let index = index.to_int(rt)?;
        position(index, this.items.len())
            .and_then(|at| Some((at, this.items.get(at)?, rest)))
            .ok_or_else(|| out_of_bounds(rt))
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let (_, item, rest) = Self::locate(this, rt, key)?;
        item.read(rt, rest, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let (at, item, rest) = Self::locate(this, rt, key)?;
        if let (Value::Pmc(inner), false) = (item.into(), rest.is_null()) {
            return nested::set(rt, inner, rest, value, "arrays");
        }
        let item = E::store(rt, value)?;
        this.items.set(at, item);
        Ok(())
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (_, item, rest) = Self::locate(this, rt, key)?;
        nested::item_exists(rt, item.into(), rest)
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (_, item, rest) = Self::locate(this, rt, key)?;
        nested::item_defined(rt, item.into(), rest)
    }

    /// The size cannot change, so this stores `value` itself `count` times.
    #[vtable(restartable)]
    fn splice(this: Ref<Self>, rt: &Runtime, value: Pmc, offset: i64, count: i64) -> Res<()> {
        let (count, item) = (size_from(rt, count)?, E::store(rt, value.into())?);
        let len = this.items.len();
        let start = position(offset, len).filter(|&start| start.saturating_add(count) <= len);
        let start = start.ok_or_else(|| out_of_bounds(rt))?;
        this.fill_range(start..start + count, item);
        Ok(())
    }

    pub(super) fn fill_range(&self, range: std::ops::Range<usize>, item: E) {
        for at in range {
            self.items.set(at, item);
        }
    }

    /// Sorts in place, stably. A comparator gives a positive number
    /// when its first argument belongs after its second.
    #[method(restartable)]
    fn sort(this: Ref<Self>, rt: &Runtime, comparator: Option<Pmc>) -> Res<()> {
        nested::require_writable(rt, this.pmc(), "sort")?;
        // It sorts a copy, so a comparator that throws or changes the array loses nothing.
        let original = this.items.to_vec();
        // Unrooted: `original` keeps the items while the sort moves them about.
        let mut items: Vec<E> = original.as_ref().into();
        match comparator.and_then(Pmc::non_null) {
            None => E::sort(rt, &mut items)?,
            Some(comparator) => merge_sort(&mut items, |left, right| {
                Ok(rt.call_for_int(comparator, &[left.into(), right.into()])? > 0)
            })?,
        }
        MultiSub::note_change(rt, this.pmc());
        this.items.splice(rt, 0..items.len(), &items)
    }

    /// Reverses in place, and returns the array.
    #[method(restartable)]
    fn reverse(this: Ref<Self>, rt: &Runtime) -> Res<Ref<Self>> {
        nested::require_writable(rt, this.pmc(), "reverse")?;
        MultiSub::note_change(rt, this.pmc());
        let (items, len) = (&this.items, this.items.len());
        for (front, back) in (0..len / 2).zip((0..len).rev()) {
            if let (Some(first), Some(last)) = (items.get(front), items.get(back)) {
                items.set(front, last);
                items.set(back, first);
            }
        }
        Ok(this)
    }

    /// Stores the value in every element.
    #[method(restartable)]
    fn fill(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        nested::require_writable(rt, this.pmc(), "fill")?;
        let item = E::store(rt, value)?;
        MultiSub::note_change(rt, this.pmc());
        this.fill_range(0..this.items.len(), item);
        Ok(())
    }
}

impl<E: ArrayElement> Ref<FixedArray<E>> {
    /// The elements, for a loop whose body may run PIR that changes or morphs the array.
    pub fn iter(self) -> impl Iterator<Item = E> {
        (0..self.items.len()).map_while(move |at| self.items.get(at))
    }
}
