//! Loading libraries.

use crate::Vm;
use pmc::prelude::*;

pub fn load_bytecode(vm: &Vm, name: Str) -> Res<()> {
    vm.load_library(&name.to_string())
}
