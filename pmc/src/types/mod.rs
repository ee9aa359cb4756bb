//! The data types, one file each.

mod array;
mod bigint;
mod bignum;
mod boolean;
mod byte_buffer;
mod capture;
mod class;
mod complex;
mod exception;
mod float;
mod hash;
mod image_io;
mod image_strings;
mod integer;
mod iterator;
mod json_codec;
mod key;
mod missing_name;
mod multi_sub;
mod namespace;
mod native_method;
pub mod nested;
mod null;
mod object;
mod pmc_list;
mod rational;
mod role;
mod scalar;
mod string;
mod string_builder;
mod string_iterator;
mod undef;

pub use array::{ArrayElement, ArrayIterator, FixedArray, ResizableArray};
pub use bigint::BigInt;
pub use bignum::BigNum;
pub use boolean::Boolean;
pub use byte_buffer::ByteBuffer;
pub use capture::Capture;
pub use class::ClassObject;
pub use complex::Complex;
pub use exception::Exception;
pub use float::Float;
pub use hash::{
    AddrRegistry, Hash, HashIterator, HashIteratorKey, OrderedHash, OrderedHashIterator,
};
pub use image_io::{ImageFreezer, ImageThawer};
pub use integer::Integer;
pub use iterator::Iterator;
pub use key::Key;
pub use missing_name::MissingName;
pub use multi_sub::MultiSub;
pub(crate) use multi_sub::{Candidate, Constraint};
pub use namespace::{Global, NameSpace, SubEntry};
pub use native_method::NativeMethod;
pub use null::Null;
pub use object::Object;
pub use pmc_list::PmcList;
pub use rational::Rational;
pub use role::Role;
pub use scalar::Scalar;
pub use string::StringPmc;
pub use string_builder::StringBuilder;
pub use string_iterator::StringIterator;
pub use undef::Undef;

use crate::{DeferredType, Pmc, Runtime, Str};

pub(crate) static DEFERRED: [DeferredType; 3] = [
    DeferredType::of::<image_strings::ImageStrings>(),
    DeferredType::of::<PmcList>(),
    DeferredType::of::<Rational>().in_library("rational"),
];

/// Class comes first, and a parent before its children.
pub(crate) fn create_classes(rt: &Runtime) {
    rt.create_native_class::<ClassObject>();
    rt.create_native_class::<NativeMethod>();

    rt.create_native_class::<Scalar>();
    rt.create_native_class::<Integer>();
    rt.create_native_class::<Float>();
    rt.create_native_class::<StringPmc>();
    rt.create_native_class::<Undef>();
    rt.create_native_class::<Boolean>();
    rt.create_native_class::<Null>();
    rt.create_native_class::<BigInt>();
    rt.create_native_class::<BigNum>();
    rt.create_native_class::<Complex>();

    array::create_classes::<Pmc>(rt);
    array::create_classes::<Str>(rt);
    array::create_classes::<i64>(rt);
    array::create_classes::<f64>(rt);
    array::create_classes::<bool>(rt);
    rt.create_native_class::<Key>();
    rt.create_native_class::<Iterator>();
    rt.create_native_class::<ArrayIterator>();
    hash::create_classes(rt);
    rt.create_native_class::<Capture>();
    image_io::create_classes(rt);
    rt.create_native_class::<json_codec::JsonCodec>();

    rt.create_native_class::<Global>();
    rt.create_native_class::<NameSpace>();
    rt.create_native_class::<MultiSub>();
    rt.create_native_class::<Object>();
    rt.create_native_class::<Role>();

    rt.create_native_class::<StringBuilder>();
    rt.create_native_class::<StringIterator>();
    rt.create_native_class::<ByteBuffer>();
    rt.create_native_class::<Exception>();
    rt.create_native_class::<MissingName>();
}
