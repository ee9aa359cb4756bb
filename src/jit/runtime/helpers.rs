//! Small jobs that compiled code leaves to Rust. None of them runs PIR.

use crate::Vm;
use pmc::heap::RawCell;
use pmc::prelude::*;
use std::mem::MaybeUninit;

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

/// A PMC on compiled code's stack, which may be a box that has not been allocated.
#[repr(C)]
pub struct SpilledBox {
    /// The object, or a [`SpilledBox::tag`].
    object: usize,
    /// Not set for an object.
    number: MaybeUninit<u64>,
}

impl SpilledBox {
    /// The address of no object.
    pub const fn tag(kind: Kind) -> usize {
        1 + kind as usize
    }
}

pub extern "C" fn unspill(vm: &Vm, spilled: &mut SpilledBox) -> usize {
    if let Some(kind) =
        [Kind::Int, Kind::Num].into_iter().find(|&it| SpilledBox::tag(it) == spilled.object)
    {
        // SAFETY: a tag is stored together with its number.
        spilled.object = new_box(vm, kind, unsafe { spilled.number.assume_init() }).raw() as usize;
    }
    spilled.object
}

/// The Integer or Float that compiled code has put off allocating.
pub(super) fn new_box(vm: &Vm, kind: Kind, bits: u64) -> Pmc {
    if kind == Kind::Int { vm.new_integer(bits as i64) } else { vm.new_float(f64::from_bits(bits)) }
}

/// A Key of one part, and then those of `rest`.
pub extern "C" fn new_key(vm: &Vm, kind: usize, bits: u64, rest: Pmc) -> Pmc {
    // SAFETY: compiled code passes a value of this kind.
    pmc::types::Key::followed_by(vm, unsafe { Value::from_bits(Kind::ALL[kind], bits) }, rest)
}
