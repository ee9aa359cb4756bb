//! From an image's bytes to its [`Outline`].

use super::{Content, Datum, Object, Outline, StoredString, extra_parts};
use crate::image::catalog::{
    Catalog, ClassEntry, ClassName, Instance, StoredAttribute, StoredClass,
};
use crate::image::format::{Counts, Item, NESTING, RECORD_KEYS, Reader, Text, form, lookup};
use crate::image::texts::KeyLists;
use crate::image::{Fault, ImageResult};
use crate::{AttributeType, Encoding};
use std::collections::VecDeque;
use std::io::Read;

/// The types that have tags of their own, with the attributes that they would have in a catalog.
const TAGGED: [(&str, &[(&str, AttributeType)]); 2] = [
    ("ResizablePMCArray", &[("items", AttributeType::Pointer)]),
    ("Hash", &[("table", AttributeType::Pointer), ("typing", AttributeType::Pmc)]),
];
/// These stand for their class entries until the catalog is complete.
const ARRAY: usize = usize::MAX - 1;
const HASH: usize = usize::MAX;

struct Parser<'a> {
    reader: Reader<'a>,
    outline: Outline,
    /// Each key is a position among the strings, unless it is null.
    key_lists: KeyLists<Option<usize>>,
    queue: VecDeque<usize>,
    nesting: usize,
    /// The bytes that are counted in some object, or in the catalog, already.
    counted: usize,
}

pub fn parse(from: &mut dyn Read) -> ImageResult<Outline> {
    let mut reader = Reader::open(from, Default::default())?;
    let mut outline = Outline {
        version: Some(reader.version()),
        catalog: Catalog::default(),
        root: Datum::Null,
        objects: Vec::new(),
        strings: Vec::new(),
        bytes: 0,
        catalog_bytes: 0,
    };
    if let Some(catalog) = reader.leading_catalog()? {
        outline.catalog.extend(1, catalog)?;
        outline.catalog_bytes = catalog.len();
    }
    let (nesting, counted, (key_lists, queue)) = (reader.nesting(), 0, Default::default());
    let mut parser = Parser { reader, outline, key_lists, queue, nesting, counted };
    parser.outline.root = parser.value()?;
    parser.nesting = nesting.min(NESTING - 1);
    while let Some(number) = parser.queue.pop_front() {
        parser.body(number)?;
    }
    let Parser { reader, mut outline, .. } = parser;
    reader.finish(Counts { objects: outline.objects.len(), strings: outline.strings.len() })?;
    outline.bytes = reader.size();
    catalog_tagged_types(&mut outline);
    Ok(outline)
}

fn catalog_tagged_types(Outline { catalog, objects, .. }: &mut Outline) {
    let mut entries = [None; 2];
    for object in objects {
        let Content::Cataloged(class_entry @ ARRAY.., _) = &mut object.content else { continue };
        let (name, attributes) = TAGGED[*class_entry - ARRAY];
        *class_entry = *entries[*class_entry - ARRAY].get_or_insert_with(|| {
            let is_it = |it: &StoredClass| matches!(&it.name, ClassName::Native(it) if it == name);
            let class = catalog.classes.iter().position(is_it).unwrap_or_else(|| {
                let (name, (parents, attributes)) =
                    (ClassName::Native(name.into()), Default::default());
                catalog.classes.push(StoredClass { name, parents, metaclass: None, attributes });
                catalog.classes.len() - 1
            });
            let listed = &mut catalog.classes[class].attributes;
            let field = |&(name, ty): &(&str, AttributeType)| {
                let position = listed.iter().position(|it| it.name == name).unwrap_or_else(|| {
                    listed.push(StoredAttribute {
                        name: name.into(),
                        ty,
                        declared_type: "".into(),
                    });
                    listed.len() - 1
                });
                (class, position)
            };
            let fields = attributes.iter().map(field).collect();
            let instance = Instance { class, flags: 0, natives: Vec::new(), fields };
            catalog.class_entries.push(ClassEntry::Instance(instance));
            catalog.class_entries.len() - 1
        });
    }
}

impl<'a> Parser<'a> {
    /// A position that leaves out the bytes that are counted already.
    fn uncounted(&self) -> usize {
        self.reader.position() - self.counted
    }

    /// Counts the bytes since `start` that nothing else has, and gives how many they are.
    fn count_from(&mut self, start: usize) -> usize {
        let bytes = self.uncounted() - start;
        self.counted += bytes;
        bytes
    }

    fn instance_of(&self, number: usize) -> Option<&Instance> {
        let Content::Cataloged(class_entry, _) = self.outline.objects[number].content else {
            return None;
        };
        match self.outline.catalog.class_entries.get(class_entry)? {
            ClassEntry::Instance(instance) => Some(instance),
            _ => None,
        }
    }

    fn body(&mut self, number: usize) -> ImageResult<()> {
        let Some(instance) = self.instance_of(number) else { return Ok(()) };
        let fields = instance.fields.iter().map(|&field| self.outline.catalog.attribute(field).ty);
        let types = Vec::from_iter(fields.chain(extra_parts(instance.flags).map(|(_, ty)| ty)));
        self.fill(number, |parser| types.into_iter().map(|ty| parser.part(ty)).collect())
    }

