use super::Key;
use crate::prelude::*;

/// An array and a hash in one object. An int key goes to the array, and any other to the hash.
#[pmc_type]
pub struct Capture {
    /// Each part is made when it is first needed.
    pub array: Field<Pmc>,
    pub hash: Field<Pmc>,
}

#[pmc_impl]
impl Capture {
    /// The ResizablePMCArray of its positional part.
    #[method(restartable)]
    pub fn list(this: Ref<Self>, rt: &Runtime) -> Pmc {
        if this.array.get().is_null() {
            this.array.set(rt.core().array.create(rt).pmc());
        }
        this.array.get()
    }

    /// The Hash of its named part.
    #[method(restartable)]
    pub fn hash(this: Ref<Self>, rt: &Runtime) -> Pmc {
        if this.hash.get().is_null() {
            this.hash.set(rt.new_hash().pmc());
        }
        this.hash.get()
    }

    /// The part that holds `key`. PIR can set a part to anything, even to the Capture itself.
    #[inline]
    fn part(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<Pmc> {
        rt.check_stack()?;
        Ok(match Key::split(key).0 {
            Value::Int(_) => Self::list(this, rt),
            _ => Self::hash(this, rt),
        })
    }

    fn positional(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Self::part(this, rt, Value::Int(0))
    }

    #[vtable(restartable)]
    fn get_string(this: Pmc, rt: &Runtime) -> Str {
        rt.str(&format!("Capture[{:p}]", this.raw()))
    }

    /// Shares the parts of another Capture.
    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<()> {
        let (array, hash) = match other.cast::<Self>() {
            Some(other) => (Self::list(other, rt), Self::hash(other, rt)),
            None if other.is_null() => (Pmc::NULL, Pmc::NULL),
            None => {
                let message = "Can only set a capture to another capture";
                return Err(rt.error(ErrorKind::InvalidOperation, message));
            }
        };
        this.array.set(array);
        this.hash.set(hash);
        Ok(())
    }

    #[vtable(restartable)]
    fn elements(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        Self::positional(this, rt)?.elements(rt)
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        match Self::part(this, rt, key)? {
            // A Capture with no elements has nothing at a negative index either.
            part if matches!(key, Value::Int(..0)) && part.elements(rt)? == 0 => {
                super::nested::get(rt, None, Pmc::NULL, want)
            }
            part => part.get_keyed(rt, key, want),
        }
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        Self::part(this, rt, key)?.set_keyed(rt, key, value)
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        Self::part(this, rt, key)?.exists_keyed(rt, key)
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        Self::part(this, rt, key)?.defined_keyed(rt, key)
    }

    #[vtable(restartable)]
    fn delete_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<()> {
        match Self::part(this, rt, key)? {
            part if matches!(key, Value::Int(_)) && part.elements(rt)? == 0 => Ok(()),
            part => part.delete_keyed(rt, key),
        }
    }

    #[vtable(restartable)]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        Self::positional(this, rt)?.push(rt, value)
    }

    #[vtable(restartable)]
    fn unshift(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        Self::positional(this, rt)?.unshift(rt, value)
    }

    #[vtable(restartable)]
    fn pop(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        Self::positional(this, rt)?.pop(rt, want)
    }

    #[vtable(restartable)]
    fn shift(this: Ref<Self>, rt: &Runtime, want: Kind) -> Res<Value> {
        Self::positional(this, rt)?.shift(rt, want)
    }
}
