//! Starting a call.

use super::{ParameterList, Plan, ReturnTo};
use crate::Vm;
use crate::code::sites::{CLASSES_PER_SITE, CallSite};
use crate::code::{Code, Pc};
use crate::types::{Continuation, Coroutine, Sub};
use crate::vm::{Frame, PARAM_COUNT_ERRORS};
use pmc::prelude::*;
use pmc::types::MultiSub;
use pmc::{Entry, Override};
use std::rc::Rc;

impl Vm {
    /// Makes a frame for `sub` the running one. Its parameters are still blank.
    #[inline(always)]
    pub(crate) fn enter(&self, sub: Ref<Sub>, code: Code, to: ReturnTo) -> Res<Frame> {
        if to.frame.depth.get() >= self.recursion_limit.get() {
            return Err(self.too_deep());
        }
        Ok(self.enter_within_limit(sub, code, to))
    }

    #[inline(always)]
    pub(crate) fn enter_within_limit(&self, sub: Ref<Sub>, code: Code, to: ReturnTo) -> Frame {
        let outer = sub.outer_frame.get().0;
        let frame = Frame::acquire(self, code);
        to.attach(frame);
        frame.sub.set(sub.pmc());
        frame.set_outer(outer);
        if code.is_scoped.get() && (outer.is_none() || code.encloses.get()) {
            self.enter_scope(frame, sub);
        }
        self.frame.set(frame);
        frame
    }

    /// Enters `sub` if the site has a simple plan for it. The depth is within the limit.
    #[inline(never)]
    pub(crate) fn enter_by_simple_plan(
        &self,
        site: &CallSite,
        sub: Ref<Sub>,
        code: Code,
        to: ReturnTo,
    ) -> Option<Frame> {
        let plans = site.plans.borrow();
        let plan = plans
            .iter()
            .find(|plan| plan.code_id == code.id)
            .filter(|plan| plan.is_simple(self, to.frame, code.hll))?;
        let frame = self.enter_within_limit(sub, code, to);
        // A simple plan cannot fail.
        _ = plan.pass(self, to.frame, frame);
        Some(frame)
    }

    /// Calls with the site's arguments, which are in the running frame.
    #[inline]
    pub(crate) fn call_from_site(&self, site: &CallSite, callee: Pmc, to: ReturnTo) -> Res<Pc> {
        let caller = self.frame();
        let mut sub = self.plain_sub(callee);
        if sub.is_none()
            && let Some(candidate) = self.choose_candidate(site, callee)?
        {
            sub = self.plain_sub(candidate);
        }
        if let Some((sub, code)) = sub {
            site.note_callee(code.id);
            let arguments = &site.arguments;
            if code.shape.get() == arguments.shape {
                let frame = self.enter(sub, code, to)?;
                frame.copy_registers(caller, arguments.moves_to(&code));
                return Ok(code.entry.get());
            }
            if let Some(parameters) = &code.body(self).parameters
                && let Some(plan) = self.plan_for(site, code)
            {
                let frame = self.enter(sub, code, to)?;
                self.pc.set(code.start());
                plan.apply(self, arguments, caller, parameters, frame)?;
                return Ok(code.entry.get());
            }
        }
        site.arguments.with_values(self, |args| {
            if sub.is_some() {
                site.note_arguments(args)
            } else {
                site.calls_others.set(true)
            }
            self.invoke_callable(callee, args, to)
        })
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
    pub(crate) fn plan_for(&self, site: &CallSite, code: Code) -> Option<Rc<Plan>> {
        if let Some(plan) = site.plans.borrow().iter().find(|plan| plan.code_id == code.id) {
            return Some(plan.clone());
        }
        let body = code.linked().filter(|body| !body.takes_parameters_late)?;
        if site.plans.borrow().len() >= CLASSES_PER_SITE {
            return None;
        }
        let plan = Rc::new(Plan::new(self, &site.arguments, body.parameters.as_ref()?, code.id)?);
        site.plans.borrow_mut().push(plan.clone());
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
        let frame = self.enter(sub, code, to)?;
        let body = code.body(self);
        let fits = |parameters: &ParameterList| parameters.bind_exactly(frame, positional);
        if named.is_empty()
            && !body.takes_parameters_late
            && body.parameters.as_ref().is_some_and(fits)
        {
            self.pc.set(code.start());
            return Ok(code.entry.get());
        }
        self.receive_arguments(frame, Args { positional, named })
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
            self.invoke_continuation(continuation, args)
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

    /// Gives a frame that has just been entered its arguments. Returns where it starts.
    pub(crate) fn receive_arguments(&self, frame: Frame, args: Args) -> Res<Pc> {
        let code = frame.code;
        let body = code.body(self);
        self.pc.set(code.start());
        if let Some(parameters) = &body.parameters {
            parameters.bind(self, frame, args, self.errors_enabled(PARAM_COUNT_ERRORS))?;
        }
        if body.takes_parameters_late {
            self.pending.borrow_mut().replace(args);
        }
        Ok(code.entry.get())
    }

    /// Calls in place of the running frame, which is given up if `call` leaves it.
    #[inline]
    pub(crate) fn tail_call(&self, call: impl FnOnce(ReturnTo) -> Res<Pc>) -> Res<Pc> {
        let frame = self.frame();
        let to = self.return_address(frame)?;
        let body = frame.code.body(self);
        if frame.outlasts_tail_call() {
            // As on Parrot, these stay in force, but the frame does not count towards the limit.
            frame.depth.set(to.frame.depth.get());
            let pc = body.pass_results_on();
            return call(ReturnTo { frame, pc, native_call: ReturnTo::TO_LABEL });
        }
        let next = call(to)?;
        if self.frame() != frame {
            self.finish(frame);
        }
        Ok(next)
    }
}

impl Frame {
    /// Whether it has handlers or dynamic lexicals, which a callee can see.
    #[inline]
    pub(crate) fn outlasts_tail_call(self) -> bool {
        !self.handlers.get().is_null()
            || self.code.linked().is_some_and(|body| body.has_dynamic_lexicals)
    }
}

fn invoke_override(callee: Pmc) -> Option<Pmc> {
    callee.class()?.find_override(Override::of(Entry::invoke))
}
