//! Parrot 8.2's freeze images, rewritten in version 1 of our format.
//!
//! Thaw and [`Outline`](super::Outline) then read them as they read any image, so classes are
//! found, made and matched in one way. The attributes that the native types get here are those of
//! format version 1, which are permanent.

mod bodies;
mod classes;

use super::catalog::{Catalog, ClassEntry};
use super::format::{Counts, Writer, form, tag, version_1, zigzag};
use super::{Fault, ImageResult};
use crate::{Chars, Encoding};
use classes::Classes;
use hashbrown::HashMap;
use parrot_image::{Body, Constants, Graph, KeyPart, ObjectId, Reference, TextId, Type, Words};
use std::collections::VecDeque;

pub use parrot_image::is_parrot_file;

/// What an image may cost, whatever its size and for each byte. In Parrot's format any number of
/// objects can share their attributes or a long name, which ours spells out for each.
const FREE_WORK: usize = 1 << 20;
const WORK_PER_BYTE: usize = 16;

pub struct Translation {
    pub image: Vec<u8>,
    /// What each object, by its new number, took in Parrot's image.
    pub sizes: Vec<u32>,
}

/// What `freeze` made.
pub fn translate(image: &[u8]) -> ImageResult<Translation> {
    let (graph, root) = Graph::from_image(image)?;
    let mut translator = Translator::new(&graph, image.len());
    translator.reference(root)?;
    translator.finish()
}

/// The header and the constant table of a bytecode file, as an array of the constants. Its subs
/// are the shared objects, in order. A key that names registers is null.
pub fn translate_constants(table: &[u8]) -> ImageResult<Translation> {
    let Constants { graph, objects, .. } = Constants::read(Words::after_header(table)?)?;
    let mut translator = Translator::new(&graph, table.len());
    for (position, &sub) in
        objects.iter().filter(|&&it| graph.sub(it).is_some()).flatten().enumerate()
    {
        translator.shared.entry(sub).or_insert(position);
    }
    let is_register = |part: &KeyPart| !matches!(part, KeyPart::Int(_) | KeyPart::String(_));
    let mut constants = objects.clone();
    for constant in &mut constants {
        if let Some(Body::Key(parts)) = graph.body(*constant) {
            translator.spend(parts.len())?;
            constant.take_if(|_| parts.iter().any(is_register));
        }
    }
    let entry = translator.native_entry("FixedPMCArray", 0)?;
    translator.new_object(entry, 0, Pending::Array(&constants));
    translator.finish()
}

impl From<parrot_image::Error> for Fault {
    fn from(error: parrot_image::Error) -> Fault {
        match error {
            parrot_image::Error::Truncated => Fault::new("the image is truncated"),
            parrot_image::Error::Damaged(how) => Fault::damaged(how),
            _ => Fault::new(error.to_string()),
        }
    }
}

