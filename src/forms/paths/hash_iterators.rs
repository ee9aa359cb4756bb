//! The iterators of hashes. Until an entry is deleted, one walks its hash as if that were an array.

use super::{Condition, FastPath, Guard, Machine, Seen, WORD, hashes};
use crate::forms::helpers::{has_more_names, next_name};
use pmc::Native;
use pmc::prelude::*;
use pmc::types::{HashIterator, HashIteratorKey, OrderedHash, OrderedHashIterator};
use std::mem::offset_of;

/// Where both iterators have a field.
macro_rules! offset {
    ($field:ident) => {{
        assert!(offset_of!(HashIterator, $field) == offset_of!(OrderedHashIterator, $field));
        WORD + offset_of!(HashIterator, $field)
    }};
}

const HASH: usize = offset!(hash);
const START: usize = offset!(start);
const END: usize = offset!(end);
const REMAINING: usize = offset!(remaining);

/// An iterator whose serial numbers are the positions of entries.
struct Walk<M: Machine> {
    iterator: M::Value,
    hash: M::Value,
    store: M::Value,
    position: M::Value,
    is_over: M::Value,
}

impl<M: Machine> Walk<M> {
    /// The iterator has this class.
    #[inline(always)]
    fn of(m: &M, iterator: M::Value, guard: Guard) -> Option<Self> {
        let (core, hash) = (m.vm().core(), m.load(Kind::Pmc, iterator, HASH));
        let hash = if guard.0 == core.hash_iterator.word() {
            let hash = m.expect_class(hash, core.hash.word())?;
            hashes::expect_plain(m, hash)?;
            hash
        } else {
            m.expect_class(hash, m.vm().class_of::<OrderedHash>().word())?
        };
        let store = m.expect_object(m.load(Kind::Int, hash, hashes::STORE))?;
        m.fail_if(m.load(Kind::Int, store, Dictionary::SKIPPED_OFFSET))?;
        let (len, words) = (
            m.load_u32(store, Dictionary::LEN_OFFSET),
            m.load_u32(store, Dictionary::WORDS_OFFSET),
        );
        m.fail_if(m.compare(Condition::NotEqual, Kind::Int, m.add(len, len), words))?;
        let (position, end) =
            (m.load(Kind::Int, iterator, START), m.load(Kind::Int, iterator, END));
        m.fail_if(m.compare(Condition::OutOfBounds, Kind::Int, end, m.add(len, m.constant(1))))?;
        let is_over = m.compare(Condition::OutOfBounds, Kind::Int, position, end);
        Some(Walk { iterator, hash, store, position, is_over })
    }

    /// Moves past the next entry, and gives its key and its address.
    #[inline(always)]
    fn advance(&self, m: &M) -> Option<[M::Value; 2]> {
        m.fail_if(self.is_over)?;
        let before = m.shift_left(self.position, Dictionary::ENTRY_SIZE.ilog2());
        let entry = m.add(m.add(self.store, before), m.constant(Dictionary::ENTRIES_OFFSET));
        let name = m.expect_object(m.load(Kind::Str, entry, 0))?;
        let (remaining, one) = (m.load(Kind::Int, self.iterator, REMAINING), m.constant(1));
        let remaining = m.arithmetic(BinaryOp::Subtract, Kind::Int, remaining, one)?;
        m.store(Kind::Int, self.iterator, START, m.add(self.position, one));
        m.store(Kind::Int, self.iterator, REMAINING, remaining);
        Some([name, entry])
    }
}

/// Branches if whether a hash has any more keys equals `TRUTH`.
pub struct TestNames<const TRUTH: bool>;

impl<const TRUTH: bool> FastPath for TestNames<TRUTH> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        let plain = seen.exactly(0, *seen.vm.core().hash_iterator);
        plain.or_else(|| seen.starts_with::<OrderedHashIterator>(0))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let iterator = m.expect_class(m.operand(0), guard.0)?;
        let by_position = || Some(m.flag_to_int(Walk::of(m, iterator, guard)?.is_over));
        let by_search = || Some(m.flag_to_int(m.is_zero(m.ask(has_more_names, [iterator; 3]))));
        let is_over = m.or_else(Kind::Int, by_position, by_search)?;
        let condition = if TRUTH { Condition::Equal } else { Condition::NotEqual };
        m.branch_if(m.compare_with(condition, is_over, 0), 1)
    }
}

/// `shift` of a hash's next key, where that gives a string or a String.
pub struct NextName;

impl FastPath for NextName {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        let is_string = seen.kind(0) == Kind::Str;
        let is_boxed = seen.kind(0) == Kind::Pmc && seen.boxes_plainly(Kind::Str);
        let plain = seen.exactly(1, *seen.vm.core().hash_iterator).filter(|_| is_string);
        plain.or(seen.starts_with::<OrderedHashIterator>(1).filter(|_| is_string || is_boxed))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let iterator = m.expect_class(m.operand(1), guard.0)?;
        let by_position = || Some(Walk::of(m, iterator, guard)?.advance(m)?[0]);
        let by_search = || m.expect_object(m.call(next_name, [iterator; 3]));
        let name = m.or_else(Kind::Str, by_position, by_search)?;
        m.give(if m.kind(0) == Kind::Str { name } else { m.new_box(Kind::Str, name) })
    }
}

/// `shift` of a Hash's next entry, as a HashIteratorKey.
pub struct NextEntry;

impl FastPath for NextEntry {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        seen.exactly(1, *seen.vm.core().hash_iterator).filter(|_| seen.kind(0) == Kind::Pmc)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let walk = Walk::of(m, m.expect_class(m.operand(1), guard.0)?, guard)?;
        let [name, entry] = walk.advance(m)?;
        let mut slots = [m.constant(0); HashIteratorKey::SLOTS];
        slots[offset_of!(HashIteratorKey, hash) / WORD] = walk.hash;
        slots[offset_of!(HashIteratorKey, name) / WORD] = name;
        slots[offset_of!(HashIteratorKey, value) / WORD] = m.load(Kind::Pmc, entry, hashes::VALUE);
        m.give(m.allocate(*m.vm().core().hash_entry, slots))
    }
}