    fn fill(
        &mut self,
        number: usize,
        read: impl FnOnce(&mut Self) -> ImageResult<Box<[Datum]>>,
    ) -> ImageResult<()> {
        let start = self.uncounted();
        let read = read(self)?;
        self.outline.objects[number].bytes += self.count_from(start);
        if let Content::Cataloged(_, parts) = &mut self.outline.objects[number].content {
            *parts = read;
        }
        Ok(())
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> ImageResult<()>) -> ImageResult<()> {
        self.nesting = self.nesting.checked_sub(1).ok_or_else(Fault::too_deep)?;
        read(self).map(|()| self.nesting += 1)
    }

    fn part(&mut self, ty: AttributeType) -> ImageResult<Datum> {
        match ty {
            AttributeType::Pmc => self.value(),
            AttributeType::Int => self.reader.int().map(Datum::Int),
            AttributeType::Float => self.reader.float().map(Datum::Float),
            AttributeType::String => self.text(),
            AttributeType::Pointer => {
                let (form, len) = self.reader.contents()?;
                self.contents(form, len)
            }
        }
    }

    fn contents(&mut self, form: u8, len: usize) -> ImageResult<Datum> {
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

    /// The next item, after any part of the catalog that is ahead of it, and where it starts.
    fn item(&mut self) -> ImageResult<(Item, usize)> {
        loop {
            let start = self.uncounted();
            match self.reader.item()? {
                Item::Catalog => {
                    self.outline.catalog.extend(self.reader.version(), self.reader.counted()?)?;
                    self.outline.catalog_bytes += self.count_from(start);
                }
                item => return Ok((item, start)),
            }
        }
    }

    fn value(&mut self) -> ImageResult<Datum> {
        let (mut item, start) = self.item()?;
        let content = match item {
            Item::Null | Item::Catalog => return Ok(Datum::Null),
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
            Item::AsciiString(len) => Content::Scalar("String", self.text_of(Some(len))?),
            Item::StringOfEarlier(number) => {
                lookup(&self.outline.strings, number)?;
                Content::Scalar("String", Datum::String(number))
            }
            Item::Object { class_entry } => {
                lookup(&self.outline.catalog.class_entries, class_entry)?;
                Content::Cataloged(class_entry, Box::default())
            }
            Item::Array(_) => Content::Cataloged(ARRAY, Box::default()),
            Item::Record { .. } => Content::Cataloged(HASH, Box::default()),
            Item::RecordWithKeys => {
                item = Item::Record { keys: self.keys()? };
                Content::Cataloged(HASH, Box::default())
            }
        };
        let (number, bytes) = (self.outline.objects.len(), self.count_from(start));
        self.outline.objects.push(Object { content, bytes, references: 1 });
        match (item, self.instance_of(number)) {
            (Item::Array(len), _) => self.nested(|parser| {
                parser.fill(number, |parser| Ok([parser.contents(form::VALUES, len)?].into()))
            })?,
            (Item::Record { keys }, _) => {
                self.nested(|parser| parser.fill(number, |parser| parser.record(keys)))?;
            }
            (_, Some(Instance { flags: 0, .. })) if self.nesting > 0 => {
                self.nested(|parser| parser.body(number))?;
            }
            (_, Some(_)) => self.queue.push_back(number),
            _ => {}
        }
        Ok(Datum::Object(number))
    }

    fn keys(&mut self) -> ImageResult<usize> {
        let len = self.reader.index()?;
        if len > RECORD_KEYS {
            return Err(Fault::too_many_keys());
        }
        let position = |key| if let Datum::String(position) = key { Some(position) } else { None };
        let keys: ImageResult<Vec<_>> = (0..len).map(|_| self.text().map(position)).collect();
        Ok(self.key_lists.add(keys?.into_iter()))
    }

    fn record(&mut self, keys: usize) -> ImageResult<Box<[Datum]>> {
        let keys = self.key_lists.range(keys).ok_or_else(Fault::unknown_keys)?;
        let entry = |at: usize| {
            let key = self.key_lists.keys()[at].map_or(Datum::Null, Datum::String);
            Ok((key, self.value()?))
        };
        Ok([Datum::Map(keys.map(entry).collect::<ImageResult<_>>()?), Datum::Null].into())
    }

    fn text(&mut self) -> ImageResult<Datum> {
        self.text_of(None)
    }

    /// A text, or if its head has been read, its `ascii` characters.
    fn text_of(&mut self, ascii: Option<usize>) -> ImageResult<Datum> {
        let strings = &mut self.outline.strings;
        let stored = match ascii {
            Some(len) => self.reader.narrow_text(len, Encoding::Ascii)?,
            None => self.reader.text()?,
        };
        let to_char = |code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        let (text, encoding) = match stored {
            Text::Null => return Ok(Datum::Null),
            Text::Earlier(number) => return lookup(strings, number).map(|_| Datum::String(number)),
            Text::New(chars, encoding) => (chars.iter().map(to_char).collect(), encoding),
            Text::Long(len, encoding) => {
                let mut text = String::new();
                let append = |piece: &[u8]| text.extend(piece.iter().copied().map(char::from));
                self.reader.long_text((len, encoding), append)?;
                (text, encoding)
            }
        };
        strings.push(StoredString { text, encoding });
        Ok(Datum::String(strings.len() - 1))
    }
}
