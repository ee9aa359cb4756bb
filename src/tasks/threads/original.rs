//! Describing the main machine's code, classes and globals, for the workers to clone.
//!
//! Only what has changed since the last description is sent. No `:load` or `:init` sub runs again:
//! what those have done is in the classes and the globals, whose values are shared.

use super::Threads;
use super::parcel::plainly_boxed;
use super::replica::{Change, ClassField, Place, Settings};
use crate::Vm;
use crate::code::Unit;
use crate::types::Sub;
use crate::vm::Singleton;
use hashbrown::{HashMap, HashSet};
use pmc::class::{Attribute, Slot};
use pmc::prelude::*;
use pmc::types::{Global, Hash, NameSpace, NativeMethod, Role};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What the workers have been told.
#[derive(Default)]
pub struct Original {
    /// The epoch, and the number of the next sub to be loaded, as of the last description.
    described_at: Cell<(u64, u32)>,
    is_describing: Cell<bool>,
    settings: RefCell<Option<Settings>>,
    languages: Cell<usize>,
    units: RefCell<Vec<Ref<Unit>>>,
    unit_numbers: RefCell<HashMap<Pmc, usize>>,
    /// The namespaces, classes and roles.
    known: RefCell<HashSet<Pmc>>,
    classes: RefCell<HashMap<usize, Class>>,
    /// The changes to those that add something once.
    facts: RefCell<HashSet<Fact>>,
    /// Of a [`Place::Scope`], it has the address of the scope.
    values: RefCell<HashMap<Place, (usize, Pmc)>>,
    /// A variable can get a new value in the same epoch.
    variables: RefCell<Vec<Variable>>,
    /// So can the fields of these classes, which are numbered.
    have_fields: RefCell<BTreeSet<usize>>,
    /// So can a class's properties. These are the addresses of their values, by its number.
    properties: RefCell<HashMap<usize, Vec<(String, usize)>>>,
    /// For each of those that has, the number of that change.
    rebindings: RefCell<HashMap<Place, u64>>,
}

struct Variable {
    global: Ref<Global>,
    value: Pmc,
    place: Place,
}

/// Classes are numbered as on the main thread.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fact {
    Extension(String),
    Parent(usize, usize),
    /// With its name and its type.
    Attribute(usize, String, Option<String>),
    Static(usize, String, Option<String>),
    HasRole(usize, Path),
    TypeMap {
        language: usize,
        core: usize,
        replacement: usize,
    },
}

/// The names from the root namespace down.
pub type Path = Arc<[String]>;

impl Trace for Original {
    fn trace(&self, tracer: &mut Tracer) {
        self.units.borrow().trace(tracer);
        self.known.borrow().iter().for_each(|object| object.trace(tracer));
        self.values.borrow().values().for_each(|value| value.1.trace(tracer));
        for variable in self.variables.borrow().iter() {
            (variable.global, variable.value).trace(tracer);
        }
    }
}

impl Original {
    pub fn number_of(&self, unit: Ref<Unit>) -> Option<usize> {
        self.unit_numbers.borrow().get(&unit.pmc()).copied()
    }

    pub fn unit(&self, number: usize) -> Option<Ref<Unit>> {
        self.units.borrow().get(number).copied()
    }

    pub fn class(&self, number: usize) -> Option<Class> {
        self.classes.borrow().get(&number).copied()
    }

    /// Tells the workers of a class that no namespace leads to, and gives its number.
    pub fn describe_class(&self, vm: &Vm, threads: &Threads, class: Class) -> Res<usize> {
        if self.class(class.number()).is_none() {
            let mut walk = Walk::new(vm, threads, self);
            walk.class(class, &mut HashSet::new())?;
            walk.record_values()?;
            walk.fields()?;
        }
        Ok(class.number())
    }

