//! How each instruction is to be compiled, judged by what the interpreter has seen of it.

use crate::Vm;
use crate::code::sites::CLASSES_PER_SITE;
use crate::code::{Code, Destination, Pc, Register};
use crate::interpreter::{self, Quick};
use crate::vm::calls::Source;
use hashbrown::HashMap;
use pir::ops::{Direction, Effect};
use pmc::prelude::*;
use pmc::{Entry, Override};
use std::cell::RefCell;
use std::rc::Rc;

/// The most parameters or results that pass in a machine call.
pub const MAX_LIGHT_VALUES: usize = 12;
/// A sub that has run more ops than this stays framed, which keeps machine frames small.
const MAX_LIGHT_SIZE: usize = 400;
/// How deep the search for callees that need a frame goes.
const MAX_SEARCH_DEPTH: usize = 24;
/// Misses after which a call site's guards and conversions are not trusted.
const UNRELIABLE: u8 = 64;

/// The ops that may run PIR, but change nothing before they would. They run with no frame, and
/// start again in the interpreter if they do turn out to need one.
const RESTARTABLE: &[&str] = &[
    "set",
    "box",
    "exists",
    "defined",
    "delete",
    "elements",
    "push",
    "unshift",
    "iter",
    "add",
    "sub",
    "mul",
    "div",
    "fdiv",
    "mod",
    "pow",
    "inc",
    "dec",
    "neg",
    "abs",
    "band",
    "bor",
    "bxor",
    "shl",
    "shr",
    "if",
    "unless",
    "istrue",
    "isfalse",
    "not",
    "and",
    "or",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "iseq",
    "isne",
    "islt",
    "isle",
    "isgt",
    "isge",
    "cmp",
    "eq_str",
    "ne_str",
    "eq_num",
    "ne_num",
    "issame",
    "isntsame",
    "concat",
    "repeat",
    "substr",
    "join",
    "split",
    "sprintf",
    "new",
    "root_new",
    "typeof",
    "isa",
    "does",
    "can",
    "find_method",
    "getattribute",
    "setattribute",
    "clone",
    "getprop",
    "get_class",
    "get_hll_global",
    "get_root_global",
    "get_hll_namespace",
    "get_root_namespace",
];

/// What runs an instruction when no fast path does.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    /// The interpreter, for good: it has never been needed.
    Exit,
    /// Its handler, with no frame.
    Frameless,
    /// The interpreter, for this one instruction.
    Framed,
}

#[derive(Clone)]
pub enum Strategy {
    Unexplored,
    /// The code for its [`Quick`] form or its op, if the emitter has any.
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

/// A light sub that a call has gone to.
pub struct Target {
    pub code: Code,
    pub selection: Selection,
    pub arguments: Vec<Register>,
    /// The length of the last positional argument, if it is a flattened array.
    pub flattened: Option<usize>,
    pub positionals: usize,
    /// What each of the sub's parameters receives.
    pub sources: Vec<Source>,
}

/// Remembers, for one compilation, which subs are light.
pub struct Strategist<'a> {
    vm: &'a Vm,
    light: RefCell<HashMap<u32, bool>>,
    depth: Cell<usize>,
}

pub fn executed(code: Code) -> impl Iterator<Item = Pc> {
    // A method that a site would call now may never have run, or been linked.
    let count = code.linked().map_or(0, |_| code.source().code.len());
    (0..count)
        .map(move |index| Pc::of(&code.instructions()[index]))
        .filter(|pc| pc.plain.get() != Quick::Fresh)
}

fn is_return(pc: Pc) -> bool {
    interpreter::signature(pc.handler).0 == "return_values" && plain_values(pc).is_some()
}

/// The values of a `return_values`, if they are all plain.
pub fn plain_values(pc: Pc) -> Option<Vec<Register>> {
    let list = &pc.call_site().arguments;
    let is_plain = list.shape != crate::vm::calls::Shape::IRREGULAR_ARGUMENTS
        && pc.plain.get() != Quick::BuildKeys;
    is_plain.then(|| list.items.iter().map(|item| item.register).collect())
}

