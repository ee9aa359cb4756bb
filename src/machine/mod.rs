//! The machine as programs see it: its global objects, its switches, and where each sub has got to.

mod config;
mod info;
mod position;
mod switches;

pub use position::Position;
pub use switches::Switches;

use crate::Vm;
use crate::types::{Compiler, ParrotInterpreter};
use pmc::prelude::*;
use pmc::types::{AddrRegistry, Hash};

/// An object that each machine has one of, made when it is first wanted.
#[derive(Clone, Copy)]
pub enum Global {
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
pub struct State {
    globals: [Cell<Pmc>; Global::Registered as usize + 1],
    /// How many `collectoff`s are in force.
    pub collect_blocks: Cell<u32>,
    /// Whether `needs_destroy` has run since the last `sweep`.
    pub wants_sweep: Cell<bool>,
    pub is_tracing: Cell<bool>,
    pub has_debugger: Cell<bool>,
}

impl Vm {
    #[inline]
    pub(crate) fn global(&self, which: Global) -> Res<Pmc> {
        let known = self.machine.globals[which as usize].get().non_null();
        known.map_or_else(|| self.create_global(which), Ok)
    }

    /// A global that is a Hash.
    #[inline]
    pub(crate) fn table(&self, which: Global) -> Res<Ref<Hash>> {
        self.global(which)?.expect(self)
    }

    #[cold]
    fn create_global(&self, which: Global) -> Res<Pmc> {
        let global = match which {
            Global::Interpreter => self.create::<ParrotInterpreter>().pmc(),
            Global::Compilers => {
                let compiler = |syntax| Compiler::of(self, syntax).pmc();
                self.hash_of([
                    ("PIR", compiler(pir::Syntax::Pir)),
                    ("PASM", compiler(pir::Syntax::Pasm)),
                ])
            }
            Global::Arguments => self.new_array::<Str>(&[])?.pmc(),
            Global::Config => config::describe_build(self),
            Global::LibPaths => crate::loader::default_lists(self)?,
            Global::Registered => self.create::<AddrRegistry>().pmc(),
            Global::Extensions | Global::Libraries | Global::LibraryNames | Global::Packfiles => {
                self.new_hash().pmc()
            }
        };
        self.heap.keep_forever(&global);
        self.machine.globals[which as usize].set(global);
        Ok(global)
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
