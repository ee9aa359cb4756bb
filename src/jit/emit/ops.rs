//! Ops: their fast paths, and the two ways of running an op's function instead.

use super::Emitter;
use super::ir::{I64, InstBuilder, IntCC, Value, address_of};
use super::state::{Edge, Slot};
use crate::code::sites::{AttributeSite, Site};
use crate::code::{Pc, Register};
use crate::forms::{self, Role};
use crate::jit::compiled::Reason;
use crate::jit::runtime::{self, helper_calls};
use crate::jit::strategy::role;
use pir::ops::{Direction, Effect, Type};
use pmc::Kind;

impl Emitter<'_> {
    /// Where the fast path does not apply, or there is none, the code gives up.
    pub fn translate_fast_path(&mut self) {
        let pc = self.pc();
        match pc.info().primitive.filter(|_| role(pc) == Role::Primitive) {
            Some(primitive) => self.translate_primitive(primitive),
            None => _ = self.emit(|machine| forms::run_on(machine, pc.form.get())),
        }
    }

    /// The address that the instruction takes.
    pub fn label_address(&self) -> i64 {
        let code = self.code();
        let target = code.source().code[self.index()].taken_addresses().next().unwrap_or(0);
        code.address_of(Pc::of(&code.instructions()[target as usize]))
    }

    /// The register whose class the instruction has always found the same, and that class word.
    pub fn steady_guard(&self, pc: Pc) -> Option<(Register, usize)> {
        let register = pc.register(forms::description(pc.form.get()).guarded_operand?);
        let is_polymorphic = matches!(pc.site(), Some(Site::Attribute(AttributeSite { offsets, .. })) if offsets.count() > 1);
        if pc.misses.get() > 0 || is_polymorphic || self.code().is_constant(register) {
            return None;
        }
        Some((register, pc.guard.get()))
    }

    /// The kind of an operand that is a register or a constant.
    pub fn operand_kind(&self, operand: usize) -> Kind {
        let pc = self.pc();
        let declared = pc.info().operands[operand].1.kind();
        declared.map_or_else(|| pc.kind(operand), |kind| Kind::ALL[kind as usize])
    }

    /// Runs the op's function with no frame.
    pub fn call_helper(&mut self) {
        let (pc, info) = (self.pc(), self.pc().info());
        let Some(helper) = helper_calls::helper_of(&pc) else { return self.exit(Reason::Guard) };
        let mut words =
            vec![self.word(self.code().hll << u8::BITS | usize::from(pc.packed_kinds()))];
        for (operand, &(direction, ty)) in info.operands.iter().enumerate() {
            if direction != Direction::Out && ty != Type::L {
                let kind = self.operand_kind(operand);
                let value = self.input(Register { offset: pc.offset(operand), kind });
                words.push(self.bits_of(value));
            }
        }
        let [status, result] = self.call_for_pair(helper as _, &words);

        if info.effect != Effect::Pure {
            let has_failed = self.compare_with(IntCC::Equal, status, helper_calls::FAILED);
            self.exit_if(has_failed, Reason::Failed);
        }
        if info.effect == Effect::Calls {
            // Even a `push` changes the epoch, if it is onto a MultiSub.
            self.state.is_validated = false;
            if !info.facts.keeps_classes {
                self.forget_classes();
            }
        }
        if self.label().is_some() {
            self.branch_to_label(status);
        }
        if info.operands.first().is_some_and(|first| first.0 != Direction::In) {
            let result = self.value_with_bits(result, pc.kind(0));
            self.give(result);
        }
    }

    /// A register's value. That of a key with registers in it is built here.
    fn input(&mut self, register: Register) -> Value {
        let (code, index) = (self.code(), self.index());
        let keys = code.linked().map_or(&[][..], |body| &body.dynamic_keys);
        let own = keys[keys.partition_point(|key| key.instruction < index)..].iter();
        match own.take_while(|key| key.instruction == index).find(|key| key.target == register) {
            Some(key) => self.new_key(&key.parts),
            None => self.value(register),
        }
    }

    pub fn new_key(&mut self, parts: &[Register]) -> Value {
        let mut key = self.int(0);
        for &part in parts.iter().rev() {
            let value = self.value(part);
            let words = [self.int(part.kind as i64), self.bits_of(value), key];
            key = self.call_runtime(runtime::new_key as _, &words);
        }
        key
    }

    /// Writes back the real frame, and has the interpreter run the instruction. Gives the way in
    /// for a callee that returns through the interpreter.
    pub fn run_framed(&mut self) -> Option<Edge> {
        let (frame, pc, index) = (self.frame?, self.pc(), self.index());
        let (flow, effect) = (self.activation().flow.clone(), pc.info().effect);
        for position in 0..flow.register_count {
            if [&flow.live[index], &flow.writes[index], &self.resumable]
                .iter()
                .any(|set| set.contains(position))
            {
                self.evict(position);
            }
        }
        self.state.slots.fill(Slot::IN_FRAME);
        self.forget_classes();
        let address = self.word(pc.address());
        let status = self.call_runtime(runtime::run_framed as _, &[frame, address]);

        let elsewhere = self.new_block();
        if effect == Effect::Leaves {
            self.jump(elsewhere, &[]);
        } else {
            let running = self.load_from(I64, &self.vm.frame);
            let has_left = self.ins().icmp(IntCC::NotEqual, running, frame);
            self.branch_if(has_left, elsewhere);
            if let Some(label) = self.label().filter(|_| effect != Effect::Control) {
                let target = address_of(&self.code().instructions()[label]);
                let is_taken = self.compare_with(IntCC::Equal, status, target as i64);
                self.branch_to_label(is_taken);
            }
            let is_unexpected = self.differs(status, pc.next().address());
            self.branch_if(is_unexpected, elsewhere);
        }
        let onward = self.block.replace(elsewhere);
        self.ins().return_(&[status]);
        self.block = onward;
        let may_call = effect == Effect::Control || pc.calls_back.get();
        if may_call && onward.is_some() && pc.next().has_run() {
            self.entry_at(index + 1)
        } else {
            None
        }
    }
}
