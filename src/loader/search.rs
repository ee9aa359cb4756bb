//! Where files are looked for.
//!
//! Each list starts with the user's folders, so a library of theirs takes the place of a bundled
//! one of the same name. Those of a prefix come next, then the bundled files, and then the current
//! folder.

use super::{Loader, ReadFile};
use crate::vm::installation::chosen_runtime;
use crate::vm::io::system_calls::{from_os_str, to_os_string};
use crate::vm::{Capabilities, Singleton};
use crate::{Vm, bundled};
use pir::Source;
use pmc::prelude::*;
use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

/// The folder that stands for the bundled files, and so what their paths start with.
pub const BUNDLED: &str = "corella:";

/// One of the interpreter's `lib_paths` lists, numbered as in `libpaths.pasm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchList {
    Include = 0,
    Library = 1,
    SharedObject = 2,
    Language = 3,
}

/// A snapshot of one list.
pub struct SearchPath<'a> {
    loader: &'a Loader,
    capabilities: &'a Capabilities,
    list: SearchList,
    folders: Vec<OsString>,
}

/// Programs search the lists too, by putting a file's name straight after each entry.
fn as_prefix(vm: &Vm, folder: &Path) -> Str {
    from_os_str(vm, folder.join(""))
}

/// The text of the bundled file at a path such as `corella:stdio.pasm`.
pub fn bundled_file(path: &str) -> Option<&'static str> {
    let name = path.strip_prefix(BUNDLED)?;
    bundled::include(name).or_else(|| bundled::library(name))
}

/// The `lib_paths` array as a program first finds it.
pub fn default_lists(vm: &Vm) -> Res<Pmc> {
    let installation = vm.installation();
    // It may be Parrot's source tree, whose files programs name from its top.
    let tree = chosen_runtime().filter(|folder| *folder != installation.prefix);
    let list = |variable, installed| {
        let value = std::env::var_os(variable).unwrap_or_default();
        let folders = std::env::split_paths(&value).filter(|folder| *folder != *"");
        let installed = installation.has_libraries.then(|| installation.runtime().join(installed));
        let folders = folders.chain(installed).map(|folder| as_prefix(vm, &folder));
        let tree = tree.iter().map(|folder| as_prefix(vm, folder));
        let folders: Rooted<Str> =
            folders.chain([vm.str(BUNDLED), vm.str("./")]).chain(tree).collect();
        vm.new_array(&folders).map(Ref::pmc)
    };
    let shared = std::env::var_os("PARROT_DYNEXT").unwrap_or_default();
    let shared = std::env::split_paths(&shared).filter(|folder| *folder != *"");
    let installed = installation.has_libraries.then(|| installation.runtime().join("dynext"));
    let shared = shared.chain(["dynext".into()]).chain(installed);
    let shared: Rooted<Str> = shared.map(|folder| as_prefix(vm, &folder)).collect();
    let shared = vm.new_array(&shared)?.pmc();
    let suffixes = vm.new_array(&[vm.str(std::env::consts::DLL_SUFFIX)])?.pmc();
    let includes = list("PARROT_INCLUDE", "include")?;
    let libraries = list("PARROT_LIBRARY", "library")?;
    let languages = list("PARROT_LIBRARY", "languages")?;
    vm.new_array(&[includes, libraries, shared, languages, suffixes]).map(Ref::pmc)
}

impl Vm {
    fn search_list(&self, list: SearchList) -> Res<Pmc> {
        let lists = self.singleton(Singleton::LibPaths)?;
        lists.get_keyed(self, Value::Int(list as i64), Kind::Pmc)?.to_pmc(self)
    }

    /// Makes `folder` the first place to look.
    pub(crate) fn search_first(&self, list: SearchList, folder: &Path) -> Res<()> {
        self.search_list(list)?.unshift(self, as_prefix(self, folder).into())
    }

    pub(super) fn search_path(&self, list: SearchList) -> Res<SearchPath<'_>> {
        let array = self.search_list(list)?;
        let folder = |index: i64| array.get_keyed(self, index.into(), Kind::Str)?.to_str(self);
        let folders = (0..array.elements(self)?).map(|index| folder(index).map(to_os_string));
        Ok(SearchPath {
            loader: &self.loader,
            capabilities: &self.capabilities,
            list,
            folders: folders.collect::<Res<_>>()?,
        })
    }
}

