//! `freeze` and `thaw`.

use crate::Vm;
use pmc::prelude::*;

pub fn freeze(vm: &Vm, root: Pmc) -> Res<Str> {
    vm.heap.make_way_for(0);
    vm.collect_if_due()?;
    vm.freeze_to_str(root)
}

pub fn thaw(vm: &Vm, image: Str) -> Res<Pmc> {
    vm.heap.make_way_for(image.len());
    vm.collect_if_due()?;
    vm.thaw_str(image, &Default::default())
}

pub fn thaw_sharing(vm: &Vm, image: Str, subs: Pmc) -> Res<Pmc> {
    let subs = subs.expect::<pmc::types::FixedArray<Pmc>>(vm)?.items.to_vec();
    let bytes: Vec<u8> = image.chars().iter().map(|code| code as u8).collect();
    vm.thaw_sharing(&bytes, &subs)
}
