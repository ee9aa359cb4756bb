//! When code is compiled, and when it is thrown away.

use super::budget::OVERHEAD_IN_OPS;
use super::compiled::Compiled;
use super::flow::reachable;
use super::strategy::{Fallback, Strategist, Strategy, UNRELIABLE, role};
use super::{DEFAULT_THRESHOLD, Jit, MAX_INSTRUCTIONS, emit};
use crate::Vm;
use crate::code::{Code, Form, Instruction, Pc};
use crate::forms::Role;
use crate::os::system::thread_time;
use crate::vm::frame::{CALLED_NATIVELY, CHAIN};
use pir::ops::Effect;
use std::rc::Rc;
use std::time::Duration;

/// As an instruction's `entry`: it starts a sub or a loop whose heat is being counted.
const WATCHED: u8 = u8::MAX;
pub const MAX_ENTRIES: usize = WATCHED as usize;
/// A watched instruction reports after this many trips.
const TRIPS_PER_REPORT: u32 = 500;
/// Exits before the first recompilation. Each further one waits twice as long.
const EXITS_BEFORE_RECOMPILING: u32 = 200;
/// A hot sub that has been passed over this often has proved that it stays hot.
const WAITS_TO_PROVE: u32 = 1;
/// How often one that needs no frame is passed over, in the hope that its caller is compiled.
const WAITS_FOR_CALLER: u32 = 2;
/// An op is no longer rare once this many exits for it come within this time.
const RARE_EXITS: (u32, Duration) = (256, Duration::from_micros(600));

// About how many nanoseconds compiled code gains or loses on the interpreter.
const GAIN_OF_FAST_PATH: i64 = 1;
const GAIN_OF_HELPER_CALL: i64 = 3;
const GAIN_OF_FRAMELESS_CALL: i64 = 10;
const LOSS_OF_FRAMED_OP: i64 = 2;
const LOSS_OF_FRAMED_CALL: i64 = 4;
/// Of going in and out again, for each call that the interpreter makes.
const LOSS_OF_ENTERING: i64 = 10;

fn count_run(ops: &[Instruction]) -> u64 {
    ops.iter().filter(|op| op.has_run()).count() as u64
}

impl Jit {
    /// Starts to count the calls and the loops of linked code.
    pub fn watch(&self, code: Code) {
        let Some(body) = code.linked().filter(|_| self.threshold.get().is_some()) else { return };
        if !code.can_be_analysed() {
            return;
        }
        let heads =
            body.loops.iter().map(|range| Pc::of(&body.instructions[*range.start() as usize]));
        for pc in heads.chain([code.entry.get()]).filter(|pc| pc.dispatch.get() != Form::OBSERVED) {
            if pc.entry.replace(WATCHED) != WATCHED {
                pc.countdown.set(self.trips() as u16);
            }
        }
    }

    /// How often the interpreter has entered a sub.
    pub(super) fn calls_of(&self, code: Code) -> u64 {
        let first = code.entry.get();
        let is_counting = first.entry.get() == WATCHED;
        let unreported =
            if is_counting { self.trips().saturating_sub(first.countdown.get().into()) } else { 0 };
        code.compiled().calls.get() + u64::from(unreported)
    }

    /// Where compiling starts for the hot instruction at this index. What led to a loop in a sub's
    /// only call will not run again, so it is left out.
    fn roots(&self, code: Code, hot: usize) -> Vec<usize> {
        let mut first = code.index_of(code.entry.get());
        if let Some(body) = code.linked().filter(|_| self.calls_of(code) <= 1) {
            first = hot;
            for range in body.loops.iter().rev() {
                let (head, end) = (*range.start() as usize, *range.end() as usize);
                if (head..=end).contains(&first) && body.instructions[end].has_run() {
                    first = head;
                }
            }
        }
        let labels = code.source().code.iter().flat_map(pir::Instruction::taken_addresses);
        let mut roots = vec![first, hot];
        roots.extend(labels.map(|it| it as usize).filter(|&it| code.instructions()[it].has_run()));
        roots
    }

