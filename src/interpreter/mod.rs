//! The interpreter, and the handing over between it and the JIT.

mod run;

use crate::Vm;
use crate::code::{Code, Pc};
use crate::jit::{FramelessCall, Jit};
use crate::vm::Executor;
use pmc::prelude::*;
use run::run;
use std::any::Any;
use std::pin::Pin;

/// The two tiers. The interpreter has no state of its own.
#[derive(Default)]
struct Tiers {
    jit: Jit,
}

impl Vm {
    /// A machine with no [`Engine`](crate::Engine) around it, for the tests of the core types.
    ///
    /// # Safety
    /// All code that uses it keeps [the rules for handles](crate::native#safety).
    #[allow(unsafe_code)]
    pub unsafe fn bare() -> Pin<Box<Vm>> {
        Vm::new()
    }

    pub(crate) fn new() -> Pin<Box<Vm>> {
        let vm = Vm::with_executor(Box::<Tiers>::default());
        vm.defer(crate::nci::TYPES);
        vm
    }

    pub(crate) fn jit(&self) -> &Jit {
        let tiers = (&*self.executor as &dyn Any).downcast_ref::<Tiers>();
        &tiers.expect("`Vm::new` makes every machine").jit
    }
}

impl Tiers {
    #[inline(never)]
    fn interpret(
        &self,
        vm: &Vm,
        callable: Pmc,
        positional: &[Value],
        named: &[(Str, Value)],
    ) -> Res<()> {
        vm.check_stack()?;
        vm.heap.wipe_stale_stack();
        vm.nest(|to| run(vm, &self.jit, vm.invoke_callable_inline(callable, positional, named, to)))
    }

    #[cold]
    fn take_over_from_frameless(&self, vm: &Vm) -> Res<()> {
        vm.nest(|to| run(vm, &self.jit, self.jit.resume_after_exit(vm, to)))
    }
}

impl Executor for Tiers {
    fn call_for_int(&self, vm: &Vm, callable: Pmc, args: &[Value]) -> Res<i64> {
        self.call(vm, callable, args, &[])?;
        vm.take_int_result()
    }

    #[inline(always)]
    fn call(
        &self,
        vm: &Vm,
        callable: Pmc,
        positional: &[Value],
        named: &[(Str, Value)],
    ) -> Res<()> {
        match self.jit.call_frameless(vm, callable, Args { positional, named }) {
            FramelessCall::Returned => Ok(()),
            FramelessCall::Declined => self.interpret(vm, callable, positional, named),
            FramelessCall::Exited => self.take_over_from_frameless(vm),
        }
    }

    fn run(&self, vm: &Vm, start: Res<Pc>) -> Res<()> {
        run(vm, &self.jit, start)
    }

    fn machine_maker(&self) -> crate::tasks::MachineMaker {
        let threshold = self.jit.threshold();
        Box::new(move || {
            let vm = Vm::new();
            vm.jit().set_threshold(threshold);
            vm
        })
    }

    fn has_shared_object(&self, vm: &Vm, name: &str) -> bool {
        crate::nci::has_library(vm, name)
    }

    fn require_shared_object(&self, vm: &Vm, name: &str) -> Res<()> {
        crate::nci::require_library(vm, name)
    }

    fn note_linked(&self, code: Code) {
        self.jit.watch(code);
    }
}

impl Trace for Tiers {
    fn trace(&self, tracer: &mut Tracer) {
        self.jit.trace(tracer);
    }
}
