//! The graph for Graphviz: a box for each object, with its plain values inside.

use super::visible;
use pmc::image::Outline;
use pmc::image::catalog::ClassEntry;
use pmc::image::outline::{Content, Datum, Object, Step};
use std::io::{self, Write};

/// A box lists this many values, and a line shows this many characters.
const SHOWN_VALUES: usize = 20;
const SHOWN_CHARS: usize = 60;

pub fn write(outline: &Outline, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "digraph image {{\n  node [shape=box, fontname=monospace];")?;
    for (id, object) in outline.objects.iter().enumerate() {
        if id == 0 || object.lone_scalar().is_none() {
            write_object(outline, id, object, out)?;
        }
    }
    writeln!(out, "}}")
}

fn write_object(
    outline: &Outline,
    id: usize,
    object: &Object,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut lines = vec![outline.class_name(object)];
    match &object.content {
        Content::Scalar(_, value) => lines.push(plain(outline, value)),
        Content::Cataloged(class_entry, _) => match &outline.catalog.class_entries[*class_entry] {
            ClassEntry::Class(class) => {
                lines.push(outline.catalog.classes[*class].name.to_string())
            }
            ClassEntry::NameSpace(path) | ClassEntry::Role(path) => lines.push(path.join(";")),
            ClassEntry::Instance(_) | ClassEntry::Shared(_) => {}
        },
    }
    let (mut edges, mut hidden) = (Vec::new(), 0);
    outline.for_each_value(object, |step, value| match value {
        &Datum::Object(to) if outline.objects[to].lone_scalar().is_none() => edges.push((step, to)),
        _ if lines.len() > SHOWN_VALUES => hidden += 1,
        _ => lines.push(format!("{} = {}", label(&step), plain(outline, value))),
    });
    if hidden > 0 {
        lines.push(format!("and {hidden} more"));
    }
    let text: String = lines.iter().map(|line| escape(line) + "\\l").collect();
    writeln!(out, "  o{id} [label=\"{text}\"];")?;
    for (step, to) in edges {
        writeln!(out, "  o{id} -> o{to} [label=\"{}\"];", escape(&label(&step)))?;
    }
    Ok(())
}

fn label(step: &Step) -> String {
    let step = step.to_string();
    step.strip_prefix('.').unwrap_or(&step).into()
}

fn plain(outline: &Outline, value: &Datum) -> String {
    match value {
        Datum::Int(int) => int.to_string(),
        Datum::Float(num) => format!("{num:?}"),
        Datum::String(at) => {
            format!("'{}'", String::from_iter(outline.strings[*at].text.chars().take(SHOWN_CHARS)))
        }
        Datum::Bytes(bytes) => format!("{} bytes", bytes.len()),
        Datum::Object(id) => outline.objects[*id]
            .lone_scalar()
            .map(|value| plain(outline, value))
            .unwrap_or_default(),
        Datum::Null | Datum::List(_) | Datum::Map(_) => "null".into(),
    }
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn escape(line: &str) -> String {
    let cut = line.char_indices().nth(SHOWN_CHARS).map(|(end, _)| format!("{}...", &line[..end]));
    let line = visible(cut.as_deref().unwrap_or(line));
    line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
