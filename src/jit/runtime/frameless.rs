//! Running an op's handler from compiled code, on operands in scratch space instead of a frame.

use super::sheltered;
use crate::Vm;
use crate::code::{Instruction, Pc};
use crate::interpreter::{self, Handler};
use crate::vm::Frame;
use pir::ops::{OpInfo, Type};
use pmc::prelude::*;

/// What a [`Runner`] returns.
pub const WENT_ON: i64 = 0;
pub const BRANCHED: i64 = 1;
pub const FAILED: i64 = 2;

/// Takes the scratch space and an [`Instruction::stand_in`].
pub type Runner = extern "C" fn(&Vm, Frame, Pc) -> i64;

#[inline(always)]
fn run(vm: &Vm, handler: Handler, scratch: Frame, stand_in: Pc) -> i64 {
    // SAFETY: the stand-in's offsets are those of `scratch`, and the op looks at no frame.
    let result = vm.attempt(|| sheltered(vm, || unsafe { handler(vm, scratch, stand_in) }));
    match result {
        Ok(next) if next == stand_in => BRANCHED,
        Ok(_) => WENT_ON,
        Err(thrown) => {
            vm.jit.thrown.set(Some(thrown));
            FAILED
        }
    }
}

extern "C" fn run_any(vm: &Vm, scratch: Frame, stand_in: Pc) -> i64 {
    run(vm, interpreter::handler(stand_in), scratch, stand_in)
}

/// The commonest ops get a runner of their own, in which the handler and the kinds are constants.
macro_rules! specialized {
    ($($row:literal: $($kind:ident)*;)*) => {
        &[$((interpreter::row_index($row), &[$(Kind::$kind),*], {
            extern "C" fn runner(vm: &Vm, scratch: Frame, _: Pc) -> i64 {
                const HANDLER: Handler = interpreter::handler_of($row);
                // There are two, so that the handler can name the next.
                let blank = || Instruction::on_consecutive_words(&[$(Kind::$kind),*]);
                run(vm, HANDLER, scratch, Pc::of(&std::mem::ManuallyDrop::new([blank(), blank()])[0]))
            }
            runner
        })),*]
    };
}

static SPECIALIZED: &[(u16, &[Kind], Runner)] = specialized! {
    "concat S S S": Str Str Str;
    "concat S S": Str Str;
    "set S I": Str Int;
    "substr S S I I": Str Str Int Int;
    "index I S S": Int Str Str;
    "index I S S I": Int Str Str Int;
    "is_cclass I I S I": Int Int Str Int;
    "set V P K": Int Pmc Str;
    "set V P K": Pmc Pmc Str;
    "set P K V": Pmc Str Int;
    "set P K V": Pmc Str Pmc;
    "set V P K": Int Pmc Pmc;
    "set V P K": Pmc Pmc Pmc;
    "isa I P S": Int Pmc Str;
    "exists I P K": Int Pmc Str;
};

pub fn runner_for(stand_in: &Instruction, info: &OpInfo) -> Runner {
    let is_of_kind = |(operand, &kind): (usize, &Kind)| {
        !matches!(info.operands[operand].1, Type::V | Type::K) || stand_in.kind(operand) == kind
    };
    let fits = |entry: &&(u16, &[Kind], Runner)| {
        entry.0 == stand_in.handler && entry.1.iter().enumerate().all(is_of_kind)
    };
    SPECIALIZED.iter().find(fits).map_or(run_any, |entry| entry.2)
}

/// Converts the word in place. Returns 1, having changed nothing, if that throws or needs frames.
pub extern "C" fn convert(vm: &Vm, word: &mut u64, from: usize, to: usize) -> u64 {
    // SAFETY: compiled code has stored a value of this kind.
    let value = unsafe { Value::from_bits(Kind::ALL[from], *word) };
    let converted = vm.attempt(|| sheltered(vm, || value.convert(vm, Kind::ALL[to])));
    converted.map(|value| *word = value.to_bits()).is_err().into()
}
