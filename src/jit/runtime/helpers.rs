//! Small jobs that compiled code leaves to Rust. None of them runs PIR.

use crate::Vm;
use pmc::heap::RawCell;
use pmc::prelude::*;

/// Makes sure that the free run for cells of this size is not empty.
pub extern "C" fn refill(vm: &Vm, bytes: usize) {
    vm.heap.ensure_free_run(bytes);
}

/// The write barrier, for a cell that is old.
pub extern "C" fn remember(cell: RawCell) {
    // SAFETY: compiled code passes the cell that it has just stored into.
    unsafe { pmc::heap::write_barrier(cell) }
}

/// The write barrier, for an array's buffer that is old.
pub extern "C" fn remember_slot(buffer: RawCell, slot: *const RawCell) {
    // SAFETY: compiled code passes the buffer and the slot that it has just stored into.
    unsafe { pmc::heap::write_barrier_for_slots(buffer, slot, 1) }
}

/// A blank instance of a class whose skeleton is more than a few zeros.
pub extern "C" fn allocate(vm: &Vm, class: Pmc) -> Pmc {
    class.as_class().map_or(Pmc::NULL, |class| class.allocate(vm))
}

/// Makes room for one more element. Returns 1 if there is none to be had.
pub extern "C" fn grow_array(vm: &Vm, array: Pmc, is_traced: u64) -> u64 {
    let items = array.raw().wrapping_add(1);
    // SAFETY: the object starts with a list of 8-byte elements, references if `is_traced`.
    let grown = unsafe {
        match is_traced {
            0 => (*items.cast::<List<i64>>()).reserve(vm, 1),
            _ => (*items.cast::<List<Pmc>>()).reserve(vm, 1),
        }
    };
    grown.is_err().into()
}

pub extern "C" fn strings_equal(_: &Vm, left: Str, right: Str) -> u64 {
    (left == right).into()
}

pub extern "C" fn is_namespace(_: &Vm, value: Pmc) -> u64 {
    value.is::<pmc::types::NameSpace>().into()
}
