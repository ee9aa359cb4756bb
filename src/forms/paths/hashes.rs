//! Hashes of PMCs. The fast paths here take a string, and leave all else to [`keyed`](super::keyed).

use super::conversions::{can_convert, convert};
use super::{Condition, FastPath, Guard, Machine, Payload, Seen, WORD};
use crate::forms::helpers::{self, NO_WAY};
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::{Hash, OrderedHash};
use std::mem::offset_of;

pub const STORE: usize = WORD + offset_of!(Hash, table);
const TYPING: usize = WORD + offset_of!(Hash, typing);
const _: () = assert!(STORE == WORD && offset_of!(OrderedHash, table) == 0);
pub const VALUE: usize = Dictionary::VALUE_OFFSET;

/// Where this very string is a key. Hashes that one piece of code has built have it in one place.
pub fn position_of(table: &Dictionary, name: Str) -> Option<u16> {
    let (position, key) = table.position(name.into())?;
    u16::try_from(position).ok().filter(|&position| key.is_same(name) && position < u16::MAX)
}

#[inline(always)]
pub fn expect_plain<M: Machine>(m: &M, hash: M::Value) -> Option<()> {
    m.fail_if(m.load(Kind::Pmc, hash, TYPING))
}

/// The address of the entry for an int or a string. One that is missing is added if `adds`, and
/// otherwise gives 0.
#[inline(always)]
pub fn entry<M: Machine>(
    m: &M,
    hash: M::Value,
    (key, kind): (M::Value, Kind),
    position: Option<u16>,
    adds: bool,
) -> Option<M::Value> {
    let key = if kind == Kind::Str { m.expect_object(key)? } else { key };
    let search = || {
        let code =
            m.known(key).filter(|&text| kind == Kind::Str && text != 0).map(helpers::code_of);
        let words = [hash, key, code.map_or(key, |code| m.constant(code))];
        let entry = match (kind, adds) {
            (_, false) if code.is_some() => return Some(m.ask(helpers::find_by_code, words)),
            (_, true) if code.is_some() => m.call(helpers::claim_by_code, words),
            (Kind::Str, false) => return Some(m.ask(helpers::find_by_name, words)),
            (Kind::Str, true) => m.call(helpers::claim_by_name, words),
            (_, false) => m.ask(helpers::find_by_int, words),
            (_, true) => m.call(helpers::claim_by_int, words),
        };
        m.fail_if(m.compare_with(Condition::Equal, entry, NO_WAY))?;
        Some(entry)
    };
    let Some(position) = position else { return search() };
    let in_its_place = || {
        let store = m.expect_object(m.load(Kind::Int, hash, STORE))?;
        let before = usize::from(position) * Dictionary::ENTRY_SIZE;
        let words = m.load_u32(store, Dictionary::WORDS_OFFSET);
        m.fail_if(m.compare_with(Condition::LessOrEqual, words, before / WORD))?;
        let entry = m.add(store, m.constant(Dictionary::ENTRIES_OFFSET + before));
        m.fail_if(m.compare(Condition::NotEqual, Kind::Int, m.load(Kind::Str, entry, 0), key))?;
        Some(entry)
    };
    m.or_else(Kind::Int, in_its_place, search)
}

/// Removes the entry for an int or a string, if there is one.
#[inline(always)]
pub fn remove<M: Machine>(m: &M, hash: M::Value, (key, kind): (M::Value, Kind)) -> Option<()> {
    if kind == Kind::Str {
        m.call(helpers::remove_by_name, [hash, m.expect_object(key)?, key]);
        return Some(());
    }
    let outcome = m.call(helpers::remove_by_int, [hash, key, key]);
    m.fail_if(m.compare_with(Condition::Equal, outcome, NO_WAY))
}

/// The value of an entry, or null if that is 0.
#[inline(always)]
pub fn value_or_null<M: Machine>(m: &M, entry: M::Value, offset: usize) -> Option<M::Value> {
    m.rarely(m.is_zero(entry), || Some(m.constant(0)), || m.load(Kind::Pmc, entry, offset))
}

/// An operand as a hash holds it.
#[inline(always)]
pub fn boxed<M: Machine>(m: &M, operand: usize) -> Option<M::Value> {
    let (value, kind) = (m.operand(operand), m.kind(operand));
    // A null string becomes a null PMC.
    let value = if kind == Kind::Str { m.expect_object(value)? } else { value };
    Some(if kind == Kind::Pmc { value } else { m.new_box(kind, value) })
}

#[inline(always)]
pub fn store<M: Machine>(m: &M, hash: M::Value, entry: M::Value, value: M::Value) {
    m.store(Kind::Pmc, entry, VALUE, value);
    m.write_barrier_for_slot(m.load(Kind::Int, hash, STORE), m.add(entry, m.constant(VALUE)));
}

/// The class word of a hash, and where its constant key was.
#[derive(Clone, Copy)]
pub struct Named(Guard, Option<u16>);

impl Payload for Named {
    fn pack(self) -> (Guard, u16) {
        (self.0, self.1.unwrap_or(u16::MAX))
    }

    #[inline(always)]
    fn unpack(guard: Guard, detail: u16) -> Named {
        Named(guard, if detail == u16::MAX { None } else { Some(detail) })
    }
}

impl Named {
    /// For the hash at this operand, whose key is the next.
    fn at(seen: Seen, operand: usize, entry: Entry) -> Option<Named> {
        let (guard, (object, class)) = (seen.starts_with::<Hash>(operand)?, seen.object(operand)?);
        let suits = seen.kind(operand + 1) == Kind::Str && seen.is_first_guess();
        let hash =
            object.cast::<Hash>().filter(|it| suits && it.is_plain() && !class.overrides(entry))?;
        let name = seen.constant_name(operand + 1);
        Some(Named(guard, name.and_then(|name| position_of(&hash.table, name))))
    }

    #[inline(always)]
    fn find<M: Machine>(self, m: &M, operand: usize, adds: bool) -> Option<[M::Value; 2]> {
        let hash = m.expect_class(m.operand(operand), self.0.0)?;
        expect_plain(m, hash)?;
        Some([hash, entry(m, hash, (m.operand(operand + 1), Kind::Str), self.1, adds)?])
    }
}

pub struct Get;

impl FastPath for Get {
    type Payload = Named;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Named> {
        Named::at(seen, 1, Entry::get_keyed)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, named: Named) -> Option<M::Next> {
        let ([_, entry], want) = (named.find(m, 1, false)?, m.kind(0));
        if want == Kind::Pmc {
            return m.give(value_or_null(m, entry, VALUE)?);
        }
        let value = m.load(Kind::Pmc, m.expect_object(entry)?, VALUE);
        m.give(convert(m, value, (Kind::Pmc, want), false)?)
    }
}

pub struct Set;

impl FastPath for Set {
    type Payload = Named;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Named> {
        Named::at(seen, 0, Entry::set_keyed).filter(|_| can_convert(seen, seen.kind(2), Kind::Pmc))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, named: Named) -> Option<M::Next> {
        let value = boxed(m, 2)?;
        let [hash, entry] = named.find(m, 0, true)?;
        store(m, hash, entry, value);
        m.next()
    }
}

pub struct Exists;

impl FastPath for Exists {
    type Payload = Named;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Named> {
        Named::at(seen, 1, Entry::exists_keyed)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, named: Named) -> Option<M::Next> {
        let [_, entry] = named.find(m, 1, false)?;
        m.give(m.flag_to_int(m.compare_with(Condition::NotEqual, entry, 0)))
    }
}
