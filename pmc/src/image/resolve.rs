//! From an image's catalog to the running program's classes.

use super::catalog::{Catalog, ClassEntry, ClassName, Instance, StoredClass, flag};
use super::slots::Fields;
use super::{Fault, ImageResult};
use crate::types::{NameSpace, Role};
use crate::{AttributeType, Class, Entry, Pmc, Ref, Runtime, Throw};
use hashbrown::{HashMap, HashSet};
use std::any::TypeId;

/// Ancestors and attributes that a catalog may ask for, whatever its size and for each byte.
/// Without a bound, a chain of classes would take memory in the square of its length.
const FREE_WORK: usize = 1 << 20;
const WORK_PER_BYTE: usize = 64;

pub enum Target {
    Instance(ThawPlan),
    /// A class object, a namespace, a role or a shared object.
    Named(Pmc),
}

/// How to read the instances of one class entry.
pub struct ThawPlan {
    pub fields: Fields,
    pub flags: u8,
    /// Overrides may have to run, or the read-only flag be set.
    pub needs_finishing: bool,
}

pub struct Resolved {
    pub catalog: Catalog,
    pub targets: Vec<Target>,
    /// The classes that the program lacked, which get their names once the image proves whole.
    made: Vec<(Class, usize)>,
}

struct Resolver<'a> {
    rt: &'a Runtime,
    catalog: &'a Catalog,
    classes: Vec<Option<Class>>,
    made: Vec<(Class, usize)>,
    work_left: usize,
}

impl Resolved {
    pub fn new(rt: &Runtime, bytes: &[u8], shared: &[Pmc]) -> ImageResult<Resolved> {
        let catalog = Catalog::read(bytes)?;
        let classes = catalog.classes.iter().map(|class| find(rt, &class.name)).collect();
        let work_left = FREE_WORK + WORK_PER_BYTE * bytes.len();
        let mut resolver = Resolver { rt, catalog: &catalog, classes, made: Vec::new(), work_left };
        resolver.make_missing()?;
        let targets =
            catalog.class_entries.iter().map(|class_entry| resolver.target(class_entry, shared));
        let targets = targets.collect::<ImageResult<_>>()?;
        Ok(Resolved { made: resolver.made, targets, catalog })
    }

    /// Whether it serves another image with the same catalog, while the epoch lasts.
    pub fn is_reusable(&self) -> bool {
        let lasts =
            |entry: &ClassEntry| matches!(entry, ClassEntry::Instance(_) | ClassEntry::Class(_));
        self.made.is_empty() && self.catalog.class_entries.iter().all(lasts)
    }

    pub fn register_classes(&self, rt: &Runtime) -> crate::Res<()> {
        for &(class, position) in &self.made {
            if let ClassName::Path(path) = &self.catalog.classes[position].name {
                let make =
                    |parent: Ref<NameSpace>, name: &String| parent.make_child(rt, rt.str(name));
                let namespace = path.iter().fold(rt.root_namespace(), make);
                class.settle_in(rt, namespace)?;
            }
        }
        Ok(())
    }

    /// Names the class and the attribute that `fault` is about.
    #[cold]
    pub fn blame(&self, class_entry: usize, field: usize, fault: Fault) -> Fault {
        match &self.catalog.class_entries[class_entry] {
            ClassEntry::Instance(instance) if field < instance.fields.len() => {
                let attribute = &self.catalog.attribute(instance.fields[field]).name;
                let class = &self.catalog.classes[instance.class].name;
                Fault::new(format!("attribute '{attribute}' of class '{class}': {fault}"))
            }
            _ => fault,
        }
    }
}

fn find_namespace(rt: &Runtime, path: &[String]) -> Option<Ref<NameSpace>> {
    path.iter().try_fold(rt.root_namespace(), |parent, name| parent.child(rt.str(name)))
}

fn find(rt: &Runtime, name: &ClassName) -> Option<Class> {
    match name {
        ClassName::Native(name) => {
            let is_named = |class: &Class| class.full_name() == name.as_str();
            let defined = rt.native_classes.borrow().values().copied().find(is_named);
            defined.or_else(|| rt.define_stored_type(name))
        }
        ClassName::Path(path) => find_namespace(rt, path)?.class(),
        ClassName::Anonymous => None,
    }
}

fn invalid_class(_: Throw) -> Fault {
    Fault::new("a class in the image cannot be made: its parents or attributes conflict")
}

