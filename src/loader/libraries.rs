//! Libraries and languages, each of which is loaded once.

use super::search::SearchPath;
use super::{SOURCE_SUFFIXES, SearchList};
use crate::Vm;
use crate::os::error::no_such_file;
use crate::types::PackfileView;
use crate::vm::Singleton;
use pmc::prelude::*;
use std::path::Path;

/// In the order that they are tried, after the name as it was given.
const SUFFIXES: [&str; 3] = [".pbc", SOURCE_SUFFIXES[0], SOURCE_SUFFIXES[1]];

fn stem(name: &str) -> &str {
    SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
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
        self.load_once(&text, SearchList::Library, &missing, |_| Ok(()))?;
        self.table(Singleton::LibraryNames)?.insert(self, name, Pmc::NULL);
        Ok(())
    }

    /// Loads `NAME/NAME.pbc`, and searches the `include` and `library` folders beside it from then on.
    pub(crate) fn load_language(&self, name: Str) -> Res<()> {
        let name = self.library_name(name, "load_language")?;
        let missing =
            format!("\"load_language\" couldn't find a compiler module for the language '{name}'");
        self.load_once(&format!("{name}/{name}.pbc"), SearchList::Language, &missing, |path| {
            [(SearchList::Include, "include"), (SearchList::Library, "library")]
                .map(|(list, folder)| (list, self.loader.real_path(path).with_file_name(folder)))
                .iter()
                .filter(|(_, folder)| folder.is_dir())
                .try_for_each(|(list, folder)| self.search_first(*list, folder))
        })
    }

    /// The library's subs, loaded once, with none of them run.
    pub(crate) fn view_library(&self, name: Str) -> Res<Ref<PackfileView>> {
        let name = self.library_name(name, "load_bytecode")?;
        let missing = format!("Cannot find library {name}");
        self.open_library(&name, &self.search_path(SearchList::Library)?, &missing, |_| Ok(()))
    }

    fn library_name(&self, name: Str, op: &str) -> Res<String> {
        if name.is_empty() {
            Err(self.error(ErrorKind::LibraryError, format!("\"{op}\" no file name")))
        } else {
            Ok(name.to_string())
        }
    }

    fn load_once(
        &self,
        name: &str,
        list: SearchList,
        missing: &str,
        prepare: impl FnOnce(&str) -> Res<()>,
    ) -> Res<()> {
        let key = self.str(stem(name));
        if self.table(Singleton::Libraries)?.get(key).is_some() {
            return Ok(());
        }
        let view = self.open_library(name, &self.search_path(list)?, missing, prepare)?;
        self.table(Singleton::Libraries)?.insert(self, key, self.new_string(view.path.get()));
        view.unit().map_or(Ok(()), |unit| unit.run_tagged(self, "load"))
    }

    /// `prepare` gets the path of the file before it is compiled.
    fn open_library(
        &self,
        name: &str,
        search: &SearchPath,
        missing: &str,
        prepare: impl FnOnce(&str) -> Res<()>,
    ) -> Res<Ref<PackfileView>> {
        let others = SUFFIXES.map(|suffix| format!("{}{suffix}", stem(name)));
        let files: Vec<&str> = [name]
            .into_iter()
            .chain(others.iter().map(String::as_str).filter(|file| *file != name))
            .collect();
        self.io.synchronize_files();
        let (mut prepare, mut foreign) = (Some(prepare), None);
        for folder in search.folders_for(name) {
            for file in &files {
                let found = search.read(folder, file);
                let found =
                    found.map_err(|message| self.error(ErrorKind::LibraryError, message))?;
                let Some(source) = found else { continue };
                let path = self.str(&source.path);
                if let Some(view) = self.table(Singleton::Packfiles)?.get(path).and_then(Pmc::cast)
                {
                    return Ok(view);
                }
                prepare.take().map_or(Ok(()), |prepare| prepare(&source.path))?;
                match self.program_in(&source)? {
                    Ok(program) => {
                        let view = PackfileView::of(self, self.install(program)?, path);
                        self.table(Singleton::Packfiles)?.insert(self, path, view.pmc());
                        return Ok(view);
                    }
                    Err(thrown) => foreign = foreign.or(Some(thrown)),
                }
            }
        }
        let message = if Path::new(name).is_dir() {
            format!("{missing}: '{name}' is a directory")
        } else {
            format!("{missing}{}", search.places_searched(name))
        };
        let missing = || self.system_error(ErrorKind::LibraryError, message, &no_such_file());
        Err(foreign.unwrap_or_else(missing))
    }
}
