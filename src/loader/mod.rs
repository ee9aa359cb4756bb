//! Finding, reading, compiling and starting programs and libraries.

mod bundle;
pub mod extensions;
mod libraries;
mod search;
mod start;

pub use bundle::Bundle;
pub use search::{BUNDLED, SearchList, bundled_file, default_lists};

use crate::Vm;
use crate::code::Unit;
use crate::os::wait::Blocking;
use pir::{Program, Session, Source, Syntax};
use pmc::Override;
use pmc::prelude::*;
use std::cell::{OnceCell, RefCell};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The path of code that was compiled from a string.
pub const NO_FILE: &str = "(file unknown)";

const SOURCE_SUFFIXES: [&str; 2] = [".pir", ".pasm"];

type LoadHook = Box<dyn Fn(&Program)>;

#[derive(Default)]
pub struct Loader {
    /// Sees each program before any of it runs.
    pub on_load: OnceCell<LoadHook>,
    /// Holds the macros of the main file and of what `compreg` compiles. Libraries have their own.
    pub session: RefCell<Session>,
    /// Is called before each large file is compiled or decoded.
    pub on_large_program: Cell<Option<fn()>>,
    /// What a standalone executable carries.
    pub bundle: OnceCell<Bundle>,
    /// The paths that are not UTF-8, by the text that their sources show in their place.
    real_paths: RefCell<hashbrown::HashMap<String, PathBuf>>,
}

/// The syntax that a file's name implies.
pub fn syntax_of(path: &str) -> Syntax {
    let extension = Path::new(path).extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("pasm") { Syntax::Pasm } else { Syntax::Pir }
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("Cannot read '{}': {}", path.display(), crate::os::error::describe(error))
}

fn check_vtable_entry(name: &str) -> Result<(), String> {
    if Override::named(name).is_some() {
        return Ok(());
    }
    let hint = pir::suggestion(name, Override::all().map(Override::name));
    Err(format!("'{name}' is not a vtable, but was used with :vtable.{hint}"))
}

impl Loader {
    fn prepare_for(&self, code: &[u8]) {
        const LARGE: usize = 32 << 10;
        if code.len() > LARGE
            && let Some(prepare) = self.on_large_program.get()
        {
            prepare();
        }
    }

    fn source(&self, path: &Path, bytes: Vec<u8>) -> Source {
        let shown = path.display().to_string();
        if path.to_str().is_none() {
            self.real_paths.borrow_mut().insert(shown.clone(), path.into());
        }
        Source::new(shown, bytes)
    }

    /// The file that a source's path stands for.
    fn real_path(&self, shown: &str) -> PathBuf {
        self.real_paths.borrow().get(shown).cloned().unwrap_or_else(|| shown.into())
    }
}

impl Vm {
    /// The contents of a file, or of standard input for `-`.
    pub(crate) fn read_source(&self, path: &Path) -> Res<Source> {
        self.io.synchronize_files();
        let mut input = Vec::<u8>::new();
        let bytes = pmc::heap::fallibly(|| {
            if path == "-" {
                Blocking(io::stdin()).read_to_end(&mut input).map(|_| input)
            } else {
                std::fs::read(path)
            }
        });
        let failed =
            |error| self.system_error(ErrorKind::ExternalError, unreadable(path, &error), &error);
        Ok(self.loader.source(path, bytes.map_err(failed)?))
    }

    /// The program in a file of source or bytecode.
    pub(crate) fn read_program(&self, path: &Path) -> Res<Program> {
        self.program_of(&self.read_source(path)?, path)
    }

    /// The same, once the file has been read. Bytecode that this version cannot use gives way to
    /// the source beside it.
    pub(crate) fn program_of(&self, source: &Source, path: &Path) -> Res<Program> {
        let mut session = Session::default();
        let program = match self.program_with(source, &mut session)? {
            Ok(program) => Ok(program),
            Err(foreign) => {
                let mut beside = SOURCE_SUFFIXES.iter().map(|end| path.with_extension(&end[1..]));
                let other = beside.find(|other| other != path && other.is_file()).ok_or(foreign)?;
                self.program_with(&self.read_source(&other)?, &mut session)?
            }
        };
        self.loader.session.replace(session);
        program
    }

    /// The inner error is for bytecode that is foreign, and not just bad.
    pub(crate) fn program_in(&self, source: &Source) -> Res<Res<Program>> {
        self.program_with(source, &mut Session::default())
    }

    fn program_with(&self, source: &Source, session: &mut Session) -> Res<Res<Program>> {
        if !pir::is_bytecode(&source.bytes) {
            self.loader.prepare_for(&source.bytes);
            return self.compile(source, syntax_of(&source.path), session).map(Ok);
        }
        match self.decode(&source.bytes) {
            Ok(mut program) => {
                // Loading bytecode is not compiling it.
                program.subs.iter_mut().for_each(|sub| sub.flags.postcomp = false);
                Ok(Ok(program))
            }
            Err(error) => {
                let thrown = self.unloadable(&source.path, &error);
                if error.is_foreign() { Ok(Err(thrown)) } else { Err(thrown) }
            }
        }
    }

    pub(crate) fn decode(&self, bytecode: &[u8]) -> Result<Program, pir::LoadError> {
        self.loader.prepare_for(bytecode);
        Program::from_bytes_lazily(bytecode)
    }

    pub(crate) fn unloadable(&self, path: &str, error: &pir::LoadError) -> Throw {
        self.error(ErrorKind::MalformedPackfile, format!("Cannot load '{path}': {error}"))
    }

    pub(crate) fn compile(
        &self,
        source: &Source,
        syntax: Syntax,
        session: &mut Session,
    ) -> Res<Program> {
        // The program may have written an include.
        self.io.synchronize_files();
        session.check_library = Some(extensions::check_required);
        session.check_vtable_entry = Some(check_vtable_entry);
        session
            .compile(source, syntax, &self.search_path(SearchList::Include)?)
            .map_err(|error| self.error(ErrorKind::SyntaxError, error.to_string()))
    }

    /// The source with its macros and includes expanded.
    pub(crate) fn preprocess(&self, source: &Source) -> Res<String> {
        pir::preprocess(source, syntax_of(&source.path), &self.search_path(SearchList::Include)?)
            .map_err(|error| self.error(ErrorKind::SyntaxError, error.to_string()))
    }

    /// Puts a program's subs in their namespaces. Neither its `:load` nor its `:init` subs run.
    pub(crate) fn install(&self, program: Program) -> Res<Ref<Unit>> {
        if let Some(hook) = self.loader.on_load.get() {
            hook(&program);
        }
        for name in program.libraries.iter().filter_map(|id| program.strings.get(id.0 as usize)) {
            extensions::load(self, &name.to_string());
        }
        self.load_program(program)
    }
}
