//! Making a worker's machine a clone of the main one, from the changes that `original` records.

use super::original::{Fact, Path, fields_of};
use super::{Parcel, Threads};
use crate::Vm;
use crate::code::Unit;
use crate::loader::extensions;
use crate::os::environment::Variables;
use crate::vm::{Capabilities, Singleton};
use hashbrown::HashMap;
use pmc::Override;
use pmc::class::Slot;
use pmc::prelude::*;
use pmc::types::{FixedArray, Hash, NameSpace, Role};
use std::cell::RefCell;
use std::sync::{Arc, Mutex};

/// What the host has chosen for the main machine, and what the program has changed of that.
#[derive(Clone, PartialEq)]
pub struct Settings {
    capabilities: Capabilities,
    heap_limit: usize,
    is_tortured: bool,
    recursion_limit: u32,
    environment: Option<Arc<Variables>>,
}

impl Settings {
    pub fn of(vm: &Vm) -> Settings {
        Settings {
            capabilities: vm.capabilities.clone(),
            heap_limit: vm.heap.limit(),
            is_tortured: vm.heap.is_tortured(),
            recursion_limit: vm.recursion_limit.get(),
            environment: vm.io.environment.changed(),
        }
    }

    fn apply(&self, vm: &Vm) {
        vm.capabilities.copy_from(&self.capabilities);
        vm.heap.set_limit(Some(self.heap_limit).filter(|&limit| limit != usize::MAX));
        vm.heap.set_torture(self.is_tortured);
        vm.recursion_limit.set(self.recursion_limit);
        vm.io.environment.take_over(self.environment.clone());
    }
}

/// Where a value is kept. Classes and units are numbered as on the main thread.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Place {
    Variable(Path, String),
    ClassOf(Path),
    Method(usize, String),
    Override(usize, String),
    Property(usize, String),
    RoleMethod(Path, String),
    /// The result of an `:immediate` sub, by its unit and the constant that gives it.
    Constant(usize, usize),
    /// What a loaded sub has closed over. The value is another closure over that.
    Scope(usize, usize),
    Compiler(String),
    Library(String),
    /// That of a [`Change::Field`].
    Field(ClassField),
    /// That of a [`Change::List`].
    List(usize),
}

/// An attribute of a class object: a static field, or one that its metaclass declares.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ClassField {
    pub class: usize,
    /// The class that declares it.
    pub owner: usize,
    pub name: String,
}

pub enum Change {
    Settings(Mutex<Settings>),
    Language(String),
    Namespace(Path),
    Class {
        number: usize,
        native: Option<String>,
        path: Option<Path>,
        /// `None` for Class.
        metaclass: Option<usize>,
    },
    Role(Path),
    Fact(Fact),
    Unit(pir::Program),
    /// The elements of a singleton that is an array.
    List(Singleton, Parcel),
    Field(ClassField, Parcel),
    /// An array, with a value for each place.
    Values(Vec<Place>, Parcel),
}

#[derive(Default)]
pub struct Replica {
    /// The number of the last change that it has made.
    applied: Cell<u64>,
    is_applying: Cell<bool>,
    /// `None` for one that could not be loaded.
    units: RefCell<Vec<Option<Ref<Unit>>>>,
    unit_numbers: RefCell<HashMap<Pmc, usize>>,
    classes: RefCell<HashMap<usize, Class>>,
}

impl Trace for Replica {
    fn trace(&self, tracer: &mut Tracer) {
        self.units.borrow().trace(tracer);
        self.classes.borrow().values().for_each(|class| class.trace(tracer));
    }
}

fn namespace(vm: &Vm, path: &Path) -> Ref<NameSpace> {
    path.iter().fold(vm.root_namespace(), |parent, name| parent.make_child(vm, vm.str(name)))
}

impl Replica {
    pub fn number_of(&self, unit: Ref<Unit>) -> Option<usize> {
        self.unit_numbers.borrow().get(&unit.pmc()).copied()
    }

