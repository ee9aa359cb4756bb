//! Libraries and languages, each of which is loaded once.

use super::{Loader, SOURCE_SUFFIXES, SearchList};
use crate::Vm;
use crate::os::error::no_such_file;
use crate::types::PackfileView;
use crate::vm::Singleton;
use pir::Program;
use pmc::prelude::*;
use std::path::Path;

/// In the order that they are tried, after the name as it was given.
const SUFFIXES: [&str; 3] = [".pbc", SOURCE_SUFFIXES[0], SOURCE_SUFFIXES[1]];

pub(super) fn stem(name: &str) -> &str {
    SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

pub(super) fn language_file(name: &str) -> String {
    format!("{name}/{name}.pbc")
}

enum Found {
    Loaded(Ref<PackfileView>),
    /// With its path.
    New(String, Program),
}

impl Vm {
    /// Loads a library and runs its `:load` subs, unless that was done before.
    #[inline]
    pub(crate) fn load_library(&self, name: Str) -> Res<()> {
        let is_known = !name.is_null() && self.table(Singleton::LibraryNames)?.get(name).is_some();
        if is_known { Ok(()) } else { self.load_new_library(name) }
    }

    #[cold]
    fn load_new_library(&self, name: Str) -> Res<()> {
        let text = self.library_name(name, "load_bytecode")?;
        let missing = format!("\"load_bytecode\" couldn't find file '{text}'");
        self.load_once(&text, SearchList::Library, &missing)?;
        self.table(Singleton::LibraryNames)?.insert(self, name, Pmc::NULL);
        Ok(())
    }

    /// Loads `NAME/NAME.pbc`, and searches the `include` and `library` folders beside it from then on.
    pub(crate) fn load_language(&self, name: Str) -> Res<()> {
        let name = self.library_name(name, "load_language")?;
        let missing =
            format!("\"load_language\" couldn't find a compiler module for the language '{name}'");
        self.load_once(&language_file(&name), SearchList::Language, &missing)
    }

    fn search_beside_language(&self, path: &str) -> Res<()> {
        [(SearchList::Include, "include"), (SearchList::Library, "library")]
            .map(|(list, folder)| (list, self.loader.real_path(path).with_file_name(folder)))
            .iter()
            .filter(|(_, folder)| folder.is_dir())
            .try_for_each(|(list, folder)| self.search_first(*list, folder))
    }

    /// The library's subs, loaded once, with none of them run.
    pub(crate) fn view_library(&self, name: Str) -> Res<Ref<PackfileView>> {
        let name = self.library_name(name, "load_bytecode")?;
        let missing = format!("Cannot find library {name}");
        self.open_library(&name, SearchList::Library, &missing)
    }

    fn library_name(&self, name: Str, op: &str) -> Res<String> {
        if name.is_empty() {
            Err(self.error(ErrorKind::LibraryError, format!("\"{op}\" no file name")))
        } else {
            Ok(name.to_string())
        }
    }

    fn load_once(&self, name: &str, list: SearchList, missing: &str) -> Res<()> {
        let key = self.str(stem(name));
        if self.table(Singleton::Libraries)?.get(key).is_some() {
            return Ok(());
        }
        let view = self.open_library(name, list, missing)?;
        self.table(Singleton::Libraries)?.insert(self, key, self.new_string(view.path.get()));
        view.unit().map_or(Ok(()), |unit| unit.run_tagged(self, "load"))
    }

    fn open_library(&self, name: &str, list: SearchList, missing: &str) -> Res<Ref<PackfileView>> {
        match self.find(name, list)? {
            Some(Found::Loaded(view)) => Ok(view),
            Some(Found::New(path, program)) => {
                let path = self.str(&path);
                let view = PackfileView::of(self, self.install(program)?, path);
                self.table(Singleton::Packfiles)?.insert(self, path, view.pmc());
                Ok(view)
            }
            None => Err(self.missing_library(name, list, missing)?),
        }
    }

    /// The path and the program of a library that has not been loaded.
    pub(super) fn find_library(
        &self,
        name: &str,
        list: SearchList,
    ) -> Res<Option<(String, Program)>> {
        Ok(match self.find(name, list)? {
            Some(Found::New(path, program)) => Some((path, program)),
            _ => None,
        })
    }

    fn loaded_from(&self, path: &str) -> Res<Option<Found>> {
        let view = self.table(Singleton::Packfiles)?.get(self.str(path));
        Ok(view.and_then(Pmc::cast).map(Found::Loaded))
    }

    fn find(&self, name: &str, list: SearchList) -> Res<Option<Found>> {
        let Some(library) = self.loader.bundle.get().and_then(|it| it.library(name)) else {
            return self.find_file(name, list);
        };
        let path = library.path();
        if let Some(loaded) = self.loaded_from(&path)? {
            return Ok(Some(loaded));
        }
        let program = Program::from_bytes_lazily(&library.bytecode);
        let program = program.map_err(|it| self.unloadable(&path, &it))?;
        Ok(Some(Found::New(path, program)))
    }

    fn find_file(&self, name: &str, list: SearchList) -> Res<Option<Found>> {
        let search = self.search_path(list)?;
        self.io.synchronize_files();
        let mut foreign = None;
        for (folder, name) in search.places_for(name) {
            let others = SUFFIXES.map(|suffix| format!("{}{suffix}", stem(name)));
            let others = others.iter().map(String::as_str).filter(|file| *file != name);
            for file in [name].into_iter().chain(others) {
                let found = search.read(folder, file, Loader::open);
                let found =
                    found.map_err(|message| self.error(ErrorKind::LibraryError, message))?;
                let Some(file) = found else { continue };
                let path = file.path().to_owned();
                if let Some(loaded) = self.loaded_from(&path)? {
                    return Ok(Some(loaded));
                }
                if list == SearchList::Language && foreign.is_none() {
                    self.search_beside_language(&path)?;
                }
                match self.program_in(file)? {
                    Ok(program) => return Ok(Some(Found::New(path, program))),
                    Err(thrown) => foreign = foreign.or(Some(thrown)),
                }
            }
        }
        foreign.map_or(Ok(None), Err)
    }

    /// The error for a library that was not found. Its message starts with `missing`.
    pub(super) fn missing_library(
        &self,
        name: &str,
        list: SearchList,
        missing: &str,
    ) -> Res<Throw> {
        let message = if self.capabilities.may_load(name.as_ref()) && Path::new(name).is_dir() {
            format!("{missing}: '{name}' is a directory")
        } else {
            format!("{missing}{}", self.search_path(list)?.places_searched(name))
        };
        Ok(self.system_error(ErrorKind::LibraryError, message, &no_such_file()))
    }
}