    /// Tells the workers what is new. With `all_variables`, it also looks for new values of old ones.
    pub fn describe(&self, vm: &Vm, threads: &Threads, all_variables: bool) -> Res<()> {
        // Sharing a value can run an override, which may send something itself.
        if self.is_describing.replace(true) {
            return Ok(());
        }
        let mut walk = Walk::new(vm, threads, self);
        let now = (vm.epoch().get(), vm.next_code_id.get());
        let outcome = if self.described_at.replace(now) != now {
            walk.settings().and_then(|()| walk.everything())
        } else if all_variables {
            walk.settings().and_then(|()| walk.rebound_variables()).and_then(|()| walk.fields())
        } else {
            Ok(())
        };
        self.is_describing.set(false);
        outcome
    }
}

fn path_of(namespace: Ref<NameSpace>) -> Path {
    namespace.path().iter().map(|name| name.to_string()).collect()
}

/// The slots that PIR has added to a class object.
pub fn fields_of(class: Class) -> impl Iterator<Item = &'static Slot> {
    let statics = class.statics();
    let slots = class.pmc().class().into_iter().flat_map(|metaclass| &metaclass.layout().slots);
    slots.filter(move |slot| {
        slot.attribute.owner.is_some_and(|owner| owner.native().is_none())
            || statics.iter().any(|field| field.is_same_as(&slot.attribute))
    })
}

fn type_name(attribute: &Attribute) -> Option<String> {
    let declared = attribute.declared_type;
    if declared.is_null() { None } else { Some(declared.to_string()) }
}

struct Walk<'a> {
    vm: &'a Vm,
    threads: &'a Threads,
    original: &'a Original,
    /// The places whose values are new, and those values.
    places: Vec<Place>,
    values: Rooted<Pmc>,
}

