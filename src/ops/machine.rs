//! Looking at the machine, and steering it.

use crate::Vm;
use crate::types::ParrotInterpreter;
use pmc::prelude::*;

pub fn getinterp(vm: &Vm) -> Pmc {
    vm.create::<ParrotInterpreter>().pmc()
}
