//! `freeze` and `thaw`.
//!
//! A collection just after a large result is made frees nothing. One before the next is made may
//! free an earlier result, whose memory then serves again.

use crate::Vm;
use pmc::prelude::*;

pub fn freeze(vm: &Vm, root: Pmc) -> Res<Str> {
    vm.freeze_with(root, |image| {
        // If the latest image is the only one, it is usually still in the register for this one.
        if vm.heap.is_bulk(image.size()) && vm.heap.uncounted_results() != 1 {
            vm.collect_garbage(false)?;
        }
        vm.heap.all_live(|| image.to_str(vm))
    })
}

pub fn thaw(vm: &Vm, image: Str) -> Res<Pmc> {
    if vm.heap.uncounted_results() > 0 {
        vm.collect_garbage(false)?;
    }
    vm.heap.all_live(|| vm.thaw_str(image))
}
