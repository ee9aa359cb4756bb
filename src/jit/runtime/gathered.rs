//! The general call of compiled code: any arguments to any frameless sub or native method.

use super::calls::{attempt_native, compile, stored};
use super::trampoline::{Trampoline, Words};
use super::{Pair, catch_panic};
use crate::Vm;
use crate::code::sites::{CallSite, Needs};
use crate::code::{Code, Pc};
use crate::jit::Jit;
use crate::vm::calls::ArgumentBuffer;
use pmc::prelude::*;
use pmc::types::MultiSub;
use std::mem::MaybeUninit;

/// In place of the kinds of results: nothing has been done, and the interpreter must make the call.
pub const DECLINED: u64 = u64::MAX;
/// Likewise: a native method has thrown, or needs frames.
pub const FAILED: u64 = u64::MAX - 1;

/// Makes the call at `pc`, and returns as frameless code does. The values are the callee or the
/// method's name, and then each argument after its name. `packed` has their number in its low byte,
/// and above that the language.
pub extern "C" fn call(
    vm: &Vm,
    jit: &Jit,
    pc: Pc,
    values: *const Value,
    packed: usize,
    room: i64,
) -> Pair {
    // SAFETY: compiled code has stored them.
    let (values, hll) = (unsafe { stored(values, packed & 0xff) }, packed >> u8::BITS);
    let (site, mut buffer) = (pc.call_site(), ArgumentBuffer::default());
    let gather = || gather(vm, site, values, &mut buffer);
    let Ok(callee) = vm.attempt_in(hll, || catch_panic(gather)) else { return decline(site) };
    if let Some(function) = vm.native_function(callee) {
        site.calls_natives.set(true);
        let want = pc.result().map(|result| result.kind);
        let results = attempt_native(vm, jit, function, buffer.args(), want, hll);
        return if results.0 == 0 { Pair(FAILED, 0) } else { results };
    }
    let Some((sub, code)) = vm.plain_sub(callee) else { return decline(site) };
    // It may yet turn out frameless once it has run, or once there is time to compile it.
    if code.linked().is_none() {
        return Pair(DECLINED, 0);
    }
    site.note_callee(code.id);
    if code.machine_code.frameless.get() == 0 {
        return if compile(vm, jit, code) { Pair(DECLINED, 0) } else { decline(site) };
    }
    let Some(way_in) = Trampoline::of(vm, jit, sub, code) else { return decline(site) };
    let mut words: Words = [MaybeUninit::uninit(); _];
    let bind = || bind(vm, code, buffer.args(), &mut words);
    if vm.attempt_in(code.hll, || catch_panic(bind)).is_err() {
        return decline(site);
    }
    // SAFETY: each parameter has its word.
    unsafe { way_in.call(vm, &mut words, room) }.unwrap_or(Pair(DECLINED, 0))
}

#[cold]
fn decline(site: &CallSite) -> Pair {
    site.note(Needs::Interpreter);
    Pair(DECLINED, 0)
}

/// Fills the buffer, and gives the callee. That is null if only the interpreter can find it.
#[inline(always)]
fn gather(vm: &Vm, site: &CallSite, values: &[Value], buffer: &mut ArgumentBuffer) -> Res<Pmc> {
    let callee = match *values {
        [Value::Str(name), Value::Pmc(object), ..] => vm.plain_method_for(site, object, name),
        [Value::Pmc(callee), ..] => Some(callee),
        _ => None,
    };
    let mut rest = values.iter().skip(1).map(|value| value.reread());
    for item in &site.arguments.items {
        let name = item.name.and_then(|_| rest.next());
        buffer.add(vm, item.flags, name, rest.next().unwrap_or_default())?;
    }
    let callee = callee.unwrap_or_default();
    match callee.exactly(vm.classes().multi_sub) {
        Some(multi) => MultiSub::select(multi, vm, buffer.args().positional),
        None => Ok(callee),
    }
}

#[inline(always)]
fn bind(vm: &Vm, code: Code, args: Args, words: &mut Words) -> Res<()> {
    let Some(parameters) = &code.body(vm).parameters else { return Ok(()) };
    let mut words = words.iter_mut();
    parameters.receive(vm, args, true, |_, value| {
        if let Some(word) = words.next() {
            word.write(value.to_bits());
        }
    })
}
