//! From the running program's classes to an image's catalog.

use super::catalog::{
    Catalog, ClassEntry, ClassName, Instance, StoredAttribute, StoredClass, Written, flag,
};
use super::format::{VERSION, Writer, tag};
use super::slots::Fields;
use super::{Fault, ImageResult};
use crate::types::{NameSpace, Role};
use crate::{Attribute, AttributeType, Class, Entry, Pmc, Runtime};
use hashbrown::{HashMap, HashSet};
use std::rc::Rc;

const KEPT_ADDITIONS: usize = 1024;
/// Only this many of an image's class entries are looked for among those of earlier images.
const KEPT_ENTRIES: usize = 32;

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
    Instance(Rc<FreezePlan>),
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
    fn for_objects_like(rt: &Runtime, object: Pmc, class: Class) -> FreezePlan {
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
    let (mut pending, mut seen) = (vec![class], HashSet::new());
    while let Some(next) = pending.pop() {
        for &base in next.linearization().iter() {
            if !matches!(name_of(rt, base), ClassName::Anonymous) || !seen.insert(base) {
                continue;
            }
            if !base.own_methods().is_empty() || !base.own_overrides().is_empty() {
                return Err(Fault::new("a class that has methods needs a name to be found by"));
            }
            pending.extend(metaclass_of(rt, base));
        }
    }
    Ok(())
}

/// The class of a class, unless that is Class.
fn metaclass_of(rt: &Runtime, class: Class) -> Option<Class> {
    class.pmc().class().map(Class::identity).filter(|&metaclass| metaclass != *rt.core().class)
}

