//! The JIT's [`Machine`], which emits code for each step of a fast path.

use super::ir::{I8, I32, I64, InstBuilder, Value, WORD, address_of};
use super::state::{Content, Edge, NOT_NULL, Slot};
use super::{Emitter, machine_type};
use crate::Vm;
use crate::code::sites::{Answers, ByClass, CLASSES_PER_SITE, Offset};
use crate::code::{Pc, Register};
use crate::forms::{self, Ask, Condition, Helper, LookUp, Machine, Running};
use crate::jit::compiled::Reason;
use crate::jit::flow::destinations;
use crate::nci::direct::Plan;
use crate::vm::Position;
use pmc::{BinaryOp, Class, Kind, Pmc};
use std::cell::{RefCell, RefMut};

pub struct Emitting<'e, 'a> {
    vm: &'a Vm,
    emitter: RefCell<&'e mut Emitter<'a>>,
    /// The cells that the steps make have ids above this.
    last_id: u32,
}

/// A value, with what is known of it.
#[derive(Clone, Copy)]
pub struct Term {
    slot: Slot,
    /// Where it was read from. A box that has been allocated or changed since is found there.
    register: Option<Register>,
    /// The comparison of two ints that it is the result of.
    comparison: Option<(Condition, Content, Content)>,
}

impl From<Slot> for Term {
    fn from(slot: Slot) -> Term {
        Term { slot, register: None, comparison: None }
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Term {
        Slot::value(value).into()
    }
}

/// Whether it is anything but an address inside a virtual cell.
fn is_start(content: Content) -> bool {
    !matches!(content, Content::Cell { offset: 1.., .. })
}

impl<'a> Emitter<'a> {
    /// Emits the steps that `steps` takes. If it gives up, so does the code, and the path ends.
    pub fn emit<T>(&mut self, steps: impl FnOnce(&Emitting<'_, 'a>) -> Option<T>) -> Option<T> {
        let outcome =
            steps(&Emitting { vm: self.vm, last_id: self.last_id, emitter: RefCell::new(self) });
        if outcome.is_none() {
            self.give_up();
        }
        outcome
    }

    pub fn resolve(&mut self, term: Term) -> Slot {
        match (term.slot.content, term.register) {
            (Content::Box { .. }, Some(register)) => self.slot(register),
            _ => self.current(term.slot),
        }
    }

    fn machine_value(&mut self, term: Term, kind: Kind) -> Value {
        let content = self.resolve(term).content;
        self.materialize(content, machine_type(kind))
    }
}

impl<'e, 'a> Emitting<'e, 'a> {
    fn emitter(&self) -> RefMut<'_, &'e mut Emitter<'a>> {
        self.emitter.borrow_mut()
    }

    fn slot(&self, term: Term) -> Slot {
        self.emitter().resolve(term)
    }

    fn value(&self, term: Term, kind: Kind) -> Value {
        self.emitter().machine_value(term, kind)
    }

    fn word(&self, term: Term) -> Value {
        self.value(term, Kind::Int)
    }

    /// Whether it is not zero, if that is known.
    fn truth(&self, term: Term) -> Option<bool> {
        match self.slot(term).content {
            Content::Constant(bits) => Some(bits != 0),
            content => content.virtual_id().map(|_| true),
        }
    }

    /// The comparison of two ints or addresses, if it is known.
    fn fold(&self, condition: Condition, left: Content, right: Content) -> Option<bool> {
        let is_equality = matches!(condition, Condition::Equal | Condition::NotEqual);
        let (left, right) = match (left, right) {
            (Content::Constant(left), Content::Constant(right)) => (left as usize, right as usize),
            (Content::Cell { id, offset }, Content::Cell { id: other, offset: right })
                if id == other =>
            {
                (offset as usize, right as usize)
            }
            // Nothing else can be what has not been allocated.
            _ if is_equality
                && left.virtual_id() != right.virtual_id()
                && [left, right].into_iter().all(is_start) =>
            {
                (0, 1)
            }
            _ => return None,
        };
        Some(condition.holds(Kind::Int, left, right))
    }

    /// The term, now known to be `object`, with this much known of its class.
    fn checked(&self, term: Term, object: Value, class: usize) -> Term {
        let known = self.slot(term);
        Slot {
            content: Content::Value(object),
            class: class.max(known.class.min(NOT_NULL)),
            ..known
        }
        .into()
    }

