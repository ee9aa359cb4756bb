//! The objects of an image or of a constant table.

use crate::{Text, Type};
use std::ops::{Index, Range};

/// A position in [`Graph::objects`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

/// A position in [`Graph::texts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextId(pub u32);

/// An object, or null.
pub type Reference = Option<ObjectId>;

/// Every id in it is in bounds, but an object may be of another type than its place calls for.
#[derive(Default)]
pub struct Graph<'a> {
    pub objects: Vec<Object>,
    /// A constant table's strings come first, at their numbers there.
    pub texts: Vec<Text<'a>>,
}

/// The constants of a bytecode file.
pub struct Constants<'a> {
    pub floats: Vec<f64>,
    pub graph: Graph<'a>,
    /// How many of the graph's texts are the table's strings. A null one stands as an empty one.
    pub strings: usize,
    pub objects: Vec<Reference>,
    /// Each `:tag`, and the position in `objects` of the sub that has it.
    pub tags: Vec<(TextId, usize)>,
}

pub struct Object {
    pub ty: Type,
    pub body: Body,
    /// A Hash.
    pub properties: Reference,
    /// What its type and its body take in the file.
    pub bytes: u32,
}

pub enum Body {
    /// Parrot stores nothing of this type.
    Blank,
    /// An Integer or a Boolean.
    Integer(i64),
    Float(f64),
    String(Option<TextId>),
    Complex(f64, f64),
    Integers(Box<[i64]>),
    Strings(Box<[Option<TextId>]>),
    Booleans(Box<[bool]>),
    /// A PMC array or a MultiSub.
    Objects(Box<[Reference]>),
    /// A Hash, a LexInfo or a NameSpace.
    Hash(Box<Hash>),
    /// A Hash of arrays, each with an entry's key and value, the entry before it and the one after.
    OrderedHash(Reference),
    Capture {
        array: Reference,
        hash: Reference,
    },
    Key(Box<[KeyPart]>),
    Exception(Box<Exception>),
    /// A Sub or a Coroutine.
    Sub(Box<Sub>),
    /// A Class, or the PMCProxy of a core type.
    Class(Box<Class>),
    /// `attributes` is an array with those of each class in the method resolution order.
    Instance {
        class: Reference,
        attributes: Reference,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum {
    Int(i64),
    Float(f64),
    String(Option<TextId>),
    Object(Reference),
}

pub struct Hash {
    /// As in `hash_key_type.pasm`.
    pub key_type: i64,
    /// As in `datatypes.pasm`.
    pub value_type: i64,
    pub entries: Vec<(Datum, Datum)>,
}

#[derive(Clone, Copy)]
pub enum KeyPart {
    Int(i64),
    String(Option<TextId>),
    IntRegister(i64),
    StringRegister(i64),
    PmcRegister(i64),
}

pub struct Exception {
    pub ty: i64,
    pub severity: i64,
    pub exit_code: i64,
    pub message: Option<TextId>,
    pub payload: Reference,
}

pub struct Sub {
    /// Its words in the code of its bytecode file.
    pub code: Range<usize>,
    /// What the method `pf_flags` gives.
    pub flags: i64,
    pub name: Option<TextId>,
    pub method_name: Option<TextId>,
    pub ns_entry_name: Option<TextId>,
    pub hll: Option<TextId>,
    /// What the method `comp_flags` gives.
    pub compiler_flags: i64,
    /// The number of the vtable entry that it overrides, or -1.
    pub vtable: i64,
    /// How many I, N, S and P registers it has.
    pub registers: [i64; 4],
    pub subid: Option<TextId>,
    /// A String or a Key. [`Graph::path`] reads it.
    pub namespace: Reference,
    /// An array of type numbers, Strings and Keys.
    pub multi_signature: Reference,
    pub outer: Reference,
    /// A LexInfo, from each name to four times its register's number plus its kind.
    pub lexicals: Reference,
}

pub struct Class {
    pub name: Option<TextId>,
    /// The path of its namespace, with `;` between the parts.
    pub full_name: Option<TextId>,
    /// A Hash whose keys are their names, in the order of an instance's array.
    pub attributes: Reference,
    /// An array.
    pub parents: Reference,
}

impl Index<ObjectId> for Graph<'_> {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }
}

impl<'a> Index<TextId> for Graph<'a> {
    type Output = Text<'a>;

    fn index(&self, id: TextId) -> &Text<'a> {
        &self.texts[id.0 as usize]
    }
}

impl Graph<'_> {
    pub fn body(&self, reference: Reference) -> Option<&Body> {
        reference.map(|id| &self[id].body)
    }

    pub fn sub(&self, reference: Reference) -> Option<&Sub> {
        if let Body::Sub(sub) = self.body(reference)? { Some(sub) } else { None }
    }

    pub fn array(&self, reference: Reference) -> Option<&[Reference]> {
        if let Body::Objects(items) = self.body(reference)? { Some(items) } else { None }
    }

    pub fn hash(&self, reference: Reference) -> Option<&Hash> {
        if let Body::Hash(hash) = self.body(reference)? { Some(hash) } else { None }
    }

    /// The names in a String, or in a Key of strings. Null has none.
    pub fn path(&self, reference: Reference) -> Option<Vec<TextId>> {
        let name = |part: &KeyPart| if let KeyPart::String(name) = *part { name } else { None };
        match self.body(reference) {
            None => Some(Vec::new()),
            Some(&Body::String(name)) => Some(vec![name?]),
            Some(Body::Key(parts)) => parts.iter().map(name).collect(),
            Some(_) => None,
        }
    }
}
