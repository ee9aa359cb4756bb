//! The translation of a sub, and of the subs inlined in it, into Cranelift's IR.
//!
//! It walks the blocks that have run, and tracks in a [`State`] where each register's value is.

mod boxes;
mod calls;
mod cells;
mod checkpoint;
mod control;
mod exits;
mod handlers;
mod indirect;
mod ir;
mod known;
mod machine;
mod native_calls;
mod ops;
mod primitives;
mod returns;
mod scopes;
mod snapshots;
mod spills;
mod state;

use super::Jit;
use super::backend::{Backend, FRAMELESS_STACK_SHIFT, signature};
use super::budget::Fuel;
use super::compiled::{Assumption, Compiled, Exit, Output};
use super::flow::{Flow, Registers};
use super::strategy::{Fallback, Strategist, Strategy, role};
use crate::Vm;
use crate::code::{Code, Destination, Pc, class_of_word};
use crate::forms::Role;
use crate::os::system::thread_time;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{
    Block, Function, InstBuilder, JumpTableData, StackSlot, StackSlotData, StackSlotKind, Type,
    Value,
};
use cranelift_codegen::isa::CallConv;
use hashbrown::HashMap;
use pir::ops::Effect;
use pmc::{Kind, Pmc};
use scopes::Scope;
use state::{Content, Edge, NOT_NULL, Slot, State, UNKNOWN};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// How deeply subs are inlined in one another.
const MAX_INLINE_DEPTH: usize = 5;
/// Compiled code leaves this many calls below the recursion limit to the interpreter.
pub const DEPTH_MARGIN: i64 = MAX_INLINE_DEPTH as i64 + 1;
/// How many ops may be inlined in one function.
const INLINE_BUDGET: usize = 500;
const MAX_ATTEMPTS: usize = 4;

/// One call of a sub within the function: the function's own, or an inlined one.
struct Activation {
    id: u32,
    code: Code,
    flow: Rc<Flow>,
    /// Where its registers start among the state's slots.
    base: usize,
    /// `None` if it has a real frame.
    sub: Option<Content>,
    scope: Scope,
    /// The instruction being translated.
    pc: Pc,
    /// The ways into each instruction that is still to come.
    incoming: HashMap<usize, Vec<Edge>>,
    /// Each loop that has been started, with the state that going round again must restore.
    loops: HashMap<usize, Edge>,
    /// The ways on from the call that it is making, with the results delivered.
    returns: Vec<Edge>,
}

/// Where an activation is, for an exit.
#[derive(Clone)]
struct Place {
    id: u32,
    code: Code,
    flow: Rc<Flow>,
    base: usize,
    sub: Option<Content>,
    scope: Scope,
    pc: Pc,
}

impl Activation {
    fn place(&self) -> Place {
        let Activation { id, code, base, sub, scope, pc, .. } = *self;
        Place { id, code, flow: self.flow.clone(), base, sub, scope, pc }
    }
}

struct Emitter<'a> {
    vm: &'a Vm,
    jit: &'a Jit,
    backend: &'a Backend,
    strategist: &'a Strategist<'a>,
    compiled: &'a Compiled,
    function: Function,
    /// Where code is being added, and what holds there. `None` after a jump.
    block: Option<Block>,
    state: State,
    activations: Vec<Activation>,
    /// The real frame, in framed code.
    frame: Option<Value>,
    /// In frameless code, how many calls deeper it may go.
    room: Option<Value>,
    /// The real frame's registers that a continuation may read though they look dead.
    resumable: Registers,
    /// The ways in, in framed code: the instruction and the block of each.
    entries: Vec<(usize, Block)>,
    /// Stack space for exits to save values in, and for helper calls.
    scratch: StackSlot,
    spills: spills::Spills,
    /// Takes an exit's number.
    leave: Block,
    /// Where the instruction being translated goes when its fast path does not apply.
    failure: exits::Failure,
    exits: Vec<Exit>,
    assumptions: Vec<Assumption>,
    inline_budget: usize,
    fuel: Fuel,
    makes_calls: bool,
    /// How many stores and calls it has emitted that a program could see.
    changes: usize,
    /// That of the latest activation, box or virtual cell.
    last_id: u32,
}

fn machine_type(kind: Kind) -> Type {
    if kind == Kind::Num { F64 } else { I64 }
}

fn parameter_kinds(code: Code) -> Vec<Kind> {
    code.parameters().iter().map(|parameter| parameter.register.kind).collect()
}

fn frameless_signature(kinds: &[Kind]) -> cranelift_codegen::ir::Signature {
    let parameters = kinds.iter().copied().map(machine_type);
    let parameters: Vec<_> = [I64, I64].into_iter().chain(parameters).collect();
    signature(CallConv::Tail, &parameters, &[I64, I64])
}

