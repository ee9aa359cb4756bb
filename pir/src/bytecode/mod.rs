//! The bytecode file: a header, a table of the ops in use, and the [`Program`].
//!
//! Parrot's files are read too, but never written.

mod instructions;
mod parrot;
mod wire;

pub use instructions::Instructions;
pub use parrot::{CatalogOperand, OpCatalog};

use crate::verify::Bounds;
use crate::{Op, ParrotVersion, Program, VerifyError};
use instructions::File;
use std::fmt;
use std::sync::Arc;
use wire::{Reader, Wire, Writer};

/// As in PNG, the line ends show a file that went through a text-mode transfer.
const MAGIC: &[u8; 8] = b"\xFECBC\r\n\x1A\n";

/// Changes with the layout of the file, and when an op changes its meaning but not its signature.
pub const BYTECODE_VERSION: u32 = 2;

/// Why bytes are not a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadError {
    NotBytecode,
    /// A Parrot wrote it whose format is not that of 8.2.
    ParrotVersion(ParrotVersion),
    /// Parrot wrote it, and it needs what Corella lacks. The clause says what.
    Unsupported(String),
    /// Its format has this version.
    OtherVersion(u32),
    /// It uses an op, with this signature, that this version lacks.
    UnknownOp(String),
    /// It is cut short or altered.
    Damaged,
    /// It is intact, but holds a program that is not safe to run.
    Invalid(VerifyError),
}

impl LoadError {
    /// Whether another VM or version wrote the file, so that its source should be used instead.
    pub fn is_foreign(&self) -> bool {
        !matches!(self, Self::NotBytecode | Self::Damaged | Self::Invalid(_))
    }
}

impl std::error::Error for LoadError {}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotBytecode => return f.write_str("it is not a bytecode file"),
            Self::ParrotVersion(version) => parrot_image::Error::OtherVersion(*version).fmt(f),
            Self::Unsupported(reason) => return f.write_str(reason),
            Self::OtherVersion(version) => {
                write!(f, "it is bytecode of version {version}, not {BYTECODE_VERSION}")
            }
            Self::UnknownOp(op) => write!(f, "it uses the op {op}, which this version lacks"),
            Self::Damaged => f.write_str("the bytecode is damaged or cut short"),
            Self::Invalid(error) => write!(f, "the bytecode is not valid ({error})"),
        }?;
        f.write_str("; recompile it from its source")
    }
}

/// Whether a file is meant as bytecode, ours or Parrot's, and not as source.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC[..4]) || parrot_image::is_parrot_file(bytes)
}

impl Program {
    /// The bytecode file. The same program always gives the same bytes.
    ///
    /// A program that fails [`verify`](Self::verify) gives a file that does not load.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut program = Writer::default();
        self.write(&mut program);
        let mut table = Writer::default();
        program.ops.iter().map(|op| op.signature()).collect::<Vec<_>>().write(&mut table);
        let body = [table.bytes, program.bytes].concat();
        let checksum = crc32fast::hash(&body);
        [MAGIC, &BYTECODE_VERSION.to_le_bytes()[..], &checksum.to_le_bytes(), &body].concat()
    }

    /// Reads a bytecode file, ours or Parrot 8.2's, and verifies the program.
    pub fn from_bytes(bytes: &[u8]) -> Result<Program, LoadError> {
        let mut program = Program::from_bytes_lazily(bytes)?;
        for sub in &mut program.subs {
            sub.code = sub.code.read_once()?.into_owned().into();
        }
        Ok(program)
    }

    /// Reads a bytecode file, but decodes and verifies each sub's [`Instructions`] on first use.
    pub fn from_bytes_lazily(bytes: &[u8]) -> Result<Program, LoadError> {
        let read =
            if parrot_image::is_parrot_file(bytes) { parrot::read } else { Program::read_own };
        let mut program = read(bytes)?;
        program.verify_outline().map_err(LoadError::Invalid)?;
        for index in 0..program.subs.len() {
            let bounds = Bounds::of(&program, crate::SubId(index as u32));
            program.subs[index].code.set_bounds(bounds);
        }
        Ok(program)
    }

    fn read_own(bytes: &[u8]) -> Result<Program, LoadError> {
        let mut reader = Reader { rest: body(bytes)?, file: &Arc::default() };
        let mut ops = Vec::new();
        for signature in Vec::<String>::read(&mut reader).ok_or(LoadError::Damaged)? {
            let name = signature.split('(').next().unwrap_or_default();
            let op = Op::named(name).iter().find(|op| op.has_signature(&signature));
            ops.push(*op.ok_or(LoadError::UnknownOp(signature))?);
        }
        let file = &Arc::new(File { bytes: reader.rest.into(), ops });
        let mut reader = Reader { rest: &file.bytes, file };
        let program = Program::read(&mut reader).filter(|_| reader.rest.is_empty());
        program.ok_or(LoadError::Damaged)
    }
}

/// Checks the header, and gives what follows it.
fn body(bytes: &[u8]) -> Result<&[u8], LoadError> {
    if !is_bytecode(bytes) {
        return Err(LoadError::NotBytecode);
    }
    let rest = bytes.strip_prefix(MAGIC).ok_or(LoadError::Damaged)?;
    let (&version, rest) = rest.split_first_chunk().ok_or(LoadError::Damaged)?;
    let (&checksum, body) = rest.split_first_chunk().ok_or(LoadError::Damaged)?;
    match u32::from_le_bytes(version) {
        BYTECODE_VERSION if u32::from_le_bytes(checksum) == crc32fast::hash(body) => Ok(body),
        BYTECODE_VERSION => Err(LoadError::Damaged),
        other => Err(LoadError::OtherVersion(other)),
    }
}

impl Op {
    /// Its name and operands as the op table spells them, such as `add(out I, in I, in I)`.
    pub fn signature(self) -> String {
        self.signature_parts().collect()
    }

    fn has_signature(self, signature: &str) -> bool {
        self.signature_parts().try_fold(signature, |rest, part| rest.strip_prefix(part)) == Some("")
    }

    fn signature_parts(self) -> impl Iterator<Item = &'static str> {
        let operands =
            self.info().operands.iter().enumerate().flat_map(|(position, &(direction, ty))| {
                [if position == 0 { "" } else { ", " }, direction.keyword(), " ", ty.keyword()]
            });
        [self.info().name, "("].into_iter().chain(operands).chain([")"])
    }
}
