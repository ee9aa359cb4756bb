//! How each instruction is to be compiled, judged by what the interpreter has seen of it.

use super::Jit;
use super::flow::{destinations, reachable};
use super::runtime::helper_calls::has_helper;
use crate::Vm;
use crate::code::sites::{Answers, CLASSES_PER_SITE, CallSite, Needs, Site};
use crate::code::{Code, Destination, Form, Pc, Register, class_of_word};
use crate::forms::paths::calls::{Callee, global_called};
use crate::forms::paths::instances::only_initializer;
use crate::forms::{self, OverrideArgument, Role, override_arguments};
use crate::vm::calls::{Binding, Kinds, Parameter};
use hashbrown::HashMap;
use pir::ops::{Effect, Type};
use pmc::Entry;
use pmc::prelude::*;
use std::cell::RefCell;
use std::rc::Rc;

/// The most parameters or results that pass in a machine call.
pub const MAX_FRAMELESS_VALUES: usize = 12;
/// A sub that has run more ops than this stays framed, which keeps machine frames small.
const MAX_FRAMELESS_SIZE: usize = 400;
/// How deep the search for callees that need a frame goes.
const MAX_SEARCH_DEPTH: usize = 24;
/// Misses after which a call site's guards and conversions are not trusted.
pub const UNRELIABLE: u8 = 64;
const CALLS_PER_RARE_RUN: u64 = 64;

/// What runs an instruction when no fast path does.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    /// The interpreter, for good: it has never been needed.
    Exit,
    /// The interpreter, for good if there is no frame: it has seldom been needed.
    Rare,
    /// Likewise, because the op throws.
    Raise,
    /// A helper call of the op's function.
    Helper,
    /// A call of the frameless code of whatever sub it finds.
    Indirect,
    /// The same, or of a native method, with the arguments gathered and matched when it runs.
    Gathered,
    /// The interpreter, for this one instruction.
    Framed,
}

#[derive(Clone)]
pub enum Strategy {
    Unexplored,
    /// Its fast path, if it has one.
    Op(Fallback),
    Call(Rc<[Target]>, Fallback),
    Native(Rc<[NativeTarget]>),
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
    /// The argument that is passed in a Key.
    pub key: Option<usize>,
    /// The name and position of each argument that only a slurpy parameter takes.
    // Unrooted: the caller's unit keeps its constants.
    pub other_named: Vec<(Str, usize)>,
    /// What each of the sub's parameters receives.
    pub bindings: Vec<Binding>,
}

/// A native method that a call has gone to.
pub struct NativeTarget {
    pub class_word: usize,
    pub method: Pmc,
    pub function: pmc::NativeFn,
}

/// Remembers, for one compilation, which subs are frameless.
pub struct Strategist<'a> {
    vm: &'a Vm,
    jit: &'a Jit,
    frameless: RefCell<HashMap<u32, bool>>,
    has_destinations: RefCell<HashMap<u32, bool>>,
    depth: Cell<usize>,
}

/// What frameless code is made of. A handler runs in the interpreter, so it is not among these.
pub fn from_entry(code: Code) -> Vec<Pc> {
    // A method that a site would call now may never have run, or been linked.
    code.linked().map_or(Vec::new(), |_| reachable(code, &[code.index_of(code.entry.get())]))
}

pub fn role(pc: Pc) -> Role {
    forms::description(pc.form.get()).role
}

/// The values of an instruction whose role is to return.
pub fn returned_values(pc: Pc) -> Vec<Register> {
    pc.lists().arguments.items.iter().map(|item| item.register).collect()
}

/// Whether any results suit the call at `pc`.
pub fn ignores_results(vm: &Vm, pc: Pc) -> bool {
    pc.destination == Destination::Nowhere && !vm.may_count_results(pc)
}

/// The registers that take a call's results, if they are all plain.
pub fn result_registers(pc: Pc) -> Option<Vec<Register>> {
    match pc.destination {
        Destination::List => pc.lists().results.plain_registers(),
        _ => Some(pc.result().into_iter().collect()),
    }
}

/// Whether the call has plain arguments, and has met nothing that needs the interpreter.
fn is_reliable(pc: Pc, site: &CallSite) -> bool {
    site.arguments.kinds != Kinds::IRREGULAR_ARGUMENTS
        && site.needs.get() == Needs::Nothing
        && !pc.calls_back.get()
        && pc.misses.get() < UNRELIABLE
}

/// The method of a class that finds its methods in the usual way.
fn plain_method(vm: &Vm, class_word: usize, name: Str) -> Option<Pmc> {
    let class = class_of_word(class_word).filter(|class| !class.customizes(Entry::find_method))?;
    Some(class.resolve_method(vm, name))
}

