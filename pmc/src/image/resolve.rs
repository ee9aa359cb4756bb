//! From an image's catalog to the running program's classes.

use super::catalog::{Catalog, ClassEntry, ClassName, Instance, StoredClass, flag, name_of_path};
use super::options::AttributeRule;
use super::slots::{Fields, StoredField};
use super::thaw::Request;
use super::{Fault, ImageResult};
use crate::types::{ImageThawer, NameSpace, Role};
use crate::{AttributeType, Class, Pmc, Ref, Res, Runtime, Throw};
use hashbrown::{HashMap, HashSet};
use std::any::TypeId;
use std::rc::Rc;

/// Ancestors and attributes that a catalog may ask for, whatever its size and for each byte.
/// Without a bound, a chain of classes would take memory in the square of its length.
const FREE_WORK: usize = 1 << 20;
const WORK_PER_BYTE: usize = 64;
const KEPT_CATALOGS: usize = 1024;
const KEPT_CATALOG_BYTES: usize = 4096;

#[derive(Clone)]
pub enum Target {
    Instance(Rc<ThawPlan>),
    /// A class object, a namespace, a role or a shared object.
    Named(Pmc),
}

impl Target {
    pub fn named(&self) -> Option<Pmc> {
        if let Target::Named(object) = *self { Some(object) } else { None }
    }
}

/// How to read the instances of one class entry.
pub struct ThawPlan {
    pub fields: Fields,
    pub treatments: Vec<Treatment>,
    pub flags: u8,
    /// Overrides or converters may have to run.
    pub runs_pir: bool,
    /// The bytes of the image that each instance stands for, at least.
    pub claim: usize,
    /// The names that the image has for the class and its fields.
    class_name: String,
    field_names: Vec<String>,
}

/// What the options say of a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    Keep,
    Drop,
    Convert(usize),
}

impl ThawPlan {
    /// Names the class and the attribute that `fault` is about.
    #[cold]
    pub fn blame(&self, field: usize, fault: Fault) -> Fault {
        let (class, attribute) = (&self.class_name, &self.field_names[field]);
        fault.placed(&format!("attribute '{attribute}' of class '{class}'"))
    }

    /// Adds what to pass, for a stored value that cannot be kept as it is.
    #[cold]
    pub fn advise(&self, field: usize, fault: Fault) -> Fault {
        let names = format!("'{}', '{}'", self.class_name, self.field_names[field]);
        let remedy = match self.fields.slots()[field] {
            Some(_) => format!("convert({names}, CONVERTER)"),
            None => format!("rename_attribute({names}, NEW)"),
        };
        Fault::new(format!("{fault}; use the thaw option {remedy} or drop_attribute({names})"))
    }
}

/// The targets that the catalogs of earlier images had, which spares a small thaw nearly all its work.
#[derive(Default)]
pub struct Catalogs {
    /// The epoch that `known` holds for.
    epoch: u64,
    /// What the last part of a catalog adds, by all its parts.
    known: HashMap<Vec<u8>, Vec<Target>>,
    /// The parts that this image has had so far, each after its length, and all after the version.
    parts: Vec<u8>,
    /// How much of `parts` the resolver has seen. It lags while the targets are known.
    resolved: usize,
}

impl Catalogs {
    pub fn restart(&mut self, rt: &Runtime) {
        if self.epoch != rt.epoch().get() || self.known.len() > KEPT_CATALOGS {
            self.epoch = rt.epoch().get();
            self.known.clear();
        }
        self.parts.clear();
        self.resolved = 1;
    }

    /// Appends the targets of the next part of the catalog.
    pub fn add(
        &mut self,
        part: &[u8],
        resolver: &mut Resolver,
        targets: &mut Vec<Target>,
    ) -> ImageResult<()> {
        if self.parts.is_empty() {
            self.parts.push(resolver.version as u8);
        }
        self.parts.extend((part.len() as u64).to_le_bytes());
        self.parts.extend_from_slice(part);
        let is_kept = self.parts.len() <= KEPT_CATALOG_BYTES
            && resolver.request.options.leaves_classes_alone();
        if is_kept && let Some(known) = self.known.get(&self.parts) {
            targets.extend_from_slice(known);
            return Ok(());
        }
        let mut added = Vec::new();
        while let Some((len, rest)) = self.parts[self.resolved..].split_first_chunk() {
            let part = &rest[..u64::from_le_bytes(*len) as usize];
            self.resolved += len.len() + part.len();
            added = resolver.extend(part)?;
        }
        targets.extend_from_slice(&added);
        if is_kept && resolver.is_reusable() {
            self.known.insert(self.parts.clone(), added);
        }
        Ok(())
    }
}

