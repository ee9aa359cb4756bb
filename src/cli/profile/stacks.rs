//! `--profile=FILE`: the call stacks that took the time, in the folded form that flame graphs take.
//!
//! A signal handler cannot walk the frames, so it only notes which sub was running. The interpreter
//! takes the stack at its next safepoint, and that note corrects it for a call or a return between.

use crate::Vm;
use crate::code::{Code, Pc};
use crate::os::sampler::{self, Sampled};
use crate::os::save;
use crate::types::Sub;
use crate::vm::Position;
use hashbrown::HashMap;
use pmc::heap::Request;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Only the innermost frames of a deeper stack are kept, so that a sample takes bounded time.
const MAX_DEPTH: usize = 1000;

struct Profiler {
    vm: &'static Vm,
    /// The ticks since the last stack was taken, and the id of the code that ran at the latest.
    ticks: AtomicU32,
    running: AtomicU32,
    samples: RefCell<Samples>,
}

/// The id of a sub's code, and the index of one of its instructions.
type Place = (u32, usize);

#[derive(Default)]
struct Samples {
    labels: HashMap<Place, String>,
    /// By the stack, innermost frame first.
    ticks: HashMap<Vec<Place>, u64>,
}

impl Sampled for Profiler {
    fn sample(&self) {
        self.running.store(self.vm.frame().code.id, Relaxed);
        self.ticks.fetch_add(1, Relaxed);
        self.vm.heap.requests().raise(Request::Sample);
    }
}

/// Samples from now on, and writes `file` when the program ends.
pub fn start(vm: &'static Vm, file: &Path) {
    let (ticks, running, samples) = Default::default();
    let profiler: &Profiler = Box::leak(Box::new(Profiler { vm, ticks, running, samples }));
    vm.on_sample.get_or_init(|| Box::new(|pc| profiler.take_stack(pc)));
    sampler::start(profiler);
    // The program may change folder.
    let file = std::path::absolute(file).unwrap_or(file.into());
    vm.io.at_exit(move |vm| {
        sampler::stop();
        profiler.take_stack(vm.pc.get());
        save::write(&file, profiler.samples.borrow().folded().as_bytes())
    });
}

impl Profiler {
    /// `next` is the instruction that is about to run.
    fn take_stack(&self, next: Pc) {
        let (vm, ticks) = (self.vm, self.ticks.swap(0, Relaxed));
        if ticks == 0 {
            return;
        }
        let (frame, running) = (vm.frame(), self.running.load(Relaxed));
        // An op that takes long has just ended.
        let has_stepped =
            frame.code.index_of(vm.pc.get()).wrapping_add(1) == frame.code.index_of(next);
        let top = Position { frame, pc: if has_stepped { vm.pc.get() } else { next } };
        let was_entered = frame.code.id != running && next == frame.code.entry.get();
        let frames = top.and_callers().skip(was_entered.into()).take(MAX_DEPTH);

        let mut samples = self.samples.borrow_mut();
        let mut stack: Vec<_> = frames.map(|at| samples.place(at.frame.code, at.pc)).collect();
        if stack.first().is_none_or(|&(id, _)| id != running)
            && let Some(&left) = vm.linked_code.borrow().get(&running)
        {
            // The idle frame has no callers.
            if sub_name(left).is_none() {
                stack.clear();
            }
            stack.insert(0, samples.place(left, left.entry.get()));
        }
        *samples.ticks.entry(stack).or_default() += u64::from(ticks);
    }
}

fn sub_name(code: Code) -> Option<String> {
    Some(code.unit().subs.get(code.index)?.cast::<Sub>()?.full_name())
}

fn label(code: Code, pc: Pc) -> String {
    let Some(name) = sub_name(code) else { return super::NO_SUB.into() };
    let name = if name.is_empty() { "(no name)" } else { &name };
    let (file, line) = code.annotated_location(pc).unwrap_or_else(|| {
        let (file, line) = code.location(pc);
        (file.into(), line.into())
    });
    // A semicolon separates frames, and a line is a stack.
    format!("{name} ({file}:{line})").replace(';', "::").replace(char::is_control, " ")
}

impl Samples {
    fn place(&mut self, code: Code, pc: Pc) -> Place {
        let place = (code.id, code.index_of(pc));
        self.labels.entry(place).or_insert_with(|| label(code, pc));
        place
    }

    fn folded(&self) -> String {
        let mut lines = BTreeMap::<String, u64>::new();
        for (stack, ticks) in self.ticks.iter().filter(|(stack, _)| !stack.is_empty()) {
            let cut = (stack.len() >= MAX_DEPTH).then_some("(outer calls)");
            let labels = stack.iter().rev().map(|place| self.labels[place].as_str());
            *lines.entry(Vec::from_iter(cut.into_iter().chain(labels)).join(";")).or_default() +=
                ticks;
        }
        lines.iter().map(|(stack, ticks)| format!("{stack} {ticks}\n")).collect()
    }
}
