//! Hash and its kin.
//!
//! A Hash is nearly always a table from strings to PMCs, and is then just that. One that is given
//! another type of key or value points to a [`HashTyping`], which has the rest.

mod entry;
mod iterator;
mod ordered;
mod record;
mod registry;
mod typing;

pub use entry::HashIteratorKey;
pub use iterator::{HashIterator, OrderedHashIterator};
pub use ordered::OrderedHash;
pub use registry::AddrRegistry;
pub use typing::HashTyping;

use super::{Key, nested};
use crate::prelude::*;
use crate::string::Name;
use std::ops::Range;
use typing::{KeyType, TypedKey, ValueType};

pub(super) fn create_classes(rt: &Runtime) {
    rt.create_native_class::<Hash>();
    rt.create_native_class::<HashTyping>();
    rt.create_native_class::<HashIterator>();
    rt.create_native_class::<HashIteratorKey>();
    rt.create_native_class::<OrderedHash>();
    rt.create_native_class::<OrderedHashIterator>();
    rt.create_native_class::<AddrRegistry>();
}

/// A table that iterates in insertion order. Its keys are strings and its values PMCs,
/// unless it is told otherwise.
#[pmc_type(provides = "hash")]
pub struct Hash {
    pub table: Dictionary,
    #[attribute(private)]
    pub typing: Field<Pmc>,
}

/// One part of a key, converted for the table that holds it.
#[derive(Clone, Copy)]
enum HashKey {
    Name(Name),
    Typed(Ref<HashTyping>, TypedKey),
}

