//! Calling a sub's frameless code from native code, with no interpreter in between.

use super::interpret;
use crate::Vm;
use crate::code::Pc;
use crate::jit::backend::FRAMELESS_STACK_SHIFT;
use crate::jit::emit::{DEPTH_MARGIN, ensure_trampoline};
use crate::jit::strategy::MAX_FRAMELESS_VALUES;
use crate::jit::{FramelessCall, Jit};
use crate::vm::calls::{Kinds, ReturnTo};
use pmc::prelude::*;
use std::mem::MaybeUninit;

impl Jit {
    /// Calls the frameless code of a hot sub, if the arguments convert plainly to its parameters.
    #[inline(always)]
    pub fn call_frameless(&self, vm: &Vm, callable: Pmc, args: Args) -> FramelessCall {
        self.try_frameless(vm, callable, args).unwrap_or(FramelessCall::Declined)
    }

    #[inline(always)]
    fn try_frameless(&self, vm: &Vm, callable: Pmc, args: Args) -> Option<FramelessCall> {
        let sub = callable.exactly(vm.classes().sub)?;
        let code = sub.code().filter(|code| code.machine_code.is_hot.get())?;
        let (machine_code, frame) = (&code.machine_code, vm.frame());
        if !machine_code.has_tried_trampoline.get() {
            ensure_trampoline(vm, self, code);
        }
        let (trampoline, function) = (machine_code.trampoline.get(), machine_code.frameless.get());
        // Only a sub whose parameters are plain has a trampoline.
        let kinds = code.parameter_kinds.get().iter();
        let fits = args.named.is_empty() && args.positional.len() == kinds.len();
        if trampoline == 0
            || function == 0
            || !fits
            || !code.is_closed(sub)
            || vm.heap.requests().any()
        {
            return None;
        }
        let mut words = [MaybeUninit::<u64>::uninit(); MAX_FRAMELESS_VALUES];
        for ((word, kind), value) in words.iter_mut().zip(kinds).zip(args.positional) {
            word.write(if value.kind() == kind {
                value.to_bits()
            } else if let (Value::Pmc(boxed), Kind::Int) = (value, kind) {
                boxed.exactly(vm.core().integer)?.iv.get() as u64
            } else {
                converted_bits(vm, value, code.hll, kind)?
            });
        }
        let stack = words.as_ptr() as i64 - vm.heap.stack_reserve().get() as i64;
        let calls = i64::from(vm.recursion_limit.get()) - i64::from(frame.depth.get());
        let room = (stack >> FRAMELESS_STACK_SHIFT).min(calls - DEPTH_MARGIN) - 1;
        if room <= 0 {
            return None;
        }
        // SAFETY: the trampoline was compiled for this code's parameters, and returns the kinds
        // of the results.
        unsafe {
            let trampoline: extern "C" fn(usize, i64, Pmc, *mut u64) -> u64 =
                std::mem::transmute(trampoline);
            let returned = trampoline(function, room, callable, words.as_mut_ptr().cast());
            if returned == 0 {
                return Some(FramelessCall::Exited);
            }
            let first = words[0].assume_init();
            match Kinds::from_bits(returned as u32).only() {
                Some(kind) => vm.leave_results(&[Value::from_bits(kind, first)]),
                None => vm.leave_results(&self.frameless_results(returned, first)),
            }
        }
        Some(FramelessCall::Returned)
    }

    /// # Safety
    /// Frameless code has just returned these.
    #[inline(never)]
    pub(super) unsafe fn frameless_results(&self, kinds: u64, first: u64) -> Values {
        // SAFETY: it has given the kind of each result.
        let value = |(kind, bits)| unsafe { Value::from_bits(kind, bits) };
        let words = [first].into_iter().chain(self.more_results.iter().map(Cell::get));
        Kinds::from_bits(kinds as u32).iter().zip(words).map(value).collect()
    }

    /// Where the interpreter takes over from frameless code that native code called.
    #[cold]
    pub fn resume_after_exit(&self, vm: &Vm, to: ReturnTo) -> Res<Pc> {
        interpret(self.link_frames(vm, Some(to))).map(|(pc, _)| pc)
    }
}

/// It is out of line, so that an argument which fits as it is is never copied whole.
#[inline(never)]
fn converted_bits(vm: &Vm, value: &Value, hll: usize, kind: Kind) -> Option<u64> {
    value.convert_plainly(vm, hll, kind).map(Value::to_bits)
}
