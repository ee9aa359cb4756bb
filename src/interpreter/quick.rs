//! Which instructions get a fast path.

use crate::code::Instruction;

#[derive(Clone, Copy, PartialEq, Debug)]
#[repr(u8)]
pub enum Quick {
    /// No fast path: the op's handler.
    Generic,
    /// Builds the keys that have registers in them, and then runs the op's handler.
    BuildKeys,
    /// Ends the interpreter loop.
    Leave,
}

impl Quick {
    pub fn choose(_source: &pir::Instruction, _linked: &mut Instruction) -> Quick {
        Quick::Generic
    }
}