    fn trips(&self) -> u32 {
        self.threshold
            .get()
            .map_or(TRIPS_PER_REPORT, |threshold| threshold.clamp(1, TRIPS_PER_REPORT))
    }

    /// The countdown of the next instruction has run out.
    #[cold]
    pub fn report_heat(&self, vm: &Vm, code: Code, pc: Pc) {
        let (Some(threshold), Some(body)) = (self.threshold.get(), code.linked()) else { return };
        if pc.entry.get() != WATCHED {
            return;
        }
        pc.countdown.set(self.trips() as u16);
        let (all, state) = (code.instructions(), code.compiled());
        if pc == code.entry.get() {
            state.calls.update(|calls| calls + u64::from(self.trips()));
        }
        let hot_loop = body.loop_at(code.index_of(pc));
        let trip = hot_loop.clone().map_or(all, |range| &all[range]);
        // A trip takes some of the branches, not all.
        let work = count_run(trip).div_ceil(2) * u64::from(self.trips());
        state.heat.update(|heat| heat + work);
        let since = state.warming_since.get().unwrap_or_else(thread_time);
        state.warming_since.set(Some(since));
        // Compiling the caller would take this sub along.
        if let Some(caller) = vm.frame().caller().filter(|_| hot_loop.is_none()) {
            caller.code.compiled().heat.update(|heat| heat + work / 2);
        }
        let patience = u64::from(threshold) << (state.versions.get() / 4).min(20);
        let is_hot = |size: u64| state.heat.get() >= (size + OVERHEAD_IN_OPS) * patience;
        // The size only grows, so the last count often settles it.
        if !pc.has_run() || !is_hot(state.size.get()) {
            return;
        }
        let roots = self.roots(code, code.index_of(pc));
        state.size.set(reachable(code, &roots).len() as u64);
        if !is_hot(state.size.get()) {
            return;
        }
        // Whatever comes of it, the next look waits until as much has run again.
        state.heat.set(0);
        state.warming_since.set(None);
        if threshold == DEFAULT_THRESHOLD && !self.clock.is_recent(since) {
            return;
        }
        let (size, waits) = (state.size.take(), state.waits.replace(state.waits.get() + 1));
        let may_be_inlined = || {
            let is_called_from_pir = !vm.frame().has(CALLED_NATIVELY);
            hot_loop.is_none() && is_called_from_pir && Strategist::new(vm, self).is_frameless(code)
        };
        let callees = || {
            let ops = reachable(code, &roots);
            Strategist::new(vm, self).size_of_callees(code, ops, OVERHEAD_IN_OPS)
        };
        let has_time_for = |ops| self.has_time_for_ops(ops, waits >= WAITS_TO_PROVE);
        if size > MAX_INSTRUCTIONS as u64
            || !has_time_for(size)
            || waits < WAITS_FOR_CALLER && threshold >= DEFAULT_THRESHOLD && may_be_inlined()
            || threshold >= DEFAULT_THRESHOLD && !has_time_for(size + callees())
        {
            return;
        }
        state.waits.set(0);
        code.machine_code.is_hot.set(true);
        let entering = if hot_loop.is_some() { 0 } else { LOSS_OF_ENTERING };
        if threshold >= DEFAULT_THRESHOLD && self.gain(vm, code, trip) <= entering {
            // The interpreter keeps this part, though another loop may yet have the sub compiled.
            return;
        }
        // If there is compiled code, this is a part that it does not have.
        self.discard_framed(code);
        pc.entry.set(0);
        if vm.frame().has(CHAIN) {
            code.machine_code.is_resumable.set(true);
        }
        if let Some((compiled, entries)) = emit::compile_framed(vm, self, code, &roots) {
            for (number, &index) in entries.iter().enumerate() {
                all[index].dispatch.set(Form::COMPILED);
                all[index].entry.set(number as u8);
            }
            code.set_framed(Some(compiled));
        }
    }

