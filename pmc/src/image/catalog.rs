//! An image's catalog: its classes, and the class entries of its objects.
//!
//! Version 1 has all of it at the front. Version 2 adds to it ahead of each object that needs more.

use super::format::{Reader, Writer, lookup};
use super::{Fault, ImageResult};
use crate::AttributeType;

/// Each type at its number.
const TYPES: [AttributeType; 5] = {
    use AttributeType::{Float, Int, Pmc, Pointer, String};
    [Pmc, Int, Float, String, Pointer]
};

#[derive(Default)]
pub struct Catalog {
    /// A parent comes before its children.
    pub classes: Vec<StoredClass>,
    pub class_entries: Vec<ClassEntry>,
}

/// How much of a catalog has been written.
#[derive(Default)]
pub(super) struct Written {
    pub classes: usize,
    pub class_entries: usize,
    /// The attributes that those classes have gained since, each as its class and its position.
    pub late_attributes: Vec<(usize, usize)>,
}

pub enum ClassName {
    Native(String),
    /// The namespaces from the root down: the language's first, the class's own last.
    Path(Vec<String>),
    Anonymous,
}

pub struct StoredClass {
    pub name: ClassName,
    /// None for a native type.
    pub parents: Vec<usize>,
    /// The class of the class, unless that is Class. It comes earlier, as a parent does.
    pub metaclass: Option<usize>,
    pub attributes: Vec<StoredAttribute>,
}

pub struct StoredAttribute {
    pub name: String,
    pub ty: AttributeType,
    /// The type that `add_attribute` was given, or nothing.
    pub declared_type: String,
}

/// What a new object's tag stands for.
pub enum ClassEntry {
    Instance(Instance),
    /// The class object itself.
    Class(usize),
    NameSpace(Vec<String>),
    /// The role of the namespace at this path.
    Role(Vec<String>),
    /// An object that whoever thaws the image supplies, by its position among those.
    Shared(usize),
}

pub struct Instance {
    pub class: usize,
    pub flags: u8,
    /// Its native types if they are no longer its class's, as after an overflow. Otherwise none.
    pub natives: Vec<usize>,
    /// The class that declares each stored attribute, and its position there.
    pub fields: Vec<(usize, usize)>,
}

/// The flags of an [`Instance`]. Each but the first adds a part to the body, in this order.
pub mod flag {
    pub const READ_ONLY: u8 = 1;
    pub const CODE: u8 = 2;
    pub const PROPERTIES: u8 = 4;
    pub const PUSHED: u8 = 8;
    pub(super) const ALL: u8 = 15;
}

impl std::fmt::Display for ClassName {
    /// As `typeof` gives it.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            ClassName::Native(name) => f.write_str(name),
            ClassName::Path(path) => f.write_str(&name_of_path(path)),
            ClassName::Anonymous => f.write_str("(anonymous)"),
        }
    }
}

/// A path as `typeof` gives it, without its language.
pub(super) fn name_of_path(path: &[String]) -> String {
    path[usize::from(path.len() > 1)..].join(";")
}

impl Writer<'_> {
    fn attribute(&mut self, attribute: &StoredAttribute) {
        self.name(&attribute.name);
        self.byte(TYPES.iter().take_while(|&&ty| ty != attribute.ty).count() as u8);
        self.name(&attribute.declared_type);
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.count(items.len());
        items.iter().for_each(|item| write(self, item));
    }

    fn path(&mut self, kind: u8, path: &[String]) {
        self.byte(kind);
        self.list(path, |out, name| out.name(name));
    }
}

fn unknown() -> Fault {
    Fault::damaged("its catalog has an entry of an unknown kind")
}

/// A position in `table`.
fn position<T>(from: &mut Reader, table: &[T]) -> ImageResult<usize> {
    let position = from.index()?;
    lookup(table, position).map(|_| position)
}

impl Catalog {
    /// The attribute that one of an [`Instance`]'s fields holds.
    pub fn attribute(&self, (class, position): (usize, usize)) -> &StoredAttribute {
        &self.classes[class].attributes[position]
    }

