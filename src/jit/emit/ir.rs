//! Shorthand for Cranelift's IR.

use super::Emitter;
use super::known::Known;
use super::state::State;
use crate::jit::backend::signature;
use crate::jit::budget::GENERATED;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
pub use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
pub use cranelift_codegen::ir::types::{F64, I8, I32, I64};
pub use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Type, Value};
use cranelift_codegen::ir::{DataFlowGraph, Inst, InstBuilderBase, InstructionData, MemFlagsData};
use cranelift_codegen::isa::CallConv;
use pmc::heap::{CHUNK_SIZE, GRANULE, OLD};

pub const WORD: usize = size_of::<usize>();

/// Appends one instruction to a block.
pub struct Append<'a> {
    cursor: FuncCursor<'a>,
    state: &'a mut State,
    changes: &'a mut usize,
}

impl<'a> InstBuilderBase<'a> for Append<'a> {
    fn data_flow_graph(&self) -> &DataFlowGraph {
        &self.cursor.func.dfg
    }

    fn data_flow_graph_mut(&mut self) -> &mut DataFlowGraph {
        &mut self.cursor.func.dfg
    }

    fn build(mut self, data: InstructionData, ty: Type) -> (Inst, &'a mut DataFlowGraph) {
        let inst = self.build_aux_inst(data, ty);
        (inst, &mut self.cursor.func.dfg)
    }

    fn build_aux_inst(&mut self, data: InstructionData, ty: Type) -> Inst {
        let opcode = data.opcode();
        if opcode.can_store() || opcode.is_call() {
            self.state.checkpoint = None;
            *self.changes += 1;
        }
        if opcode.is_call() {
            self.state.known.forget_fields(None);
        }
        let inst = self.cursor.func.dfg.make_inst(data);
        self.cursor.func.dfg.make_inst_results(inst, ty);
        self.cursor.insert_inst(inst);
        inst
    }
}

/// A branch with a rare side, and where the two sides meet again.
pub struct Fork {
    rare: Block,
    join: Block,
    /// What was known before it. Neither side may use what the other has loaded.
    known: Known,
}

pub fn address_of<T>(place: &T) -> usize {
    std::ptr::from_ref(place) as usize
}

