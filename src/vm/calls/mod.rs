//! The calling conventions. A PIR call never recurses on the Rust stack: these functions change
//! the running frame and return the instruction to go on at.
//!
//! [`Vm::enter`] is the one way into a sub, and [`Vm::pop_frame`] the one way out. The functions
//! whose names end in `directly` are for the fast paths: they run no PIR, and either do the whole
//! job or nothing. What they may convert on the way is up to [`pmc::Conversion`].

mod arguments;
mod binding;
mod coroutines;
mod invoke;
mod plan;
mod resolve;
mod returning;
mod route;
mod tail;

pub use arguments::{Argument, ArgumentBuffer, ArgumentList, Kinds};
pub use binding::{Binding, Parameter, ParameterList, slurp, slurp_named};
pub use plan::CallPlan;
pub use returning::Results;
pub use route::Route;

use crate::Vm;
use crate::code::Pc;
use crate::vm::Frame;
use crate::vm::frame::CALLED_NATIVELY;

/// Where a call's results go.
#[derive(Clone, Copy)]
pub struct ReturnTo {
    pub frame: Frame,
    /// The instruction that is making the call.
    pub pc: Pc,
    /// The native call that is waiting for them, or 0 if the instruction itself is.
    pub native_call: u64,
    /// In a tail call, the frame that is making it.
    pub tail_caller: Option<Frame>,
}

impl ReturnTo {
    /// As `native_call`: nothing is waiting, and `pc` is a label to go to with the results pending.
    pub const TO_LABEL: u64 = u64::MAX - 1;

    /// The running instruction.
    #[inline(always)]
    pub fn here(vm: &Vm) -> ReturnTo {
        ReturnTo::call_at(vm.frame(), vm.pc.get())
    }

    #[inline(always)]
    pub fn call_at(frame: Frame, pc: Pc) -> ReturnTo {
        ReturnTo { frame, pc, native_call: 0, tail_caller: None }
    }

    /// Where `frame` returns to, unless it is a coroutine's that has been left.
    #[inline(always)]
    pub fn of(frame: Frame) -> Option<ReturnTo> {
        let native_call = if frame.has(CALLED_NATIVELY) { frame.native_call.get() } else { 0 };
        Some(ReturnTo { native_call, ..ReturnTo::call_at(frame.caller()?, frame.return_to.get()) })
    }

    /// Makes `callee` return here.
    #[inline(always)]
    pub fn attach(self, callee: Frame) {
        callee.set_caller(Some(self.frame));
        callee.return_to.set(self.pc);
        callee.depth.set(self.frame.depth.get().wrapping_add(1));
        if self.native_call != 0 {
            callee.native_call.set(self.native_call);
            callee.add_flags(CALLED_NATIVELY);
        }
    }
}