/// The classes that the program lacked, which get their names once the image proves whole.
#[derive(Default)]
pub struct Made {
    all: HashSet<Class>,
    by_path: HashMap<Vec<String>, Class>,
    /// The same paths, parents first.
    paths: Vec<Vec<String>>,
}

impl Made {
    pub fn register(&self, rt: &Runtime) -> Res<()> {
        for path in &self.paths {
            let make = |parent: Ref<NameSpace>, name: &String| parent.make_child(rt, rt.str(name));
            self.by_path[path].settle_in(rt, path.iter().fold(rt.root_namespace(), make))?;
        }
        Ok(())
    }
}

pub struct Resolver<'a> {
    rt: &'a Runtime,
    request: &'a Request<'a>,
    version: u64,
    catalog: Catalog,
    classes: Vec<Option<Class>>,
    pub made: Made,
    work_left: usize,
}

fn find_namespace(rt: &Runtime, path: &[String]) -> Option<Ref<NameSpace>> {
    path.iter().try_fold(rt.root_namespace(), |parent, name| parent.child(rt.str(name)))
}

fn invalid_class(_: Throw) -> Fault {
    Fault::whole("a class in the image cannot be made: its parents or attributes conflict")
}

fn missing(what: &str, path: &[String]) -> Fault {
    let (full, name) = (path.join(";"), name_of_path(path));
    Fault::whole(format!(
        "this program has no {what} '{full}'; use the thaw option rename_class('{name}', NEW)"
    ))
}