    /// What compiling would gain on one pass over these ops.
    fn gain(&self, vm: &Vm, code: Code, ops: &[Instruction]) -> i64 {
        let strategist = Strategist::new(vm, self);
        let gain = |pc: Pc| match strategist.strategy(code, pc) {
            Strategy::Unexplored | Strategy::Return => 0,
            // Only the interpreter can replace a real frame.
            _ if pc.info().facts.tail => 0,
            Strategy::Op(Fallback::Framed) if pc.info().facts.computes_jump => -LOSS_OF_ENTERING,
            _ if matches!(role(pc), Role::OwnScope | Role::OwnChain) => GAIN_OF_FAST_PATH,
            Strategy::Call(..) | Strategy::Native(_) => GAIN_OF_FRAMELESS_CALL,
            Strategy::Op(Fallback::Rare) => 0,
            Strategy::Op(Fallback::Helper) if role(pc) == Role::Generic => GAIN_OF_HELPER_CALL,
            Strategy::Op(
                Fallback::Exit | Fallback::Helper | Fallback::Indirect | Fallback::Gathered,
            ) => GAIN_OF_FAST_PATH,
            Strategy::Op(Fallback::Framed)
                if pc.info().effect == Effect::Calls && !pc.calls_back.get() =>
            {
                -LOSS_OF_FRAMED_OP
            }
            Strategy::Op(Fallback::Framed | Fallback::Raise) => -LOSS_OF_FRAMED_CALL,
        };
        ops.iter().map(Pc::of).map(gain).sum()
    }

    /// A threshold below the default asks for compiling, whatever that costs.
    pub(super) fn has_time_for(&self, code: Code) -> bool {
        self.has_time_for_ops(count_run(code.instructions()), true)
    }

    fn has_time_for_ops(&self, ops: u64, is_proven: bool) -> bool {
        self.threshold.get().is_some_and(|threshold| threshold < DEFAULT_THRESHOLD)
            || self.clock.allows(self.statistics.get().time, ops, is_proven)
    }

    /// Drops a sub's compiled code, because what its guards stand for has changed.
    pub fn discard(&self, code: Code) {
        if code.machine_code.owner.get().is_some() {
            self.discard_framed(code);
            self.retire(code.set_frameless(None));
        }
    }

    pub(super) fn discard_framed(&self, code: Code) {
        if let Some(compiled) = code.set_framed(None) {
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
    pub(super) fn replace(&self, vm: &Vm, compiled: &Compiled) {
        let code = compiled.code;
        if code.compiled().is_framed(compiled) {
            self.discard_framed(code);
        } else if code.compiled().is_frameless(compiled) {
            self.retire(code.set_frameless(None));
            // Otherwise its callers exit, and compile it when they are compiled again.
            if self.has_time_for(code) {
                emit::ensure_frameless(vm, self, code);
            }
        }
    }

    /// Counts an exit for an op that was rare, and gives its sub a frame if it no longer is.
    pub(super) fn count_rare_exit(&self, vm: &Vm, compiled: &Compiled, pc: Pc) {
        let ((count, since), (limit, within)) = (compiled.rare_exits.get(), RARE_EXITS);
        if count < limit {
            return compiled.rare_exits.set((count + 1, since));
        }
        let now = thread_time();
        compiled.rare_exits.set((0, now));
        if now.saturating_sub(since) < within {
            pc.misses.update(|misses| misses.max(UNRELIABLE));
            self.replace(vm, compiled);
        }
    }

    /// Counts an exit that compiling again would avoid.
    pub(super) fn count_bailout(&self, vm: &Vm, compiled: &Compiled) {
        self.record(|statistics| statistics.bailouts += 1);
        let patience = u64::from(EXITS_BEFORE_RECOMPILING.min(self.trips()));
        let doublings = compiled.code.compiled().versions.get().min(40).saturating_sub(1);
        compiled.bailouts.update(|count| count + 1);
        if compiled.bailouts.get() >= patience << doublings {
            self.replace(vm, compiled);
        }
    }
}

fn remove_hooks(code: Code) {
    for instruction in code.instructions().iter().filter(|op| op.dispatch.get() == Form::COMPILED) {
        instruction.dispatch.set(instruction.form.get());
        instruction.entry.set(0);
    }
}
