//! The whole graph as JSON. Objects are listed flat, one a line, so any depth can be read back.

use pmc::image::Outline;
use pmc::image::catalog::{ClassEntry, ClassName, Instance, StoredClass, flag};
use pmc::image::outline::{Content, Datum, Object};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;
use std::collections::HashSet;
use std::io::{self, Write};

pub fn write(outline: &Outline, out: &mut impl Write) -> io::Result<()> {
    let version = outline.version.map_or(json!("Parrot 8.2"), |version| json!(version));
    write!(out, "{{\"version\":{version},\n\"classes\":")?;
    write_lines(out, outline.catalog.classes.iter().map(|class| describe(outline, class)))?;
    write!(out, ",\n\"root\":")?;
    serde_json::to_writer(&mut *out, &Shown(outline, &outline.root))?;
    write!(out, ",\n\"objects\":")?;
    let labels =
        Vec::from_iter(outline.catalog.class_entries.iter().map(|class_entry| match class_entry {
            ClassEntry::Instance(instance) => distinct_labels(outline, instance),
            _ => Vec::new(),
        }));
    let listed = outline.objects.iter().enumerate().filter(|(_, it)| it.lone_scalar().is_none());
    write_lines(out, listed.map(|(id, object)| Listed { outline, labels: &labels, id, object }))?;
    writeln!(out, "}}")
}

fn write_lines(out: &mut impl Write, items: impl Iterator<Item: Serialize>) -> io::Result<()> {
    write!(out, "[")?;
    for (position, item) in items.enumerate() {
        writeln!(out, "{}", if position == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut *out, &item)?;
    }
    write!(out, "\n]")
}

fn describe(outline: &Outline, class: &StoredClass) -> serde_json::Value {
    let parents = class.parents.iter().map(|&at| outline.catalog.classes[at].name.to_string());
    let attributes =
        class.attributes.iter().map(|it| json!({"name": it.name, "type": it.ty.name()}));
    json!({
        "name": class.name.to_string(),
        "native": matches!(class.name, ClassName::Native(_)),
        "parents": Vec::from_iter(parents),
        "attributes": Vec::from_iter(attributes),
    })
}

/// An attribute that a subclass's attribute hides gets its class's name in front.
fn distinct_labels(outline: &Outline, instance: &Instance) -> Vec<String> {
    let mut labels: Vec<String> = outline.labels(instance).map(String::from).collect();
    let mut seen = HashSet::new();
    for (label, &(owner, _)) in labels.iter_mut().zip(&instance.fields).rev() {
        if !seen.insert(label.clone()) {
            *label = format!("{}.{label}", outline.catalog.classes[owner].name);
        }
    }
    labels
}

struct Listed<'a> {
    outline: &'a Outline,
    labels: &'a [Vec<String>],
    id: usize,
    object: &'a Object,
}

impl Serialize for Listed<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let outline = self.outline;
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("class", &outline.class_name(self.object))?;
        match &self.object.content {
            Content::Scalar(_, value) => map.serialize_entry("value", &Shown(outline, value))?,
            Content::Cataloged(class_entry, parts) => match &outline.catalog.class_entries
                [*class_entry]
            {
                ClassEntry::Instance(instance) => {
                    if instance.flags & flag::READ_ONLY != 0 {
                        map.serialize_entry("read_only", &true)?;
                    }
                    let values = parts.iter().map(|part| Shown(outline, part));
                    map.serialize_entry(
                        "attributes",
                        &Entries(self.labels[*class_entry].iter().zip(values)),
                    )?;
                }
                ClassEntry::Shared(position) => map.serialize_entry("value", position)?,
                ClassEntry::Class(class) => {
                    map.serialize_entry("name", &outline.catalog.classes[*class].name.to_string())?
                }
                ClassEntry::NameSpace(path) | ClassEntry::Role(path) => {
                    map.serialize_entry("name", &path.join(";"))?
                }
            },
        }
        map.end()
    }
}

/// A JSON object with these entries, in order.
struct Entries<I>(I);

impl<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)> + Clone> Serialize for Entries<I> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.clone())
    }
}

#[derive(Clone, Copy)]
struct Shown<'a>(&'a Outline, &'a Datum);

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let show = |datum| Shown(self.0, datum);
        match self.1 {
            Datum::Null => to.serialize_unit(),
            Datum::Int(int) => to.serialize_i64(*int),
            Datum::Float(num) if num.is_finite() => to.serialize_f64(*num),
            Datum::Float(num) => to.collect_map([("float", num.to_string())]),
            Datum::String(string) => to.serialize_str(&self.0.strings[*string].text),
            Datum::Object(id) => match self.0.objects[*id].lone_scalar() {
                Some(value) => show(value).serialize(to),
                None => to.collect_map([("ref", id)]),
            },
            Datum::List(items) => to.collect_seq(items.iter().map(show)),
            Datum::Bytes(bytes) => to.collect_map([("bytes", bytes)]),
            Datum::Map(entries) => {
                let shown = entries.iter().map(|(key, value)| (show(key), show(value)));
                if entries.iter().all(|(key, _)| matches!(key, Datum::String(_))) {
                    to.collect_map([("entries", Entries(shown))])
                } else {
                    to.collect_map([("pairs", Vec::from_iter(shown))])
                }
            }
        }
    }
}
