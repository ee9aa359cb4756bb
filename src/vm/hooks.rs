//! The object model's hooks, which look at the running frames.

use super::frame::FORWARDS;
use super::{OVERFLOW_ERRORS, UNDEF_WARNINGS, Vm};
use crate::types::{CallContext, ExceptionOrigin};
use pmc::prelude::*;
use pmc::types::AddrRegistry;
use pmc::{Context, Hook, NativeFn, Override, Parameter, Unpacker};

impl Vm {
    pub(super) fn set_hooks(&self) {
        self.hook(Hook::ProxyRead, note_proxy_read);
        self.hook(Hook::IsForwarding, is_forwarding);
        self.hook(Hook::Thrower, thrower);
    }

    /// These two cost a call, so they wait until their switch has been on somewhere.
    pub(crate) fn set_hooks_of_switches(&self) {
        if self.errors.may_be_on(OVERFLOW_ERRORS) {
            self.hook(Hook::Overflow, check_overflow);
        }
        if self.warnings.may_be_on(UNDEF_WARNINGS) {
            self.hook(Hook::UndefAsString, warn_of_undef);
        }
    }

    fn hook(&self, hook: Hook, function: NativeFn) {
        self.set_hook(hook, self.new_native_method(self.empty_str(), function));
    }
}

fn check_overflow(rt: &Runtime, _: Args) -> Res<Values> {
    if Vm::of(rt)?.errors_enabled(OVERFLOW_ERRORS) {
        return Err(rt.error(ErrorKind::Overflow, "Integer overflow"));
    }
    Ok(Values::new())
}

fn warn_of_undef(rt: &Runtime, _: Args) -> Res<Values> {
    Vm::of(rt)?.warn(UNDEF_WARNINGS, "Stringifying an Undef PMC");
    Ok(Values::new())
}

fn thrower(rt: &Runtime, args: Args) -> Res<Values> {
    let (vm, exception) = (Vm::of(rt)?, Parameter::take(rt, &mut Unpacker::new(args))?);
    Ok(ExceptionOrigin::of(vm, exception).map(|at| at.context(vm).into()).into_iter().collect())
}

/// `proxy` is the object itself. So once an override, or a sub that it calls, has read an object's
/// `proxy`, the override's entry on that object means the native one until the override returns.
fn note_proxy_read(rt: &Runtime, args: Args) -> Res<Values> {
    let (vm, object) = (Vm::of(rt)?, Pmc::take(rt, &mut Unpacker::new(args))?);
    let Some(class) = object.class() else { return Ok(Values::new()) };
    let overrides: Rooted<Pmc, 8> =
        Override::all().filter_map(|name| class.find_override(name)).collect();
    if overrides.is_empty() {
        return Ok(Values::new());
    }
    if let Some(frame) = vm.frame().chain().find(|frame| overrides.contains(&frame.sub.get())) {
        frame.add_flags(FORWARDS);
        let context = CallContext::of(vm, frame);
        if context.proxies.get().is_null() {
            context.proxies.set(vm.create::<AddrRegistry>().pmc());
        }
        context.proxies.get().set_keyed(vm, object.into(), Value::Int(1))?;
    }
    Ok(Values::new())
}

fn is_forwarding(rt: &Runtime, args: Args) -> Res<Values> {
    let (vm, args) = (Vm::of(rt)?, &mut Unpacker::new(args));
    let (object, sub) = (Pmc::take(rt, args)?, Pmc::take(rt, args)?);
    for frame in vm.frame().chain().filter(|frame| frame.has(FORWARDS) && frame.sub.get() == sub) {
        let proxies = CallContext::of(vm, frame).proxies.get();
        if proxies.get_keyed(vm, object.into(), Kind::Int)? == Value::Int(1) {
            return Ok([true.into()].into());
        }
    }
    Ok([false.into()].into())
}
