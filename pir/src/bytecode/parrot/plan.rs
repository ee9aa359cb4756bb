//! Which of a sub's ops make each of our instructions.
//!
//! Parrot spells a call as up to four ops: `set_args`, one that puts the sub into a temporary
//! register, `invokecc` and `get_results`. They become the one instruction that the compiler would
//! have made, which has caches and which the JIT knows, and the temporary goes. Ops that a branch
//! leads between, or that do not fit the pattern, stay as they are and mean the same.

use super::Loaded;
use super::constants::Pooled;
use super::decode::Code;
use super::ops::{ParrotOp, Role, Slot};
use crate::{Kind, LoadError, Operand, Register, Sub};
use std::ops::Range;

const PMC: usize = Kind::Pmc as usize;
/// A temporary is written once and read once.
const USES_OF_A_TEMPORARY: u8 = 2;
const DROPPED: u32 = u32::MAX;

/// What a plan needs to know of a sub, as the file has it.
#[derive(Clone)]
pub struct Extent {
    pub span: Range<usize>,
    /// How many ops the file has before it.
    pub first_op: usize,
    pmc_registers: usize,
    pmc_lexicals: Box<[u32]>,
}

impl Extent {
    pub fn new(span: Range<usize>, first_op: usize, sub: &Sub) -> Extent {
        let registers = sub.lexicals.iter().map(|lexical| lexical.register);
        let pmc_lexicals = registers.filter(|it| it.kind == Kind::Pmc).map(|it| it.index).collect();
        Extent { span, first_op, pmc_registers: sub.registers[PMC] as usize, pmc_lexicals }
    }
}

/// One op in the code.
#[derive(Clone, Copy)]
pub struct Step<'c> {
    pub position: usize,
    pub op: &'c ParrotOp,
    /// The words after its number.
    pub operands: &'c [i32],
}

/// Steps that become one instruction. Only `tell` with two results becomes more.
pub struct Group {
    pub steps: Range<usize>,
    pub instruction: u32,
}

/// It can be made again and again, and keeps its buffers.
#[derive(Default)]
pub struct Plan<'c> {
    pub steps: Vec<Step<'c>>,
    pub groups: Vec<Group>,
    /// With the `end` that is added if control could run off the end.
    pub instruction_count: usize,
    /// The PMC constants that are used as values.
    pub constants: Vec<usize>,
    /// For each word of the sub, whether a label leads to it.
    is_target: Vec<bool>,
    /// For each of the file's P registers, how often it is named, and the number that it gets.
    uses: Vec<u8>,
    renumbered: Vec<u32>,
}

impl Code {
    /// The flags of the list whose first operand this is.
    #[inline(always)]
    pub fn flags(&self, constant: i32) -> Option<&[i64]> {
        self.constants.get(constant as usize)?.flags.as_deref()
    }

    /// The op at `position`, which must end before `end`.
    #[inline(always)]
    fn step(&self, position: usize, end: usize) -> Option<Step<'_>> {
        let (&number, rest) = self.words.get(position..end)?.split_first()?;
        let op = self.ops.get(number as usize)?.as_ref()?;
        let listed = if op.role.has_list() { self.flags(*rest.first()?)?.len() } else { 0 };
        Some(Step { position, op, operands: rest.get(..op.slots.len() + listed)? })
    }

    pub fn count_ops(&self, Range { mut start, end }: Range<usize>) -> Loaded<usize> {
        let mut count = 0;
        while start < end {
            start += 1 + self.step(start, end).ok_or(LoadError::Damaged)?.operands.len();
            count += 1;
        }
        // Subs that overlap would have their code read many times.
        if start == end { Ok(count) } else { Err(LoadError::Damaged) }
    }
}

impl<'c> Plan<'c> {
    /// `allowance` pays for the registers, and for the parts of keys.
    pub fn make(&mut self, code: &'c Code, extent: &Extent, allowance: &mut usize) -> Loaded<()> {
        self.find_steps(code, extent, allowance).ok_or(LoadError::Damaged)?;
        self.renumbered.clear();
        self.renumbered.resize(extent.pmc_registers, 0);
        self.groups.clear();
        let (mut first, mut count) = (0, 0);
        while let Some(step) = self.steps.get(first) {
            let width = if step.op.role == Role::TellInHalves { 3 } else { 1 };
            let steps = first..first + self.group_length(code, first, extent.span.start);
            first = steps.end;
            self.groups.push(Group { steps, instruction: count });
            count += width;
        }
        let leaves = |step: &Step| !step.op.row.falls_through();
        self.instruction_count =
            count as usize + usize::from(!self.steps.last().is_some_and(leaves));
        let kept = self.renumbered.iter_mut().filter(|number| **number != DROPPED);
        kept.zip(0..).for_each(|(number, new)| *number = new);
        Ok(())
    }

