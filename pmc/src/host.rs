//! The seam to an interpreter.

use crate::heap::{Trace, Tracer};
use crate::image::{ImageResult, Scopes, ThawOptions};
use crate::{Args, Class, Pmc, Res, Runtime, Value, Values};
use std::any::Any;
use std::cell::Cell;

/// What the object model needs from an interpreter.
pub trait Host: Any {
    /// Calls anything callable, and waits for its results.
    fn invoke(&self, callable: Pmc, args: Args) -> Res<Values>;

    /// The same, for the first result as an int, or 0 if there is none.
    fn invoke_for_int(&self, callable: Pmc, args: &[Value]) -> Res<i64>;

    fn trace_roots(&self, tracer: &mut Tracer);

    /// The number of the language that is running.
    fn current_hll(&self) -> usize;

    /// The values that identify a sub's code and hold what it has captured. No PIR may run.
    fn freeze_code(&self, sub: Pmc, scopes: &mut Scopes) -> ImageResult<Values>;

    /// Binds a blank sub to what [`Host::freeze_code`] described, as far as `options` allow. No PIR
    /// may run.
    fn thaw_code(
        &self,
        sub: Pmc,
        reference: &[Value],
        options: &ThawOptions<Pmc>,
        scopes: &mut Scopes,
    ) -> ImageResult<()>;
}

/// A moment at which the object model calls a callable, if one has been set. These are the places
/// where what happens depends on which subs are running.
#[derive(Clone, Copy)]
pub enum Hook {
    /// An Integer is about to become a BigInt.
    Overflow,
    /// An Undef is read as a string.
    UndefAsString,
    /// The `proxy` attribute of the argument has been read.
    ProxyRead,
    /// Takes an object whose `proxy` has been read and one of its overrides. Gives whether that
    /// override is forwarding to the native entry.
    IsForwarding,
    /// Takes an Exception, and gives the context that threw it.
    Thrower,
}

/// What the host has told the object model.
#[derive(Default)]
pub(crate) struct HostFacts {
    hooks: [Cell<Pmc>; Hook::Thrower as usize + 1],
    code_class: Cell<Option<Class>>,
}

impl Trace for HostFacts {
    fn trace(&self, tracer: &mut Tracer) {
        self.hooks.iter().for_each(|hook| hook.get().trace(tracer));
        self.code_class.get().trace(tracer);
    }
}

impl Runtime {
    pub fn set_hook(&self, hook: Hook, callable: Pmc) {
        self.host_facts.hooks[hook as usize].set(callable);
    }

    /// The hook's first result, or null.
    pub(crate) fn call_hook(&self, hook: Hook, args: &[Value]) -> Res<Value> {
        let Some(callable) = self.host_facts.hooks[hook as usize].get().non_null() else {
            return Ok(Value::NULL);
        };
        Ok(self.call(callable, args)?.first().copied().unwrap_or_default())
    }

    /// Names the native class of subs, which freeze as references to loaded code.
    pub fn set_code_class(&self, class: Class) {
        self.host_facts.code_class.set(Some(class));
    }

    /// Whether the instances of `class` are subs.
    pub(crate) fn is_code(&self, class: Class) -> bool {
        self.host_facts.code_class.get().is_some_and(|code| class.has_ancestor(code))
    }
}
