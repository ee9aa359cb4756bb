//! One run of the program: deciding at each observed instruction whether to stop.

use super::breakpoints::{Breakpoint, Trigger, names_sub};
use super::evaluate::Evaluator;
use super::failures::FailureWatch;
use super::sources::{Origin, Place, Sources};
use super::stop::{Reason, Stop, sub_name};
use super::{FrontEnd, Resume, Start};
use crate::code::{Code, Pc};
use crate::vm::{DebugEvent, Frame, Position};
use crate::{Standard, Vm};
use hashbrown::{HashMap, HashSet};
use pir::Program;
use pmc::heap::{Request, Requester};
use pmc::prelude::*;
use pmc::types::Exception;
use pmc::{Cause, Severity};
use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// `except_types.pasm` numbers the control exceptions from here.
const FIRST_CONTROL_TYPE: i64 = 0x10000;

/// Gets a running program's attention, from any thread or from a signal handler.
#[derive(Clone)]
pub struct Bell {
    requester: Requester,
    has_rung: Arc<AtomicBool>,
    wants_pause: Arc<AtomicBool>,
}

impl Bell {
    pub fn ring(&self) {
        self.has_rung.store(true, SeqCst);
        self.requester.raise(Request::Observe);
    }

    /// Stops the program at its next loop or call. Gives whether that had been asked already.
    pub fn pause(&self) -> bool {
        let was_wanted = self.wants_pause.swap(true, SeqCst);
        self.ring();
        was_wanted
    }
}

/// What is known of one sub's instructions.
struct Table {
    origins: Vec<Origin>,
    /// The breakpoints of each instruction that has any, as of a version of their list.
    breakpoints: RefCell<HashMap<usize, Vec<Rc<Breakpoint>>>>,
    version: Cell<Option<u64>>,
    /// Whether it has a breakpoint on its entry, which a loop goes back to as well.
    watches_branches: Cell<bool>,
}

/// Where a step began. The frame may be gone, so only facts about it are kept.
#[derive(Clone)]
struct Departure {
    depth: u32,
    code: u32,
    index: usize,
    place: Option<Place>,
    task: usize,
}

#[derive(Clone)]
enum Goal {
    Breakpoint,
    AnyInstruction(Reason),
    FirstLine,
    Line {
        from: Departure,
        enters_calls: bool,
    },
    /// The frame that has this instruction next, or one further out.
    Caller {
        from: Departure,
        resumes_at: Pc,
    },
    /// The return from the assertion that has failed, so that it has printed its diagnostics.
    Assertion {
        from: Departure,
        call: Pc,
    },
}

pub struct Session {
    pub(super) vm: &'static Vm,
    front_end: &'static dyn FrontEnd,
    pub(super) sources: Sources,
    /// The full name of each sub that has been loaded.
    pub(super) sub_names: RefCell<HashSet<String>>,
    /// Where the main sub starts.
    pub(super) main: OnceCell<Origin>,
    pub(super) follows_annotations: Cell<bool>,
    pub(super) evaluator: Evaluator,
    pub(super) bell: Bell,
    /// By the code's id.
    tables: RefCell<HashMap<u32, Rc<Table>>>,
    goal: RefCell<Goal>,
    /// The last instruction that was observed: its frame's address, its code's id and its index.
    previous: Cell<(usize, u32, usize)>,
    /// Whether no instruction has been let off since the observer was last put on them all.
    observes_all: Cell<bool>,
    /// Whether the PIR that is running is the debugger's own, or the run is over.
    is_busy: Cell<bool>,
    /// Set by the watch on standard output, if there is one.
    has_failed: OnceCell<Rc<Cell<bool>>>,
    /// Why the user has ended the run.
    ending: Cell<Option<Resume>>,
}

