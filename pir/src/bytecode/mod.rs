//! The bytecode file: a header, a table of the ops in use, and the [`Program`].
//!
//! Parrot's files are read too, but never written.

mod instructions;
mod parrot;
mod table;
pub(crate) mod wire;

pub use instructions::Instructions;
pub use parrot::{CatalogOperand, OpCatalog};
pub use table::Table;

use crate::verify::{Bounds, Counts};
use crate::{Op, ParrotVersion, Program, VerifyError};
use instructions::File;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use wire::{Reader, Wire, Writer};

/// As in PNG, the line ends show a file that went through a text-mode transfer.
const MAGIC: &[u8; 8] = b"\xFECBC\r\n\x1A\n";

/// Changes with the layout of the file, and when an op changes its meaning but not its signature.
pub const BYTECODE_VERSION: u32 = 3;
const OLDEST_VERSION: u32 = 2;

/// The magic number, the version and the checksum.
const HEADER_SIZE: usize = 16;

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
    bytes.starts_with(&MAGIC[..4]) || is_parrot_bytecode(bytes)
}

/// Whether a file that starts so is meant as Parrot's bytecode.
pub fn is_parrot_bytecode(start: &[u8]) -> bool {
    parrot_image::is_parrot_file(start)
}

impl Program {
    /// The bytecode file. The same program always gives the same bytes.
    ///
    /// A program that fails [`verify`](Self::verify) gives a file that does not load.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode().0
    }

    /// The same, but an error if a sub that was loaded lazily turns out not to be valid.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>, LoadError> {
        let (bytes, flaw) = self.encode();
        flaw.map_or(Ok(bytes), Err)
    }

    fn encode(&self) -> (Vec<u8>, Option<LoadError>) {
        let mut program = Writer::default();
        self.write(&mut program);
        let mut table = Writer::default();
        program.ops.iter().map(|op| op.signature()).collect::<Vec<_>>().write(&mut table);
        let version = BYTECODE_VERSION.to_le_bytes();
        let mut bytes = [MAGIC, &version[..], &[0; 4], &table.bytes, &program.bytes].concat();
        let checksum = crc32fast::hash(&bytes[HEADER_SIZE..]);
        bytes[HEADER_SIZE - 4..HEADER_SIZE].copy_from_slice(&checksum.to_le_bytes());
        (bytes, program.flaw)
    }

    /// Reads a bytecode file, ours or Parrot 8.2's, and verifies the program.
    pub fn from_bytes(bytes: &[u8]) -> Result<Program, LoadError> {
        let mut program = Program::from_bytes_lazily(bytes)?;
        program.decode_all().map(|()| program)
    }

    /// Decodes and verifies all that is still in its file.
    pub fn decode_all(&mut self) -> Result<(), LoadError> {
        self.strings.decode_all();
        for sub in &mut self.subs {
            if let Cow::Owned(code) = sub.code.read_once()? {
                sub.code = code.into();
            }
        }
        Ok(())
    }

    /// Reads a bytecode file, but decodes and verifies each sub on first use. Given a `Vec`, it uses
    /// our own format in place.
    pub fn from_bytes_lazily<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Program, LoadError> {
        let bytes = bytes.into();
        if is_parrot_bytecode(&bytes) {
            return Program::from_parrot(&bytes);
        }
        let (_, checksum) = header(&bytes)?;
        if checksum != crc32fast::hash(&bytes[HEADER_SIZE..]) {
            return Err(LoadError::Damaged);
        }
        Program::from_intact_bytes(bytes.into_owned())
    }

    /// The same for a file of ours whose checksum need not be checked. It is verified all the same.
    pub fn from_intact_bytes(bytes: Vec<u8>) -> Result<Program, LoadError> {
        let (version, _) = header(&bytes)?;
        let mut reader = Reader { rest: &bytes[HEADER_SIZE..], file: &Arc::default() };
        let ops = op_table(&mut reader)?;
        let start = bytes.len() - reader.rest.len();
        let file = &Arc::new(File { bytes, version, ops });
        Program::scan(&mut Reader { rest: &file.bytes[start..], file })
    }

    fn from_parrot(bytes: &[u8]) -> Result<Program, LoadError> {
        let mut program = parrot::read(bytes)?;
        program.verify_outline().map_err(LoadError::Invalid)?;
        let counts = Counts::of(&program);
        for (sub, id) in program.subs.iter_mut().zip((0..).map(crate::SubId)) {
            let bounds = Bounds::new(counts, id, sub);
            sub.code.set_bounds(bounds);
        }
        Ok(program)
    }
}

/// The file's version and checksum.
fn header(bytes: &[u8]) -> Result<(u32, u32), LoadError> {
    if !is_bytecode(bytes) {
        return Err(LoadError::NotBytecode);
    }
    let rest = bytes.strip_prefix(MAGIC).ok_or(LoadError::Damaged)?;
    let [version, checksum, ..] = *rest.as_chunks().0 else { return Err(LoadError::Damaged) };
    match u32::from_le_bytes(version) {
        version @ OLDEST_VERSION..=BYTECODE_VERSION => Ok((version, u32::from_le_bytes(checksum))),
        other => Err(LoadError::OtherVersion(other)),
    }
}

fn op_table(input: &mut Reader) -> Result<Vec<Op>, LoadError> {
    let count = input.length().ok_or(LoadError::Damaged)?;
    let op = |_| {
        let signature = input.bytes().and_then(|bytes| str::from_utf8(bytes).ok());
        let signature = signature.ok_or(LoadError::Damaged)?;
        let name = signature.split('(').next().unwrap_or_default();
        let op = Op::named(name).iter().find(|op| op.has_signature(signature));
        op.copied().ok_or_else(|| LoadError::UnknownOp(signature.into()))
    };
    (0..count).map(op).collect()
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