impl Emitter<'_> {
    pub fn ins(&mut self) -> Append<'_> {
        let block = self.block.expect("code is only added where control can be");
        self.fuel.burn(GENERATED);
        let cursor = FuncCursor::new(&mut self.function).at_bottom(block);
        Append { cursor, state: &mut self.state, changes: &mut self.changes }
    }

    pub fn new_block(&mut self) -> Block {
        let block = self.function.dfg.make_block();
        self.function.layout.append_block(block);
        block
    }

    pub fn new_cold_block(&mut self) -> Block {
        let block = self.new_block();
        self.function.layout.set_cold(block);
        block
    }

    pub fn jump(&mut self, target: Block, values: &[Value]) {
        let arguments: Vec<BlockArg> = values.iter().map(|&value| value.into()).collect();
        self.fuel.burn(values.len() * GENERATED);
        self.ins().jump(target, &arguments);
        self.block = None;
    }

    /// Goes to `target` if `condition` is not zero, and otherwise on.
    pub fn branch_if(&mut self, condition: Value, target: Block) {
        let next = self.new_block();
        self.ins().brif(condition, target, &[], next, &[]);
        self.block = Some(next);
    }

    /// `usual()`, or `rare()` if the condition holds. Neither may change the state.
    pub fn rarely(
        &mut self,
        condition: Value,
        rare: impl FnOnce(&mut Self) -> Value,
        usual: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let fork = self.fork(condition);
        let value = usual(self);
        self.take_rare_side(&fork, value);
        let other = rare(self);
        self.merge(fork, Some(other), self.function.dfg.value_type(value))
    }

    /// Goes on with the usual side, where the condition does not hold.
    pub fn fork(&mut self, condition: Value) -> Fork {
        let fork = Fork {
            rare: self.new_cold_block(),
            join: self.new_block(),
            known: self.state.known.clone(),
        };
        self.branch_if(condition, fork.rare);
        fork
    }

    /// Ends the usual side, which gives `value`.
    pub fn take_rare_side(&mut self, fork: &Fork, value: Value) {
        self.jump(fork.join, &[value]);
        self.state.known.intersect(&fork.known);
        self.block = Some(fork.rare);
    }

    /// Ends the rare side, unless that has ended, and gives the value of either.
    pub fn merge(&mut self, fork: Fork, value: Option<Value>, ty: Type) -> Value {
        if let Some(value) = value {
            self.jump(fork.join, &[value]);
        }
        self.block = Some(fork.join);
        self.state.known.intersect(&fork.known);
        self.function.dfg.append_block_param(fork.join, ty)
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.ins().iconst(I64, value)
    }

    pub fn word(&mut self, value: usize) -> Value {
        self.int(value as i64)
    }

    pub fn compare_with(&mut self, condition: IntCC, value: Value, constant: i64) -> Value {
        self.ins().icmp_imm_s(condition, value, constant)
    }

    pub fn is_zero(&mut self, value: Value) -> Value {
        self.compare_with(IntCC::Equal, value, 0)
    }

    pub fn differs(&mut self, value: Value, word: usize) -> Value {
        self.compare_with(IntCC::NotEqual, value, word as i64)
    }

    pub fn load(&mut self, ty: Type, base: Value, offset: usize) -> Value {
        self.ins().load(ty, MemFlagsData::trusted(), base, offset as i32)
    }

    pub fn load_word(&mut self, base: Value, offset: usize) -> Value {
        self.load(I64, base, offset)
    }

    /// Loads from a place that outlives the compiled code.
    pub fn load_from<T>(&mut self, ty: Type, place: &T) -> Value {
        let address = self.word(address_of(place));
        self.load(ty, address, 0)
    }

    pub fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.state.known.forget_fields(Some(offset));
        self.ins().store(MemFlagsData::trusted(), value, base, offset as i32);
    }

    /// The address of the scratch space, which grows to hold this many words.
    pub fn scratch(&mut self, words: usize) -> Value {
        let (slot, size) = (self.scratch, (words * WORD) as u32);
        let data = &mut self.function.sized_stack_slots[slot];
        data.size = data.size.max(size);
        self.ins().stack_addr(I64, slot, 0)
    }

    /// Calls an `extern "C"` function that takes the VM and then words, and returns a word.
    pub fn call_runtime(&mut self, function: *const (), arguments: &[Value]) -> Value {
        let arguments = [&[self.word(address_of(self.vm))], arguments].concat();
        let call = self.call(self.backend.c_convention(), function as usize, &arguments, &[I64]);
        self.function.dfg.first_result(call)
    }

    /// The same, for a function that returns a [`Pair`](crate::jit::runtime::Pair).
    pub fn call_for_pair(&mut self, function: *const (), arguments: &[Value]) -> [Value; 2] {
        let arguments = [&[self.word(address_of(self.vm))], arguments].concat();
        let call = self.call(self.backend.c_convention(), function as usize, &arguments, &[I64; 2]);
        let results = self.function.dfg.inst_results(call);
        [results[0], results[1]]
    }

    /// An int, an address or a float as a word.
    pub fn bits_of(&mut self, value: Value) -> Value {
        if self.function.dfg.value_type(value) == F64 {
            return self.ins().bitcast(I64, MemFlagsData::new(), value);
        }
        value
    }

    /// The reverse.
    pub fn value_with_bits(&mut self, bits: Value, kind: pmc::Kind) -> Value {
        if kind == pmc::Kind::Num {
            self.ins().bitcast(F64, MemFlagsData::new(), bits)
        } else {
            bits
        }
    }

    fn call(
        &mut self,
        convention: CallConv,
        address: usize,
        arguments: &[Value],
        results: &[Type],
    ) -> Inst {
        let callee = self.function.import_signature(signature(
            convention,
            &vec![I64; arguments.len()],
            results,
        ));
        let address = self.word(address);
        self.ins().call_indirect(callee, address, arguments)
    }

    /// A new cell that holds `words`. It is small enough for a free run.
    pub fn allocate(&mut self, words: &[Value]) -> Value {
        self.unseen(|emitter| emitter.bump(words))
    }

    fn bump(&mut self, words: &[Value]) -> Value {
        let (run, size) = self
            .vm
            .heap
            .free_run(words.len() * WORD)
            .expect("only small cells are allocated inline");
        let base = self.word(address_of(run));
        let cursor_offset = std::mem::offset_of!(pmc::heap::FreeRun, cursor);
        let cursor = self.load_word(base, cursor_offset);
        let limit = self.load_word(base, std::mem::offset_of!(pmc::heap::FreeRun, limit));
        let is_empty = self.ins().icmp(IntCC::Equal, cursor, limit);
        let refill = |emitter: &mut Self| {
            let arguments = [emitter.word(address_of(emitter.vm)), emitter.word(size)];
            emitter.call(CallConv::PreserveAll, emitter.backend.refill.address(), &arguments, &[]);
            emitter.load_word(base, cursor_offset)
        };
        let cell = self.rarely(is_empty, refill, |_| cursor);
        let next = self.ins().iadd_imm_s(cell, size as i64);
        self.store(next, base, cursor_offset);
        words.iter().enumerate().for_each(|(index, &word)| self.store(word, cell, index * WORD));
        cell
    }

    pub fn write_barrier(&mut self, cell: Value) {
        self.call_if_old(self.backend.remember.address(), &[cell]);
    }

    /// The barrier for an array's buffer, after the store to `slot`.
    pub fn write_barrier_for_slot(&mut self, buffer: Value, slot: Value) {
        self.call_if_old(self.backend.remember_slot.address(), &[buffer, slot]);
    }

    /// The cell is the first of the arguments.
    fn call_if_old(&mut self, stub: usize, arguments: &[Value]) {
        let chunk = self.ins().band_imm_s(arguments[0], -(CHUNK_SIZE as i64));
        let offset = self.ins().band_imm_s(arguments[0], CHUNK_SIZE as i64 - 1);
        let granule = self.ins().ushr_imm_s(offset, i64::from(GRANULE.ilog2()));
        let place = self.ins().iadd(chunk, granule);
        let mark = self.load(I8, place, 0);
        let is_old = self.compare_with(IntCC::Equal, mark, OLD.into());
        let (aside, join) = (self.new_cold_block(), self.new_block());
        self.ins().brif(is_old, aside, &[], join, &[]);
        self.block = Some(aside);
        self.unseen(|emitter| emitter.call(CallConv::PreserveAll, stub, arguments, &[]));
        self.jump(join, &[]);
        self.block = Some(join);
    }
}