    pub fn unit(&self, number: usize) -> Option<Ref<Unit>> {
        self.units.borrow().get(number).copied().flatten()
    }

    /// Makes the changes that it has not made yet. One that fails is left out, as is a class whose
    /// native parent only the host's machine has, and a task that needs it fails in its turn.
    pub fn catch_up(&self, vm: &Vm, threads: &Threads) -> Res<()> {
        if self.is_applying.replace(true) {
            return Ok(());
        }
        let mut changes = std::iter::from_fn(|| threads.pool.change_after(self.applied.get()));
        let outcome = changes.try_for_each(|(number, change)| {
            self.applied.set(number);
            vm.catch(|| self.apply(vm, threads, &change)).map(drop)
        });
        self.is_applying.set(false);
        outcome
    }

    /// The main thread's number for a class that is a clone of one of its own.
    pub fn number_of_class(&self, class: Class) -> Option<usize> {
        self.classes.borrow().iter().find(|known| *known.1 == class).map(|known| *known.0)
    }

    pub fn class(&self, vm: &Vm, number: usize) -> Res<Class> {
        let known = self.classes.borrow().get(&number).copied();
        known.ok_or_else(|| lacking_class(vm))
    }

    fn apply(&self, vm: &Vm, threads: &Threads, change: &Change) -> Res<()> {
        match change {
            Change::Settings(settings) => super::inbox::lock(settings).apply(vm),
            Change::Language(name) => _ = vm.register_hll(vm.str(name)),
            Change::Namespace(path) => _ = namespace(vm, path),
            Change::Class { number, native, path, metaclass } => {
                let class = match (native, metaclass) {
                    (Some(name), _) => native_class(vm, name)?,
                    (None, Some(metaclass)) => {
                        let blank = self.class(vm, *metaclass)?.current(vm).allocate(vm);
                        blank.as_class().ok_or_else(|| lacking_class(vm))?
                    }
                    (None, None) => vm.new_class(),
                };
                vm.heap.keep_for_cache(class.pmc());
                self.classes.borrow_mut().insert(*number, class);
                if let (None, Some(path)) = (native, path) {
                    class.settle_in(vm, namespace(vm, path))?;
                }
            }
            Change::Role(path) => {
                let role = vm.class_of::<Role>().instantiate(vm, None)?;
                vm.call_method(role, "name", &[namespace(vm, path).into()])?;
            }
            Change::Fact(fact) => self.establish(vm, fact)?,
            Change::Unit(program) => {
                let number = self.units.borrow().len();
                self.units.borrow_mut().push(None);
                let unit = vm.install(program.clone())?;
                vm.heap.keep_for_cache(unit.pmc());
                self.units.borrow_mut()[number] = Some(unit);
                self.unit_numbers.borrow_mut().insert(unit.pmc(), number);
            }
            Change::List(which, items) => {
                let (list, items) = (vm.singleton(*which)?, threads.unpack(vm, items)?);
                list.set_integer_native(vm, items.elements(vm)?)?;
                for index in (0..items.elements(vm)?).map(Value::Int) {
                    list.set_keyed(vm, index, items.get_keyed(vm, index, Kind::Pmc)?)?;
                }
            }
            Change::Field(field, value) => self.set_field(vm, field, threads.unpack(vm, value)?)?,
            Change::Values(places, values) => {
                let values =
                    threads.unpack(vm, values)?.expect::<FixedArray<Pmc>>(vm)?.items.to_vec();
                for (place, value) in places.iter().zip(values) {
                    _ = vm.catch(|| self.put(vm, place, value))?;
                }
            }
        }
        Ok(())
    }

