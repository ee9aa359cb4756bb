//! A compiled function, and what the JIT keeps for each sub.

use super::backend::Executable;
use super::flow::Flow;
use crate::Vm;
use crate::code::{Code, CompilerState, Pc};
use pmc::heap::{Trace, Tracer};
use pmc::{Kind, Pmc};
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// Whether something that compiled code looked up still has the same answer.
pub type Assumption = Box<dyn Fn(&Vm) -> bool>;

/// Backend code holds the address of this, so it is made before the code is.
pub struct Compiled {
    pub code: Code,
    /// The epoch that its assumptions were last checked in.
    pub epoch: Cell<u64>,
    pub bailouts: Cell<u64>,
    /// How many [`Reason::Rare`] exits it has taken since this reading of the clock.
    pub rare_exits: Cell<(u32, std::time::Duration)>,
    /// The objects and classes whose addresses are in it.
    pub embedded: RefCell<Vec<Pmc>>,
    pub output: OnceCell<Output>,
}

impl Trace for Compiled {
    fn trace(&self, tracer: &mut Tracer) {
        self.embedded.borrow().trace(tracer);
        if let Some(Output { executable, exits, .. }) = self.output.get() {
            // Each exit has lists of what to restore.
            let pages = executable.size().next_multiple_of(4096);
            tracer.count_external(pages + exits.len() * (size_of::<Exit>() + 128));
        }
    }
}

pub struct Output {
    pub executable: Executable,
    pub assumptions: Vec<Assumption>,
    pub exits: Vec<Exit>,
    /// The code holds their addresses.
    pub _spilled_cells: Vec<Rc<SpilledCell>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// What the instruction assumed does not hold.
    Guard,
    /// The instruction had never run.
    Unexplored,
    /// The instruction needs a frame, but had seldom run.
    Rare,
    /// The epoch has changed.
    Epoch,
    /// A request is waiting, the stack is deep, or the op throws: nothing that compiling again would change.
    Pause,
    /// An op that ran with no frame threw, or turned out to need one.
    Failed,
    /// A frameless callee has exited.
    Callee,
    /// The instruction has results that need converting: their kinds, and the first.
    Deliver(Origin, Origin),
}

/// Where an exit finds a register's value. The numbers index what the exit has saved.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Constant(u64),
    Saved(usize),
    /// The number for an Integer or a Float that was never allocated.
    Box(Kind, usize),
    /// This one indexes the spills instead.
    Spilled(Kind, usize),
    /// An address in one of the [`CellOrigins`].
    Cell(usize, u32),
    /// The frame at this depth of the exit, for the handler that this instruction has made.
    Frame(usize, Pc),
}

/// The words of each cell that was never allocated.
pub type CellOrigins = Box<[Box<[Origin]>]>;

/// An object that was never allocated, whose words are saved from this place of the spills on.
pub struct SpilledCell {
    pub origin: Origin,
    pub cells: CellOrigins,
    pub place: usize,
}

pub struct Exit {
    pub reason: Reason,
    /// The instruction that it is for. The interpreter may take over a little before that.
    pub cause: Pc,
    pub snapshot: Rc<Snapshot>,
}

pub struct Snapshot {
    /// The compiled sub's own first, then each that is inlined in the one before.
    pub frames: Vec<ExitFrame>,
    pub cells: CellOrigins,
}

#[derive(Clone, Copy)]
pub enum FrameOrigin {
    /// It is the one that framed code runs in.
    Real,
    /// It has held the lexicals so far.
    Scope(Origin),
    New {
        sub: Origin,
        outer: Origin,
    },
}

pub struct ExitFrame {
    pub code: Code,
    pub pc: Pc,
    pub frame: FrameOrigin,
    /// Each register to write, by offset.
    pub registers: Vec<(u32, Origin)>,
}

/// What the JIT keeps for one sub.
#[derive(Default)]
pub struct SubState {
    framed: RefCell<Option<Rc<Compiled>>>,
    frameless: RefCell<Option<Rc<Compiled>>>,
    pub trampoline: OnceCell<Executable>,
    pub is_compiling_frameless: Cell<bool>,
    /// Whether its frameless code took too much stack, or too much work to compile.
    pub is_too_large: Cell<bool>,
    /// Roughly how many of its ops the interpreter has run since it was last compiled.
    pub heat: Cell<u64>,
    /// The processor time at which that count started.
    pub warming_since: Cell<Option<std::time::Duration>>,
    /// How often it has been hot and not compiled.
    pub waits: Cell<u32>,
    /// How many of its calls have been reported.
    pub calls: Cell<u64>,
    /// How many of its ops had run when they were last counted.
    pub size: Cell<u64>,
    /// How often it has been compiled.
    pub versions: Cell<u32>,
    flow: OnceCell<Rc<Flow>>,
}

impl CompilerState for SubState {}

impl Trace for SubState {
    fn trace(&self, tracer: &mut Tracer) {
        for compiled in [&self.framed, &self.frameless] {
            if let Some(compiled) = &*compiled.borrow() {
                compiled.trace(tracer);
            }
        }
    }
}

impl SubState {
    pub fn is_framed(&self, compiled: &Compiled) -> bool {
        self.framed.borrow().as_deref().is_some_and(|own| std::ptr::eq(own, compiled))
    }

    pub fn is_frameless(&self, compiled: &Compiled) -> bool {
        self.frameless.borrow().as_deref().is_some_and(|own| std::ptr::eq(own, compiled))
    }
}

fn address(compiled: &Option<Rc<Compiled>>) -> usize {
    compiled
        .as_ref()
        .and_then(|compiled| compiled.output.get())
        .map_or(0, |output| output.executable.address())
}

impl Code {
    pub(super) fn compiled(&self) -> &SubState {
        let state = self.machine_code.owner.get_or_init(|| Box::<SubState>::default());
        (&**state as &dyn Any).downcast_ref().expect("there is only one compiler")
    }

    /// Returns the code that it replaces.
    pub(super) fn set_framed(self, compiled: Option<Rc<Compiled>>) -> Option<Rc<Compiled>> {
        self.machine_code.framed.set(address(&compiled));
        self.compiled().framed.replace(compiled)
    }

    pub(super) fn set_frameless(self, compiled: Option<Rc<Compiled>>) -> Option<Rc<Compiled>> {
        self.machine_code.frameless.set(address(&compiled));
        self.compiled().frameless.replace(compiled)
    }

    /// Whether a call of `sub`, which has this code, needs no help in finding its scope.
    #[inline(always)]
    pub(super) fn is_closed(self, sub: pmc::Ref<crate::types::Sub>) -> bool {
        !self.is_scoped.get() || self.encloses.get() || sub.outer_frame.get().0.is_some()
    }

    pub(super) fn flow(self) -> Rc<Flow> {
        self.compiled().flow.get_or_init(|| Rc::new(Flow::of(self))).clone()
    }
}
