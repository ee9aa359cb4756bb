//! Finding, reading, compiling and starting programs and libraries.

mod bundle;
mod cache;
pub mod extensions;
mod libraries;
mod parts;
mod search;
mod start;

pub use bundle::Bundle;
pub use cache::{Cache, DEFAULT_CACHE_SIZE};
pub use search::{BUNDLED, SearchList, bundled_file, default_lists};

use crate::Vm;
use crate::code::Unit;
use crate::os::wait::Blocking;
use pir::{Program, Session, Source, Syntax};
use pmc::Override;
use pmc::prelude::*;
use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

/// The path of code that was compiled from a string.
pub const NO_FILE: &str = "(file unknown)";

const SOURCE_SUFFIXES: [&str; 2] = [".pir", ".pasm"];

/// A smaller file is simply read, whatever it turns out to be.
const LARGE_FILE: u64 = 32 << 10;

type ReadFile<T> = fn(&Loader, &Path) -> io::Result<T>;
type ReadHook = Box<dyn Fn(&Path)>;
type LoadHook = Box<dyn Fn(&Program)>;

#[derive(Default)]
pub struct Loader {
    /// Sees each program before any of it runs.
    pub on_load: OnceCell<LoadHook>,
    /// Sees each path at which a file of code is sought, whether or not one is there.
    pub on_read: OnceCell<ReadHook>,
    /// Holds the macros of the main file and of what `compreg` compiles. Libraries have their own.
    pub session: RefCell<Session>,
    /// Whether what is compiled keeps the names of its variables.
    pub keeps_names: Cell<bool>,
    pub cache: OnceCell<Cache>,
    /// The command of a prefix that the main program is, if it is one.
    pub command: OnceCell<PathBuf>,
    /// What a standalone executable carries.
    pub bundle: OnceCell<Bundle>,
    /// The paths that are not UTF-8, by the text that their sources show in their place.
    real_paths: RefCell<hashbrown::HashMap<String, PathBuf>>,
}

/// A file of source or bytecode that has been read.
pub enum CodeFile {
    Bytes(Source),
    /// Parrot's bytecode that the cache has: its path and its program.
    Translated(String, Program),
}

impl CodeFile {
    pub fn path(&self) -> &str {
        match self {
            CodeFile::Bytes(source) => &source.path,
            CodeFile::Translated(path, _) => path,
        }
    }

    pub fn is_bytecode(&self) -> bool {
        !matches!(self, CodeFile::Bytes(source) if !pir::is_bytecode(&source.bytes))
    }
}

impl From<Source> for CodeFile {
    fn from(source: Source) -> CodeFile {
        CodeFile::Bytes(source)
    }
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
    /// The path as a source shows it.
    fn show(&self, path: &Path) -> String {
        let shown = path.display().to_string();
        if path.to_str().is_none() {
            self.real_paths.borrow_mut().insert(shown.clone(), path.into());
        }
        shown
    }

    fn note_read(&self, path: &Path) {
        if let Some(hook) = self.on_read.get() {
            hook(path);
        }
    }

    fn read(&self, path: &Path) -> io::Result<Source> {
        self.note_read(path);
        let bytes = pmc::heap::fallibly(|| std::fs::read(path))?;
        Ok(Source::new(self.show(path), bytes))
    }

    fn open(&self, path: &Path) -> io::Result<CodeFile> {
        self.note_read(path);
        let mut file = File::open(path)?;
        let status = file.metadata()?;
        if let Some(cache) = self.cache.get()
            && status.is_file()
            && status.len() > LARGE_FILE
        {
            if let Ok(Some(program)) = cache.translation_of(&file) {
                return Ok(CodeFile::Translated(self.show(path), program));
            }
            file.rewind()?;
        }
        let mut bytes = Vec::<u8>::new();
        pmc::heap::fallibly(|| file.read_to_end(&mut bytes))?;
        Ok(Source::new(self.show(path), bytes).into())
    }

    /// The file that a source's path stands for.
    fn real_path(&self, shown: &str) -> PathBuf {
        self.real_paths.borrow().get(shown).cloned().unwrap_or_else(|| shown.into())
    }
}

impl Vm {
    /// The contents of a file, or of standard input for `-`.
    pub(crate) fn read_source(&self, path: &Path) -> Res<Source> {
        self.read_with(path, Loader::read)
    }

    /// The same for a file that is to be compiled or loaded.
    pub(crate) fn read_code(&self, path: &Path) -> Res<CodeFile> {
        self.read_with(path, Loader::open)
    }

