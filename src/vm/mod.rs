//! [`Vm`]: the object model's runtime, plus the state of running code.

pub mod backtrace;
pub mod calls;
mod capabilities;
pub mod config;
mod destructors;
mod exceptions;
#[allow(unsafe_code)]
pub mod frame;
mod hooks;
mod info;
pub mod installation;
pub mod io;
mod lexicals;
#[allow(unsafe_code)]
mod lifetime;
#[allow(unsafe_code)]
mod loose_register;
mod nesting;
mod position;
mod report;
mod roots;
mod singletons;
mod suspension;
mod switches;

pub use capabilities::{Capabilities, Capability};
pub use frame::Frame;
pub use nesting::{Ending, SavedCalls, TASK_CALL};
pub use position::Position;
pub use roots::{Root, Roots};
pub use singletons::Singleton;
pub use switches::Switches;

use crate::code::{Code, Form, Pc, frozen};
use crate::types::VmClasses;
use crate::vm::calls::ArgumentBuffer;
use pmc::image::{ImageResult, Scopes, ThawOptions};
use pmc::prelude::*;
use pmc::types::NameSpace;
use pmc::{Context, Host};
use std::any::Any;
use std::cell::{OnceCell, RefCell};

/// From `errors.pasm`.
pub const PARAM_COUNT_ERRORS: i64 = 4;
pub const RESULT_COUNT_ERRORS: i64 = 8;
const OVERFLOW_ERRORS: i64 = 2;
/// From `warnings.pasm`.
const UNDEF_WARNINGS: i64 = 1;

type Observer = dyn Fn(&Vm, Frame, Pc) -> Res<()>;
type Debugger = dyn Fn(DebugEvent) -> Res<()>;

/// What a debugger hears of, besides the instructions that it observes.
#[derive(Clone, Copy)]
pub enum DebugEvent {
    Throw(Pmc),
    /// No handler takes the exception. The frames are still as they were.
    Uncaught(Pmc),
    /// The program has run `debug_break`.
    Break,
}

/// What runs code: the interpreter and the JIT, which are built on this folder.
pub(crate) trait Executor: Any + Trace {
    /// Runs a call from native code to its end, and leaves the results for `Vm::take_results`.
    /// The arguments come apart so that they travel in registers.
    fn call(&self, vm: &Vm, callable: Pmc, positional: &[Value], named: &[(Str, Value)])
    -> Res<()>;

    /// Runs from `start` until the innermost native call of the running task ends.
    fn run(&self, vm: &Vm, start: Res<Pc>) -> Res<()>;

    /// The same, for the first result as an int.
    fn call_for_int(&self, vm: &Vm, callable: Pmc, args: &[Value]) -> Res<i64>;

    fn machine_maker(&self) -> crate::tasks::MachineMaker;

    /// These two serve a `.loadlib` that names no built-in library, when compiling and when loading.
    fn has_shared_object(&self, vm: &Vm, name: &str) -> bool;
    fn require_shared_object(&self, vm: &Vm, name: &str) -> Res<()>;

    /// Hears of code that is about to run for the first time.
    fn note_linked(&self, code: Code);
}

/// One virtual machine. Machines share nothing, so each thread can have its own.
pub struct Vm {
    rt: Runtime,
    /// The running frame. The bottom of every chain is a frame that runs no code.
    pub(crate) frame: Cell<Frame>,
    /// The running instruction, as of the last op that could look.
    pub(crate) pc: Cell<Pc>,
    pub(crate) recursion_limit: Cell<u32>,
    pub(crate) warnings: Switches,
    pub(crate) errors: Switches,
    /// How many `sweepoff`s are in force.
    pub(crate) collection_blocks: Cell<u32>,
    /// How many `collectoff`s are in force.
    pub(crate) collect_blocks: Cell<u32>,
    /// Whether `needs_destroy` has run since the last `sweep`.
    pub(crate) wants_sweep: Cell<bool>,
    /// Whether a `destroy` is running, so that no other may start.
    is_destroying: Cell<bool>,
    /// Whether a DynLexPad has ever taken a name, so that a sub's own list may not be all.
    pub(crate) has_added_lexicals: Cell<bool>,
    pub(crate) is_tracing: Cell<bool>,
    pub(crate) has_debugger: Cell<bool>,
    /// The values on their way to a `get_params` or `get_results` op.
    pub(crate) pending: RefCell<ArgumentBuffer>,
    pub(crate) nesting: nesting::Nesting,
    /// The code whose pool of free frames may not be empty.
    pub(crate) pooling: RefCell<Vec<Code>>,
    pub(crate) linked_code: std::rc::Rc<crate::code::LinkedCode>,
    /// Is shown every instruction of the code that is linked after it is set, before it runs.
    pub(crate) observer: OnceCell<Box<Observer>>,
    /// The profiler, which is given the instruction that is about to run.
    pub(crate) on_sample: OnceCell<Box<dyn Fn(Pc)>>,
    /// Whether instructions are shown to it, which costs all their speed.
    pub(crate) debugger: OnceCell<Box<Debugger>>,
    /// Whether instructions are shown to the observer, which costs all their speed.
    pub(crate) is_observed: Cell<bool>,
    pub(crate) executor: Box<dyn Executor>,
    /// How often all guards have been reset, and all compiled code dropped.
    pub(crate) deoptimizations: Cell<u32>,
    pub(crate) next_code_id: Cell<u32>,
    pub(crate) loaded_units: frozen::LoadedUnits,
    classes: OnceCell<VmClasses>,
    pub(crate) loader: crate::loader::Loader,
    singletons: singletons::Singletons,
    pub(crate) io: io::Streams,
    /// What calls into C keep, once there have been any.
    pub(crate) native_calls: OnceCell<Box<dyn Any>>,
    /// Whether C is allowed, has no callback to call, and has no output to wait for.
    pub(crate) may_call_c_directly: Cell<bool>,
    pub(crate) capabilities: Capabilities,
    pub(crate) tasks: crate::tasks::Tasks,
    /// What an embedder holds.
    pub(crate) roots: std::rc::Rc<Roots>,
}

