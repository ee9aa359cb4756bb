//! Checks everything about a [`Program`] that the VM takes on trust.

use crate::ops::Type;
use crate::*;
use hashbrown::HashSet;
use std::fmt;

/// How many registers of one kind a sub may have.
pub const MAX_REGISTERS: u32 = 1 << 20;
/// How many instructions a sub may have. The VM keeps a branch as a 32-bit distance in bytes.
pub const MAX_INSTRUCTIONS: usize = 1 << 24;
/// How many different annotation keys a sub may use. Each sub repeats those in force before it.
pub const MAX_ANNOTATION_KEYS: usize = 256;

/// Why a program, or an edit of one, is not safe to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub sub: Option<SubId>,
    /// An index into that sub's code.
    pub instruction: Option<usize>,
    pub message: String,
}

impl From<String> for VerifyError {
    fn from(message: String) -> VerifyError {
        VerifyError { sub: None, instruction: None, message }
    }
}

impl std::error::Error for VerifyError {}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(SubId(sub)) = self.sub {
            write!(f, "sub {sub}: ")?;
        }
        if let Some(instruction) = self.instruction {
            write!(f, "instruction {instruction}: ")?;
        }
        f.write_str(&self.message)
    }
}

type Checked = Result<(), String>;

fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

fn in_range(what: &str, index: u32, count: usize) -> Checked {
    if (index as usize) < count { Ok(()) } else { Err(format!("there is no {what} {index}")) }
}

impl Program {
    /// Checks that the program is safe to link and run. Whatever the compiler makes passes.
    pub fn verify(&self) -> Result<(), VerifyError> {
        self.verify_outline()?;
        (0..self.subs.len()).try_for_each(|index| self.verify_code(SubId(index as u32)))
    }

    /// Checks all but the instructions.
    pub(crate) fn verify_outline(&self) -> Result<(), VerifyError> {
        require(!self.files.is_empty(), "the program names no file")?;
        if let Some(index) = self.strings.iter().position(|text| !text.is_valid()) {
            return Err(format!("string {index} is not valid in its encoding").into());
        }
        self.check_strings(&self.libraries)?;
        for constant in &self.constants {
            match constant {
                Constant::Sub(sub) => in_range("sub", sub.0, self.subs.len())?,
                Constant::Typed { class, text } => self.check_strings([class, text])?,
            }
        }
        (0..self.subs.len()).try_for_each(|index| self.verify_header(SubId(index as u32)))
    }

    /// The part of [`verify`](Self::verify) that concerns one sub.
    pub fn verify_sub(&self, id: SubId) -> Result<(), VerifyError> {
        in_range("sub", id.0, self.subs.len())?;
        self.verify_header(id)?;
        self.verify_code(id)
    }

    fn verify_header(&self, id: SubId) -> Result<(), VerifyError> {
        let checker = Checker { program: self, sub: &self[id], bounds: Bounds::of(self, id) };
        let checked = checker.header(id).and_then(|()| checker.annotations());
        checked.map_err(|message| VerifyError { sub: Some(id), instruction: None, message })
    }

    fn verify_code(&self, id: SubId) -> Result<(), VerifyError> {
        let code = self[id].code.read_once().map_err(|error| error.to_string())?;
        Bounds::of(self, id).code(&code)
    }

    fn check_strings<'a>(&self, ids: impl IntoIterator<Item = &'a StringId>) -> Checked {
        ids.into_iter().try_for_each(|id| in_range("string", id.0, self.strings.len()))
    }
}

impl Text {
    fn is_valid(&self) -> bool {
        let last = self.encoding.last_character();
        match self.encoding {
            Encoding::Ascii => self.bytes.is_ascii(),
            Encoding::Latin1 | Encoding::Binary => true,
            _ => str::from_utf8(&self.bytes).is_ok_and(|text| text.chars().all(|c| c <= last)),
        }
    }
}

struct Checker<'a> {
    program: &'a Program,
    sub: &'a Sub,
    bounds: Bounds,
}

