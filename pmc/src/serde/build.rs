//! From serde to a graph: [`Seed`] is both a serialiser and something to deserialise.

use super::view::View;
use super::{Error, check_depth};
use crate::types::{BigInt, Boolean, Hash, ResizableArray};
use crate::{Chars, Encoding, Pmc, Ref, Runtime, Str};
use dashu_int::IBig;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

/// Makes a PMC of the core types, whatever the running language maps them to.
#[derive(Clone, Copy)]
pub struct Seed<'a> {
    rt: &'a Runtime,
    depth: usize,
}

pub(super) fn boolean(rt: &Runtime, flag: bool) -> Pmc {
    let boolean = rt.create::<Boolean>();
    boolean.set(flag);
    boolean.pmc()
}

impl<'a> Seed<'a> {
    pub fn new(rt: &'a Runtime) -> Seed<'a> {
        Seed { rt, depth: 0 }
    }

    fn integer<T: Copy + TryInto<i64> + Into<IBig>>(self, int: T) -> Pmc {
        int.try_into().map(|small| self.rt.new_integer(small)).unwrap_or_else(|_| {
            let big = self.rt.create::<BigInt>();
            big.set(self.rt, int.into());
            big.pmc()
        })
    }

    fn string(self, text: &str) -> Pmc {
        self.rt.new_string(self.rt.str(text))
    }

    fn binary(self, bytes: &[u8]) -> Pmc {
        self.rt.new_string(self.rt.str_from_chars(Chars::Narrow(bytes), Encoding::Binary))
    }

    /// A container, which is the data of `variant` if there is one.
    fn open<T>(self, container: T, variant: Option<&'static str>) -> Result<Builder<'a, T>, Error> {
        check_depth(self.rt, self.depth)?;
        let inner = Seed { depth: self.depth + 1, ..self };
        Ok(Builder { inner, container, variant, key: Str::NULL })
    }

    fn array(self, variant: Option<&'static str>) -> Result<ArrayBuilder<'a>, Error> {
        self.open(self.rt.core().array.create(self.rt), variant)
    }

    fn hash(self, variant: Option<&'static str>) -> Result<HashBuilder<'a>, Error> {
        self.open(self.rt.new_hash(), variant)
    }
}

pub struct Builder<'a, T> {
    inner: Seed<'a>,
    container: T,
    variant: Option<&'static str>,
    key: Str,
}

type ArrayBuilder<'a> = Builder<'a, Ref<ResizableArray<Pmc>>>;
type HashBuilder<'a> = Builder<'a, Ref<Hash>>;

impl<T: Into<Pmc>> Builder<'_, T> {
    fn finish(self) -> Pmc {
        let (rt, data) = (self.inner.rt, self.container.into());
        let Some(variant) = self.variant else { return data };
        let tagged = rt.new_hash();
        tagged.insert(rt, rt.str(variant), data);
        tagged.pmc()
    }
}

impl ArrayBuilder<'_> {
    fn push(&self, item: Pmc) -> Result<(), Error> {
        let rt = self.inner.rt;
        let pushed = rt.check_heap_limit().and_then(|()| self.container.items.push(rt, item));
        pushed.map_err(|_| Error("an array is too large".into()))
    }
}

impl HashBuilder<'_> {
    fn set_key(&mut self, key: Pmc) -> Result<(), Error> {
        let rt = self.inner.rt;
        let text = key.exactly(rt.core().string).map(|string| View::Text(string.str_val.get()));
        self.key = match text.map_or_else(|| View::of(rt, key.into()), Ok)? {
            View::Text(text) => text,
            View::Int(int) => rt.str(&int.to_string()),
            View::Wide(int) => rt.str(&int.to_string()),
            View::Bool(flag) => rt.str(&flag.to_string()),
            _ => {
                return Err(Error("a hash's key must be a string, an integer or a boolean".into()));
            }
        };
        Ok(())
    }

    fn insert(&self, value: Pmc) -> Result<(), Error> {
        let rt = self.inner.rt;
        let inserted =
            rt.check_heap_limit().and_then(|()| self.container.try_insert(rt, self.key, value));
        inserted.map_err(|_| Error("a hash is too large".into()))
    }
}

/// Gives a [`Seed`] the methods of both traits for each scalar.
macro_rules! scalars {
    ($($serialize:ident $visit:ident($type:ty) = $make:expr;)*) => {
        macro_rules! serialize_scalars { () => {$(
            fn $serialize(self, value: $type) -> Result<Pmc, Error> {
                Visitor::$visit(self, value)
            }
        )*}}
        macro_rules! visit_scalars { () => {$(
            fn $visit<E>(self, value: $type) -> Result<Pmc, E> {
                Ok($make(self, value))
            }
        )*}}
    };
}