/// The names that lead from the root namespace to this one, if any do.
pub fn path_of(rt: &Runtime, namespace: Pmc) -> Option<Vec<String>> {
    let mut path = Vec::new();
    let mut seen = HashSet::new();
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

/// Writes an image's catalog, one class entry at a time. Small images mostly have the same classes
/// as earlier ones, so it remembers what it wrote for those.
#[derive(Default)]
pub struct Describer {
    entries: Vec<LiveEntry>,
    /// The class word of each entry. Zero stands for an object that is named.
    words: Vec<usize>,
    /// It lags behind `entries` while their bytes are known.
    builder: Option<Builder>,
    /// The epoch that `plans` and `additions` hold for.
    epoch: u64,
    plans: HashMap<usize, Rc<FreezePlan>>,
    /// What the last of a series of words adds to the catalog.
    additions: HashMap<Vec<usize>, Vec<u8>>,
    /// Whether the classes have changed during this freeze.
    is_unsettled: bool,
}

impl Describer {
    pub fn restart(&mut self, rt: &Runtime) {
        self.entries.clear();
        self.words.clear();
        self.builder = None;
        self.check_epoch(rt);
        self.is_unsettled = false;
    }

    /// An override may have freed a class that an earlier freeze saw, and made one at its address.
    fn check_epoch(&mut self, rt: &Runtime) {
        if self.epoch != rt.epoch().get() || self.additions.len() > KEPT_ADDITIONS {
            (self.epoch, self.is_unsettled) = (rt.epoch().get(), true);
            self.plans.clear();
            self.additions.clear();
        }
    }

    #[inline(always)]
    pub fn entry(&self, class_entry: usize) -> &LiveEntry {
        &self.entries[class_entry]
    }

    pub fn plan_for(&mut self, rt: &Runtime, object: Pmc, class: Class) -> Rc<FreezePlan> {
        self.check_epoch(rt);
        let plan = || Rc::new(FreezePlan::for_objects_like(rt, object, class));
        self.plans.entry(object.visible_class_word()).or_insert_with(plan).clone()
    }

    /// Call before PIR runs. What has been written cannot be worked out again once classes change.
    pub fn settle(&mut self, rt: &Runtime) -> &mut Builder {
        let builder = self.builder.get_or_insert_default();
        for entry in &self.entries[builder.catalog.class_entries.len()..] {
            builder.addition(rt, entry);
        }
        builder
    }

    /// Writes a new class entry, and gives its number.
    pub fn add(&mut self, rt: &Runtime, entry: LiveEntry, word: usize, out: &mut Writer) -> usize {
        let mut write = |bytes: &[u8]| {
            out.byte(tag::CATALOG);
            out.count(bytes.len());
            out.bytes(bytes);
        };
        self.words.push(word);
        let is_kept =
            !self.is_unsettled && self.words.len() <= KEPT_ENTRIES && !self.words.contains(&0);
        if is_kept && let Some(bytes) = self.additions.get(&self.words) {
            write(bytes);
        } else {
            let bytes = self.settle(rt).addition(rt, &entry);
            write(&bytes);
            if is_kept {
                self.additions.insert(self.words.clone(), bytes);
            }
        }
        self.entries.push(entry);
        self.entries.len() - 1
    }
}

#[derive(Default)]
pub struct Builder {
    catalog: Catalog,
    written: Written,
    positions: HashMap<Class, usize>,
    /// By the owner's position, the address of the name, and the type.
    attributes: HashMap<(usize, usize, u8), usize>,
}

impl Builder {
    /// Adds a class entry, and gives the bytes of all that this has added.
    fn addition(&mut self, rt: &Runtime, entry: &LiveEntry) -> Vec<u8> {
        let entry = self.class_entry(rt, entry);
        self.catalog.class_entries.push(entry);
        let bytes = self.catalog.to_bytes(VERSION, &self.written);
        let (classes, class_entries) =
            (self.catalog.classes.len(), self.catalog.class_entries.len());
        self.written = Written { classes, class_entries, late_attributes: Vec::new() };
        bytes
    }

    fn class_entry(&mut self, rt: &Runtime, class_entry: &LiveEntry) -> ClassEntry {
        let plan = match class_entry {
            LiveEntry::Instance(plan) => plan,
            LiveEntry::Class(class) => return ClassEntry::Class(self.class(rt, *class)),
            LiveEntry::Shared(position) => return ClassEntry::Shared(*position),
            LiveEntry::Role(path) => return ClassEntry::Role(path.clone()),
            LiveEntry::NameSpace(path) => return ClassEntry::NameSpace(path.clone()),
        };
        let layout = plan.fields.class();
        let class = self.class(rt, layout.identity());
        let order = layout.linearization();
        let changed =
            order.iter().filter(|base| base.native().is_some() && layout != layout.identity());
        let natives = changed.map(|&base| self.class(rt, base)).collect();
        let field = |attribute: &Attribute| {
            let owner = self.class(rt, attribute.owner.unwrap_or(layout));
            (owner, self.attribute(owner, attribute))
        };
        let slots = plan.fields.slots().iter().flatten();
        let fields = slots.map(|slot| &slot.attribute).map(field).collect();
        ClassEntry::Instance(Instance { class, flags: plan.flags, natives, fields })
    }

    /// Its position, once it, its ancestors and its metaclass are listed.
    fn class(&mut self, rt: &Runtime, class: Class) -> usize {
        let mut pending = vec![class];
        while let Some(&next) = pending.last() {
            if self.positions.contains_key(&next) {
                pending.pop();
                continue;
            }
            let parents = if next.native().is_some() { Vec::new() } else { next.parents() };
            // A late parent can make a metaclass descend from its own instance.
            let is_free =
                |meta: &Class| !meta.linearization().iter().any(|it| pending.contains(it));
            let metaclass = metaclass_of(rt, next).filter(is_free);
            match parents.iter().chain(&metaclass).find(|&it| !self.positions.contains_key(it)) {
                Some(&needed) => pending.push(needed),
                None => self.add(rt, next, &parents, metaclass),
            }
        }
        self.positions[&class]
    }

    fn add(&mut self, rt: &Runtime, class: Class, parents: &[Class], metaclass: Option<Class>) {
        let position = self.catalog.classes.len();
        self.positions.insert(class, position);
        self.catalog.classes.push(StoredClass {
            name: name_of(rt, class),
            parents: parents.iter().map(|parent| self.positions[parent]).collect(),
            metaclass: metaclass.map(|metaclass| self.positions[&metaclass]),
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
        let listed = &mut self.catalog.classes[owner].attributes;
        let ty: AttributeType = attribute.ty;
        *self.attributes.entry((owner, attribute.name.raw() as usize, ty as u8)).or_insert_with(
            || {
                if owner < self.written.classes {
                    self.written.late_attributes.push((owner, listed.len()));
                }
                let declared_type = attribute.declared_type.to_string();
                listed.push(StoredAttribute {
                    name: attribute.name.to_string(),
                    ty,
                    declared_type,
                });
                listed.len() - 1
            },
        )
    }
}
