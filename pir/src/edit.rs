//! Adding strings, constants, registers and instructions to a [`Program`].

use crate::*;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};

/// A [`Program`] with indexes of its strings and constants, so that each is added only once.
#[derive(Debug, Default)]
pub struct Editor {
    program: Program,
    hasher: DefaultHashBuilder,
    strings: HashTable<StringId>,
    constants: HashMap<Constant, ConstantId>,
}

impl Editor {
    pub fn new(program: Program) -> Editor {
        let constants = program.constants.iter().cloned().zip((0..).map(ConstantId)).collect();
        let mut editor = Editor { program, constants, ..Editor::default() };
        let hash = |id: &StringId| editor.hasher.hash_one(&editor.program[*id]);
        for id in (0..editor.program.strings.len() as u32).map(StringId) {
            editor.strings.insert_unique(hash(&id), id, hash);
        }
        editor
    }

    pub fn finish(self) -> Program {
        self.program
    }

    pub fn string(&mut self, text: impl Into<Text>) -> StringId {
        let (text, strings, hasher) = (text.into(), &mut self.program.strings, &self.hasher);
        let entry = self.strings.entry(
            hasher.hash_one(&text),
            |id| strings.get(id.0 as usize) == Some(&text),
            |id| strings.get(id.0 as usize).map_or(0, |known| hasher.hash_one(known)),
        );
        let add = || {
            strings.push(text);
            StringId(strings.len() as u32 - 1)
        };
        *entry.or_insert_with(add).get()
    }

    pub fn constant(&mut self, constant: Constant) -> ConstantId {
        let constants = &mut self.program.constants;
        *self.constants.entry(constant).or_insert_with_key(|constant| {
            constants.push(constant.clone());
            ConstantId(constants.len() as u32 - 1)
        })
    }
}

impl Deref for Editor {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

impl DerefMut for Editor {
    fn deref_mut(&mut self) -> &mut Program {
        &mut self.program
    }
}

impl Sub {
    pub fn new_register(&mut self, kind: Kind) -> Register {
        let count = &mut self.registers[kind as usize];
        *count += 1;
        Register { kind, index: *count - 1 }
    }
}

impl Instruction {
    /// Takes the first op of this name that the operands fit.
    pub fn new(
        name: &str,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Result<Instruction, VerifyError> {
        let operands: smallvec::SmallVec<_> = operands.into_iter().collect();
        let op = Op::named(name).iter().find(|op| op.accepts(&operands));
        let op = *op.ok_or_else(|| format!("no op '{name}' takes the operands {operands:?}"))?;
        Ok(Instruction { op, operands, location: Location::default() })
    }

    pub fn labels_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.operands.iter_mut().filter_map(|operand| match operand {
            Operand::Label(target) => Some(target),
            _ => None,
        })
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::Register(register)
    }
}

impl From<StringId> for Operand {
    fn from(string: StringId) -> Operand {
        Operand::Str(string)
    }
}

impl From<ConstantId> for Operand {
    fn from(constant: ConstantId) -> Operand {
        Operand::Constant(constant)
    }
}

impl From<Operand> for Argument {
    /// A positional argument with no flags.
    fn from(value: Operand) -> Argument {
        Argument { value, name: None, flags: ArgumentFlags::default() }
    }
}

impl From<&str> for Text {
    /// ASCII if it can be, and otherwise UTF-8.
    fn from(text: &str) -> Text {
        let encoding = if text.is_ascii() { Encoding::Ascii } else { Encoding::Utf8 };
        Text { encoding, bytes: text.as_bytes().into() }
    }
}
