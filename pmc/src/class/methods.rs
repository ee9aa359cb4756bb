//! A class's methods: adding them, finding the inherited ones, and remembering what was found.
//!
//! A change to a class's methods only stamps that class with the next version. A descendant
//! compares the stamps of its ancestors when it is next asked, so a change costs the same however
//! many descendants there are.

use super::Class;
use crate::heap::{Trace, Tracer};
use crate::types::MultiSub;
use crate::{Pmc, Rooted, Runtime, Str, Table};
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};

/// `can` may be asked about any number of names.
const MAX_REMEMBERED_MISSES: usize = 4096;

// Unrooted: its class traces it.
#[derive(Default)]
pub(super) struct MethodCache {
    /// The version at which the class's own methods or parents last changed.
    changed_at: Cell<u64>,
    /// The version for which the tables are known to hold.
    checked_at: Cell<u64>,
    /// Every method looked for so far, inherited ones too. Null stands for none.
    resolved: RefCell<HashMap<Str, Pmc>>,
    /// What the class's `find_method` override has answered.
    answered: RefCell<Table<Str, Pmc>>,
}

impl Trace for MethodCache {
    fn trace(&self, tracer: &mut Tracer) {
        self.answered.borrow().trace(tracer);
        for (&name, &method) in self.resolved.borrow().iter() {
            (name, method).trace(tracer);
        }
    }
}

impl MethodCache {
    pub(super) fn external_size(&self) -> usize {
        self.resolved.borrow().capacity() * size_of::<(Str, Pmc, u8)>()
    }
}

impl Class {
    /// Adds or replaces one of its own methods. Null removes it.
    pub fn set_method(self, rt: &Runtime, name: Str, method: Pmc) {
        self.make_native_methods();
        self.own_methods.borrow_mut().set_or_remove(rt.intern_str(name), method.non_null());
        self.write_barrier();
        self.forget_methods(rt);
    }

    pub fn own_method(self, name: Str) -> Option<Pmc> {
        self.own_methods().get(&name).copied()
    }

    /// Makes it and its descendants look for their methods afresh.
    pub fn forget_methods(self, rt: &Runtime) {
        rt.method_version.update(|version| version + 1);
        self.method_cache.changed_at.set(rt.method_version.get());
        if self.may_be_cached() {
            rt.invalidate_methods();
        }
    }

    /// No site has met a class that has neither instances nor descendants.
    pub(super) fn may_be_cached(self) -> bool {
        self.is_sealed() || !self.children.borrow().is_empty()
    }

    #[inline(always)]
    fn checked_methods(&self, rt: &Runtime) -> &MethodCache {
        if self.method_cache.checked_at.get() != rt.method_version.get() {
            self.check_methods(rt);
        }
        &self.method_cache
    }

    #[cold]
    fn check_methods(self, rt: &Runtime) {
        let cache = &self.method_cache;
        let since = cache.checked_at.replace(rt.method_version.get());
        if self.search_order().iter().any(|class| class.method_cache.changed_at.get() > since) {
            cache.resolved.borrow_mut().clear();
            cache.answered.take();
        }
    }

    /// The methods that have been looked up and found.
    pub fn cached_methods(self, rt: &Runtime) -> Rooted<(Str, Pmc)> {
        let cache = self.checked_methods(rt);
        let (resolved, answered) = (cache.resolved.borrow(), cache.answered.borrow());
        let all = resolved.iter().chain(answered.iter()).map(|(&name, &method)| (name, method));
        all.filter(|(_, method)| !method.is_null()).collect()
    }

    /// What its `find_method` override last answered for `name`.
    pub(crate) fn answered_method(self, rt: &Runtime, name: Str) -> Option<Pmc> {
        self.checked_methods(rt).answered.borrow().get(&name).copied()
    }

    pub(crate) fn remember_answer(self, rt: &Runtime, name: Str, method: Pmc) {
        self.checked_methods(rt).answered.borrow_mut().set_or_remove(name, method.non_null());
        self.write_barrier();
    }

    /// The method that its instances answer `name` with, or null.
    #[inline]
    pub fn resolve_method(self, rt: &Runtime, name: Str) -> Pmc {
        let known = self.checked_methods(rt).resolved.borrow().get(&name).copied();
        known.unwrap_or_else(|| self.search_for_method(rt, name))
    }

    #[cold]
    fn search_for_method(self, rt: &Runtime, name: Str) -> Pmc {
        let order = self.search_order();
        let mut found = order.iter().filter_map(|class| class.own_method(name));
        let mut method = found.next().unwrap_or_default();
        if let Some(multi) = method.cast() {
            method = MultiSub::inheriting(multi, rt, found);
        }
        let mut resolved = self.method_cache.resolved.borrow_mut();
        if !method.is_null() || resolved.len() < MAX_REMEMBERED_MISSES {
            resolved.insert(name, method);
            self.write_barrier();
        }
        method
    }
}
