//! Shared objects, and the symbols in them.

use super::memory::Span;
use super::signature::Signature;
use super::structs::UnManagedStruct;
use super::{Nci, State, abi, parrot_api};
use crate::Vm;
use crate::os::c_library::{self, SharedObject};
use crate::types::ParrotLibrary;
use crate::vm::io::system_calls::{from_os_str, to_os_string};
use crate::vm::{Capability, Singleton};
use pmc::prelude::*;
use pmc::types::Undef;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// From `libpaths.pasm`.
const FOLDERS: i64 = crate::loader::SearchList::SharedObject as i64;
const SUFFIXES: i64 = 4;
/// From `dlopenflags.pasm`.
const GLOBAL: i64 = 1;

/// What stands for a library or a symbol that was not found. Programs test for an Undef, so it is
/// one, but using it says what is missing.
#[pmc_type(name = "(Missing)")]
pub struct Missing {
    base: Undef,
    #[attribute(private)]
    reason: Field<Str>,
}

#[pmc_impl]
impl Missing {
    fn because(vm: &Vm, reason: &str) -> Pmc {
        let missing = vm.define_once::<Missing>().create(vm);
        missing.reason.set(vm.str(reason));
        missing.pmc()
    }

    fn error(&self, rt: &Runtime) -> Throw {
        rt.error(ErrorKind::LibraryNotLoaded, self.reason.get().to_string())
    }

    #[vtable(restartable)]
    fn name(_: Pmc, rt: &Runtime) -> Str {
        rt.intern("Undef")
    }

    #[vtable]
    fn invoke(this: Ref<Self>, rt: &Runtime, _: Args) -> Res<Values> {
        Err(this.error(rt))
    }

    #[vtable]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, _: Value, _: Kind) -> Res<Value> {
        Err(this.error(rt))
    }
}

/// The error of using something that `loadlib`, `dlfunc` or `dlvar` did not find.
pub(super) fn error_if_missing(vm: &Vm, object: Pmc) -> Res<()> {
    object.cast::<Missing>().map_or(Ok(()), |missing| Err(missing.error(vm)))
}

pub(super) fn require_support(vm: &Vm) -> Res<()> {
    vm.require(Capability::NativeCalls)?;
    if !abi::IS_SUPPORTED {
        return Err(vm.not_built("calls into C on this system"));
    }
    if vm.io.environment.owns_process.get() {
        c_library::unbuffer_standard_output();
    }
    Ok(())
}

fn search_list(vm: &Vm, which: i64) -> Res<Vec<OsString>> {
    let list =
        vm.singleton(Singleton::LibPaths)?.get_keyed(vm, which.into(), Kind::Pmc)?.to_pmc(vm)?;
    let item = |index: i64| list.get_keyed(vm, index.into(), Kind::Str)?.to_str(vm);
    (0..list.elements(vm)?).map(|index| item(index).map(to_os_string)).collect()
}

/// The paths to try, in order. The current folder comes after the system's own search, so that a
/// stray file there cannot stand in for a library of the system.
fn candidates(vm: &Vm, name: &Path) -> Res<Vec<PathBuf>> {
    let with = |suffix: OsString| PathBuf::from(OsString::from_iter([name.into(), suffix]));
    let files: Vec<_> =
        search_list(vm, SUFFIXES)?.into_iter().map(with).chain([name.into()]).collect();
    let within = |folder: OsString| {
        files
            .iter()
            .map(move |file| Path::new(".").join(&folder).join(file))
            .filter(|it| it.is_file())
    };
    let listed = search_list(vm, FOLDERS)?.into_iter().flat_map(within);
    Ok(listed.chain(files.iter().cloned()).chain(within(OsString::new())).collect())
}

/// The inner error says why the likeliest file could not be loaded.
fn open(vm: &Vm, name: &Path, is_global: bool) -> Res<Result<(SharedObject, PathBuf), String>> {
    if name == "" {
        return Ok(Ok((SharedObject::process(), name.into())));
    }
    let mut failures = Vec::new();
    for path in candidates(vm, name)? {
        match SharedObject::open(&path, is_global) {
            Ok(object) => return Ok(Ok((object, path))),
            Err(reason) => failures.push((!path.is_file(), reason)),
        }
    }
    Ok(Err(failures.into_iter().min_by_key(|it| it.0).unwrap_or_default().1))
}

