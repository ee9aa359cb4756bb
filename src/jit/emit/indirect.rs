//! Calls whose callee is found at run time, and calls of native methods.

use super::ir::{I64, IntCC, Value, WORD, address_of};
use super::state::{Content, Slot};
use super::{Emitter, machine_type};
use crate::code::{Destination, Pc, class_of_word};
use crate::forms::Role;
use crate::forms::paths::calls::Callee;
use crate::jit::compiled::Reason;
use crate::jit::runtime::{calls, gathered};
use crate::jit::strategy::{NativeTarget, result_registers, role};
use pmc::Kind;

/// How many lists of kinds a call's results are tested for.
const MAX_EXPECTED: usize = 3;

/// The kinds that a native method's results are likely to have.
fn wanted_kinds(pc: Pc) -> Vec<Kind> {
    match pc.destination {
        Destination::Caller => vec![Kind::Pmc],
        _ => result_registers(pc).into_iter().flatten().map(|result| result.kind).collect(),
    }
}

impl Emitter<'_> {
    /// Calls the frameless code of whatever sub the instruction finds.
    pub fn call_indirectly(&mut self) {
        let (pc, index) = (self.pc(), self.index());
        let (site, Role::Call(callee)) = (pc.call_site(), role(pc)) else { return self.give_up() };
        self.validate();
        let known = [self.word(address_of(self.jit)), self.word(address_of(site))];
        let [address, sub] = if callee == Callee::Method {
            let words = [known, [self.operand(0), self.operand(1)]].concat();
            self.call_for_pair(calls::frameless_method as _, &words)
        } else {
            let Some(callee) = self.emit(|machine| callee.value(machine)) else { return };
            let callee = self.resolve(callee).content;
            let words = [known[0], known[1], self.materialize(callee, I64)];
            self.call_for_pair(calls::frameless_sub as _, &words)
        };
        let has_none = self.is_zero(address);
        self.exit_if(has_none, Reason::Unexplored);
        let arguments = site.arguments.items.iter().map(|item| item.register);
        let (kinds, parameters) =
            (arguments.clone().map(|it| it.kind).collect::<Vec<_>>(), self.state.slots.len());
        let slots: Vec<Slot> = arguments.map(|argument| self.slot(argument)).collect();
        self.state.slots.extend(slots);
        let mut expected = self.strategist.result_kinds(&self.strategist.callees(site));
        expected.truncate(MAX_EXPECTED);
        self.call_frameless(&kinds, address, Content::Value(sub), parameters, &expected);
        self.join_returns(index);
    }

    /// Has the runtime match the arguments to whatever the instruction finds, and call that.
    pub fn call_gathered(&mut self) {
        let (pc, index) = (self.pc(), self.index());
        let (site, Role::Call(callee)) = (pc.call_site(), role(pc)) else { return self.give_up() };
        self.validate();
        let mut values = vec![if callee == Callee::Method {
            (Kind::Str, self.operand(1))
        } else {
            let Some(callee) = self.emit(|machine| callee.value(machine)) else { return };
            let callee = self.resolve(callee).content;
            (Kind::Pmc, self.materialize(callee, I64))
        }];
        for item in &site.arguments.items {
            let registers = item.name.into_iter().chain([item.register]);
            values.extend(registers.map(|it| (it.kind, self.value(it))));
        }
        let words = [
            self.word(address_of(self.jit)),
            self.word(pc.address()),
            self.store_values(&values),
            self.word(self.code().hll << u8::BITS | values.len()),
            self.room_for_callee(),
        ];
        let [returned, first] = self.call_for_pair(gathered::call as _, &words);
        let is_declined = self.compare_with(IntCC::Equal, returned, gathered::DECLINED as i64);
        self.exit_if(is_declined, Reason::Unexplored);
        self.forget_classes();
        self.makes_calls = true;
        let has_failed = self.compare_with(IntCC::Equal, returned, gathered::FAILED as i64);
        self.exit_if(has_failed, Reason::Failed);
        let mut expected = self.strategist.result_kinds(&self.strategist.callees(site));
        expected.truncate(MAX_EXPECTED);
        if (expected.is_empty() || site.calls_natives.get())
            && !expected.contains(&wanted_kinds(pc))
        {
            expected.push(wanted_kinds(pc));
        }
        self.receive(&expected, [returned, first], Reason::Callee);
        self.join_returns(index);
    }

    /// Tries each method in turn.
    pub fn translate_native_call(&mut self, methods: &[NativeTarget]) {
        let (pc, index) = (self.pc(), self.index());
        let Some(pmc::Value::Str(name)) = self.code().constant(pc.register(1)) else {
            return self.give_up();
        };
        for &NativeTarget { class_word, method, .. } in methods {
            self.embed(method);
            let class = class_of_word(class_word);
            self.assume(move |vm| class.is_some_and(|it| it.resolve_method(vm, name) == method));
        }
        if self.list_types(methods) {
            return;
        }
        let functions = methods.iter().map(|target| (target.class_word, target.function as usize));
        let object = self.operand_slot(0);
        let function = self.select_by_class(object, &functions.collect::<Vec<_>>());

        let arguments = pc.call_site().arguments.items.iter().map(|item| item.register);
        let values: Vec<_> = arguments.map(|it| (it.kind, self.value(it))).collect();
        let want = pc.result().map_or(Kind::ALL.len(), |result| result.kind as usize);
        let packed = self.word(self.code().hll << 16 | want << 8 | values.len());
        let words = [self.word(address_of(self.jit)), function, self.store_values(&values), packed];
        let [returned, first] = self.call_for_pair(calls::call_native as _, &words);
        self.forget_classes();
        self.receive(&[wanted_kinds(pc)], [returned, first], Reason::Failed);
        self.join_returns(index);
    }

    /// Lays them out in the scratch space as [`pmc::Value`]s, and gives its address.
    pub fn store_values(&mut self, values: &[(Kind, Value)]) -> Value {
        let scratch = self.scratch(2 * values.len());
        for (position, &(kind, value)) in values.iter().enumerate() {
            debug_assert!(self.function.dfg.value_type(value) == machine_type(kind));
            let tag = self.int(kind as i64);
            self.store(tag, scratch, 2 * position * WORD);
            self.store(value, scratch, (2 * position + 1) * WORD);
        }
        scratch
    }
}
