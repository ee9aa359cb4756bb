//! A plain Hash as a whole, for what reads or makes many of them: images and JSON.

use super::Hash;
use crate::prelude::*;

impl Hash {
    /// Lends out its entries. `read` must not run PIR.
    #[inline(always)]
    pub(crate) fn with_table<R>(&self, read: impl FnOnce(&Dictionary) -> R) -> R {
        read(&self.table)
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
