//! High-level languages: each has a root namespace and may map core types to its own.

use crate::heap::{Trace, Tracer};
use crate::types::NameSpace;
use crate::{Class, Kind, Pmc, Ref, Res, Runtime, Str, Value};
use std::cell::{Cell, RefCell};

struct Language {
    name: Str,
    namespace: Pmc,
    type_map: Vec<(Class, Class)>,
}

#[derive(Default)]
pub(crate) struct Languages {
    /// `parrot` is number 0.
    all: RefCell<Vec<Language>>,
    has_type_maps: Cell<bool>,
    /// By [`Kind`], whether any language maps the box for it. Until one does, boxing need not ask.
    maps_box: [Cell<bool>; 4],
}

impl Trace for Languages {
    fn trace(&self, tracer: &mut Tracer) {
        for language in self.all.borrow().iter() {
            language.namespace.trace(tracer);
            language.type_map.trace(tracer);
        }
    }
}

impl Runtime {
    /// The number of the language, which is added if it is new.
    pub fn register_hll(&self, name: Str) -> usize {
        if let Some(known) = self.languages.all.borrow().iter().position(|known| known.name == name)
        {
            return known;
        }
        let lower_case = self.intern(&name.to_string().to_lowercase());
        let namespace = self.root_namespace().make_child(self, lower_case).pmc();
        let mut all = self.languages.all.borrow_mut();
        all.push(Language { name: self.intern_str(name), namespace, type_map: Vec::new() });
        all.len() - 1
    }

    #[inline]
    pub fn current_hll(&self) -> usize {
        self.attempting_hll().unwrap_or_else(|| self.host().map_or(0, |host| host.current_hll()))
    }

    pub fn hll_name(&self, hll: usize) -> Str {
        self.languages.all.borrow().get(hll).map_or(Str::NULL, |language| language.name)
    }

    #[inline]
    pub fn hll_namespace(&self, hll: usize) -> Ref<NameSpace> {
        let known =
            self.languages.all.borrow().get(hll).and_then(|language| language.namespace.cast());
        known.unwrap_or_else(|| self.root_namespace())
    }

    /// Makes the language use `replacement` where the VM would make a `core` for it.
    pub fn map_type(&self, hll: usize, core: Class, replacement: Class) {
        if let Some(language) = self.languages.all.borrow_mut().get_mut(hll) {
            language.type_map.retain(|&(mapped, _)| mapped != core);
            language.type_map.push((core, replacement));
            self.languages.has_type_maps.set(true);
            for kind in Kind::ALL.into_iter().filter(|&kind| self.box_class(kind) == Some(core)) {
                self.languages.maps_box[kind as usize].set(true);
            }
        }
        self.invalidate_caches();
        self.invalidate_guards();
    }

    /// Integer, Float or String.
    #[inline(always)]
    pub fn box_class(&self, kind: Kind) -> Option<Class> {
        match kind {
            Kind::Int => Some(*self.core().integer),
            Kind::Num => Some(*self.core().float),
            Kind::Str => Some(*self.core().string),
            Kind::Pmc => None,
        }
    }

    /// Whether a language, by default the running one, boxes this kind in a type of its own.
    #[inline(always)]
    pub fn maps_box(&self, hll: Option<usize>, kind: Kind) -> bool {
        self.languages.maps_box[kind as usize].get() && self.language_maps_box(hll, kind)
    }

    fn language_maps_box(&self, hll: Option<usize>, kind: Kind) -> bool {
        let hll = hll.unwrap_or_else(|| self.current_hll());
        self.box_class(kind).is_some_and(|core| self.mapped_class_in(hll, core) != core)
    }

    /// Whether the language maps any type.
    #[inline(always)]
    pub fn maps_types(&self, hll: usize) -> bool {
        self.languages.has_type_maps.get()
            && self.languages.all.borrow().get(hll).is_some_and(|it| !it.type_map.is_empty())
    }

    /// The class that the running language uses for `core`.
    #[inline]
    pub fn mapped_class(&self, core: Class) -> Class {
        if !self.languages.has_type_maps.get() {
            return core;
        }
        self.mapped_class_in(self.current_hll(), core)
    }

    pub fn mapped_class_in(&self, hll: usize, core: Class) -> Class {
        let all = self.languages.all.borrow();
        let map = all.get(hll).map_or(&[][..], |language| &language.type_map);
        map.iter()
            .find(|&&(mapped, _)| mapped == core)
            .map_or(core, |&(_, replacement)| replacement)
    }

    /// An initialised instance of the class that the running language uses for `core`.
    #[inline]
    pub fn new_mapped(&self, core: Class) -> Res<Pmc> {
        self.mapped_class(core).instantiate(self, None)
    }

    pub(crate) fn box_mapped(&self, value: Value) -> Res<Pmc> {
        let core = self.core();
        let boxed = match value {
            Value::Int(_) => self.new_mapped(*core.integer)?,
            Value::Num(_) => self.new_mapped(*core.float)?,
            Value::Str(_) => self.new_mapped(*core.string)?,
            Value::Pmc(pmc) => return Ok(pmc),
        };
        boxed.set_native(self, value).map(|()| boxed)
    }
}

impl Pmc {
    /// `set_integer_native` and its kin, by the value's kind.
    #[inline]
    pub fn set_native(self, rt: &Runtime, value: Value) -> Res<()> {
        match value {
            Value::Int(int) => self.set_integer_native(rt, int),
            Value::Num(num) => self.set_number_native(rt, num),
            Value::Str(string) => self.set_string_native(rt, string),
            Value::Pmc(pmc) => self.set_pmc(rt, pmc),
        }
    }
}