/// Compiles the framed code for all that `roots` lead to. Gives it with the instruction of each
/// entry point.
pub fn compile_framed(
    vm: &Vm,
    jit: &Jit,
    code: Code,
    roots: &[usize],
) -> Option<(Rc<Compiled>, Vec<usize>)> {
    attempt(jit, || {
        let strategist = Strategist::new(vm, jit);
        let mut entries = Vec::new();
        let signature = signature(backend(jit)?.c_convention(), &[I64, I64], &[I64]);
        let translate = |emitter: &mut Emitter| entries = emitter.framed_code(code, roots);
        Some((compile(vm, jit, &strategist, code, signature, translate)?, entries))
    })
}

/// Gives the sub frameless code if it can have any. Returns whether callers may count on that.
pub fn ensure_frameless(vm: &Vm, jit: &Jit, code: Code) -> bool {
    let (state, address) = (code.compiled(), &code.machine_code.frameless);
    if address.get() != 0 || state.is_compiling_frameless.get() {
        return true;
    }
    attempt(jit, || {
        let (strategist, refusals) = (Strategist::new(vm, jit), jit.refusals.get());
        if !strategist.is_frameless(code) || vm.heap.stack_is_exhausted() {
            return None;
        }
        state.is_compiling_frameless.set(true);
        let translate = |emitter: &mut Emitter| emitter.frameless_code(code);
        let compiled = compile(
            vm,
            jit,
            &strategist,
            code,
            frameless_signature(&parameter_kinds(code)),
            translate,
        );
        state.is_compiling_frameless.set(false);
        let is_small = |it: &Output| it.executable.frame_size + 64 < 1 << FRAMELESS_STACK_SHIFT;
        code.set_frameless(compiled.filter(|compiled| compiled.output.get().is_some_and(is_small)));
        state.is_too_large.set(address.get() == 0 && jit.refusals.get() == refusals);
        if address.get() == 0 { None } else { Some(()) }
    })
    .is_some()
}

/// Gives native code a way to call the sub's frameless code.
#[cold]
pub fn ensure_trampoline(vm: &Vm, jit: &Jit, code: Code) {
    code.machine_code.has_tried_trampoline.set(true);
    if !jit.keeps_every_frame.get()
        && ensure_frameless(vm, jit, code)
        && let Some(made) =
            backend(jit).and_then(|it| it.trampoline(frameless_signature(&parameter_kinds(code))))
    {
        code.machine_code.trampoline.set(code.compiled().trampoline.get_or_init(|| made).address());
    }
}

fn backend(jit: &Jit) -> Option<&Backend> {
    jit.backend.get_or_init(Backend::new).as_ref()
}

/// Runs a compilation until it is not refused. Its time, which may include another's, counts as
/// spent compiling.
fn attempt<T>(jit: &Jit, compile: impl Fn() -> Option<T>) -> Option<T> {
    let (started, before) = (thread_time(), jit.statistics.get().time);
    let mut outcome = None;
    for _ in 0..MAX_ATTEMPTS {
        let refusals = jit.refusals.get();
        outcome = compile();
        if jit.refusals.get() == refusals {
            break;
        }
    }
    jit.record(|statistics| statistics.time = before + thread_time().saturating_sub(started));
    outcome
}

fn compile(
    vm: &Vm,
    jit: &Jit,
    strategist: &Strategist,
    code: Code,
    signature: cranelift_codegen::ir::Signature,
    translate: impl FnOnce(&mut Emitter),
) -> Option<Rc<Compiled>> {
    let backend = backend(jit)?;
    code.compiled().versions.update(|versions| versions + 1);
    let compiled = Rc::new(Compiled {
        code,
        epoch: Cell::new(vm.epoch().get()),
        bailouts: Cell::new(0),
        rare_exits: Cell::default(),
        embedded: Default::default(),
        output: OnceCell::new(),
    });
    let mut function = Function::with_name_signature(Default::default(), signature);
    let scratch = StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3);
    let mut emitter = Emitter {
        vm,
        jit,
        backend,
        strategist,
        compiled: &compiled,
        spills: spills::Spills::new(function.create_sized_stack_slot(scratch.clone())),
        scratch: function.create_sized_stack_slot(scratch),
        leave: function.dfg.make_block(),
        function,
        block: None,
        state: State::default(),
        activations: Vec::new(),
        frame: None,
        room: None,
        resumable: Registers::empty(code.register_count()),
        entries: Vec::new(),
        failure: Default::default(),
        exits: Vec::new(),
        assumptions: Vec::new(),
        inline_budget: INLINE_BUDGET,
        fuel: Fuel::full(),
        makes_calls: false,
        changes: 0,
        last_id: 0,
    };
    let refusals = jit.refusals.get();
    translate(&mut emitter);
    emitter.check_spilled_promises();
    // The refusal of a callee outdates what this has assumed too.
    if emitter.fuel.is_empty() || jit.refusals.get() != refusals {
        return None;
    }
    emitter.finish_exits();
    let Emitter { function, exits, assumptions, spills, .. } = emitter;
    let executable = backend.finish(function)?;
    jit.record(|statistics| {
        statistics.compiles += 1;
        statistics.code_bytes += executable.size();
    });
    vm.heap.note_external(executable.size());
    compiled.output.get_or_init(|| Output {
        executable,
        assumptions,
        exits,
        _spilled_cells: spills.cells,
    });
    Some(compiled)
}