impl Resolver<'_> {
    fn spend(&mut self, work: usize) -> ImageResult<()> {
        let left = self.work_left.checked_sub(work);
        self.work_left =
            left.ok_or_else(|| Fault::new("the image's classes are nested too deeply"))?;
        Ok(())
    }

    fn class(&self, position: usize) -> ImageResult<Class> {
        self.classes[position].ok_or_else(|| {
            let name = &self.catalog.classes[position].name;
            Fault::new(format!("this program has no native type '{name}'"))
        })
    }

    /// Makes the classes that objects need, but no former parent of a class that exists.
    fn make_missing(&mut self) -> ImageResult<()> {
        let stored = &self.catalog.classes;
        let mut needed = vec![false; stored.len()];
        for class_entry in &self.catalog.class_entries {
            if let ClassEntry::Instance(Instance { class, .. }) | ClassEntry::Class(class) =
                class_entry
            {
                needed[*class] = true;
            }
        }
        for (position, class) in stored.iter().enumerate().rev() {
            needed[position] &= self.classes[position].is_none();
            if needed[position] {
                class.parents.iter().for_each(|&parent| needed[parent] = true);
            }
        }
        let mut paths = HashSet::new();
        for (position, class) in stored.iter().enumerate().filter(|&(at, _)| needed[at]) {
            match &class.name {
                ClassName::Native(_) => continue,
                ClassName::Path(path) if path.is_empty() || !paths.insert(path) => {
                    return Err(Fault::damaged("a class in it has no name of its own"));
                }
                _ => {}
            }
            let made = self.make(class)?;
            self.classes[position] = Some(made);
            self.made.push((made, position));
        }
        Ok(())
    }

    fn make(&mut self, stored: &StoredClass) -> ImageResult<Class> {
        let rt = self.rt;
        let class = rt.new_class();
        for &parent in &stored.parents {
            let parent = self.class(parent)?;
            self.spend(parent.linearization().len() * stored.parents.len().pow(2))?;
            class.add_parent(rt, parent).map_err(invalid_class)?;
        }
        self.spend(stored.attributes.len().pow(2) / 1024)?;
        for attribute in &stored.attributes {
            let type_name = match (attribute.ty, attribute.declared_type.as_str()) {
                (AttributeType::Pmc, "") => crate::Str::NULL,
                (AttributeType::Pmc, declared) => rt.str(declared),
                (ty, _) => rt.str(ty.name()),
            };
            class.add_attribute(rt, rt.str(&attribute.name), type_name).map_err(invalid_class)?;
        }
        Ok(class)
    }

    fn target(&mut self, class_entry: &ClassEntry, shared: &[Pmc]) -> ImageResult<Target> {
        match class_entry {
            ClassEntry::Shared(position) => match shared.get(*position) {
                Some(&object) => Ok(Target::Named(object)),
                None => Err(Fault::new("the image is part of a bytecode file, and needs its subs")),
            },
            ClassEntry::Instance(instance) => self.plan(instance).map(Target::Instance),
            ClassEntry::Class(class) => Ok(Target::Named(self.class(*class)?.pmc())),
            ClassEntry::Role(path) => {
                let role = find_namespace(self.rt, path).map(|namespace| namespace.class_object());
                let missing =
                    || Fault::new(format!("this program has no role '{}'", path.join(";")));
                role.filter(|role| role.is::<Role>()).map(Target::Named).ok_or_else(missing)
            }
            ClassEntry::NameSpace(path) => match find_namespace(self.rt, path) {
                Some(namespace) => Ok(Target::Named(namespace.pmc())),
                None => {
                    Err(Fault::new(format!("this program has no namespace '{}'", path.join(";"))))
                }
            },
        }
    }

    fn plan(&mut self, instance: &Instance) -> ImageResult<ThawPlan> {
        let rt = self.rt;
        let mut class = self.class(instance.class)?;
        let order = class.linearization();
        self.spend(order.iter().map(|base| 1 + base.own_attributes().len()).sum())?;
        let was_made = self.made.binary_search_by_key(&instance.class, |&(_, at)| at).is_ok();
        if !instance.natives.is_empty() {
            let natives = instance.natives.iter().map(|&native| self.class(native));
            let natives = natives.collect::<ImageResult<Vec<_>>>()?;
            if class.native().is_some() || natives.iter().any(|base| base.native().is_none()) {
                return Err(Fault::damaged("an object in it has impossible native types"));
            }
            class = class.with_native_bases(rt, &natives);
        }
        let class = class.current(rt);
        let is_code = rt.is_code(class);
        let by_name = [TypeId::of::<NameSpace>(), TypeId::of::<Role>()];
        if class.layout().is_metaclass
            || by_name.iter().any(|&id| class.layout().native_index(id).is_some())
            || is_code != (instance.flags & flag::CODE != 0)
        {
            let name = &self.catalog.classes[instance.class].name;
            return Err(Fault::new(format!(
                "class '{name}' is no longer the kind that was frozen"
            )));
        }
        let types = instance.fields.iter().map(|&field| self.catalog.attribute(field).ty);
        let overridden =
            [Entry::thaw, Entry::visit, Entry::thawfinish].map(|e| class.customizes(e));
        Ok(ThawPlan {
            fields: Fields::new(class, types.zip(self.places(class, instance))),
            flags: instance.flags,
            // A class that is made takes its namespace's overrides when it gets its name.
            needs_finishing: was_made
                || overridden.contains(&true)
                || instance.flags & (flag::READ_ONLY | flag::PUSHED) != 0,
        })
    }

    /// For each stored attribute, the slot of its name: its own class's, or else the only one
    /// left over, since an attribute may move to a parent or a child.
    fn places(&self, class: Class, instance: &Instance) -> Vec<Option<usize>> {
        let slots = &class.layout().slots;
        let mut free = HashMap::<String, Vec<usize>>::new();
        for (position, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_frozen()) {
            free.entry(slot.attribute.name.to_string()).or_default().push(position);
        }
        let mut places = vec![None; instance.fields.len()];
        for (place, &field) in places.iter_mut().zip(&instance.fields) {
            if let Some(free) = free.get_mut(&self.catalog.attribute(field).name) {
                let own = |&at: &usize| slots[at].attribute.owner == self.classes[field.0];
                *place = free.iter().position(own).map(|found| free.remove(found));
            }
        }
        for (place, &field) in places.iter_mut().zip(&instance.fields).filter(|(p, _)| p.is_none())
        {
            let free = free.get_mut(&self.catalog.attribute(field).name);
            *place = free.filter(|free| free.len() == 1).and_then(Vec::pop);
        }
        places
    }
}
