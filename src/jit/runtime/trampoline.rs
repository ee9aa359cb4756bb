//! Calling a sub's frameless code from native code, with no interpreter in between.

use super::{Pair, interpret};
use crate::Vm;
use crate::code::{Code, Pc};
use crate::jit::backend::FRAMELESS_STACK_SHIFT;
use crate::jit::emit::{DEPTH_MARGIN, ensure_trampoline};
use crate::jit::strategy::MAX_FRAMELESS_VALUES;
use crate::jit::{FramelessCall, Jit};
use crate::types::Sub;
use crate::vm::calls::{Kinds, ReturnTo};
use pmc::prelude::*;
use std::mem::MaybeUninit;

/// The bits of a sub's parameters.
pub(super) type Words = [MaybeUninit<u64>; MAX_FRAMELESS_VALUES];

/// The way into one sub's frameless code.
pub(super) struct Trampoline {
    address: usize,
    function: usize,
    sub: Pmc,
}

impl Trampoline {
    /// It holds until compiled code is next discarded.
    #[inline(always)]
    pub fn of(vm: &Vm, jit: &Jit, sub: Ref<Sub>, code: Code) -> Option<Trampoline> {
        let machine_code = &code.machine_code;
        if !machine_code.has_tried_trampoline.get() {
            ensure_trampoline(vm, jit, code);
        }
        let (address, function) = (machine_code.trampoline.get(), machine_code.frameless.get());
        if address == 0 || function == 0 || !code.is_closed(sub) {
            return None;
        }
        Some(Trampoline { address, function, sub: sub.pmc() })
    }

    /// Gives what the code returns, unless the stack or `room` leaves no room for a call.
    ///
    /// # Safety
    /// There is a word of the right kind for each parameter.
    #[inline(always)]
    pub unsafe fn call(self, vm: &Vm, words: &mut Words, room: i64) -> Option<Pair> {
        let stack = words.as_ptr() as i64 - vm.heap.stack_reserve().get() as i64;
        let room = room.min((stack >> FRAMELESS_STACK_SHIFT) - 1);
        if room <= 0 {
            return None;
        }
        // SAFETY: the trampoline was compiled for this code's parameters, and writes the first word.
        unsafe {
            let trampoline: extern "C" fn(usize, i64, Pmc, *mut u64) -> u64 =
                std::mem::transmute(self.address);
            let returned = trampoline(self.function, room, self.sub, words.as_mut_ptr().cast());
            Some(Pair(returned, words[0].assume_init()))
        }
    }
}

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
        let kinds = code.parameter_kinds.get();
        let fits = kinds != Kinds::IRREGULAR_PARAMETERS
            && args.named.is_empty()
            && args.positional.len() == kinds.iter().len();
        let way_in = Trampoline::of(vm, self, sub, code).filter(|_| fits)?;
        if vm.heap.requests().any() {
            return None;
        }
        let kinds = kinds.iter();
        let mut words: Words = [MaybeUninit::uninit(); _];
        for ((word, kind), value) in words.iter_mut().zip(kinds).zip(args.positional) {
            word.write(if value.kind() == kind {
                value.to_bits()
            } else if let (Value::Pmc(boxed), Kind::Int) = (value, kind) {
                boxed.exactly(vm.core().integer)?.iv.get() as u64
            } else {
                converted_bits(vm, value, code.hll, kind)?
            });
        }
        let calls = i64::from(vm.recursion_limit.get()) - i64::from(vm.frame().depth.get());
        // SAFETY: each parameter has its word, and frameless code gives the kinds of its results.
        unsafe {
            let Pair(returned, first) = way_in.call(vm, &mut words, calls - DEPTH_MARGIN - 1)?;
            if returned == 0 {
                return Some(FramelessCall::Exited);
            }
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
