//! Hashes whose keys are not strings, or whose values are not PMCs.

use super::HashIteratorKey;
use crate::image::{ImageResult, ImageSink, ImageSource};
use crate::prelude::*;
use crate::types::nested;
use crate::{Entry, TableKey};
use std::hash::BuildHasher;

/// As `hash_key_type.pasm` numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyType {
    Int = 0,
    String = 2,
    /// PMCs of one class that are equal are the same key.
    Pmc = 3,
    Identity = 5,
}

impl KeyType {
    pub fn from_code(code: i64) -> Option<KeyType> {
        match code {
            0 => Some(KeyType::Int),
            2 | 6 => Some(KeyType::String),
            3 => Some(KeyType::Pmc),
            5 => Some(KeyType::Identity),
            _ => None,
        }
    }
}

/// As `datatypes.pasm` numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueType {
    Int = 1,
    String = 3,
    Pmc = 4,
}

impl ValueType {
    pub fn from_code(code: i64) -> Option<ValueType> {
        [ValueType::Int, ValueType::String, ValueType::Pmc]
            .into_iter()
            .find(|&ty| ty as i64 == code)
    }
}

/// An int, or a PMC by its identity. The hash code is kept, since finding it can run PIR.
#[derive(Clone, Copy)]
pub(super) struct TypedKey {
    pub value: Value,
    hash: u32,
}

impl PartialEq for TypedKey {
    #[inline(always)]
    fn eq(&self, other: &TypedKey) -> bool {
        self.hash == other.hash
            && match (self.value, other.value) {
                (Value::Int(one), Value::Int(other)) => one == other,
                (one, other) => one == other,
            }
    }
}

impl TypedKey {
    #[inline(always)]
    fn with_code(value: Value, code: u64) -> TypedKey {
        TypedKey { value, hash: foldhash::fast::FixedState::default().hash_one(code) as u32 }
    }
}

impl TableKey for TypedKey {
    #[inline(always)]
    fn hash32(&self) -> u32 {
        self.hash
    }

    fn freeze(table: &Table<Self, Pmc>, to: ImageSink) -> ImageResult<()> {
        to.map(table.len(), table.iter().map(|(key, &value)| (key.value, value.into())))
    }

    /// The hash codes only keep the keys apart until the first lookup finds the real ones.
    fn thaw(table: &mut Table<Self, Pmc>, from: ImageSource) -> ImageResult<()> {
        from.map(|key, value| table.insert_thawed(TypedKey::with_code(key, key.to_bits()), value))
    }
}

impl Trace for TypedKey {
    fn trace(&self, tracer: &mut Tracer) {
        self.value.trace(tracer);
    }
}

/// The types of a Hash's keys and values, and its entries if the keys are not strings.
#[pmc_type(name = "(HashTyping)")]
pub struct HashTyping {
    key_type: Cell<i64>,
    value_type: Cell<i64>,
    pub(super) table: Boxed<Table<TypedKey, Pmc>>,
    /// Hash codes can depend on addresses, so after a thaw they are found again.
    #[attribute(transient)]
    is_hashed: Cell<i64>,
}

#[pmc_impl]
impl HashTyping {
    pub(super) fn create(rt: &Runtime, (keys, values): (KeyType, ValueType)) -> Pmc {
        let typing = rt.create::<HashTyping>();
        typing.key_type.set(keys as i64);
        typing.value_type.set(values as i64);
        typing.pmc()
    }

    #[inline]
    pub(super) fn key_type(&self) -> KeyType {
        KeyType::from_code(self.key_type.get()).unwrap_or(KeyType::String)
    }

    #[inline]
    pub(super) fn value_type(&self) -> ValueType {
        ValueType::from_code(self.value_type.get()).unwrap_or(ValueType::Pmc)
    }
}

impl Ref<HashTyping> {
    /// The key of the entry that `part` names, whether or not there is one yet.
    #[inline(always)]
    pub(super) fn key_for(self, rt: &Runtime, part: Value) -> Res<TypedKey> {
        match part {
            Value::Int(int) if self.key_type() == KeyType::Int && self.is_hashed.get() != 0 => {
                Ok(TypedKey::with_code(part, int as u64))
            }
            _ => self.key_for_any(rt, part),
        }
    }

    fn key_for_any(self, rt: &Runtime, part: Value) -> Res<TypedKey> {
        if self.is_hashed.replace(1) == 0
            && let Err(thrown) = self.rehash(rt)
        {
            self.is_hashed.set(0);
            return Err(thrown);
        }
        let part = match part {
            Value::Pmc(pmc) => pmc.cast::<HashIteratorKey>().map_or(part, |entry| entry.part()),
            native => native,
        };
        if self.key_type() == KeyType::Int {
            return self.hashed(rt, part.to_int(rt)?.into());
        }
        let object = part.to_pmc(rt)?;
        let key = self.hashed(rt, object.into())?;
        if self.key_type() == KeyType::Identity {
            return Ok(key);
        }
        let candidates = self.table.borrow().keys_hashed(key.hash);
        for &candidate in &candidates {
            if let Value::Pmc(known) = candidate.value
                && known.class() == object.class()
                && nested::equal(rt, known, object)?
            {
                return Ok(candidate);
            }
        }
        Ok(key)
    }

    fn hashed(self, rt: &Runtime, value: Value) -> Res<TypedKey> {
        let has = |pmc: Pmc, entry| {
            self.key_type() == KeyType::Pmc
                && pmc.class().is_some_and(|class| class.customizes(entry))
        };
        let code = match value {
            Value::Pmc(pmc) if has(pmc, Entry::hashvalue) => pmc.hashvalue(rt)? as u64,
            Value::Pmc(pmc) if has(pmc, Entry::get_string) => {
                pmc.get_string(rt)?.hash_code().into()
            }
            _ => value.to_bits(),
        };
        Ok(TypedKey::with_code(value, code))
    }

    #[cold]
    fn rehash(self, rt: &Runtime) -> Res<()> {
        let entries: Rooted<_> =
            self.table.borrow().iter().map(|(&key, &value)| (key, value)).collect();
        let mut table = Table::with_capacity(entries.len());
        for &(key, value) in &entries {
            table.insert(self.hashed(rt, key.value)?, value);
        }
        *self.table.borrow_mut() = table;
        Ok(())
    }
}
