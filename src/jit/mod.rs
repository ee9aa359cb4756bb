//! The JIT: compiles hot subs with Cranelift, speculating on what the interpreter has seen.
//!
//! A sub has up to two compiled forms.
//!
//! - The **framed** form runs in the sub's real frame, and can be entered at its start, at its
//!   loops and after its calls. Before an op that may look at frames it writes its registers
//!   back and has the interpreter run that op, so it can compile anything.
//! - The **light** form has no frame, and other compiled code calls it with a machine call. Only
//!   a sub that has never needed its frame has one. Small subs of that sort are inlined instead.
//!
//! The machine stack is thus a cache of the frame chain. When a guard fails, an op throws, the
//! collector is due or code runs for the first time, compiled code *exits*: it makes the frames
//! that it had left out, and the interpreter carries on from them. Code that exits often is
//! compiled again with what was learned.

mod compiled;
mod emit;
mod flow;
mod machine;
#[allow(unsafe_code)]
mod runtime;
mod strategy;

pub use compiled::CodeState;
pub use runtime::{LightCall, call_light, enter, resume_after_light};

use crate::Vm;
use crate::code::{Code, Pc};
use crate::interpreter::Quick;
use crate::vm::frame::CHAIN;
use compiled::Compiled;
use flow::OldResults;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// How many times, on average, each op of a sub must have run before compiling it pays.
const DEFAULT_THRESHOLD: u32 = 4000;
/// Compiling any sub costs as much as this many more ops would.
const OVERHEAD_IN_OPS: u64 = 40;
/// A counting hook reports after this many trips.
const TRIPS_PER_REPORT: u32 = 500;
/// Exits before the first recompilation. Each further one waits twice as long.
const EXITS_BEFORE_RECOMPILING: u32 = 200;
/// Longer subs are left to the interpreter.
const MAX_INSTRUCTIONS: usize = 4000;

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub compiles: usize,
    /// Exits for a failed guard or for code that had not run before.
    pub bailouts: usize,
    pub discards: usize,
    pub code_bytes: usize,
    pub time: std::time::Duration,
}

pub struct Jit {
    /// `None` when the JIT is off.
    threshold: Cell<Option<u32>>,
    keeps_every_frame: Cell<bool>,
    old_results: Cell<OldResults>,
    /// `None` inside where code cannot be generated.
    machine: OnceCell<Option<machine::Machine>>,
    statistics: Cell<Statistics>,
    /// How many compiled functions the interpreter has entered and not yet left.
    active: Cell<usize>,
    /// Discarded code, which may be on the machine stack until `active` is 0.
    discarded: RefCell<Vec<Rc<Compiled>>>,
    /// Changes when all code is discarded, so that running code stops at its next chance.
    generation: Cell<u32>,
    unwinding: RefCell<runtime::Unwinding>,
    /// The results after the first that a light form has just returned.
    more_results: [Cell<u64>; crate::vm::calls::Shape::MAX_LENGTH - 1],
    /// What an op threw, on its way out of compiled code.
    thrown: Cell<Option<pmc::Throw>>,
    /// Or the panic that stopped it.
    panic: RefCell<Option<Box<dyn std::any::Any + Send>>>,
}

impl Default for Jit {
    fn default() -> Jit {
        Jit {
            threshold: Cell::new(Some(DEFAULT_THRESHOLD)),
            keeps_every_frame: Cell::new(false),
            old_results: Cell::new(OldResults::ReadAfterResuming),
            machine: OnceCell::new(),
            statistics: Cell::default(),
            active: Cell::new(0),
            discarded: RefCell::default(),
            generation: Cell::new(0),
            unwinding: RefCell::default(),
            more_results: Default::default(),
            thrown: Cell::default(),
            panic: RefCell::default(),
        }
    }
}

impl Jit {
    /// `None` turns it off, and 0 compiles everything at once. Set it before any code runs.
    pub fn set_threshold(&self, threshold: Option<u32>) {
        self.threshold.set(threshold);
    }

    /// Makes every call enter a frame, so that the running frame is always the running sub's.
    pub fn keep_every_frame(&self) {
        self.keeps_every_frame.set(true);
    }

    pub fn trace(&self, tracer: &mut pmc::heap::Tracer) {
        self.discarded
            .borrow()
            .iter()
            .for_each(|compiled| pmc::heap::Trace::trace(&**compiled, tracer));
    }

    pub fn statistics(&self) -> Statistics {
        self.statistics.get()
    }

    fn record(&self, change: impl FnOnce(&mut Statistics)) {
        let mut statistics = self.statistics.get();
        change(&mut statistics);
        self.statistics.set(statistics);
    }

