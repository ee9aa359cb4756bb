//! Calls of frameless subs, inlined or direct.

use super::ir::{I64, InstBuilder, Value, WORD};
use super::state::{Content, NOT_NULL, Slot};
use super::{
    Emitter, MAX_INLINE_DEPTH, ensure_frameless, frameless_signature, machine_type, parameter_kinds,
};
use crate::code::sites::Site;
use crate::code::{Code, Destination, class_of_word};
use crate::forms::Role;
use crate::forms::paths::arrays::flatten;
use crate::forms::paths::calls::Callee;
use crate::forms::paths::instances::class_to_make;
use crate::forms::paths::{Language, Root};
use crate::jit::backend::FRAMELESS_STACK_SHIFT;
use crate::jit::compiled::Reason;
use crate::jit::runtime::calls::{gather, gather_named};
use crate::jit::strategy::{Selection, Target, from_entry, role};
use crate::types::Sub;
use crate::vm::calls::Binding;
use pmc::Kind;
use std::mem::offset_of;

/// A sub that has run up to this many ops is inlined.
const INLINE_SIZE: usize = 60;
/// A sub is inlined in itself once, and only if it is this small.
const RECURSIVE_INLINE_SIZE: usize = 16;

fn makes_calls(code: Code) -> bool {
    from_entry(code).into_iter().any(|pc| match pc.site() {
        Some(Site::Call(site)) => site.callees[0].get() != 0,
        _ => role(pc) == Role::Override,
    })
}

