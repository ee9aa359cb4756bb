//! The flags of `warningson` and `errorson`.
//!
//! A change holds for the sub that makes it and for whatever that calls. It is kept in the frame's
//! CallContext, so calls pay nothing, and a flag that no program has changed is one test.

use crate::Vm;
use crate::types::CallContext;
use pmc::prelude::*;

/// The flags take the low bits. This one says that a context has flags of its own.
const CHANGED: i64 = 1 << 32;

pub struct Switches {
    /// What holds where no sub has changed anything.
    initial: Cell<i64>,
    /// The flags that some sub has changed.
    varied: Cell<i64>,
    in_context: fn(&CallContext) -> &Cell<i64>,
}

impl Switches {
    pub fn warnings(initial: i64) -> Switches {
        Switches { initial: initial.into(), varied: 0.into(), in_context: |of| &of.warnings }
    }

    pub fn errors(initial: i64) -> Switches {
        Switches { initial: initial.into(), varied: 0.into(), in_context: |of| &of.errors }
    }

    #[inline(always)]
    pub fn is_on(&self, vm: &Vm, flag: i64) -> bool {
        flag & if self.varied.get() & flag == 0 { self.initial.get() } else { self.current(vm) }
            != 0
    }

    /// Whether the flag is on anywhere, or ever has been.
    #[inline(always)]
    pub fn may_be_on(&self, flag: i64) -> bool {
        (self.initial.get() | self.varied.get()) & flag != 0
    }

    /// Sets what holds where no sub has changed anything.
    pub fn start_with(&self, vm: &Vm, flags: i64) {
        self.initial.set(flags);
        vm.set_hooks_of_switches();
    }

    #[cold]
    fn current(&self, vm: &Vm) -> i64 {
        let contexts = vm.frame().chain().filter_map(|frame| frame.context().cast::<CallContext>());
        let mut flags = contexts.map(|context| (self.in_context)(&context).get());
        flags.find(|flags| flags & CHANGED != 0).unwrap_or(self.initial.get())
    }

    pub fn turn(&self, vm: &Vm, flags: i64, on: bool) {
        let (old, flags) = (self.current(vm), flags & (CHANGED - 1));
        let new = if on { old | flags } else { old & !flags };
        if (old ^ new) & !self.varied.get() != 0 {
            self.varied.set(self.varied.get() | old ^ new);
            vm.set_hooks_of_switches();
            vm.invalidate_guards();
        }
        (self.in_context)(&CallContext::of(vm, vm.frame())).set(new | CHANGED);
    }
}
