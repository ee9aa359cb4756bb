//! Helper calls: compiled code runs an op's function on operands in scratch space, with no frame.

use super::{catch_panic, park};
use crate::Vm;
use crate::code::{Instruction, Pc};
use crate::forms::{OpFn, op_fn};
use crate::vm::Frame;
use pir::Op;
use pir::ops::{Effect, OpInfo};
use pmc::prelude::*;
use seq_macro::seq;
use std::mem::ManuallyDrop;

/// What an [`OpHelper`] returns.
pub const WENT_ON: i64 = 0;
pub const BRANCHED: i64 = 1;
pub const FAILED: i64 = 2;

/// Takes the scratch space and [`Instruction::packed_kinds`].
pub type OpHelper = extern "C" fn(&Vm, Frame, usize) -> i64;

/// Whether the op can run with no frame, at least as an attempt.
pub const fn has_helper(op: &OpInfo) -> bool {
    matches!(op.effect, Effect::Pure | Effect::Throws) || op.facts.restartable
}

/// The helper of the instruction's op.
pub fn helper_of(instruction: &Instruction) -> Option<OpHelper> {
    const _: () = assert!(Op::COUNT <= 700, "there are more ops than helpers");
    static HELPERS: [Option<OpHelper>; 700] = seq!(OP in 0..700 {
        [#(if OP < Op::COUNT && has_helper(Op::from_number(OP).info()) { Some(helper::<OP>) } else { None },)*]
    });
    HELPERS[usize::from(instruction.op)]
}

/// The op's function is inlined here, where the places of its operands are constants.
extern "C" fn helper<const OP: u16>(vm: &Vm, scratch: Frame, kinds: usize) -> i64 {
    let function: OpFn = const { op_fn(OP % Op::COUNT as u16) };
    let blank =
        const { Instruction::on_scratch_words(Op::from_number(OP % Op::COUNT as u16).info()) };
    // The second is only there to be the next instruction.
    let instructions = ManuallyDrop::new([blank.with_kinds(kinds as u8), Instruction::unlinked()]);
    let pc = Pc::of(&instructions[0]);
    // SAFETY: the offsets are those of `scratch`, and the op looks at no frame.
    match vm.attempt(|| catch_panic(|| unsafe { function(vm, scratch, pc) })) {
        Ok(next) if next == pc => BRANCHED,
        Ok(_) => WENT_ON,
        Err(thrown) => {
            park(thrown);
            FAILED
        }
    }
}

/// Converts the word in place. Returns 1, having changed nothing, if that throws or needs frames.
pub extern "C" fn convert(vm: &Vm, word: &mut u64, from: usize, to: usize) -> u64 {
    // SAFETY: compiled code has stored a value of this kind.
    let value = unsafe { Value::from_bits(Kind::ALL[from], *word) };
    let Ok(converted) = vm.attempt(|| catch_panic(|| value.convert(vm, Kind::ALL[to]))) else {
        return 1;
    };
    *word = converted.to_bits();
    0
}