    /// Has `function` look for the object's class word in the cache at this address.
    fn ask_site(&self, function: *const (), cache: usize, object: Term) -> Term {
        let words = [self.constant(cache), self.load(Kind::Int, object, 0)].map(|it| self.word(it));
        self.emitter().call_runtime(function, &words).into()
    }

    fn load_narrow(&self, ty: super::ir::Type, base: Term, offset: usize) -> Term {
        let (base, mut emitter) = (self.word(base), self.emitter());
        let load = |emitter: &mut Emitter| {
            let narrow = emitter.load(ty, base, offset);
            emitter.ins().uextend(I64, narrow)
        };
        Slot::holding(emitter.field(base, offset, ty, load)).into()
    }
}

impl Machine for Emitting<'_, '_> {
    type Value = Term;
    type Next = ();

    fn vm(&self) -> &Vm {
        self.vm
    }

    fn pc(&self) -> Pc {
        self.emitter().pc()
    }

    fn register(&self, register: Register) -> Term {
        Term { register: Some(register), ..self.emitter().slot(register).into() }
    }

    fn set_register(&self, register: Register, value: Term) {
        let slot = self.slot(value);
        self.emitter().assign(register, slot);
    }

    fn constant(&self, bits: usize) -> Term {
        Slot::holding(Content::Constant(bits as u64)).into()
    }

    fn object(&self, object: Pmc) -> Term {
        self.emitter().embed(object).into()
    }

    fn next(&self) -> Option<()> {
        Some(())
    }

    fn jump(&self, _: usize) -> Option<()> {
        self.emitter().go_to_label();
        Some(())
    }

    fn branch_if(&self, condition: Term, _: usize) -> Option<()> {
        let condition = self.word(condition);
        self.emitter().branch_to_label(condition);
        Some(())
    }

    fn label_address(&self, _: usize) -> Term {
        let address = self.emitter().label_address();
        self.constant(address as usize)
    }

    fn next_address(&self) -> Term {
        let code = self.emitter().code();
        self.constant(code.address_of(self.pc().next()) as usize)
    }

    fn jump_to(&self, address: Term, first: impl Fn()) -> Option<()> {
        let code = self.emitter().code();
        let destinations = destinations(code);
        if destinations.is_empty() {
            return None;
        }
        for target in destinations {
            let known = code.address_of(Pc::of(&code.instructions()[target]));
            let is_there = self.word(self.compare_with(Condition::Equal, address, known as usize));
            let elsewhere = self.emitter().split_on(is_there);
            first();
            self.emitter().go_to(target);
            let Some(edge) = elsewhere else { return Some(()) };
            self.emitter().switch_to(edge);
        }
        self.emitter().exit(Reason::Unexplored);
        Some(())
    }

    fn rarely(
        &self,
        condition: Term,
        rare: impl FnOnce() -> Option<Term>,
        usual: impl FnOnce() -> Term,
    ) -> Option<Term> {
        match self.truth(condition) {
            Some(true) => return rare(),
            Some(false) => return Some(usual()),
            None => self.emitter().allocate_operands(self.last_id),
        }
        let condition = self.word(condition);
        let fork = self.emitter().fork(condition);
        let value = self.word(usual());
        self.emitter().take_rare_side(&fork, value);
        let Some(value) = rare().map(|value| self.word(value)) else {
            self.emitter().give_up();
            return Some(self.emitter().merge(fork, None, I64).into());
        };
        Some(self.emitter().merge(fork, Some(value), I64).into())
    }

    fn or_else(
        &self,
        kind: Kind,
        usual: impl FnOnce() -> Option<Term>,
        otherwise: impl FnOnce() -> Option<Term>,
    ) -> Option<Term> {
        self.emitter().allocate_operands(self.last_id);
        // What either side learns or loads holds only there.
        let before = self.emitter().state.clone();
        let join = self.emitter().new_block();
        let changes = self.emitter().changes;
        let finish = |value: Option<Term>| match value.map(|value| self.value(value, kind)) {
            Some(value) => self.emitter().jump(join, &[value]),
            None => self.emitter().give_up(),
        };
        let outer = self.emitter().start_trying();
        finish(usual());
        let failures = self.emitter().stop_trying(outer);
        let cold = self.emitter().new_cold_block();
        for edge in failures {
            self.emitter().function.layout.set_cold(edge.block);
            self.emitter().block = Some(edge.block);
            self.emitter().jump(cold, &[]);
        }
        self.emitter().switch_to(Edge { block: cold, state: before.clone() });
        finish(otherwise());
        let has_changed_memory = self.emitter().changes > changes;
        let mut emitter = self.emitter();
        emitter.switch_to(Edge { block: join, state: before });
        if has_changed_memory {
            emitter.state.checkpoint = None;
            emitter.state.known.forget_fields(None);
        }
        Some(emitter.function.dfg.append_block_param(join, machine_type(kind)).into())
    }

