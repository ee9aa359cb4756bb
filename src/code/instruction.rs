//! The linked form of an instruction.

use super::sites::Site;
use crate::interpreter::Quick;
use pmc::{Kind, Override};
use std::cell::Cell;

/// A register or a constant: a typed place in a frame. Only the linker makes them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Register {
    pub offset: u32,
    pub kind: Kind,
}

/// Where the results go when a call that this instruction made returns.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Destination {
    /// One register of this kind, at [`Instruction::RESULT`]. These are in [`Kind`]'s order.
    Int,
    Num,
    Str,
    Pmc,
    Nowhere,
    /// The list in its call site.
    List,
    /// The next `get_results` op.
    Pending,
}

impl Destination {
    pub const fn register(kind: Kind) -> Destination {
        [Destination::Int, Destination::Num, Destination::Str, Destination::Pmc][kind as usize]
    }

    #[inline(always)]
    pub fn kind(self) -> Option<Kind> {
        Kind::ALL.get(self as usize).copied()
    }
}

#[repr(C)]
pub struct Instruction {
    /// The interpreter's fast path for it, if it has one.
    pub quick: Cell<Quick>,
    pub destination: Destination,
    /// The override that, if the object has it, is all that the op does.
    pub via: Option<Override>,
    /// The op's position in the table of handlers.
    pub handler: u16,
    /// Two bits for each operand.
    pub(super) kinds: u16,
    /// Offsets in the frame, or for labels the distance in bytes. Lists take no place here.
    pub operands: [u32; 4],
    pub site: Option<Box<Site>>,
}

const _: () = assert!(size_of::<Instruction>() == 32);

impl Instruction {
    /// The operand that holds the offset of a single result.
    pub const RESULT: usize = 3;

    #[allow(clippy::declare_interior_mutable_const)]
    pub(super) const LEAVE: Instruction = Instruction {
        quick: Cell::new(Quick::Leave),
        destination: Destination::Nowhere,
        via: None,
        handler: 0,
        kinds: 0,
        operands: [0; 4],
        site: None,
    };

    #[inline(always)]
    pub fn offset(&self, operand: usize) -> u32 {
        match (self.operands.get(operand), self.site.as_deref()) {
            (Some(&offset), _) | (None, Some(&Site::FifthOperand(offset))) => offset,
            _ => unreachable!("an op has at most five operands"),
        }
    }

    #[inline(always)]
    pub fn kind(&self, operand: usize) -> Kind {
        Kind::ALL[usize::from(self.kinds >> (2 * operand) & 3)]
    }

    /// An operand that is a register or a constant.
    #[inline(always)]
    pub fn register(&self, operand: usize) -> Register {
        Register { offset: self.offset(operand), kind: self.kind(operand) }
    }

    /// The register that takes a call's only result.
    #[inline(always)]
    pub fn result(&self) -> Option<Register> {
        Some(Register { offset: self.operands[Self::RESULT], kind: self.destination.kind()? })
    }
}
