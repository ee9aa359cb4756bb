//! A sub's ops as our instructions.

use super::Loaded;
use super::constants::Pooled;
use super::ops::{ParrotOp, Role, Slot};
use super::plan::{Extent, Plan, Step};
use crate::*;
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// What the subs of a file share.
pub struct Code {
    pub(super) words: Vec<i32>,
    pub(super) large_ints: LargeInts,
    /// By the numbers that this file gives them.
    pub(super) ops: Vec<Option<ParrotOp>>,
    pub(super) floats: Vec<f64>,
    pub(super) constants: Vec<Pooled>,
    /// One for each op.
    pub(super) lines: Vec<u32>,
    /// Where the code of each source file starts, and that file's number.
    pub(super) files: Vec<(usize, u32)>,
}

/// Touching new memory is most of the cost of loading, so the code is kept in 32-bit words. The
/// few ints that need more are kept here, and the lowest words stand for them.
#[derive(Default)]
pub struct LargeInts(Vec<i64>);

impl LargeInts {
    const LOWEST_PLAIN: i32 = i32::MIN / 2;

    #[inline]
    pub fn narrow(&mut self, word: i64) -> i32 {
        match i32::try_from(word) {
            Ok(plain @ Self::LOWEST_PLAIN..) => plain,
            _ => {
                self.0.push(word);
                i32::MIN.wrapping_add(self.0.len() as i32 - 1)
            }
        }
    }

    fn widen(&self, word: i32) -> i64 {
        let large = self.0.get(word.abs_diff(i32::MIN) as usize);
        large.filter(|_| word < Self::LOWEST_PLAIN).map_or(word.into(), |&large| large)
    }
}

impl Code {
    /// `op` is how many come before `position`.
    pub(super) fn location(&self, position: usize, op: usize) -> Location {
        let files_so_far = self.files.partition_point(|&(start, _)| start <= position);
        Location {
            file: self.files[..files_so_far].last().map_or(0, |&(_, file)| file),
            line: self.lines.get(op).copied().unwrap_or(0),
        }
    }
}

/// The code of one sub.
#[derive(Clone)]
pub struct Stored {
    pub(super) code: Arc<Code>,
    pub(super) extent: Extent,
}

impl Stored {
    pub fn size(&self) -> usize {
        self.extent.span.len() * size_of::<i32>()
    }

    /// The instructions, which have yet to be verified.
    pub fn decode(&self) -> Loaded<Vec<Instruction>> {
        let (code, mut plan) = (&*self.code, Plan::default());
        // Loading has paid for this plan.
        plan.make(code, &self.extent, &mut { usize::MAX })?;
        let mut decoder = Decoder {
            code,
            plan: &plan,
            location: Location::default(),
            instructions: Vec::with_capacity(plan.instruction_count),
        };
        for group in &plan.groups {
            let steps = &plan.steps[group.steps.clone()];
            let first_op = self.extent.first_op + group.steps.start;
            decoder.location = code.location(steps[0].position, first_op);
            decoder.group(steps).ok_or(LoadError::Damaged)?;
        }
        if decoder.instructions.len() < plan.instruction_count {
            decoder.emit("end", smallvec![]);
        }
        Ok(decoder.instructions)
    }
}

type Operands = SmallVec<[Operand; 3]>;

struct Decoder<'a> {
    code: &'a Code,
    plan: &'a Plan<'a>,
    location: Location,
    instructions: Vec<Instruction>,
}

