use super::Continuation;
use crate::Vm;
use crate::vm::Frame;
use crate::vm::frame::{CHAIN, FrameRef};
use pmc::prelude::*;

/// One `push_eh` in force.
#[pmc_type(name = "(Handler)")]
pub struct InstalledHandler {
    /// The frame's previous handler.
    pub below: Field<Pmc>,
    /// How many are below it.
    pub height: Cell<i64>,
    /// Null if it is a label, which catches everything.
    pub handler: Field<Pmc>,
    pub address: Cell<i64>,
}

#[pmc_impl]
impl InstalledHandler {
    /// The handler as a program sees it: a label of `frame` becomes an ExceptionHandler.
    pub fn exposed(this: Ref<Self>, vm: &Vm, frame: Frame) -> Pmc {
        this.handler.get().non_null().unwrap_or_else(|| {
            let handler = vm.classes().exception_handler.create(vm);
            let target: &Continuation = &handler;
            target.frame.set(FrameRef(frame.has(CHAIN).then_some(frame)));
            target.address.set(this.address.get());
            handler.pmc()
        })
    }
}