    fn find_steps(&mut self, code: &'c Code, extent: &Extent, allowance: &mut usize) -> Option<()> {
        let Range { start, end } = extent.span;
        *allowance = allowance.checked_sub(extent.pmc_registers)?;
        self.steps.clear();
        self.constants.clear();
        self.is_target.clear();
        self.is_target.resize(code.words.get(start..end)?.len(), false);
        self.uses.clear();
        self.uses.resize(extent.pmc_registers, 0);
        for &lexical in &extent.pmc_lexicals {
            *self.uses.get_mut(lexical as usize)? = u8::MAX;
        }
        let mut position = start;
        while position < end {
            let step = code.step(position, end)?;
            if step.op.role.has_list() {
                for (&flags, &word) in code.flags(step.operands[0])?.iter().zip(&step.operands[1..])
                {
                    self.note(code, Slot::in_list(flags), word, allowance)?;
                }
            } else {
                for &(index, slot) in &step.op.planned_slots {
                    let word = step.operands[usize::from(index)];
                    if slot != Slot::Label {
                        self.note(code, slot, word, allowance)?;
                    } else if let Some(is_target) =
                        self.is_target.get_mut((position - start).wrapping_add(word as usize))
                    {
                        *is_target = true;
                    }
                }
            }
            position += 1 + step.operands.len();
            self.steps.push(step);
        }
        Some(())
    }

    #[inline(always)]
    fn note(&mut self, code: &Code, slot: Slot, word: i32, allowance: &mut usize) -> Option<()> {
        match slot {
            Slot::Register(Kind::Pmc) | Slot::KeyRegister(Kind::Pmc) => {
                self.note_use(word as usize)
            }
            Slot::Constant(Kind::Pmc) | Slot::KeyConstant(Kind::Pmc) => {
                match code.constants.get(word as usize)? {
                    Pooled { value: Some(Operand::Key(parts)), .. } => {
                        *allowance = allowance.checked_sub(parts.len())?;
                        for part in parts {
                            if let Operand::Register(Register { kind: Kind::Pmc, index }) = *part {
                                self.note_use(index as usize);
                            }
                        }
                    }
                    _ => self.constants.push(word as usize),
                }
            }
            _ => {}
        }
        Some(())
    }

    /// A register that is not there is left for the verifier to find.
    #[inline(always)]
    fn note_use(&mut self, register: usize) {
        if let Some(uses) = self.uses.get_mut(register) {
            *uses = uses.saturating_add(1);
        }
    }

    /// How many steps make the instruction that starts with this one.
    #[inline]
    fn group_length(&mut self, code: &Code, first: usize, start: usize) -> usize {
        use Role::*;
        let steps = &self.steps[first..];
        if !matches!(steps[0].op.role, SetArgs | SetReturns) {
            return 1;
        }
        let mut roles = [Plain; 4];
        for (index, (role, step)) in roles.iter_mut().zip(steps).enumerate() {
            if index > 0 && self.is_target[step.position - start] {
                break;
            }
            *role = step.op.role;
        }
        let register = |step: usize| steps[step].operands[0];
        let passes_invocant = || {
            const PLAIN_PMC: i64 = 2;
            code.flags(register(0)).and_then(<[i64]>::first) == Some(&PLAIN_PMC)
                && steps[0].operands[1] == register(1)
        };
        match roles {
            [SetReturns, Return | Yield, ..] | [SetArgs, TailCall, ..] => 2,
            [SetArgs, Invoke, GetResults, _] => 3,
            [SetArgs, TailCallMethod, ..] if passes_invocant() => 2,
            [SetArgs, CallMethod, GetResults, _] if passes_invocant() => 3,
            [SetArgs, LoadSub | FindSub, Invoke, GetResults]
            | [SetArgs, LoadSub | FindSub, TailCall, _]
                if register(1) == register(2)
                    && self.uses.get(register(1) as usize) == Some(&USES_OF_A_TEMPORARY) =>
            {
                self.renumbered[register(1) as usize] = DROPPED;
                if roles[2] == Invoke { 4 } else { 3 }
            }
            _ => 1,
        }
    }

    pub fn op_count(&self) -> usize {
        self.steps.len()
    }

    /// The first group at or after a position in the file's code.
    fn group_from(&self, position: usize) -> Option<&Group> {
        let is_before = |group: &Group| self.steps[group.steps.start].position < position;
        self.groups.get(self.groups.partition_point(is_before))
    }

    pub fn instruction_from(&self, position: usize) -> Option<u32> {
        self.group_from(position).map(|group| group.instruction)
    }

    /// The instruction that starts exactly there.
    pub fn instruction_at(&self, position: usize) -> Option<u32> {
        let group = self.group_from(position)?;
        (self.steps[group.steps.start].position == position).then_some(group.instruction)
    }

    /// The register that stands for one of the file's.
    pub fn register(&self, kind: Kind, number: i32) -> Option<Register> {
        let index = match kind {
            Kind::Pmc => *self.renumbered.get(number as usize)?,
            _ => number.try_into().ok()?,
        };
        Some(Register { kind, index })
    }

    /// Gives a header, which has the file's registers, those that its instructions will use.
    pub fn complete_header(&self, sub: &mut Sub) -> Loaded<()> {
        sub.registers[PMC] = self.renumbered.iter().filter(|&&it| it != DROPPED).count() as u32;
        for lexical in &mut sub.lexicals {
            let Register { kind, index } = lexical.register;
            lexical.register = self.register(kind, index as i32).ok_or(LoadError::Damaged)?;
        }
        Ok(())
    }
}
