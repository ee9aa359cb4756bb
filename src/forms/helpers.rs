//! The [`Helper`](super::machine::Helper)s that fast paths call.

use crate::Vm;
use pmc::heap::RawCell;
use pmc::prelude::*;
use pmc::types::NameSpace;

/// Makes room for one more element. Returns 1 if there is none to be had.
pub extern "C" fn grow_array(vm: &Vm, array: usize, holds_references: usize) -> usize {
    let items = (array as RawCell).wrapping_add(1);
    // SAFETY: the object starts with a list of 8-byte elements, which are references or not.
    let grown = unsafe {
        match holds_references {
            0 => (*items.cast::<List<i64>>()).reserve(vm, 1),
            _ => (*items.cast::<List<Pmc>>()).reserve(vm, 1),
        }
    };
    grown.is_err().into()
}

#[inline]
pub extern "C" fn is_namespace(_: &Vm, value: usize, _: usize) -> usize {
    // SAFETY: it is the content of a P register.
    unsafe { Pmc::from_raw(value as RawCell) }.is::<NameSpace>().into()
}