impl<'a> Resolver<'a> {
    pub fn new(rt: &'a Runtime, request: &'a Request<'a>, version: u64) -> Resolver<'a> {
        let (catalog, classes, made) = Default::default();
        Resolver { rt, request, version, catalog, classes, made, work_left: FREE_WORK }
    }

    /// Reads a part of the catalog, and gives the targets of its class entries.
    fn extend(&mut self, part: &[u8]) -> ImageResult<Vec<Target>> {
        // It is out of `self` meanwhile, so that methods can both read it and make classes.
        let mut catalog = std::mem::take(&mut self.catalog);
        let first = catalog.class_entries.len();
        catalog.extend(self.version, part)?;
        self.work_left = self.work_left.saturating_add(WORK_PER_BYTE * part.len());
        for class in &catalog.classes[self.classes.len()..] {
            self.classes.push(self.find(&class.name));
        }
        let entries = catalog.class_entries[first..].iter();
        let targets = entries.map(|class_entry| self.target(&catalog, class_entry)).collect();
        self.catalog = catalog;
        targets
    }

    /// Whether its targets serve another image with the same catalog, while the epoch lasts.
    fn is_reusable(&self) -> bool {
        let lasts =
            |entry: &ClassEntry| matches!(entry, ClassEntry::Instance(_) | ClassEntry::Class(_));
        self.made.all.is_empty() && self.catalog.class_entries.iter().all(lasts)
    }

    /// The path that a stored one has become. It stays in its language.
    fn present_path(&self, path: &[String]) -> Vec<String> {
        let Some(new) = self.request.options.new_name_of(&name_of_path(path)) else {
            return path.into();
        };
        let language = path.first().filter(|_| path.len() > 1).cloned();
        language.into_iter().chain(new.split(';').map(String::from)).collect()
    }

    fn find(&self, name: &ClassName) -> Option<Class> {
        let rt = self.rt;
        match name {
            ClassName::Native(name) => {
                let name = self.request.options.new_name_of(name).unwrap_or(name);
                let is_named = |class: &Class| class.full_name() == name;
                let defined = rt.native_classes.borrow().values().copied().find(is_named);
                defined.or_else(|| rt.define_stored_type(name))
            }
            ClassName::Path(path) => find_namespace(rt, &self.present_path(path))?.class(),
            ClassName::Anonymous => None,
        }
    }

    fn spend(&mut self, work: usize) -> ImageResult<()> {
        let left = self.work_left.checked_sub(work);
        self.work_left =
            left.ok_or_else(|| Fault::whole("the image's classes are nested too deeply"))?;
        Ok(())
    }

    /// Goes by the class that the name leads to in this program, if it leads to one.
    fn require_allowed(&self, stored: &StoredClass, found: Option<Class>) -> ImageResult<()> {
        let options = self.request.options;
        if !options.is_limited() || found.is_some_and(|class| self.made.all.contains(&class)) {
            return Ok(());
        }
        let name = match (&stored.name, found) {
            (_, Some(class)) => class.full_name().to_string(),
            (ClassName::Path(path), _) => name_of_path(&self.present_path(path)),
            (name, _) => name.to_string(),
        };
        if options.allows_class(&name, found.is_some_and(|class| class.native().is_some())) {
            return Ok(());
        }
        let is_code = found.is_some_and(|class| class.native().is_some() && self.rt.is_code(class));
        let remedy =
            if is_code { "allow_sub(NAME)".into() } else { format!("allow_class('{name}')") };
        Err(Fault::whole(format!(
            "the image has the class '{name}', which is not allowed; use the thaw option {remedy}"
        )))
    }

    /// The class at `position`. If the program lacks it, it is made, with whichever of its parents
    /// and its metaclass are lacking too.
    fn class(&mut self, catalog: &Catalog, position: usize) -> ImageResult<Class> {
        let mut pending = vec![position];
        loop {
            let next = pending[pending.len() - 1];
            let stored = &catalog.classes[next];
            self.require_allowed(stored, self.classes[next])?;
            if let Some(class) = self.classes[next] {
                pending.pop();
                if pending.is_empty() {
                    return Ok(class);
                }
                continue;
            }
            self.spend(stored.parents.len())?;
            let mut needed = stored.parents.iter().chain(&stored.metaclass);
            match needed.find(|&&other| self.classes[other].is_none()) {
                Some(&other) => pending.push(other),
                None => self.classes[next] = Some(self.make_once(catalog, stored)?),
            }
        }
    }

    fn make_once(&mut self, catalog: &Catalog, stored: &StoredClass) -> ImageResult<Class> {
        let path = match &stored.name {
            ClassName::Native(name) => {
                return Err(Fault::whole(format!("this program has no native type '{name}'")));
            }
            ClassName::Path(path) if path.is_empty() => {
                return Err(Fault::damaged("a class in it has no name of its own"));
            }
            ClassName::Path(path) => self.present_path(path),
            ClassName::Anonymous => return self.make(catalog, stored),
        };
        if let Some(&class) = self.made.by_path.get(&path) {
            return Ok(class);
        }
        let class = self.make(catalog, stored)?;
        self.made.by_path.insert(path.clone(), class);
        self.made.paths.push(path);
        Ok(class)
    }

    fn make(&mut self, catalog: &Catalog, stored: &StoredClass) -> ImageResult<Class> {
        let rt = self.rt;
        let class = match stored.metaclass {
            None => rt.new_class(),
            Some(position) => {
                let metaclass = self.class(catalog, position)?.current(rt);
                self.spend(metaclass.layout().slots.len() + metaclass.linearization().len())?;
                let made = metaclass.layout().is_metaclass.then(|| metaclass.allocate(rt));
                let name = &catalog.classes[position].name;
                let is_none = || Fault::whole(format!("class '{name}' is no longer a metaclass"));
                made.and_then(Pmc::as_class).ok_or_else(is_none)?
            }
        };
        for &parent in &stored.parents {
            let parent = self.class(catalog, parent)?;
            self.spend(parent.linearization().len() * stored.parents.len().pow(2))?;
            class.add_parent(rt, parent).map_err(invalid_class)?;
        }
        self.spend(stored.attributes.len().pow(2) / 1024)?;
        let (names, mut added) = ([stored.name.to_string()], HashSet::new());
        for attribute in &stored.attributes {
            let rule = self.request.options.rule_for(&names, &attribute.name);
            let name = rule.new_name.unwrap_or_else(|| attribute.name.clone());
            let type_name = match (attribute.ty, attribute.declared_type.as_str()) {
                _ if rule.converter.is_some() => crate::Str::NULL,
                (AttributeType::Pmc, "") => crate::Str::NULL,
                (AttributeType::Pmc, declared) => rt.str(declared),
                (ty, _) => rt.str(ty.name()),
            };
            // A name is listed twice if a sealed subclass has it with its former type.
            if !rule.is_dropped && added.insert(name.clone()) {
                class.add_attribute(rt, rt.str(&name), type_name).map_err(invalid_class)?;
            }
        }
        self.made.all.insert(class);
        Ok(class)
    }

    fn target(&mut self, catalog: &Catalog, class_entry: &ClassEntry) -> ImageResult<Target> {
        let (what, path) = match class_entry {
            ClassEntry::Instance(instance) => {
                return Ok(Target::Instance(Rc::new(self.plan(catalog, instance)?)));
            }
            ClassEntry::Class(class) => {
                return Ok(Target::Named(self.class(catalog, *class)?.pmc()));
            }
            ClassEntry::Shared(position) => {
                let lacking =
                    || Fault::whole("the image is part of a bytecode file, and needs its subs");
                return self
                    .request
                    .shared
                    .get(*position)
                    .map(|&it| Target::Named(it))
                    .ok_or_else(lacking);
            }
            ClassEntry::Role(path) => ("role", path),
            ClassEntry::NameSpace(path) => ("namespace", path),
        };
        if self.request.options.is_limited() {
            let name = name_of_path(path);
            return Err(Fault::whole(format!(
                "the image has the {what} '{name}', which is not allowed"
            )));
        }
        let namespace = find_namespace(self.rt, &self.present_path(path));
        let found = match class_entry {
            ClassEntry::Role(_) => {
                namespace.map(|it| it.class_object()).filter(|it| it.is::<Role>())
            }
            _ => namespace.map(Ref::pmc),
        };
        found.map(Target::Named).ok_or_else(|| missing(what, path))
    }

    /// The class that gives the instances of a class entry their layout.
    fn layout_class(&mut self, catalog: &Catalog, instance: &Instance) -> ImageResult<Class> {
        let mut class = self.class(catalog, instance.class)?;
        let order = class.linearization();
        self.spend(order.iter().map(|base| 1 + base.own_attributes().len()).sum())?;
        if !instance.natives.is_empty() {
            let natives = instance.natives.iter().map(|&native| match self.classes[native] {
                Some(base) if order.contains(&base) => Ok(base),
                _ => self.class(catalog, native),
            });
            let natives = natives.collect::<ImageResult<Vec<_>>>()?;
            if class.native().is_some() || natives.iter().any(|base| base.native().is_none()) {
                return Err(Fault::damaged("an object in it has impossible native types"));
            }
            class = class.with_native_bases(self.rt, &natives);
        }
        Ok(class.current(self.rt))
    }

    fn plan(&mut self, catalog: &Catalog, instance: &Instance) -> ImageResult<ThawPlan> {
        let class = self.layout_class(catalog, instance)?;
        let class_name = catalog.classes[instance.class].name.to_string();
        let by_name = [TypeId::of::<NameSpace>(), TypeId::of::<Role>()];
        if class.layout().is_metaclass
            || by_name.iter().any(|&id| class.layout().native_index(id).is_some())
            || self.rt.is_code(class) != (instance.flags & flag::CODE != 0)
        {
            let fault = format!("class '{class_name}' is no longer the kind that was frozen");
            return Err(Fault::whole(fault));
        }
        let rule = |&field: &(usize, usize)| {
            let classes = [class_name.clone(), catalog.classes[field.0].name.to_string()];
            self.request.options.rule_for(&classes, &catalog.attribute(field).name)
        };
        let rules = Vec::from_iter(instance.fields.iter().map(rule));
        let treatments = Vec::from_iter(rules.iter().map(|rule| match rule {
            AttributeRule { is_dropped: true, .. } => Treatment::Drop,
            AttributeRule { converter: Some(converter), .. } => Treatment::Convert(*converter),
            _ => Treatment::Keep,
        }));
        let stored = || instance.fields.iter().map(|&field| catalog.attribute(field));
        let names = stored().zip(&rules).map(|(attribute, rule)| {
            (!rule.is_dropped).then(|| rule.new_name.as_ref().unwrap_or(&attribute.name))
        });
        let places = self.places(class, instance, &Vec::from_iter(names));
        let fields = stored().zip(places).zip(&treatments).map(|((attribute, position), &how)| {
            StoredField { ty: attribute.ty, position, is_direct: how == Treatment::Keep }
        });
        // A class that is made takes its namespace's overrides when it gets its name.
        let was_made = self.made.all.contains(&class.identity());
        Ok(ThawPlan {
            fields: Fields::new(class, &Vec::from_iter(fields)),
            flags: instance.flags,
            runs_pir: was_made
                || ImageThawer::is_for(class)
                || treatments.iter().any(|how| matches!(how, Treatment::Convert(_))),
            claim: instance.fields.len().max(if was_made {
                class.layout().slots.len() / 4
            } else {
                0
            }),
            field_names: stored().map(|attribute| attribute.name.clone()).collect(),
            class_name,
            treatments,
        })
    }

    /// For each stored attribute that has one of `names`, the slot of that name: its own class's,
    /// or else the only one left over, since an attribute may move to a parent or a child.
    fn places(
        &self,
        class: Class,
        instance: &Instance,
        names: &[Option<&String>],
    ) -> Vec<Option<usize>> {
        let slots = &class.layout().slots;
        let mut free = HashMap::<String, Vec<usize>>::new();
        for (position, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_frozen()) {
            free.entry(slot.attribute.name.to_string()).or_default().push(position);
        }
        let mut places = vec![None; instance.fields.len()];
        for ((place, &(owner, _)), name) in places.iter_mut().zip(&instance.fields).zip(names) {
            if let Some(free) = name.and_then(|name| free.get_mut(name)) {
                let own = |&at: &usize| slots[at].attribute.owner == self.classes[owner];
                *place = free.iter().position(own).map(|found| free.remove(found));
            }
        }
        for (place, name) in places.iter_mut().zip(names).filter(|(place, _)| place.is_none()) {
            let free = name.and_then(|name| free.get_mut(name));
            *place = free.filter(|free| free.len() == 1).and_then(Vec::pop);
        }
        places
    }
}
