//! The linked form of an instruction.

use super::sites::{Site, SitePlace};
use pir::Op;
use pir::ops::{OpInfo, Type};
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
    /// Nowhere, though `errorson` can make a call check that it gets none.
    Nowhere,
    /// The list in its call site.
    List,
    /// The next `get_results` op.
    Pending,
    /// It is a tail call, so they go to its own caller.
    Caller,
    /// It is a test that an override decides.
    Test,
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

/// What the interpreter does with an instruction. The numbers after these are the fast paths,
/// which the `forms` folder defines.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Form(pub u16);

impl Form {
    /// It has not run yet.
    pub const FRESH: Form = Form(0);
    /// It has run, but is to choose again.
    pub const STALE: Form = Form(1);
    /// No fast path: the op's function.
    pub const GENERIC: Form = Form(2);
    /// Like `GENERIC`, for an object with the class word in the guard, which overrides the op.
    pub const OVERRIDDEN: Form = Form(3);
    /// Like `GENERIC`, once the keys that have registers in them are built.
    pub const BUILD_KEYS: Form = Form(4);
    /// Ends the interpreter loop.
    pub const LEAVE: Form = Form(5);
    /// A hook: shows the instruction to the VM's observer.
    pub const OBSERVED: Form = Form(6);
    /// A hook: enters compiled code.
    pub const COMPILED: Form = Form(7);
    pub const FIRST_FAST: usize = 8;
}

#[repr(C)]
pub struct Instruction {
    /// What the interpreter dispatches on: `form`, or a hook that goes on to it.
    pub dispatch: Cell<Form>,
    /// The fast path that suits what the instruction has seen.
    pub form: Cell<Form>,
    /// Its [`Op::number`].
    pub op: u16,
    pub destination: Destination,
    /// Two bits for each operand.
    pub(super) kinds: u8,
    /// The override that, if the object has it, is all that the op does.
    pub via: Option<Override>,
    /// How often the fast path did not apply, up to 255.
    pub misses: Cell<u8>,
    /// Whether it has ever made native code call back into PIR.
    pub calls_back: Cell<bool>,
    /// For the JIT: the number of its entry point in compiled code, or that it is watched.
    pub entry: Cell<u8>,
    /// With `guard`, the packed payload of its fast path. Only that type unpacks it.
    pub detail: Cell<u16>,
    /// How many more times a loop or a call may come here before the JIT hears of it.
    pub countdown: Cell<u16>,
    /// Offsets in the frame, or for labels the distance in bytes. Lists take no place here.
    pub operands: [u32; 4],
    /// The class word that the fast path expects, or 0. It keeps the class alive.
    pub guard: Cell<usize>,
    pub site: SitePlace,
}

const _: () = assert!(size_of::<Instruction>() == 48);

impl Instruction {
    /// The operand that holds the offset of a single result.
    pub const RESULT: usize = 3;

    pub(super) const fn new(form: Form) -> Instruction {
        Instruction {
            dispatch: Cell::new(form),
            form: Cell::new(form),
            destination: Destination::Nowhere,
            kinds: 0,
            via: None,
            op: 0,
            misses: Cell::new(0),
            calls_back: Cell::new(false),
            detail: Cell::new(0),
            countdown: Cell::new(u16::MAX),
            entry: Cell::new(0),
            operands: [0; 4],
            guard: Cell::new(0),
            site: SitePlace::empty(),
        }
    }

    /// One of this op whose operands are the words of some scratch space, in order. Its label
    /// leads to itself.
    pub const fn on_scratch_words(op: &OpInfo) -> Instruction {
        let mut scratch = Instruction::unlinked();
        let mut operand = 0;
        while operand < op.operands.len() && operand < scratch.operands.len() {
            if !matches!(op.operands[operand].1, Type::L) {
                scratch.operands[operand] = (operand * size_of::<usize>()) as u32;
            }
            operand += 1;
        }
        scratch
    }

    /// One that belongs to no code, and never runs.
    #[inline(always)]
    pub const fn unlinked() -> Instruction {
        Instruction::new(Form::GENERIC)
    }

    /// With the [`Instruction::packed_kinds`] of another.
    #[inline(always)]
    pub fn with_kinds(self, kinds: u8) -> Instruction {
        Instruction { kinds, ..self }
    }

    pub fn packed_kinds(&self) -> u8 {
        self.kinds
    }

    /// Its row of the op table.
    #[inline]
    pub fn info(&self) -> &'static OpInfo {
        Op::from_number(self.op).info()
    }

    /// Changes the fast path, and leaves any hook in front of it.
    pub fn set_form(&self, form: Form) {
        if self.dispatch.get() == self.form.replace(form) {
            self.dispatch.set(form);
        }
    }

    /// Its form when no fast path suits it.
    #[inline]
    pub fn general_form(&self) -> Form {
        match self.site() {
            Some(Site::Keyed(site)) if !site.parts.is_empty() => Form::BUILD_KEYS,
            _ => Form::GENERIC,
        }
    }

    pub fn has_run(&self) -> bool {
        self.form.get() != Form::FRESH
    }

    pub fn count_miss(&self) {
        self.misses.set(self.misses.get().saturating_add(1));
    }

    #[inline(always)]
    pub fn site(&self) -> Option<Site<'_>> {
        self.site.get()
    }

    #[inline(always)]
    pub fn offset(&self, operand: usize) -> u32 {
        match (self.operands.get(operand), self.site()) {
            (Some(&offset), _) | (None, Some(Site::FifthOperand(offset))) => offset,
            // Only an instruction on scratch words has no site for it.
            _ => (operand * size_of::<usize>()) as u32,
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

    /// Whether a test gives 1 or 0, rather than going to a label.
    #[inline(always)]
    pub fn has_int_result(&self) -> bool {
        self.kind(0) == Kind::Int
    }

    /// The register that takes a call's only result.
    #[inline(always)]
    pub fn result(&self) -> Option<Register> {
        Some(Register { offset: self.result_offset(), kind: self.destination.kind()? })
    }

    #[inline(always)]
    pub fn result_offset(&self) -> u32 {
        self.operands[Self::RESULT]
    }
}
