//! The linked form of an instruction.

use super::sites::Site;
use crate::interpreter::Quick;
use pmc::{Kind, Override};
use std::cell::{Cell, OnceCell};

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
    /// It is a tail call, so they go to its own caller.
    Caller,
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
    /// What the interpreter dispatches on: `plain`, or a hook that goes on to it.
    pub quick: Cell<Quick>,
    /// The fast path that suits what the instruction has seen.
    pub plain: Cell<Quick>,
    pub destination: Destination,
    /// Two bits for each operand.
    pub(super) kinds: u8,
    /// The override that, if the object has it, is all that the op does.
    pub via: Option<Override>,
    /// The op's position in the table of handlers.
    pub handler: u16,
    /// How often the fast path did not apply, up to 255.
    pub misses: Cell<u8>,
    /// Whether it has ever made native code call back into PIR.
    pub calls_back: Cell<bool>,
    /// A small number whose meaning depends on the fast path.
    pub detail: Cell<u16>,
    /// For the JIT's hooks: a countdown, or the number of an entry point.
    pub hook: Cell<u32>,
    /// Offsets in the frame, or for labels the distance in bytes. Lists take no place here.
    pub operands: [u32; 4],
    /// The class word that the fast path expects.
    pub guard: Cell<usize>,
    pub site: OnceCell<Box<Site>>,
}

const _: () = assert!(size_of::<Instruction>() == 48);

impl Instruction {
    /// The operand that holds the offset of a single result.
    pub const RESULT: usize = 3;

    pub(super) const fn new(quick: Quick) -> Instruction {
        Instruction {
            quick: Cell::new(quick),
            plain: Cell::new(quick),
            destination: Destination::Nowhere,
            kinds: 0,
            via: None,
            handler: 0,
            misses: Cell::new(0),
            calls_back: Cell::new(false),
            detail: Cell::new(0),
            hook: Cell::new(0),
            operands: [0; 4],
            guard: Cell::new(0),
            site: OnceCell::new(),
        }
    }

    /// One whose operands, of these kinds, are the first words of a frame.
    #[cfg(feature = "jit")]
    #[inline(always)]
    pub fn on_consecutive_words(kinds: &[Kind]) -> Instruction {
        Instruction {
            kinds: kinds.iter().rev().fold(0, |bits, &kind| bits << 2 | kind as u8),
            operands: [0, 1, 2, 3].map(|word| word * size_of::<usize>() as u32),
            ..Instruction::new(Quick::Generic)
        }
    }

    /// The same op on operands in consecutive words, giving a result of kind `want` if it has the
    /// choice. Its label leads to itself.
    #[cfg(feature = "jit")]
    pub fn stand_in(&self, info: &pir::ops::OpInfo, want: Kind) -> Instruction {
        let offset = |operand: usize| match info.operands.get(operand) {
            Some((_, pir::ops::Type::L)) => 0,
            _ => (operand * size_of::<usize>()) as u32,
        };
        let stand_in = Instruction {
            handler: self.handler,
            kinds: self.kinds & !3 | want as u8,
            operands: std::array::from_fn(offset),
            ..Instruction::new(Quick::Generic)
        };
        if info.operands.len() > self.operands.len() {
            stand_in.site.get_or_init(|| Box::new(Site::FifthOperand(offset(self.operands.len()))));
        }
        stand_in
    }

    /// Changes the fast path, and leaves any hook in front of it.
    pub fn set_plain(&self, quick: Quick) {
        if self.quick.get() == self.plain.replace(quick) {
            self.quick.set(quick);
        }
    }

    pub fn count_miss(&self) {
        self.misses.set(self.misses.get().saturating_add(1));
    }

    #[inline(always)]
    pub fn site(&self) -> Option<&Site> {
        self.site.get().map(|site| &**site)
    }

    #[inline(always)]
    pub fn offset(&self, operand: usize) -> u32 {
        match (self.operands.get(operand), self.site()) {
            (Some(&offset), _) | (None, Some(&Site::FifthOperand(offset))) => offset,
            _ => unreachable!("an op has at most five operands"),
        }
    }

    /// The kind of one of the first four operands.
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