#[pmc_impl]
impl Hash {
    /// Whether it maps strings to PMCs, so that [`Hash::get`] and [`Hash::try_insert`] do all that
    /// keyed access does with a string that is not null.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.typing.get().is_null()
    }

    #[inline]
    pub fn get(&self, key: Str) -> Option<Pmc> {
        self.table.get(key)
    }

    /// For a hash of modest size: if the system refuses to let it grow, the process ends.
    pub fn insert(&self, rt: &Runtime, key: Str, value: Pmc) {
        self.table.put(rt, key, value);
    }

    /// For a hash whose size the program chooses.
    #[inline]
    pub fn try_insert(&self, rt: &Runtime, key: Str, value: Pmc) -> Res<()> {
        self.table.insert(rt, key, value)
    }

    /// Returns whether the key was there.
    #[inline]
    pub fn remove(&self, key: Str) -> bool {
        self.table.remove(key)
    }

    /// The entries whose keys are strings.
    pub fn entries(&self) -> Rooted<(Str, Pmc)> {
        self.table.iter().collect()
    }

    #[inline(always)]
    fn typing(&self) -> Option<Ref<HashTyping>> {
        self.typing.get().cast()
    }

    /// Where the entries are, if their keys are not strings.
    #[inline(always)]
    fn typed_keys(&self) -> Option<Ref<HashTyping>> {
        self.typing().filter(|typing| typing.key_type() != KeyType::String)
    }

    fn count(&self) -> usize {
        match self.typed_keys() {
            Some(typing) => typing.table.borrow().len(),
            None => self.table.len(),
        }
    }

    /// The serial numbers of the entries that it has now.
    fn serials(&self) -> Range<usize> {
        match self.typed_keys() {
            Some(typing) => typing.table.borrow().serials(),
            None => self.table.serials(),
        }
    }

    fn rank(&self, serial: usize) -> usize {
        match self.typed_keys() {
            Some(typing) => typing.table.borrow().rank(serial),
            None => self.table.rank(serial),
        }
    }

    /// Every key, of whatever type, with its stored value.
    pub fn typed_entries(&self) -> Rooted<(Value, Pmc)> {
        match self.typed_keys() {
            Some(typing) => {
                typing.table.borrow().iter().map(|(key, &value)| (key.value, value)).collect()
            }
            None => self.table.iter().map(|(key, value)| (key.into(), value)).collect(),
        }
    }

    #[inline(always)]
    fn has_any_in(&self, serials: Range<usize>) -> bool {
        if self.is_plain() {
            self.table.has_any_in(serials)
        } else {
            self.first_in(serials).is_some()
        }
    }

    /// The serial number, key and stored value of the first entry among `serials`.
    #[inline(always)]
    fn first_in(&self, serials: Range<usize>) -> Option<(usize, Value, Pmc)> {
        if let Some(typing) = self.typed_keys() {
            let table = typing.table.borrow();
            return table.first_in(serials).map(|(at, key, &value)| (at, key.value, value));
        }
        self.table.first_in(serials).map(|(at, key, value)| (at, key.into(), value))
    }

    #[vtable(restartable)]
    #[vtable(name = "get_integer", restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.count() as i64
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.count() as f64
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.count() > 0
    }

    #[vtable(restartable)]
    fn get_string(this: Pmc, rt: &Runtime) -> Str {
        rt.str(&format!("Hash[{:p}]", this.raw()))
    }

    #[vtable(restartable)]
    fn get_repr(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        let parts = this.walk().map(|(key, value)| {
            let name = key.to_str(rt)?;
            let is_number = name.chars().iter().all(|code| (0x30..=0x39).contains(&code));
            let quote = rt.str(if is_number { "" } else { "'" });
            let label = quote.concat(rt, name)?.concat(rt, quote)?.concat(rt, rt.str(":"))?;
            label.concat(rt, if value.is_null() { rt.str("null") } else { value.get_string(rt)? })
        });
        nested::describe(rt, parts, ["{", ", ", "}"])
    }

    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<bool> {
        if other.is_null() || !other.does(rt, rt.intern("hash"))? {
            return Ok(false);
        }
        if other.elements(rt)? != this.count() as i64 {
            return Ok(false);
        }
        for (key, value) in this.walk() {
            if !other.exists_keyed(rt, key)?
                || !nested::equal(rt, value, other.get_keyed(rt, key, Kind::Pmc)?.to_pmc(rt)?)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[vtable(restartable)]
    fn get_iter(this: Ref<Self>, rt: &Runtime) -> Pmc {
        HashIterator::over(rt, this)
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let (value, rest) = this.follow(rt, key)?;
        match value {
            Some(value) if want == Kind::Pmc && rest.is_null() => {
                this.hand_out(rt, value).map(Value::Pmc)
            }
            _ => nested::get(rt, value, rest, want),
        }
    }

    #[vtable(restartable)]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let (part, rest) = Key::split(key);
        if rest.is_null() {
            return this.store(rt, part, value);
        }
        nested::set(rt, this.find(rt, part)?.unwrap_or_default(), rest, value, "hashes")
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (value, rest) = this.follow(rt, key)?;
        nested::entry_exists(rt, value, rest)
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let (value, rest) = this.follow(rt, key)?;
        nested::item_defined(rt, value.unwrap_or_default().into(), rest)
    }

    #[vtable(restartable)]
    fn delete_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<()> {
        let (part, rest) = Key::split(key);
        if !rest.is_null() {
            return nested::delete(rt, this.find(rt, part)?.unwrap_or_default(), rest);
        }
        this.discard(rt, part)
    }

    fn types(&self) -> (KeyType, ValueType) {
        self.typing().map_or(PLAIN, |typing| (typing.key_type(), typing.value_type()))
    }

    fn reset(&self, rt: &Runtime, types: (KeyType, ValueType)) {
        self.table.clear();
        self.typing.set(if types == PLAIN { Pmc::NULL } else { HashTyping::create(rt, types) });
    }

    /// Empties it, and sets the type of its keys to a constant of `hash_key_type.pasm`.
    #[method]
    #[vtable(name = "set_integer_native", restartable)]
    fn set_key_type(this: Ref<Self>, rt: &Runtime, code: i64) -> Res<()> {
        nested::require_writable(rt, this.pmc(), "set_key_type")?;
        let unknown = || rt.error(ErrorKind::Unimplemented, "Hash: Unknown key type");
        this.reset(rt, (KeyType::from_code(code).ok_or_else(unknown)?, this.types().1));
        Ok(())
    }

    /// The type of its keys.
    #[method]
    fn get_key_type(this: Ref<Self>, _: &Runtime) -> i64 {
        this.types().0 as i64
    }

    /// Empties it, and sets the type of its values to a constant of `datatypes.pasm`.
    #[method]
    #[vtable(name = "init_int", restartable)]
    fn set_value_type(this: Ref<Self>, rt: &Runtime, code: i64) -> Res<()> {
        nested::require_writable(rt, this.pmc(), "set_value_type")?;
        let unknown =
            || rt.error(ErrorKind::Unimplemented, format!("Hash: unsupported entry_type {code}"));
        this.reset(rt, (this.types().0, ValueType::from_code(code).ok_or_else(unknown)?));
        Ok(())
    }

    /// The type of its values.
    #[method]
    fn get_value_type(this: Ref<Self>, _: &Runtime) -> i64 {
        this.types().1 as i64
    }

    /// Stores every entry of another Hash.
    #[method(restartable)]
    fn update(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<()> {
        nested::require_writable(rt, this.pmc(), "update")?;
        let message = "Hash: don't know how to update from a non-Hash type";
        let other =
            other.cast::<Self>().ok_or_else(|| rt.error(ErrorKind::Unimplemented, message))?;
        if this.is_plain() && other.is_plain() {
            return this.table.extend(rt, &other.table);
        }
        rt.become_irrevocable()?;
        other
            .walk()
            .try_for_each(|(key, value)| this.store(rt, key, other.hand_out(rt, value)?.into()))
    }
}

const PLAIN: (KeyType, ValueType) = (KeyType::String, ValueType::Pmc);

/// One part of a key, as the key of a table of strings.
#[inline(always)]
fn name_from(rt: &Runtime, part: Value) -> Res<Str> {
    let name = part.to_str(rt)?;
    if name.is_null() {
        return Err(rt.error(ErrorKind::UnexpectedNull, "hash: can't use null as key"));
    }
    Ok(name)
}

/// These can run PIR, which may change the hash, so none holds on to its tables.
impl Ref<Hash> {
    #[inline(always)]
    fn place(self, rt: &Runtime, part: Value) -> Res<HashKey> {
        match self.typed_keys() {
            None => match part {
                Value::Int(int) if let Some(name) = Name::of_int(int) => Ok(HashKey::Name(name)),
                _ => Ok(HashKey::Name(name_from(rt, part)?.into())),
            },
            Some(typing) => Ok(HashKey::Typed(typing, typing.key_for(rt, part)?)),
        }
    }

    /// The stored value under one part of a key.
    #[inline(always)]
    fn find(self, rt: &Runtime, part: Value) -> Res<Option<Pmc>> {
        Ok(match self.place(rt, part)? {
            HashKey::Name(name) => self.table.get(name),
            HashKey::Typed(typing, key) => typing.table.borrow().get(&key).copied(),
        })
    }

    /// The stored value under the key's first part, and the rest of the key.
    #[inline(always)]
    fn follow(self, rt: &Runtime, key: Value) -> Res<(Option<Pmc>, Pmc)> {
        let (part, rest) = Key::split(key);
        Ok((self.find(rt, part)?, rest))
    }

    #[inline(always)]
    fn store(self, rt: &Runtime, part: Value, value: Value) -> Res<()> {
        let value = match (self.types().1, value) {
            (ValueType::Int, _) => rt.new_integer(value.to_int(rt)?),
            (ValueType::String, _) => rt.new_string(value.to_str(rt)?),
            (ValueType::Pmc, Value::Str(string)) if string.is_null() => Pmc::NULL,
            (ValueType::Pmc, _) => value.to_pmc(rt)?,
        };
        match self.place(rt, part)? {
            HashKey::Name(name) => self.table.insert(rt, name, value),
            HashKey::Typed(typing, key) => typing.table.borrow_mut().try_insert(rt, key, value),
        }
    }

    #[inline]
    fn discard(self, rt: &Runtime, part: Value) -> Res<()> {
        match self.place(rt, part)? {
            HashKey::Name(name) => self.table.remove(name),
            HashKey::Typed(typing, key) => typing.table.borrow_mut().remove(&key),
        };
        Ok(())
    }

    /// A stored value as a program gets it. The box of a native value stays private.
    #[inline(always)]
    fn hand_out(self, rt: &Runtime, stored: Pmc) -> Res<Pmc> {
        match self.types().1 {
            ValueType::Pmc => Ok(stored),
            ValueType::Int => Value::Int(stored.get_integer(rt)?).to_pmc(rt),
            ValueType::String => Value::Str(stored.get_string(rt)?).to_pmc(rt),
        }
    }

    /// The keys and stored values that it has now, less those that are deleted on the way.
    fn walk(self) -> impl Iterator<Item = (Value, Pmc)> {
        let mut serials = self.serials();
        std::iter::from_fn(move || {
            let (serial, key, value) = self.first_in(serials.clone())?;
            serials.start = serial + 1;
            Some((key, value))
        })
    }
}

impl Runtime {
    /// An empty Hash, whatever the running language maps that to.
    pub fn new_hash(&self) -> Ref<Hash> {
        self.core().hash.create(self)
    }
}
