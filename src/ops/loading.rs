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
    let Some(name) = extensions::load(vm, &name.to_string()).map(|name| vm.intern(name)) else {
        return Ok(vm.core().undef.create(vm).pmc());
    };
    let loaded = vm.table(Singleton::Extensions)?;
    Ok(loaded.get(name).unwrap_or_else(|| {
        let library = vm.create::<ParrotLibrary>();
        library.name.set(name);
        loaded.insert(vm, name, library.pmc());
        library.pmc()
    }))
}

/// The flags are for `dlopen`, which is never called.
pub fn loadlib_with(vm: &Vm, name: Str, _flags: Pmc) -> Res<Pmc> {
    loadlib(vm, name)
}

pub fn find_compiler(vm: &Vm, language: Str) -> Res<Pmc> {
    Ok(vm.table(Singleton::Compilers)?.get(language).unwrap_or_default())
}

pub fn register_compiler(vm: &Vm, language: Str, compiler: Pmc) -> Res<()> {
    vm.singleton(Singleton::Compilers)?.set_keyed(vm, language.into(), compiler.into())
}
