//! Finding, reading and compiling programs and libraries.

use crate::{Vm, bundled};
use pir::{Program, Source, Syntax};
use pmc::prelude::*;
use std::cell::RefCell;
use std::path::Path;

/// What the paths of bundled files start with.
const BUNDLED: &str = "corella:";

#[derive(Default)]
pub struct Loader {
    pub include_paths: RefCell<Vec<String>>,
    pub library_paths: RefCell<Vec<String>>,
    loaded: RefCell<hashbrown::HashSet<String>>,
}

fn search(
    name: &str,
    folders: &[String],
    bundled: fn(&str) -> Option<&'static str>,
) -> Option<Source> {
    let mut paths = [Path::new(name).to_owned()]
        .into_iter()
        .chain(folders.iter().map(|dir| Path::new(dir).join(name)));
    let read = |path: std::path::PathBuf| {
        Some(Source { bytes: std::fs::read(&path).ok()?.into(), path: path.display().to_string() })
    };
    let built_in = || {
        Some(Source { path: format!("{BUNDLED}{name}"), bytes: bundled(name)?.as_bytes().into() })
    };
    paths.find_map(read).or_else(built_in)
}

impl pir::Includes for Loader {
    fn find(&self, name: &str, _including_path: &str) -> Result<Source, String> {
        search(name, &self.include_paths.borrow(), bundled::include)
            .ok_or_else(|| format!("No such file or directory: '{name}'"))
    }
}

impl Vm {
    /// The program in a file, or on standard input for `-`.
    pub(crate) fn read_program(&self, path: &str) -> Res<Program> {
        let bytes = match path {
            "-" => std::io::Read::bytes(std::io::stdin().lock()).collect(),
            _ => std::fs::read(path),
        };
        let bytes = bytes
            .map_err(|error| self.error(ErrorKind::ExternalError, format!("{path}: {error}")))?;
        self.compile(&Source { path: path.into(), bytes: bytes.into() })
    }

    fn compile(&self, source: &Source) -> Res<Program> {
        let syntax = if source.path.ends_with(".pasm") { Syntax::Pasm } else { Syntax::Pir };
        pir::compile(source, syntax, &self.loader)
            .map_err(|error| self.error(ErrorKind::SyntaxError, error.to_string()))
    }

    /// Loads a library and runs its `:load` subs, unless that was done before.
    pub(crate) fn load_library(&self, name: &str) -> Res<()> {
        let stem = [".pbc", ".pir", ".pasm"]
            .iter()
            .find_map(|suffix| name.strip_suffix(suffix))
            .unwrap_or(name);
        if self.loader.loaded.borrow().contains(stem) {
            return Ok(());
        }
        let find = |suffix| {
            search(
                &format!("{stem}{suffix}"),
                &self.loader.library_paths.borrow(),
                bundled::library,
            )
        };
        let source = [".pir", ".pasm"].into_iter().find_map(find).ok_or_else(|| {
            self.error(
                ErrorKind::LibraryError,
                format!("\"load_bytecode\" couldn't find file '{name}'"),
            )
        })?;
        let program = self.compile(&source)?;
        self.loader.loaded.borrow_mut().insert(stem.into());
        self.load_program(program)?.run_tagged(self, "load")
    }
}
