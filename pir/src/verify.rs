//! Checks everything about a [`Program`] that the VM takes on trust.

use crate::ops::Type;
use crate::*;
use smallvec::SmallVec;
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

/// The message is boxed so that a check gives its result in a register.
#[allow(clippy::box_collection)]
struct Flaw(Box<String>);

impl<T: Into<String>> From<T> for Flaw {
    #[cold]
    fn from(message: T) -> Flaw {
        Flaw(Box::new(message.into()))
    }
}

impl Flaw {
    fn at(self, sub: Option<SubId>, instruction: Option<usize>) -> VerifyError {
        VerifyError { sub, instruction, message: *self.0 }
    }
}

type Checked = Result<(), Flaw>;

#[inline(always)]
fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

#[inline(always)]
fn in_range(what: &str, index: u32, count: usize) -> Checked {
    #[cold]
    fn missing(what: &str, index: u32) -> Flaw {
        format!("there is no {what} {index}").into()
    }
    if (index as usize) < count { Ok(()) } else { Err(missing(what, index)) }
}

impl Program {
    /// Checks that the program is safe to link and run. Whatever the compiler makes passes.
    pub fn verify(&self) -> Result<(), VerifyError> {
        self.verify_outline()?;
        (0..self.subs.len()).try_for_each(|index| self.verify_code(SubId(index as u32)))
    }

    /// Checks all but the instructions.
    pub(crate) fn verify_outline(&self) -> Result<(), VerifyError> {
        self.verify_references()?;
        for index in 0..self.strings.len() {
            self.text(StringId(index as u32)).verify(index)?;
        }
        (0..self.subs.len()).try_for_each(|index| self.verify_header(SubId(index as u32)))
    }

    /// Checks all but the strings and the subs.
    pub(crate) fn verify_references(&self) -> Result<(), VerifyError> {
        let counts = Counts::of(self);
        let constant = |constant: &Constant| match constant {
            Constant::Sub(sub) => in_range("sub", sub.0, self.subs.len()),
            Constant::Typed { class, text } => {
                counts.strings([class, text])?;
                let is_list = self.text(*class).bytes == b"FixedIntegerArray";
                let fits = !is_list || integer_list(&self[*text]).is_some();
                require(fits, "a FixedIntegerArray constant must be a list of integers")
            }
        };
        require(!self.files.is_empty(), "the program names no file")
            .and_then(|()| counts.strings(&self.libraries))
            .and_then(|()| self.constants.iter().try_for_each(constant))
            .map_err(|flaw| flaw.at(None, None))
    }

    /// The part of [`verify`](Self::verify) that concerns one sub.
    pub fn verify_sub(&self, id: SubId) -> Result<(), VerifyError> {
        in_range("sub", id.0, self.subs.len()).map_err(|flaw| flaw.at(None, None))?;
        self.verify_header(id)?;
        self.verify_code(id)
    }

    fn verify_header(&self, id: SubId) -> Result<(), VerifyError> {
        let (counts, sub) = (Counts::of(self), &self[id]);
        counts.heading(id, sub)?;
        Bounds::new(counts, id, sub).body(sub)
    }

    fn verify_code(&self, id: SubId) -> Result<(), VerifyError> {
        let code = self[id].code.read_once().map_err(|error| error.to_string())?;
        Bounds::new(Counts::of(self), id, &self[id]).code(&code)
    }
}

impl TextRef<'_> {
    #[inline]
    pub(crate) fn verify(self, index: usize) -> Result<(), VerifyError> {
        let fits = |c| c <= self.encoding.last_character();
        let is_valid = match self.encoding {
            Encoding::Ascii => self.bytes.is_ascii(),
            Encoding::Latin1 | Encoding::Binary => true,
            _ => str::from_utf8(self.bytes).is_ok_and(|text| text.chars().all(fits)),
        };
        if is_valid {
            Ok(())
        } else {
            Err(format!("string {index} is not valid in its encoding").into())
        }
    }
}

/// All that checking a sub needs to know of the rest of the program.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    files: usize,
    strings: usize,
    constants: usize,
}

impl Counts {
    pub fn of(program: &Program) -> Counts {
        let (files, strings) = (program.files.len(), program.strings.len());
        Counts { files, strings, constants: program.constants.len() }
    }