impl Emitter<'_> {
    /// The function's first block, and its parameters.
    fn start(&mut self) -> (Block, Vec<Value>) {
        let start = self.new_block();
        let types: Vec<Type> =
            self.function.signature.params.iter().map(|parameter| parameter.value_type).collect();
        (
            start,
            types.into_iter().map(|ty| self.function.dfg.append_block_param(start, ty)).collect(),
        )
    }

    fn framed_code(&mut self, code: Code, roots: &[usize]) -> Vec<usize> {
        let (start, parameters) = self.start();
        self.frame = Some(parameters[0]);
        self.push_activation(code, None, Scope::None);
        let flow = code.flow();
        for (index, source) in code.source().code.iter().enumerate() {
            let (info, pc) = (source.op.info(), Pc::of(&code.instructions()[index]));
            let Some(mut live) = flow.live.get(index + 1).cloned() else { break };
            if code.machine_code.is_resumable.get() && info.effect != Effect::Pure {
                self.resumable.add(&live);
            } else if pc.has_run() && self.strategy(pc).needs_frame() {
                live.remove(&flow.writes[index]);
                self.resumable.add(&live);
            }
        }
        self.translate_body(roots);
        if self.fuel.is_empty() {
            return Vec::new();
        }

        self.block = Some(start);
        let number = self.ins().ireduce(I32, parameters[1]);
        let blocks: Vec<_> = self
            .entries
            .iter()
            .map(|&(_, block)| self.function.dfg.block_call(block, &[]))
            .collect();
        let table = self.function.create_jump_table(JumpTableData::new(blocks[0], &blocks));
        self.ins().br_table(number, table);
        self.entries.iter().map(|&(index, _)| index).collect()
    }

    fn frameless_code(&mut self, code: Code) {
        let (start, parameters) = self.start();
        self.room = Some(parameters[0]);
        self.block = Some(start);
        let received = parameters[2..].iter().copied().map(Slot::value).collect();
        self.enter_frameless(code, Content::Value(parameters[1]), received);
        let (prologue, at_start) = (self.block, self.state.clone());
        let body = self.new_block();
        self.block = Some(body);
        self.translate_from_entry();

        // Only now is it known whether it can recurse. If not, its callers poll for it.
        (self.block, self.state) = (prologue, at_start);
        self.begin_instruction(code.entry.get(), Fallback::Exit);
        let is_deep = self.compare_with(ir::IntCC::SignedLessThanOrEqual, parameters[0], 0);
        self.exit_if(is_deep, super::compiled::Reason::Pause);
        if self.makes_calls {
            self.poll();
        }
        self.ins().jump(body, &[]);
    }

    fn push_activation(&mut self, code: Code, sub: Option<Content>, scope: Scope) {
        let (flow, base) = (code.flow(), self.state.slots.len());
        let blank =
            if sub.is_some() { Slot::holding(Content::Constant(0)) } else { Slot::IN_FRAME };
        self.state.slots.resize(base + flow.register_count, blank);
        let (incoming, loops, returns) = Default::default();
        let id = self.new_id();
        self.activations.push(Activation {
            id,
            scope,
            code,
            flow,
            base,
            sub,
            pc: code.entry.get(),
            incoming,
            loops,
            returns,
        });
    }

    fn activation(&self) -> &Activation {
        &self.activations[self.activations.len() - 1]
    }

    fn activation_mut(&mut self) -> &mut Activation {
        let last = self.activations.len() - 1;
        &mut self.activations[last]
    }

    fn code(&self) -> Code {
        self.activation().code
    }

    fn pc(&self) -> Pc {
        self.activation().pc
    }

    fn strategy(&self, pc: Pc) -> Strategy {
        let has_frame = self.activation().sub.is_none();
        match self.strategist.strategy(self.code(), pc) {
            // Only the interpreter can replace a real frame.
            Strategy::Call(..) | Strategy::Native(_)
                if pc.destination == Destination::Caller && has_frame =>
            {
                Strategy::Op(Fallback::Framed)
            }
            Strategy::Op(Fallback::Rare | Fallback::Raise) if has_frame => {
                Strategy::Op(Fallback::Framed)
            }
            // Its registers have to be in the frame for a continuation that comes back.
            Strategy::Op(_) if has_frame && role(pc) == Role::OwnChain => {
                Strategy::Op(Fallback::Framed)
            }
            strategy => strategy,
        }
    }

    /// The object's address as a constant. The compiled code keeps it alive.
    fn embed(&mut self, object: Pmc) -> Slot {
        self.vm.heap.keep_for_cache(object);
        self.compiled.embedded.borrow_mut().push(object);
        let class = if object.is_null() { UNKNOWN } else { NOT_NULL };
        Slot { class, ..Slot::holding(Content::Constant(object.raw() as u64)) }
    }

    fn keep_class(&mut self, class_word: usize) {
        if let Some(class) = class_of_word(class_word) {
            self.embed(class.pmc());
        }
    }
}
