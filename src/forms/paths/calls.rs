//! Calls, returns and yields. Their sites keep their own caches, so they never choose again.

use super::variables::{expect_no_lexical, global_value};
use super::{FastPath, Machine, Role, Seen};
use crate::Vm;
use crate::code::{Code, Pc};
use crate::forms::{Running, Step, step};
use crate::vm::calls::{ArgumentList, Kinds, Results, ReturnTo};
use pmc::prelude::*;
use std::marker::PhantomData;

pub(in crate::forms) type Return = (Returning<Nothing>, Returning<One>, Returning<Several>);
pub(in crate::forms) type Yield = (Yielding<Nothing>, Yielding<One>, Yielding<Several>);

/// How a call finds what it calls.
#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    /// It is this operand.
    Given(usize),
    /// It is the global that the first operand names.
    Named,
    /// It is a method of the first operand, which the second names.
    Method,
}

pub trait Finds {
    const CALLEE: Callee;
}

pub struct Given<const OPERAND: usize>;
pub struct Named;
pub struct Method;

impl<const OPERAND: usize> Finds for Given<OPERAND> {
    const CALLEE: Callee = Callee::Given(OPERAND);
}

impl Finds for Named {
    const CALLEE: Callee = Callee::Named;
}

impl Finds for Method {
    const CALLEE: Callee = Callee::Method;
}

impl Callee {
    /// The callee, unless it is a method. Each tier picks those by class in its own way.
    #[inline(always)]
    pub fn value<M: Machine>(self, m: &M) -> Option<M::Value> {
        match self {
            Callee::Given(operand) => Some(m.operand(operand)),
            Callee::Named => {
                expect_no_lexical(m, &m.pc().call_site().extras().lexical)?;
                global_value(m, global_called)
            }
            Callee::Method => None,
        }
    }

    #[inline(always)]
    fn find(self, at: Running) -> Option<Pmc> {
        if self != Callee::Method {
            return Some(at.pmc(self.value(&at)?));
        }
        let site = at.call_site();
        let method = site.methods.get(at.pmc(at.operand(0)).class_word());
        method.filter(|_| site.epoch.get() == at.vm.methods_epoch())
    }
}

/// The `Global` that a call by a constant name finds its sub in, if no lexical is in the way.
pub fn global_called(vm: &Vm, code: Code, pc: Pc) -> Option<Pmc> {
    if vm.has_added_lexicals.get() {
        return None;
    }
    let (Value::Str(name), None) =
        (code.constant(pc.register(0))?, pc.call_site().extras().lexical.found.get()?)
    else {
        return None;
    };
    Some(vm.nearest_global(code, name)?.pmc())
}

pub(in crate::forms) struct Call<F>(PhantomData<F>);

impl<F: Finds> FastPath for Call<F> {
    type Payload = ();
    const ROLE: Role = Role::Call(F::CALLEE);
    const OTHERWISE: Step = |vm, frame, pc| {
        let at = Running { vm, frame, pc };
        // The op's function would only find the callee again.
        let Some(callee) = F::CALLEE.find(at).filter(|_| !vm.heap.requests().any()) else {
            return step(vm, frame, pc);
        };
        vm.pc.set(pc);
        vm.call_from_site(at.call_site(), callee, ReturnTo::call_at(frame, pc))
    };

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.transfer(
            #[inline(always)]
            |at| {
                let (vm, callee) = (at.vm, F::CALLEE.find(at)?);
                let (site, to) = (at.call_site(), ReturnTo::call_at(at.frame, at.pc));
                match callee.exactly(vm.classes().sub) {
                    Some(sub) => vm.call_directly(at.frame, site, sub, to),
                    None => vm.resume_directly(site, callee.exactly(vm.classes().coroutine)?, to),
                }
            },
        )
    }
}

pub(in crate::forms) struct TailCall<F>(PhantomData<F>);

impl<F: Finds> FastPath for TailCall<F> {
    type Payload = ();
    const ROLE: Role = Role::Call(F::CALLEE);
    const OTHERWISE: Step = step;

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.transfer(
            #[inline(always)]
            |at| {
                let sub = F::CALLEE.find(at)?.exactly(at.vm.classes().sub)?;
                at.vm.tail_call_directly(at.frame, at.call_site(), sub)
            },
        )
    }
}

/// How many plain values an instruction gives.
pub trait Count {
    fn suits(values: &ArgumentList) -> bool;
    fn results(at: Running<'_>) -> Results<'_>;

    fn choose(seen: Seen) -> Option<()> {
        let values = &seen.pc.lists().arguments;
        if values.kinds != Kinds::IRREGULAR_ARGUMENTS && Self::suits(values) {
            Some(())
        } else {
            None
        }
    }
}

pub struct Nothing;
pub struct One;
pub struct Several;

impl Count for Nothing {
    fn suits(values: &ArgumentList) -> bool {
        values.items.is_empty()
    }

    #[inline(always)]
    fn results(_: Running<'_>) -> Results<'_> {
        Results::Nothing
    }
}

impl Count for One {
    fn suits(values: &ArgumentList) -> bool {
        values.items.len() == 1
    }

    /// The linker makes an only value the first operand.
    #[inline(always)]
    fn results(at: Running<'_>) -> Results<'_> {
        Results::One(at.pc.register(0))
    }
}

impl Count for Several {
    fn suits(_: &ArgumentList) -> bool {
        true
    }

    #[inline(always)]
    fn results(at: Running<'_>) -> Results<'_> {
        Results::List(&at.lists().arguments)
    }
}

pub(in crate::forms) struct Returning<C>(PhantomData<C>);

impl<C: Count> FastPath for Returning<C> {
    type Payload = ();
    const ROLE: Role = Role::Return;
    const OTHERWISE: Step = step;

    fn choose(seen: Seen) -> Option<()> {
        C::choose(seen)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.transfer(
            #[inline(always)]
            |at| at.vm.return_directly(at.frame, C::results(at)),
        )
    }
}

pub(in crate::forms) struct Yielding<C>(PhantomData<C>);

impl<C: Count> FastPath for Yielding<C> {
    type Payload = ();
    const ROLE: Role = Role::Framed;
    const OTHERWISE: Step = step;

    fn choose(seen: Seen) -> Option<()> {
        C::choose(seen)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.transfer(
            #[inline(always)]
            |at| at.vm.yield_directly(at.position(), C::results(at)),
        )
    }
}
