//! The objects that each machine has one of.

use super::config;
use crate::Vm;
use crate::types::{Compiler, ParrotInterpreter};
use pmc::prelude::*;
use pmc::types::{AddrRegistry, Hash};

/// Each is made when it is first wanted.
#[derive(Clone, Copy)]
pub enum Singleton {
    Interpreter,
    /// The compiler of each language.
    Compilers,
    Arguments,
    /// The ParrotLibrary of each name that `loadlib` has found.
    Extensions,
    Config,
    LibPaths,
    /// The path of each library that has been loaded, by its name with no suffix.
    Libraries,
    /// The names that `load_bytecode` has been given for those, exactly as spelled.
    LibraryNames,
    /// The PackfileView of each library, by its path.
    Packfiles,
    /// What the `register` op keeps alive.
    Registered,
}

#[derive(Default)]
pub struct Singletons([Cell<Pmc>; Singleton::Registered as usize + 1]);

impl Vm {
    #[inline]
    pub(crate) fn singleton(&self, which: Singleton) -> Res<Pmc> {
        let known = self.singletons.0[which as usize].get().non_null();
        known.map_or_else(|| self.create_singleton(which), Ok)
    }

    /// A singleton that is a Hash.
    #[inline]
    pub(crate) fn table(&self, which: Singleton) -> Res<Ref<Hash>> {
        self.singleton(which)?.expect(self)
    }

    #[cold]
    fn create_singleton(&self, which: Singleton) -> Res<Pmc> {
        let object = match which {
            Singleton::Interpreter => self.create::<ParrotInterpreter>().pmc(),
            Singleton::Compilers => {
                let compiler = |syntax| Compiler::of(self, syntax).pmc();
                self.hash_of([
                    ("PIR", compiler(pir::Syntax::Pir)),
                    ("PASM", compiler(pir::Syntax::Pasm)),
                ])
            }
            Singleton::Arguments => self.new_array::<Str>(&[])?.pmc(),
            Singleton::Config => config::describe_build(self),
            Singleton::LibPaths => crate::loader::default_lists(self)?,
            Singleton::Registered => self.create::<AddrRegistry>().pmc(),
            Singleton::Extensions
            | Singleton::Libraries
            | Singleton::LibraryNames
            | Singleton::Packfiles => self.new_hash().pmc(),
        };
        self.heap.keep_forever(&object);
        self.singletons.0[which as usize].set(object);
        Ok(object)
    }

    pub(crate) fn hash_of<'a>(&self, entries: impl IntoIterator<Item = (&'a str, Pmc)>) -> Pmc {
        let hash = self.new_hash();
        entries.into_iter().for_each(|(key, value)| hash.insert(self, self.intern(key), value));
        hash.pmc()
    }

    /// The error of the ops and types that belong to a missing `feature`.
    pub(crate) fn not_built(&self, feature: &str) -> Throw {
        self.error(ErrorKind::Unimplemented, format!("Corella does not support {feature}"))
    }
}
