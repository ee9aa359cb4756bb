//! [`Route`]: the commonest call plans, in a form so small that a site holds one in place.

use super::ArgumentList;
use crate::Vm;
use crate::code::{Code, Register};
use crate::vm::Frame;
use pmc::prelude::*;

const MAX_STEPS: usize = 6;
const WORD: u32 = size_of::<usize>() as u32;
/// As a source: the 1 of an `:opt_flag`. No register has this offset.
const ONE: u16 = 0;
/// Offsets are whole words, so the low bits of a source can hold a kind to box, plus one.
const BOXED_KIND: u16 = WORD as u16 - 1;

/// How the arguments of one site reach the parameters of one sub.
#[derive(Clone, Copy, Default)]
pub struct Route {
    code_id: u32,
    /// The offsets in the caller's frame, and the words of the callee's.
    from: [u16; MAX_STEPS],
    to: [u8; MAX_STEPS],
    len: u8,
    has_boxes: bool,
}

/// What one parameter receives.
#[derive(Clone, Copy)]
pub enum Step {
    /// The register at this offset.
    Copy(u32),
    Box(Register),
    One,
}

impl Route {
    /// From each step and the offset of its parameter. `None` if they do not fit.
    pub fn new(code_id: u32, steps: impl Iterator<Item = (Step, u32)>) -> Option<Route> {
        let mut route = Route { code_id, ..Route::default() };
        for (step, to) in steps {
            let from = match step {
                Step::Copy(offset) => offset,
                Step::Box(register) => register.offset + register.kind as u32 + 1,
                Step::One => ONE.into(),
            };
            *route.from.get_mut(usize::from(route.len))? = from.try_into().ok()?;
            route.to[usize::from(route.len)] = (to / WORD).try_into().ok()?;
            route.has_boxes |= matches!(step, Step::Box(_));
            route.len += 1;
        }
        Some(route)
    }

    /// For arguments that have the kinds of the parameters.
    pub fn copying(arguments: &ArgumentList, code: Code) -> Option<Route> {
        Route::new(code.id, arguments.moves_to(&code).map(|(from, to)| (Step::Copy(from), to)))
    }

    #[inline(always)]
    pub fn leads_to(&self, vm: &Vm, code: Code) -> bool {
        self.code_id == code.id && !(self.has_boxes && vm.maps_types(code.hll))
    }

    #[inline(always)]
    fn steps(&self) -> impl Iterator<Item = (u16, u32)> {
        let steps = self.from.iter().zip(&self.to).take(self.len.into());
        steps.map(|(&from, &to)| (from, u32::from(to) * WORD))
    }

    /// Fills the parameters of `callee`, which it leads to.
    #[inline(always)]
    pub fn follow(&self, vm: &Vm, caller: Frame, callee: Frame) {
        if self.has_boxes {
            return self.follow_with_boxes(vm, caller, callee);
        }
        for (from, to) in self.steps() {
            callee.copy_register_or_one(caller, from.into(), to);
        }
    }

    #[inline(never)]
    fn follow_with_boxes(&self, vm: &Vm, caller: Frame, callee: Frame) {
        for (from, to) in self.steps() {
            match (from & BOXED_KIND).checked_sub(1) {
                None => callee.copy_register_or_one(caller, from.into(), to),
                Some(kind) => {
                    let source = Register {
                        offset: (from & !BOXED_KIND).into(),
                        kind: Kind::ALL[kind as usize],
                    };
                    if let Some(boxed) =
                        caller.get(source).convert_plainly(vm, callee.code.hll, Kind::Pmc)
                    {
                        callee.set_exactly(Register { offset: to, kind: Kind::Pmc }, &boxed);
                    }
                }
            }
        }
    }
}