/// The registers that take a call's results, if they are all plain.
pub fn result_registers(pc: Pc) -> Option<Vec<Register>> {
    match pc.destination {
        Destination::List => pc.call_site().results.plain_registers(),
        _ => Some(pc.result().into_iter().collect()),
    }
}

impl<'a> Strategist<'a> {
    pub fn new(vm: &'a Vm) -> Self {
        Strategist { vm, light: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn strategy(&self, code: Code, pc: Pc) -> Strategy {
        let quick = pc.plain.get();
        let info = code.source().code[code.index_of(pc)].op.info();
        let is_restartable = RESTARTABLE.contains(&info.name) && !pc.calls_back.get();
        let is_taking_pmc =
            matches!(info.name, "pop" | "shift") && pc.kind(0) == Kind::Pmc && !pc.calls_back.get();
        let general = match info.effect {
            Effect::Pure | Effect::Throws => Fallback::Frameless,
            Effect::Calls if is_restartable || is_taking_pmc => Fallback::Frameless,
            _ => Fallback::Framed,
        };
        match quick.without_tail() {
            Quick::Fresh | Quick::Stale => Strategy::Unexplored,
            Quick::BuildKeys => Strategy::Op(Fallback::Framed),
            _ if is_return(pc) => Strategy::Return,
            Quick::Call
            | Quick::CallNamed
            | Quick::CallMethod
            | Quick::Overridden
            | Quick::NewInitialized => match self.call(code, pc) {
                Some(call) => call,
                None => Strategy::Op(general),
            },
            Quick::Generic => Strategy::Op(general),
            Quick::Jump => Strategy::Op(Fallback::Exit),
            Quick::PushHandler | Quick::PopHandler => Strategy::Op(Fallback::Framed),
            _ if pc.misses.get() == 0 && info.effect == Effect::Calls => {
                Strategy::Op(Fallback::Exit)
            }
            _ => Strategy::Op(general),
        }
    }

    /// Whether nothing that it has run so far needs a frame.
    pub fn is_light(&self, code: Code) -> bool {
        if let Some(&known) = self.light.borrow().get(&code.id) {
            return known;
        }
        let fits = code.linked().is_some_and(|body| {
            !body.takes_parameters_late
                && body.parameters.as_ref().is_none_or(|list| list.items.len() <= MAX_LIGHT_VALUES)
        });
        if !fits
            || code.encloses.get()
            || code.source().flags.coroutine
            || self.depth.get() > MAX_SEARCH_DEPTH
        {
            return false;
        }
        // A recursive call is light if all the rest is. If that turns out wrong, so may be the
        // answers that were based on it.
        let before = self.light.borrow().clone();
        self.light.borrow_mut().insert(code.id, true);
        self.depth.set(self.depth.get() + 1);
        let is_light = executed(code).count() <= MAX_LIGHT_SIZE
            && code.source().code.len() <= super::MAX_INSTRUCTIONS
            && executed(code).all(|pc| !self.strategy(code, pc).needs_frame());
        self.depth.set(self.depth.get() - 1);
        if !is_light {
            self.light.borrow_mut().retain(|id, light| !*light || before.contains_key(id));
            self.light.borrow_mut().insert(code.id, false);
        }
        is_light
    }

    /// The kinds of each list of results that the sub has given, through tail calls too.
    pub fn result_kinds(&self, code: Code) -> Vec<Vec<Kind>> {
        let (mut found, mut subs) = (Vec::new(), vec![code]);
        let mut next = 0;
        while let Some(&code) = subs.get(next) {
            for pc in executed(code) {
                if is_return(pc) {
                    let kinds: Vec<Kind> =
                        plain_values(pc).iter().flatten().map(|value| value.kind).collect();
                    found.extend((!found.contains(&kinds)).then_some(kinds));
                } else if pc.destination == Destination::Caller
                    && pc.plain.get() != Quick::BuildKeys
                {
                    for (callee, _) in self.selections(code, pc).unwrap_or_default().0 {
                        subs.extend((!subs.contains(&callee)).then_some(callee));
                    }
                }
            }
            next += 1;
        }
        found
    }

    fn call(&self, code: Code, pc: Pc) -> Option<Strategy> {
        result_registers(pc)?;
        if pc.destination == Destination::Caller && code.linked()?.has_dynamic_lexicals {
            return None;
        }
        let (selections, is_complete) = self.selections(code, pc)?;
        let count = selections.len();
        let targets: Rc<[Target]> = selections
            .into_iter()
            .filter_map(|(callee, how)| self.target(code, pc, callee, how))
            .collect();
        let is_complete = is_complete && targets.len() == count && pc.misses.get() < UNRELIABLE;
        (!targets.is_empty()).then_some(Strategy::Call(
            targets,
            if is_complete { Fallback::Exit } else { Fallback::Framed },
        ))
    }

    /// What the instruction has called, and whether that is all.
    fn selections(&self, code: Code, pc: Pc) -> Option<(Vec<(Code, Selection)>, bool)> {
        let vm = self.vm;
        let code_of = |sub: Pmc| vm.plain_sub(sub).map(|(_, code)| code);
        let class = || interpreter::guarded_class(pc.guard.get());
        match pc.plain.get() {
            Quick::Overridden => {
                let name = pc.via.filter(|&name| passes_operands_as_they_are(name, pc))?;
                let sub = class().filter(|class| !class.may_forward())?.find_override(name)?;
                return Some((
                    vec![(code_of(sub)?, Selection::Override(pc.guard.get(), sub))],
                    pc.misses.get() == 0,
                ));
            }
            // The object is in its register while `init` runs, which a handler must not see.
            Quick::NewInitialized
                if code.flow(self.vm).is_read_at_labels(code, code.index_of(pc)) =>
            {
                return None;
            }
            Quick::NewInitialized => {
                let sub = interpreter::only_initializer(class()?)?;
                return Some((
                    vec![(code_of(sub)?, Selection::Initializer(class()?, sub))],
                    pc.misses.get() == 0,
                ));
            }
            _ => {}
        }
        let site = pc.call_site();
        let is_complete = !site.calls_others.get();
        if pc.plain.get().without_tail() == Quick::CallMethod {
            let Value::Str(name) = code.constant(pc.register(1))? else { return None };
            let words = site.methods.iter().map(|entry| entry.0);
            let method = |word| {
                let is_plain = |class: &Class| !class.customizes(Entry::find_method);
                let method =
                    interpreter::guarded_class(word).filter(is_plain)?.resolve_method(vm, name);
                Some((code_of(method)?, Selection::Method(word, method)))
            };
            let selections: Vec<_> = words.filter_map(method).collect();
            let is_complete = is_complete && selections.len() == site.methods.additions.get();
            return Some((selections, is_complete));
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
            // Only the MultiSub that the name gives now is known to be alive.
            let multi = named_global(vm, code, pc)?.value.get();
            let selections: Vec<_> = choices
                .iter()
                .filter(|choice| choice.multi == multi)
                .filter_map(candidate)
                .collect();
            let is_complete = is_complete && selections.len() == choices.len();
            return Some((selections, is_complete));
        }
        if pc.plain.get().without_tail() == Quick::CallNamed {
            named_global(vm, code, pc)?;
        } else if let Some(Value::Pmc(sub)) = code.constant(pc.register(pc.detail.get().into())) {
            return Some((vec![(code_of(sub)?, Selection::Always(sub))], is_complete));
        }
        let linked = vm.linked_code.borrow();
        let callees =
            site.callees.iter().take(CLASSES_PER_SITE).filter_map(|id| linked.get(&id.get()));
        let selections = callees.map(|&callee| (callee, Selection::ByCode)).collect();
        Some((selections, is_complete && site.callees[CLASSES_PER_SITE].get() == 0))
    }

    fn target(&self, caller: Code, pc: Pc, code: Code, selection: Selection) -> Option<Target> {
        if self.vm.jit.keeps_every_frame.get() || code.hll != caller.hll || !self.is_light(code) {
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
                let operands = caller.source().code[caller.index_of(pc)].op.info().operands;
                (usize::from(operands[0].0 == Direction::Out)..operands.len())
                    .map(|at| pc.register(at))
                    .collect()
            }
            _ => {
                let site = pc.call_site();
                if site.arguments.fixed_positionals.is_none() {
                    flattened =
                        Some(site.flattened_length().filter(|&length| length <= MAX_LIGHT_VALUES)?);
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
        let sources = parameters
            .as_ref()
            .map_or(Some(Vec::new()), |list| list.sources(self.vm, positionals, &names))?;
        let is_unmapped = |core: Class| self.vm.mapped_class_in(code.hll, core) == core;
        let can_pass = |(&source, parameter): (&Source, &crate::vm::calls::Parameter)| match source
        {
            Source::Positional(index) => {
                self.can_convert(code, kind_of(index), parameter.register.kind)
            }
            Source::Named(index) => {
                self.can_convert(code, kind_of(positionals + index), parameter.register.kind)
            }
            Source::Missing => true,
            Source::Flag(_) => parameter.register.kind == Kind::Int,
            Source::RestFrom(first) => {
                parameter.register.kind == Kind::Pmc
                    && positionals - first <= MAX_LIGHT_VALUES
                    && is_unmapped(*self.vm.core().array)
                    && (first..positionals)
                        .all(|index| self.can_convert(code, kind_of(index), Kind::Pmc))
            }
            Source::OtherNamed | Source::Signature => false,
        };
        let fits = sources.iter().zip(parameters.iter().flat_map(|list| &list.items)).all(can_pass);
        let results = result_registers(pc)?;
        let can_return = |kinds: &Vec<Kind>| {
            kinds.len() == results.len()
                && kinds
                    .iter()
                    .zip(&results)
                    .all(|(&from, to)| self.can_convert(caller, from, to.kind))
        };
        let is_ignored = matches!(pc.destination, Destination::Nowhere | Destination::Caller);
        let returns_fit = is_ignored || self.result_kinds(code).iter().all(can_return);
        (fits && returns_fit).then_some(Target {
            code,
            selection,
            arguments,
            flattened,
            positionals,
            sources,
        })
    }

    /// Whether the emitter has code for this conversion in `code`'s language.
    pub fn can_convert(&self, code: Code, from: Kind, to: Kind) -> bool {
        let core = self.vm.core();
        let is_unmapped = |core: Class| self.vm.mapped_class_in(code.hll, core) == core;
        match (from, to) {
            (Kind::Int, Kind::Pmc) => is_unmapped(*core.integer),
            (Kind::Num, Kind::Pmc) => is_unmapped(*core.float),
            (Kind::Str, Kind::Pmc) => is_unmapped(*core.string),
            _ => true,
        }
    }
}

/// The variable that a `call_named` finds its sub in, if no lexical is in the way.
pub fn named_global(vm: &Vm, code: Code, pc: Pc) -> Option<Ref<pmc::types::Global>> {
    let (Quick::CallNamed, Value::Str(name)) =
        (pc.plain.get().without_tail(), code.constant(pc.register(0))?)
    else {
        return None;
    };
    pc.call_site().lexical.found.get()?.is_none().then(|| vm.nearest_global(code, name))?
}

/// Keys are wrapped, and operators get a destination too.
fn passes_operands_as_they_are(of: Override, pc: Pc) -> bool {
    use Entry::*;
    match of.entry() {
        get_keyed => pc.kind(2) == Kind::Int,
        set_keyed | delete_keyed => pc.kind(1) == Kind::Int,
        exists_keyed | defined_keyed | arithmetic | absolute | neg | concatenate | repeat => false,
        _ => true,
    }
}
