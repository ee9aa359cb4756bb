//! JSON text to a graph and back.

use super::{Error, Graph, Seed};
use crate::heap::fallibly;
use crate::string::MAX_STRING_LENGTH;
use crate::{Pmc, Runtime};
use serde::de::DeserializeSeed;
use std::io::{self, Write};

/// With `pretty`, one value a line, indented.
pub fn to_json(rt: &Runtime, root: Pmc, pretty: bool) -> Result<String, Error> {
    let graph = Graph::new(rt, root).finite();
    let mut text = Bounded { bytes: Vec::new(), limit: rt.heap.limit().min(MAX_STRING_LENGTH) };
    let write = if pretty { serde_json::to_writer_pretty } else { serde_json::to_writer };
    rt.heap.enter(|| write(&mut text, &graph)).map_err(|error| Error(error.to_string()))?;
    String::from_utf8(text.bytes).map_err(|error| Error(error.to_string()))
}

/// What is shared is written each time, so a small graph can have a text of any size.
struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Bounded {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        self.write_all(more).map(|()| more.len())
    }

    #[inline]
    fn write_all(&mut self, more: &[u8]) -> io::Result<()> {
        let needed = self.bytes.len() + more.len();
        if needed > self.limit
            || needed > self.bytes.capacity()
                && fallibly(|| self.bytes.try_reserve(more.len())).is_err()
        {
            return Err(io::Error::other("string too long"));
        }
        self.bytes.extend_from_slice(more);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `text` is UTF-8, and may start with a byte order mark.
pub fn from_json(rt: &Runtime, text: &[u8]) -> Result<Pmc, Error> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut parser = serde_json::Deserializer::from_slice(text);
    // The seed has its own limit, which is higher.
    parser.disable_recursion_limit();
    let root = rt.heap.enter(|| Seed::new(rt).deserialize(&mut parser));
    root.and_then(|root| parser.end().map(|()| root)).map_err(|error| Error(error.to_string()))
}
