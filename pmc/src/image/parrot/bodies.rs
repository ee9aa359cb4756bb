//! The attributes of our native types, from what Parrot stores of its own.

use super::classes::Place;
use super::{Pending, Translator, misplaced};
use crate::AttributeType::{self, Float, Int, Pmc, Pointer};
use crate::image::format::{form, tag, zigzag};
use crate::image::{Fault, ImageResult};
use hashbrown::HashMap;
use parrot_image::{Body, Datum, Hash, KeyPart, Object, Reference};

const STRING: AttributeType = AttributeType::String;
pub const TYPING: &str = "(HashTyping)";

/// The attributes that [`Translator::native_part`] writes for a type. Any others stay blank.
pub fn attributes_of(ty: &str) -> &'static [(&'static str, AttributeType)] {
    match ty {
        "Integer" => &[("iv", Int)],
        "Float" => &[("fv", Float)],
        "String" => &[("str_val", STRING)],
        "Boolean" => &[("value", Int)],
        "Complex" => &[("re", Float), ("im", Float)],
        "FixedIntegerArray"
        | "FixedStringArray"
        | "FixedBooleanArray"
        | "FixedPMCArray"
        | "ResizableIntegerArray"
        | "ResizableStringArray"
        | "ResizableBooleanArray"
        | "ResizablePMCArray"
        | "PMCList"
        | "MultiSub" => &[("items", Pointer)],
        "Hash" | "LexInfo" => &[("table", Pointer), ("typing", Pmc)],
        TYPING => &[("key_type", Int), ("value_type", Int), ("table", Pointer)],
        "OrderedHash" => &[("table", Pointer)],
        "Capture" => &[("array", Pmc), ("hash", Pmc)],
        "Key" => &[("kind", Int), ("int", Int), ("string", STRING), ("next_key", Pmc)],
        "Exception" => &[
            ("type", Int),
            ("severity", Int),
            ("exit_code", Int),
            ("message", STRING),
            ("payload", Pmc),
        ],
        "Sub" | "Coroutine" => &[("name", STRING), ("subid", STRING)],
        _ => &[],
    }
}

fn has_string_keys(hash: &Hash) -> bool {
    matches!(hash.key_type, 2 | 6)
}

impl<'g> Translator<'g> {
    pub(super) fn body(&mut self, pending: Pending<'g>) -> ImageResult<()> {
        match pending {
            Pending::Object(id) => self.object_body(&self.graph[id]),
            Pending::Typing(hash) => self.typing(hash),
            Pending::Key(parts) => self.key(parts),
            Pending::Array(items) => self.references(items),
            Pending::Named => Ok(()),
        }
    }