    /// Puts counting hooks on the start and the loops of code that has just been linked.
    pub fn watch(&self, code: Code) {
        if self.threshold.get().is_none() || code.source().code.count() > MAX_INSTRUCTIONS {
            return;
        }
        let heads = code.linked().into_iter().flat_map(|body| &body.loop_heads);
        let loops = heads.map(|&head| Pc::of(&code.instructions()[head as usize]));
        for pc in loops.chain([code.entry.get()]).filter(|pc| pc.quick.get() != Quick::Observed) {
            pc.quick.set(Quick::Count);
            pc.hook.set(self.trips());
        }
    }

    fn trips(&self) -> u32 {
        self.threshold.get().map_or(u32::MAX, |threshold| threshold.clamp(1, TRIPS_PER_REPORT))
    }

    /// Drops all compiled code, because what its guards stand for has changed.
    pub fn discard_all(&self, vm: &Vm) {
        self.generation.set(self.generation.get().wrapping_add(1));
        for &code in vm.linked_code.borrow().values() {
            self.discard_framed(code);
            self.retire(code.jit.set_light(None));
        }
    }

    fn discard_framed(&self, code: Code) {
        if let Some(compiled) = code.jit.set_framed(None) {
            remove_hooks(code);
            self.watch(code);
            self.retire(Some(compiled));
        }
    }

    fn retire(&self, compiled: Option<Rc<Compiled>>) {
        self.record(|statistics| statistics.discards += usize::from(compiled.is_some()));
        self.discarded.borrow_mut().extend(compiled);
    }

    /// Replaces code that has turned out wrong, unless that has been done.
    fn replace(&self, vm: &Vm, compiled: &Compiled) {
        let code = compiled.code;
        if code.jit.is_framed_form(compiled) {
            // Its heat stays, so the next report compiles it again.
            self.discard_framed(code);
        } else if code.jit.is_light_form(compiled) {
            self.retire(code.jit.set_light(None));
            emit::ensure_light(vm, code);
        }
    }

    /// Counts an exit that compiling again would avoid.
    fn count_bailout(&self, vm: &Vm, compiled: &Compiled) {
        self.record(|statistics| statistics.bailouts += 1);
        let patience = EXITS_BEFORE_RECOMPILING.min(self.trips());
        compiled.bailouts.set(compiled.bailouts.get() + 1);
        if u64::from(compiled.bailouts.get())
            == u64::from(patience) << compiled.code.jit.versions.get().min(40).saturating_sub(1)
        {
            self.replace(vm, compiled);
        }
    }
}

/// Leaves only the counters of loops that have not run yet.
fn remove_hooks(code: Code) {
    for instruction in code.instructions() {
        let is_spent =
            instruction.quick.get() == Quick::Count && instruction.plain.get() != Quick::Fresh;
        if is_spent || instruction.quick.get() == Quick::Compiled {
            instruction.quick.set(instruction.plain.get());
        }
    }
}

/// A counting hook in the running frame has run down.
#[cold]
pub fn report_heat(vm: &Vm, code: Code, pc: Pc) {
    let jit = &vm.jit;
    let Some(threshold) = jit.threshold.get() else { return };
    pc.hook.set(jit.trips());
    let has_run = |op: &&crate::code::Instruction| op.plain.get() != Quick::Fresh;
    let count = |ops: &[crate::code::Instruction]| ops.iter().filter(has_run).count() as u64;
    let (all, start) = (code.instructions(), code.index_of(pc));
    let jumps_back =
        |op: &pir::Instruction| op.branch_targets().any(|target| target as usize == start);
    let end = code.source().code.iter().rposition(jumps_back).filter(|&end| end >= start);
    // A trip takes some of the branches, not all.
    let per_trip = end.map_or(count(all), |end| count(&all[start..=end])).div_ceil(2);
    let heat = code.jit.heat.get() + per_trip * u64::from(jit.trips());
    code.jit.heat.set(heat);
    let patience = u64::from(threshold) << (code.jit.versions.get() / 4).min(20);
    if heat < (count(all) + OVERHEAD_IN_OPS) * patience || pc.plain.get() == Quick::Fresh {
        return;
    }
    // A loop that compiled code had never seen is hot now.
    jit.discard_framed(code);
    remove_hooks(code);
    code.jit.is_resumable.set(code.jit.is_resumable.get() || vm.frame().has(CHAIN));
    if let Some((compiled, entries)) = emit::compile_framed(vm, code, threshold == 0) {
        for (number, &index) in entries.iter().enumerate() {
            all[index].quick.set(Quick::Compiled);
            all[index].hook.set(number as u32);
        }
        code.jit.set_framed(Some(compiled));
    }
}
