//! Results: returning them, and receiving them from frameless code.
//!
//! Frameless code returns the [`Kinds`] of its results, or 0 if it has exited, and the bits of the
//! first. The others go through [`Jit::more_results`](crate::jit::Jit).

use super::ir::{I8, I32, I64, InstBuilder, IntCC, Value, address_of};
use super::state::{Content, Slot};
use super::{Activation, Emitter, machine_type};
use crate::code::{Code, CodeData, Destination, Instruction, Register};
use crate::jit::compiled::Reason;
use crate::jit::strategy::{ignores_results, result_registers, returned_values};
use crate::vm::calls::Kinds;
use crate::vm::frame::{CALLER_OFFSET, FrameHeader};
use pmc::Kind;
use std::mem::offset_of;

fn bits_of(kinds: &[Kind]) -> usize {
    Kinds::of(kinds.iter().copied().map(Some)).map_or(0, |kinds| kinds.bits() as usize)
}

impl Emitter<'_> {
    /// The innermost activation, of the first `count`, whose call in progress is not a tail call.
    fn receiver(&self, count: usize) -> Option<usize> {
        self.activations[..count]
            .iter()
            .rposition(|caller| caller.pc.destination != Destination::Caller)
    }

    pub fn translate_return(&mut self) {
        let values = returned_values(self.pc());
        if self.activation().sub.is_none() {
            return self.return_from_frame(&values);
        }
        let kinds: Vec<Kind> = values.iter().map(|value| value.kind).collect();
        let slots: Vec<Slot> = values.iter().map(|&value| self.slot(value)).collect();
        if let Some(receiver) = self.receiver(self.activations.len() - 1) {
            return self.hand_to(receiver, &kinds, &slots);
        }
        let mut first = self.int(0);
        for (position, &value) in values.iter().enumerate() {
            let value = self.value(value);
            match position.checked_sub(1) {
                Some(more) => {
                    let place = self.word(address_of(&self.jit.more_results[more]));
                    self.store(value, place, 0);
                }
                None => first = self.bits_of(value),
            }
        }
        let kinds = self.word(bits_of(&kinds));
        self.ins().return_(&[kinds, first]);
        self.block = None;
    }

    /// Ends the current path by giving results to the call that an activation is making.
    fn hand_to(&mut self, receiver: usize, kinds: &[Kind], slots: &[Slot]) {
        let registers = result_registers(self.activations[receiver].pc).unwrap_or_default();
        let Activation { pc, code, .. } = self.activations[receiver];
        if pc.destination == Destination::Test {
            return self.hand_to_test(receiver, kinds.first().copied().zip(slots.first().copied()));
        }
        if registers.len() != kinds.len() && self.vm.may_count_results(pc) {
            self.fail();
        }
        // Converting or assigning can allocate a box, which its copies in the state hear of.
        let (base, first) = (self.activations[receiver].base, self.state.slots.len());
        self.state.slots.extend(slots);
        for (index, (&from, to)) in (first..).zip(kinds.iter().zip(&registers)) {
            self.state.slots[index] =
                self.convert(self.state.slots[index], from, to.kind, code.hll);
        }
        for (index, &register) in (first..).zip(&registers) {
            let missing = Slot::holding(Content::Constant(0));
            let slot = self.state.slots.get(index).copied().unwrap_or(missing);
            self.assign_at(base + self.position(register), slot);
        }
        let end = self.activations.get(receiver + 1).map_or(first, |callee| callee.base);
        self.state.slots.truncate(end);
        let edge = self.suspend();
        self.activations[receiver].returns.extend(edge);
    }

    /// The same for a test, which finds the result as an int at the end of the state.
    fn hand_to_test(&mut self, receiver: usize, result: Option<(Kind, Slot)>) {
        let (kind, slot) = result.unwrap_or((Kind::Int, Slot::holding(Content::Constant(0))));
        let int = self.convert(slot, kind, Kind::Int, self.activations[receiver].code.hll);
        if let Some(callee) = self.activations.get(receiver + 1) {
            self.state.slots.truncate(callee.base);
        }
        self.state.slots.push(int);
        let edge = self.suspend();
        self.activations[receiver].returns.extend(edge);
    }

    /// Carries out the test that is being translated, on a way back from its override.
    pub fn finish_test(&mut self) {
        let Some(result) = self.state.slots.pop() else { return };
        let (result, facts) = (self.materialize(result.content, I64), self.pc().info().facts);
        let condition = match (facts.if_negative, facts.if_zero, facts.if_positive) {
            (true, false, false) => IntCC::SignedLessThan,
            (true, true, _) => IntCC::SignedLessThanOrEqual,
            (true, false, true) => IntCC::NotEqual,
            (false, true, false) => IntCC::Equal,
            (false, true, true) => IntCC::SignedGreaterThanOrEqual,
            (false, false, _) => IntCC::SignedGreaterThan,
        };
        let holds = self.compare_with(condition, result, 0);
        if self.label().is_some() {
            return self.branch_to_label(holds);
        }
        let holds = self.ins().uextend(I64, holds);
        self.give(holds);
    }

    /// Ends the current path by handling what frameless code has returned. It exits for `failure` if
    /// that has exited, and to deliver any results whose kinds are not among the `expected`.
    pub fn receive(
        &mut self,
        expected: &[Vec<Kind>],
        [returned, first]: [Value; 2],
        failure: Reason,
    ) {
        let has_exited = self.is_zero(returned);
        let Some(receiver) = self.receiver(self.activations.len()) else {
            self.exit_if(has_exited, failure);
            self.ins().return_(&[returned, first]);
            self.block = None;
            return;
        };
        if ignores_results(self.vm, self.activations[receiver].pc) {
            self.exit_if(has_exited, failure);
            return self.hand_to(receiver, &[], &[]);
        }
        let mut unconverted = Vec::new();
        for kinds in expected {
            let (differs, other) = (self.differs(returned, bits_of(kinds)), self.new_block());
            self.branch_if(differs, other);
            let state = self.state.clone();
            let result = |(position, &kind): (usize, &Kind)| match position.checked_sub(1) {
                Some(more) => {
                    Slot::value(self.load_from(machine_type(kind), &self.jit.more_results[more]))
                }
                None => Slot::value(self.value_with_bits(first, kind)),
            };
            let slots: Vec<Slot> = kinds.iter().enumerate().map(result).collect();
            unconverted.extend(self.trying(|emitter| emitter.hand_to(receiver, kinds, &slots)));
            (self.block, self.state) = (Some(other), state);
        }
        if let Some(block) = self.block {
            self.function.layout.set_cold(block);
        }
        let has_exited = self.is_zero(returned);
        self.exit_if(has_exited, failure);
        for edge in self.suspend().into_iter().chain(unconverted) {
            self.switch_to(edge);
            self.exit_to_deliver(Content::Value(returned), Content::Value(first));
        }
    }

    /// Restates `Vm::return_directly`, for an uncaptured frame and a result of the expected kind.
    fn return_from_frame(&mut self, values: &[Register]) {
        let Some(frame) = self.frame else { return };
        if values.len() <= 1 {
            let result = values.first().map(|&value| self.value(value));
            let slow = self.trying(|emitter| {
                emitter.leave_frame(frame, values.first().map(|value| value.kind).zip(result))
            });
            self.block = None;
            self.join(slow, self.index());
        }
        if self.block.is_some() {
            self.run_framed();
        }
    }

    fn leave_frame(&mut self, frame: Value, result: Option<(Kind, Value)>) {
        let flags = self.load(I32, frame, offset_of!(FrameHeader, flags));
        self.fail_if(flags);
        let call = self.load_word(frame, offset_of!(FrameHeader, return_to));
        let destination = self.load(I8, call, offset_of!(Instruction, destination));
        let expected = result.map_or(Destination::Nowhere, |(kind, _)| Destination::register(kind));
        let differs = self.compare_with(IntCC::NotEqual, destination, expected as i64);
        self.fail_if(differs);
        let caller = self.load_word(frame, CALLER_OFFSET);
        if let Some((_, value)) = result {
            let offset = self.load(
                I32,
                call,
                offset_of!(Instruction, operands) + Instruction::RESULT * size_of::<u32>(),
            );
            let offset = self.ins().uextend(I64, offset);
            let place = self.ins().iadd(caller, offset);
            self.store(value, place, 0);
        }
        let pool =
            self.word(self.code().raw() as usize + Code::DATA_OFFSET + offset_of!(CodeData, pool));
        let next_free = self.load_word(pool, 0);
        self.store(next_free, frame, CALLER_OFFSET);
        self.store(frame, pool, 0);
        let running = self.word(address_of(&self.vm.frame));
        self.store(caller, running, 0);
        let next = self.ins().iadd_imm_s(call, size_of::<Instruction>() as i64);
        self.ins().return_(&[next]);
    }
}
