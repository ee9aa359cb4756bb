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

pub extern "C" fn strings_equal(_: &Vm, left: Str, right: Str) -> u64 {
    (left == right).into()
}
