use crate::Vm;
use crate::code::Pc;
use crate::vm::Frame;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;
use pmc::types::{Exception, MissingName};

/// Where an exception was thrown, and how far the search for handlers has got.
#[pmc_type(name = "(Flight)")]
pub struct ThrowState {
    pub thrower: Field<FrameRef>,
    pub thrown_at: Cell<i64>,
    /// The latest `rethrow`, if there has been one.
    pub rethrower: Field<FrameRef>,
    pub rethrown_at: Cell<i64>,
    pub catcher: Field<FrameRef>,
    pub handler_height: Cell<i64>,
    /// A [`MissingName`], if the exception is that of a failed lookup.
    #[attribute(private, shared, transient)]
    missing_name: Field<Pmc>,
}

#[pmc_impl]
impl ThrowState {
    /// Makes it the state of a new throw of `exception`.
    #[inline]
    pub fn take_over(this: Ref<Self>, exception: Ref<Exception>) {
        if let Some(missing) = Self::missing_name(exception) {
            this.missing_name.set(missing.pmc());
        }
        exception.throw_state.set(this.pmc());
    }

    /// What `exception` says is missing, whether or not it has been thrown.
    #[inline]
    pub fn missing_name(exception: Ref<Exception>) -> Option<Ref<MissingName>> {
        let state = exception.throw_state.get();
        state.cast::<Self>().map_or(state, |state| state.missing_name.get()).cast()
    }

    pub fn origin(&self, vm: &Vm) -> Option<(Frame, Pc)> {
        place(vm, self.thrower.get(), self.thrown_at.get())
    }

    /// The backtrace of the latest `rethrow`, if any, and then that of the throw.
    pub fn backtraces(&self, vm: &Vm) -> Vec<String> {
        let places = [place(vm, self.rethrower.get(), self.rethrown_at.get()), self.origin(vm)];
        let text = |(frame, pc)| crate::vm::Position { frame, pc }.backtrace_text();
        places.into_iter().flatten().map(text).collect()
    }
}

fn place(vm: &Vm, frame: FrameRef, address: i64) -> Option<(Frame, Pc)> {
    Some((frame.0?, frame.0?.code.instruction_at(vm, address).ok()?))
}
