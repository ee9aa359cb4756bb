//! Finding, reading, compiling and saving programs and libraries.

mod libraries;
mod save;
mod search;

pub use save::write_atomically;
pub use search::{BUNDLED, SearchList, default_lists};

use crate::Vm;
use crate::code::Unit;
use pir::{Program, Source, Syntax};
use pmc::prelude::*;
use std::cell::OnceCell;
use std::io::{self, Read};
use std::path::Path;

/// The path of code that was compiled from a string.
pub const NO_FILE: &str = "(file unknown)";

const SOURCE_SUFFIXES: [&str; 2] = [".pir", ".pasm"];

type LoadHook = Box<dyn Fn(&Program)>;

#[derive(Default)]
pub struct Loader {
    /// Sees each program before any of it runs.
    pub on_load: OnceCell<LoadHook>,
}

/// The syntax that a file's name implies.
pub fn syntax_of(path: &str) -> Syntax {
    if path.ends_with(".pasm") { Syntax::Pasm } else { Syntax::Pir }
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("Cannot read '{}': {}", path.display(), crate::io::process::describe(error))
}

impl Vm {
    /// The contents of a file, or of standard input for `-`.
    pub(crate) fn read_source(&self, path: &Path) -> Res<Source> {
        let mut input = Vec::new();
        let bytes = match path == "-" {
            true => io::stdin().read_to_end(&mut input).map(|_| input),
            false => std::fs::read(path),
        };
        let failed = |error| self.error(ErrorKind::ExternalError, unreadable(path, &error));
        Ok(Source::new(path.display().to_string(), bytes.map_err(failed)?))
    }

    /// The program in a file of source or bytecode. Bytecode that another VM or version wrote
    /// gives way to the source beside it.
    pub(crate) fn read_program(&self, path: &Path) -> Res<Program> {
        let source = self.read_source(path)?;
        match self.program_in(&source)? {
            Ok(program) => Ok(program),
            Err(foreign) => {
                let mut beside = SOURCE_SUFFIXES.iter().map(|end| path.with_extension(&end[1..]));
                let other = beside.find(|other| other != path && other.is_file()).ok_or(foreign)?;
                self.program_in(&self.read_source(&other)?)?
            }
        }
    }

    /// The inner error is for bytecode that is foreign, and not just bad.
    pub(crate) fn program_in(&self, source: &Source) -> Res<Res<Program>> {
        if !pir::is_bytecode(&source.bytes) {
            return self.compile(source, syntax_of(&source.path)).map(Ok);
        }
        match Program::from_bytes(&source.bytes) {
            Ok(mut program) => {
                // Loading bytecode is not compiling it.
                program.subs.iter_mut().for_each(|sub| sub.flags.postcomp = false);
                Ok(Ok(program))
            }
            Err(error) => {
                let message = format!("Cannot load '{}': {error}", source.path);
                let thrown = self.error(ErrorKind::MalformedPackfile, message);
                if error.is_foreign() { Ok(Err(thrown)) } else { Err(thrown) }
            }
        }
    }

    pub(crate) fn compile(&self, source: &Source, syntax: Syntax) -> Res<Program> {
        pir::compile(source, syntax, &self.search_path(SearchList::Include)?)
            .map_err(|error| self.error(ErrorKind::SyntaxError, error.to_string()))
    }

    /// The source with its macros and includes expanded.
    pub(crate) fn preprocess(&self, source: &Source) -> Res<String> {
        pir::preprocess(source, syntax_of(&source.path), &self.search_path(SearchList::Include)?)
            .map_err(|error| self.error(ErrorKind::SyntaxError, error.to_string()))
    }

    /// Puts a program's subs in their namespaces. Neither its `:load` nor its `:init` subs run.
    pub(crate) fn install(&self, program: Program) -> Res<Ref<Unit>> {
        self.loader.on_load.get().inspect(|hook| hook(&program));
        self.load_program(program)
    }
}