    /// What it has that is not `written` yet.
    pub(super) fn to_bytes(&self, version: u64, written: &Written) -> Vec<u8> {
        let mut out = Writer::default();
        out.list(&self.classes[written.classes..], |out, class| {
            match &class.name {
                ClassName::Native(name) => {
                    out.byte(0);
                    out.name(name);
                }
                ClassName::Path(path) => out.path(1, path),
                ClassName::Anonymous => out.byte(2),
            }
            out.list(&class.parents, |out, &parent| out.count(parent));
            out.list(&class.attributes, Writer::attribute);
            if version > 1 {
                out.count(class.metaclass.map_or(0, |metaclass| metaclass + 1));
            }
        });
        if version > 1 {
            out.list(&written.late_attributes, |out, &field| {
                out.count(field.0);
                out.attribute(self.attribute(field));
            });
        }
        out.list(
            &self.class_entries[written.class_entries..],
            |out, class_entry| match class_entry {
                ClassEntry::Instance(instance) => {
                    out.byte(0);
                    out.count(instance.class);
                    out.byte(instance.flags);
                    out.list(&instance.natives, |out, &native| out.count(native));
                    out.list(&instance.fields, |out, &(class, position)| {
                        out.count(class);
                        out.count(position);
                    });
                }
                ClassEntry::Class(class) => {
                    out.byte(1);
                    out.count(*class);
                }
                ClassEntry::NameSpace(path) => out.path(2, path),
                ClassEntry::Role(path) => out.path(3, path),
                ClassEntry::Shared(position) => {
                    out.byte(4);
                    out.count(*position);
                }
            },
        );
        out.written().into()
    }

    /// Adds what `bytes` have. Every position in that is in bounds.
    pub(super) fn extend(&mut self, version: u64, bytes: &[u8]) -> ImageResult<()> {
        let (from, classes) = (&mut Reader::over(bytes), &mut self.classes);
        for _ in 0..from.index()? {
            let name = match from.byte()? {
                0 => ClassName::Native(from.name()?),
                1 => ClassName::Path(from.list(Reader::name)?),
                2 => ClassName::Anonymous,
                _ => return Err(unknown()),
            };
            let parents = from.list(|from| position(from, classes))?;
            let attributes = from.list(read_attribute)?;
            let metaclass = if version > 1 { from.index()?.checked_sub(1) } else { None };
            metaclass.map(|metaclass| lookup(classes, metaclass)).transpose()?;
            classes.push(StoredClass { name, parents, metaclass, attributes });
        }
        for _ in 0..if version > 1 { from.index()? } else { 0 } {
            let class = position(from, classes)?;
            classes[class].attributes.push(read_attribute(from)?);
        }
        let class_entries = from.list(|from| match from.byte()? {
            0 => read_instance(from, classes).map(ClassEntry::Instance),
            1 => position(from, classes).map(ClassEntry::Class),
            2 => from.list(Reader::name).map(ClassEntry::NameSpace),
            3 => from.list(Reader::name).map(ClassEntry::Role),
            4 => from.index().map(ClassEntry::Shared),
            _ => Err(unknown()),
        })?;
        self.class_entries.extend(class_entries);
        if from.is_used_up() { Ok(()) } else { Err(unknown()) }
    }
}

fn read_attribute(from: &mut Reader) -> ImageResult<StoredAttribute> {
    let name = from.name()?;
    let ty = *TYPES.get(usize::from(from.byte()?)).ok_or_else(unknown)?;
    Ok(StoredAttribute { name, ty, declared_type: from.name()? })
}

fn read_instance(from: &mut Reader, classes: &[StoredClass]) -> ImageResult<Instance> {
    let (class, flags) = (position(from, classes)?, from.byte()?);
    if flags & !flag::ALL != 0 {
        return Err(unknown());
    }
    let natives = from.list(|from| position(from, classes))?;
    let fields = from.list(|from| {
        let owner = position(from, classes)?;
        Ok((owner, position(from, &classes[owner].attributes)?))
    })?;
    Ok(Instance { class, flags, natives, fields })
}