impl Checker<'_> {
    fn header(&self, id: SubId) -> Checked {
        let (program, sub) = (self.program, self.sub);
        program.check_strings([&sub.name, &sub.subid])?;
        program.check_strings(sub.namespace.iter().chain(&sub.tags))?;
        let optional = [sub.hll, sub.method, sub.vtable, sub.nsentry, sub.instance_of];
        program.check_strings(optional.iter().flatten())?;
        for position in sub.multi.iter().flatten() {
            if let MultiType::Class(path) = position {
                program.check_strings(path)?;
            }
        }
        // This also rules out cycles.
        require(sub.outer.is_none_or(|outer| outer.0 < id.0), "its outer sub must come before it")?;
        let few_enough = sub.registers.iter().all(|&count| count <= MAX_REGISTERS);
        require(few_enough, "it has too many registers")?;
        require(sub.code.count() <= MAX_INSTRUCTIONS, "it has too many instructions")?;
        let mut names = HashSet::new();
        for lexical in &sub.lexicals {
            program.check_strings([&lexical.name])?;
            self.bounds.register(lexical.register)?;
            require(names.insert(lexical.name), "a lexical is declared twice")?;
        }
        in_range("file", sub.location.file, program.files.len())
    }

    fn annotations(&self) -> Checked {
        let annotations = &self.sub.annotations;
        require(annotations.is_sorted_by_key(|a| a.start), "its annotations are out of order")?;
        let mut keys = smallvec::SmallVec::<[_; 4]>::new();
        for Annotation { start, key, value } in annotations {
            in_range("instruction", *start, self.bounds.instructions)?;
            self.program.check_strings([key])?;
            let is_literal = matches!(value, Operand::Int(_) | Operand::Str(_));
            require(is_literal, "an annotation must be an integer or a string")?;
            self.bounds.scalar(value)?;
            if !keys.contains(&key) {
                keys.push(key);
                require(keys.len() <= MAX_ANNOTATION_KEYS, "it has too many annotation keys")?;
            }
        }
        Ok(())
    }
}

/// All that checking a sub's instructions needs to know of the rest of the program.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    sub: u32,
    files: usize,
    strings: usize,
    constants: usize,
    instructions: usize,
    registers: [u32; 4],
    coroutine: bool,
}

impl Bounds {
    pub fn of(program: &Program, id: SubId) -> Bounds {
        let sub = &program[id];
        Bounds {
            sub: id.0,
            files: program.files.len(),
            strings: program.strings.len(),
            constants: program.constants.len(),
            instructions: sub.code.count(),
            registers: sub.registers,
            coroutine: sub.flags.coroutine,
        }
    }

    pub fn code(&self, code: &[Instruction]) -> Result<(), VerifyError> {
        let sub = Some(SubId(self.sub));
        let at = |instruction| move |message| VerifyError { sub, instruction, message };
        for (index, instruction) in code.iter().enumerate() {
            self.instruction(instruction).map_err(at(Some(index)))?;
        }
        let ends = code.last().is_some_and(|last| !last.op.falls_through());
        require(ends, "control can run off the end").map_err(at(None))
    }

    fn instruction(&self, Instruction { op, operands, location }: &Instruction) -> Checked {
        in_range("file", location.file, self.files)?;
        if !op.accepts(operands) {
            return Err(format!("the operands do not fit {op:?}"));
        }
        require(!op.info().facts.yields || self.coroutine, "only a coroutine can yield")?;
        for (operand, &(_, ty)) in operands.iter().zip(op.info().operands) {
            match operand {
                Operand::Label(target) => in_range("instruction", *target, self.instructions)?,
                Operand::Key(parts) => parts.iter().try_for_each(|part| self.scalar(part))?,
                Operand::List(list) => {
                    list.iter().try_for_each(|item| self.argument(item, ty == Type::Params))?;
                }
                _ => self.scalar(operand)?,
            }
        }
        Ok(())
    }

    fn argument(&self, argument: &Argument, receives: bool) -> Checked {
        let Argument { value, name, flags } = argument;
        self.scalar(value)?;
        if receives {
            require(matches!(value, Operand::Register(_)), "only a register can receive a value")?;
        } else {
            require(!flags.optional && !flags.opt_flag, "a passed value cannot be optional")?;
        }
        if let Some(name) = name {
            self.scalar(name)?;
            let is_string = name.kind() == Some(Kind::Str);
            let allowed = matches!(name, Operand::Str(_)) || (is_string && !receives);
            require(allowed, "a named argument's name must be a string")?;
        }
        require(
            flags.spread || !flags.named || name.is_some(),
            "only a spread value can hold named values",
        )?;
        argument.flaw().map_or(Ok(()), Err)
    }

    #[inline]
    fn scalar(&self, operand: &Operand) -> Checked {
        match operand {
            Operand::Register(register) => self.register(*register),
            Operand::Int(_) | Operand::Num(_) => Ok(()),
            Operand::Str(id) => in_range("string", id.0, self.strings),
            Operand::Constant(id) => in_range("constant", id.0, self.constants),
            _ => Err("a key or a list can hold only registers and constants".into()),
        }
    }

    fn register(&self, Register { kind, index }: Register) -> Checked {
        in_range("register", index, self.registers[kind as usize] as usize)
    }
}
