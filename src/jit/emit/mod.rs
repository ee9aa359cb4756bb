//! The translation of a sub, and of the subs inlined in it, into Cranelift's IR.
//!
//! It walks the blocks that have run, and tracks in a [`State`] where each register's value is.

mod arithmetic;
mod arrays;
mod boxes;
mod calls;
mod control;
mod exits;
mod ir;
mod lookups;
mod ops;
mod returns;
mod state;

use super::compiled::{Assumption, Compiled, Exit, Output};
use super::flow::{Flow, Registers};
use super::machine::{LIGHT_FRAME_SHIFT, Machine, signature};
use super::strategy::{Fallback, Strategist, Strategy, executed};
use crate::Vm;
use crate::code::{Code, Destination, Instruction, Pc};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{
    Block, Function, InstBuilder, JumpTableData, StackSlot, StackSlotData, StackSlotKind, Type,
    Value,
};
use cranelift_codegen::isa::CallConv;
use hashbrown::HashMap;
use pir::ops::Effect;
use pmc::{Kind, Pmc};
use state::{Content, Edge, Slot, State};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// How deeply subs are inlined in one another.
const MAX_INLINE_DEPTH: usize = 5;
/// Compiled code leaves this many calls below the recursion limit to the interpreter.
pub const DEPTH_MARGIN: i64 = MAX_INLINE_DEPTH as i64 + 1;
/// How many ops may be inlined in one function.
const INLINE_BUDGET: usize = 500;

/// One call of a sub within the function: the function's own, or an inlined one.
struct Activation {
    code: Code,
    flow: Rc<Flow>,
    /// Where its registers start among the state's slots.
    base: usize,
    /// `None` if it has a real frame.
    sub: Option<Content>,
    /// The instruction being translated.
    pc: Pc,
    /// The ways into each instruction that is still to come.
    incoming: HashMap<usize, Vec<Edge>>,
    /// Each loop that has been started, with the state that going round again must restore.
    loops: HashMap<usize, Edge>,
    /// The ways on from the call that it is making, with the results delivered.
    returns: Vec<Edge>,
}

struct Emitter<'a> {
    vm: &'a Vm,
    machine: &'a Machine,
    strategist: &'a Strategist<'a>,
    compiled: &'a Compiled,
    function: Function,
    /// Where code is being added, and what holds there. `None` after a jump.
    block: Option<Block>,
    state: State,
    activations: Vec<Activation>,
    /// The real frame, in a framed form.
    frame: Option<Value>,
    /// In a light form, how many calls deeper it may go.
    room: Option<Value>,
    /// The real frame's registers that a continuation may read though they look dead.
    resumable: Registers,
    /// The ways in, in a framed form: the instruction and the block of each.
    entries: Vec<(usize, Block)>,
    /// Stack space for exits to save values in, and for ops with no frame.
    scratch: StackSlot,
    /// Takes an exit's number.
    leave: Block,
    /// Where the instruction being translated goes when its fast path does not apply.
    failure: exits::Failure,
    exits: Vec<Exit>,
    assumptions: Vec<Assumption>,
    #[allow(clippy::vec_box)]
    stand_ins: Vec<Box<Instruction>>,
    inline_budget: usize,
    allocates: bool,
    next_box: u32,
}

fn machine_type(kind: Kind) -> Type {
    if kind == Kind::Num { F64 } else { I64 }
}

fn light_signature(code: Code) -> cranelift_codegen::ir::Signature {
    let parameters =
        code.parameters().iter().map(|parameter| machine_type(parameter.register.kind));
    let parameters: Vec<_> = [I64, I64].into_iter().chain(parameters).collect();
    signature(CallConv::Tail, &parameters, &[I64, I64])
}

/// Compiles the framed form. Gives it with the instruction of each entry point.
/// Unless `regardless`, it declines where most of the work would go back to the interpreter.
pub fn compile_framed(vm: &Vm, code: Code, regardless: bool) -> Option<(Rc<Compiled>, Vec<usize>)> {
    let strategist = Strategist::new(vm);
    let framed = executed(code).filter(|&pc| strategist.strategy(code, pc).needs_frame()).count();
    if !regardless && framed * 2 > executed(code).count() {
        return None;
    }
    let mut entries = Vec::new();
    let signature = |machine: &Machine| signature(machine.c_convention(), &[I64, I64], &[I64]);
    let compiled =
        compile(vm, &strategist, code, signature, |emitter| entries = emitter.framed_form(code))?;
    Some((compiled, entries))
}

/// Gives the sub a light form if it can have one. Returns whether callers may count on that.
pub fn ensure_light(vm: &Vm, code: Code) -> bool {
    if code.jit.light_address.get() != 0 || code.jit.is_compiling_light.get() {
        return true;
    }
    let strategist = Strategist::new(vm);
    if !strategist.is_light(code) || vm.heap.stack_is_exhausted() {
        return false;
    }
    code.jit.is_compiling_light.set(true);
    let compiled = compile(
        vm,
        &strategist,
        code,
        |_| light_signature(code),
        |emitter| emitter.light_form(code),
    );
    code.jit.is_compiling_light.set(false);
    let is_small = |output: &Output| output.executable.frame_size + 64 < 1 << LIGHT_FRAME_SHIFT;
    code.jit.set_light(compiled.filter(|compiled| compiled.output.get().is_some_and(is_small)));
    code.jit.light_address.get() != 0
}

