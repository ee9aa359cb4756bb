//! How each instruction is to be compiled, judged by what the interpreter has seen of it.

use super::Jit;
use super::runtime::helper_calls::has_helper;
use crate::Vm;
use crate::code::sites::CLASSES_PER_SITE;
use crate::code::{Code, Destination, Form, Pc, Register, class_of_word};
use crate::forms::paths::calls::{Callee, global_called};
use crate::forms::paths::objects::only_initializer;
use crate::forms::{self, OverrideArgument, Role, override_arguments};
use crate::vm::calls::Binding;
use hashbrown::HashMap;
use pmc::prelude::*;
use pmc::{Conversion, Entry};
use std::cell::RefCell;
use std::rc::Rc;

/// The most parameters or results that pass in a machine call.
pub const MAX_FRAMELESS_VALUES: usize = 12;
/// A sub that has run more ops than this stays framed, which keeps machine frames small.
const MAX_FRAMELESS_SIZE: usize = 400;
/// How deep the search for callees that need a frame goes.
const MAX_SEARCH_DEPTH: usize = 24;
/// Misses after which a call site's guards and conversions are not trusted.
const UNRELIABLE: u8 = 64;

/// What runs an instruction when no fast path does.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    /// The interpreter, for good: it has never been needed.
    Exit,
    /// A helper call of the op's function.
    Helper,
    /// The interpreter, for this one instruction.
    Framed,
}

#[derive(Clone)]
pub enum Strategy {
    Unexplored,
    /// Its fast path, if it has one.
    Op(Fallback),
    Call(Rc<[Target]>, Fallback),
    Return,
}

impl Strategy {
    pub fn needs_frame(&self) -> bool {
        matches!(self, Strategy::Op(Fallback::Framed) | Strategy::Call(_, Fallback::Framed))
    }
}

/// How compiled code recognises that a call goes to one target.
pub enum Selection {
    /// The callee is a Sub with the target's code.
    ByCode,
    /// The callee is this constant.
    Always(Pmc),
    /// The first argument has this class word, and so this method.
    Method(usize, Pmc),
    /// The first argument has this class word, and so this override.
    Override(usize, Pmc),
    /// The callee is this MultiSub, and for PMC arguments of these class words picks this sub.
    Candidate(Pmc, Vec<usize>, Pmc),
    /// It is `new`, of a class whose only initialiser is this sub.
    Initializer(Class, Pmc),
}

/// A frameless sub that a call has gone to.
pub struct Target {
    pub code: Code,
    pub selection: Selection,
    pub arguments: Vec<Register>,
    /// The length of the last positional argument, if it is a flattened array.
    pub flattened: Option<usize>,
    pub positionals: usize,
    /// What each of the sub's parameters receives.
    pub bindings: Vec<Binding>,
}

/// Remembers, for one compilation, which subs are frameless.
pub struct Strategist<'a> {
    vm: &'a Vm,
    jit: &'a Jit,
    frameless: RefCell<HashMap<u32, bool>>,
    depth: Cell<usize>,
}

pub fn executed(code: Code) -> impl Iterator<Item = Pc> {
    // A method that a site would call now may never have run, or been linked.
    let count = code.linked().map_or(0, |_| code.source().code.len());
    (0..count).map(move |index| Pc::of(&code.instructions()[index])).filter(|pc| pc.has_run())
}

pub fn role(pc: Pc) -> Role {
    forms::description(pc.form.get()).role
}

/// The values of an instruction whose role is to return.
pub fn returned_values(pc: Pc) -> Vec<Register> {
    pc.call_site().arguments.items.iter().map(|item| item.register).collect()
}

/// Whether any results suit the call at `pc`.
pub fn ignores_results(vm: &Vm, pc: Pc) -> bool {
    pc.destination == Destination::Nowhere && !vm.may_count_results(pc)
}

/// The registers that take a call's results, if they are all plain.
pub fn result_registers(pc: Pc) -> Option<Vec<Register>> {
    match pc.destination {
        Destination::List => pc.call_site().results.plain_registers(),
        _ => Some(pc.result().into_iter().collect()),
    }
}

