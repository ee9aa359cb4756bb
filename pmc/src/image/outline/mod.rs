//! An image as plain data, read without its program or a runtime.

mod parse;

use super::catalog::{Catalog, ClassEntry, Instance, flag};
use super::{Fault, ImageResult, parrot};
use crate::{AttributeType, Encoding};
use std::fmt;
use std::io::Read;

/// A path in a message keeps this many steps at each end.
const SHOWN_STEPS: usize = 12;

pub struct Outline {
    /// The version of the format. If there is none, Parrot wrote the image, and the catalog is the
    /// one that Corella would have written.
    pub version: Option<u64>,
    pub catalog: Catalog,
    pub root: Datum,
    /// In the order of their numbers, which start with the root.
    pub objects: Vec<Object>,
    pub strings: Vec<StoredString>,
    /// The sizes of the whole image and of its catalog.
    pub bytes: usize,
    pub catalog_bytes: usize,
}

#[derive(Clone)]
pub struct StoredString {
    /// A byte of a binary string stands as the character of its value.
    pub text: String,
    pub encoding: Encoding,
}

#[derive(Clone)]
pub enum Datum {
    Null,
    Int(i64),
    Float(f64),
    /// A position in [`Outline::strings`].
    String(usize),
    /// A position in [`Outline::objects`].
    Object(usize),
    List(Box<[Datum]>),
    Map(Box<[(Datum, Datum)]>),
    Bytes(Box<[u8]>),
}

pub struct Object {
    pub content: Content,
    /// What its tag and its body take, without the objects that they introduce.
    pub bytes: usize,
    /// How many references lead to it.
    pub references: usize,
}

impl Object {
    /// Its value, if it is an Integer, a Float or a String that is not shared.
    pub fn lone_scalar(&self) -> Option<&Datum> {
        match &self.content {
            Content::Scalar(_, value) if self.references == 1 => Some(value),
            _ => None,
        }
    }
}

pub enum Content {
    /// An Integer, a Float or a String, and its value.
    Scalar(&'static str, Datum),
    /// A position in the catalog's class entries, and a value for each of [`Outline::labels`].
    Cataloged(usize, Box<[Datum]>),
}

impl Outline {
    /// Reads an image, ours or Parrot 8.2's.
    pub fn read(image: &[u8]) -> ImageResult<Outline> {
        if !parrot::is_parrot_file(image) {
            return Outline::read_own(image);
        }
        let translation = parrot::translate(image)?;
        let mut outline = Outline::read_own(&translation.image)?;
        let mut catalog_bytes = image.len();
        for (object, size) in outline.objects.iter_mut().zip(translation.sizes) {
            object.bytes = size as usize;
            catalog_bytes = catalog_bytes.saturating_sub(object.bytes);
        }
        Ok(Outline { version: None, bytes: image.len(), catalog_bytes, ..outline })
    }

    fn read_own(mut image: &[u8]) -> ImageResult<Outline> {
        let outline = Outline::read_from(&mut image)?;
        if image.is_empty() { Ok(outline) } else { Err(Fault::excess(Some(image.len()))) }
    }

    /// Reads the next image of a stream, and no further.
    pub fn read_from(stream: &mut dyn Read) -> ImageResult<Outline> {
        parse::parse(stream)
    }

