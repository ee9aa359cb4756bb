//! Source text to [`Program`], in four steps:
//!
//! 1. [`reader`] turns a file's bytes into lines, with no comments, POD or heredocs.
//! 2. [`macros`] expands macros and includes.
//! 3. [`syntax`] parses each line with the grammar in `pir.pest`, unless [`known_lines`] has that
//!    very line or [`line_cache`] has seen its like.
//! 4. [`lower`] resolves names and picks ops.

mod error;
mod known_lines;
mod line_cache;
mod literal;
mod lower;
mod macros;
mod reader;
mod syntax;

pub use error::{CompileError, Diagnostic, suggestion};
pub use literal::integer_list;
pub use literal::unescape_string;
pub use reader::is_utf16;

use crate::{Program, SubId};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Pir,
    Pasm,
}

/// A file to compile or to include.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: String,
    pub bytes: Cow<'static, [u8]>,
}

impl Source {
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        Source { path: path.into(), bytes: Cow::Owned(bytes.into()) }
    }
}

/// Finds the files that `.include` names.
pub trait Includes {
    /// The error is the message to show.
    fn find(&self, name: &str, including_path: &str) -> Result<Source, String>;

    /// Whether a `.loadlib` that [`Session::check_library`] refuses names a shared object.
    fn has_shared_object(&self, _name: &str) -> bool {
        false
    }
}

/// Refuses every `.include`.
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn find(&self, name: &str, _: &str) -> Result<Source, String> {
        Err(format!("No such file or directory '{name}'"))
    }
}

/// What a source shares with the program that compiles it.
#[derive(Default)]
pub struct Session {
    /// A source sees the macros of those compiled before it.
    macros: macros::Macros,
    /// The name and subid of the running sub, which an `:outer` may name.
    pub running_sub: Vec<String>,
    /// The subs of the latest source whose `:outer` is the running sub.
    pub nested: Vec<SubId>,
    /// Whether to fill [`Program::variables`], for a debugger.
    pub keeps_names: bool,
    /// Refuses the name of a `.loadlib` that the machine lacks. The error is the message to show.
    pub check_library: Option<NameCheck>,
    /// The same for the name of a `:vtable` entry.
    pub check_vtable_entry: Option<NameCheck>,
}

type NameCheck = fn(&str) -> Result<(), String>;

impl Session {
    /// The macros that have been defined, in a form that only this build can read.
    pub fn save_macros(&self) -> Vec<u8> {
        self.macros.to_bytes()
    }

    /// Replaces the macros with those that were saved.
    pub fn restore_macros(&mut self, saved: Vec<u8>) {
        self.macros = macros::Macros::from_bytes(saved);
    }

    /// Like [`compile`], within this session.
    pub fn compile(
        &mut self,
        source: &Source,
        syntax: Syntax,
        includes: &dyn Includes,
    ) -> Result<Program, CompileError> {
        self.nested.clear();
        let expansion = macros::expand(source, includes, &mut self.macros)?;
        lower::lower(&expansion, syntax, includes, self)
    }
}

/// Compiles a file, and reports as many of its errors as it can.
pub fn compile(
    source: &Source,
    syntax: Syntax,
    includes: &dyn Includes,
) -> Result<Program, CompileError> {
    Session::default().compile(source, syntax, includes)
}

/// Gives a file's statements, with macros, includes and heredocs expanded.
///
/// The macro layer is the same in both syntaxes.
pub fn preprocess(
    source: &Source,
    _syntax: Syntax,
    includes: &dyn Includes,
) -> Result<String, CompileError> {
    Ok(macros::expand(source, includes, &mut Default::default())?.text)
}