impl Decoder<'_> {
    fn group(&mut self, steps: &[Step]) -> Option<()> {
        let (list, rest) = match steps {
            [step] => return self.single(step),
            [list, rest @ ..] => (list, rest),
            [] => return None,
        };
        // The temporary is gone, so the call names what was put into it.
        let (mut operands, call, is_named) = match rest[0].op.role {
            role @ (Role::LoadSub | Role::FindSub) => {
                (smallvec![self.operand(&rest[0], 1)?], &rest[1], role == Role::FindSub)
            }
            _ => (self.operands(&rest[0])?, &rest[0], false),
        };
        let name = match call.op.role {
            Role::Return => "return_values",
            Role::Yield => "yield_values",
            Role::Invoke if is_named => "call_named",
            Role::Invoke => "call",
            Role::TailCall if is_named => "tail_call_named",
            Role::TailCall => "tail_call",
            Role::CallMethod => "call_method",
            _ => "tail_call_method",
        };
        let has_invocant = matches!(call.op.role, Role::CallMethod | Role::TailCallMethod);
        operands.push(self.list(list, has_invocant.into())?);
        if let Some(results) = rest.last().filter(|step| step.op.role == Role::GetResults) {
            operands.push(self.list(results, 0)?);
        }
        self.emit(name, operands)
    }

    fn single(&mut self, step: &Step) -> Option<()> {
        let operands = match step.op.role {
            role if role.has_list() => smallvec![self.list(step, 0)?],
            Role::TellInHalves => {
                let [high, low, handle] = self.operands(step)?.into_inner().ok()?;
                self.emit("tell", smallvec![low.clone(), handle])?;
                self.emit("shr", smallvec![high, low.clone(), Operand::Int(32)])?;
                return self.emit("band", smallvec![low, Operand::Int(u32::MAX.into())]);
            }
            _ => self.operands(step)?,
        };
        if !step.op.row.accepts(&operands) {
            return self.emit(step.op.name, operands);
        }
        self.instructions.push(Instruction { op: step.op.row, operands, location: self.location });
        Some(())
    }

    fn emit(&mut self, name: &str, operands: Operands) -> Option<()> {
        let op = *Op::named(name).iter().find(|op| op.accepts(&operands))?;
        self.instructions.push(Instruction { op, operands, location: self.location });
        Some(())
    }

    fn operands(&self, step: &Step) -> Option<Operands> {
        let mut operands = Operands::with_capacity(step.operands.len());
        for index in 0..step.operands.len() {
            operands.push(self.operand(step, index)?);
        }
        Some(operands)
    }

    #[inline]
    fn operand(&self, step: &Step, index: usize) -> Option<Operand> {
        match (step.op.slots[index], step.operands[index]) {
            (Slot::Label, distance) => {
                let target = step.position.wrapping_add(distance as usize);
                // Given a PMC, `set_addr` also takes an int that is no label.
                let int = Operand::Int(self.code.large_ints.widen(distance));
                let int = Some(int).filter(|_| step.op.name == "set_addr");
                self.plan.instruction_at(target).map(Operand::Label).or(int)
            }
            (slot, word) => self.value(slot, word),
        }
    }

    fn value(&self, slot: Slot, word: i32) -> Option<Operand> {
        let in_brackets = |part| match part {
            Operand::Key(_) => part,
            _ => Operand::Key([part].into()),
        };
        match slot {
            Slot::Register(kind) => self.plan.register(kind, word).map(Operand::Register),
            Slot::Constant(Kind::Int) => Some(Operand::Int(self.code.large_ints.widen(word))),
            Slot::Constant(Kind::Num) => {
                self.code.floats.get(word as usize).map(|&n| Operand::Num(n))
            }
            Slot::Constant(Kind::Str) => Some(Operand::Str(StringId(word.try_into().ok()?))),
            Slot::Constant(Kind::Pmc) => self.constant(word),
            Slot::KeyRegister(kind) => self.value(Slot::Register(kind), word).map(in_brackets),
            Slot::KeyConstant(kind) => self.value(Slot::Constant(kind), word).map(in_brackets),
            Slot::Label => None,
        }
    }

    fn constant(&self, number: i32) -> Option<Operand> {
        let mut value = self.code.constants.get(number as usize)?.value.clone()?;
        if let Operand::Key(parts) = &mut value {
            for part in parts {
                if let Operand::Register(register) = part {
                    *register = self.plan.register(register.kind, register.index as i32)?;
                }
            }
        }
        Some(value)
    }

    /// The list of `set_args` or one of its kin, without its first `skipped` values.
    fn list(&self, step: &Step, skipped: usize) -> Option<Operand> {
        let receives = matches!(step.op.role, Role::GetParams | Role::GetResults);
        let all_flags = self.code.flags(step.operands[0])?;
        let (mut arguments, mut name) = (Vec::with_capacity(all_flags.len() - skipped), None);
        for (&bits, &word) in all_flags.iter().zip(&step.operands[1..]).skip(skipped) {
            let value = self.value(Slot::in_list(bits), word)?;
            let mut flags = ArgumentFlags::from_bits(bits);
            if flags.named && !flags.spread && name.is_none() {
                name = Some(value);
                continue;
            }
            // A parameter with a name takes one argument, even if it is `:slurpy`.
            flags.spread &= !(receives && name.is_some());
            flags.named &= flags.spread;
            flags.optional &= receives;
            flags.opt_flag &= receives;
            arguments.push(Argument { value, name: name.take(), flags });
        }
        name.is_none().then(|| Operand::List(arguments.into()))
    }
}
