//! Finding C's functions and variables, and giving it subs to call.

use crate::{Vm, nci};
use pmc::prelude::*;

pub fn dlfunc(vm: &Vm, library: Pmc, name: Str, signature: Value) -> Res<Pmc> {
    nci::find_function(vm, library, name, signature)
}

pub fn dlvar(vm: &Vm, library: Pmc, name: Str) -> Res<Pmc> {
    nci::find_variable(vm, library, name)
}

pub fn new_callback(vm: &Vm, sub: Pmc, user_data: Pmc, signature: Str) -> Res<Pmc> {
    nci::new_callback(vm, sub, user_data, signature)
}
