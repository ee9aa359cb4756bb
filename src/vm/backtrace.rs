//! Where each frame of a chain is, and how that is printed.

use super::Frame;
use crate::code::Pc;
use crate::types::Sub;

impl Frame {
    /// Each frame of the chain with the instruction that it is at, given this one's.
    /// The idle frame at the bottom is left out.
    pub fn positions(self, pc: Pc) -> impl Iterator<Item = (Frame, Pc)> {
        let step = |&(frame, _): &(Frame, Pc)| Some((frame.caller()?, frame.return_to.get()));
        std::iter::successors(Some((self, pc)), step)
            .filter(|(frame, _)| !frame.sub.get().is_null())
    }
}

pub fn line(role: &str, frame: Frame, pc: Pc) -> String {
    let name = frame.sub.get().cast::<Sub>().map(|sub| sub.full_name()).unwrap_or_default();
    let place = crate::vm::Position { frame, pc }.describe();
    format!("{role} '{name}' pc {} {place}", frame.code.index_of(pc))
}

/// One line for each frame, with runs of the same call folded.
pub fn describe(frame: Frame, pc: Pc) -> Vec<String> {
    let mut lines = Vec::new();
    let mut positions = frame.positions(pc).peekable();
    while let Some((frame, pc)) = positions.next() {
        let role = if lines.is_empty() { "current instr.:" } else { "called from Sub" };
        let is_caller = !lines.is_empty();
        lines.push(line(role, frame, pc));
        let repeats =
            std::iter::from_fn(|| positions.next_if(|&(_, next)| is_caller && next == pc)).count();
        if repeats > 0 {
            lines.push(format!("... call repeated {repeats} times"));
        }
    }
    lines
}