    fn object_body(&mut self, object: &'g Object) -> ImageResult<()> {
        let mut code = None;
        let mut native_part = |to: &mut Self, part: &'g Object| {
            if let Body::Sub(sub) = &part.body {
                code = Some(sub);
            }
            to.native_part(part)
        };
        if let Body::Instance { class, attributes } = object.body {
            let (places, values) = self.places_and_values(class, attributes)?;
            for &place in places.iter() {
                match place {
                    Place::Attribute { index, .. } => self.reference(values[index])?,
                    Place::Native { index, .. } => native_part(self, self.proxy(values[index])?)?,
                }
            }
        } else {
            native_part(self, object)?;
        }
        if let Some(sub) = code {
            self.code(sub)?;
        }
        object.properties.map_or(Ok(()), |properties| self.reference(Some(properties)))
    }

    fn native_part(&mut self, object: &'g Object) -> ImageResult<()> {
        match &object.body {
            Body::Blank => {}
            &Body::Integer(int) => self.out.int(int),
            &Body::Float(float) => self.out.float(float),
            &Body::String(text) => self.text(text),
            &Body::Complex(real, imaginary) => {
                [real, imaginary].into_iter().for_each(|part| self.out.float(part))
            }
            Body::Integers(ints) => {
                self.out.contents(form::INTEGERS, ints.len());
                self.out.integers(ints);
            }
            Body::Strings(texts) => {
                self.out.contents(form::STRINGS, texts.len());
                texts.iter().for_each(|&text| self.text(text));
            }
            Body::Booleans(bits) => {
                self.out.contents(form::BITS, bits.len());
                self.out.bits(bits);
            }
            Body::Objects(items) => self.references(items)?,
            Body::Hash(hash) => self.hash(hash)?,
            &Body::OrderedHash(entries) => {
                let entries = self.in_order(entries).ok_or_else(|| misplaced("an OrderedHash"))?;
                self.string_map(&entries)?;
            }
            &Body::Capture { array, hash } => {
                self.reference(array)?;
                self.reference(hash)?;
            }
            Body::Key(parts) => self.key(parts)?,
            Body::Exception(exception) => {
                for number in [exception.ty, exception.severity, exception.exit_code] {
                    self.out.int(number);
                }
                self.text(exception.message);
                self.reference(exception.payload)?;
            }
            Body::Sub(sub) => {
                self.text(sub.name);
                self.text(sub.subid);
            }
            Body::Class(_) | Body::Instance { .. } => return Err(misplaced("an object")),
        }
        Ok(())
    }

    /// Parrot stores where a sub's code was in its file, which means nothing here. So the
    /// reference is to the loaded sub of its names: the name, the subid, the language, and the
    /// path of the namespace.
    fn code(&mut self, sub: &parrot_image::Sub) -> ImageResult<()> {
        let path = self.graph.path(sub.namespace).ok_or_else(|| misplaced("a sub"))?;
        self.out.contents(form::VALUES, 3 + path.len());
        for name in [sub.name, sub.subid, sub.hll].into_iter().chain(path.into_iter().map(Some)) {
            self.out.byte(tag::NATIVE_STRING);
            self.text(name);
        }
        Ok(())
    }

    fn hash(&mut self, hash: &'g Hash) -> ImageResult<()> {
        const PMC_VALUES: i64 = 4;
        self.string_map(if has_string_keys(hash) { &hash.entries } else { &[] })?;
        if has_string_keys(hash) && hash.value_type == PMC_VALUES {
            return self.reference(None);
        }
        let entry = self.native_entry(TYPING, 0)?;
        self.new_object(entry, 0, Pending::Typing(hash));
        Ok(())
    }

    fn string_map(&mut self, entries: &[(Datum, Datum)]) -> ImageResult<()> {
        self.out.contents(form::STRING_MAP, entries.len());
        for &(key, value) in entries {
            let Datum::String(key) = key else { return Err(misplaced("a hash")) };
            self.text(key);
            self.boxed(value)?;
        }
        Ok(())
    }

    fn typing(&mut self, hash: &Hash) -> ImageResult<()> {
        self.out.int(hash.key_type);
        self.out.int(hash.value_type);
        let entries = if has_string_keys(hash) { &[] } else { &hash.entries[..] };
        self.out.contents(form::MAP, entries.len());
        for &(key, value) in entries {
            match key {
                Datum::Int(int) => self.out.sized(tag::NATIVE_INTEGER, zigzag(int)),
                _ => self.boxed(key)?,
            }
            self.boxed(value)?;
        }
        Ok(())
    }

    fn boxed(&mut self, value: Datum) -> ImageResult<()> {
        match value {
            Datum::Int(int) => self.new_integer(int, 0),
            Datum::Float(float) => self.new_float(float, 0),
            Datum::String(text) => self.new_string(text, 0),
            Datum::Object(reference) => self.reference(reference)?,
        }
        Ok(())
    }

    /// The entries of an OrderedHash, by the links between them.
    fn in_order(&self, hash: Reference) -> Option<Vec<(Datum, Datum)>> {
        let entries = &self.graph.hash(hash)?.entries;
        let (mut by_link, mut next) = (HashMap::with_capacity(entries.len()), None);
        for &(key, link) in entries {
            let Datum::Object(link) = link else { return None };
            let &[_, value, before, after] = self.graph.array(link)? else { return None };
            by_link.insert(link, (key, value, after));
            if before.is_none() {
                next = link;
            }
        }
        let take_next = |_| {
            let (key, value, after) = by_link.remove(&next)?;
            next = after;
            Some((key, Datum::Object(value)))
        };
        entries.iter().map(take_next).collect()
    }

    fn key(&mut self, parts: &'g [KeyPart]) -> ImageResult<()> {
        let (kind, int, text) = match parts.first() {
            Some(&KeyPart::Int(int)) => (0, int, None),
            Some(&KeyPart::String(text)) => (2, 0, text),
            Some(_) => return Err(Fault::new("a Key in the image names a register")),
            None => return Err(misplaced("a Key")),
        };
        self.out.int(kind);
        self.out.int(int);
        self.text(text);
        if parts.len() == 1 {
            return self.reference(None);
        }
        let entry = self.native_entry("Key", 0)?;
        self.new_object(entry, 0, Pending::Key(&parts[1..]));
        Ok(())
    }
}
