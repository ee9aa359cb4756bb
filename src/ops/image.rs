//! `freeze` and `thaw`.

use crate::Vm;
use pmc::prelude::*;

pub fn freeze(vm: &Vm, root: Pmc) -> Res<Str> {
    vm.freeze_to_str(root)
}

pub fn thaw(vm: &Vm, image: Str) -> Res<Pmc> {
    // An earlier thaw's graph may be garbage by now, and its memory can serve this one.
    if vm.heap.has_postponed_collection() {
        vm.collect_garbage(false)?;
    }
    vm.heap.all_live(|| vm.thaw_str(image))
}
