//! Making the values that compiled code has described: those of an exit, and spilled ones.

use crate::Vm;
use crate::code::Pc;
use crate::jit::compiled::{Origin, SpilledCell};
use crate::vm::Frame;
use pmc::prelude::*;
use smallvec::SmallVec;
use std::mem::MaybeUninit;

/// A value on compiled code's stack, which may be an object that has not been allocated.
#[repr(C)]
pub struct Spill {
    /// The value. For a PMC it may be odd: a [`Spill::tag`], or one past the address of a [`SpilledCell`].
    word: usize,
    /// That of a box.
    number: MaybeUninit<u64>,
}

impl Spill {
    /// For an Integer or a Float.
    pub const fn tag(kind: Kind) -> usize {
        1 + 2 * kind as usize
    }
}

/// The frames that an exit has made, outermost first, and those of them that handlers refer to.
#[derive(Default)]
pub struct Frames {
    pub all: SmallVec<[Frame; 8]>,
    /// Each with the instruction that made the handler.
    pub promised: Vec<(Frame, Pc)>,
}

/// Makes each object once, so that those who shared it still do.
pub struct Rebuilder<'a> {
    vm: &'a Vm,
    cells: &'a [Box<[Origin]>],
    saved: *const u64,
    spills: *mut Spill,
    made: SmallVec<[(Origin, u64); 8]>,
}

impl<'a> Rebuilder<'a> {
    /// # Safety
    /// Compiled code has filled the places that the origins of `cells` name, and those of every
    /// origin that is asked for.
    pub unsafe fn new(
        vm: &'a Vm,
        cells: &'a [Box<[Origin]>],
        saved: *const u64,
        spills: *mut Spill,
    ) -> Self {
        Rebuilder { vm, cells, saved, spills, made: SmallVec::new() }
    }

    pub fn bits(&mut self, origin: Origin, frames: &mut Frames) -> u64 {
        if let Some(made) = self.made.iter().find(|made| made.0 == origin) {
            return made.1;
        }
        let object = match origin {
            Origin::Constant(bits) => return bits,
            // SAFETY: as `new` says.
            Origin::Saved(index) => return unsafe { *self.saved.add(index) },
            // SAFETY: as `new` says.
            Origin::Spilled(kind, place) => return unsafe { self.unspill(kind, place, frames) },
            Origin::Cell(index, offset @ 1..) => {
                return self.bits(Origin::Cell(index, 0), frames) + u64::from(offset);
            }
            Origin::Frame(depth, site) => {
                frames.promised.push((frames.all[depth], site));
                frames.all[depth].raw() as u64
            }
            Origin::Box(kind, index) => {
                new_box(self.vm, kind, self.bits(Origin::Saved(index), frames))
            }
            Origin::Cell(index, 0) => {
                let origins = self.cells[index].iter();
                let words: SmallVec<[u64; 16]> = origins.map(|&it| self.bits(it, frames)).collect();
                let cell = self.vm.heap.alloc(size_of_val(&*words)).cast::<u64>();
                // SAFETY: the cell is new, and these are all the words that it would have had.
                unsafe { cell.copy_from_nonoverlapping(words.as_ptr(), words.len()) };
                cell as u64
            }
        };
        self.made.push((origin, object));
        object
    }

    /// # Safety
    /// Compiled code has spilled a value of this kind there.
    unsafe fn unspill(&self, kind: Kind, place: usize, frames: &mut Frames) -> u64 {
        // SAFETY: as for the caller. A tag is stored together with its number, and the address of a
        // `SpilledCell`, which lives as long as the code, together with its words.
        unsafe {
            let spill = self.spills.add(place);
            let word = (*spill).word;
            if kind != Kind::Pmc || word.is_multiple_of(2) {
                return word as u64;
            }
            let object = match [Kind::Int, Kind::Num].into_iter().find(|&it| Spill::tag(it) == word)
            {
                Some(kind) => new_box(self.vm, kind, (*spill).number.assume_init()),
                None => {
                    let SpilledCell { origin, cells, place } = &*((word - 1) as *const SpilledCell);
                    let saved = self.spills.add(*place).cast();
                    Rebuilder::new(self.vm, cells, saved, self.spills).bits(*origin, frames)
                }
            };
            (*spill).word = object as usize;
            object
        }
    }
}

/// Allocates the object at this place, which holds no promise.
pub extern "C" fn unspill(vm: &Vm, spills: *mut Spill, place: usize) -> u64 {
    // SAFETY: compiled code passes its spills, and a place where it has put a PMC.
    let mut rebuilder = unsafe { Rebuilder::new(vm, &[], std::ptr::null(), spills) };
    rebuilder.bits(Origin::Spilled(Kind::Pmc, place), &mut Frames::default())
}

fn new_box(vm: &Vm, kind: Kind, bits: u64) -> u64 {
    let boxed = if kind == Kind::Int {
        vm.new_integer(bits as i64)
    } else {
        vm.new_float(f64::from_bits(bits))
    };
    boxed.raw() as u64
}