impl<'a> Walk<'a> {
    fn new(vm: &'a Vm, threads: &'a Threads, original: &'a Original) -> Walk<'a> {
        Walk { vm, threads, original, places: Vec::new(), values: Rooted::new() }
    }

    fn record(&self, change: Change) {
        self.threads.pool.record(change, None);
    }

    fn is_new(&self, object: Pmc) -> bool {
        self.vm.heap.keep_for_cache(object);
        self.original.known.borrow_mut().insert(object)
    }

    fn state(&self, fact: Fact) {
        if self.original.facts.borrow_mut().insert(fact.clone()) {
            self.record(Change::Fact(fact));
        }
    }

    fn place(&mut self, place: Place, value: Pmc) {
        self.place_as(place, value.raw() as usize, || value);
    }

    /// The value is new if `identity` is. It must keep alive what has that address.
    fn place_as(&mut self, place: Place, identity: usize, value: impl FnOnce() -> Pmc) {
        let mut known = self.original.values.borrow_mut();
        if known.get(&place).is_none_or(|known| known.0 != identity) {
            let value = value();
            self.vm.heap.keep_for_cache(value);
            known.insert(place.clone(), (identity, value));
            self.places.push(place);
            self.values.push(value);
        }
    }

    fn settings(&self) -> Res<()> {
        let settings = Settings::of(self.vm);
        if self.original.settings.borrow().as_ref() != Some(&settings) {
            self.record(Change::Settings(settings.clone().into()));
            self.original.settings.replace(Some(settings));
        }
        Ok(())
    }

    fn rebound_variables(&mut self) -> Res<()> {
        for variable in self.original.variables.borrow_mut().iter_mut() {
            if variable.value != variable.global.value.get() {
                variable.value = variable.global.value.get();
                self.place(variable.place.clone(), variable.value);
            }
        }
        // A class's first property changes the epoch.
        let original = self.original;
        let numbers = Vec::from_iter(original.properties.borrow().keys().copied());
        for class in numbers.into_iter().filter_map(|number| original.class(number)) {
            self.properties(class);
        }
        // Each goes by itself, so that its next value can take its place.
        for (place, &value) in self.places.iter().zip(self.values.iter()) {
            if let Some(change) = self.change(std::slice::from_ref(place), &[value])? {
                self.rebind(place.clone(), change);
            }
        }
        Ok(())
    }

    fn rebind(&self, place: Place, change: Change) {
        let outdated = self.original.rebindings.borrow().get(&place).copied();
        let number = self.threads.pool.record(change, outdated);
        self.original.rebindings.borrow_mut().insert(place, number);
    }

    /// Tells the workers of the new values of the classes' fields.
    fn fields(&self) -> Res<()> {
        let numbers = self.original.have_fields.borrow().clone();
        for class in numbers.into_iter().filter_map(|number| self.original.class(number)) {
            fields_of(class).try_for_each(|slot| self.field(class, slot))?;
        }
        Ok(())
    }

    fn field(&self, class: Class, slot: &Slot) -> Res<()> {
        let (vm, value) = (self.vm, class.pmc().read_slot(slot));
        let owner = slot.attribute.owner.unwrap_or(class).number();
        let name = slot.attribute.name.to_string();
        let field = ClassField { class: class.number(), owner, name };
        let (place, identity) = (Place::Field(field.clone()), value.to_bits() as usize);
        if self.original.values.borrow().get(&place).map_or(0, |known| known.0) == identity {
            return Ok(());
        }
        // The box keeps a string's address from being used again.
        let kept = plainly_boxed(vm, value);
        vm.heap.keep_for_cache(kept);
        self.original.values.borrow_mut().insert(place.clone(), (identity, kept));
        if let Ok(parcel) = vm.catch(|| self.threads.share_value(vm, value))? {
            self.rebind(place, Change::Field(field, parcel));
        }
        Ok(())
    }

    /// `None` if there is a value among them that cannot be sent.
    fn change(&self, places: &[Place], values: &[Pmc]) -> Res<Option<Change>> {
        let parcel = self.vm.catch(|| self.threads.share_all(self.vm, values))?;
        Ok(parcel.ok().map(|parcel| Change::Values(places.to_vec(), parcel)))
    }

    fn everything(&mut self) -> Res<()> {
        self.libraries()?;
        self.languages();
        self.namespaces()?;
        self.removals();
        self.type_maps()?;
        self.units();
        self.record_values()?;
        self.fields()
    }

    fn record_values(&self) -> Res<()> {
        if self.places.is_empty() {
            return Ok(());
        }
        if let Some(change) = self.change(&self.places, &self.values)? {
            self.record(change);
            return Ok(());
        }
        // The workers lack only what cannot be sent.
        for (place, value) in self.places.chunks(1).zip(self.values.chunks(1)) {
            self.change(place, value)?.into_iter().for_each(|change| self.record(change));
        }
        Ok(())
    }

    fn libraries(&mut self) -> Res<()> {
        let vm = self.vm;
        for (name, _) in vm.table(Singleton::Extensions)?.entries() {
            self.state(Fact::Extension(name.to_string()));
        }
        for (name, compiler) in vm.table(Singleton::Compilers)?.entries() {
            if !compiler.is::<crate::types::Compiler>() {
                self.place(Place::Compiler(name.to_string()), compiler);
            }
        }
        for (name, path) in vm.table(Singleton::Libraries)?.entries() {
            self.place(Place::Library(name.to_string()), path);
        }
        for which in [Singleton::LibPaths, Singleton::Arguments] {
            let Ok(list) = vm.catch(|| self.threads.copy(vm, vm.singleton(which)?))? else {
                continue;
            };
            let (place, identity) = (Place::List(which as usize), list.fingerprint() as usize);
            let old = self.original.values.borrow_mut().insert(place, (identity, Pmc::NULL));
            if old.is_none_or(|old| old.0 != identity) {
                self.record(Change::List(which, list));
            }
        }
        Ok(())
    }

    fn languages(&self) {
        let known = &self.original.languages;
        while !self.vm.hll_name(known.get()).is_null() {
            self.record(Change::Language(self.vm.hll_name(known.get()).to_string()));
            known.update(|count| count + 1);
        }
    }

    fn namespaces(&mut self) -> Res<()> {
        self.original.variables.borrow_mut().clear();
        let mut pending = Rooted::<Ref<NameSpace>>::from_slice(&[self.vm.root_namespace()]);
        let mut holders = Rooted::<Ref<NameSpace>>::new();
        while let Some(namespace) = pending.pop() {
            let path = path_of(namespace);
            if self.is_new(namespace.pmc()) {
                self.record(Change::Namespace(path.clone()));
            }
            for (name, child) in namespace.children() {
                if child.parent.get() == namespace.pmc() && child.name.get() == name {
                    pending.push(child);
                } else {
                    self.place(Place::Variable(path.clone(), name.to_string()), child.pmc());
                }
            }
            for (name, global) in namespace.globals() {
                let (place, value) =
                    (Place::Variable(path.clone(), name.to_string()), global.value.get());
                self.place(place.clone(), value);
                self.vm.heap.keep_for_cache(global.pmc());
                self.original.variables.borrow_mut().push(Variable { global, value, place });
            }
            if let Some(role) = namespace.class_object().cast::<Role>() {
                self.role(role, &path)?;
            } else if namespace.class().is_some() {
                holders.push(namespace);
            }
        }
        // A class can be an ancestor of many, and is described once.
        let mut described = HashSet::new();
        for namespace in holders {
            let Some(class) = namespace.class() else { continue };
            self.class(class, &mut described)?;
            if class.object().namespace.get() != namespace.pmc() {
                self.place(Place::ClassOf(path_of(namespace)), class.pmc());
            }
        }
        Ok(())
    }

    /// Makes null the methods and variables that have gone since they were described.
    fn removals(&mut self) {
        let (vm, original) = (self.vm, self.original);
        let is_gone = |place: &&Place| match place {
            Place::Method(class, name) => {
                original.class(*class).is_some_and(|it| it.own_method(vm.str(name)).is_none())
            }
            Place::Variable(path, name) => {
                let home = path.iter().try_fold(vm.root_namespace(), |at, it| at.child(vm.str(it)));
                home.is_none_or(|home| home.lookup(vm.str(name)).is_null())
            }
            _ => false,
        };
        let gone = Vec::from_iter(original.values.borrow().keys().filter(is_gone).cloned());
        gone.into_iter().for_each(|place| self.place(place, Pmc::NULL));
    }

    fn role(&mut self, role: Ref<Role>, path: &Path) -> Res<()> {
        if self.is_new(role.pmc()) {
            self.record(Change::Role(path.clone()));
        }
        let methods = role.pmc().inspect_str(self.vm, self.vm.intern("methods"))?;
        for (name, method) in methods.expect::<Hash>(self.vm)?.entries() {
            self.place(Place::RoleMethod(path.clone(), name.to_string()), method);
        }
        Ok(())
    }

    fn introduce(&mut self, class: Class) -> Res<()> {
        self.vm.check_stack()?;
        if self.is_new(class.pmc()) {
            // Making an instance seals the metaclass, so that must be whole by then.
            let metaclass = class.pmc().class().map(Class::identity);
            let metaclass = metaclass.filter(|&metaclass| metaclass != *self.vm.core().class);
            if let Some(metaclass) = metaclass {
                self.class(metaclass, &mut HashSet::new())?;
            }
            self.original.classes.borrow_mut().insert(class.number(), class);
            let home = class.object().namespace.get().cast::<NameSpace>();
            let path = home.filter(|home| home.class() == Some(class)).map(path_of);
            let native = class.native().map(|_| class.full_name().to_string());
            let metaclass = metaclass.map(|metaclass| metaclass.number());
            self.record(Change::Class { number: class.number(), native, path, metaclass });
        }
        Ok(())
    }

    /// Describes a class and its ancestors, the most basic first.
    fn class(&mut self, class: Class, described: &mut HashSet<usize>) -> Res<()> {
        let order = class.search_order();
        order.iter().try_for_each(|&ancestor| self.introduce(ancestor))?;
        for &class in order.iter().rev().filter(|class| described.insert(class.number())) {
            let number = class.number();
            let parents = if class.native().is_some() { class.mixins() } else { class.parents() };
            for parent in parents {
                self.introduce(parent)?;
                self.state(Fact::Parent(number, parent.number()));
            }
            if class.native().is_none() {
                self.members(class);
            }
            for field in class.statics() {
                self.state(Fact::Static(number, field.name.to_string(), type_name(&field)));
            }
            if fields_of(class).next().is_some() {
                self.original.have_fields.borrow_mut().insert(number);
            }
            let methods: Rooted<(Str, Pmc)> =
                class.own_methods().iter().map(|(&a, &b)| (a, b)).collect();
            for (name, method) in methods.into_iter().filter(|it| !it.1.is::<NativeMethod>()) {
                self.place(Place::Method(number, name.to_string()), method);
            }
            self.properties(class);
        }
        Ok(())
    }

    fn properties(&mut self, class: Class) {
        let Some(all) = class.pmc().properties().cast::<Hash>() else { return };
        let (number, entries) = (class.number(), all.entries());
        let mut known = self.original.properties.borrow_mut();
        let known = known.entry(number).or_default();
        let is_same = |(old, new): (&(String, usize), &(Str, Pmc))| {
            new.0 == &*old.0 && new.1.raw() as usize == old.1
        };
        if known.len() == entries.len() && known.iter().zip(entries.iter()).all(is_same) {
            return;
        }
        for (name, _) in known.drain(..).filter(|old| all.get(self.vm.str(&old.0)).is_none()) {
            self.place(Place::Property(number, name), Pmc::NULL);
        }
        for (name, value) in entries {
            known.push((name.to_string(), value.raw() as usize));
            self.place(Place::Property(number, name.to_string()), value);
        }
    }

    fn members(&mut self, class: Class) {
        let number = class.number();
        for attribute in class.own_attributes().iter() {
            self.state(Fact::Attribute(number, attribute.name.to_string(), type_name(attribute)));
        }
        for role in class.object().roles.borrow().iter().filter_map(|role| role.cast::<Role>()) {
            if let Some(namespace) = role.namespace.get().cast() {
                self.state(Fact::HasRole(number, path_of(namespace)));
            }
        }
        for (name, &sub) in class.own_overrides().iter() {
            self.place(Place::Override(number, name.to_string()), sub);
        }
    }

    fn type_maps(&mut self) -> Res<()> {
        let classes = Runtime::classes(self.vm);
        for language in 1..self.original.languages.get() {
            for &core in classes.iter().filter(|class| class.native().is_some()) {
                let replacement = self.vm.mapped_class_in(language, core);
                if replacement != core {
                    self.class(replacement, &mut HashSet::new())?;
                    self.introduce(core)?;
                    let (core, replacement) = (core.number(), replacement.number());
                    self.state(Fact::TypeMap { language, core, replacement });
                }
            }
        }
        Ok(())
    }

    fn units(&mut self) {
        for &unit in self.vm.loaded_units.all().iter().rev() {
            let Some(program) = unit.program() else { continue };
            let number =
                self.original.number_of(unit).unwrap_or_else(|| self.add_unit(unit, &program));
            for (id, constant) in program.constants.iter().enumerate() {
                let pir::Constant::Sub(sub) = *constant else { continue };
                let value = unit.constant(pir::ConstantId(id as u32));
                if unit.subs.get(sub.0 as usize) != Some(value) && !value.is_null() {
                    self.place(Place::Constant(number, id), value);
                }
            }
            for (index, sub) in unit.subs.iter().enumerate() {
                if let Some(sub) = sub.cast::<Sub>()
                    && let Some(scope) = Vm::scope_address(sub)
                {
                    let vm = self.vm;
                    self.place_as(Place::Scope(number, index), scope, || vm.bare_closure(sub));
                }
            }
        }
    }

    fn add_unit(&self, unit: Ref<Unit>, program: &pir::Program) -> usize {
        let mut program = program.clone();
        if crate::code::runs_when_compiled(&program) {
            for sub in program.subs.iter_mut() {
                (sub.flags.immediate, sub.flags.postcomp) = (false, false);
            }
        }
        self.record(Change::Unit(program));
        let mut units = self.original.units.borrow_mut();
        self.vm.heap.keep_for_cache(unit.pmc());
        self.original.unit_numbers.borrow_mut().insert(unit.pmc(), units.len());
        units.push(unit);
        units.len() - 1
    }
}
