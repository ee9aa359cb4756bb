//! Showing objects. It reads their slots and their native parts, so no override runs.

use crate::types::Sub;
use pmc::prelude::*;
use pmc::types::{
    BigInt, BigNum, Boolean, ByteBuffer, FixedArray, Float, Hash, Integer, OrderedHash, Rational,
    ResizableArray, StringBuilder, StringPmc,
};
use pmc::{AttributeType, Entry, Override};
use std::fmt::Write;
use std::ops::Range;

/// How much of a value a summary shows.
const MOST_CHARACTERS: usize = 200;
const MOST_MEMBERS: usize = 12;

#[derive(PartialEq)]
pub enum Member {
    Attribute(String),
    Index(usize),
    Key(String),
}

impl std::fmt::Display for Member {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Member::Attribute(name) => write!(f, "{}", printable(name)),
            Member::Index(index) => write!(f, "[{index}]"),
            Member::Key(key) => write!(f, "[{key:?}]"),
        }
    }
}

/// The text with its control characters, other than tabs, written as escapes.
pub fn printable(text: &str) -> String {
    let show = |it: char| {
        if it.is_control() && it != '\t' { it.escape_debug().to_string() } else { it.into() }
    };
    text.chars().map(show).collect()
}

/// The length of an array, and its element at an index.
fn array_part(object: Pmc, index: usize) -> Option<(usize, Option<Value>)> {
    macro_rules! try_each {
        ($($element:ty),*) => {$(
            if let Some(array) = object.cast::<ResizableArray<$element>>() {
                return Some((array.items.len(), array.items.get(index).map(Value::from)));
            }
            if let Some(array) = object.cast::<FixedArray<$element>>() {
                return Some((array.items.len(), array.items.get(index).map(Value::from)));
            }
        )*};
    }
    try_each!(Pmc, i64, f64, Str, bool);
    let bytes = object.cast::<ByteBuffer>()?;
    Some((bytes.bytes.len(), bytes.bytes.get(index).map(|byte| i64::from(byte).into())))
}

fn entries(object: Pmc) -> Option<Rooted<(Value, Pmc)>> {
    if let Some(hash) = object.cast::<OrderedHash>() {
        return Some(hash.entries().iter().map(|&(key, value)| (key.into(), value)).collect());
    }
    Some(object.cast::<Hash>()?.typed_entries())
}

fn key_of(key: Value) -> Member {
    Member::Key(match key {
        Value::Str(name) => name.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Num(number) => number.to_string(),
        Value::Pmc(object) => format!("{}@{:p}", object.class_name(), object.raw()),
    })
}

/// Whether it is a core scalar, which its summary shows whole.
fn is_plain_scalar(object: Pmc) -> bool {
    let is_core = object.class().is_some_and(|class| class.native().is_some());
    is_core
        && (object.is::<Integer>()
            || object.is::<Float>()
            || object.is::<StringPmc>()
            || object.is::<Boolean>())
}

/// The length of an array, or zero.
pub fn length(value: Value) -> usize {
    let Value::Pmc(object) = value else { return 0 };
    array_part(object, 0).map_or(0, |part| part.0)
}

/// Shows `visit` an object's attributes and its entries, but not an array's elements.
pub fn visit_named(value: Value, mut visit: impl FnMut(Member, Value)) {
    let Value::Pmc(object) = value else { return };
    let Some(class) = object.class().filter(|_| !is_plain_scalar(object)) else { return };
    for slot in &class.layout().slots {
        let (attribute, flags) = (slot.attribute, slot.attribute.flags);
        if attribute.ty != AttributeType::Pointer && !flags.private && !flags.trusted {
            visit(Member::Attribute(attribute.name.to_string()), object.read_slot(slot));
        }
    }
    entries(object)
        .iter()
        .flat_map(|all| all.iter())
        .for_each(|&(key, it)| visit(key_of(key), it.into()));
}