    /// The wanted object that is nearest to the root, and the path to it.
    pub(super) fn nearest(&self, is_wanted: impl Fn(usize) -> bool) -> Option<(usize, String)> {
        let mut holders = vec![None; self.objects.len()];
        let (mut order, mut next) = (vec![0], 0);
        let wanted = loop {
            let holder = *order.get(next)?;
            if is_wanted(holder) {
                break holder;
            }
            self.for_each_value(self.objects.get(holder)?, |_, value| {
                if let &Datum::Object(held @ 1..) = value
                    && holders[held].is_none()
                {
                    holders[held] = Some(holder);
                    order.push(held);
                }
            });
            next += 1;
        };
        let (mut steps, mut held) = (Vec::new(), wanted);
        while let Some(holder) = holders[held] {
            let mut first = None;
            self.for_each_value(&self.objects[holder], |step, value| {
                if matches!(value, &Datum::Object(number) if number == held) {
                    first.get_or_insert(step);
                }
            });
            steps.extend(first.map(|step| step.to_string()));
            held = holder;
        }
        steps.reverse();
        if let Some(hidden @ 2..) = steps.len().checked_sub(2 * SHOWN_STEPS) {
            steps.splice(SHOWN_STEPS..SHOWN_STEPS + hidden, [format!(" ({hidden} more steps) ")]);
        }
        Some((wanted, format!("root{}", steps.concat())))
    }

    /// The names of the parts of an instance's body. Those that are no attributes are in brackets.
    pub fn labels<'a>(&'a self, instance: &'a Instance) -> impl Iterator<Item = &'a str> {
        let attributes = instance.fields.iter().map(|&field| &*self.catalog.attribute(field).name);
        attributes.chain(extra_parts(instance.flags).map(|(label, _)| label))
    }

    /// The name of an object's class.
    pub fn class_name(&self, object: &Object) -> String {
        match object.content {
            Content::Scalar(class, _) => class.into(),
            Content::Cataloged(class_entry, _) => match &self.catalog.class_entries[class_entry] {
                ClassEntry::Instance(instance) => {
                    self.catalog.classes[instance.class].name.to_string()
                }
                ClassEntry::Class(_) => "Class".into(),
                ClassEntry::NameSpace(_) => "NameSpace".into(),
                ClassEntry::Role(_) => "Role".into(),
                ClassEntry::Shared(_) => "Sub".into(),
            },
        }
    }

    /// Shows `visit` each value in an object, and the step of a path that leads there.
    pub fn for_each_value<'a>(
        &'a self,
        object: &'a Object,
        mut visit: impl FnMut(Step<'a>, &'a Datum),
    ) {
        let Content::Cataloged(class_entry, parts) = &object.content else { return };
        let ClassEntry::Instance(instance) = &self.catalog.class_entries[*class_entry] else {
            return;
        };
        for (label, part) in self.labels(instance).zip(parts) {
            // An aggregate's elements go by their keys alone.
            let owner = if label.starts_with('(') { label } else { "" };
            match part {
                Datum::List(items) => items
                    .iter()
                    .enumerate()
                    .for_each(|(at, item)| visit(Step::Index(owner, at), item)),
                Datum::Map(entries) => {
                    for (key, value) in entries {
                        if let Datum::Object(_) = key {
                            visit(Step::Attribute("(key)"), key);
                        }
                        visit(Step::Key(self, key), value);
                    }
                }
                _ => visit(Step::Attribute(label), part),
            }
        }
    }
}

/// One step from an object to a value in it.
pub enum Step<'a> {
    Attribute(&'a str),
    Index(&'a str, usize),
    Key(&'a Outline, &'a Datum),
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Step::Attribute(name) => write!(f, ".{name}"),
            Step::Index("", index) => write!(f, "[{index}]"),
            Step::Index(part, index) => write!(f, ".{part}[{index}]"),
            Step::Key(outline, Datum::String(key)) => {
                write!(f, "['{}']", outline.strings[*key].text)
            }
            Step::Key(_, Datum::Int(key)) => write!(f, "[{key}]"),
            Step::Key(..) => f.write_str("[(key)]"),
        }
    }
}

fn extra_parts(flags: u8) -> impl Iterator<Item = (&'static str, AttributeType)> {
    [
        (flag::CODE, "(code)", AttributeType::Pointer),
        (flag::PROPERTIES, "(properties)", AttributeType::Pmc),
        (flag::PUSHED, "(pushed)", AttributeType::Pointer),
    ]
    .into_iter()
    .filter_map(move |(flag, label, ty)| (flags & flag != 0).then_some((label, ty)))
}
