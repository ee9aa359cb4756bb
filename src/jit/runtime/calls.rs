//! What compiled calls leave to Rust: finding a callee, native methods, and slurpy parameters.

use super::{Pair, catch_panic, park};
use crate::Vm;
use crate::code::sites::{CallSite, Needs};
use crate::jit::Jit;
use crate::jit::emit::ensure_frameless;
use crate::jit::strategy::{MAX_FRAMELESS_VALUES, Strategist};
use crate::vm::calls::{Kinds, slurp, slurp_named};
use pmc::NativeFn;
use pmc::prelude::*;

/// The address of the callee's frameless code and the callee, if the site can call that with its
/// arguments as they are. Otherwise zeros.
pub extern "C" fn frameless_sub(vm: &Vm, jit: &Jit, site: &CallSite, callee: Pmc) -> Pair {
    frameless(vm, jit, site, callee)
}

/// The same for a method.
pub extern "C" fn frameless_method(
    vm: &Vm,
    jit: &Jit,
    site: &CallSite,
    object: Pmc,
    name: Str,
) -> Pair {
    frameless(vm, jit, site, vm.plain_method_for(site, object, name).unwrap_or_default())
}

#[inline(always)]
fn frameless(vm: &Vm, jit: &Jit, site: &CallSite, callee: Pmc) -> Pair {
    let sub = callee.exactly(vm.classes().sub);
    let Some((sub, code)) = sub.and_then(|sub| Some((sub, sub.code()?))) else {
        site.note(Needs::Gathering);
        return Pair(0, 0);
    };
    if code.linked().is_none() {
        return Pair(0, 0);
    }
    let fits = code.parameter_kinds.get() == site.arguments.kinds && code.is_closed(sub);
    if !fits || code.machine_code.frameless.get() == 0 && !compile(vm, jit, code) {
        site.note(Needs::Gathering);
        return Pair(0, 0);
    }
    Pair(code.machine_code.frameless.get() as u64, callee.raw() as u64)
}

/// Returns false if it can never have frameless code.
#[cold]
pub(super) fn compile(vm: &Vm, jit: &Jit, code: crate::code::Code) -> bool {
    if jit.has_time_for(code) {
        ensure_frameless(vm, jit, code)
    } else {
        Strategist::new(vm, jit).is_frameless(code)
    }
}

/// # Safety
/// Compiled code has stored `count` of them, and they do not change meanwhile.
pub(super) unsafe fn stored<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: as for the caller.
    unsafe { std::slice::from_raw_parts(first, count) }
}

/// Attempts a native method, and gives its results as frameless code does. The bytes of `packed` are
/// the number of arguments, the kind that a lone result should have, and then the language.
#[allow(improper_ctypes_definitions)]
pub extern "C" fn call_native(
    vm: &Vm,
    jit: &Jit,
    function: NativeFn,
    values: *const Value,
    packed: usize,
) -> Pair {
    let (count, want, hll) = (packed & 0xff, Kind::ALL.get(packed >> 8 & 0xff), packed >> 16);
    // SAFETY: compiled code has stored the arguments.
    let args = Args::positional(unsafe { stored(values, count) });
    attempt_native(vm, jit, function, args, want.copied(), hll)
}

/// Gives zeros if it throws or needs frames. A lone result becomes a `want` if that is plain.
#[inline(always)]
pub(super) fn attempt_native(
    vm: &Vm,
    jit: &Jit,
    function: NativeFn,
    args: Args,
    want: Option<Kind>,
    hll: usize,
) -> Pair {
    // The results are read where the method has put them, since moving them takes longer than most.
    let call = || match &function(vm, args) {
        Ok(results) => Ok(match &results[..] {
            [only] => {
                let only = only.reread();
                let converted = want.and_then(|want| only.convert_plainly(vm, hll, want));
                let only = converted.unwrap_or(only);
                Pair(Kinds::one(only.kind()).bits().into(), only.to_bits())
            }
            results => hand_over(jit, results),
        }),
        Err(thrown) => Err(*thrown),
    };
    vm.attempt_in(hll, || catch_panic(call)).unwrap_or_else(|thrown| {
        park(thrown);
        Pair(0, 0)
    })
}

/// Gives the kinds of any number of results and the first, and leaves the others with the JIT.
fn hand_over(jit: &Jit, results: &[Value]) -> Pair {
    let results = &results[..results.len().min(MAX_FRAMELESS_VALUES)];
    for (place, value) in jit.more_results.iter().zip(results.iter().skip(1)) {
        place.set(value.to_bits());
    }
    let kinds = Kinds::of(results.iter().map(|value| Some(value.kind()))).unwrap_or(Kinds::EMPTY);
    Pair(kinds.bits().into(), results.first().map_or(0, |first| first.to_bits()))
}

/// The array of a `:slurpy` parameter, or null if making it throws or needs frames.
pub extern "C" fn gather(vm: &Vm, values: *const Value, count: usize, hll: usize) -> Pmc {
    // SAFETY: compiled code has stored the arguments.
    let values = unsafe { stored(values, count) };
    vm.attempt_in(hll, || catch_panic(|| slurp(vm, values.iter().copied()))).unwrap_or_default()
}

/// The same for a `:slurpy :named` one. Each name comes before its value.
pub extern "C" fn gather_named(
    vm: &Vm,
    values: *const [Value; 2],
    count: usize,
    hll: usize,
) -> Pmc {
    // SAFETY: compiled code has stored the arguments.
    let pairs = unsafe { stored(values, count / 2) }.iter();
    let named =
        pairs.filter_map(
            |&[name, value]| if let Value::Str(name) = name { Some((name, value)) } else { None },
        );
    vm.attempt_in(hll, || catch_panic(|| slurp_named(vm, named))).unwrap_or_default()
}
