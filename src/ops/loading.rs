//! Loading libraries.

use crate::Vm;
use pmc::prelude::*;

pub fn load_bytecode(vm: &Vm, name: Str) -> Res<()> {
    vm.load_library(&name.to_string())
}

pub fn find_compiler(vm: &Vm, language: Str) -> Pmc {
    let compiler = vm.create::<crate::types::Compiler>();
    compiler.is_pasm.set((language == "PASM").into());
    compiler.pmc()
}
