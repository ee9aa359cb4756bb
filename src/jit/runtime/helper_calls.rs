//! Helper calls: compiled code runs an op's function on operands in machine registers, with no frame.

use super::{Pair, catch_panic, park};
use crate::Vm;
use crate::code::{Instruction, Pc};
use crate::forms::{OpFn, op_fn};
use crate::vm::Frame;
use pir::Op;
use pir::ops::{Direction, Effect, OpInfo, Type};
use pmc::prelude::*;
use seq_macro::seq;
use std::mem::{ManuallyDrop, MaybeUninit};

/// How an [`OpHelper`] has ended.
pub const WENT_ON: i64 = 0;
pub const BRANCHED: i64 = 1;
pub const FAILED: i64 = 2;

/// Takes [`Instruction::packed_kinds`] with the language above that byte, and the bits of as many
/// inputs as the op has. Gives one of the above, and the bits of the result.
pub type OpHelper = extern "C" fn(&Vm, usize, Input, Input, Input, Input) -> Pair;
type Input = MaybeUninit<u64>;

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
extern "C" fn helper<const OP: u16>(
    vm: &Vm,
    kinds: usize,
    a: Input,
    b: Input,
    c: Input,
    d: Input,
) -> Pair {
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
            [a, b, c, d],
            first | second
        )))
    };
    vm.attempt_in(kinds >> u8::BITS, || catch_panic(attempt)).unwrap_or_else(|thrown| {
        park(thrown);
        Pair(FAILED as u64, 0)
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn run<const OP: u16>(vm: &Vm, [a, b, c, d]: [Input; 4], kinds: u8) -> Res<Pair> {
    let first = const {
        let operands = Op::from_number(OP % Op::COUNT as u16).info().operands;
        if operands.is_empty() { Direction::In } else { operands[0].0 }
    };
    let blank = MaybeUninit::new(0);
    let mut words =
        if matches!(first, Direction::Out) { [blank, a, b, c, d] } else { [a, b, c, d, blank] };
    let function: OpFn = const { op_fn(OP % Op::COUNT as u16) };
    let blank =
        const { Instruction::on_scratch_words(Op::from_number(OP % Op::COUNT as u16).info()) };
    // The second is only there to be the next instruction.
    let instructions = ManuallyDrop::new([blank.with_kinds(kinds), Instruction::unlinked()]);
    let pc = Pc::of(&instructions[0]);
    // SAFETY: the offsets are those of `words`, of which compiled code has filled all that the op
    // reads. The op looks at no other part of a frame.
    unsafe {
        let next = function(vm, std::mem::transmute::<*mut Input, Frame>(words.as_mut_ptr()), pc)?;
        let result = if matches!(first, Direction::In) { 0 } else { words[0].assume_init() };
        Ok(Pair(if next == pc { BRANCHED } else { WENT_ON } as u64, result))
    }
}

/// Gives 1 if converting throws or needs frames, and otherwise 0 and the result.
pub extern "C" fn convert(vm: &Vm, bits: u64, from: usize, to: usize, hll: usize) -> Pair {
    // SAFETY: compiled code passes a value of this kind.
    let value = unsafe { Value::from_bits(Kind::ALL[from], bits) };
    let converted = vm.attempt_in(hll, || catch_panic(|| value.convert(vm, Kind::ALL[to])));
    converted.map_or(Pair(1, 0), |converted| Pair(0, converted.to_bits()))
}
