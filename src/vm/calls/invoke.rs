//! Starting a call.

use super::{ArgumentList, CallPlan, Kinds, ParameterList, ReturnTo, Route};
use crate::Vm;
use crate::code::sites::{CLASSES_PER_SITE, CallSite, Needs};
use crate::code::{Code, Pc};
use crate::types::{Continuation, Coroutine, Sub};
use crate::vm::{Frame, PARAM_COUNT_ERRORS, Position};
use pmc::prelude::*;
use pmc::types::MultiSub;
use pmc::{Cause, Entry, NativeFn, Override};
use std::rc::Rc;

/// The arguments of a call, in the cheapest form that suits its callee.
#[derive(Clone, Copy)]
pub(super) enum Arguments<'a> {
    /// Registers of this frame, and the site's own way into the sub.
    Routed(Frame, &'a Route),
    /// Registers of this frame, which have the kinds of the parameters.
    Copied(Frame, &'a ArgumentList),
    /// Registers of this frame, and how they reach the parameters.
    Planned(Frame, &'a ArgumentList, &'a CallPlan),
    /// Positional and named values. They are apart so that they stay in machine registers.
    Values(&'a [Value], &'a [(Str, Value)]),
}

impl Vm {
    /// Starts a call of `sub`.
    #[inline(always)]
    pub(super) fn enter(
        &self,
        sub: Ref<Sub>,
        code: Code,
        to: ReturnTo,
        arguments: Arguments,
    ) -> Res<Position> {
        let frame = self.push_frame(sub, code, to)?;
        self.receive(frame, code, arguments)?;
        Ok(Position { frame, pc: code.entry.get() })
    }

    /// The first half of [`Vm::enter`]: makes a blank frame the running one.
    #[inline(always)]
    pub(super) fn push_frame(&self, sub: Ref<Sub>, code: Code, to: ReturnTo) -> Res<Frame> {
        if to.frame.depth.get() >= self.recursion_limit.get() {
            return Err(self.too_deep());
        }
        let to = to.for_callee(self, code);
        let outer = sub.outer_frame.get().0;
        let frame = Frame::acquire(self, code);
        to.attach(frame);
        frame.sub.set(sub.pmc());
        frame.set_outer(outer);
        if code.is_scoped.get() && (outer.is_none() || code.encloses.get()) {
            self.enter_scope(frame, sub);
        }
        self.frame.set(frame);
        Ok(frame)
    }

    /// The second half: fills the parameters.
    #[inline(always)]
    pub(super) fn receive(&self, frame: Frame, code: Code, arguments: Arguments) -> Res<()> {
        match arguments {
            Arguments::Routed(caller, route) => {
                route.follow(self, caller, frame);
                Ok(())
            }
            Arguments::Copied(caller, list) => {
                frame.copy_registers(caller, list.moves_to(&code));
                Ok(())
            }
            Arguments::Planned(caller, list, plan) => {
                self.pc.set(code.start());
                plan.apply(self, list, caller, frame)
            }
            Arguments::Values(positional, named) => {
                self.pc.set(code.start());
                let body = code.body(self);
                let fits = |parameters: &ParameterList| parameters.bind_exactly(frame, positional);
                if named.is_empty()
                    && !body.takes_parameters_late
                    && body.parameters.as_ref().is_some_and(fits)
                {
                    return Ok(());
                }
                self.match_arguments(frame, Args { positional, named })
            }
        }
    }

    fn match_arguments(&self, frame: Frame, args: Args) -> Res<()> {
        let body = frame.code.body(self);
        if let Some(parameters) = &body.parameters {
            parameters.bind(self, frame, args, self.errors_enabled(PARAM_COUNT_ERRORS))?;
        }
        if body.takes_parameters_late {
            self.pending.borrow_mut().replace(args);
        }
        Ok(())
    }

    /// Calls a plain Sub with the site's arguments, which are in the running frame `caller`.
    /// It is an instruction that waits at `to`.
    #[inline(always)]
    pub(crate) fn call_directly(
        &self,
        caller: Frame,
        site: &CallSite,
        sub: Ref<Sub>,
        to: ReturnTo,
    ) -> Option<Position> {
        let code = sub.code()?;
        let arguments = match site.route().filter(|route| route.leads_to(self, code)) {
            Some(route) => Arguments::Routed(caller, route),
            None if code.parameter_kinds.get() == site.arguments.kinds => {
                site.note_copying_call(code);
                Arguments::Copied(caller, &site.arguments)
            }
            None => return self.call_by_plan_directly(site, sub, to.frame, to.pc),
        };
        self.enter(sub, code, to, arguments).ok()
    }

    /// The return address comes apart so that it stays in machine registers.
    #[inline(never)]
    fn call_by_plan_directly(
        &self,
        site: &CallSite,
        sub: Ref<Sub>,
        return_frame: Frame,
        return_pc: Pc,
    ) -> Option<Position> {
        let (caller, code, plans) = (self.frame(), sub.code()?, site.plans()?);
        let plan = plans.iter().find(|plan| plan.code_id == code.id)?;
        if !plan.is_direct(self, caller, code.hll) {
            return None;
        }
        let to = ReturnTo::call_at(return_frame, return_pc);
        self.enter(sub, code, to, Arguments::Planned(caller, &site.arguments, plan)).ok()
    }

    /// Calls anything with the site's arguments, which are in the running frame.
    #[inline]
    pub(crate) fn call_from_site(&self, site: &CallSite, callee: Pmc, to: ReturnTo) -> Res<Pc> {
        let (caller, list) = (self.frame(), &site.arguments);
        if let Some(function) = self.native_function(callee)
            && list.kinds != Kinds::IRREGULAR_ARGUMENTS
        {
            return self.call_native(site, function, to);
        }
        let mut sub = self.plain_sub(callee);
        if sub.is_none()
            && let Some(candidate) = self.choose_candidate(site, callee)?
        {
            sub = self.plain_sub(candidate);
        }
        if let Some((sub, code)) = sub {
            code.body(self);
            if code.parameter_kinds.get() == list.kinds {
                site.note_copying_call(code);
                return Ok(self.enter(sub, code, to, Arguments::Copied(caller, list))?.pc);
            }
            site.note_callee(code.id);
            if let Some(route) = site.route().filter(|route| route.leads_to(self, code)) {
                return Ok(self.enter(sub, code, to, Arguments::Routed(caller, route))?.pc);
            }
            if let Some(plan) = self.plan_for(site, code) {
                return Ok(self.enter(sub, code, to, Arguments::Planned(caller, list, &plan))?.pc);
            }
        }
        list.with_values(self, |args| {
            if sub.is_some() {
                site.note_arguments(args)
            } else if callee.is::<MultiSub>() || self.native_function(callee).is_some() {
                site.note(Needs::Gathering)
            } else {
                site.note(Needs::Interpreter)
            }
            match sub {
                Some((sub, code)) => {
                    let arguments = Arguments::Values(args.positional, args.named);
                    Ok(self.enter(sub, code, to, arguments)?.pc)
                }
                None => self.invoke_callable(callee, args, to),
            }
        })
    }

    /// What the callee does, if it is a method that is written in Rust.
    #[inline(always)]
    pub(crate) fn native_function(&self, callee: Pmc) -> Option<NativeFn> {
        callee.exactly(self.core().native_method)?.declared()
    }

    /// Calls a method that is written in Rust. It starts with an attempt, until one has given up,
    /// so that the JIT knows whether the call needs a frame.
    #[inline(never)]
    fn call_native(&self, site: &CallSite, function: NativeFn, to: ReturnTo) -> Res<Pc> {
        let (caller, pc, items) = (self.frame(), self.pc.get(), &site.arguments.items);
        let mut values = Rooted::<Value, { Kinds::MAX_LENGTH }>::new();
        items.iter().for_each(|item| values.push(caller.get(item.register)));
        let args = Args::positional(&values);
        site.calls_natives.set(true);
        if !pc.calls_back.get() {
            match self.attempt_in(caller.code.hll, || function(self, args)) {
                Err(thrown) if thrown.cause() == Cause::Restart => pc.calls_back.set(true),
                results => return self.deliver(to, Args::positional(&results?)),
            }
        }
        self.check_stack()?;
        self.deliver(to, Args::positional(&function(self, args)?))
    }

    /// The callee and its code, if calling it does nothing but run that code from the start.
    #[inline(always)]
    pub(crate) fn plain_sub(&self, callee: Pmc) -> Option<(Ref<Sub>, Code)> {
        let sub = callee.exactly(self.classes().sub).or_else(|| self.uncommon_sub(callee))?;
        Some((sub, sub.code()?))
    }

    /// A Sub with properties, or an instance of a subclass.
    fn uncommon_sub(&self, callee: Pmc) -> Option<Ref<Sub>> {
        let is_special =
            |_: &Ref<Sub>| callee.is::<Coroutine>() || invoke_override(callee).is_some();
        callee.cast().filter(|sub| !is_special(sub))
    }

    #[inline]
    fn plan_for(&self, site: &CallSite, code: Code) -> Option<Rc<CallPlan>> {
        let plans = site.plans();
        if let Some(plan) = plans.iter().flat_map(|all| all.iter()).find(|it| it.code_id == code.id)
        {
            return Some(plan.clone());
        }
        let body = code.body(self);
        if body.takes_parameters_late || plans.is_some_and(|all| all.len() >= CLASSES_PER_SITE) {
            return None;
        }
        let plan =
            Rc::new(CallPlan::new(self, &site.arguments, body.parameters.as_ref()?, code.id)?);
        // A route is all that most sites need, so they keep no plan.
        if !site.offer_route(plan.route()) {
            site.extras().plans.borrow_mut().push(plan.clone());
        }
        Some(plan)
    }

    /// Calls anything that can be called.
    #[inline]
    pub(crate) fn invoke_callable(&self, callee: Pmc, args: Args, to: ReturnTo) -> Res<Pc> {
        self.invoke_callable_inline(callee, args.positional, args.named, to)
    }

    /// The arguments come apart so that they stay in registers.
    #[inline(always)]
    pub(crate) fn invoke_callable_inline(
        &self,
        callee: Pmc,
        positional: &[Value],
        named: &[(Str, Value)],
        to: ReturnTo,
    ) -> Res<Pc> {
        let Some((sub, code)) = self.plain_sub(callee) else {
            return self.invoke_other(callee, Args { positional, named }, to);
        };
        Ok(self.enter(sub, code, to, Arguments::Values(positional, named))?.pc)
    }

    fn invoke_other(&self, callee: Pmc, args: Args, to: ReturnTo) -> Res<Pc> {
        self.check_stack()?;
        if let Some(sub) = invoke_override(callee) {
            let positional: Rooted<Value, 4> =
                [callee.into()].iter().chain(args.positional).copied().collect();
            self.invoke_callable(sub, Args { positional: &positional, ..args }, to)
        } else if let Some(coroutine) = callee.cast::<Coroutine>() {
            self.call_coroutine(coroutine, args, to)
        } else if let Some(continuation) = callee.cast::<Continuation>() {
            self.invoke_continuation(&continuation, args)
        } else if let Some(multi) = callee.cast::<MultiSub>() {
            let candidate = MultiSub::select(multi, self, args.positional)?;
            self.invoke_callable(candidate, args, to)
        } else if callee.is::<Sub>() {
            Err(self.error(ErrorKind::InvalidOperation, "Attempt to invoke a Sub that has no code"))
        } else {
            let results = callee.invoke(self, args)?;
            self.deliver(to, Args::positional(&results))
        }
    }
}

fn invoke_override(callee: Pmc) -> Option<Pmc> {
    callee.class()?.find_override(Override::of(Entry::invoke))
}