/// A ParrotLibrary, or an Undef. A null or empty name means the process itself.
pub fn load_library(vm: &Vm, name: Str, flags: i64) -> Res<Pmc> {
    let missing = |why: &str| Missing::because(vm, &format!("Cannot load library '{name}': {why}"));
    if !vm.capabilities.allows(Capability::NativeCalls) {
        return Ok(missing("the host does not allow calls into C"));
    }
    let (loaded, key) = (vm.table(Singleton::Extensions)?, vm.str(&name.to_string()));
    let known = loaded.get(key);
    if let Some(library) = known.filter(|_| flags & GLOBAL == 0) {
        return Ok(library);
    }
    // A library may print, or read a file, as it is loaded.
    vm.publish_output()?;
    let name = PathBuf::from(to_os_string(name));
    let (object, path) = match open(vm, &name, flags & GLOBAL != 0)? {
        Ok(opened) => opened,
        Err(reason) => return Ok(missing(&reason)),
    };
    let stem = name.file_stem().unwrap_or_default();
    if object.find(format!("Parrot_lib_{}_load", stem.display()).as_bytes()).is_some() {
        return Ok(missing("it adds ops or types to Parrot"));
    }
    if let Some(library) = known {
        return Ok(library);
    }
    let (library, mut all) = (vm.create::<ParrotLibrary>(), State::of(vm).libraries.borrow_mut());
    all.push(object);
    library.shared_object.set(all.len() as i64);
    let shown = path.to_str().and_then(|path| path.strip_suffix(std::env::consts::DLL_SUFFIX));
    library.name.set(shown.map_or_else(|| from_os_str(vm, &path), |shown| vm.str(shown)));
    let texts = [
        ("_filename", library.name.get()),
        ("_lib_name", from_os_str(vm, stem)),
        ("_type", vm.intern("NCI")),
    ];
    library.pmc().set_properties(vm, vm.hash_of(texts.map(|it| (it.0, vm.new_string(it.1)))));
    loaded.insert(vm, key, library.pmc());
    Ok(library.pmc())
}

/// Compiling must run none of a program's own code, so this opens only a library of the system.
pub fn has_library(vm: &Vm, name: &str) -> bool {
    let exists = |path: &PathBuf| {
        let is_for_system = path.parent() == Some(Path::new(""));
        if is_for_system { SharedObject::open(path, false).is_ok() } else { path.is_file() }
    };
    vm.capabilities.allows(Capability::NativeCalls)
        && candidates(vm, name.as_ref()).is_ok_and(|paths| paths.iter().any(exists))
}

pub fn require_library(vm: &Vm, name: &str) -> Res<()> {
    error_if_missing(vm, load_library(vm, vm.str(name), 0)?)
}

/// The address of a symbol, or what stands for a missing one. As on Parrot, anything but a loaded
/// library means the process itself.
fn find_symbol(vm: &Vm, library: Pmc, name: Str) -> Result<usize, Pmc> {
    let (all, symbol) = (State::of(vm).libraries.borrow(), to_os_string(name));
    let loaded = library.cast::<ParrotLibrary>();
    let object = loaded.and_then(|it| all.get((it.shared_object.get() as usize).checked_sub(1)?));
    let found = object.unwrap_or(&SharedObject::process()).find(symbol.as_encoded_bytes());
    found.ok_or_else(|| {
        let place = match (loaded, library.cast::<Missing>()) {
            (Some(library), _) => format!(" in '{}'", library.name.get()),
            (_, Some(missing)) => format!(". {}", missing.reason.get()),
            _ => String::new(),
        };
        Missing::because(vm, &format!("Symbol '{name}' not found{place}"))
    })
}

pub fn find_function(vm: &Vm, library: Pmc, name: Str, signature: Value) -> Res<Pmc> {
    require_support(vm)?;
    if let Some(function) = parrot_api::find(name) {
        return Ok(vm.new_native_method(name, function));
    }
    // A binding may list functions that this system lacks, with types that it lacks too.
    match find_symbol(vm, library, name) {
        Ok(address) => Ok(Nci::new(vm, address, Signature::parse(vm, signature)?, name)),
        Err(missing) => Ok(missing),
    }
}

pub fn find_variable(vm: &Vm, library: Pmc, name: Str) -> Res<Pmc> {
    require_support(vm)?;
    let pointer = |address| UnManagedStruct::around(vm, Span::foreign(address)).pmc();
    Ok(find_symbol(vm, library, name).map_or_else(|missing| missing, pointer))
}
