//! From the running program's classes to an image's catalog.

use super::catalog::{
    Catalog, ClassEntry, ClassName, Instance, StoredAttribute, StoredClass, flag,
};
use super::slots::Fields;
use super::{Fault, ImageResult};
use crate::types::{NameSpace, Role};
use crate::{Attribute, Class, Entry, Pmc, Runtime};
use hashbrown::HashMap;

/// How to write the objects that have one class word.
pub struct FreezePlan {
    pub fields: Fields,
    pub flags: u8,
    /// Why they cannot be frozen.
    pub refusal: Option<Fault>,
}

/// A class entry, as the running program has it.
#[derive(Clone)]
pub enum LiveEntry {
    Instance(std::rc::Rc<FreezePlan>),
    Class(Class),
    NameSpace(Vec<String>),
    Role(Vec<String>),
    Shared(usize),
}

impl LiveEntry {
    /// The class entry of an object that freezes as its name.
    pub fn named(rt: &Runtime, object: Pmc) -> Option<LiveEntry> {
        if let Some(role) = object.cast::<Role>() {
            let namespace = role.namespace.get().cast::<NameSpace>()?;
            let path = path_of(rt, namespace.pmc()).filter(|_| namespace.class_object() == object);
            return path.map(LiveEntry::Role);
        }
        object
            .as_class()
            .map(LiveEntry::Class)
            .or_else(|| path_of(rt, object).map(LiveEntry::NameSpace))
    }
}

impl FreezePlan {
    pub fn for_objects_like(rt: &Runtime, object: Pmc, class: Class) -> FreezePlan {
        let flags = [
            (flag::READ_ONLY, object.is_read_only()),
            (flag::CODE, rt.is_code(class)),
            (flag::PROPERTIES, !object.properties().is_null()),
            (flag::PUSHED, class.customizes(Entry::freeze) || class.customizes(Entry::visit)),
        ];
        let flags = flags.iter().filter(|(_, set)| *set).map(|(flag, _)| flag).sum();
        let refusal = if object.is::<NameSpace>() || object.is::<Role>() {
            Some(Fault::new("it has no name to be found by"))
        } else {
            require_findable(rt, class.identity()).err()
        };
        FreezePlan { fields: Fields::of(class), flags, refusal }
    }
}

/// An anonymous class is made anew on thawing, which would lose its methods.
pub fn require_findable(rt: &Runtime, class: Class) -> ImageResult<()> {
    let loses_code = |&class: &Class| {
        matches!(name_of(rt, class), ClassName::Anonymous)
            && !(class.own_methods().is_empty() && class.own_overrides().is_empty())
    };
    if class.linearization().iter().any(loses_code) {
        return Err(Fault::new("a class that has methods needs a name to be found by"));
    }
    Ok(())
}

/// The names that lead from the root namespace to this one, if any do.
pub fn path_of(rt: &Runtime, namespace: Pmc) -> Option<Vec<String>> {
    let mut path = Vec::new();
    let mut seen = hashbrown::HashSet::new();
    let mut namespace = namespace.cast::<NameSpace>()?;
    while namespace.pmc() != rt.root_namespace().pmc() {
        let parent = namespace.parent.get().cast::<NameSpace>()?;
        if parent.child(namespace.name.get())?.pmc() != namespace.pmc()
            || !seen.insert(parent.pmc())
        {
            return None;
        }
        path.push(namespace.name.get().to_string());
        namespace = parent;
    }
    path.reverse();
    Some(path)
}

fn name_of(rt: &Runtime, class: Class) -> ClassName {
    if class.native().is_some() {
        return ClassName::Native(class.full_name().to_string());
    }
    let namespace = class.object().namespace.get();
    let is_its_own = namespace.cast::<NameSpace>().is_some_and(|own| own.class() == Some(class));
    path_of(rt, namespace).filter(|_| is_its_own).map_or(ClassName::Anonymous, ClassName::Path)
}

struct Builder<'rt> {
    rt: &'rt Runtime,
    catalog: Catalog,
    positions: HashMap<Class, usize>,
    attributes: HashMap<(usize, usize), usize>,
}

pub fn catalog_of(rt: &Runtime, class_entries: &[LiveEntry]) -> Catalog {
    let (catalog, positions, attributes) = Default::default();
    let mut builder = Builder { rt, catalog, positions, attributes };
    let class_entries =
        class_entries.iter().map(|class_entry| builder.class_entry(class_entry)).collect();
    Catalog { class_entries, ..builder.catalog }
}

impl Builder<'_> {
    fn class_entry(&mut self, class_entry: &LiveEntry) -> ClassEntry {
        let plan = match class_entry {
            LiveEntry::Instance(plan) => plan,
            LiveEntry::Class(class) => return ClassEntry::Class(self.class(*class)),
            LiveEntry::Shared(position) => return ClassEntry::Shared(*position),
            LiveEntry::Role(path) => return ClassEntry::Role(path.clone()),
            LiveEntry::NameSpace(path) => return ClassEntry::NameSpace(path.clone()),
        };
        let layout = plan.fields.class();
        let class = self.class(layout.identity());
        let order = layout.linearization();
        let changed =
            order.iter().filter(|base| base.native().is_some() && layout != layout.identity());
        let natives = changed.map(|&base| self.class(base)).collect();
        let field = |attribute: &Attribute| {
            let owner = self.class(attribute.owner.unwrap_or(layout));
            (owner, self.attribute(owner, attribute))
        };
        let slots = plan.fields.slots().iter().flatten();
        let fields = slots.map(|slot| &slot.attribute).map(field).collect();
        ClassEntry::Instance(Instance { class, flags: plan.flags, natives, fields })
    }

    /// Its position, once it and its ancestors are listed.
    fn class(&mut self, class: Class) -> usize {
        let mut pending = vec![class];
        while let Some(&next) = pending.last() {
            let parents = if next.native().is_some() { Vec::new() } else { next.parents() };
            if self.positions.contains_key(&next) {
                pending.pop();
            } else if let Some(&parent) = parents.iter().find(|&p| !self.positions.contains_key(p))
            {
                pending.push(parent);
            } else {
                self.add(next, &parents);
            }
        }
        self.positions[&class]
    }

    fn add(&mut self, class: Class, parents: &[Class]) {
        let position = self.catalog.classes.len();
        self.positions.insert(class, position);
        self.catalog.classes.push(StoredClass {
            name: name_of(self.rt, class),
            parents: parents.iter().map(|parent| self.positions[parent]).collect(),
            attributes: Vec::new(),
        });
        if class.native().is_none() {
            for attribute in class.own_attributes().iter() {
                self.attribute(position, attribute);
            }
        }
    }

    /// Its position in `owner`. A sealed layout can hold one that its owner has since removed.
    fn attribute(&mut self, owner: usize, attribute: &Attribute) -> usize {
        let stored = StoredAttribute {
            name: attribute.name.to_string(),
            ty: attribute.ty,
            declared_type: attribute.declared_type.to_string(),
        };
        let listed = &mut self.catalog.classes[owner].attributes;
        let key = (owner, attribute.name.raw() as usize);
        let position = *self.attributes.entry(key).or_insert(listed.len());
        match listed.get_mut(position) {
            Some(known) => *known = stored,
            None => listed.push(stored),
        }
        position
    }
}
