//! A plain Hash as a whole, for what reads or makes many of them: images and JSON.

use super::Hash;
use crate::prelude::*;

impl Hash {
    /// Lends out its entries. `read` must not run PIR.
    #[inline(always)]
    pub(crate) fn with_table<R>(&self, read: impl FnOnce(&Table<Str, Pmc>) -> R) -> R {
        read(&self.table.borrow())
    }

    /// Gives it, which is new, a value for each key. Returns false if a key is there twice.
    #[inline]
    pub(crate) fn fill(&self, rt: &Runtime, keys: &[Str], values: &[Pmc]) -> bool {
        let mut table = Table::with_capacity(keys.len());
        rt.heap.note_external(table.buffer_size());
        let mut entries = keys.iter().zip(values);
        let are_distinct = entries.all(|(&key, &to)| table.insert_thawed(key, to.into()).is_ok());
        *self.table.borrow_mut() = table;
        are_distinct
    }
}
