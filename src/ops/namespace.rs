//! Namespaces, globals and the table of operators.

use crate::Vm;
use pmc::prelude::*;
use pmc::types::NameSpace;

fn language(vm: &Vm) -> Ref<NameSpace> {
    vm.hll_namespace(vm.current_hll())
}

fn require_name(vm: &Vm, name: Str, verb: &str) -> Res<Str> {
    if name.is_null() {
        return Err(vm.error(ErrorKind::GlobalNotFound, format!("Tried to {verb} null global")));
    }
    Ok(name)
}

/// The six ops that start from one namespace.
macro_rules! starting_at {
    ($start:expr => $namespace:ident $namespace_at:ident $get:ident $get_at:ident $set:ident $set_at:ident) => {
        pub fn $namespace(vm: &Vm) -> Pmc {
            $start(vm).pmc()
        }

        pub fn $namespace_at(vm: &Vm, path: Pmc) -> Res<Pmc> {
            Ok($start(vm).find_path(vm, path.into())?.map_or(Pmc::NULL, Ref::pmc))
        }

        pub fn $get(vm: &Vm, name: Str) -> Res<Pmc> {
            Ok($start(vm).lookup(require_name(vm, name, "get")?))
        }

        pub fn $get_at(vm: &Vm, path: Pmc, name: Str) -> Res<Pmc> {
            let name = require_name(vm, name, "get")?;
            Ok($start(vm).find_path(vm, path.into())?.map_or(Pmc::NULL, |found| found.lookup(name)))
        }

        pub fn $set(vm: &Vm, name: Str, value: Pmc) -> Res<()> {
            $start(vm).store(vm, require_name(vm, name, "set")?, value);
            Ok(())
        }

        pub fn $set_at(vm: &Vm, path: Pmc, name: Str, value: Pmc) -> Res<()> {
            $start(vm).make_path(vm, path.into())?.store(vm, require_name(vm, name, "set")?, value);
            Ok(())
        }
    };
}

starting_at!(Vm::current_namespace =>
    get_namespace get_namespace_at get_global get_global_at set_global set_global_at);
starting_at!(language =>
    get_hll_namespace get_hll_namespace_at get_hll_global get_hll_global_at
    set_hll_global set_hll_global_at);
starting_at!(Runtime::root_namespace =>
    get_root_namespace get_root_namespace_at get_root_global get_root_global_at
    set_root_global set_root_global_at);

pub fn add_multi(vm: &Vm, name: Str, signature: Str, sub: Pmc) -> Res<()> {
    vm.add_multi(name, signature, sub)
}

pub fn find_multi(vm: &Vm, name: Str, signature: Str) -> Res<Pmc> {
    vm.find_multi(name, signature)
}
