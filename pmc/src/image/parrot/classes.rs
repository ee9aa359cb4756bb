//! The catalog for one of Parrot's images.
//!
//! Parrot freezes a class as an object like any other. An instance has one array with the
//! attributes of each class in its method resolution order. A core type among those classes is a
//! PMCProxy, whose first attribute holds an object of that type: the instance's native part.

use super::bodies::attributes_of;
use super::{Translator, misplaced};
use crate::AttributeType;
use crate::class::c3_merge;
use crate::image::catalog::{ClassEntry, ClassName, Instance, StoredAttribute, StoredClass, flag};
use crate::image::{Fault, ImageResult};
use hashbrown::{HashMap, HashSet};
use parrot_image::{Body, Class, Datum, Object, ObjectId, Reference, TextId, Type};
use std::rc::Rc;

/// What an `index` of an instance's array holds. `class` is a position in the catalog.
#[derive(Clone, Copy)]
pub enum Place {
    Attribute { index: usize, class: usize, attribute: usize },
    Native { index: usize, class: usize },
}

/// What is known of a class object of the image.
struct Known {
    /// In the catalog.
    position: usize,
    order: Vec<ObjectId>,
    /// The places of its instances, and how many elements their arrays have.
    layout: Option<(Rc<[Place]>, usize)>,
}

#[derive(Default)]
pub struct Classes {
    known: HashMap<ObjectId, Known>,
    /// Positions in the catalog.
    natives: HashMap<&'static str, usize>,
    /// The class entries for a native type and flags.
    native_entries: HashMap<(&'static str, u8), usize>,
    /// The same, by Parrot's number for the type.
    type_entries: HashMap<(Type, u8), usize>,
    /// The class entries for a class, the types of the native parts, and flags.
    instance_entries: HashMap<(Reference, Vec<Type>, u8), usize>,
}

fn native_name(ty: Type) -> ImageResult<&'static str> {
    match ty.name() {
        Some(name @ ("NameSpace" | "Role")) => {
            Err(Fault::new(format!("Parrot froze a {name} without the name to find it by")))
        }
        name => name.ok_or_else(|| parrot_image::Error::UnknownType(ty).into()),
    }
}

fn code_flag(ty: Type) -> u8 {
    if matches!(ty, Type::SUB | Type::COROUTINE) { flag::CODE } else { 0 }
}

impl<'g> Translator<'g> {
    /// The class entry of anything but a class.
    pub(super) fn entry_for(&mut self, object: &Object) -> ImageResult<usize> {
        let flags = if object.properties.is_some() { flag::PROPERTIES } else { 0 };
        if let Body::Instance { class, attributes } = object.body {
            return self.instance_entry(class, attributes, flags);
        }
        if let Some(&entry) = self.classes.type_entries.get(&(object.ty, flags)) {
            return Ok(entry);
        }
        let entry = self.native_entry(native_name(object.ty)?, flags | code_flag(object.ty))?;
        self.classes.type_entries.insert((object.ty, flags), entry);
        Ok(entry)
    }

    pub(super) fn native_entry(&mut self, name: &'static str, flags: u8) -> ImageResult<usize> {
        if let Some(&entry) = self.classes.native_entries.get(&(name, flags)) {
            return Ok(entry);
        }
        let class = self.native_class(name);
        let fields = self.fields_of(class).collect();
        let instance = Instance { class, flags, natives: Vec::new(), fields };
        let entry = self.add_entry(ClassEntry::Instance(instance));
        self.classes.native_entries.insert((name, flags), entry);
        Ok(entry)
    }

    fn native_class(&mut self, name: &'static str) -> usize {
        *self.classes.natives.entry(name).or_insert_with(|| {
            let attributes =
                attributes_of(name).iter().map(|&(name, ty)| attribute(name.into(), ty));
            self.catalog.classes.push(StoredClass {
                name: ClassName::Native(name.into()),
                parents: Vec::new(),
                metaclass: None,
                attributes: attributes.collect(),
            });
            self.catalog.classes.len() - 1
        })
    }

    fn fields_of(&self, class: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        (0..self.catalog.classes[class].attributes.len()).map(move |position| (class, position))
    }

    fn instance_entry(
        &mut self,
        class: Reference,
        array: Reference,
        flags: u8,
    ) -> ImageResult<usize> {
        let (places, values) = self.places_and_values(class, array)?;
        self.spend(places.len())?;
        let mut types = Vec::new();
        for place in places.iter() {
            if let &Place::Native { index, .. } = place {
                types.push(self.proxy(values[index])?.ty);
            }
        }
        let key = (class, types, flags);
        if let Some(&entry) = self.classes.instance_entries.get(&key) {
            return Ok(entry);
        }
        let class = self.class(class.ok_or_else(|| misplaced("an object"))?)?;
        let mut instance = Instance { class, flags, natives: Vec::new(), fields: Vec::new() };
        let (mut types, mut has_morphed) = (key.1.iter(), false);
        for &place in places.iter() {
            match place {
                Place::Attribute { class, attribute, .. } => {
                    instance.fields.push((class, attribute))
                }
                Place::Native { class: declared, .. } => {
                    let ty = *types.next().expect("there is a type for each native part");
                    let native = self.native_class(native_name(ty)?);
                    has_morphed |= native != declared;
                    instance.flags |= code_flag(ty);
                    instance.natives.push(native);
                    instance.fields.extend(self.fields_of(native));
                }
            }
        }
        if !has_morphed {
            instance.natives.clear();
        }
        let entry = self.add_entry(ClassEntry::Instance(instance));
        self.classes.instance_entries.insert(key, entry);
        Ok(entry)
    }

