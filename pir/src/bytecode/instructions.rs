//! A sub's instructions, which may still be in the bytes of their file.
//!
//! A run calls few of a large library's subs, so each is decoded and verified on first use.

use super::wire::{Reader, Wire, Writer};
use super::{LoadError, parrot};
use crate::verify::Bounds;
use crate::{Instruction, Location, Op, Operand, StringId};
use std::borrow::Cow;
use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, OnceLock};

/// A bytecode file, and the ops that its numbers stand for.
#[derive(Default)]
pub struct File {
    pub bytes: Vec<u8>,
    pub version: u32,
    pub ops: Vec<Op>,
}

/// A `Vec` of instructions that is filled on first use.
///
/// If what was stored turns out not to be valid, it holds a `die` in place of that.
#[derive(Clone, Default)]
pub struct Instructions {
    decoded: OnceLock<Vec<Instruction>>,
    stored: Option<Stored>,
}

#[derive(Clone)]
struct Stored {
    place: Place,
    count: usize,
    bounds: Bounds,
}

#[derive(Clone)]
enum Place {
    Own(Arc<File>, Range<usize>),
    Parrot(Box<parrot::Stored>),
    /// The rest of its sub is not valid.
    Invalid(Box<LoadError>),
}

impl Stored {
    fn decode(&self) -> Result<Vec<Instruction>, LoadError> {
        let code = match &self.place {
            Place::Own(file, span) => {
                let mut reader = Reader { rest: &file.bytes[span.clone()], file };
                let code = reader.items(self.count, Instruction::read);
                code.filter(|_| reader.rest.is_empty()).ok_or(LoadError::Damaged)?
            }
            Place::Parrot(code) => code.decode()?,
            Place::Invalid(error) => return Err(LoadError::clone(error)),
        };
        self.bounds.code(&code).map_err(LoadError::Invalid)?;
        Ok(code)
    }

    fn size(&self) -> usize {
        match &self.place {
            Place::Own(_, span) => span.len(),
            Place::Parrot(code) => code.size(),
            Place::Invalid(_) => 0,
        }
    }
}

impl Instructions {
    fn stored(place: Place, count: usize) -> Instructions {
        let stored = Stored { place, count, bounds: Bounds::default() };
        Instructions { decoded: OnceLock::new(), stored: Some(stored) }
    }

    pub(super) fn from_parrot(code: parrot::Stored, count: usize) -> Instructions {
        Instructions::stored(Place::Parrot(code.into()), count)
    }

    pub(super) fn invalid(error: LoadError) -> Instructions {
        Instructions::stored(Place::Invalid(error.into()), stand_in().len())
    }

    /// How many there are, without decoding them.
    pub fn count(&self) -> usize {
        self.stored.as_ref().map_or_else(|| self.len(), |stored| stored.count)
    }

    /// Roughly how many bytes they take now.
    pub fn size_in_memory(&self) -> usize {
        let boxed = |operand: &Operand| match operand {
            Operand::Key(parts) => size_of_val(&**parts),
            Operand::List(items) => size_of_val(&**items),
            _ => 0,
        };
        let decoded = self.decoded.get().map_or(0, |code| {
            let operands = code.iter().flat_map(|instruction| &instruction.operands);
            code.capacity() * size_of::<Instruction>() + operands.map(boxed).sum::<usize>()
        });
        decoded + self.stored.as_ref().map_or(0, |stored| stored.size())
    }

    /// For a reader that needs them once: what it decodes is not kept.
    pub fn read_once(&self) -> Result<Cow<'_, [Instruction]>, LoadError> {
        match &self.stored {
            Some(stored) => stored.decode().map(Cow::Owned),
            None => Ok(Cow::Borrowed(self)),
        }
    }

    pub(super) fn set_bounds(&mut self, bounds: Bounds) {
        self.stored.iter_mut().for_each(|stored| stored.bounds = bounds);
    }
}

/// It dies with the program's first string, which exists because the sub has a name.
fn stand_in() -> Vec<Instruction> {
    let instruction = |name, operands: &[Operand]| {
        let op = Op::named(name).iter().copied().find(|op| op.accepts(operands))?;
        Some(Instruction { op, operands: operands.into(), location: Location::default() })
    };
    let die = instruction("die", &[Operand::Str(StringId(0))]);
    die.into_iter().chain(instruction("end", &[])).collect()
}

impl Deref for Instructions {
    type Target = Vec<Instruction>;

    #[inline]
    fn deref(&self) -> &Vec<Instruction> {
        let decode = |stored: &Stored| stored.decode().unwrap_or_else(|_| stand_in());
        self.decoded.get_or_init(|| self.stored.as_ref().map(decode).unwrap_or_default())
    }
}

impl DerefMut for Instructions {
    fn deref_mut(&mut self) -> &mut Vec<Instruction> {
        _ = Deref::deref(self);
        self.stored = None;
        self.decoded.get_mut().expect("reading them has decoded them")
    }
}

impl From<Vec<Instruction>> for Instructions {
    fn from(code: Vec<Instruction>) -> Self {
        Instructions { decoded: code.into(), stored: None }
    }
}

impl<'a> IntoIterator for &'a Instructions {
    type Item = &'a Instruction;
    type IntoIter = std::slice::Iter<'a, Instruction>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Instructions {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl std::fmt::Debug for Instructions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

/// Their count, and then their bytes as a sequence, so that a reader can skip them.
impl Wire for Instructions {
    fn write(&self, out: &mut Writer) {
        let code = self.read_once().unwrap_or_else(|error| {
            out.flaw = Some(error);
            Cow::Borrowed(self)
        });
        (code.len() as u64).write(out);
        out.sized(|out| code.iter().for_each(|instruction| instruction.write(out)));
    }

    fn read(input: &mut Reader) -> Option<Self> {
        let (count, size) = (input.length()?, input.bytes()?.len());
        let end = input.position();
        let place = Place::Own(input.file.clone(), end - size..end);
        (count <= size).then(|| Instructions::stored(place, count))
    }
}
