//! Calls of light subs, inlined or direct, and returns.

use super::ir::{I8, I32, I64, InstBuilder, IntCC, Value, WORD, address_of};
use super::state::{Content, Edge, NOT_NULL, Slot};
use super::{Emitter, MAX_INLINE_DEPTH, ensure_light, light_signature, machine_type};
use crate::calls::Source;
use crate::code::{Code, CodeData, Destination, Instruction, Register};
use crate::interpreter::Quick;
use crate::jit::compiled::Reason;
use crate::jit::machine::LIGHT_FRAME_SHIFT;
use crate::jit::strategy::{
    Selection, Target, executed, named_global, plain_values, result_registers,
};
use crate::types::Sub;
use crate::vm::frame::{CALLER_OFFSET, FrameHeader};
use pmc::Kind;
use std::mem::offset_of;

/// A sub that has run up to this many ops is inlined.
const INLINE_SIZE: usize = 60;
/// A sub is inlined in itself once, and only if it is this small.
const RECURSIVE_INLINE_SIZE: usize = 16;

impl Emitter<'_> {
    /// Tries each target in turn. Always has a fast path.
    pub fn translate_call(&mut self, targets: &[Target]) -> bool {
        let (pc, index) = (self.pc(), self.index());
        self.validate();
        let callee = match (pc.plain.get(), named_global(self.vm, self.code(), pc)) {
            (Quick::Call, _) => self.operand_slot(pc.detail.get().into()),
            (Quick::CallNamed, Some(global)) => {
                let (code, global) = (self.code(), global.pmc());
                self.assume(move |vm| {
                    named_global(vm, code, pc).is_some_and(|now| now.pmc() == global)
                });
                self.embed(global);
                self.expect_no_lexical(&pc.call_site().lexical);
                self.global_value(global)
            }
            _ => Slot::holding(Content::Constant(0)),
        };
        let mut onward = Vec::new();
        for (position, target) in targets.iter().enumerate() {
            let mut others = Vec::new();
            let mut sub = None;
            if position + 1 == targets.len() {
                sub = self.select(target, callee);
            } else {
                others = self.trying(|emitter| sub = emitter.select(target, callee));
            }
            match sub {
                Some(sub) => onward.extend(self.call_target(target, sub)),
                None => {
                    self.fail();
                    onward.extend(self.suspend());
                }
            }
            self.join(others, index);
            if self.block.is_none() {
                break;
            }
        }
        self.join(onward, index + 1);
        true
    }

    /// Guards that the call goes to `target`. Gives the sub.
    fn select(&mut self, target: &Target, callee: Slot) -> Option<Content> {
        let (code, pc) = (target.code, self.pc());
        let sub = match target.selection {
            Selection::ByCode => {
                let sub = self.expect_class(callee, self.vm.classes().sub.word());
                let actual = self.load_word(sub, WORD + offset_of!(Sub, code));
                let differs = self.differs(actual, code.raw() as usize);
                self.fail_if(differs);
                return Some(self.expect_scope(code, Content::Value(sub)));
            }
            Selection::Always(sub) => sub,
            Selection::Method(class_word, method) => {
                let object = self.slot(target.arguments[0]);
                self.expect_class(object, class_word);
                let (class, pmc::Value::Str(name)) = (
                    crate::interpreter::guarded_class(class_word)?,
                    self.code().constant(pc.register(1))?,
                ) else {
                    return None;
                };
                self.assume(move |vm| class.resolve_method(vm, name) == method);
                method
            }
            Selection::Override(class_word, sub) => {
                let object = self.slot(target.arguments[0]);
                self.expect_class(object, class_word);
                sub
            }
            Selection::Initializer(class, sub) => {
                self.expect_new_class().filter(|&made| made == class).map(|_| sub)?
            }
            Selection::Candidate(multi, ref class_words, candidate) => {
                // Its candidates cannot be compared without arguments to try them on.
                self.assume(|_| false);
                self.embed(multi);
                let callee = self.materialize(callee.content, I64);
                let differs = self.differs(callee, multi.raw() as usize);
                self.fail_if(differs);
                for (&argument, &class_word) in target
                    .arguments
                    .iter()
                    .filter(|argument| argument.kind == Kind::Pmc)
                    .zip(class_words)
                {
                    let object = self.slot(argument);
                    self.expect_class(object, class_word);
                }
                candidate
            }
        };
        self.assume(move |vm| vm.plain_sub(sub).is_some_and(|(_, now)| now == code));
        let content = self.embed(sub);
        if code.is_scoped.get() {
            self.expect_class(
                Slot { class: NOT_NULL, ..Slot::holding(content) },
                self.vm.classes().sub.word(),
            );
        }
        Some(self.expect_scope(code, content))
    }

    /// A nested sub that has not been closed over needs the interpreter to find its scope.
    fn expect_scope(&mut self, code: Code, sub: Content) -> Content {
        let is_scoped = code.is_scoped.get();
        self.embed(code.unit().pmc());
        self.assume(move |_| code.is_scoped.get() == is_scoped && !code.encloses.get());
        if is_scoped {
            let sub = self.materialize(sub, I64);
            let outer = self.load_word(sub, WORD + offset_of!(Sub, outer_frame));
            self.expect_object(Slot::value(outer));
        }
        sub
    }

    /// Gives the ways on from the call.
    fn call_target(&mut self, target: &Target, sub: Content) -> Vec<Edge> {
        let code = target.code;
        let size = executed(code).count();
        let nestings = self.activations.iter().filter(|activation| activation.code == code).count();
        let is_small =
            size <= if nestings == 0 { INLINE_SIZE } else { RECURSIVE_INLINE_SIZE } && nestings < 2;
        let can_inline = self.activations.len() <= MAX_INLINE_DEPTH && size <= self.inline_budget;
        let results = result_registers(self.pc()).unwrap_or_default();
        // Only one result can be converted after the callee has returned.
        let fits = |kinds: &Vec<Kind>| {
            results.is_empty()
                || kinds.len() == results.len()
                    && (kinds.len() == 1
                        || kinds.iter().zip(&results).all(|(&from, to)| from == to.kind))
        };
        let is_direct = !(is_small && can_inline)
            && ensure_light(self.vm, code)
            && code.jit.light_results.get().is_some_and(fits);
        if !is_direct && !can_inline {
            self.fail();
            return self.suspend().into_iter().collect();
        }
        let address = is_direct.then(|| {
            let address = self.load_from(I64, &code.jit.light_address);
            self.expect_object(Slot::value(address))
        });
        let parameters = self.bind(target);
        match address {
            Some(address) => {
                self.call_directly(code, address, sub, parameters, &results);
                self.suspend().into_iter().collect()
            }
            None => {
                self.inline_budget -= size;
                self.inline(code, sub, parameters)
            }
        }
    }

    /// Appends to the state what each of the target's parameters receives, and returns where that
    /// starts. It is kept there so that a box that is passed twice stays one box.
    fn bind(&mut self, target: &Target) -> usize {
        if let Selection::Initializer(class, _) = target.selection {
            let object = self.new_object(class);
            self.give_slot(object);
        }
        let mut elements = Vec::new();
        let flat_at = target.flattened.map_or(usize::MAX, |length| target.positionals - length);
        if let Some(length) = target.flattened {
            let array = self.slot(target.arguments[flat_at]);
            elements = self.flatten(array, length);
        }
        // Arguments are read afresh each time, since allocating one box changes its copies.
        let argument = |emitter: &mut Self, index: usize, to: Kind| {
            let (slot, from) = match index.checked_sub(flat_at) {
                Some(element) => (elements[element], Kind::Pmc),
                None => (emitter.slot(target.arguments[index]), target.arguments[index].kind),
            };
            emitter.convert(slot, from, to)
        };
        let parameters = || target.sources.iter().zip(target.code.parameters());
        let mut rest = None;
        for (source, _) in parameters() {
            if let Source::RestFrom(first) = *source {
                let element = |index| {
                    let content = argument(self, index, Kind::Pmc).content;
                    self.materialize(content, I64)
                };
                let elements: Vec<Value> = (first..target.positionals).map(element).collect();
                rest = Some(self.new_array(&elements));
            }
        }
        // What may fail or allocate comes first, and what only copies after it.
        let is_copy =
            |index: usize, to: Kind| index < flat_at && target.arguments[index].kind == to;
        let mut received = vec![Slot::holding(Content::Constant(0)); target.sources.len()];
        for copying in [false, true] {
            for ((&source, parameter), slot) in parameters().zip(&mut received) {
                let index = match source {
                    Source::Positional(index) => index,
                    Source::Named(index) => target.positionals + index,
                    Source::Flag(present) => {
                        *slot = Slot::holding(Content::Constant(present.into()));
                        continue;
                    }
                    Source::RestFrom(_) => {
                        *slot = rest.unwrap_or(*slot);
                        continue;
                    }
                    _ => continue,
                };
                if is_copy(index, parameter.register.kind) == copying {
                    *slot = argument(self, index, parameter.register.kind);
                }
            }
        }
        let start = self.state.slots.len();
        self.state.slots.extend(received);
        start
    }

    fn call_directly(
        &mut self,
        code: Code,
        address: Value,
        sub: Content,
        parameters: usize,
        results: &[Register],
    ) {
        let room = match (self.room, self.frame) {
            (Some(room), _) => room,
            (None, frame) => {
                let by_limit = frame.map_or(address, |frame| self.room_below(frame));
                let (pointer, floor) = (
                    self.ins().get_stack_pointer(I64),
                    self.load_from(I64, self.vm.heap.stack_reserve()),
                );
                let bytes = self.ins().isub(pointer, floor);
                let by_stack = self.ins().sshr_imm_s(bytes, i64::from(LIGHT_FRAME_SHIFT));
                self.ins().smin(by_limit, by_stack)
            }
        };
        let depth = self.activations.len() as i64;
        let mut arguments = vec![self.ins().iadd_imm_s(room, -depth), self.materialize(sub, I64)];
        for (position, parameter) in code.parameters().iter().enumerate() {
            let content = self.state.slots[parameters + position].content;
            arguments.push(self.materialize(content, machine_type(parameter.register.kind)));
        }
        self.state.slots.truncate(parameters);
        let kinds = code.jit.light_results.get().cloned().unwrap_or_default();
        let callee = self.function.import_signature(light_signature(code, &kinds));
        let call = self.ins().call_indirect(callee, address, &arguments);
        let returned = self.function.dfg.inst_results(call).to_vec();
        self.exit_if(returned[0], Reason::Callee);
        self.forget_classes();
        self.state.has_allocated = true;
        for ((&value, kind), &register) in returned[1..].iter().zip(kinds).zip(results) {
            self.deliver(Slot::value(value), kind, register);
        }
    }

    fn inline(&mut self, code: Code, sub: Content, parameters: usize) -> Vec<Edge> {
        // A loop could not tell the caller that a box of its own has been allocated.
        if code.source().code.iter().zip(0..).any(|(op, at)| op.branch_targets().any(|to| to <= at))
        {
            for index in parameters..self.state.slots.len() {
                if let content @ Content::Box { .. } = self.state.slots[index].content {
                    self.materialize(content, I64);
                }
            }
        }
        let received = self.state.slots.split_off(parameters);
        let failure = std::mem::take(&mut self.failure);
        self.push_activation(code, Some(sub));
        code.parameters()
            .iter()
            .zip(received)
            .for_each(|(parameter, slot)| self.assign(parameter.register, slot));
        self.translate_from_entry();
        self.failure = failure;
        self.activations.pop().map(|activation| activation.returns).unwrap_or_default()
    }

    pub fn translate_return(&mut self) {
        let values = plain_values(self.pc()).unwrap_or_default();
        match self.activations.len() {
            1 if self.frame.is_some() => self.return_from_frame(&values),
            1 => {
                let results = [self.int(0)]
                    .into_iter()
                    .chain(values.iter().map(|&value| self.value(value)))
                    .collect::<Vec<_>>();
                self.ins().return_(&results);
                self.block = None;
            }
            depth => {
                let (caller_base, base) =
                    (self.activations[depth - 2].base, self.activation().base);
                let results = result_registers(self.activations[depth - 2].pc).unwrap_or_default();
                // As in `bind`, conversions come first.
                let mut slots = vec![Slot::IN_FRAME; results.len()];
                for copying in [false, true] {
                    for ((from, to), slot) in values.iter().zip(&results).zip(&mut slots) {
                        if (from.kind == to.kind) == copying {
                            let value = self.slot(*from);
                            *slot = self.convert(value, from.kind, to.kind);
                        }
                    }
                }
                self.state.slots.truncate(base);
                self.state.slots.extend(slots);
                for (position, &to) in results.iter().enumerate() {
                    self.assign_at(
                        caller_base + self.position(to),
                        self.state.slots[base + position],
                    );
                }
                self.state.slots.truncate(base);
                let edge = self.suspend();
                self.activation_mut().returns.extend(edge);
            }
        }
    }

    /// The interpreter's own fast path, for an uncaptured frame and a result of the expected kind.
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
        self.run_framed();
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