    fn call(&self, helper: Helper, words: [Term; 3]) -> Term {
        let words = words.map(|word| self.word(word));
        self.emitter().call_runtime(helper as _, &words).into()
    }

    fn call_c(&self, plan: &Plan, address: Term, arguments: &[Term]) -> Term {
        let kinds = plan.parameters().map(|ty| if ty.is_float() { Kind::Num } else { Kind::Int });
        let arguments =
            Vec::from_iter(arguments.iter().zip(kinds).map(|(&it, kind)| self.value(it, kind)));
        let address = self.word(address);
        self.emitter().call_c(plan, address, &arguments).into()
    }

    fn ask(&self, helper: Helper, words: [Term; 3]) -> Term {
        let words = words.map(|word| self.word(word));
        self.emitter().unseen(|emitter| emitter.call_runtime(helper as _, &words)).into()
    }

    fn forget_epoch(&self) {
        self.emitter().state.is_validated = false;
    }

    fn apart(&self, steps: fn(&Self) -> Option<()>) -> Option<()> {
        steps(self)
    }

    fn hll(&self) -> usize {
        self.emitter().code().hll
    }

    fn and(&self, value: Term, mask: usize) -> Term {
        let value = self.word(value);
        self.emitter().ins().band_imm_s(value, mask as i64).into()
    }

    fn shift_left(&self, value: Term, bits: u32) -> Term {
        if let Some(value) = self.known(value) {
            return self.constant(value << bits);
        }
        let value = self.word(value);
        self.emitter().ins().ishl_imm_s(value, i64::from(bits)).into()
    }

    fn flag_to_int(&self, flag: Term) -> Term {
        if let Content::Constant(_) = self.slot(flag).content {
            return flag;
        }
        let flag = self.word(flag);
        self.emitter().ins().uextend(I64, flag).into()
    }

    fn transfer(&self, _: impl FnOnce(Running) -> Option<Position>) -> Option<()> {
        None
    }

    fn fail_if(&self, condition: Term) -> Option<()> {
        let truth = self.truth(condition);
        if truth == Some(true) {
            self.emitter().fail();
        } else if truth.is_none() {
            let (value, mut emitter) = (self.word(condition), self.emitter());
            emitter.fail_if(value);
            match condition.comparison {
                Some(comparison) => emitter.state.known.note_failing(comparison),
                None => emitter.state.known.note_zero(value),
            }
        }
        Some(())
    }

    fn expect_object(&self, value: Term) -> Option<Term> {
        let slot = self.slot(value);
        if slot.content.virtual_id().is_some() {
            return Some(value);
        }
        let object = self.emitter().expect_object(slot);
        Some(self.checked(value, object, slot.class.max(NOT_NULL)))
    }

    fn expect_class(&self, value: Term, class_word: usize) -> Option<Term> {
        let slot = self.slot(value);
        if slot.content.virtual_id().is_some() {
            self.emitter().check_class(slot, class_word);
            return Some(value);
        }
        let object = self.emitter().expect_class(slot, class_word);
        Some(self.checked(value, object, class_word))
    }

