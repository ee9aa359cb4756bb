//! Calls, returns and yields.

use super::Running;
use crate::Vm;
use crate::code::sites::{CallSite, Site};
use crate::code::{Destination, Pc};
use crate::vm::Frame;
use crate::vm::calls::{ReturnTo, Shape};
use crate::vm::frame::{CAPTURED, CHAIN, COROUTINE};
use pmc::Pmc;
use pmc::types::Global;

macro_rules! calls {
    ($($call:ident, $tail_call:ident = $callee:ident;)*) => {$(
        #[inline(always)]
        pub fn $call(&mut self) -> Option<Pc> {
            self.call_sub(self.$callee()?)
        }

        #[inline(always)]
        pub fn $tail_call(&mut self) -> Option<Pc> {
            let next = Self::replace_frame(self.vm, self.frame, self.call_site(), self.$callee()?)?;
            self.frame = self.vm.frame();
            Some(next)
        }
    )*};
}

impl Running<'_> {
    /// `detail` is the callee's operand.
    #[inline(always)]
    fn given_callee(&self) -> Option<Pmc> {
        Some(self.read(usize::from(self.pc.detail.get() & 1)))
    }

    #[inline(always)]
    fn named_callee(&self) -> Option<Pmc> {
        let site = self.call_site();
        let is_not_lexical = site.lexical.cached(self.frame)?.is_none();
        let global = site.global.get(self.vm).filter(|_| is_not_lexical)?;
        Some(global.exactly::<Global>(self.vm.core().global)?.value.get())
    }

    #[inline(always)]
    fn method(&self) -> Option<Pmc> {
        let site = self.call_site();
        site.methods
            .get(self.read::<Pmc>(0).class_word())
            .filter(|_| site.epoch.get() == self.vm.epoch().get())
    }

    calls! {
        call, tail_call = given_callee;
        call_named, tail_call_named = named_callee;
        call_method, tail_call_method = method;
    }

    #[inline(never)]
    fn replace_frame(vm: &Vm, frame: Frame, site: &CallSite, callee: Pmc) -> Option<Pc> {
        let sub = callee.exactly(vm.classes().sub)?;
        let code = sub.code().filter(|code| code.shape.get() == site.arguments.shape)?;
        let is_usual = frame.flags.get() & !CAPTURED == 0
            && !frame.outlasts_tail_call()
            && !vm.heap.requests().any();
        let to = ReturnTo::of(frame)
            .filter(|to| is_usual && to.frame.depth.get() < vm.recursion_limit.get())?;
        site.note_callee(code.id);
        vm.enter_within_limit(sub, code, to).copy_registers(frame, site.arguments.moves_to(&code));
        frame.retire();
        Some(code.entry.get())
    }

    #[inline(always)]
    fn call_sub(&mut self, callee: Pmc) -> Option<Pc> {
        let (vm, site, caller) = (self.vm, self.call_site(), self.frame);
        let Some(sub) = callee.exactly(vm.classes().sub) else { return self.resume(callee) };
        let code = sub.code()?;
        if caller.depth.get() >= vm.recursion_limit.get() {
            return None;
        }
        self.may_allocate()?;
        if code.shape.get() != site.arguments.shape {
            let to = ReturnTo { frame: caller, pc: self.pc, native_call: 0 };
            self.frame = vm.enter_by_simple_plan(site, sub, code, to)?;
            return Some(code.entry.get());
        }
        site.note_callee(code.id);
        self.frame = vm.enter_within_limit(
            sub,
            code,
            ReturnTo { frame: caller, pc: self.pc, native_call: 0 },
        );
        self.frame.copy_registers(caller, site.arguments.moves_to(&code));
        Some(code.entry.get())
    }

    /// Resumes a suspended coroutine that no continuation can reach, if it ignores the arguments.
    #[inline(always)]
    fn resume(&mut self, callee: Pmc) -> Option<Pc> {
        let coroutine = callee.exactly(self.vm.classes().coroutine)?;
        let frame =
            coroutine.frame.get().0.filter(|frame| frame.flags.get() == CAPTURED | COROUTINE)?;
        let site = self.call_site();
        if frame.caller().is_some()
            || site.arguments.shape == Shape::IRREGULAR_ARGUMENTS
            || frame.code.linked()?.takes_parameters_late
        {
            return None;
        }
        let next = frame.code.try_instruction_at(coroutine.address.get())?;
        site.calls_others.set(true);
        ReturnTo { frame: self.frame, pc: self.pc, native_call: 0 }.attach(frame);
        self.vm.resume(frame);
        self.frame = frame;
        Some(next)
    }

    #[inline(always)]
    pub fn yield_one(&mut self) -> Option<Pc> {
        let (frame, call) = (self.frame, self.frame.return_to.get());
        let coroutine = frame.sub.get().exactly(self.vm.classes().coroutine)?;
        let is_usual =
            frame.flags.get() == CAPTURED | COROUTINE && coroutine.frame.get().0 == Some(frame);
        let caller = frame
            .caller()
            .filter(|_| is_usual && call.destination == Destination::register(self.pc.kind(0)))?;
        coroutine.address.set(frame.code.address_of(self.pc.next()));
        frame.set_caller(None);
        Self::deliver(caller, call, self.read(0));
        self.vm.frame.set(caller);
        self.frame = caller;
        Some(call.next())
    }

    #[inline(always)]
    pub fn return_one(&mut self) -> Option<Pc> {
        let (call, mut result) = (self.frame.return_to.get(), self.read::<u64>(0));
        if call.destination != Destination::register(self.pc.kind(0)) {
            let Some(want) = call.destination.kind() else { return self.return_nothing() };
            result = self.vm.simply_converted(self.frame.get(self.pc.register(0)), want)?;
        }
        self.leave_frame()?;
        Self::deliver(self.frame, call, result);
        Some(call.next())
    }

    /// Copies as many values as the call wants, if they are of the kinds that it wants.
    #[inline(always)]
    pub fn return_list(&mut self) -> Option<Pc> {
        let (callee, call) = (self.frame, self.frame.return_to.get());
        if call.destination == Destination::Nowhere {
            return self.return_nothing();
        }
        let Site::Call(site) = call.site().filter(|_| call.destination != Destination::Pending)?
        else {
            return None;
        };
        let (values, results) = (&self.call_site().arguments, &site.results);
        let unwanted = values.items.len().checked_sub(results.items.len())?;
        if values.shape.without_last(unwanted) != results.shape
            || unwanted > 0 && self.vm.errors_enabled(crate::vm::RESULT_COUNT_ERRORS)
        {
            return None;
        }
        self.leave_frame()?;
        let pairs = values.items.iter().zip(&results.items);
        self.frame.copy_registers(
            callee,
            pairs.map(|(from, to)| (from.register.offset, to.register.offset)),
        );
        Some(call.next())
    }

    #[inline(always)]
    pub fn return_nothing(&mut self) -> Option<Pc> {
        let call = self.frame.return_to.get();
        (call.destination == Destination::Nowhere).then(|| self.leave_frame())??;
        Some(call.next())
    }

    #[inline(always)]
    fn leave_frame(&mut self) -> Option<()> {
        let (frame, caller) = (self.frame, self.frame.caller()?);
        match frame.flags.get() {
            0 => frame.recycle(),
            CAPTURED => frame.set_caller(None),
            // A continuation may have come back to it long after its caller last ran.
            flags if flags == CAPTURED | CHAIN => caller.write_barrier(),
            _ => return None,
        }
        self.frame = caller;
        self.vm.frame.set(caller);
        Some(())
    }
}