/// A function for native code to call the light form through, if there is one and its
/// parameters are plain.
pub fn compile_gate(vm: &Vm, code: Code) -> Option<super::machine::Executable> {
    let is_plain = code.shape.get() != crate::vm::calls::Shape::IRREGULAR_PARAMETERS;
    (is_plain && !vm.jit.keeps_every_frame.get() && ensure_light(vm, code)).then_some(())?;
    vm.jit.machine.get()?.as_ref()?.gate(light_signature(code))
}

fn compile(
    vm: &Vm,
    strategist: &Strategist,
    code: Code,
    signature: impl FnOnce(&Machine) -> cranelift_codegen::ir::Signature,
    translate: impl FnOnce(&mut Emitter),
) -> Option<Rc<Compiled>> {
    let (started, time_before) = (std::time::Instant::now(), vm.jit.statistics().time);
    let machine = vm.jit.machine.get_or_init(Machine::new).as_ref()?;
    code.jit.versions.set(code.jit.versions.get() + 1);
    let epoch = Cell::new(vm.epoch().get());
    let compiled = Rc::new(Compiled {
        code,
        epoch,
        bailouts: Cell::new(0),
        embedded: Default::default(),
        output: OnceCell::new(),
    });
    let mut function = Function::with_name_signature(Default::default(), signature(machine));
    let mut emitter = Emitter {
        vm,
        machine,
        strategist,
        compiled: &compiled,
        scratch: function.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            8,
            3,
        )),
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
        stand_ins: Vec::new(),
        inline_budget: INLINE_BUDGET,
        allocates: false,
        next_box: 0,
    };
    translate(&mut emitter);
    emitter.finish_exits();
    let Emitter { function, exits, assumptions, stand_ins, .. } = emitter;
    let executable = machine.finish(function)?;
    vm.jit.record(|statistics| {
        statistics.compiles += 1;
        statistics.code_bytes += executable.size();
        statistics.time = time_before + started.elapsed();
    });
    compiled.output.get_or_init(|| Output {
        executable,
        assumptions,
        exits,
        _stand_ins: stand_ins,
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

    fn framed_form(&mut self, code: Code) -> Vec<usize> {
        let (start, parameters) = self.start();
        self.frame = Some(parameters[0]);
        self.push_activation(code, None);
        let flow = code.flow(self.vm);
        for (index, source) in code.source().code.iter().enumerate() {
            let (info, pc) = (source.op.info(), Pc::of(&code.instructions()[index]));
            let Some(mut live) = flow.live.get(index + 1).cloned() else { break };
            if code.jit.is_resumable.get() && info.effect != Effect::Pure
                || info.name == "local_branch"
            {
                self.resumable.add(&live);
            } else if self.strategist.strategy(code, pc).needs_frame() {
                live.remove(&flow.writes[index]);
                self.resumable.add(&live);
            }
        }
        let mut roots = vec![code.index_of(code.entry.get())];
        roots.extend(&flow.taken_labels);
        self.translate_body(&roots);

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

    fn light_form(&mut self, code: Code) {
        let (start, parameters) = self.start();
        self.room = Some(parameters[0]);
        self.push_activation(code, Some(Content::Value(parameters[1])));
        for (parameter, &value) in code.parameters().iter().zip(&parameters[2..]) {
            self.assign(parameter.register, Slot::holding(Content::Value(value)));
        }
        let at_start = self.state.clone();
        let body = self.new_block();
        self.block = Some(body);
        self.translate_from_entry();

        // Only now is it known whether the function allocates.
        (self.block, self.state) = (Some(start), at_start);
        self.begin_instruction(code.entry.get(), Fallback::Exit);
        let is_deep = self.compare_with(ir::IntCC::SignedLessThanOrEqual, parameters[0], 0);
        self.exit_if(is_deep, super::compiled::Reason::Pause);
        self.poll_collector();
        self.ins().jump(body, &[]);
    }

    fn push_activation(&mut self, code: Code, sub: Option<Content>) {
        let (flow, base) = (code.flow(self.vm), self.state.slots.len());
        let blank =
            if sub.is_some() { Slot::holding(Content::Constant(0)) } else { Slot::IN_FRAME };
        self.state.slots.resize(base + flow.register_count, blank);
        let (incoming, loops, returns) = Default::default();
        self.activations.push(Activation {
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
        match self.strategist.strategy(self.code(), pc) {
            // Only the interpreter can replace a real frame.
            Strategy::Call(..)
                if pc.destination == Destination::Caller && self.activation().sub.is_none() =>
            {
                Strategy::Op(Fallback::Framed)
            }
            strategy => strategy,
        }
    }

    /// The object's address as a constant. The compiled code keeps it alive.
    fn embed(&mut self, object: Pmc) -> Content {
        self.vm.heap.keep_for_cache(&object);
        self.compiled.embedded.borrow_mut().push(object);
        Content::Constant(object.raw() as u64)
    }
}