/// An object whose tag has been written, and whose body is to come.
enum Pending<'g> {
    Object(ObjectId),
    /// What a Hash has if its keys are not strings, or its values not PMCs.
    Typing(&'g parrot_image::Hash),
    /// A Key, of these parts. Ours has an object for each.
    Key(&'g [KeyPart]),
    Array(&'g [Reference]),
    /// It goes by its name, and has no body.
    Named,
}

struct Translator<'g> {
    graph: &'g Graph<'g>,
    out: Writer<'static>,
    catalog: Catalog,
    classes: Classes,
    queue: VecDeque<Pending<'g>>,
    /// The new number of each of the graph's objects and texts that has been met.
    object_numbers: Vec<Option<u32>>,
    text_numbers: Vec<Option<u32>>,
    text_count: u32,
    sizes: Vec<u32>,
    shared: HashMap<ObjectId, usize>,
    work_left: usize,
}

impl<'g> Translator<'g> {
    fn new(graph: &'g Graph, size: usize) -> Translator<'g> {
        Translator {
            graph,
            out: Writer::default(),
            catalog: Catalog::default(),
            classes: Classes::default(),
            queue: VecDeque::new(),
            object_numbers: vec![None; graph.objects.len()],
            text_numbers: vec![None; graph.texts.len()],
            text_count: 0,
            sizes: Vec::with_capacity(graph.objects.len()),
            shared: HashMap::new(),
            work_left: FREE_WORK + WORK_PER_BYTE * size,
        }
    }

    fn spend(&mut self, work: usize) -> ImageResult<()> {
        let left = self.work_left.checked_sub(work);
        self.work_left =
            left.ok_or_else(|| Fault::damaged("it claims more than it has room for"))?;
        Ok(())
    }

    fn finish(mut self) -> ImageResult<Translation> {
        while let Some(next) = self.queue.pop_front() {
            let start = self.out.written().len();
            self.body(next)?;
            self.spend(self.out.written().len() - start)?;
        }
        let counts = Counts { objects: self.sizes.len(), strings: self.text_count as usize };
        let catalog = self.catalog.to_bytes(1, &Default::default());
        let image = version_1(&catalog, counts, self.out.written());
        Ok(Translation { image, sizes: self.sizes })
    }

    fn reference(&mut self, reference: Reference) -> ImageResult<()> {
        let Some(id) = reference else {
            self.out.byte(tag::NULL);
            return Ok(());
        };
        let number = &mut self.object_numbers[id.0 as usize];
        if let Some(earlier) = *number {
            self.out.sized(tag::EARLIER, earlier.into());
            return Ok(());
        }
        *number = Some(self.sizes.len() as u32);
        let object = &self.graph[id];
        match (object.ty, &object.body, object.properties) {
            (Type::INTEGER, &Body::Integer(int), None) => self.new_integer(int, object.bytes),
            (_, &Body::Float(float), None) => self.new_float(float, object.bytes),
            (_, &Body::String(text), None) => self.new_string(text, object.bytes),
            (_, Body::Sub(_), _) if self.shared.contains_key(&id) => {
                let entry = self.add_entry(ClassEntry::Shared(self.shared[&id]));
                self.new_object(entry, object.bytes, Pending::Named);
            }
            (_, Body::Class(_), _) => {
                let class = self.class(id)?;
                let entry = self.add_entry(ClassEntry::Class(class));
                self.new_object(entry, object.bytes, Pending::Named);
            }
            _ => {
                let entry = self.entry_for(object)?;
                self.new_object(entry, object.bytes, Pending::Object(id));
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, entry: ClassEntry) -> usize {
        self.catalog.class_entries.push(entry);
        self.catalog.class_entries.len() - 1
    }

    fn new_object(&mut self, entry: usize, size: u32, body: Pending<'g>) {
        self.out.object(entry);
        self.sizes.push(size);
        self.queue.push_back(body);
    }

    fn new_integer(&mut self, int: i64, size: u32) {
        self.out.sized(tag::INTEGER, zigzag(int));
        self.sizes.push(size);
    }

    fn new_float(&mut self, float: f64, size: u32) {
        self.out.tagged(tag::FLOAT, float.to_le_bytes(), 8);
        self.sizes.push(size);
    }

    fn new_string(&mut self, text: Option<TextId>, size: u32) {
        self.out.byte(tag::STRING);
        self.text(text);
        self.sizes.push(size);
    }

    fn references(&mut self, references: &[Reference]) -> ImageResult<()> {
        self.out.contents(form::VALUES, references.len());
        references.iter().try_for_each(|&reference| self.reference(reference))
    }

    fn text(&mut self, text: Option<TextId>) {
        use Encoding::*;
        let Some(id) = text else { return self.out.byte(0) };
        let number = &mut self.text_numbers[id.0 as usize];
        if let Some(earlier) = *number {
            return self.out.earlier_text(earlier);
        }
        *number = Some(self.text_count);
        self.text_count += 1;
        let parrot_image::Text { encoding, bytes } = &self.graph[id];
        let encoding = [Ascii, Latin1, Binary, Utf8, Utf16, Ucs2, Ucs4][*encoding as usize];
        if matches!(encoding, Ascii | Latin1 | Binary) || bytes.is_ascii() {
            self.out.new_text(Chars::Narrow(bytes), encoding);
        } else {
            let codes: Vec<u32> = String::from_utf8_lossy(bytes).chars().map(u32::from).collect();
            self.out.new_text(Chars::Wide(&codes), encoding);
        }
    }
}

/// For an object of another type than Parrot puts in its place.
fn misplaced(what: &str) -> Fault {
    Fault::damaged(&format!("{what} in it is malformed"))
}
