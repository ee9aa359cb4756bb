use crate::prelude::*;
use crate::types::{Iterator, Key};

/// Walks anything that has elements by index. Its own indexes count from where it stands.
#[pmc_type(provides = "iterator")]
pub struct ArrayIterator {
    base: Iterator,
    #[attribute(shared)]
    pub array: Field<Pmc>,
    #[attribute(name = "pos")]
    pub position: Cell<i64>,
    /// The array's size when the walk began.
    pub length: Cell<i64>,
    pub reverse: Cell<i64>,
    /// Whether it reads what a subclass's instance stores, as `iter` does, and not its overrides.
    #[attribute(private, transient)]
    ignores_overrides: Cell<i64>,
}

#[pmc_impl]
impl ArrayIterator {
    /// An iterator at the start of what `array` stores.
    pub fn over(rt: &Runtime, array: Pmc) -> Res<Pmc> {
        let iterator = rt.core().array_iterator.create(rt);
        iterator.ignores_overrides.set(1);
        Self::init_pmc(iterator, rt, array).map(|()| iterator.pmc())
    }

    fn element(&self, rt: &Runtime, index: Value, want: Kind) -> Res<Value> {
        let array = self.array.get();
        rt.check_stack()?;
        match self.ignores_overrides.get() {
            0 => array.get_keyed(rt, index, want),
            _ => array.natively(rt, |vtable| vtable.get_keyed.get()(array, rt, index, want)),
        }
    }

    #[inline(always)]
    pub fn remaining(&self) -> i64 {
        match self.reverse.get() {
            0 => self.length.get().wrapping_sub(self.position.get()),
            _ => self.position.get(),
        }
    }

    #[vtable(restartable)]
    fn init(this: Pmc, rt: &Runtime) -> Res<()> {
        Iterator::refuse_creation(this, rt, "ArrayIterator init without aggregate")
    }

    #[vtable(restartable)]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, array: Pmc) -> Res<()> {
        this.array.set(array);
        Self::set_integer_native(this, rt, Iterator::FROM_START)
    }

    #[vtable(restartable)]
    fn set_integer_native(this: Ref<Self>, rt: &Runtime, direction: i64) -> Res<()> {
        let reverse = direction == Iterator::FROM_END;
        if !reverse && direction != Iterator::FROM_START {
            return Err(rt.error(ErrorKind::InvalidOperation, "Wrong direction for ArrayIterator"));
        }
        let array = this.array.get();
        let length = match this.ignores_overrides.get() {
            0 => array.elements(rt)?,
            _ => array.natively(rt, |vtable| vtable.elements.get()(array, rt))?,
        };
        this.length.set(length);
        this.position.set(if reverse { length } else { 0 });
        this.reverse.set(reverse.into());
        Ok(())
    }

    #[vtable(restartable)]
    #[vtable(name = "get_integer", restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.remaining()
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.remaining() > 0
    }

    #[vtable(restartable)]
    fn get_pmc(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.array.get()
    }

    /// Moves by `step`, and gives the element that it passes.
    #[inline(always)]
    pub fn advance(this: Ref<Self>, rt: &Runtime, step: i64, want: Kind) -> Res<Value> {
        if this.remaining() <= 0 {
            return Err(Iterator::exhausted(rt));
        }
        let (array, from) = (this.array.get(), this.position.get());
        let to = from.wrapping_add(step);
        this.position.set(to);
        let index = from.min(to);
        let plain = array.exactly(rt.core().array);
        let element = match plain.and_then(|plain| plain.items.get(index as usize)?.non_null()) {
            Some(item) => Value::Pmc(item).convert(rt, want),
            None => this.element(rt, index.into(), want),
        };
        rt.undo_on_failure(element, || this.position.set(from))
    }

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        Self::advance(this, rt, 1, want)
    }

    #[vtable(restartable)]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        Self::advance(this, rt, -1, want)
    }

    /// The array, and the key that means in it what `key` means here.
    fn translate(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<(Pmc, Value)> {
        rt.check_stack()?;
        let offset = Key::split(key).0.to_int(rt)?;
        Ok((this.array.get(), this.position.get().saturating_add(offset).into()))
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        this.element(rt, Self::translate(this, rt, key)?.1, want)
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (array, key) = Self::translate(this, rt, key)?;
        array.exists_keyed(rt, key)
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (array, key) = Self::translate(this, rt, key)?;
        array.defined_keyed(rt, key)
    }
}
