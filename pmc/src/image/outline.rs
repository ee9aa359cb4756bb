//! An image as plain data, read without its program or a runtime.

use super::catalog::{Catalog, ClassEntry, Instance, flag};
use super::format::{Counts, Envelope, Item, Reader, Text, form, lookup};
use super::{Fault, ImageResult, parrot};
use crate::{AttributeType, Encoding};
use std::fmt;

/// A path in a message keeps this many steps at each end.
const SHOWN_STEPS: usize = 12;

pub struct Outline {
    /// Whether Parrot wrote the image. The catalog is then the one that Corella would have written.
    pub is_parrots: bool,
    pub catalog: Catalog,
    pub root: Datum,
    /// In the order of their numbers, which is breadth first from the root.
    pub objects: Vec<Object>,
    pub strings: Vec<StoredString>,
    /// The sizes of the whole image and of its catalog.
    pub bytes: usize,
    pub catalog_bytes: usize,
}

pub struct StoredString {
    /// A byte of a binary string stands as the character of its value.
    pub text: String,
    pub encoding: Encoding,
}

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
        Ok(Outline { is_parrots: true, bytes: image.len(), catalog_bytes, ..outline })
    }

    fn read_own(image: &[u8]) -> ImageResult<Outline> {
        let Envelope { counts, catalog, objects } = Envelope::open(image)?;
        let mut parser = Parser::new(Catalog::read(catalog)?, objects);
        parser.parse(usize::MAX)?;
        let Parser { reader, outline, .. } = parser;
        let found = Counts { objects: outline.objects.len(), strings: outline.strings.len() };
        reader.finish(found, counts)?;
        Ok(Outline { bytes: image.len(), catalog_bytes: catalog.len(), ..outline })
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

/// The way from the root to an object, from the bytes that were written before its body.
pub(super) fn path_to(catalog: Catalog, written: &[u8], target: usize) -> String {
    let mut parser = Parser::new(catalog, written);
    if parser.parse(target).is_err() {
        return "an unknown place".into();
    }
    // An object is first referred to by one with a lower number, so one pass finds them all.
    let outline = &parser.outline;
    let mut holders = vec![usize::MAX; outline.objects.len()];
    for (holder, object) in outline.objects.iter().enumerate() {
        outline.for_each_value(object, |_, value| {
            if let &Datum::Object(held) = value {
                holders[held] = holders[held].min(holder);
            }
        });
    }
    let mut steps = Vec::new();
    let mut held = target;
    while let Some(&holder) = holders.get(held).filter(|&&holder| holder < held) {
        let mut first = None;
        outline.for_each_value(&outline.objects[holder], |step, value| {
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
    format!("root{}", steps.concat())
}

struct Parser<'a> {
    reader: Reader<'a>,
    outline: Outline,
    /// The bytes that are counted in some object already.
    counted: usize,
}

impl<'a> Parser<'a> {
    fn new(catalog: Catalog, objects: &'a [u8]) -> Parser<'a> {
        let (root, strings) = (Datum::Null, Vec::new());
        let outline = Outline {
            is_parrots: false,
            catalog,
            root,
            objects: Vec::new(),
            strings,
            bytes: 0,
            catalog_bytes: 0,
        };
        Parser { reader: Reader(objects), outline, counted: 0 }
    }

    /// Reads the root, and the bodies of the objects numbered below `end`.
    fn parse(&mut self, end: usize) -> ImageResult<()> {
        self.outline.root = self.value()?;
        let mut types = Vec::new();
        for number in 0..end {
            let Some(object) = self.outline.objects.get(number) else { break };
            let Content::Cataloged(class_entry, _) = object.content else { continue };
            let catalog = &self.outline.catalog;
            let ClassEntry::Instance(instance) = &catalog.class_entries[class_entry] else {
                continue;
            };
            types.extend(instance.fields.iter().map(|&field| catalog.attribute(field).ty));
            types.extend(extra_parts(instance.flags).map(|(_, ty)| ty));
            let before = self.reader.0.len() + self.counted;
            let parts = types.drain(..).map(|ty| self.part(ty)).collect::<ImageResult<_>>()?;
            let bytes = before - self.reader.0.len() - self.counted;
            self.counted += bytes;
            let object = &mut self.outline.objects[number];
            object.content = Content::Cataloged(class_entry, parts);
            object.bytes += bytes;
        }
        Ok(())
    }

    fn part(&mut self, ty: AttributeType) -> ImageResult<Datum> {
        match ty {
            AttributeType::Pmc => self.value(),
            AttributeType::Int => self.reader.int().map(Datum::Int),
            AttributeType::Float => self.reader.float().map(Datum::Float),
            AttributeType::String => self.text(),
            AttributeType::Pointer => self.contents(),
        }
    }

    fn contents(&mut self) -> ImageResult<Datum> {
        let (form, len) = self.reader.contents()?;
        let all = 0..len;
        Ok(match form {
            form::VALUES => Datum::List(all.map(|_| self.value()).collect::<ImageResult<_>>()?),
            form::STRINGS => Datum::List(all.map(|_| self.text()).collect::<ImageResult<_>>()?),
            form::STRING_MAP => Datum::Map(
                all.map(|_| Ok((self.text()?, self.value()?))).collect::<ImageResult<_>>()?,
            ),
            form::MAP => Datum::Map(
                all.map(|_| Ok((self.value()?, self.value()?))).collect::<ImageResult<_>>()?,
            ),
            form::INTEGERS => self.packed(len, Reader::integers, Datum::Int)?,
            form::FLOATS => self.packed(len, Reader::floats, Datum::Float)?,
            form::BITS => self.packed(len, Reader::bits, |bit| Datum::Int(bit.into()))?,
            _ => Datum::Bytes(self.reader.bytes(len)?.into()),
        })
    }

    fn packed<E: Copy + Default>(
        &mut self,
        len: usize,
        read: fn(&mut Reader<'a>, &mut [E]) -> ImageResult<()>,
        wrap: fn(E) -> Datum,
    ) -> ImageResult<Datum> {
        let mut elements = vec![E::default(); len];
        read(&mut self.reader, &mut elements)?;
        Ok(Datum::List(elements.into_iter().map(wrap).collect()))
    }

    fn value(&mut self) -> ImageResult<Datum> {
        let before = self.reader.0.len();
        let content = match self.reader.item()? {
            Item::Null => return Ok(Datum::Null),
            Item::NativeInteger(int) => return Ok(Datum::Int(int)),
            Item::NativeFloat(num) => return Ok(Datum::Float(num)),
            Item::NativeString => return self.text(),
            Item::Earlier(number) => {
                lookup(&self.outline.objects, number)?;
                self.outline.objects[number].references += 1;
                return Ok(Datum::Object(number));
            }
            Item::Integer(int) => Content::Scalar("Integer", Datum::Int(int)),
            Item::Float(num) => Content::Scalar("Float", Datum::Float(num)),
            Item::String => Content::Scalar("String", self.text()?),
            Item::Object { class_entry } => {
                lookup(&self.outline.catalog.class_entries, class_entry)?;
                Content::Cataloged(class_entry, Box::default())
            }
        };
        let bytes = before - self.reader.0.len();
        self.counted += bytes;
        self.outline.objects.push(Object { content, bytes, references: 1 });
        Ok(Datum::Object(self.outline.objects.len() - 1))
    }

    fn text(&mut self) -> Result<Datum, Fault> {
        let strings = &mut self.outline.strings;
        let to_char = |code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        let (text, encoding) = match self.reader.text()? {
            Text::Null => return Ok(Datum::Null),
            Text::Earlier(number) => return lookup(strings, number).map(|_| Datum::String(number)),
            Text::Narrow(bytes, encoding) => {
                (bytes.iter().copied().map(char::from).collect(), encoding)
            }
            Text::Wide(codes, encoding) => (codes.into_iter().map(to_char).collect(), encoding),
        };
        strings.push(StoredString { text, encoding });
        Ok(Datum::String(strings.len() - 1))
    }
}