impl Emitter<'_> {
    /// Tries each target in turn.
    pub fn translate_call(&mut self, targets: &[Target]) {
        let (pc, index) = (self.pc(), self.index());
        if targets.is_empty() {
            return self.give_up();
        }
        self.validate();
        let callee = match role(pc) {
            Role::Call(callee) if callee != Callee::Method => {
                let Some(callee) = self.emit(|machine| callee.value(machine)) else { return };
                // Each target's test would otherwise allocate it.
                let callee = self.resolve(callee);
                self.materialize(callee.content, I64);
                self.current(callee)
            }
            _ => Slot::holding(Content::Constant(0)),
        };
        let targets = self.possible_targets(targets);
        for (position, target) in targets.iter().enumerate() {
            let mut others = Vec::new();
            let mut sub = None;
            if position + 1 == targets.len() {
                sub = self.select(target, callee);
            } else {
                others = self.trying(|emitter| sub = emitter.select(target, callee));
            }
            match sub {
                Some(sub) => self.call_target(target, sub, targets.len()),
                None if self.block.is_some() => self.give_up(),
                None => {}
            }
            self.join(others, index);
            if self.block.is_none() {
                break;
            }
        }
        self.join_returns(index);
    }

    /// All of them, unless the class of the invocant is known.
    fn possible_targets<'t>(&mut self, targets: &'t [Target]) -> &'t [Target] {
        let known = targets.iter().find(|target| match target.selection {
            Selection::Method(class_word, _) | Selection::Override(class_word, _) => {
                self.slot(target.arguments[0]).class == class_word
            }
            _ => false,
        });
        known.map_or(targets, std::slice::from_ref)
    }

    /// Carries on after the call at this index, wherever that has returned.
    pub fn join_returns(&mut self, index: usize) {
        let mut onward = std::mem::take(&mut self.activation_mut().returns);
        if self.pc().destination == Destination::Test {
            for edge in std::mem::take(&mut onward) {
                self.switch_to(edge);
                self.finish_test();
                onward.extend(self.suspend());
            }
        }
        self.join(onward, index + 1);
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
                self.check_class(object, class_word);
                let (class, pmc::Value::Str(name)) =
                    (class_of_word(class_word)?, self.code().constant(pc.register(1))?)
                else {
                    return None;
                };
                self.keep_class(class_word);
                self.assume(move |vm| class.resolve_method(vm, name) == method);
                method
            }
            Selection::Override(class_word, sub) => {
                let object = self.slot(target.arguments[0]);
                self.check_class(object, class_word);
                self.keep_class(class_word);
                sub
            }
            Selection::Initializer(class, sub) => {
                let is_from_root = role(pc) == Role::Initializer { is_from_root: true };
                self.emit(|m| {
                    let made = if is_from_root {
                        class_to_make::<_, Root>(m)
                    } else {
                        class_to_make::<_, Language>(m)
                    };
                    made.filter(|&made| made == class)
                })?;
                sub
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
                    self.check_class(object, class_word);
                }
                candidate
            }
        };
        self.assume(move |vm| vm.plain_sub(sub).is_some_and(|(_, now)| now == code));
        let sub = self.embed(sub);
        if code.is_scoped.get() {
            self.expect_class(sub, self.vm.classes().sub.word());
        }
        Some(self.expect_scope(code, sub.content))
    }

    /// A nested sub that has not been closed over needs the interpreter to find its scope.
    fn expect_scope(&mut self, code: Code, sub: Content) -> Content {
        let nesting = move || (code.is_scoped.get(), code.encloses.get());
        let known = nesting();
        self.embed(code.unit().pmc());
        self.assume(move |_| nesting() == known);
        if code.is_scoped.get() && !code.encloses.get() {
            let sub = self.materialize(sub, I64);
            let outer = self.load_field(I64, sub, WORD + offset_of!(Sub, outer_frame));
            self.expect_object(outer);
            return Content::Value(sub);
        }
        sub
    }

    /// Ends the current path with a call of one of the site's `targets`.
    fn call_target(&mut self, target: &Target, sub: Content, targets: usize) {
        let code = target.code;
        let size = from_entry(code).len();
        let nestings = self.activations.iter().filter(|activation| activation.code == code).count();
        let limit = match nestings {
            // Subs that call each other would each get a copy of all the rest.
            _ if code.compiled().is_compiling_frameless.get() && nestings == 0 => 0,
            0 if targets > 1 && makes_calls(code) => 0,
            0 => INLINE_SIZE / targets.div_ceil(3),
            1 => RECURSIVE_INLINE_SIZE / targets,
            _ => 0,
        };
        let can_inline = self.activations.len() <= MAX_INLINE_DEPTH && size <= self.inline_budget;
        if !(size <= limit && can_inline) && ensure_frameless(self.vm, self.jit, code) {
            let address = self.load_from(I64, &code.machine_code.frameless);
            self.expect_object(Slot::value(address));
            let parameters = self.bind(target);
            let expected = self.strategist.result_kinds(&[code]);
            self.call_frameless(&parameter_kinds(code), address, sub, parameters, &expected);
        } else if can_inline {
            self.inline_budget -= size;
            let parameters = self.bind(target);
            self.inline(code, sub, parameters);
        } else {
            self.give_up();
        }
    }

    /// Appends to the state what each of the target's parameters receives, and returns where that
    /// starts. It is kept there so that a box that is passed twice stays one box.
    fn bind(&mut self, target: &Target) -> usize {
        if let Selection::Initializer(class, _) = target.selection {
            let object = self.new_instance(class);
            self.give_slot(object);
        }
        // An operator receives its result's old value, which a spill may overwrite.
        if matches!(target.selection, Selection::Override(..))
            && target.arguments[1..].contains(&self.pc().register(0))
        {
            self.state.checkpoint = None;
        }
        let mut elements = Vec::new();
        let flat_at = target.flattened.map_or(usize::MAX, |length| target.positionals - length);
        if let Some(length) = target.flattened {
            let array = self.slot(target.arguments[flat_at]);
            let terms = self.emit(|machine| flatten(machine, array.into(), length));
            elements = terms.into_iter().flatten().map(|term| self.resolve(term)).collect();
        }
        let hll = target.code.hll;
        // Arguments are read afresh each time, since allocating one box changes its copies.
        let passed = |emitter: &mut Self, index: usize| match index.checked_sub(flat_at) {
            Some(element) => (emitter.current(elements[element]), Kind::Pmc),
            None if target.key == Some(index) => {
                (Slot::value(emitter.new_key(&target.arguments[index..=index])), Kind::Pmc)
            }
            None => (emitter.slot(target.arguments[index]), target.arguments[index].kind),
        };
        let argument = |emitter: &mut Self, index: usize, to: Kind| {
            let (slot, from) = passed(emitter, index);
            emitter.convert(slot, from, to, hll)
        };
        let value = |emitter: &mut Self, index: usize| {
            let (slot, kind) = passed(emitter, index);
            (kind, emitter.materialize(slot.content, machine_type(kind)))
        };
        let parameters = || target.bindings.iter().zip(target.code.parameters());
        let mut received = vec![Slot::holding(Content::Constant(0)); target.bindings.len()];
        for ((binding, _), slot) in parameters().zip(&mut received) {
            let array = *self.vm.core().array;
            *slot = match *binding {
                Binding::RestFrom(first) if self.vm.mapped_class_in(hll, array) == array => {
                    let rest = first..target.positionals;
                    let elements = Vec::from_iter(rest.map(|at| argument(self, at, Kind::Pmc)));
                    self.new_array(Kind::Pmc, &elements)
                }
                Binding::RestFrom(first) => {
                    let values: Vec<_> =
                        (first..target.positionals).map(|it| value(self, it)).collect();
                    self.gather(gather as _, &values, hll)
                }
                Binding::OtherNamed => {
                    let mut values = Vec::new();
                    for &(name, index) in &target.other_named {
                        values.push((Kind::Str, self.word(name.raw() as usize)));
                        values.push(value(self, index));
                    }
                    self.gather(gather_named as _, &values, hll)
                }
                _ => continue,
            };
        }
        // What may fail or allocate comes first, and what only copies after it.
        let is_copy = |index: usize, to: Kind| {
            index < flat_at && target.arguments[index].kind == to && target.key != Some(index)
        };
        let flow = target.code.flow();
        let at_entry = &flow.live[target.code.index_of(target.code.entry.get())];
        for copying in [false, true] {
            for ((&binding, parameter), slot) in parameters().zip(&mut received) {
                let index = match binding {
                    Binding::Positional(index) => index,
                    Binding::Named(index) => target.positionals + index,
                    Binding::Flag(present) => {
                        *slot = Slot::holding(Content::Constant(present.into()));
                        continue;
                    }
                    _ => continue,
                };
                // An operator seldom looks at its result's old value, which may not be allocated.
                let is_wanted = !copying || at_entry.contains(self.position(parameter.register));
                if is_copy(index, parameter.register.kind) == copying && is_wanted {
                    *slot = argument(self, index, parameter.register.kind);
                }
            }
        }
        let start = self.state.slots.len();
        let received = Vec::from_iter(received.into_iter().map(|slot| self.current(slot)));
        self.state.slots.extend(received);
        start
    }

    /// Has `function` make a slurpy parameter's value.
    fn gather(&mut self, function: *const (), values: &[(Kind, Value)], hll: usize) -> Slot {
        let words = [self.store_values(values), self.word(values.len()), self.word(hll)];
        let gathered = Slot::value(self.call_runtime(function, &words));
        Slot { class: NOT_NULL, ..Slot::value(self.expect_object(gathered)) }
    }

    /// How many calls deeper a frameless callee may go.
    pub fn room_for_callee(&mut self) -> Value {
        let room = self.room.unwrap_or_else(|| {
            let by_limit = self.room_below(self.frame.expect("code with no room has a frame"));
            let (pointer, floor) = (
                self.ins().get_stack_pointer(I64),
                self.load_from(I64, self.vm.heap.stack_reserve()),
            );
            let bytes = self.ins().isub(pointer, floor);
            let by_stack = self.ins().sshr_imm_s(bytes, i64::from(FRAMELESS_STACK_SHIFT));
            self.ins().smin(by_limit, by_stack)
        });
        let depth = self.activations.len() as i64;
        self.ins().iadd_imm_s(room, -depth)
    }

    /// The parameters are of these `kinds`, and end the state from this index on. The call usually
    /// gives results of one of the `expected` lists of kinds.
    pub fn call_frameless(
        &mut self,
        kinds: &[Kind],
        address: Value,
        sub: Content,
        parameters: usize,
        expected: &[Vec<Kind>],
    ) {
        let mut arguments = vec![self.room_for_callee(), self.materialize(sub, I64)];
        for (position, &kind) in kinds.iter().enumerate() {
            let content = self.state.slots[parameters + position].content;
            arguments.push(self.materialize(content, machine_type(kind)));
        }
        self.state.slots.truncate(parameters);
        let callee = self.function.import_signature(frameless_signature(kinds));
        let call = self.ins().call_indirect(callee, address, &arguments);
        let returned = self.function.dfg.inst_results(call).to_vec();
        self.forget_classes();
        self.makes_calls = true;
        self.receive(expected, [returned[0], returned[1]], Reason::Callee);
    }

    fn inline(&mut self, code: Code, sub: Content, parameters: usize) {
        // A loop's header merges only the callee's registers. If it allocated an object that the
        // caller shares, the caller's copy would stay unallocated, so such objects escape here.
        if code.linked().is_some_and(|body| !body.loops.is_empty()) {
            (parameters..self.state.slots.len()).for_each(|index| self.allocate_at(index));
        }
        let received = self.state.slots.split_off(parameters);
        let failure = std::mem::take(&mut self.failure);
        self.enter_frameless(code, sub, received);
        self.translate_from_entry();
        self.failure = failure;
        self.activations.pop();
    }
}