    pub(super) fn proxy(&self, value: Reference) -> ImageResult<&'g Object> {
        value.map(|id| &self.graph[id]).ok_or_else(|| misplaced("an object"))
    }

    /// The places of an instance, and its array, which is long enough for them.
    pub(super) fn places_and_values(
        &mut self,
        class: Reference,
        array: Reference,
    ) -> ImageResult<(Rc<[Place]>, &'g [Reference])> {
        let (places, length) = self.layout(class.ok_or_else(|| misplaced("an object"))?)?;
        let values = self.graph.array(array).filter(|values| values.len() == length);
        Ok((places, values.ok_or_else(|| misplaced("an object"))?))
    }

    fn layout(&mut self, class: ObjectId) -> ImageResult<(Rc<[Place]>, usize)> {
        if let Some(Known { layout: Some(layout), .. }) = self.classes.known.get(&class) {
            return Ok(layout.clone());
        }
        self.class(class)?;
        let order = self.classes.known[&class].order.clone();
        let (mut places, mut index, mut inherited) = (Vec::new(), 0, HashSet::new());
        for &base in &order {
            let (count, known) = (self.attribute_entries(base)?.len(), &self.classes.known[&base]);
            let class = known.position;
            if self.graph[base].ty != Type::PMC_PROXY {
                let place =
                    |attribute| Place::Attribute { index: index + attribute, class, attribute };
                places.extend((0..count).map(place));
            } else if count > 0 && !inherited.contains(&base) {
                // The parents of a core type have objects too, which nothing uses.
                inherited.extend(known.order.iter().copied());
                places.push(Place::Native { index, class });
            }
            index += count;
            self.spend(count + known.order.len())?;
        }
        let layout = (Rc::from(places), index);
        self.classes.known.entry(class).and_modify(|known| known.layout = Some(layout.clone()));
        Ok(layout)
    }

    fn class_body(&self, id: ObjectId) -> ImageResult<&'g Class> {
        if let Body::Class(class) = &self.graph[id].body {
            Ok(class)
        } else {
            Err(misplaced("a class"))
        }
    }

    fn attribute_entries(&self, class: ObjectId) -> ImageResult<&'g [(Datum, Datum)]> {
        let hash = self.graph.hash(self.class_body(class)?.attributes);
        hash.map(|hash| &hash.entries[..]).ok_or_else(|| misplaced("a class"))
    }

    /// Its position in the catalog, once it and its ancestors are listed.
    pub(super) fn class(&mut self, class: ObjectId) -> ImageResult<usize> {
        let mut pending = vec![class];
        while let Some(&next) = pending.last().filter(|_| !self.classes.known.contains_key(&class))
        {
            let parents = self.graph.array(self.class_body(next)?.parents);
            let parents: Option<Vec<_>> = parents.and_then(|all| all.iter().copied().collect());
            let parents = parents.ok_or_else(|| misplaced("a class"))?;
            self.spend(parents.len())?;
            match parents.iter().find(|&parent| !self.classes.known.contains_key(parent)) {
                Some(_) if pending.len() > self.graph.objects.len() => {
                    return Err(Fault::damaged("a class in it is its own ancestor"));
                }
                Some(&parent) => pending.push(parent),
                None => {
                    self.add_class(next, &parents)?;
                    pending.pop();
                }
            }
        }
        Ok(self.classes.known[&class].position)
    }

    fn add_class(&mut self, id: ObjectId, parents: &[ObjectId]) -> ImageResult<()> {
        let ancestors: usize = parents.iter().map(|it| self.classes.known[it].order.len()).sum();
        self.spend(ancestors.saturating_mul(parents.len()))?;
        let orders = parents.iter().map(|parent| &self.classes.known[parent].order[..]);
        let order = c3_merge(id, orders.collect(), parents).ok_or_else(|| misplaced("a class"))?;
        let class = self.class_body(id)?;
        let name = self.string(class.name)?;
        let position = if self.graph[id].ty == Type::PMC_PROXY {
            let known = Type::named(&name).and_then(Type::name);
            let missing = || Fault::new(format!("this program has no native type '{name}'"));
            self.native_class(known.ok_or_else(missing)?)
        } else {
            let mut attributes = Vec::new();
            for &(name, _) in self.attribute_entries(id)? {
                let Datum::String(name) = name else { return Err(misplaced("a class")) };
                attributes.push(attribute(self.string(name)?, AttributeType::Pmc));
            }
            let name = class_name(name, &self.string(class.full_name)?);
            let parents =
                parents.iter().map(|parent| self.classes.known[parent].position).collect();
            self.catalog.classes.push(StoredClass { name, parents, metaclass: None, attributes });
            self.catalog.classes.len() - 1
        };
        self.classes.known.insert(id, Known { position, order, layout: None });
        Ok(())
    }

    fn string(&mut self, text: Option<TextId>) -> ImageResult<String> {
        let text = text.map(|id| self.graph[id].to_string()).unwrap_or_default();
        self.spend(1 + text.len())?;
        Ok(text)
    }
}

/// Parrot's attributes all hold PMCs, whatever type they declare.
fn attribute(name: String, ty: AttributeType) -> StoredAttribute {
    StoredAttribute { name, ty, declared_type: String::new() }
}

/// A class's own name may have a `;` in it, which in its full name looks like a separator.
fn class_name(name: String, full_name: &str) -> ClassName {
    if name.is_empty() {
        return ClassName::Anonymous;
    }
    let path = match full_name.strip_suffix(&name).and_then(|outer| outer.strip_suffix(';')) {
        Some(outer) => outer.split(';').map(String::from).chain([name]).collect(),
        None => full_name.split(';').map(String::from).collect(),
    };
    ClassName::Path(path)
}
