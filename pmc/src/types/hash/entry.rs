use super::Hash;
use crate::prelude::*;

/// An entry of a Hash, as its iterator gives it. It stands for the key wherever one is wanted.
#[pmc_type]
pub struct HashIteratorKey {
    #[attribute(private, shared)]
    pub hash: Field<Pmc>,
    /// The key, if it is a string.
    #[attribute(private)]
    pub name: Field<Str>,
    /// The key, if it is not.
    #[attribute(private, shared)]
    object: Field<Pmc>,
    /// What the entry held when it was visited, for after it is deleted.
    #[attribute(private, shared)]
    pub value: Field<Pmc>,
}

#[pmc_impl]
impl HashIteratorKey {
    #[inline]
    pub(super) fn create(rt: &Runtime, hash: Pmc, key: Value, value: Pmc) -> Res<Pmc> {
        let entry = rt.core().hash_entry.create(rt);
        entry.hash.set(hash);
        entry.value.set(value);
        match key {
            Value::Str(name) => entry.name.set(name),
            other => {
                let object = other.to_pmc(rt)?;
                entry.object.set(object);
            }
        }
        Ok(entry.pmc())
    }

    pub(super) fn part(&self) -> Value {
        let name = self.name.get();
        if name.is_null() { self.object.get().into() } else { name.into() }
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        let part = this.part();
        rt.check_stack()?;
        if part.is_null() { Ok(rt.empty_str()) } else { part.to_str(rt) }
    }

    /// A key that is a string gives -1.
    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        let object = this.object.get();
        rt.check_stack()?;
        object.non_null().map_or(Ok(-1), |object| object.get_integer(rt))
    }

    #[vtable(restartable)]
    fn is_equal(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
        Ok(!other.is_null() && this.is_equal_string(rt, other)?)
    }

    #[vtable(restartable)]
    fn cmp(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
        this.cmp_string(rt, other)
    }

    /// The entry's key.
    #[method(restartable)]
    #[vtable(name = "get_pmc", restartable)]
    fn key(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        let part = this.part();
        part.to_pmc(rt)
    }

    /// The entry's value.
    #[method(restartable)]
    fn value(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        let (part, visited) = (this.part(), this.value.get());
        let Some(hash) = this.hash.get().cast::<Hash>() else { return Ok(visited) };
        hash.hand_out(rt, hash.find(rt, part)?.unwrap_or(visited))
    }
}
