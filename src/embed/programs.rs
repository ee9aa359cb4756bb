//! Compiling, loading and running.

use super::{Engine, Entered, Error, Result};
use crate::loader::{Cache, DEFAULT_CACHE_SIZE, NO_FILE, SearchList};
use crate::os::save;
use pir::{Program, Source};
use std::ffi::OsStr;
use std::path::Path;

/// Verifies a program and writes its bytecode. A failure leaves an old file as it was.
pub fn save_program(program: &Program, path: impl AsRef<Path>) -> Result<()> {
    program.verify()?;
    save::write(path.as_ref(), &program.to_bytes()).map_err(Error::new)
}

impl Engine {
    /// Keeps what is compiled from now on in this folder, and uses what is there. Without this call
    /// an engine has no compile cache. Only the first call counts.
    pub fn use_compile_cache(&self, folder: impl AsRef<Path>) {
        if let Some(cache) = Cache::new(folder.as_ref().into(), DEFAULT_CACHE_SIZE) {
            self.0.vm.loader.cache.get_or_init(|| cache);
        }
    }

    /// Compiles source, or opens bytecode. Nothing runs. A `name` that ends in `.pasm` means PASM.
    pub fn compile(&self, name: &str, contents: impl Into<Vec<u8>>) -> Result<Program> {
        self.enter(|Entered(vm)| Ok(vm.program_in(Source::new(name, contents))??))
    }

    pub fn compile_file(&self, path: impl AsRef<Path>) -> Result<Program> {
        self.enter(|Entered(vm)| Ok(vm.read_program(path.as_ref())?))
    }

    /// Runs a program's `:immediate` and `:postcomp` subs, as `corella -o` does before it writes.
    /// What comes back holds their results, and does not run them again.
    ///
    /// A program that has such subs stays loaded in this engine, though its `:load` subs do not run.
    pub fn run_immediates(&self, program: Program) -> Result<Program> {
        program.verify()?;
        self.enter(|Entered(vm)| Ok(vm.finish_compiling(program)?))
    }

    /// Puts a program's subs in their namespaces and runs its `:load` subs, as for a library.
    pub fn load(&self, program: Program) -> Result<()> {
        program.verify()?;
        self.load_unedited(program)
    }

    fn load_unedited(&self, program: Program) -> Result<()> {
        self.enter(|Entered(vm)| Ok(vm.install(program)?.run_tagged(vm, "load")?))
    }

    /// Compiles and loads PIR.
    pub fn load_source(&self, source: &str) -> Result<()> {
        self.load_unedited(self.compile(NO_FILE, source)?)
    }

    /// Loads a file of source or bytecode.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<()> {
        self.load_unedited(self.compile_file(path)?)
    }

    /// Searches for a library and loads it once, as `load_bytecode` does.
    pub fn load_library(&self, name: &str) -> Result<()> {
        self.enter(|Entered(vm)| Ok(vm.load_library(vm.str(name))?))
    }

    /// Runs a program as the command does: its `:init` subs and then its main sub.
    ///
    /// By custom the first argument is the program's name. `exit`, even `exit 0`, is an
    /// [`Error::Exit`].
    pub fn run(&self, program: Program, arguments: &[impl AsRef<OsStr>]) -> Result<()> {
        program.verify()?;
        let outcome = self.enter(|Entered(vm)| Ok(vm.run_program(program, arguments)?));
        match (outcome, self.flush()) {
            (Ok(()) | Err(Error::Exit(0)), Err(unwritten)) => Err(unwritten),
            (outcome, _) => outcome,
        }
    }

    /// Compiles and runs PIR.
    pub fn run_source(&self, source: &str) -> Result<()> {
        self.run(self.compile(NO_FILE, source)?, &[NO_FILE])
    }

    /// Makes `folder` the first place where includes, libraries and languages are looked for.
    pub fn search_first(&self, folder: &str) -> Result<()> {
        let lists = [SearchList::Include, SearchList::Library, SearchList::Language];
        self.enter(|Entered(vm)| {
            vm.capabilities.add_code_folder(folder.as_ref());
            Ok(lists.iter().try_for_each(|&at| vm.search_first(at, folder.as_ref()))?)
        })
    }
}
