//! From a graph to serde: [`Graph`] is both something to serialise and a deserialiser.

use super::view::View;
use super::{Error, check_depth};
use crate::{Chars, Encoding, Pmc, Runtime, Str, Value};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde::ser::{Error as _, Serialize, Serializer};
use std::borrow::Cow;

/// A value in a graph, with the containers that it is in.
#[derive(Clone, Copy)]
pub struct Graph<'a> {
    rt: &'a Runtime,
    value: Value,
    container: Option<&'a Graph<'a>>,
    depth: usize,
    /// Whether it is a map's key, where a string may stand for a number.
    is_key: bool,
}

impl<'a> Graph<'a> {
    pub fn new(rt: &'a Runtime, root: Pmc) -> Graph<'a> {
        Graph { rt, value: root.into(), container: None, depth: 0, is_key: false }
    }

    fn child(&'a self, value: Value) -> Graph<'a> {
        Graph { value, container: Some(self), depth: self.depth + 1, is_key: false, ..*self }
    }

    fn entry(&'a self, &(key, value): &(Value, Value)) -> (Graph<'a>, Graph<'a>) {
        (Graph { is_key: true, ..self.child(key) }, self.child(value))
    }

    fn view(&self) -> Result<View, Error> {
        let view = View::of(self.rt, self.value)?;
        if let (View::Sequence(_) | View::Map(_), Value::Pmc(pmc)) = (&view, self.value) {
            let mut containers = std::iter::successors(self.container, |graph| graph.container);
            if containers.any(|container| container.value == self.value) {
                let class = pmc.class_name();
                return Err(Error(format!("the data has a cycle: a {class} contains itself")));
            }
            check_depth(self.rt, self.depth)?;
        }
        Ok(view)
    }

    /// The value itself, or the number that a key spells: a Hash makes strings of all keys.
    fn number(self) -> Self {
        let (Value::Str(text), true) = (self.value, self.is_key) else { return self };
        let parsed =
            utf8(&text).parse().ok().and_then(|int: i128| super::to_pmc(self.rt, &int).ok());
        Graph { value: parsed.map_or(self.value, Value::Pmc), ..self }
    }
}

fn utf8(text: &Str) -> Cow<'_, str> {
    match text.chars() {
        Chars::Narrow(bytes) if bytes.is_ascii() => String::from_utf8_lossy(bytes),
        _ => text.to_string().into(),
    }
}

/// A binary string, unless it is text in any encoding.
fn bytes(text: &Str) -> Option<&[u8]> {
    match text.chars() {
        Chars::Narrow(bytes) if text.encoding() == Encoding::Binary && !bytes.is_ascii() => {
            Some(bytes)
        }
        _ => None,
    }
}

impl Serialize for Graph<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.view().map_err(S::Error::custom)? {
            View::Null => to.serialize_unit(),
            View::Bool(flag) => to.serialize_bool(flag),
            View::Int(int) => to.serialize_i64(int),
            View::Wide(int) => to.serialize_i128(int),
            View::Unsigned(int) => to.serialize_u128(int),
            View::Float(num) => to.serialize_f64(num),
            View::Text(text) => match bytes(&text) {
                Some(bytes) => to.serialize_bytes(bytes),
                None => to.serialize_str(&utf8(&text)),
            },
            View::Sequence(items) => to.collect_seq(items.iter().map(|&item| self.child(item))),
            View::Map(entries) => to.collect_map(entries.iter().map(|entry| self.entry(entry))),
        }
    }
}

impl<'de> IntoDeserializer<'de, Error> for Graph<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.number().deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Graph<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.view()? {
            View::Null => visitor.visit_unit(),
            View::Bool(flag) => visitor.visit_bool(flag),
            View::Int(int) => visitor.visit_i64(int),
            View::Wide(int) => match u64::try_from(int) {
                Ok(unsigned) => visitor.visit_u64(unsigned),
                Err(_) => visitor.visit_i128(int),
            },
            View::Unsigned(int) => visitor.visit_u128(int),
            View::Float(num) => visitor.visit_f64(num),
            View::Text(text) => match bytes(&text) {
                Some(bytes) => visitor.visit_bytes(bytes),
                None => visitor.visit_str(&utf8(&text)),
            },
            View::Sequence(items) => {
                SeqDeserializer::new(items.iter().map(|&item| self.child(item)))
                    .deserialize_any(visitor)
            }
            View::Map(entries) => {
                MapDeserializer::new(entries.iter().map(|entry| self.entry(entry)))
                    .deserialize_any(visitor)
            }
        }
    }

    /// PIR's truth values are mostly the integers 0 and 1.
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.view()? {
            View::Int(int @ (0 | 1)) => visitor.visit_bool(int == 1),
            View::Text(text) if self.is_key && (text == "true" || text == "false") => {
                visitor.visit_bool(text == "true")
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.view()? {
            View::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.view()? {
            View::Text(name) => visitor.visit_enum(utf8(&name).into_deserializer()),
            View::Map(entries) if entries.len() == 1 => {
                let only = MapDeserializer::new(entries.iter().map(|entry| self.entry(entry)));
                visitor.visit_enum(MapAccessDeserializer::new(only))
            }
            _ => Err(Error("an enum is a string, or a hash with one entry".into())),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    serde::forward_to_deserialize_any! {
        f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier
    }
}