impl Session {
    /// Call it before anything is compiled.
    pub fn attach(vm: &'static Vm, front_end: &'static dyn FrontEnd) -> &'static Session {
        let (has_rung, wants_pause) = Default::default();
        let session: &Session = Box::leak(Box::new(Session {
            vm,
            front_end,
            sources: Sources::default(),
            sub_names: RefCell::default(),
            main: OnceCell::new(),
            follows_annotations: true.into(),
            evaluator: Evaluator::default(),
            bell: Bell { requester: vm.heap.requests().requester(), has_rung, wants_pause },
            tables: RefCell::default(),
            goal: Goal::Breakpoint.into(),
            previous: Cell::default(),
            observes_all: true.into(),
            is_busy: false.into(),
            has_failed: OnceCell::new(),
            ending: None.into(),
        }));
        // Compiled code keeps neither frames nor dead registers.
        vm.jit().set_threshold(None);
        vm.loader.keeps_names.set(true);
        vm.loader.on_load.get_or_init(|| Box::new(|program| session.note_program(program)));
        vm.observer.get_or_init(|| Box::new(|_, frame, pc| session.observe(frame, pc)));
        vm.debugger.get_or_init(|| Box::new(|event| session.hear(event)));
        vm.start_observing();
        front_end.attached(session);
        vm.io.buffer_lines();
        front_end.breakpoints().all().iter().for_each(|breakpoint| breakpoint.hits.set(0));
        session
    }

    /// Runs the program, once the user says so or else as `start` does. An error is the program's.
    pub fn run(&self, program: Program, words: &[OsString], start: Option<Start>) -> Res<()> {
        self.note_program(&program);
        let outcome = match start.or_else(|| self.front_end.before_run(self)) {
            Some(start) => {
                self.aim(if start == Start::Run { Goal::Breakpoint } else { Goal::FirstLine });
                self.vm.run_program(program, words)
            }
            None => self.end(Resume::Quit),
        };
        self.is_busy.set(true);
        if self.ending.get().is_some() { Ok(()) } else { outcome }
    }

    /// `Some(None)` if the user has quit, and `Some(Some(_))` if they want a new run.
    pub fn abandoned_for(&self) -> Option<Option<Start>> {
        Some(if let Resume::Restart(start) = self.ending.get()? { Some(start) } else { None })
    }

    fn end(&self, ending: Resume) -> Res<()> {
        self.ending.set(Some(ending));
        Err(Cause::Interrupt.throw())
    }

    fn note_program(&self, program: &Program) {
        if self.is_busy.get() {
            return;
        }
        if let Some(main) = self.sources.add(program) {
            self.main.get_or_init(|| main);
        }
        let text = |id: &pir::StringId| String::from_utf8_lossy(program.text(*id).bytes);
        for sub in program.subs.iter() {
            let parts = sub.hll.iter().chain(&sub.namespace).chain([&sub.name]);
            self.sub_names.borrow_mut().insert(Vec::from_iter(parts.map(text)).join(";"));
        }
    }

    fn table(&self, code: Code) -> Rc<Table> {
        let make = || {
            let (breakpoints, version, watches_branches) = Default::default();
            let origins = self.sources.origins(&code.program, code.source());
            Rc::new(Table { origins, breakpoints, version, watches_branches })
        };
        self.tables.borrow_mut().entry(code.id).or_insert_with(make).clone()
    }

    pub(super) fn origin(&self, at: Position) -> Option<Origin> {
        self.table(at.frame.code).origins.get(at.frame.code.index_of(at.pc)).cloned()
    }

    pub(super) fn place(&self, at: Position) -> Option<Place> {
        Some(self.origin(at)?.shown(self.follows_annotations.get()).clone())
    }

    /// Stepping passes over the rest: bundled libraries, and bytecode whose source is gone.
    pub(super) fn has_source(&self, at: Position) -> bool {
        self.place(at).is_some_and(|place| place.file.path.is_some() && place.line > 0)
    }

    fn starts_line(&self, at: Position) -> bool {
        let (table, index) = (self.table(at.frame.code), at.frame.code.index_of(at.pc));
        let place =
            |index: usize| Some(table.origins.get(index)?.shown(self.follows_annotations.get()));
        place(index) != place(index.wrapping_sub(1))
    }

    fn place_breakpoints(&self, frame: Frame, table: &Table) {
        let (code, mut placed) = (frame.code, table.breakpoints.borrow_mut());
        let entry = code.index_of(code.entry.get());
        placed.clear();
        table.watches_branches.set(false);
        for breakpoint in self.front_end.breakpoints().all() {
            match &breakpoint.trigger {
                Trigger::Line { file, line } => {
                    let places = self.sources.resolve(file, *line);
                    let is_at = |index: usize| {
                        let Origin { pir, annotated } = &table.origins[index];
                        annotated.iter().chain([pir]).any(|place| places.contains(place))
                    };
                    let starts = (entry..table.origins.len())
                        .filter(|&index| is_at(index) && (index == entry || !is_at(index - 1)));
                    starts.for_each(|index| {
                        placed.entry(index).or_default().push(breakpoint.clone())
                    });
                }
                Trigger::Sub(name) if names_sub(name, &sub_name(frame)) => {
                    table.watches_branches.set(code.body(self.vm).loop_at(entry).is_some());
                    placed.entry(entry).or_default().push(breakpoint);
                }
                _ => {}
            }
        }
    }

    /// Takes note of the breakpoints as they now are, and of where else to stop.
    fn aim(&self, goal: Goal) {
        self.goal.replace(goal);
        self.bell.wants_pause.store(false, SeqCst);
        self.watch_again();
    }

    fn watch_again(&self) {
        if !self.observes_all.replace(true) {
            self.vm.observe_everything();
        }
        if !self.front_end.breakpoints().on(&Trigger::Failure).is_empty() {
            self.has_failed.get_or_init(|| {
                let (output, has_failed) = (self.front_end.output(), Rc::<Cell<bool>>::default());
                let (line, bell) = (Vec::new(), self.bell.clone());
                let watch = FailureWatch { output, line, has_failed: has_failed.clone(), bell };
                // What cannot be written now fails again at the next write.
                _ = self.vm.io.redirect(Standard::Output, Box::new(watch));
                self.vm.io.buffer_lines();
                has_failed
            });
        }
    }

    /// Zero for the main task.
    fn running_task(&self) -> usize {
        self.vm.tasks.existing().map_or(0, |scheduler| scheduler.running_key())
    }

    fn departure(&self, at: Position) -> Departure {
        let (depth, code) = (at.frame.depth.get(), at.frame.code);
        let task = self.running_task();
        Departure { depth, code: code.id, index: code.index_of(at.pc), place: self.place(at), task }
    }

    /// Why the goal stops the program here, if it does.
    fn arrival(&self, at: Position) -> Option<Reason> {
        let goal = self.goal.borrow();
        let depth = at.frame.depth.get();
        let is_within = |from: &Departure| from.task == self.running_task();
        match &*goal {
            Goal::AnyInstruction(reason) => Some(reason.clone()),
            Goal::FirstLine if self.has_source(at) => Some(Reason::Entry),
            Goal::Line { from, enters_calls } if *enters_calls || depth <= from.depth => {
                let now = self.departure(at);
                let is_same_line = (now.depth, now.code) == (from.depth, from.code)
                    && now.place == from.place
                    && now.index != from.index;
                // A return finishes the caller's line too.
                let is_within_line = depth < from.depth && !self.starts_line(at);
                let is_new =
                    !is_same_line && !is_within_line && is_within(from) && self.has_source(at);
                if is_new { Some(Reason::Step) } else { None }
            }
            Goal::Caller { from, resumes_at } if depth < from.depth && is_within(from) => {
                if self.has_source(at) {
                    Some(Reason::Finished(at.pc == *resumes_at))
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    fn observe(&self, frame: Frame, pc: Pc) -> Res<()> {
        if self.is_busy.get() {
            let is_pausing = self.bell.wants_pause.swap(false, SeqCst);
            return if is_pausing { Err(Cause::Interrupt.throw()) } else { Ok(()) };
        }
        let at = Position { frame, pc };
        if self.bell.has_rung.load(SeqCst) {
            self.answer_bell(at);
        }
        self.stop_after_assertion(at)?;

        let (table, index) = (self.table(frame.code), frame.code.index_of(pc));
        let version = Some(self.front_end.breakpoints().version());
        if table.version.replace(version) != version {
            self.place_breakpoints(frame, &table);
        }
        let previous = self.previous.replace((frame.raw().addr(), frame.code.id, index));
        let mut here = table.breakpoints.borrow().get(&index).cloned().unwrap_or_default();
        let is_running = matches!(*self.goal.borrow(), Goal::Breakpoint);
        if here.is_empty() && is_running && !table.watches_branches.get() {
            self.observes_all.set(false);
            pc.dispatch.set(pc.form.get());
            return Ok(());
        }
        if (previous.0, previous.1) == (frame.raw().addr(), frame.code.id)
            && let Some(op) = frame.code.source().code.get(previous.2)
            && op.branch_targets().any(|target| target as usize == index)
        {
            here.retain(|breakpoint| !matches!(breakpoint.trigger, Trigger::Sub(_)));
        }
        match self.hit(&here, at).or_else(|| self.arrival(at)) {
            Some(reason) => self.stop(at, reason, None),
            None => Ok(()),
        }
    }

    #[cold]
    fn answer_bell(&self, at: Position) {
        self.bell.has_rung.store(false, SeqCst);
        self.front_end.attend(self);
        self.watch_again();
        if self.has_failed.get().is_some_and(|has_failed| has_failed.take()) {
            // The test's own file has made the assertion, whatever library has printed it.
            let main = self.main.get().map(|main| &main.pir.file);
            let is_in_main = |at: &Position| {
                self.origin(*at).zip(main).is_some_and(|(it, main)| Rc::ptr_eq(&it.pir.file, main))
            };
            let with_source = || at.and_callers().filter(|&at| self.has_source(at));
            let test =
                with_source().find(is_in_main).or_else(|| with_source().next()).unwrap_or(at);
            if self
                .front_end
                .breakpoints()
                .on(&Trigger::Failure)
                .iter()
                .any(|it| it.is_enabled.get())
            {
                self.goal.replace(Goal::Assertion { from: self.departure(test), call: test.pc });
            }
        }
        if self.bell.wants_pause.load(SeqCst) {
            self.goal.replace(Goal::AnyInstruction(Reason::Pause));
        }
    }

    fn stop_after_assertion(&self, at: Position) -> Res<()> {
        let shown = match &*self.goal.borrow() {
            Goal::Assertion { from, call }
                if at.frame.depth.get() <= from.depth && from.task == self.running_task() =>
            {
                if at.frame.code.id == from.code { Position { pc: *call, ..at } } else { at }
            }
            _ => return Ok(()),
        };
        self.goal.replace(Goal::Breakpoint);
        let reason = self.hit(&self.front_end.breakpoints().on(&Trigger::Failure), shown);
        reason.map_or(Ok(()), |reason| self.stop(shown, reason, None))
    }

    /// Counts a hit of each of these whose condition holds. Gives the first that stops the program.
    fn hit(&self, candidates: &[Rc<Breakpoint>], at: Position) -> Option<Reason> {
        let mut reason = None;
        for breakpoint in candidates.iter().filter(|it| it.is_enabled.get()) {
            let condition = breakpoint.condition.borrow().clone();
            match condition
                .map_or(Ok(true), |text| self.aside(|| self.evaluator.test(self.vm, at, &text)))
            {
                Ok(true) => breakpoint.hits.update(|hits| hits + 1),
                Ok(false) => continue,
                Err(message) => return Some(Reason::BadCondition(breakpoint.clone(), message)),
            }
            if breakpoint.ignored.replace(breakpoint.ignored.get().saturating_sub(1)) == 0 {
                reason = reason.or(Some(Reason::Breakpoint(breakpoint.clone())));
            }
        }
        reason
    }

    /// Does something that may run PIR, with no breakpoint in force.
    fn aside<T>(&self, work: impl FnOnce() -> T) -> T {
        let pending = self.vm.pending.take();
        self.is_busy.set(true);
        let outcome = match self.vm.tasks.existing() {
            Some(scheduler) => scheduler.exclusively(work),
            None => work(),
        };
        self.is_busy.set(false);
        self.vm.pending.replace(pending);
        outcome
    }

    fn hear(&self, event: DebugEvent) -> Res<()> {
        let at = self.vm.position();
        let (thrown, trigger) = match event {
            _ if self.is_busy.get() || at.and_callers().next().is_none() => return Ok(()),
            DebugEvent::Break => return self.stop(at, Reason::Trap, None),
            DebugEvent::Throw(thrown) => (thrown, Trigger::Throw),
            DebugEvent::Uncaught(thrown) => (thrown, Trigger::Uncaught),
        };
        let is_routine = |it: Ref<Exception>| {
            it.severity.get() == Severity::Exit as i64
                || trigger == Trigger::Throw && it.kind.get() >= FIRST_CONTROL_TYPE
        };
        if thrown.cast().is_some_and(is_routine) {
            return Ok(());
        }
        let reason = self.hit(&self.front_end.breakpoints().on(&trigger), at);
        reason.map_or(Ok(()), |reason| self.stop(at, reason, Some(thrown)))
    }

    fn stop(&self, at: Position, reason: Reason, exception: Option<Pmc>) -> Res<()> {
        if let Reason::Breakpoint(breakpoint) = &reason {
            if breakpoint.is_temporary.get() {
                self.front_end.breakpoints().remove_where(|it| it.number == breakpoint.number);
            }
            // Whoever stops at a line of one language wants to step in that.
            if let Trigger::Line { file, line } = &breakpoint.trigger
                && let Some(Origin { pir, annotated: Some(_) }) = self.origin(at)
            {
                self.follows_annotations.set(!self.sources.resolve(file, *line).contains(&pir));
            }
        }
        self.bell.wants_pause.store(false, SeqCst);
        self.vm.io.synchronize();
        let frames: Vec<Position> = at.and_callers().collect();
        let stop = Stop { session: self, reason, exception, frames };
        let resume = self.aside(|| self.front_end.stopped(&stop));
        let frame = |number: usize| stop.frames.get(number).copied().unwrap_or(at);
        self.aim(match resume {
            Resume::Continue => Goal::Breakpoint,
            Resume::Instruction => Goal::AnyInstruction(Reason::Step),
            Resume::Step => Goal::Line { from: self.departure(at), enters_calls: true },
            Resume::Next(number) => {
                Goal::Line { from: self.departure(frame(number)), enters_calls: false }
            }
            Resume::Finish(number) => {
                let resumes_at = frame(number + 1).pc.next();
                Goal::Caller { from: self.departure(frame(number)), resumes_at }
            }
            Resume::Restart(_) | Resume::Quit => return self.end(resume),
        });
        self.evaluator.take_escape()
    }
}
