//! What Parrot 8.2 froze, as plain data.
//!
//! A freeze image holds one graph of objects. The constant table of a bytecode file holds one for
//! each constant, in the same form. So both `corella-pir`, which knows nothing of the heap, and
//! `corella-pmc`, which knows nothing of bytecode, read them through this crate.
//!
//! The bytes may be anything. Nothing recurses, and time and memory grow with their real size.

#![forbid(unsafe_code)]

mod graph;
mod read;
mod types;
mod words;

pub use graph::*;
pub use types::Type;
pub use words::{Encoding, Format, Text, Words, is_parrot_file};

use std::fmt;

/// The Parrot that wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub release: [u8; 3],
    /// The major and minor number of its file format.
    pub format: [u8; 2],
}

impl Version {
    /// The one format that can be read. Each format numbers the ops or the types differently.
    pub const KNOWN_FORMAT: [u8; 2] = [13, 1];
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Version { release: [major, minor, patch], format: [first, second] } = self;
        write!(f, "Parrot {major}.{minor}.{patch} (format {first}.{second})")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    OtherVersion(Version),
    /// It holds an object of this type, whose layout is not known.
    UnknownType(Type),
    Truncated,
    /// With a clause that says how.
    Damaged(&'static str),
}

pub type Outcome<T> = Result<T, Error>;

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::OtherVersion(version) => {
                let [major, minor] = Version::KNOWN_FORMAT;
                write!(
                    f,
                    "{version} wrote it, and only format {major}.{minor}, of Parrot 8.2, is read"
                )
            }
            Error::UnknownType(ty) => match ty.name() {
                Some(name) => write!(f, "it holds one of Parrot's {name} objects"),
                None => write!(f, "it holds an object of type {}, from a C extension", ty.0),
            },
            Error::Truncated => f.write_str("it is cut short"),
            Error::Damaged(how) => write!(f, "it is damaged: {how}"),
        }
    }
}