    #[inline(always)]
    fn strings<'a>(&self, ids: impl IntoIterator<Item = &'a StringId>) -> Checked {
        ids.into_iter().try_for_each(|id| in_range("string", id.0, self.strings))
    }

    /// Checks what loading reads of a sub.
    pub fn heading(&self, id: SubId, sub: &Sub) -> Result<(), VerifyError> {
        self.check_heading(id, sub).map_err(|flaw| flaw.at(Some(id), None))
    }

    fn check_heading(&self, id: SubId, sub: &Sub) -> Checked {
        self.strings([&sub.name, &sub.subid])?;
        self.strings(&sub.namespace)?;
        self.strings(&sub.tags)?;
        for name in [&sub.hll, &sub.method, &sub.vtable, &sub.nsentry, &sub.instance_of] {
            self.strings(name)?;
        }
        for position in sub.multi.iter().flatten() {
            if let MultiType::Class(path) = position {
                self.strings(path)?;
            }
        }
        // This also rules out cycles.
        require(sub.outer.is_none_or(|outer| outer.0 < id.0), "its outer sub must come before it")
    }
}

/// All that checking a sub's instructions needs to know of anything else.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    sub: u32,
    counts: Counts,
    instructions: usize,
    registers: [u32; 4],
    coroutine: bool,
}

impl Bounds {
    pub fn new(counts: Counts, id: SubId, sub: &Sub) -> Bounds {
        let (registers, coroutine) = (sub.registers, sub.flags.coroutine);
        Bounds { sub: id.0, counts, instructions: sub.code.count(), registers, coroutine }
    }

    /// Checks what is neither in a sub's heading nor among its instructions.
    pub fn body(&self, sub: &Sub) -> Result<(), VerifyError> {
        let checked = self.declarations(sub).and_then(|()| self.annotations(&sub.annotations));
        checked.map_err(|flaw| flaw.at(Some(SubId(self.sub)), None))
    }

    fn declarations(&self, sub: &Sub) -> Checked {
        let few_enough = sub.registers.iter().all(|&count| count <= MAX_REGISTERS);
        require(few_enough, "it has too many registers")?;
        require(self.instructions <= MAX_INSTRUCTIONS, "it has too many instructions")?;
        let mut names = SmallVec::<[u32; 16]>::new();
        for lexical in &sub.lexicals {
            self.counts.strings([&lexical.name])?;
            self.register(lexical.register)?;
            names.push(lexical.name.0);
        }
        names.sort_unstable();
        require(names.is_sorted_by(|one, next| one < next), "a lexical is declared twice")?;
        in_range("file", sub.location.file, self.counts.files)
    }

    fn annotations(&self, annotations: &[Annotation]) -> Checked {
        require(annotations.is_sorted_by_key(|a| a.start), "its annotations are out of order")?;
        let mut keys = SmallVec::<[_; 4]>::new();
        for Annotation { start, key, value } in annotations {
            in_range("instruction", *start, self.instructions)?;
            self.counts.strings([key])?;
            let is_literal = matches!(value, Operand::Int(_) | Operand::Str(_));
            require(is_literal, "an annotation must be an integer or a string")?;
            self.scalar(value)?;
            if !keys.contains(&key) {
                keys.push(key);
                require(keys.len() <= MAX_ANNOTATION_KEYS, "it has too many annotation keys")?;
            }
        }
        Ok(())
    }

    pub fn code(&self, code: &[Instruction]) -> Result<(), VerifyError> {
        let sub = Some(SubId(self.sub));
        let at = |instruction| move |flaw: Flaw| flaw.at(sub, instruction);
        for (index, instruction) in code.iter().enumerate() {
            self.instruction(instruction).map_err(at(Some(index)))?;
        }
        let ends = code.last().is_some_and(|last| !last.op.falls_through());
        require(ends, "control can run off the end").map_err(at(None))
    }

    fn instruction(&self, Instruction { op, operands, location }: &Instruction) -> Checked {
        in_range("file", location.file, self.counts.files)?;
        let (info, operands) = (op.info(), operands.as_slice());
        let misfit = || Err(format!("the operands do not fit {op:?}").into());
        if operands.len() != info.operands.len() {
            return misfit();
        }
        require(!info.facts.yields || self.coroutine, "only a coroutine can yield")?;
        for (operand, &(direction, ty)) in operands.iter().zip(info.operands) {
            match operand {
                &Operand::Register(register) if ty.kind() == Some(register.kind) => {
                    self.register(register)?;
                }
                _ if !operand.fits(direction, ty) => return misfit(),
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
        argument.flaw().map_or(Ok(()), |message| Err(message.into()))
    }

    #[inline(always)]
    fn scalar(&self, operand: &Operand) -> Checked {
        match operand {
            Operand::Register(register) => self.register(*register),
            Operand::Int(_) | Operand::Num(_) => Ok(()),
            Operand::Str(id) => in_range("string", id.0, self.counts.strings),
            Operand::Constant(id) => in_range("constant", id.0, self.counts.constants),
            _ => Err("a key or a list can hold only registers and constants".into()),
        }
    }

    #[inline(always)]
    fn register(&self, Register { kind, index }: Register) -> Checked {
        in_range("register", index, self.registers[kind as usize] as usize)
    }
}
