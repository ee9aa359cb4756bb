//! Arithmetic and comparison at an instruction that meets Integers and Floats by turns, as the code
//! of a dynamic language does. Both results are computed, so there is no branch to mispredict.

use super::boxes::Numbers;
use super::boxes::operators::{Operator, Relation};
use super::{Condition, FastPath, Guard, Machine, Seen, WORD};
use pmc::prelude::*;
use std::marker::PhantomData;

/// A first run is often unusual, so one change of class is not enough.
const MISSES_TO_MIX: u8 = 2;

/// An operand that is an int, a float, or a plain box of either.
struct Number<M: Machine> {
    is_int: M::Value,
    /// It means nothing for a float.
    int: M::Value,
    float: M::Value,
}

impl<M: Machine> Number<M> {
    #[inline(always)]
    fn at(m: &M, operand: usize) -> Option<Self> {
        let (value, kind) = (m.operand(operand), m.kind(operand));
        if kind != Kind::Pmc {
            return Some(Self::of(m, kind, value));
        }
        let [integer, float] = [Kind::Int, Kind::Num].map(|kind| m.box_class(kind));
        if let Some(class_word) = m.known_class(value) {
            let kind = if class_word == integer { Kind::Int } else { Kind::Num };
            return Some(Self::of(m, kind, m.unbox(kind, value, m.box_class(kind))?));
        }
        let object = m.expect_object(value)?;
        let class_word = m.load(Kind::Int, object, 0);
        let is_int = m.compare_with(Condition::Equal, class_word, integer);
        let unless_integer = m.select(Kind::Int, is_int, m.constant(float), class_word);
        m.fail_if(m.compare_with(Condition::NotEqual, unless_integer, float))?;
        let int = m.load(Kind::Int, object, WORD);
        let float = m.select(Kind::Num, is_int, m.int_to_num(int), m.load(Kind::Num, object, WORD));
        Some(Number { is_int: m.flag_to_int(is_int), int, float })
    }

    #[inline(always)]
    fn of(m: &M, kind: Kind, value: M::Value) -> Self {
        if kind == Kind::Int {
            Number { is_int: m.constant(1), int: value, float: m.int_to_num(value) }
        } else {
            Number { is_int: m.constant(0), int: m.constant(0), float: value }
        }
    }

    /// The operand at `first` and the next, and whether both are ints.
    #[inline(always)]
    fn pair(m: &M, first: usize) -> Option<(Self, Self, M::Value)> {
        let (left, right) = (Self::at(m, first)?, Self::at(m, first + 1)?);
        let are_ints = m.select(Kind::Int, right.is_int, left.is_int, m.constant(0));
        Some((left, right, are_ints))
    }

    /// 1 or 0. It leaves NaN to the op.
    #[inline(always)]
    fn compare(m: &M, condition: Condition, first: usize) -> Option<M::Value> {
        let (left, right, are_ints) = Self::pair(m, first)?;
        m.fail_if(m.compare(Condition::Unordered, Kind::Num, left.float, right.float))?;
        let of_ints = m.flag_to_int(m.compare(condition, Kind::Int, left.int, right.int));
        let of_floats = m.flag_to_int(m.compare(condition, Kind::Num, left.float, right.float));
        Some(m.select(Kind::Int, are_ints, of_ints, of_floats))
    }
}

/// For the operand at `first` and the next, once they have not been the kinds of number that the
/// instruction's other fast path expects.
fn choose(seen: Seen, first: usize) -> Option<Guard> {
    if !seen.is_current {
        let has_varied = Numbers::at(seen, first)?.differ_from_those_of(seen.pc);
        if !has_varied || seen.pc.misses.get() < MISSES_TO_MIX {
            return None;
        }
        seen.pc.misses.set(0);
    }
    // A new override makes it choose again, as it does any instruction with a guard.
    Some(Guard(seen.vm.core().float.word()))
}

/// Adds, subtracts or multiplies, and gives a new box.
pub struct Arithmetic<O>(PhantomData<O>);

impl<O: Operator> FastPath for Arithmetic<O> {
    type Payload = Guard;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        choose(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        let (left, right, are_ints) = Number::pair(m, 1)?;
        // An Integer times a Float is an Integer if it is whole, which is left to the op.
        if O::OP == BinaryOp::Multiply && m.kind(2) == Kind::Pmc {
            m.fail_if(m.select(Kind::Int, right.is_int, m.constant(0), left.is_int))?;
        }
        let float = m.arithmetic(O::OP, Kind::Num, left.float, right.float)?;
        if m.known(are_ints) == Some(0) {
            return m.give(m.new_box(Kind::Num, float));
        }
        // The bits of a float must not overflow.
        let [left, right] =
            [left, right].map(|it| m.select(Kind::Int, are_ints, it.int, m.constant(0)));
        m.give(m.new_number(are_ints, m.arithmetic(O::OP, Kind::Int, left, right)?, float))
    }
}

/// The same in place, of a Float.
pub struct InPlace<O>(PhantomData<O>);

impl<O: Operator> FastPath for InPlace<O> {
    type Payload = Guard;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        if !seen.is_current {
            seen.exactly(0, *seen.vm.core().float)?;
        }
        choose(seen, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        let left = m.unbox(Kind::Num, m.operand(0), m.box_class(Kind::Num))?;
        let result = m.arithmetic(O::OP, Kind::Num, left, Number::at(m, 1)?.float)?;
        m.set_box(Kind::Num, m.operand(0), result);
        m.next()
    }
}

pub struct Compare<R>(PhantomData<R>);

impl<R: Relation> FastPath for Compare<R> {
    type Payload = Guard;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        choose(seen, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.branch_if(Number::compare(m, R::CONDITION, 0)?, 2)
    }
}

pub struct Test<R>(PhantomData<R>);

impl<R: Relation> FastPath for Test<R> {
    type Payload = Guard;
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Guard> {
        choose(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.give(Number::compare(m, R::CONDITION, 1)?)
    }
}
