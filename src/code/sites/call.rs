//! The site of a call.

use super::{ByClass, CLASSES_PER_SITE, LexicalSite, class_object};
use crate::vm::calls::{ArgumentList, CallPlan, ParameterList};
use pmc::prelude::*;
use smallvec::SmallVec;
use std::cell::RefCell;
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

/// Any op with lists: a call, a return, or one of the ops that spell those out.
pub struct CallSite {
    /// For a method call, the object comes first.
    pub arguments: ArgumentList,
    /// The epoch that `methods` and `multis` hold for.
    pub epoch: Cell<u64>,
    pub methods: ByClass<Pmc>,
    /// Whether the sub's or method's name is the same every time.
    pub has_constant_name: bool,
    pub results: ParameterList,
    /// For a call by name: the lexical of that name, or else its `Global`.
    pub lexical: LexicalSite,
    pub multis: RefCell<Vec<MultiChoice>>,
    /// The ids of the first few subs that it has called, for the JIT; then zeros.
    pub callees: [Cell<u32>; CLASSES_PER_SITE + 1],
    /// Whether it has called a method that is written in Rust.
    pub calls_natives: Cell<bool>,
    /// Whether it has called anything else but a plain sub, or with a varying number of arguments.
    pub calls_others: Cell<bool>,
    /// How many arguments it passed the first time, if it flattens an array.
    pub flattened_count: Cell<Option<usize>>,
    pub plans: RefCell<SmallVec<[Rc<CallPlan>; 1]>>,
}

impl CallSite {
    pub fn new(
        arguments: ArgumentList,
        results: ParameterList,
        has_constant_name: bool,
    ) -> CallSite {
        CallSite {
            arguments,
            epoch: Cell::new(0),
            methods: ByClass::default(),
            has_constant_name,
            results,
            lexical: LexicalSite::default(),
            multis: RefCell::default(),
            callees: Default::default(),
            calls_natives: Cell::new(false),
            calls_others: Cell::new(false),
            flattened_count: Cell::new(None),
            plans: RefCell::default(),
        }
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

    /// Notes a call of a plain sub whose arguments had to be gathered.
    pub fn note_arguments(&self, args: Args) {
        let count = args.positional.len();
        if self.flattened_count.replace(Some(count)).is_some_and(|earlier| earlier != count) {
            self.calls_others.set(true);
        }
    }

    /// The length of the array that it flattens, if its last argument is the only such.
    pub fn flattened_length(&self) -> Option<usize> {
        let (last, others) = self.arguments.items.split_last()?;
        let is_array = last.flags == pir::ArgumentFlags { spread: true, ..Default::default() }
            && last.register.kind == Kind::Pmc;
        let is_only =
            is_array && last.name.is_none() && others.iter().all(|other| other.is_plain());
        self.flattened_count.get()?.checked_sub(others.len()).filter(|_| is_only)
    }

    /// Forgets what an earlier epoch found.
    #[inline(always)]
    pub fn refresh(&self, rt: &Runtime) {
        if self.epoch.get() != rt.epoch().get() {
            self.start_epoch(rt);
        }
    }

    #[cold]
    fn start_epoch(&self, rt: &Runtime) {
        self.epoch.set(rt.epoch().get());
        self.methods.clear();
        self.multis.borrow_mut().clear();
    }
}
