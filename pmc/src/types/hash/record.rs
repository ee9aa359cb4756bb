//! A plain Hash as a whole, for what reads or makes many of them: images and JSON.

use super::Hash;
use crate::prelude::*;

impl Hash {
    /// Lends out its entries. `read` must not run PIR.
    #[inline(always)]
    pub(crate) fn with_table<R>(&self, read: impl FnOnce(&Dictionary) -> R) -> R {
        read(&self.table)
    }

    /// Whether its keys are these very strings, in this order, and none of them is null.
    #[inline(always)]
    pub(crate) fn has_same_keys(&self, keys: &[Str]) -> bool {
        let same = self.table.with_entries(|entries| {
            let mut own = entries.iter().map(|entry| entry.key.get()).zip(keys);
            Some(
                entries.len() == keys.len()
                    && own.all(|(it, &key)| it.is_same(key) && !it.is_null()),
            )
        });
        same == Some(true)
    }

    /// [`Hash::fill`] with the keys of `model`, if that was filled so itself and is a plain Hash.
    /// Returns false if it has done nothing.
    #[inline(always)]
    pub(crate) fn fill_like(&self, rt: &Runtime, model: Pmc, values: &[Pmc]) -> bool {
        let model = model.exactly(rt.core().hash);
        model.is_some_and(|model| self.table.fill_like(rt, &model.table, values))
    }

    /// Gives it, which is new, a value for each key. Returns false if a key is there twice.
    #[inline]
    pub(crate) fn fill(&self, rt: &Runtime, keys: &[Str], values: &[Pmc]) -> bool {
        let mut entries = keys.iter().zip(values);
        self.table.reserve(rt, keys.len()).is_ok()
            && entries.all(|(&key, &value)| self.table.insert(rt, key, value).is_ok())
            && self.table.len() == keys.len()
    }
}