scalars! {
    serialize_bool visit_bool(bool) = |seed: Seed, flag| boolean(seed.rt, flag);
    serialize_i8 visit_i8(i8) = Seed::integer;
    serialize_i16 visit_i16(i16) = Seed::integer;
    serialize_i32 visit_i32(i32) = Seed::integer;
    serialize_i64 visit_i64(i64) = Seed::integer;
    serialize_i128 visit_i128(i128) = Seed::integer;
    serialize_u8 visit_u8(u8) = Seed::integer;
    serialize_u16 visit_u16(u16) = Seed::integer;
    serialize_u32 visit_u32(u32) = Seed::integer;
    serialize_u64 visit_u64(u64) = Seed::integer;
    serialize_u128 visit_u128(u128) = Seed::integer;
    serialize_f32 visit_f32(f32) = |seed: Seed, num: f32| seed.rt.new_float(num.into());
    serialize_f64 visit_f64(f64) = |seed: Seed, num| seed.rt.new_float(num);
    serialize_char visit_char(char) = |seed: Seed, letter: char| seed.string(&letter.to_string());
    serialize_str visit_str(&str) = Seed::string;
    serialize_bytes visit_bytes(&[u8]) = Seed::binary;
}

type Name = &'static str;

impl<'a> Serializer for Seed<'a> {
    type Ok = Pmc;
    type Error = Error;
    type SerializeSeq = ArrayBuilder<'a>;
    type SerializeTuple = ArrayBuilder<'a>;
    type SerializeTupleStruct = ArrayBuilder<'a>;
    type SerializeTupleVariant = ArrayBuilder<'a>;
    type SerializeMap = HashBuilder<'a>;
    type SerializeStruct = HashBuilder<'a>;
    type SerializeStructVariant = HashBuilder<'a>;

    serialize_scalars!();

    fn serialize_none(self) -> Result<Pmc, Error> {
        Ok(Pmc::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Pmc, Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Pmc, Error> {
        Ok(Pmc::NULL)
    }

    fn serialize_unit_struct(self, _: Name) -> Result<Pmc, Error> {
        Ok(Pmc::NULL)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<Pmc, Error> {
        Ok(self.string(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: Name,
        value: &T,
    ) -> Result<Pmc, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<Pmc, Error> {
        self.collect_map([(variant, value)])
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<ArrayBuilder<'a>, Error> {
        self.array(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<ArrayBuilder<'a>, Error> {
        self.array(None)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<ArrayBuilder<'a>, Error> {
        self.array(None)
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<ArrayBuilder<'a>, Error> {
        self.array(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<HashBuilder<'a>, Error> {
        self.hash(None)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<HashBuilder<'a>, Error> {
        self.hash(None)
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<HashBuilder<'a>, Error> {
        self.hash(Some(variant))
    }
}

macro_rules! compounds {
    ($($trait:ident for $builder:ident { $($methods:tt)* })*) => {$(
        impl ser::$trait for $builder<'_> {
            type Ok = Pmc;
            type Error = Error;

            $($methods)*

            fn end(self) -> Result<Pmc, Error> {
                Ok(self.finish())
            }
        }
    )*};
}

macro_rules! element {
    ($method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
            self.push(value.serialize(self.inner)?)
        }
    };
}

macro_rules! field {
    () => {
        fn serialize_field<T: Serialize + ?Sized>(
            &mut self,
            name: Name,
            value: &T,
        ) -> Result<(), Error> {
            self.key = self.inner.rt.intern(name);
            ser::SerializeMap::serialize_value(self, value)
        }
    };
}

compounds! {
    SerializeSeq for ArrayBuilder { element!(serialize_element); }
    SerializeTuple for ArrayBuilder { element!(serialize_element); }
    SerializeTupleStruct for ArrayBuilder { element!(serialize_field); }
    SerializeTupleVariant for ArrayBuilder { element!(serialize_field); }
    SerializeStruct for HashBuilder { field!(); }
    SerializeStructVariant for HashBuilder { field!(); }
    SerializeMap for HashBuilder {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
            self.set_key(key.serialize(self.inner)?)
        }

        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
            self.insert(value.serialize(self.inner)?)
        }
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Pmc;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Pmc, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Pmc;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("any value")
    }

    visit_scalars!();

    fn visit_unit<E>(self) -> Result<Pmc, E> {
        Ok(Pmc::NULL)
    }

    fn visit_none<E>(self) -> Result<Pmc, E> {
        Ok(Pmc::NULL)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Pmc, D::Error> {
        self.deserialize(from)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Pmc, D::Error> {
        self.deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Pmc, A::Error> {
        let array = self.array(None).map_err(de::Error::custom)?;
        while let Some(item) = from.next_element_seed(array.inner)? {
            array.push(item).map_err(de::Error::custom)?;
        }
        Ok(array.finish())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Pmc, A::Error> {
        let mut hash = self.hash(None).map_err(de::Error::custom)?;
        while let Some(key) = from.next_key_seed(hash.inner)? {
            hash.set_key(key).map_err(de::Error::custom)?;
            hash.insert(from.next_value_seed(hash.inner)?).map_err(de::Error::custom)?;
        }
        Ok(hash.finish())
    }
}
