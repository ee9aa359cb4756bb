//! Helper calls: compiled code runs an op's function on operands in scratch space, with no frame.

use super::{catch_panic, park};
use crate::Vm;
use crate::code::{Instruction, Pc};
use crate::forms::{OpFn, op_fn};
use crate::vm::Frame;
use pir::Op;
use pir::ops::{Effect, OpInfo, Type};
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

/// Where the bits of the `nth` operand that can be of any kind are in the packed kinds.
const fn varying_kind(op: u16, mut nth: usize) -> Option<usize> {
    let operands = Op::from_number(op % Op::COUNT as u16).info().operands;
    let mut operand = 0;
    while operand < operands.len() {
        if matches!(operands[operand].1, Type::V | Type::K) {
            if nth == 0 {
                return Some(2 * operand);
            }
            nth -= 1;
        }
        operand += 1;
    }
    None
}

/// The op's function is inlined here once for each choice of kinds, so that its values never go
/// through memory.
extern "C" fn helper<const OP: u16>(vm: &Vm, scratch: Frame, kinds: usize) -> i64 {
    macro_rules! for_each_kind {
        ($nth:literal, |$bits:ident| $body:expr) => {
            if const { varying_kind(OP, $nth).is_none() } {
                let $bits = 0;
                $body
            } else {
                let shift = const { varying_kind(OP, $nth) }.unwrap_or(0);
                seq!(KIND in 0..4 {
                    match kinds >> shift & 3 {
                        #(KIND => { let $bits: u8 = KIND << shift; $body })*
                        _ => unreachable!("two bits have four values"),
                    }
                })
            }
        };
    }
    const {
        assert!(
            varying_kind(OP, 2).is_none()
                || OP as usize >= Op::COUNT
                || !has_helper(Op::from_number(OP).info())
        )
    };
    let attempt = || {
        for_each_kind!(0, |first| for_each_kind!(1, |second| run::<OP>(
            vm,
            scratch,
            first | second
        )))
    };
    vm.attempt(|| catch_panic(attempt)).unwrap_or_else(|thrown| {
        park(thrown);
        FAILED
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn run<const OP: u16>(vm: &Vm, scratch: Frame, kinds: u8) -> Res<i64> {
    let function: OpFn = const { op_fn(OP % Op::COUNT as u16) };
    let blank =
        const { Instruction::on_scratch_words(Op::from_number(OP % Op::COUNT as u16).info()) };
    // The second is only there to be the next instruction.
    let instructions = ManuallyDrop::new([blank.with_kinds(kinds), Instruction::unlinked()]);
    let pc = Pc::of(&instructions[0]);
    // SAFETY: the offsets are those of `scratch`, and the op looks at no frame.
    let next = unsafe { function(vm, scratch, pc) }?;
    Ok(if next == pc { BRANCHED } else { WENT_ON })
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