    fn offset_by_class<'c>(
        &self,
        value: Term,
        _: (usize, Offset),
        cache: impl FnOnce() -> Option<&'c ByClass<Offset>>,
    ) -> Option<(Term, Term)> {
        let (cache, class) = (cache()?, self.slot(value).class);
        let entries: Vec<_> =
            cache.entries().iter().map(|it| (it.0, usize::from(it.1.0))).collect();
        let known = entries.iter().find(|entry| entry.0 == class);
        if let Some(&(class_word, offset)) =
            known.or(entries.first().filter(|_| entries.len() == 1))
        {
            return Some((self.expect_class(value, class_word)?, self.constant(offset)));
        }
        let object = self.expect_object(value)?;
        if entries.len() > CLASSES_PER_SITE {
            let offset = self.ask_site(forms::offset_for_class as _, address_of(cache), object);
            return Some((object, self.expect_object(offset)?));
        }
        let slot = self.slot(object);
        Some((object, self.emitter().select_by_class(slot, &entries).into()))
    }

    fn ask_class(&self, value: Term, ask: Ask) -> Option<Term> {
        let (pc, slot) = (self.pc(), self.slot(value));
        let code = self.emitter().code();
        let answers: &Answers = pc.site.of_kind()?;
        let mut words: Vec<usize> =
            answers.by_class.entries().iter().map(|entry| entry.0).collect();
        if slot.class > NOT_NULL {
            words = vec![slot.class];
        } else if words.len() > CLASSES_PER_SITE {
            let answer = self.ask_site(
                forms::answer_for_class as _,
                address_of(answers),
                self.expect_object(value)?,
            );
            self.fail_if(self.compare_with(Condition::Equal, answer, usize::MAX))?;
            return Some(answer);
        }
        let bits = move |vm: &Vm, word| Some(ask(vm, code, pc, word)?.to_bits() as usize);
        let (mut emitter, mut entries) = (self.emitter(), Vec::new());
        for word in words {
            let Some(answer) = ask(self.vm, code, pc, word) else { continue };
            if let pmc::Value::Pmc(object) = answer {
                emitter.embed(object);
            }
            let entry = (word, answer.to_bits() as usize);
            emitter.keep_class(word);
            emitter.assume(move |vm| bits(vm, word) == Some(entry.1));
            entries.push(entry);
        }
        match entries[..] {
            [(word, answer)] if word == slot.class && word > NOT_NULL => {
                Some(self.constant(answer))
            }
            _ => Some(emitter.select_by_class(slot, &entries).into()),
        }
    }

    fn known_class(&self, value: Term) -> Option<usize> {
        Some(self.slot(value).class).filter(|&class| class > NOT_NULL)
    }

    fn looked_up(&self, look_up: LookUp) -> Option<Pmc> {
        let mut emitter = self.emitter();
        let (code, pc) = (emitter.code(), emitter.pc());
        let found = look_up(self.vm, code, pc)?;
        emitter.assume(move |vm| look_up(vm, code, pc) == Some(found));
        emitter.embed(found);
        Some(found)
    }

    fn add(&self, left: Term, right: Term) -> Term {
        let (left, right) = (self.slot(left), self.slot(right));
        self.emitter().add(left, right).into()
    }

    fn subtract(&self, left: Term, right: Term) -> Term {
        if let Some(right) = self.known(right) {
            return self.add(left, self.constant(right.wrapping_neg()));
        }
        let (left, right) = (self.word(left), self.word(right));
        self.emitter().ins().isub(left, right).into()
    }

    fn words(&self, count: Term) -> Term {
        self.shift_left(count, WORD.ilog2())
    }

    fn select(&self, kind: Kind, condition: Term, then: Term, otherwise: Term) -> Term {
        match self.truth(condition) {
            Some(false) => return otherwise,
            Some(true) => return then,
            None if self.slot(then).content == self.slot(otherwise).content => return then,
            None => {}
        }
        let (then, otherwise) = (self.value(then, kind), self.value(otherwise, kind));
        let condition = self.word(condition);
        self.emitter().ins().select(condition, then, otherwise).into()
    }

    fn int_to_num(&self, int: Term) -> Term {
        let slot = self.slot(int);
        self.emitter().int_to_num(slot).into()
    }

    fn arithmetic(&self, op: BinaryOp, kind: Kind, left: Term, right: Term) -> Option<Term> {
        let (left, right) = (self.value(left, kind), self.slot(right).content);
        self.emitter().checked_arithmetic(op, kind, left, right).map(Term::from)
    }

    fn compare(&self, condition: Condition, kind: Kind, left: Term, right: Term) -> Term {
        let compared = (condition, self.slot(left).content, self.slot(right).content);
        if let Some(holds) =
            self.fold(condition, compared.1, compared.2).filter(|_| kind != Kind::Num)
        {
            return self.constant(holds.into());
        }
        let comparison = Some(compared).filter(|_| kind == Kind::Int);
        if comparison.is_some_and(|it| self.emitter().state.known.fails(it)) {
            return self.constant(0);
        }
        let (left, right) = (self.value(left, kind), self.value(right, kind));
        Term { comparison, ..self.emitter().compare(condition, kind, left, right).into() }
    }

    fn load(&self, kind: Kind, base: Term, offset: usize) -> Term {
        let base = self.slot(base);
        self.emitter().load_slot(base, offset, kind).into()
    }

    fn load_attribute(&self, kind: Kind, object: Term, offset: Term) -> Term {
        match self.slot(offset).content {
            Content::Constant(offset) => self.load(kind, object, offset as usize),
            _ => self.load(kind, self.add(object, offset), 0),
        }
    }

    fn store_attribute(&self, kind: Kind, object: Term, offset: Term, value: Term) {
        if let Content::Constant(offset) = self.slot(offset).content {
            return self.store(kind, object, offset as usize, value);
        }
        self.store(kind, self.add(object, offset), 0, value);
        self.emitter().state.known.forget_fields(None);
    }

    fn load_u8(&self, base: Term, offset: usize) -> Term {
        self.load_narrow(I8, base, offset)
    }

    fn load_u32(&self, base: Term, offset: usize) -> Term {
        self.load_narrow(I32, base, offset)
    }

    fn store(&self, kind: Kind, base: Term, offset: usize, value: Term) {
        let (base, value) = (self.slot(base), self.slot(value));
        self.emitter().store_slot(base, offset, kind, value);
    }

    fn store_u8(&self, base: Term, offset: usize, value: Term) {
        let value = self.word(value);
        let byte = self.emitter().ins().ireduce(I8, value);
        self.store(Kind::Int, base, offset, byte.into());
    }

    fn write_barrier(&self, cell: Term) {
        let slot = self.slot(cell);
        if !slot.young && slot.content.virtual_id().is_none() {
            let cell = self.word(cell);
            self.emitter().write_barrier(cell);
        }
    }

    fn write_barrier_for_slot(&self, buffer: Term, slot: Term) {
        if !self.slot(buffer).young {
            let (buffer, slot) = (self.word(buffer), self.word(slot));
            self.emitter().write_barrier_for_slot(buffer, slot);
        }
    }

    fn allocate<const SLOTS: usize>(&self, class: Class, slots: [Term; SLOTS]) -> Term {
        self.emitter().keep_class(class.word());
        let slots = slots.map(|term| self.slot(term));
        self.emitter().new_object(class.word(), (1 + SLOTS) * WORD, &slots).into()
    }

    fn known(&self, value: Term) -> Option<usize> {
        if let Content::Constant(bits) = self.slot(value).content {
            Some(bits as usize)
        } else {
            None
        }
    }

    fn new_buffer(&self, holds_references: bool, capacity: usize) -> Option<[Term; 2]> {
        let blanks = vec![Slot::constant(0); capacity];
        Some(self.emitter().new_buffer(holds_references, &blanks).map(Term::from))
    }

    fn new_instance(&self, class: Class) -> Term {
        self.emitter().new_instance(class).into()
    }

    fn new_box(&self, kind: Kind, value: Term) -> Term {
        let content = self.slot(value).content;
        self.emitter().new_box(kind, content).into()
    }

    fn new_number(&self, is_int: Term, int: Term, float: Term) -> Term {
        match self.truth(is_int) {
            Some(true) => return self.new_box(Kind::Int, int),
            Some(false) => return self.new_box(Kind::Num, float),
            None => {}
        }
        let [integer, other] = [Kind::Int, Kind::Num].map(|it| self.constant(self.box_class(it)));
        let float = self.value(float, Kind::Num);
        let float = self.emitter().bits_of(float).into();
        let words = [(integer, other), (int, float)]
            .map(|(then, otherwise)| self.slot(self.select(Kind::Int, is_int, then, otherwise)));
        self.emitter().new_cell(words.into(), NOT_NULL).into()
    }

    fn unbox(&self, kind: Kind, boxed: Term, class_word: usize) -> Option<Term> {
        let slot = self.slot(boxed);
        Some(self.emitter().unbox(slot, class_word, kind).into())
    }

    fn set_box(&self, kind: Kind, boxed: Term, number: Term) {
        let (boxed, number) = (self.slot(boxed), self.slot(number));
        self.emitter().set_box(boxed, kind, number);
    }

    fn frame(&self) -> Option<Term> {
        let emitter = self.emitter();
        emitter.frame.filter(|_| emitter.activation().sub.is_none()).map(Term::from)
    }

    fn scope(&self) -> Option<Term> {
        self.emitter().own_scope().map(Term::from)
    }

    fn promised_frame(&self) -> Option<Term> {
        self.emitter().promise_frame().map(Term::from)
    }

    fn is_promised_frame(&self, value: Term) -> bool {
        let own = Some(self.emitter().activation().id);
        matches!(self.slot(value).content, Content::Promise { activation, .. } if activation == own)
    }

    fn outer_frame(&self) -> Term {
        self.emitter().outer_scope().into()
    }
}
