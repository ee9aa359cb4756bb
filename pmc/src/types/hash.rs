use crate::prelude::*;

/// A table from strings to PMCs that iterates in insertion order.
#[pmc_type(provides = "hash")]
pub struct Hash {
    table: Boxed<Table<Str, Pmc>>,
}

#[pmc_impl]
impl Hash {
    #[inline]
    pub fn get(&self, key: Str) -> Option<Pmc> {
        self.table.borrow().get(&key).copied()
    }

    #[inline]
    pub fn insert(&self, rt: &Runtime, key: Str, value: Pmc) {
        let mut table = self.table.borrow_mut();
        let before = table.buffer_size();
        table.insert(key, value);
        rt.heap.note_external(table.buffer_size().saturating_sub(before));
    }

    /// Pin the result if it is used across a call.
    pub fn entries(&self) -> Vec<(Str, Pmc)> {
        self.table.borrow().iter().map(|(&key, &value)| (key, value)).collect()
    }
}

impl Runtime {
    /// An empty Hash, whatever the running language maps that to.
    pub fn new_hash(&self) -> Ref<Hash> {
        self.core().hash.create(self)
    }
}
