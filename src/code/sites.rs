//! Inline caches: what an instruction remembers of its lookups.
//!
//! A cache keeps alive all that it points to, so an address in it always means the same object.
//! It has no write barrier: each new entry is handed to [`Heap::keep_for_cache`], and major
//! collections trace the caches of all live code.
//!
//! An entry is guarded by a class word; by a code id, which is never reused; or by
//! [`Runtime::epoch`], which changes whenever a class, a method or a global's name does.
//!
//! [`Heap::keep_for_cache`]: pmc::heap::Heap::keep_for_cache

use super::{Instruction, Register, class_of_word};
use crate::Vm;
use crate::vm::Frame;
use crate::vm::calls::{ArgumentList, CallPlan, ParameterList};
use pmc::prelude::*;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;

#[allow(clippy::large_enum_variant)]
#[repr(u8)]
pub enum Site {
    Call(CallSite),
    Attribute(ByClass<Offset>),
    /// A class, or the `Global` that holds a variable.
    Lookup(UntilEpoch),
    Lexical(LexicalSite),
    FifthOperand(u32),
}

pub const CLASSES_PER_SITE: usize = 8;

/// An answer for each of the latest few class words.
pub struct ByClass<T> {
    entries: [Cell<(usize, T)>; CLASSES_PER_SITE],
    /// How many answers have been added, ever.
    pub additions: Cell<usize>,
}

/// The class word of no object, null included.
const NO_CLASS: usize = 1;

/// The byte offset of an attribute in its object.
#[derive(Clone, Copy, Default)]
pub struct Offset(pub u16);

/// What a [`ByClass`] holds.
pub trait Answer: Copy {
    /// The object that it refers to, or null.
    fn object(self) -> Pmc;
}

impl Answer for Offset {
    fn object(self) -> Pmc {
        Pmc::NULL
    }
}

impl Answer for Pmc {
    fn object(self) -> Pmc {
        self
    }
}

/// The class of a class word as an object, or null.
#[inline]
fn class_object(class_word: usize) -> Pmc {
    class_of_word(class_word).map_or(Pmc::NULL, Class::pmc)
}

impl<T: Answer> Trace for ByClass<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|(word, answer)| [class_object(word), answer.object()].trace(tracer));
    }
}

impl<T: Answer> ByClass<T> {
    pub fn new(blank: T) -> Self {
        ByClass {
            entries: std::array::from_fn(|_| Cell::new((NO_CLASS, blank))),
            additions: Cell::new(0),
        }
    }

    #[inline(always)]
    pub fn get(&self, class_word: usize) -> Option<T> {
        self.entries.iter().map(Cell::get).find(|entry| entry.0 == class_word).map(|entry| entry.1)
    }

    /// Each class word with its answer.
    pub fn iter(&self) -> impl Iterator<Item = (usize, T)> {
        self.entries.iter().map(Cell::get).filter(|entry| entry.0 != NO_CLASS)
    }

    pub fn add(&self, rt: &Runtime, class_word: usize, answer: T) {
        rt.heap.keep_for_cache(class_object(class_word));
        rt.heap.keep_for_cache(answer.object());
        let additions = self.additions.replace(self.additions.get() + 1);
        self.entries[additions % CLASSES_PER_SITE].set((class_word, answer));
    }

    pub fn clear(&self) {
        self.entries.iter().for_each(|entry| entry.set((NO_CLASS, entry.get().1)));
        self.additions.set(0);
    }
}

#[derive(Default)]
pub struct UntilEpoch {
    epoch: Cell<u64>,
    answer: Cell<Pmc>,
}

impl UntilEpoch {
    #[inline(always)]
    pub fn get(&self, rt: &Runtime) -> Option<Pmc> {
        if self.epoch.get() == rt.epoch().get() { Some(self.answer.get()) } else { None }
    }

    pub fn set(&self, rt: &Runtime, answer: Pmc) {
        rt.heap.keep_for_cache(answer);
        self.epoch.set(rt.epoch().get());
        self.answer.set(answer);
    }
}

/// Where a name is among the scopes, or that it is in none.
#[derive(Default)]
pub struct LexicalSite {
    /// The code id of each outer frame on the way.
    pub path: RefCell<Vec<u32>>,
    /// `None` until the first lookup.
    pub found: Cell<Option<Option<Register>>>,
}

impl LexicalSite {
    /// Like [`Frame::find_lexical`], for a name that is the same every time.
    #[inline(always)]
    pub fn find(
        &self,
        vm: &Vm,
        frame: Frame,
        name: impl FnOnce() -> Str,
    ) -> Option<(Frame, Register)> {
        self.cached(frame).unwrap_or_else(|| self.search(vm, frame, name()))
    }

    /// The answer, if the scopes are those of the last search.
    #[inline(always)]
    pub fn cached(&self, frame: Frame) -> Option<Option<(Frame, Register)>> {
        let step = |scope: Frame, &id| scope.outer().filter(|outer| outer.code.id == id);
        let scope = self.path.borrow().iter().try_fold(frame, step)?;
        match self.found.get()? {
            Some(register) => Some(Some((scope, register))),
            None => scope.outer().is_none().then_some(None),
        }
    }

    #[cold]
    fn search(&self, vm: &Vm, frame: Frame, name: Str) -> Option<(Frame, Register)> {
        let found = frame.find_lexical(vm, name);
        let inner_scopes =
            frame.scopes().take_while(|&scope| found.is_none_or(|(owner, _)| scope != owner));
        self.path.replace(inner_scopes.filter_map(|scope| Some(scope.outer()?.code.id)).collect());
        self.found.set(Some(found.map(|(_, register)| register)));
        found
    }
}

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
    pub global: UntilEpoch,
    pub multis: RefCell<Vec<MultiChoice>>,
    /// The ids of the first few subs that it has called, for the JIT; then zeros.
    pub callees: [Cell<u32>; CLASSES_PER_SITE + 1],
    /// Whether it has called anything but a plain sub, or with a varying number of arguments.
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
            methods: ByClass::new(Pmc::NULL),
            has_constant_name,
            results,
            lexical: LexicalSite::default(),
            global: UntilEpoch::default(),
            multis: RefCell::default(),
            callees: Default::default(),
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

impl Trace for Instruction {
    fn trace(&self, tracer: &mut Tracer) {
        class_of_word(self.guard.get()).trace(tracer);
        match self.site() {
            Some(Site::Call(site)) => {
                site.methods.trace(tracer);
                site.global.answer.get().trace(tracer);
                let choices = site.multis.borrow();
                choices.iter().flat_map(MultiChoice::objects).for_each(|it| it.trace(tracer));
            }
            Some(Site::Attribute(offsets)) => offsets.trace(tracer),
            Some(Site::Lookup(cache)) => cache.answer.get().trace(tracer),
            Some(Site::Lexical(_) | Site::FifthOperand(_)) | None => {}
        }
    }
}

impl Instruction {
    /// Makes its fast path expect this class word.
    pub fn set_guard(&self, rt: &Runtime, class_word: usize) {
        rt.heap.keep_for_cache(class_object(class_word));
        self.guard.set(class_word);
    }

    /// The site of an op that has a list among its operands.
    #[inline(always)]
    pub fn call_site(&self) -> &CallSite {
        match self.site() {
            Some(Site::Call(site)) => site,
            _ => unreachable!("the linker gives every op with a list a call site"),
        }
    }
}
