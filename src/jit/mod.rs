//! The JIT: compiles hot subs with Cranelift, speculating on what the interpreter has seen.
//!
//! A sub has up to two kinds of compiled code.
//!
//! - **Framed** code runs in the sub's real frame. It can be entered at its start, after its calls
//!   and at its loops (on-stack replacement). Before an op that may look at frames it writes its
//!   registers back and has the interpreter run that op, so it can compile anything.
//! - **Frameless** code is called by other compiled code with a machine call. Only a sub that has
//!   never needed its frame has it. Small subs of that sort are inlined instead.
//!
//! The machine stack is thus a cache of the frame chain. When a guard fails, an op throws, a
//! request is waiting or code runs for the first time, compiled code *exits* and is deoptimised:
//! the frames that it had left out are made, and the interpreter carries on from them. Code that
//! exits often is compiled again with what was learned.
//!
//! The rest of Corella uses only the public methods of [`Jit`]. `absent.rs` is their empty twin.

mod backend;
mod budget;
mod compiled;
mod emit;
mod facade;
mod flow;
#[allow(unsafe_code)]
mod runtime;
mod strategy;
mod tiering;

pub use facade::{FramelessCall, Statistics};

use crate::vm::calls::Kinds;
use compiled::Compiled;
use pmc::heap::{Trace, Tracer};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// How many times, on average, each op of a sub must have run before compiling it pays.
const DEFAULT_THRESHOLD: u32 = 2500;
/// A hot part of a sub that has run more ops than this is left to the interpreter.
const MAX_INSTRUCTIONS: usize = 4000;

pub struct Jit {
    /// `None` when the JIT is off.
    threshold: Cell<Option<u32>>,
    keeps_every_frame: Cell<bool>,
    /// `None` inside where code cannot be generated.
    backend: OnceCell<Option<backend::Backend>>,
    statistics: Cell<Statistics>,
    clock: budget::Clock,
    /// How many compiled functions the interpreter has entered and not yet left.
    active: Cell<usize>,
    /// Discarded code, which may be on the machine stack until `active` is 0.
    discarded: RefCell<Vec<Rc<Compiled>>>,
    deoptimization: RefCell<runtime::Deoptimization>,
    /// How many compilations have found that a sub needs its frame after all.
    refusals: Cell<u64>,
    /// The results after the first that frameless code has just returned.
    more_results: [Cell<u64>; Kinds::MAX_LENGTH - 1],
}

impl Default for Jit {
    fn default() -> Jit {
        Jit {
            threshold: Cell::new(Some(DEFAULT_THRESHOLD)),
            keeps_every_frame: Cell::new(false),
            backend: OnceCell::new(),
            statistics: Cell::default(),
            clock: budget::Clock::start(),
            active: Cell::new(0),
            discarded: RefCell::default(),
            deoptimization: RefCell::default(),
            refusals: Cell::new(0),
            more_results: Default::default(),
        }
    }
}

impl Jit {
    /// `None` turns it off, and 0 compiles everything at once. Set it before any code runs.
    pub fn set_threshold(&self, threshold: Option<u32>) {
        self.threshold.set(threshold);
    }

    pub fn threshold(&self) -> Option<u32> {
        self.threshold.get()
    }

    /// Makes every call enter a frame, so that the running frame is always the running sub's.
    pub fn keep_every_frame(&self) {
        self.keeps_every_frame.set(true);
    }

    /// `None` in a build without the JIT.
    pub fn statistics(&self) -> Option<Statistics> {
        Some(self.statistics.get())
    }

    /// Code in use is traced with its sub.
    pub fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_major() {
            self.discarded.borrow().iter().for_each(|compiled| compiled.trace(tracer));
        }
    }

    fn record(&self, change: impl FnOnce(&mut Statistics)) {
        let mut statistics = self.statistics.get();
        change(&mut statistics);
        self.statistics.set(statistics);
    }
}
