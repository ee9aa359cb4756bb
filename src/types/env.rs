use crate::Vm;
use crate::vm::io::system_calls::{from_os_str, to_os_string};
use pmc::prelude::*;
use pmc::types::Key;
use std::ffi::OsString;

/// The environment variables, as a hash of strings. Commands that the program runs inherit them.
#[pmc_type(provides = "hash")]
pub struct Env {}

fn name_of(vm: &Vm, key: Value) -> Res<OsString> {
    Key::split(key).0.to_str(vm).map(to_os_string)
}

#[pmc_impl]
impl Env {
    #[vtable]
    #[vtable(name = "get_integer")]
    fn elements(_: Pmc, vm: &Vm) -> i64 {
        vm.io.environment.variables().len() as i64
    }

    #[vtable]
    fn get_number(this: Pmc, vm: &Vm) -> f64 {
        Self::elements(this, vm) as f64
    }

    #[vtable]
    fn get_bool(this: Pmc, vm: &Vm) -> bool {
        Self::elements(this, vm) > 0
    }

    /// A variable that is not set is empty.
    #[vtable]
    fn get_keyed(_: Pmc, vm: &Vm, key: Value, want: Kind) -> Res<Value> {
        let name = name_of(vm, key)?;
        let value = vm.io.environment.variables().get(&name).cloned().unwrap_or_default();
        Value::Str(from_os_str(vm, value)).convert(vm, want)
    }

    #[vtable]
    fn set_keyed(_: Pmc, vm: &Vm, key: Value, value: Value) -> Res<()> {
        let (name, value) = (name_of(vm, key)?, to_os_string(value.to_str(vm)?));
        let is_reserved = |byte: &u8| b"=\0".contains(byte);
        if name.is_empty()
            || name.as_encoded_bytes().iter().any(is_reserved)
            || value.as_encoded_bytes().contains(&0)
        {
            let message = format!("Unable to set environment variable '{}'", name.display());
            return Err(vm.error(ErrorKind::ExternalError, message));
        }
        vm.io.environment.change(name, Some(value));
        Ok(())
    }

    #[vtable]
    #[vtable(name = "defined_keyed")]
    fn exists_keyed(_: Pmc, vm: &Vm, key: Value) -> Res<bool> {
        name_of(vm, key).map(|name| vm.io.environment.variables().contains_key(&name))
    }

    #[vtable]
    fn delete_keyed(_: Pmc, vm: &Vm, key: Value) -> Res<()> {
        name_of(vm, key).map(|name| vm.io.environment.change(name, None))
    }

    /// Walks the names.
    #[vtable]
    fn get_iter(_: Pmc, vm: &Vm) -> Res<Pmc> {
        let names: Rooted<Str> =
            vm.io.environment.variables().keys().map(|name| from_os_str(vm, name)).collect();
        vm.new_array(&names)?.pmc().get_iter(vm)
    }
}
