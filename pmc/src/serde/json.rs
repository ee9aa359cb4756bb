//! JSON text to a graph and back.

use super::{Error, Graph, Seed};
use crate::{Pmc, Runtime};
use serde::de::DeserializeSeed;

/// With `pretty`, one value a line, indented.
pub fn to_json(rt: &Runtime, root: Pmc, pretty: bool) -> Result<String, Error> {
    let graph = Graph::new(rt, root).finite();
    let write = if pretty { serde_json::to_string_pretty } else { serde_json::to_string };
    rt.heap.enter(|| write(&graph)).map_err(|error| Error(error.to_string()))
}

/// `text` is UTF-8, and may start with a byte order mark.
pub fn from_json(rt: &Runtime, text: &[u8]) -> Result<Pmc, Error> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut parser = serde_json::Deserializer::from_slice(text);
    // The seed has its own limit, which is higher.
    parser.disable_recursion_limit();
    let root = rt.heap.enter(|| rt.heap.all_live(|| Seed::new(rt).deserialize(&mut parser)));
    root.and_then(|root| parser.end().map(|()| root)).map_err(|error| Error(error.to_string()))
}
