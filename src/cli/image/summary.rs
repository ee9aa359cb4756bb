//! The table of classes, counts and sizes.

use super::visible;
use pmc::image::Outline;
use pmc::image::catalog::{ClassName, StoredClass};
use pmc::image::outline::{Content, Datum};
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

pub fn write(outline: &Outline, out: &mut impl Write) -> io::Result<()> {
    let Outline { bytes, catalog_bytes, objects, strings, .. } = outline;
    let format =
        outline.version.map_or("Parrot 8.2".into(), |version| format!("version {version}"));
    writeln!(out, "format   {format}")?;
    writeln!(out, "size     {bytes} bytes, {catalog_bytes} of them for classes")?;
    let shared = objects.iter().filter(|object| object.references > 1).count();
    writeln!(out, "objects  {}, {shared} of them shared", objects.len())?;
    writeln!(out, "strings  {}", strings.len())?;
    let root = match outline.root {
        Datum::Object(root) => visible(&outline.class_name(&objects[root])),
        Datum::Int(_) => "int".into(),
        Datum::Float(_) => "float".into(),
        Datum::String(_) => "string".into(),
        Datum::Bytes(_) => "bytes".into(),
        _ => "null".into(),
    };
    writeln!(out, "root     {root}\n\n{:>10} {:>12}  class", "objects", "bytes")?;
    for (class, (count, bytes)) in totals(outline) {
        writeln!(out, "{count:>10} {bytes:>12}  {}", visible(&class))?;
    }
    let classes = outline.catalog.classes.iter();
    for class in classes.filter(|class| !matches!(class.name, ClassName::Native(_))) {
        write_class(outline, class, out)?;
    }
    Ok(())
}

/// Each class's objects and bytes, the largest first.
fn totals(outline: &Outline) -> Vec<(String, (usize, usize))> {
    let mut by_entry = HashMap::new();
    for object in &outline.objects {
        let class_entry = match object.content {
            Content::Scalar(class, _) => Err(class),
            Content::Cataloged(class_entry, _) => Ok(class_entry),
        };
        let (_, count, bytes) = by_entry.entry(class_entry).or_insert((object, 0, 0));
        *count += 1;
        *bytes += object.bytes;
    }
    let mut by_class = BTreeMap::<_, (usize, usize)>::new();
    for (example, count, bytes) in by_entry.into_values() {
        let total = by_class.entry(outline.class_name(example)).or_default();
        *total = (total.0 + count, total.1 + bytes);
    }
    let mut totals = Vec::from_iter(by_class);
    totals.sort_by_key(|&(_, (_, bytes))| std::cmp::Reverse(bytes));
    totals
}

fn write_class(outline: &Outline, class: &StoredClass, out: &mut impl Write) -> io::Result<()> {
    write!(out, "\nclass {}", visible(&class.name.to_string()))?;
    for (position, &parent) in class.parents.iter().enumerate() {
        let parent = visible(&outline.catalog.classes[parent].name.to_string());
        write!(out, "{} {parent}", if position == 0 { " is" } else { "," })?;
    }
    writeln!(out)?;
    let mut attributes = class.attributes.iter();
    attributes.try_for_each(|it| writeln!(out, "  {}: {}", visible(&it.name), it.ty.name()))
}
