//! Small jobs that compiled code leaves to Rust. None of them runs PIR.

use crate::Vm;
use crate::code::Code;
use crate::types::Sub;
use crate::vm::Frame;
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

/// The scope frame for a call of a plain sub that encloses others.
pub extern "C" fn open_scope(vm: &Vm, code: Code, sub: Pmc) -> Frame {
    let sub = sub.exactly(vm.classes().sub).or_else(|| sub.cast::<Sub>()).expect("it has code");
    let frame = Frame::acquire(vm, code);
    frame.set_caller(None);
    frame.sub.set(sub.pmc());
    frame.set_outer(sub.outer_frame.get().0);
    vm.enter_scope(frame, sub);
    frame
}

/// A Key of one part, and then those of `rest`.
pub extern "C" fn new_key(vm: &Vm, kind: usize, bits: u64, rest: Pmc) -> Pmc {
    // SAFETY: compiled code passes a value of this kind.
    pmc::types::Key::followed_by(vm, unsafe { Value::from_bits(Kind::ALL[kind], bits) }, rest)
}