    fn establish(&self, vm: &Vm, fact: &Fact) -> Res<()> {
        let class = |number: &usize| self.class(vm, *number);
        match fact {
            Fact::Extension(name) => _ = extensions::load(vm, name),
            Fact::Parent(child, parent) => class(child)?.add_parent(vm, class(parent)?)?,
            Fact::Attribute(owner, name, type_name) => {
                let type_name = type_name.as_ref().map_or(Str::NULL, |name| vm.str(name));
                class(owner)?.add_attribute(vm, vm.str(name), type_name)?;
            }
            Fact::Static(owner, name, type_name) => {
                let type_name = type_name.as_ref().map_or(Str::NULL, |name| vm.str(name));
                class(owner)?.add_static(vm, vm.str(name), type_name)?;
            }
            Fact::HasRole(owner, role) => {
                class(owner)?.note_role(vm, namespace(vm, role).class_object());
            }
            Fact::TypeMap { language, core, replacement } => {
                vm.map_type(*language, class(core)?, class(replacement)?);
            }
        }
        Ok(())
    }

    fn set_field(&self, vm: &Vm, field: &ClassField, value: Pmc) -> Res<()> {
        let (class, owner) = (self.class(vm, field.class)?, self.class(vm, field.owner)?);
        let is_it = |slot: &&Slot| {
            slot.attribute.owner == Some(owner) && slot.attribute.name == &*field.name
        };
        if let Some(slot) = fields_of(class).find(is_it) {
            let kind = slot.attribute.ty.kind().unwrap_or(Kind::Pmc);
            class.pmc().write_slot(slot, Value::Pmc(value).convert(vm, kind)?);
        }
        Ok(())
    }

    fn put(&self, vm: &Vm, place: &Place, value: Pmc) -> Res<()> {
        match place {
            Place::Variable(path, name) if value.is::<NameSpace>() => {
                namespace(vm, path).store(vm, vm.str(name), value);
            }
            Place::Variable(path, name) => {
                namespace(vm, path).set_variable(vm, vm.str(name), value)
            }
            Place::ClassOf(path) if value.as_class().is_some() => {
                vm.call_method(namespace(vm, path).pmc(), "set_class", &[value.into()])?;
            }
            Place::Method(class, name) => {
                self.class(vm, *class)?.set_method(vm, vm.str(name), value)
            }
            Place::Override(class, name) => {
                if let Some(entry) = Override::named(name) {
                    self.class(vm, *class)?.set_override(vm, entry, value);
                }
            }
            Place::Property(class, name) => {
                let class = self.class(vm, *class)?.pmc();
                let properties = class.properties().cast::<Hash>().unwrap_or_else(|| vm.new_hash());
                properties.insert(vm, vm.str(name), value);
                class.set_properties(vm, properties.pmc());
            }
            Place::RoleMethod(path, name) => {
                namespace(vm, path).class_object().add_method(vm, vm.str(name), value)?;
            }
            &Place::Constant(unit, id) => {
                self.unit(unit).into_iter().for_each(|unit| unit.replace_constant(vm, id, value));
            }
            &Place::Scope(unit, index) => {
                if let Some(sub) = self.unit(unit).and_then(|unit| unit.subs.get(index)) {
                    vm.take_scope(sub.expect(vm)?, value.expect(vm)?);
                }
            }
            Place::Compiler(name) => {
                vm.table(Singleton::Compilers)?.insert(vm, vm.str(name), value)
            }
            Place::Library(name) => vm.table(Singleton::Libraries)?.insert(vm, vm.str(name), value),
            Place::ClassOf(_) | Place::List(_) | Place::Field(_) => {}
        }
        Ok(())
    }
}

pub fn lacking_class(vm: &Vm) -> Throw {
    vm.error(ErrorKind::NoClass, "This thread could not clone the class")
}

fn native_class(vm: &Vm, name: &str) -> Res<Class> {
    let is_named = |class: &Class| class.native().is_some() && class.full_name() == name;
    let known = Runtime::classes(vm).into_iter().find(is_named);
    let name = vm.str(name);
    known.or_else(|| vm.define_named_type(name)).ok_or_else(|| vm.no_such_class(name.into()))
}
