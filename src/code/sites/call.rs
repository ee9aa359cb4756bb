//! The site of a call.

use super::{ByClass, CLASSES_PER_SITE, LexicalSite, class_object};
use crate::code::Code;
use crate::vm::calls::{ArgumentList, CallPlan, ParameterList, Route};
use pmc::prelude::*;
use smallvec::SmallVec;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// The choice among a MultiSub's candidates for arguments of these class words.
pub struct MultiChoice {
    pub multi: Pmc,
    pub class_words: SmallVec<[usize; 4]>,
    pub candidate: Pmc,
}

impl MultiChoice {
    pub fn objects(&self) -> impl Iterator<Item = Pmc> {
        self.class_words.iter().map(|&word| class_object(word)).chain([self.multi, self.candidate])
    }
}

/// The lists among an instruction's operands. One that it lacks is empty.
pub struct Lists {
    /// For a method call, the object comes first.
    pub arguments: ArgumentList,
    pub results: ParameterList,
}

/// The most that a site's calls have needed, for the JIT.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    /// Its arguments reach each of its callees in one way.
    Nothing,
    /// Its arguments have to be gathered and matched to the parameters on each call.
    Gathering,
    /// It has called something that is neither a frameless sub nor a native method.
    Interpreter,
}

/// What the usual call reads comes first.
#[repr(C)]
pub struct CallSite {
    /// The way into the first sub that it has called, if that is short enough.
    route: OnceCell<Route>,
    /// The epoch that `methods` and `multis` hold for.
    pub epoch: Cell<u64>,
    pub methods: ByClass<Pmc>,
    pub lists: Lists,
    /// The ids of the first few subs that it has called, for the JIT; then zeros.
    pub callees: [Cell<u32>; CLASSES_PER_SITE + 1],
    /// Whether the sub's or method's name is the same every time.
    pub has_constant_name: bool,
    /// Whether it has called a method that is written in Rust.
    pub calls_natives: Cell<bool>,
    pub needs: Cell<Needs>,
    extras: OnceCell<Box<Extras>>,
}

/// What most sites never need.
#[derive(Default)]
pub struct Extras {
    /// For a call by name: the lexical of that name, or else its `Global`.
    pub lexical: LexicalSite,
    pub plans: RefCell<SmallVec<[Rc<CallPlan>; 1]>>,
    pub multis: RefCell<Vec<MultiChoice>>,
    /// How many arguments it passed the first time, if it flattens an array.
    flattened_count: Cell<Option<usize>>,
}

impl std::ops::Deref for CallSite {
    type Target = Lists;

    #[inline(always)]
    fn deref(&self) -> &Lists {
        &self.lists
    }
}

impl Trace for CallSite {
    fn trace(&self, tracer: &mut Tracer) {
        self.methods.trace(tracer);
        if let Some(extras) = self.extras.get() {
            extras.lexical.global.latest().trace(tracer);
            let choices = extras.multis.borrow();
            choices.iter().flat_map(MultiChoice::objects).for_each(|it| it.trace(tracer));
        }
    }
}

impl CallSite {
    pub fn new(lists: Lists, has_constant_name: bool) -> CallSite {
        CallSite {
            route: OnceCell::new(),
            epoch: Cell::new(0),
            methods: ByClass::default(),
            lists,
            callees: Default::default(),
            has_constant_name,
            calls_natives: Cell::new(false),
            needs: Cell::new(Needs::Nothing),
            extras: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub fn extras(&self) -> &Extras {
        self.extras.get_or_init(Box::default)
    }

    #[inline(always)]
    pub fn plans(&self) -> Option<std::cell::Ref<'_, SmallVec<[Rc<CallPlan>; 1]>>> {
        Some(self.extras.get()?.plans.borrow())
    }

    #[inline(always)]
    pub fn route(&self) -> Option<&Route> {
        self.route.get()
    }

    /// Takes the route if it has none yet, and says whether it did.
    pub fn offer_route(&self, route: Option<Route>) -> bool {
        route.is_some_and(|route| self.route.set(route).is_ok())
    }

    /// Notes a call of a sub whose parameters have the kinds of the arguments.
    #[inline(always)]
    pub fn note_copying_call(&self, code: Code) {
        if self.callees[0].get() == 0 {
            self.note_first_copying_call(code);
        }
        self.note_callee(code.id);
    }

    #[cold]
    fn note_first_copying_call(&self, code: Code) {
        self.offer_route(Route::copying(&self.arguments, code));
    }

    #[inline(always)]
    pub fn note_callee(&self, id: u32) {
        let is_full = || self.callees[CLASSES_PER_SITE].get() != 0;
        if self.callees[0].get() != id && self.callees[1].get() != id && !is_full() {
            self.add_callee(id);
        }
    }

    #[inline(never)]
    fn add_callee(&self, id: u32) {
        let is_place = |known: &&Cell<u32>| known.get() == id || known.get() == 0;
        if let Some(place) = self.callees.iter().find(is_place) {
            place.set(id);
        }
    }

    #[inline(always)]
    pub fn note(&self, needs: Needs) {
        self.needs.update(|earlier| earlier.max(needs));
    }

    /// Notes a call of a plain sub whose arguments had to be gathered.
    pub fn note_arguments(&self, args: Args) {
        let count = args.positional.len();
        if self
            .extras()
            .flattened_count
            .replace(Some(count))
            .is_some_and(|earlier| earlier != count)
        {
            self.note(Needs::Gathering);
        }
    }

    /// The length of the array that it flattens, if its last argument is the only such.
    pub fn flattened_length(&self) -> Option<usize> {
        let (last, others) = self.arguments.items.split_last()?;
        let is_array = last.flags == pir::ArgumentFlags { spread: true, ..Default::default() }
            && last.register.kind == Kind::Pmc;
        let is_only =
            is_array && last.name.is_none() && others.iter().all(|other| other.is_plain());
        self.extras().flattened_count.get()?.checked_sub(others.len()).filter(|_| is_only)
    }

    /// Forgets what an earlier epoch found.
    #[inline(always)]
    pub fn refresh(&self, rt: &Runtime) {
        if self.epoch.get() != rt.methods_epoch() {
            self.start_epoch(rt);
        }
    }

    #[cold]
    fn start_epoch(&self, rt: &Runtime) {
        self.epoch.set(rt.methods_epoch());
        self.methods.clear();
        if let Some(extras) = self.extras.get() {
            extras.multis.borrow_mut().clear();
        }
    }
}