    fn read_with<T: From<Source>>(&self, path: &Path, read: ReadFile<T>) -> Res<T> {
        self.io.synchronize_files();
        let contents = if path == "-" {
            let mut input = Vec::<u8>::new();
            let done = pmc::heap::fallibly(|| Blocking(io::stdin()).read_to_end(&mut input));
            done.map(|_| Source::new("-", input).into())
        } else {
            read(&self.loader, path)
        };
        contents.map_err(|error| {
            self.system_error(ErrorKind::ExternalError, unreadable(path, &error), &error)
        })
    }

    /// The program in a file of source or bytecode.
    pub(crate) fn read_program(&self, path: &Path) -> Res<Program> {
        self.program_of(self.read_code(path)?, path)
    }

    /// The same, once the file has been read. Bytecode that this version cannot use gives way to
    /// the source beside it.
    pub(crate) fn program_of(&self, file: CodeFile, path: &Path) -> Res<Program> {
        let mut session = Session::default();
        let program = match self.program_with(file, &mut session)? {
            Ok(program) => Ok(program),
            Err(foreign) => {
                let mut beside = SOURCE_SUFFIXES.iter().map(|end| path.with_extension(&end[1..]));
                let other = beside.find(|other| other != path && other.is_file()).ok_or(foreign)?;
                self.program_with(self.read_code(&other)?, &mut session)?
            }
        };
        self.loader.session.replace(session);
        program
    }

    /// The inner error is for bytecode that is foreign, and not just bad.
    pub(crate) fn program_in(&self, file: impl Into<CodeFile>) -> Res<Res<Program>> {
        self.program_with(file.into(), &mut Session::default())
    }

    /// `session` has compiled nothing yet.
    fn program_with(&self, file: CodeFile, session: &mut Session) -> Res<Res<Program>> {
        let source = match file {
            CodeFile::Bytes(source) => source,
            CodeFile::Translated(_, program) => return Ok(Ok(program)),
        };
        if !pir::is_bytecode(&source.bytes) {
            return self.compile_first(&source, syntax_of(&source.path), session).map(Ok);
        }
        let decoded = match self.cache_for(&source) {
            Some(cache) if pir::is_parrot_bytecode(&source.bytes) => cache.translate(&source.bytes),
            _ => Program::from_bytes_lazily(source.bytes),
        };
        match decoded {
            Ok(mut program) => {
                // Loading bytecode is not compiling it.
                if program.entry_points().any(|(_, sub)| sub.flags.postcomp) {
                    program.subs.iter_mut().for_each(|sub| sub.flags.postcomp = false);
                }
                Ok(Ok(program))
            }
            Err(error) => {
                let thrown = self.unloadable(&source.path, &error);
                if error.is_foreign() { Ok(Err(thrown)) } else { Err(thrown) }
            }
        }
    }

    /// What a program makes up as it runs is seldom seen again.
    fn cache_for(&self, source: &Source) -> Option<&Cache> {
        self.loader.cache.get().filter(|_| source.path != NO_FILE)
    }

    pub(crate) fn unloadable(&self, path: &str, error: &pir::LoadError) -> Throw {
        self.error(ErrorKind::MalformedPackfile, format!("Cannot load '{path}': {error}"))
    }

    /// Compiles in a session that has compiled nothing yet, so that the cache can stand in.
    pub(crate) fn compile_first(
        &self,
        source: &Source,
        syntax: Syntax,
        session: &mut Session,
    ) -> Res<Program> {
        self.compile_with(self.cache_for(source), source, syntax, session)
    }

    pub(crate) fn compile(
        &self,
        source: &Source,
        syntax: Syntax,
        session: &mut Session,
    ) -> Res<Program> {
        self.compile_with(None, source, syntax, session)
    }

    fn compile_with(
        &self,
        cache: Option<&Cache>,
        source: &Source,
        syntax: Syntax,
        session: &mut Session,
    ) -> Res<Program> {
        // The program may have written an include.
        self.io.synchronize_files();
        session.keeps_names = self.loader.keeps_names.get();
        session.check_library = Some(extensions::check_required);
        session.check_vtable_entry = Some(check_vtable_entry);
        let includes = &search::LazyIncludes::new(self);
        let compiled = match cache {
            Some(cache) => cache.compile(session, source, syntax, includes),
            None => session.compile(source, syntax, includes),
        };
        includes.check()?;
        compiled.map_err(|error| self.error(ErrorKind::SyntaxError, error.to_string()))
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
        for &name in &program.libraries {
            let name = String::from_utf8_lossy(program.text(name).bytes);
            if extensions::load(self, &name).is_none() && extensions::check_required(&name).is_err()
            {
                self.executor.require_shared_object(self, &name)?;
            }
        }
        self.load_program(program)
    }
}
