//! The names that `isa` and `does` answer to, gathered once for each class that is asked.

use super::Class;
use crate::types::Role;
use crate::{Runtime, Str, Table};

/// The ways in which a name can apply to a class, as bits.
pub mod relation {
    /// It names the class or an ancestor.
    pub const ANCESTOR: u8 = 1;
    /// It names a role, or an interface that a native base provides.
    pub const PROVIDED: u8 = 2;
    /// Parrot's programs expect `isa` to accept it for the instances.
    pub const INSTANCE_ALIAS: u8 = 4;
    /// Parrot's programs expect `isa` to accept it for the class object.
    pub const CLASS_ALIAS: u8 = 8;
}

impl Class {
    /// The [`relation`]s that `name` has to it.
    #[inline]
    pub(crate) fn relations(self, rt: &Runtime, name: Str) -> u8 {
        let mut names = self.names.borrow_mut();
        names.get_or_insert_with(|| self.gather_names(rt)).get(&name).copied().unwrap_or(0)
    }

    /// Whether a native base provides this interface, or it has a role of this name.
    pub fn provides(self, rt: &Runtime, name: &str) -> bool {
        self.identity().relations(rt, rt.intern(name)) & relation::PROVIDED != 0
    }

    // Unrooted: the names are interned.
    #[cold]
    fn gather_names(self, rt: &Runtime) -> Table<Str, u8> {
        let mut names = Table::<Str, u8>::default();
        let mut add = |name: Str, relation: u8| {
            if !name.is_empty() {
                names.insert(name, relation | names.get(&name).unwrap_or(&0));
            }
        };
        for class in self.search_order().iter() {
            add(class.full_name(), relation::ANCESTOR);
            for role in class.object().roles.borrow().iter().filter_map(|role| role.cast::<Role>())
            {
                add(rt.intern_str(role.name.get()), relation::PROVIDED);
            }
        }
        for native in self.linearization().iter().filter_map(|class| class.native()) {
            native.provides.split(' ').for_each(|word| add(rt.intern(word), relation::PROVIDED));
        }
        if self.native().is_some() {
            add(rt.intern("PMCProxy"), relation::CLASS_ALIAS);
        } else {
            add(rt.intern("Object"), relation::INSTANCE_ALIAS);
            add(rt.intern("Class"), relation::INSTANCE_ALIAS);
        }
        names
    }

    /// Makes it do a role whose members it has already.
    pub fn note_role(self, rt: &Runtime, role: crate::Pmc) {
        self.object().roles.borrow_mut().push(role);
        self.forget_names(rt);
    }

    /// Call after changing its name or its roles.
    pub(crate) fn forget_names(self, rt: &Runtime) {
        for class in self.descendants() {
            class.names.take();
            // No site has met a class that has no instances.
            if class.is_sealed() {
                rt.invalidate_caches();
            }
        }
    }
}
