//! What a fast path remembers in its instruction.

use crate::code::Instruction;

/// It is packed into an instruction's guard and detail.
pub trait Payload: Copy {
    fn pack(self) -> (Guard, u16);
    fn unpack(guard: Guard, detail: u16) -> Self;

    #[inline(always)]
    fn of(instruction: &Instruction) -> Self {
        Self::unpack(Guard(instruction.guard.get()), instruction.detail.get())
    }
}

/// A class word that a fast path expects. An instruction that has one chooses again whenever a
/// class gains an override or a language maps a type.
#[derive(Clone, Copy)]
pub struct Guard(pub usize);

impl Payload for () {
    fn pack(self) -> (Guard, u16) {
        (Guard(0), 0)
    }

    #[inline(always)]
    fn unpack(_: Guard, _: u16) {}
}

impl Payload for Guard {
    fn pack(self) -> (Guard, u16) {
        (self, 0)
    }

    #[inline(always)]
    fn unpack(guard: Guard, _: u16) -> Guard {
        guard
    }
}

impl Payload for (Guard, u16) {
    fn pack(self) -> (Guard, u16) {
        self
    }

    #[inline(always)]
    fn unpack(guard: Guard, detail: u16) -> Self {
        (guard, detail)
    }
}