impl std::ops::Deref for Vm {
    type Target = Runtime;

    #[inline(always)]
    fn deref(&self) -> &Runtime {
        &self.rt
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn frame(&self) -> Frame {
        self.frame.get()
    }

    pub(crate) fn current_sub(&self) -> Pmc {
        self.frame().sub.get()
    }

    pub(crate) fn current_namespace(&self) -> Ref<NameSpace> {
        self.frame().code.namespace(self)
    }

    /// Shows every instruction to the observer from now on.
    pub(crate) fn start_observing(&self) {
        if self.is_observed.replace(true) {
            return;
        }
        self.invalidate_guards();
        self.observe_everything();
    }

    /// Puts the observer back on the instructions that it has taken itself off.
    pub(crate) fn observe_everything(&self) {
        for code in self.linked_code.borrow().values() {
            code.instructions().iter().for_each(|op| op.dispatch.set(Form::OBSERVED));
        }
    }

    #[inline(always)]
    pub(crate) fn tell_debugger(&self, event: DebugEvent) -> Res<()> {
        self.debugger.get().map_or(Ok(()), |debugger| debugger(event))
    }

    /// `flag` is from `errors.pasm`.
    pub(crate) fn errors_enabled(&self, flag: i64) -> bool {
        self.errors.is_on(self, flag)
    }

    /// Prints `message` and where it arose, if this flag of `warnings.pasm` is on.
    pub(crate) fn warn(&self, flag: i64, message: &str) {
        if self.warnings.is_on(self, flag) {
            let place = backtrace::describe(self.frame(), self.pc.get()).into_iter().next();
            self.io.write_error(self, &format!("{message}\n{}\n", place.unwrap_or_default()));
        }
    }
}

impl Host for Vm {
    #[inline]
    fn invoke(&self, callable: Pmc, args: Args) -> Res<Values> {
        self.call_nested(callable, args)
    }

    fn invoke_for_int(&self, callable: Pmc, args: &[Value]) -> Res<i64> {
        self.prepare_to_call_back()?;
        self.executor.call_for_int(self, callable, args)
    }

    fn trace_roots(&self, tracer: &mut Tracer) {
        // A free frame is garbage like any other, so the pools start afresh.
        self.pooling.borrow_mut().drain(..).for_each(Code::empty_pool);
        // The running frames will go to pools too, which the next collection must empty.
        self.frame().chain().for_each(|frame| frame.code.start_pooling(self));
        self.frame().trace_running(tracer);
        self.pending.borrow().args().trace(tracer);
        self.io.trace(tracer);
        self.roots.trace(tracer);
        if let Some(scheduler) = self.tasks.existing() {
            scheduler.trace(tracer);
        }
        self.executor.trace(tracer);
    }

    fn current_hll(&self) -> usize {
        self.frame().code.hll
    }

    fn freeze_code(&self, sub: Pmc, scopes: &mut Scopes) -> ImageResult<Values> {
        frozen::freeze_sub(self, sub, scopes)
    }

    fn thaw_code(
        &self,
        sub: Pmc,
        reference: &[Value],
        options: &ThawOptions<Pmc>,
        scopes: &mut Scopes,
    ) -> ImageResult<()> {
        frozen::thaw_sub(self, sub, reference, options, scopes)
    }
}

impl Context for Vm {
    #[inline]
    fn of(rt: &Runtime) -> Res<&Vm> {
        let vm = rt.host().and_then(|host| (host as &dyn Any).downcast_ref());
        let vm: &Vm =
            vm.ok_or_else(|| rt.error(ErrorKind::InvalidOperation, "this needs an interpreter"))?;
        vm.become_irrevocable().map(|()| vm)
    }
}