impl SearchPath<'_> {
    /// The folders to try for `name`. One that starts with `/`, `./` or `../` is not searched for.
    fn folders_for(&self, name: &str) -> Vec<&OsStr> {
        if ["/", "./", "../"].iter().any(|start| name.starts_with(start)) {
            vec!["".as_ref()]
        } else {
            self.folders.iter().map(OsString::as_os_str).collect()
        }
    }

    /// Each folder with the name to try in it. A file that is named by its place in Parrot's source
    /// tree is then tried by its plain name.
    pub fn places_for<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a OsStr, &'a str)> {
        let in_tree = name.strip_prefix("runtime/parrot/").and_then(|rest| rest.split_once('/'));
        let names = [name].into_iter().chain(in_tree.map(|(_, plain)| plain));
        names.flat_map(|name| self.folders_for(name).into_iter().map(move |folder| (folder, name)))
    }

    /// `None` if the folder has no file of this name. The error names the file.
    pub fn read<T: From<Source>>(
        &self,
        folder: &OsStr,
        name: &str,
        read: ReadFile<T>,
    ) -> Result<Option<T>, String> {
        if folder == BUNDLED {
            let text = match self.list {
                SearchList::Include => bundled::include(name),
                SearchList::Library | SearchList::Language => bundled::library(name),
                SearchList::SharedObject => None,
            };
            let path = format!("{BUNDLED}{name}");
            return Ok(text.map(|text| Source { path, bytes: text.as_bytes().into() }.into()));
        }
        let path = Path::new(if folder == "./" { "".as_ref() } else { folder }).join(name);
        if !self.capabilities.may_load(&path) {
            return Ok(None);
        }
        match read(self.loader, &path) {
            Ok(contents) => Ok(Some(contents)),
            Err(error) if error.kind() != io::ErrorKind::PermissionDenied && !path.is_file() => {
                Ok(None)
            }
            Err(error) => Err(super::unreadable(&path, &error)),
        }
    }

    /// The lines that follow a "not found" message.
    pub fn places_searched(&self, name: &str) -> String {
        let describe = |folder: &OsStr| match folder.to_str() {
            Some("") => String::new(),
            Some(BUNDLED) => "\n  searched the files bundled with Corella".into(),
            _ => format!("\n  searched {}", folder.display()),
        };
        self.folders_for(name).into_iter().map(describe).collect()
    }
}

/// The search path for includes, which is not worked out for a source that has none.
pub struct LazyIncludes<'a> {
    vm: &'a Vm,
    path: OnceCell<Res<SearchPath<'a>>>,
}

impl LazyIncludes<'_> {
    pub fn new(vm: &Vm) -> LazyIncludes<'_> {
        LazyIncludes { vm, path: OnceCell::new() }
    }

    /// Passes on what reading the path has thrown.
    pub fn check(&self) -> Res<()> {
        if let Some(&Err(thrown)) = self.path.get() { Err(thrown) } else { Ok(()) }
    }
}

impl pir::Includes for LazyIncludes<'_> {
    fn find(&self, name: &str, including_path: &str) -> Result<Source, String> {
        let path = self.path.get_or_init(|| self.vm.search_path(SearchList::Include));
        path.as_ref().map_err(|_| String::new())?.find(name, including_path)
    }

    fn has_shared_object(&self, name: &str) -> bool {
        self.vm.executor.has_shared_object(self.vm, name)
    }
}

impl pir::Includes for SearchPath<'_> {
    /// The including file's own folder is the last resort.
    fn find(&self, name: &str, including_path: &str) -> Result<Source, String> {
        let including = self.loader.real_path(including_path);
        let beside = including.parent().map(|folder| (folder.as_os_str(), name));
        for (folder, name) in self.places_for(name).chain(beside) {
            if let Some(source) = self.read(folder, name, Loader::read)? {
                return Ok(source);
            }
        }
        Err(format!("No such file or directory '{name}'{}", self.places_searched(name)))
    }
}