impl<'a> Strategist<'a> {
    pub fn new(vm: &'a Vm, jit: &'a Jit) -> Self {
        Strategist { vm, jit, frameless: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn strategy(&self, code: Code, pc: Pc) -> Strategy {
        let can_call_helper = has_helper(pc.info()) && !pc.calls_back.get();
        let general = if can_call_helper { Fallback::Helper } else { Fallback::Framed };
        match role(pc) {
            _ if matches!(pc.form.get(), Form::FRESH | Form::STALE) => Strategy::Unexplored,
            Role::Return => Strategy::Return,
            Role::Call(_) | Role::Override | Role::Initializer => {
                self.call(code, pc).unwrap_or(Strategy::Op(general))
            }
            Role::OwnFrame | Role::Framed => Strategy::Op(Fallback::Framed),
            Role::Unguarded => Strategy::Op(Fallback::Exit),
            Role::Guarded | Role::Primitive if pc.misses.get() == 0 => Strategy::Op(Fallback::Exit),
            Role::Guarded | Role::Primitive | Role::Generic => Strategy::Op(general),
        }
    }

    /// Whether nothing that it has run so far needs a frame.
    pub fn is_frameless(&self, code: Code) -> bool {
        if let Some(&known) = self.frameless.borrow().get(&code.id) {
            return known;
        }
        let fits = code.linked().is_some_and(|body| {
            !body.takes_parameters_late
                && body
                    .parameters
                    .as_ref()
                    .is_none_or(|list| list.items.len() <= MAX_FRAMELESS_VALUES)
        });
        if !fits
            || code.encloses.get()
            || code.compiled().is_too_large.get()
            || code.source().flags.coroutine
            || self.depth.get() > MAX_SEARCH_DEPTH
        {
            return false;
        }
        // A recursive call is frameless if all the rest is. If that turns out wrong, so may be the
        // answers that were based on it.
        let before = self.frameless.borrow().clone();
        self.frameless.borrow_mut().insert(code.id, true);
        self.depth.set(self.depth.get() + 1);
        let is_frameless = executed(code).count() <= MAX_FRAMELESS_SIZE
            && code.source().code.len() <= super::MAX_INSTRUCTIONS
            && executed(code).all(|pc| !self.strategy(code, pc).needs_frame());
        self.depth.set(self.depth.get() - 1);
        if !is_frameless {
            self.frameless
                .borrow_mut()
                .retain(|id, frameless| !*frameless || before.contains_key(id));
            self.frameless.borrow_mut().insert(code.id, false);
        }
        is_frameless
    }

    /// The kinds of each list of results that the sub has given, through tail calls too.
    pub fn result_kinds(&self, code: Code) -> Vec<Vec<Kind>> {
        let (mut found, mut subs) = (Vec::new(), vec![code]);
        let mut next = 0;
        while let Some(&code) = subs.get(next) {
            for pc in executed(code) {
                if role(pc) == Role::Return {
                    let kinds = returned_values(pc).iter().map(|value| value.kind).collect();
                    if !found.contains(&kinds) {
                        found.push(kinds);
                    }
                } else if pc.destination == Destination::Caller {
                    for (callee, _) in self.selections(code, pc).unwrap_or_default().0 {
                        if !subs.contains(&callee) {
                            subs.push(callee);
                        }
                    }
                }
            }
            next += 1;
        }
        found
    }

    fn call(&self, code: Code, pc: Pc) -> Option<Strategy> {
        result_registers(pc)?;
        let (selections, is_complete) = self.selections(code, pc)?;
        let count = selections.len();
        let targets: Rc<[Target]> = selections
            .into_iter()
            .filter_map(|(callee, how)| self.target(code, pc, callee, how))
            .collect();
        let is_complete = is_complete && targets.len() == count && pc.misses.get() < UNRELIABLE;
        let fallback = if is_complete { Fallback::Exit } else { Fallback::Framed };
        if targets.is_empty() { None } else { Some(Strategy::Call(targets, fallback)) }
    }

    /// What the instruction has called, and whether that is all.
    fn selections(&self, code: Code, pc: Pc) -> Option<(Vec<(Code, Selection)>, bool)> {
        let vm = self.vm;
        let code_of = |sub: Pmc| vm.plain_sub(sub).map(|(_, code)| code);
        let class = || class_of_word(pc.guard.get());
        let only = |sub, selection| Some((vec![(code_of(sub)?, selection)], pc.misses.get() == 0));
        let callee = match role(pc) {
            Role::Call(callee) => callee,
            Role::Override => {
                let sub = class().filter(|class| !class.may_forward())?.find_override(pc.via?)?;
                return only(sub, Selection::Override(pc.guard.get(), sub));
            }
            // The object is in its register while `init` runs, which a handler must not see.
            Role::Initializer if !code.flow().is_read_at_labels(code, code.index_of(pc)) => {
                let sub = only_initializer(class()?)?;
                return only(sub, Selection::Initializer(class()?, sub));
            }
            _ => return None,
        };
        let site = pc.call_site();
        let is_complete = !site.calls_others.get();
        if callee == Callee::Method {
            let Value::Str(name) = code.constant(pc.register(1))? else { return None };
            let words = site.methods.iter().map(|entry| entry.0);
            let method = |word| {
                let is_plain = |class: &Class| !class.customizes(Entry::find_method);
                let method = class_of_word(word).filter(is_plain)?.resolve_method(vm, name);
                Some((code_of(method)?, Selection::Method(word, method)))
            };
            let selections: Vec<_> = words.filter_map(method).collect();
            let is_complete = is_complete && selections.len() == site.methods.additions.get();
            return Some((selections, is_complete));
        }
        if callee == Callee::Named {
            global_called(vm, code, pc)?;
        }
        if site.epoch.get() == vm.epoch().get() && !site.multis.borrow().is_empty() {
            let choices = site.multis.borrow();
            let candidate = |choice: &crate::code::sites::MultiChoice| {
                let selection = Selection::Candidate(
                    choice.multi,
                    choice.class_words.to_vec(),
                    choice.candidate,
                );
                Some((code_of(choice.candidate)?, selection))
            };
            let selections: Vec<_> = choices.iter().filter_map(candidate).collect();
            let is_complete = is_complete && selections.len() == choices.len();
            return Some((selections, is_complete));
        }
        if let Callee::Given(operand) = callee
            && let Some(Value::Pmc(sub)) = code.constant(pc.register(operand))
        {
            return Some((vec![(code_of(sub)?, Selection::Always(sub))], is_complete));
        }
        let linked = vm.linked_code.borrow();
        let callees =
            site.callees.iter().take(CLASSES_PER_SITE).filter_map(|id| linked.get(&id.get()));
        let selections = callees.map(|&callee| (callee, Selection::ByCode)).collect();
        Some((selections, is_complete && site.callees[CLASSES_PER_SITE].get() == 0))
    }

    fn target(&self, caller: Code, pc: Pc, code: Code, selection: Selection) -> Option<Target> {
        if self.jit.keeps_every_frame.get() || code.hll != caller.hll || !self.is_frameless(code) {
            return None;
        }
        // Converting an argument or a result has run PIR.
        if code.start().calls_back.get() && !code.parameters().is_empty()
            || pc.calls_back.get()
                && pc.via.is_none()
                && !matches!(selection, Selection::Initializer(..))
        {
            return None;
        }
        let (mut names, mut flattened) = (Vec::new(), None);
        let arguments: Vec<Register> = match selection {
            Selection::Initializer(..) => vec![pc.register(0)],
            Selection::Override(..) => {
                let register = |argument| match argument {
                    OverrideArgument::Operand(operand) => Some(pc.register(operand)),
                    OverrideArgument::Key(_) => None,
                };
                override_arguments(pc, pc.via?).map(register).collect::<Option<_>>()?
            }
            _ => {
                let site = pc.call_site();
                if site.arguments.fixed_positionals.is_none() {
                    flattened = Some(
                        site.flattened_length().filter(|&length| length <= MAX_FRAMELESS_VALUES)?,
                    );
                }
                for name in site.arguments.items.iter().filter_map(|item| item.name) {
                    let Value::Str(name) = caller.constant(name)? else { return None };
                    names.push(name);
                }
                site.arguments.items.iter().map(|item| item.register).collect()
            }
        };
        let positionals = arguments.len() - names.len() - usize::from(flattened.is_some())
            + flattened.unwrap_or(0);
        let kind_of =
            |index: usize| arguments.get(index).map_or(Kind::Pmc, |argument| argument.kind);
        let parameters = &code.linked()?.parameters;
        let bindings = parameters
            .as_ref()
            .map_or(Some(Vec::new()), |list| list.bindings(self.vm, positionals, &names))?;
        let is_unmapped = |core: Class| self.vm.mapped_class_in(code.hll, core) == core;
        let can_pass =
            |(&binding, parameter): (&Binding, &crate::vm::calls::Parameter)| match binding {
                Binding::Positional(index) => {
                    self.can_convert(code, kind_of(index), parameter.register.kind)
                }
                Binding::Named(index) => {
                    self.can_convert(code, kind_of(positionals + index), parameter.register.kind)
                }
                Binding::Missing => true,
                Binding::Flag(_) => parameter.register.kind == Kind::Int,
                Binding::RestFrom(first) => {
                    parameter.register.kind == Kind::Pmc
                        && positionals - first <= MAX_FRAMELESS_VALUES
                        && is_unmapped(*self.vm.core().array)
                        && (first..positionals)
                            .all(|index| self.can_convert(code, kind_of(index), Kind::Pmc))
                }
                Binding::OtherNamed | Binding::Signature => false,
            };
        let fits =
            bindings.iter().zip(parameters.iter().flat_map(|list| &list.items)).all(can_pass);
        let results = result_registers(pc)?;
        let can_return = |kinds: &Vec<Kind>| {
            kinds.len() == results.len()
                && kinds
                    .iter()
                    .zip(&results)
                    .all(|(&from, to)| self.can_convert(caller, from, to.kind))
        };
        let is_ignored = pc.destination == Destination::Caller || ignores_results(self.vm, pc);
        let returns_fit = is_ignored || self.result_kinds(code).iter().all(can_return);
        if !fits || !returns_fit {
            return None;
        }
        Some(Target { code, selection, arguments, flattened, positionals, bindings })
    }

    /// Whether the conversion is worth an attempt in `code`'s language. Boxing in a mapped type
    /// is not: it may run `init`.
    fn can_convert(&self, code: Code, from: Kind, to: Kind) -> bool {
        to != Kind::Pmc
            || Conversion::between(self.vm, Some(code.hll), from, to) != Conversion::General
    }
}
