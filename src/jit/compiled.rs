//! A compiled function, and what the JIT keeps for each sub.

use super::flow::Flow;
use super::machine::Executable;
use crate::Vm;
use crate::code::{Code, Instruction, Pc};
use pmc::heap::{Trace, Tracer};
use pmc::{Kind, Pmc};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// Whether something that compiled code looked up still has the same answer.
pub type Assumption = Box<dyn Fn(&Vm) -> bool>;

/// Machine code holds the address of this, so it is made before the code is.
pub struct Compiled {
    pub code: Code,
    /// The epoch that its assumptions were last checked in.
    pub epoch: Cell<u64>,
    pub bailouts: Cell<u32>,
    /// The objects and classes whose addresses are in it.
    pub embedded: RefCell<Vec<Pmc>>,
    pub output: OnceCell<Output>,
}

impl Trace for Compiled {
    fn trace(&self, tracer: &mut Tracer) {
        self.embedded.borrow().trace(tracer);
    }
}

impl Trace for CodeState {
    fn trace(&self, tracer: &mut Tracer) {
        for compiled in [&self.framed, &self.light] {
            if let Some(compiled) = &*compiled.borrow() {
                compiled.trace(tracer);
            }
        }
    }
}

pub struct Output {
    pub executable: Executable,
    pub assumptions: Vec<Assumption>,
    pub exits: Vec<Exit>,
    /// The instructions that it runs with no frame. Its code holds their addresses.
    #[allow(clippy::vec_box)]
    pub _stand_ins: Vec<Box<Instruction>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// What the instruction assumed does not hold.
    Guard,
    /// The instruction had never run.
    Unexplored,
    /// The epoch has changed.
    Epoch,
    /// The collector is due, or the stack is deep: nothing that compiling again would change.
    Pause,
    /// An op that ran with no frame threw, or turned out to need one.
    Failed,
    /// A light callee has exited.
    Callee,
    /// The instruction has results that need converting: their shape, and the first.
    Deliver(Origin, Origin),
}

/// Where an exit finds a register's value. The numbers index what the exit has saved.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Constant(u64),
    Saved(usize),
    /// The number for an Integer or a Float that was never allocated.
    Box(Kind, usize),
}

pub struct Exit {
    pub reason: Reason,
    /// The compiled sub's own first, then each that is inlined in the one before.
    pub frames: Vec<ExitFrame>,
}

pub struct ExitFrame {
    pub code: Code,
    pub pc: Pc,
    /// `None` for the frame that exists already.
    pub sub: Option<Origin>,
    /// Each register to write, by offset.
    pub registers: Vec<(u32, Origin)>,
}

#[derive(Default)]
pub struct CodeState {
    /// The addresses of its two forms, or 0.
    pub framed_address: Cell<usize>,
    pub light_address: Cell<usize>,
    framed: RefCell<Option<Rc<Compiled>>>,
    light: RefCell<Option<Rc<Compiled>>>,
    /// Calls the light form for native code, if that can be done.
    pub(super) gate: OnceCell<Option<Executable>>,
    /// Whether a continuation has captured one of its frames. Then any op that calls or throws may
    /// return again, and read registers that look dead.
    pub is_resumable: Cell<bool>,
    pub is_compiling_light: Cell<bool>,
    /// Roughly how many of its ops the interpreter has run.
    pub heat: Cell<u64>,
    /// How often it has been compiled.
    pub versions: Cell<u32>,
    flow: RefCell<Option<Rc<Flow>>>,
}

fn address(compiled: &Option<Rc<Compiled>>) -> usize {
    compiled
        .as_ref()
        .and_then(|compiled| compiled.output.get())
        .map_or(0, |output| output.executable.address())
}

impl CodeState {
    /// Returns the form that it replaces.
    pub(super) fn set_framed(&self, compiled: Option<Rc<Compiled>>) -> Option<Rc<Compiled>> {
        self.framed_address.set(address(&compiled));
        self.framed.replace(compiled)
    }

    pub(super) fn set_light(&self, compiled: Option<Rc<Compiled>>) -> Option<Rc<Compiled>> {
        self.light_address.set(address(&compiled));
        self.light.replace(compiled)
    }

    pub(super) fn forget_flow(&self) {
        self.flow.take();
    }

    pub(super) fn is_framed_form(&self, compiled: &Compiled) -> bool {
        self.framed.borrow().as_deref().is_some_and(|form| std::ptr::eq(form, compiled))
    }

    pub(super) fn is_light_form(&self, compiled: &Compiled) -> bool {
        self.light.borrow().as_deref().is_some_and(|form| std::ptr::eq(form, compiled))
    }
}

impl Code {
    pub(super) fn flow(self, vm: &Vm) -> Rc<Flow> {
        let analyze = || Rc::new(Flow::of(self, vm.jit.old_results.get()));
        self.jit.flow.borrow_mut().get_or_insert_with(analyze).clone()
    }
}
