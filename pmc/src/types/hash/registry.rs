use super::{Hash, KeyType, ValueType};
use crate::prelude::*;

/// Counts objects by identity, and keeps them alive. Storing a PMC under an object adds one to
/// its count, storing an int sets it, and `delete` takes one away.
#[pmc_type(provides = "hash")]
pub struct AddrRegistry {
    #[attribute(private)]
    counts: Field<Pmc>,
}

#[pmc_impl]
impl AddrRegistry {
    fn counts(&self, rt: &Runtime) -> Ref<Hash> {
        self.counts.get().cast().unwrap_or_else(|| {
            let counts = rt.new_hash();
            counts.reset(rt, (KeyType::Identity, ValueType::Int));
            self.counts.set(counts.pmc());
            counts
        })
    }

    fn count_of(counts: Ref<Hash>, rt: &Runtime, key: Value) -> Res<i64> {
        counts.find(rt, key)?.map_or(Ok(0), |count| count.get_integer(rt))
    }

    #[vtable(restartable)]
    fn elements(this: Ref<Self>, rt: &Runtime) -> i64 {
        this.counts(rt).count() as i64
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, rt: &Runtime) -> bool {
        Self::elements(this, rt) > 0
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        Value::Int(Self::count_of(this.counts(rt), rt, key)?).convert(rt, want)
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let counts = this.counts(rt);
        match value {
            Value::Pmc(_) => {
                counts.store(rt, key, Self::count_of(counts, rt, key)?.saturating_add(1).into())
            }
            count => counts.store(rt, key, count),
        }
    }

    #[vtable(restartable)]
    fn delete_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<()> {
        let counts = this.counts(rt);
        match Self::count_of(counts, rt, key)? {
            count @ 2.. => counts.store(rt, key, (count - 1).into()),
            _ => counts.discard(rt, key),
        }
    }
}
