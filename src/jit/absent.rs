//! The JIT's twin, for builds without it. It never compiles anything.

#[path = "facade.rs"]
mod facade;

pub use facade::{FramelessCall, Statistics};

use crate::Vm;
use crate::code::{Code, Form, Pc};
use crate::vm::Frame;
use crate::vm::calls::ReturnTo;
use pmc::prelude::*;

#[derive(Default)]
pub struct Jit {}

impl Jit {
    pub fn set_threshold(&self, _: Option<u32>) {}

    pub fn threshold(&self) -> Option<u32> {
        None
    }

    pub fn keep_every_frame(&self) {}

    pub fn statistics(&self) -> Option<Statistics> {
        None
    }

    pub fn trace(&self, _: &mut Tracer) {}

    pub fn watch(&self, _: Code) {}

    pub fn discard(&self, _: Code) {}

    pub fn report_heat(&self, _: &Vm, _: Code, _: Pc) {}

    pub fn enter(&self, _: &Vm, _: Frame, pc: Pc) -> Res<(Pc, Form)> {
        Ok((pc, pc.form.get()))
    }

    #[inline(always)]
    pub fn call_frameless(&self, _: &Vm, _: Pmc, _: Args) -> FramelessCall {
        FramelessCall::Declined
    }

    pub fn resume_after_exit(&self, _: &Vm, _: ReturnTo) -> Res<Pc> {
        unreachable!("every frameless call is declined")
    }
}
