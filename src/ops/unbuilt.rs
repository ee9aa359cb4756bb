//! The ops of the features that Corella lacks. They compile, so that the rest of a file can run.

use crate::Vm;
use pmc::prelude::*;

pub fn debug_load(vm: &Vm, _: Str) -> Res<()> {
    Err(vm.not_built("debug_load; the debugger finds the source itself"))
}

pub fn branch_by(vm: &Vm, _distance: i64) -> Res<()> {
    Err(vm.not_built("a number in place of a label; use set_addr and jump"))
}

pub fn branch_by_with(vm: &Vm, _: Pmc, distance: i64) -> Res<()> {
    branch_by(vm, distance)
}

macro_rules! conditional {
    ($($name:ident $holds:tt),*) => {$(
        pub fn $name(vm: &Vm, left: i64, right: i64, distance: i64) -> Res<()> {
            if left $holds right { branch_by(vm, distance) } else { Ok(()) }
        }
    )*};
}

conditional!(branch_by_if_eq ==, branch_by_if_ne !=, branch_by_if_lt <, branch_by_if_le <=);
conditional!(branch_by_if_gt >, branch_by_if_ge >=);
