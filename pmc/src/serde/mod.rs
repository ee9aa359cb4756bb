//! Between Rust values and PMC graphs, through serde.
//!
//! | serde | PMC |
//! |---|---|
//! | bool, integer, float, string | Boolean, Integer (BigInt past 64 bits), Float, String |
//! | bytes | a String in the binary encoding |
//! | none, unit | null; Undef reads as that too |
//! | sequence, tuple | ResizablePMCArray; any array reads as that |
//! | map, struct | Hash; an OrderedHash and an object's attributes read as that too |
//! | enum | the variant's name, or a Hash from that to its data |
//!
//! ```
//! # extern crate corella_pmc as pmc;
//! // SAFETY: no handle outlives it, and nothing is collected.
//! let rt = unsafe { pmc::Runtime::new() };
//! let graph = pmc::serde::to_pmc(&rt, &[("oat", 2), ("rye", 5)]).unwrap();
//! let copy: Vec<(String, u8)> = pmc::serde::from_pmc(&rt, graph).unwrap();
//! assert_eq!(copy[1], ("rye".into(), 5));
//! ```

mod build;
mod json;
mod read;
mod view;

pub use build::Seed;
pub use json::{from_json, from_json_str, to_json, to_json_str};
pub use read::Graph;

use crate::{ErrorKind, Pmc, Runtime, Throw};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;

/// How deep containers may nest, in either direction.
pub const MAX_DEPTH: usize = 1000;

#[derive(Debug)]
pub struct Error(String);

impl Error {
    /// The exception for PIR, whose message starts with `doing`.
    pub fn into_throw(self, rt: &Runtime, doing: &str) -> Throw {
        rt.error(ErrorKind::InvalidOperation, format!("{doing}: {self}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error(message.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error(message.to_string())
    }
}

/// The graph for any value that can be serialised.
pub fn to_pmc<T: Serialize + ?Sized>(rt: &Runtime, value: &T) -> Result<Pmc, Error> {
    rt.heap.enter(|| value.serialize(Seed::new(rt)))
}

/// The value that a graph stands for. What is shared is read each time; a cycle is an error.
pub fn from_pmc<T: DeserializeOwned>(rt: &Runtime, root: Pmc) -> Result<T, Error> {
    rt.heap.enter(|| T::deserialize(Graph::new(rt, root)))
}

#[inline]
fn check_depth(rt: &Runtime, depth: usize) -> Result<(), Error> {
    if depth >= MAX_DEPTH || rt.heap.stack_is_exhausted() {
        return Err(Error(format!("the data is nested more than {depth} levels deep")));
    }
    Ok(())
}