pub fn visit_elements(value: Value, range: Range<usize>, mut visit: impl FnMut(Member, Value)) {
    let Value::Pmc(object) = value else { return };
    for (index, element) in range.map_while(|index| Some((index, array_part(object, index)?.1?))) {
        visit(Member::Index(index), element);
    }
}

pub fn member(value: Value, wanted: &Member) -> Option<Value> {
    let mut found = None;
    let keep = |member: Member, value| {
        if member == *wanted {
            found = Some(value);
        }
    };
    match *wanted {
        Member::Index(index) => visit_elements(value, index..index.saturating_add(1), keep),
        _ => visit_named(value, keep),
    }
    found
}

/// Whether it may have attributes, entries or elements.
pub fn is_compound(value: Value) -> bool {
    matches!(value, Value::Pmc(object) if !object.is_null() && !is_plain_scalar(object))
}

pub fn type_name(value: Value) -> String {
    match value {
        Value::Int(_) => "int".into(),
        Value::Num(_) => "num".into(),
        Value::Str(_) => "string".into(),
        Value::Pmc(object) => printable(&object.class_name()),
    }
}

/// The text of a core type that is one value.
fn scalar_text(rt: &Runtime, object: Pmc) -> Option<String> {
    let class = object.class().filter(|class| class.native().is_some())?;
    if let Some(address) = crate::nci::address_in(object) {
        return Some(format!("{address:#x}"));
    }
    if let Some(text) = object.cast::<StringPmc>() {
        return Some(summary(rt, text.str_val.get().into(), 0));
    }
    let has_text = is_plain_scalar(object)
        || object.is::<BigInt>()
        || object.is::<BigNum>()
        || object.is::<Rational>()
        || object.is::<StringBuilder>();
    if !has_text || class.find_override(Override::of(Entry::get_string)).is_some() {
        return None;
    }
    let text = object.get_string(rt).ok()?;
    Some(if object.is::<StringBuilder>() { summary(rt, text.into(), 0) } else { text.to_string() })
}

/// One line, with the members of objects down to `depth` levels.
pub fn summary(rt: &Runtime, value: Value, depth: usize) -> String {
    let object = match value {
        Value::Int(number) => return number.to_string(),
        Value::Num(number) => return format!("{number:?}"),
        Value::Str(text) if text.is_null() => return "null".into(),
        Value::Str(text) if text.len() > MOST_CHARACTERS => {
            let start = text.slice(rt, 0..MOST_CHARACTERS).to_string();
            return format!("{start:?}... ({} characters)", text.len());
        }
        Value::Str(text) => return format!("{:?}", text.to_string()),
        Value::Pmc(object) if object.is_null() => return "null".into(),
        Value::Pmc(object) => object,
    };
    let mut text = type_name(value);
    let name = object.as_class().map(|class| class.full_name().to_string());
    let name = name.or_else(|| Some(object.cast::<Sub>()?.full_name()));
    if let Some(own) = name.map(|name| printable(&name)).or_else(|| scalar_text(rt, object)) {
        return format!("{text} {own}");
    }
    let (mut members, mut count) = (Vec::new(), length(value));
    let mut show = |member: Member, value| {
        if depth > 0 && members.len() < MOST_MEMBERS {
            let value = summary(rt, value, depth - 1);
            members.push(if let Member::Index(_) = member {
                value
            } else {
                format!("{member} = {value}")
            });
        }
    };
    visit_named(value, |member, value| {
        count += 1;
        show(member, value);
    });
    visit_elements(value, 0..MOST_MEMBERS, show);
    if members.len() < count {
        members.push(if depth == 0 { "...".into() } else { format!("... {count} in all") });
    }
    if array_part(object, 0).is_some() {
        _ = write!(text, " [{}]", members.join(", "));
    } else if count > 0 || object.is::<Hash>() {
        _ = write!(text, " {{{}}}", members.join(", "));
    }
    text
}
