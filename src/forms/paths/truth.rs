//! Whether a value is true, as a branch or as 1 or 0.

use super::{Condition, FastPath, Guard, Machine, Seen};
use super::{arrays, hash_iterators, hashes, iterators};
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::{Boolean, Hash};
use std::marker::PhantomData;

pub type If = OfObject<true>;
pub type Unless = OfObject<false>;
pub type IfString = Branch<Text, true>;
pub type UnlessString = Branch<Text, false>;
pub type IsTrue = (Flag<IntBox, true>, Flag<Array, true>);
pub type IsFalse = (Flag<IntBox, false>, Flag<Array, false>);

type OfObject<const TRUTH: bool> = (
    Branch<IntBox, TRUTH>,
    iterators::Test<TRUTH>,
    hash_iterators::TestNames<TRUTH>,
    Branch<Array, TRUTH>,
    Branch<PlainHash, TRUTH>,
);

/// One sort of value whose truth can be read.
pub trait Truth {
    const HAS_CLASS: bool = true;
    fn choose(seen: Seen, operand: usize) -> Option<Guard>;
    /// An int that is zero if the value is false.
    fn read<M: Machine>(m: &M, value: M::Value, guard: Guard) -> Option<M::Value>;

    #[inline(always)]
    fn equals<M: Machine>(m: &M, truth: bool, operand: usize, guard: Guard) -> Option<M::Value> {
        let condition = if truth { Condition::NotEqual } else { Condition::Equal };
        Some(m.compare_with(condition, Self::read(m, m.operand(operand), guard)?, 0))
    }
}

/// Branches if the truth of the first operand equals `TRUTH`.
pub struct Branch<T, const TRUTH: bool>(PhantomData<T>);

impl<T: Truth, const TRUTH: bool> FastPath for Branch<T, TRUTH> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = if T::HAS_CLASS { Some(0) } else { None };

    fn choose(seen: Seen) -> Option<Guard> {
        T::choose(seen, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        m.branch_if(T::equals(m, TRUTH, 0, guard)?, 1)
    }
}

/// Gives whether the truth of the second operand equals `TRUTH`.
pub struct Flag<T, const TRUTH: bool>(PhantomData<T>);

impl<T: Truth, const TRUTH: bool> FastPath for Flag<T, TRUTH> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        T::choose(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        m.give(m.flag_to_int(T::equals(m, TRUTH, 1, guard)?))
    }
}

/// An Integer or a Boolean.
pub struct IntBox;

impl Truth for IntBox {
    fn choose(seen: Seen, operand: usize) -> Option<Guard> {
        let integer = seen.exactly(operand, *seen.vm.core().integer);
        integer.or_else(|| seen.exactly(operand, *seen.vm.class_of::<Boolean>()))
    }

    #[inline(always)]
    fn read<M: Machine>(m: &M, value: M::Value, guard: Guard) -> Option<M::Value> {
        m.unbox(Kind::Int, value, guard.0)
    }
}

fn keeps_truth(seen: Seen, operand: usize) -> bool {
    seen.object(operand).is_some_and(|(_, class)| !class.overrides(Entry::get_bool))
}

pub struct Array;

impl Truth for Array {
    fn choose(seen: Seen, operand: usize) -> Option<Guard> {
        arrays::any_array(seen, operand).filter(|_| keeps_truth(seen, operand))
    }

    #[inline(always)]
    fn read<M: Machine>(m: &M, value: M::Value, guard: Guard) -> Option<M::Value> {
        Some(m.load(Kind::Int, m.expect_class(value, guard.0)?, arrays::LENGTH))
    }
}

pub struct PlainHash;

impl Truth for PlainHash {
    fn choose(seen: Seen, operand: usize) -> Option<Guard> {
        seen.starts_with::<Hash>(operand).filter(|_| keeps_truth(seen, operand))
    }

    #[inline(always)]
    fn read<M: Machine>(m: &M, value: M::Value, guard: Guard) -> Option<M::Value> {
        let hash = m.expect_class(value, guard.0)?;
        hashes::expect_plain(m, hash)?;
        let store = m.load(Kind::Int, hash, hashes::STORE);
        let count = || m.load_u32(store, Dictionary::LEN_OFFSET);
        m.rarely(m.is_zero(store), || Some(m.constant(0)), count)
    }
}

/// A string, which is false if it is null, empty or "0".
pub struct Text;

impl Truth for Text {
    const HAS_CLASS: bool = false;

    fn choose(_: Seen, _: usize) -> Option<Guard> {
        Some(Guard(0))
    }

    #[inline(always)]
    fn read<M: Machine>(m: &M, string: M::Value, _: Guard) -> Option<M::Value> {
        let length = || m.load_u32(string, Str::LEN_OFFSET);
        let length = m.rarely(m.is_zero(string), || Some(m.constant(0)), length)?;
        let of_one_character = || {
            m.fail_if(m.and(m.load(Kind::Int, string, 0), Str::WIDE_FLAG))?;
            let code = m.load_u8(m.load(Kind::Int, string, Str::DATA_OFFSET), 0);
            Some(m.subtract(code, m.constant(b'0'.into())))
        };
        m.rarely(m.compare_with(Condition::Equal, length, 1), of_one_character, || length)
    }
}