impl<'a> Strategist<'a> {
    pub fn new(vm: &'a Vm, jit: &'a Jit) -> Self {
        Strategist {
            vm,
            jit,
            frameless: RefCell::default(),
            has_destinations: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    pub fn strategy(&self, code: Code, pc: Pc) -> Strategy {
        let can_call_helper = has_helper(pc.info()) && !pc.calls_back.get();
        let general = match pc.info().facts.raises {
            true => Fallback::Raise,
            false if can_call_helper => Fallback::Helper,
            false if self.is_rare(code, pc) => Fallback::Rare,
            false => Fallback::Framed,
        };
        match role(pc) {
            _ if matches!(pc.form.get(), Form::FRESH | Form::STALE) => Strategy::Unexplored,
            Role::Return => Strategy::Return,
            _ if pc.info().facts.computes_jump && !self.has_destinations(code) => {
                Strategy::Op(Fallback::Framed)
            }
            Role::Call(_) | Role::Override | Role::Initializer { .. } => {
                self.call(code, pc).unwrap_or(Strategy::Op(general))
            }
            Role::OwnScope if code.encloses.get() && pc.misses.get() == 0 => {
                Strategy::Op(Fallback::Exit)
            }
            Role::OwnChain if pc.misses.get() == 0 => Strategy::Op(Fallback::Exit),
            Role::OwnScope | Role::OwnChain | Role::Framed => Strategy::Op(Fallback::Framed),
            Role::Unguarded => Strategy::Op(Fallback::Exit),
            Role::Guarded | Role::Primitive if pc.misses.get() == 0 && !pc.calls_back.get() => {
                Strategy::Op(Fallback::Exit)
            }
            Role::Guarded | Role::Primitive | Role::Generic => Strategy::Op(general),
        }
    }

    fn has_destinations(&self, code: Code) -> bool {
        *self
            .has_destinations
            .borrow_mut()
            .entry(code.id)
            .or_insert_with(|| !destinations(code).is_empty())
    }

    /// Whether the instruction has needed the interpreter in so few of its sub's calls that an exit
    /// each time costs less than a frame for every call.
    fn is_rare(&self, code: Code, pc: Pc) -> bool {
        let info = pc.info();
        let has_label = info.operands.iter().any(|operand| operand.1 == Type::L);
        if info.effect == Effect::Leaves || has_label || pc.misses.get() >= UNRELIABLE {
            return false;
        }
        // The interpreter counts each arrival after an op that no fast path has run.
        let mut runs = u64::from(u16::MAX - pc.next().countdown.get());
        match role(pc) {
            Role::Generic | Role::Guarded => {}
            Role::Call(_) if pc.call_site().needs.get() == Needs::Nothing => {
                runs += self
                    .callees(pc.call_site())
                    .into_iter()
                    .map(|it| self.jit.calls_of(it))
                    .sum::<u64>();
            }
            _ => return false,
        }
        runs.max(1) * CALLS_PER_RARE_RUN <= self.jit.calls_of(code)
    }

    /// The first few subs that the site has called.
    pub fn callees(&self, site: &CallSite) -> Vec<Code> {
        let linked = self.vm.linked_code.borrow();
        site.callees.iter().filter_map(|id| linked.get(&id.get()).copied()).collect()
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
        let ops = from_entry(code);
        let is_frameless = ops.len() <= MAX_FRAMELESS_SIZE
            && code.can_be_analysed()
            && ops.iter().all(|&pc| !self.strategy(code, pc).needs_frame());
        self.depth.set(self.depth.get() - 1);
        if !is_frameless {
            self.frameless
                .borrow_mut()
                .retain(|id, frameless| !*frameless || before.contains_key(id));
            self.frameless.borrow_mut().insert(code.id, false);
        }
        is_frameless
    }

    /// How many ops the subs have that compiling these would bring along, each with `overhead` more.
    pub fn size_of_callees(&self, code: Code, ops: Vec<Pc>, overhead: u64) -> u64 {
        let (mut size, mut seen, mut unvisited) = (0, vec![code], vec![(code, ops)]);
        while let Some((caller, ops)) = unvisited.pop() {
            for pc in ops {
                let Strategy::Call(targets, _) = self.strategy(caller, pc) else { continue };
                for callee in targets.iter().map(|target| target.code) {
                    if callee.machine_code.frameless.get() == 0 && !seen.contains(&callee) {
                        let ops = from_entry(callee);
                        size += ops.len() as u64 + overhead;
                        seen.push(callee);
                        unvisited.push((callee, ops));
                    }
                }
            }
        }
        size
    }

    /// The kinds of each list of results that these subs have given, through tail calls too.
    pub fn result_kinds(&self, subs: &[Code]) -> Vec<Vec<Kind>> {
        let (mut found, mut subs) = (Vec::new(), subs.to_vec());
        let mut next = 0;
        while let Some(&code) = subs.get(next) {
            for pc in from_entry(code) {
                if role(pc) == Role::Return {
                    let kinds = returned_values(pc).iter().map(|value| value.kind).collect();
                    if !found.contains(&kinds) {
                        found.push(kinds);
                    }
                } else if pc.destination == Destination::Caller {
                    let Some(Site::Call(site)) = pc.site() else { continue };
                    for callee in self.callees(site) {
                        if !subs.contains(&callee) {
                            subs.push(callee);
                        }
                    }
                    if site.calls_natives.get() {
                        let natives = Kind::ALL.map(|kind| vec![kind]).into_iter();
                        found.extend(natives.filter(|it| !found.contains(it)).collect::<Vec<_>>());
                    }
                }
            }
            next += 1;
        }
        found
    }

    fn call(&self, code: Code, pc: Pc) -> Option<Strategy> {
        result_registers(pc)?;
        if let Some(Site::Call(site)) = pc.site()
            && let Some(strategy) =
                self.native_call(code, pc, site).or_else(|| self.indirect_call(pc, site))
        {
            return Some(strategy);
        }
        let (selections, is_complete) = self.selections(code, pc).unwrap_or_default();
        let count = selections.len();
        let targets: Rc<[Target]> = selections
            .into_iter()
            .filter_map(|(callee, how)| self.target(code, pc, callee, how))
            .collect();
        let is_complete = is_complete && targets.len() == count && pc.misses.get() < UNRELIABLE;
        if is_complete && !targets.is_empty() {
            Some(Strategy::Call(targets, Fallback::Exit))
        } else if self.can_gather(code, pc) {
            Some(Strategy::Call(targets, Fallback::Gathered))
        } else if targets.is_empty() {
            None
        } else {
            Some(Strategy::Call(targets, Fallback::Framed))
        }
    }

    /// Whether all that the call has gone to could do without frames, however its arguments vary.
    fn can_gather(&self, code: Code, pc: Pc) -> bool {
        let Role::Call(callee) = role(pc) else { return false };
        let site = pc.call_site();
        site.needs.get() != Needs::Interpreter
            && site.arguments.items.len() <= MAX_FRAMELESS_VALUES
            && !pc.calls_back.get()
            && pc.misses.get() < UNRELIABLE
            && !self.jit.keeps_every_frame.get()
            && (callee != Callee::Named || global_called(self.vm, code, pc).is_some())
            && self.callees(site).into_iter().all(|callee| self.is_frameless(callee))
    }

    /// For a call of a method that has only ever been native, and has never needed a frame.
    fn native_call(&self, code: Code, pc: Pc, site: &CallSite) -> Option<Strategy> {
        let suits = role(pc) == Role::Call(Callee::Method)
            && site.calls_natives.get()
            && site.callees[0].get() == 0
            && is_reliable(pc, site)
            && (1..=CLASSES_PER_SITE).contains(&site.methods.count());
        let Value::Str(name) = code.constant(pc.register(1)).filter(|_| suits)? else {
            return None;
        };
        let target = |&(class_word, _): &(usize, Pmc)| {
            let method = plain_method(self.vm, class_word, name)?;
            let function = self.vm.native_function(method)?;
            Some(NativeTarget { class_word, method, function })
        };
        site.methods.entries().iter().map(target).collect::<Option<_>>().map(Strategy::Native)
    }

    /// For a call that goes to too many subs to test for each, or to a method whose name varies.
    fn indirect_call(&self, pc: Pc, site: &CallSite) -> Option<Strategy> {
        let is_method = role(pc) == Role::Call(Callee::Method);
        let is_varied = match is_method {
            true => !site.has_constant_name || site.methods.count() > CLASSES_PER_SITE,
            false => site.callees[CLASSES_PER_SITE].get() != 0,
        };
        let fits = |callee: Code| {
            callee.parameter_kinds.get() == site.arguments.kinds && self.is_frameless(callee)
        };
        let suits = is_varied
            && is_reliable(pc, site)
            && !site.calls_natives.get()
            && !self.jit.keeps_every_frame.get()
            && site.extras().multis.borrow().is_empty()
            && self.callees(site).into_iter().all(fits);
        if suits { Some(Strategy::Call(Rc::new([]), Fallback::Indirect)) } else { None }
    }

    /// The overrides of the classes that the instruction has met, and whether each has one.
    fn overrides(&self, pc: Pc) -> (Vec<(Code, Selection)>, bool) {
        let answers = pc.site.of_kind::<Answers>();
        let others = answers.map(|site| site.met_overridden.entries());
        let is_listed = answers.map_or(pc.misses.get() == 0, |site| site.by_class.count() == 0);
        let mut words = vec![pc.guard.get()];
        words.extend(others.into_iter().flatten().map(|entry| entry.0));
        let select = |&word: &usize| {
            let class = class_of_word(word).filter(|class| !class.may_forward())?;
            let is_ordinary = word == pc.guard.get() || word == class.word();
            let sub = class.find_override(pc.via?).filter(|_| is_ordinary)?;
            Some((self.vm.plain_sub(sub)?.1, Selection::Override(word, sub)))
        };
        let selections: Vec<_> = words.iter().take(CLASSES_PER_SITE).filter_map(select).collect();
        let is_complete = is_listed && selections.len() == words.len();
        (selections, is_complete)
    }

    /// What the instruction has called, and whether that is all.
    fn selections(&self, code: Code, pc: Pc) -> Option<(Vec<(Code, Selection)>, bool)> {
        let vm = self.vm;
        let code_of = |sub: Pmc| vm.plain_sub(sub).map(|(_, code)| code);
        let class = || class_of_word(pc.guard.get());
        let only = |sub, selection| Some((vec![(code_of(sub)?, selection)], pc.misses.get() == 0));
        let callee = match role(pc) {
            Role::Call(callee) => callee,
            Role::Override => return Some(self.overrides(pc)),
            // The object is in its register while `init` runs, which a handler must not see.
            Role::Initializer { .. } if !code.flow().is_read_at_labels(code, code.index_of(pc)) => {
                let sub = only_initializer(class()?)?;
                return only(sub, Selection::Initializer(class()?, sub));
            }
            _ => return None,
        };
        let site = pc.call_site();
        let is_complete = site.needs.get() == Needs::Nothing && !site.calls_natives.get();
        if callee == Callee::Method {
            let Value::Str(name) = code.constant(pc.register(1))? else { return None };
            let words =
                site.methods.entries().into_iter().take(CLASSES_PER_SITE).map(|entry| entry.0);
            let method = |word| {
                let method = plain_method(vm, word, name)?;
                Some((code_of(method)?, Selection::Method(word, method)))
            };
            let selections: Vec<_> = words.filter_map(method).collect();
            let is_complete = is_complete && selections.len() == site.methods.count();
            return Some((selections, is_complete));
        }
        if callee == Callee::Named {
            global_called(vm, code, pc)?;
        }
        if site.epoch.get() == vm.methods_epoch() && !site.extras().multis.borrow().is_empty() {
            let choices = site.extras().multis.borrow();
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
        let callees = self.callees(site).into_iter().take(CLASSES_PER_SITE);
        let selections = callees.map(|callee| (callee, Selection::ByCode)).collect();
        Some((selections, is_complete && site.callees[CLASSES_PER_SITE].get() == 0))
    }

    fn target(&self, caller: Code, pc: Pc, code: Code, selection: Selection) -> Option<Target> {
        if self.jit.keeps_every_frame.get() || !self.is_frameless(code) {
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
        let (mut names, mut flattened, mut key) = (Vec::new(), None, None);
        let arguments: Vec<Register> = match selection {
            Selection::Initializer(..) => vec![pc.register(0)],
            Selection::Override(..) => {
                let register = |(position, argument)| match argument {
                    OverrideArgument::Key(operand) if pc.kind(operand) != Kind::Pmc => {
                        key = Some(position);
                        pc.register(operand)
                    }
                    OverrideArgument::Operand(operand) | OverrideArgument::Key(operand) => {
                        pc.register(operand)
                    }
                };
                override_arguments(pc, pc.via?).enumerate().map(register).collect()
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
        let parameters = &code.linked()?.parameters;
        let bindings = parameters
            .as_ref()
            .map_or(Some(Vec::new()), |list| list.bindings(self.vm, positionals, &names))?;
        let can_pass = |(&binding, parameter): (&Binding, &Parameter)| match binding {
            Binding::Positional(_) | Binding::Named(_) | Binding::Missing => true,
            Binding::Flag(_) => parameter.register.kind == Kind::Int,
            Binding::RestFrom(first) => {
                parameter.register.kind == Kind::Pmc && positionals - first <= MAX_FRAMELESS_VALUES
            }
            Binding::OtherNamed => parameter.register.kind == Kind::Pmc,
            Binding::Signature => false,
        };
        let wanted = result_registers(pc)?.len();
        let may_miscount = pc.destination != Destination::Caller
            && self.vm.may_count_results(pc)
            && self.result_kinds(&[code]).iter().any(|kinds| kinds.len() != wanted);
        if may_miscount || !bindings.iter().zip(code.parameters()).all(can_pass) {
            return None;
        }
        let is_taken = |name| parameters.as_ref().is_some_and(|list| list.has_name(name));
        let other_named =
            names.into_iter().zip(positionals..).filter(|it| !is_taken(it.0)).collect();
        Some(Target {
            code,
            selection,
            arguments,
            flattened,
            positionals,
            key,
            other_named,
            bindings,
        })
    }
}
