use super::Sub;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;

/// Freeze images hold these numbers.
pub enum CoroutineState {
    Unstarted = 0,
    /// It has a frame, which runs or is suspended.
    Running = 1,
    Dead = 2,
}

/// A sub that can `.yield`, and carries on from there when it is called again.
#[pmc_type(provides = "invokable")]
pub struct Coroutine {
    base: Sub,
    #[attribute(fresh)]
    pub frame: Field<FrameRef>,
    /// Where it carries on.
    #[attribute(private, fresh, transient)]
    pub address: Cell<i64>,
    #[attribute(private, fresh)]
    pub state: Cell<i64>,
    autoreset: Cell<i64>,
    /// The fiber of the task that has called it, until it yields. Null if there were no tasks yet.
    #[attribute(private, fresh, transient)]
    pub runner: Field<Pmc>,
    /// The Continuation that its `.return` goes to, if a call has given one.
    #[attribute(private, fresh, transient)]
    pub ending: Field<Pmc>,
}

#[pmc_impl]
impl Coroutine {
    /// Notes that it has returned.
    pub fn finish(&self) {
        self.frame.set(FrameRef(None));
        self.runner.clear();
        self.ending.clear();
        let state = if self.autoreset.get() == 0 {
            CoroutineState::Dead
        } else {
            CoroutineState::Unstarted
        };
        self.state.set(state as i64);
    }

    /// Makes the next call start it afresh.
    #[method]
    fn reset(this: Ref<Self>, _: &Runtime) {
        this.frame.set(FrameRef(None));
        this.ending.clear();
        this.state.set(CoroutineState::Unstarted as i64);
    }

    /// Sets whether a call after its end starts it afresh instead of throwing.
    #[method]
    fn autoreset(this: Ref<Self>, _: &Runtime, on: Option<bool>) {
        this.autoreset.set(on.unwrap_or(true).into());
    }

    /// On Parrot this is the first half of the `yield` op.
    #[vtable]
    fn increment(_: Pmc, vm: &crate::Vm) -> Res<()> {
        Err(vm.not_built("starting a yield with inc; use .yield"))
    }
}
