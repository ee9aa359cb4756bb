//! The calling conventions. A PIR call never recurses on the Rust stack: these functions change
//! the running frame and return the instruction to go on at.

mod arguments;
mod binding;
mod invoke;
mod resolve;
mod returning;

pub use arguments::{Argument, ArgumentBuffer, ArgumentList, Shape};
#[cfg(feature = "jit")]
pub use binding::Source;
pub use binding::{Parameter, ParameterList, Plan};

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
}

impl ReturnTo {
    /// As `native_call`: nothing is waiting, and `pc` is a label to go to with the results pending.
    pub const TO_LABEL: u64 = u64::MAX - 1;

    /// The running instruction.
    #[inline(always)]
    pub fn here(vm: &Vm) -> ReturnTo {
        ReturnTo { frame: vm.frame(), pc: vm.pc.get(), native_call: 0 }
    }

    /// Where `frame` returns to, unless it is a coroutine's that has been left.
    #[inline(always)]
    pub fn of(frame: Frame) -> Option<ReturnTo> {
        let native_call = if frame.has(CALLED_NATIVELY) { frame.native_call.get() } else { 0 };
        Some(ReturnTo { frame: frame.caller()?, pc: frame.return_to.get(), native_call })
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
