//! Loading libraries, and the registry of compilers.

use crate::Vm;
use crate::loader::extensions;
use crate::types::ParrotLibrary;
use crate::vm::Singleton;
use pmc::prelude::*;

#[inline]
pub fn load_bytecode(vm: &Vm, name: Str) -> Res<()> {
    vm.load_library(name)
}

pub fn view_bytecode(vm: &Vm, name: Str) -> Res<Pmc> {
    vm.view_library(name).map(Ref::pmc)
}

pub fn load_language(vm: &Vm, name: Str) -> Res<()> {
    vm.load_language(name)
}

pub fn loadlib(vm: &Vm, name: Str) -> Res<Pmc> {
    loadlib_with(vm, name, Pmc::NULL)
}

/// The flags are those of `dlopenflags.pasm`.
pub fn loadlib_with(vm: &Vm, name: Str, flags: Pmc) -> Res<Pmc> {
    let Some(name) = extensions::load(vm, &name.to_string()).map(|name| vm.intern(name)) else {
        let flags = flags.non_null().map_or(Ok(0), |flags| flags.get_integer(vm))?;
        return crate::nci::load_library(vm, name, flags);
    };
    let loaded = vm.table(Singleton::Extensions)?;
    Ok(loaded.get(name).unwrap_or_else(|| {
        let library = vm.create::<ParrotLibrary>();
        library.name.set(name);
        loaded.insert(vm, name, library.pmc());
        library.pmc()
    }))
}

pub fn find_compiler(vm: &Vm, language: Str) -> Res<Pmc> {
    Ok(vm.table(Singleton::Compilers)?.get(language).unwrap_or_default())
}

pub fn register_compiler(vm: &Vm, language: Str, compiler: Pmc) -> Res<()> {
    vm.singleton(Singleton::Compilers)?.set_keyed(vm, language.into(), compiler.into())
}
