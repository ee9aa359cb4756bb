//! Input and output.

use crate::Vm;
use pmc::prelude::*;
use std::io::Write;

/// The standard streams.
#[derive(Default)]
pub struct Streams {}

impl Trace for Streams {
    fn trace(&self, _: &mut Tracer) {}
}

impl Streams {
    pub fn flush_all(&self, vm: &Vm) -> Res<()> {
        std::io::stdout().flush().map_err(|error| vm.error(ErrorKind::PioError, error.to_string()))
    }

    pub fn write_error(&self, _: &Vm, text: &str) {
        eprint!("{text}");
    }
}
