//! Integers, Floats and Strings: boxing, unboxing and arithmetic.

use super::conversions::convert;
use super::{Condition, FastPath, Guard, Machine, Payload, Role, Seen, mixed_numbers};
use crate::code::Pc;
use operators::{Operator, Relation};
use pmc::number;
use pmc::prelude::*;
use pmc::types::{Boolean, Float, Integer, StringPmc};
use std::marker::PhantomData;

/// Types that stand for operators, so that each has its own copy of a fast path.
pub mod operators {
    use super::{BinaryOp, Condition};

    pub trait Operator {
        const OP: BinaryOp;
    }

    pub trait Relation {
        const CONDITION: Condition;
    }

    macro_rules! markers {
        ($trait:ident::$constant:ident: $type:ident = $($name:ident)*) => {$(
            pub struct $name;

            impl $trait for $name {
                const $constant: $type = $type::$name;
            }
        )*};
    }

    markers!(Operator::OP: BinaryOp = Add Subtract Multiply Divide FloorDivide Modulus);
    markers!(Relation::CONDITION: Condition = Equal NotEqual Less LessOrEqual Greater GreaterOrEqual);
}

/// The class word of an operand whose first slot is its whole value, and is of this kind.
fn box_of(seen: Seen, operand: usize, kind: Kind) -> Option<Guard> {
    match kind {
        Kind::Int => seen.starts_with::<Integer>(operand),
        Kind::Num => seen.starts_with::<Float>(operand),
        Kind::Str => seen.starts_with::<StringPmc>(operand),
        Kind::Pmc => None,
    }
}

/// `set` from a box of the result's kind.
pub struct Unbox;

impl FastPath for Unbox {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        let boolean = seen.starts_with::<Boolean>(1).filter(|_| seen.kind(0) == Kind::Int);
        boolean.or(box_of(seen, 1, seen.kind(0)))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        m.give(m.unbox(m.kind(0), m.operand(1), guard.0)?)
    }
}

pub type UnboxInt = (Unbox, super::arrays::Elements);
pub type UnboxNumber = (UnboxEither, Unbox, UnboxIntAsNum);

/// For an instruction that has met both Integers and Floats.
pub struct UnboxEither;

impl FastPath for UnboxEither {
    type Payload = Guard;

    fn choose(seen: Seen) -> Option<Guard> {
        let core = seen.vm.core();
        let plain = [core.integer.word(), core.float.word()];
        let (before, now) = (seen.pc.guard.get(), seen.object(1)?.0.class_word());
        let is_mixed = plain.contains(&before) && plain.contains(&now) && before != now;
        if is_mixed && !seen.is_current {
            seen.pardon();
        }
        Some(Guard(now)).filter(|_| is_mixed)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.give(convert(m, m.operand(1), (Kind::Pmc, Kind::Num), true)?)
    }
}

pub struct UnboxIntAsNum;

impl FastPath for UnboxIntAsNum {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Guard> {
        box_of(seen, 1, Kind::Int)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        m.give(m.int_to_num(m.unbox(Kind::Int, m.operand(1), guard.0)?))
    }
}

/// `set` of a native value into a box of its kind.
pub struct Store;

impl FastPath for Store {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        box_of(seen, 0, seen.kind(1))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let (boxed, kind) = (m.operand(0), m.kind(1));
        m.unbox(kind, boxed, guard.0)?;
        m.set_box(kind, boxed, m.operand(1));
        if kind == Kind::Str {
            m.write_barrier(boxed);
        }
        m.next()
    }
}

/// A plain Integer or Float, and the kind of its number.
#[derive(Clone, Copy)]
pub struct Plain(pub(super) Guard, pub(super) Kind);

impl Payload for Plain {
    fn pack(self) -> (Guard, u16) {
        (self.0, self.1 as u16)
    }

    #[inline(always)]
    fn unpack(guard: Guard, detail: u16) -> Plain {
        Plain(guard, if detail == 0 { Kind::Int } else { Kind::Num })
    }
}

impl Plain {
    pub(super) fn at(seen: Seen, operand: usize) -> Option<Plain> {
        let of = |kind| Some(Plain(seen.exactly(operand, seen.vm.box_class(kind)?)?, kind));
        of(Kind::Int).or_else(|| of(Kind::Num))
    }
}

/// `assign` between two of one type.
pub struct Assign;

impl FastPath for Assign {
    type Payload = Plain;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Plain> {
        Plain::at(seen, 0).filter(|to| Plain::at(seen, 1).is_some_and(|from| from.1 == to.1))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, Plain(guard, kind): Plain) -> Option<M::Next> {
        m.unbox(kind, m.operand(0), guard.0)?;
        m.set_box(kind, m.operand(0), m.unbox(kind, m.operand(1), guard.0)?);
        m.next()
    }
}

pub struct CloneBox;

impl FastPath for CloneBox {
    type Payload = Plain;
    const GUARDED_OPERAND: Option<usize> = Some(1);

    fn choose(seen: Seen) -> Option<Plain> {
        Plain::at(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, Plain(guard, kind): Plain) -> Option<M::Next> {
        m.give(m.new_box(kind, m.unbox(kind, m.operand(1), guard.0)?))
    }
}

pub struct NewBox;

impl FastPath for NewBox {
    type Payload = Guard;
    const ROLE: Role = Role::Unguarded;

    fn choose(seen: Seen) -> Option<Guard> {
        let class = seen.vm.box_class(seen.kind(1))?;
        if seen.boxes_plainly(seen.kind(1)) { Some(Guard(class.word())) } else { None }
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, _: Guard) -> Option<M::Next> {
        m.give(m.new_box(m.kind(1), m.operand(1)))
    }
}

/// `inc` and `dec` of an Integer.
pub struct Step<O>(PhantomData<O>);

impl<O: Operator> FastPath for Step<O> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        seen.exactly(0, *seen.vm.core().integer)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let boxed = m.operand(0);
        let int = m.unbox(Kind::Int, boxed, guard.0)?;
        m.set_box(Kind::Int, boxed, m.arithmetic(O::OP, Kind::Int, int, m.constant(1))?);
        m.next()
    }
}

/// Two neighbouring operands: a plain Integer or Float, and then another, an int or a float.
#[derive(Clone, Copy)]
pub struct Numbers {
    left_class: Guard,
    left: Kind,
    right: Kind,
    is_right_boxed: bool,
}

impl Payload for Numbers {
    fn pack(self) -> (Guard, u16) {
        let [left, right] = [self.left, self.right].map(|kind| u16::from(kind == Kind::Num));
        (self.left_class, left | right << 1 | u16::from(self.is_right_boxed) << 2)
    }

    #[inline(always)]
    fn unpack(left_class: Guard, detail: u16) -> Numbers {
        let kind = |bit: u16| if detail & bit == 0 { Kind::Int } else { Kind::Num };
        Numbers { left_class, left: kind(1), right: kind(2), is_right_boxed: detail & 4 != 0 }
    }
}

impl Numbers {
    /// Whether the instruction, which has these or no payload, expects other kinds of number.
    pub(super) fn differ_from_those_of(self, pc: Pc) -> bool {
        pc.guard.get() != 0 && self.pack().1 != pc.detail.get()
    }

    pub(super) fn at(seen: Seen, first: usize) -> Option<Numbers> {
        let kind = |operand| {
            let kind = number::unboxed(seen.vm, seen.value(operand)).kind();
            Some(kind).filter(|kind| matches!(kind, Kind::Int | Kind::Num))
        };
        Some(Numbers {
            left_class: Guard(seen.object(first)?.0.class_word()),
            left: kind(first)?,
            right: kind(first + 1)?,
            is_right_boxed: seen.kind(first + 1) == Kind::Pmc,
        })
    }

    #[inline(always)]
    fn read<M: Machine>(self, m: &M, first: usize) -> Option<(M::Value, M::Value)> {
        let left = m.unbox(self.left, m.operand(first), self.left_class.0)?;
        let mut right = m.operand(first + 1);
        if self.is_right_boxed {
            right = m.unbox(self.right, right, m.box_class(self.right))?;
        }
        Some((left, right))
    }

    /// Whether they are in this relation. It leaves NaN to the op.
    #[inline(always)]
    fn compare<M: Machine>(self, m: &M, condition: Condition, first: usize) -> Option<M::Value> {
        let (left, right) = self.read(m, first)?;
        if self.left == Kind::Int && self.right == Kind::Int {
            return Some(m.compare(condition, Kind::Int, left, right));
        }
        let left = if self.left == Kind::Int { m.int_to_num(left) } else { left };
        let right = if self.right == Kind::Int { m.int_to_num(right) } else { right };
        m.fail_if(m.compare(Condition::Unordered, Kind::Num, left, right))?;
        Some(m.compare(condition, Kind::Num, left, right))
    }

    #[inline(always)]
    fn compute<M: Machine>(self, m: &M, op: BinaryOp, first: usize) -> Option<(Kind, M::Value)> {
        let (left, right) = self.read(m, first)?;
        if self.left == Kind::Int && self.right == Kind::Int && op != BinaryOp::Divide {
            return Some((Kind::Int, m.arithmetic(op, Kind::Int, left, right)?));
        }
        let left = if self.left == Kind::Int { m.int_to_num(left) } else { left };
        let right = if self.right == Kind::Int { m.int_to_num(right) } else { right };
        Some((Kind::Num, m.arithmetic(op, Kind::Num, left, right)?))
    }
}

pub type Arithmetic<O> = (mixed_numbers::Arithmetic<O>, SteadyArithmetic<O>);
pub type InPlace<O> = (mixed_numbers::InPlace<O>, SteadyInPlace<O>);
pub type Compare<R> = (mixed_numbers::Compare<R>, SteadyCompare<R>);
pub type Test<R> = (mixed_numbers::Test<R>, SteadyTest<R>);

/// Arithmetic that gives a new box.
pub struct SteadyArithmetic<O>(PhantomData<O>);

impl<O: Operator> FastPath for SteadyArithmetic<O> {
    type Payload = Numbers;

    fn choose(seen: Seen) -> Option<Numbers> {
        number::plain_result(seen.vm, seen.object(1)?.0, O::OP, seen.value(2))?;
        Numbers::at(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, numbers: Numbers) -> Option<M::Next> {
        let (kind, result) = numbers.compute(m, O::OP, 1)?;
        m.give(m.new_box(kind, result))
    }
}

/// Arithmetic whose result is of the left operand's own type, and replaces its value.
pub struct SteadyInPlace<O>(PhantomData<O>);

impl<O: Operator> FastPath for SteadyInPlace<O> {
    type Payload = Numbers;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Numbers> {
        number::shortcut(seen.vm, seen.object(0)?.0, O::OP, seen.value(1))?;
        Numbers::at(seen, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, numbers: Numbers) -> Option<M::Next> {
        let (kind, result) = numbers.compute(m, O::OP, 0)?;
        m.set_box(kind, m.operand(0), result);
        m.next()
    }
}

/// A branch on two numbers.
pub struct SteadyCompare<R>(PhantomData<R>);

impl<R: Relation> FastPath for SteadyCompare<R> {
    type Payload = Numbers;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Numbers> {
        Numbers::at(seen, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, numbers: Numbers) -> Option<M::Next> {
        m.branch_if(numbers.compare(m, R::CONDITION, 0)?, 2)
    }
}

/// The same as 1 or 0.
pub struct SteadyTest<R>(PhantomData<R>);

impl<R: Relation> FastPath for SteadyTest<R> {
    type Payload = Numbers;
    const GUARDED_OPERAND: Option<usize> = Some(1);
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Numbers> {
        Numbers::at(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, numbers: Numbers) -> Option<M::Next> {
        m.give(m.flag_to_int(numbers.compare(m, R::CONDITION, 1)?))
    }
}

/// `cmp` of two numbers: -1, 0 or 1.
pub struct Order;

impl FastPath for Order {
    type Payload = Numbers;
    const GUARDED_OPERAND: Option<usize> = Some(1);
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Numbers> {
        Numbers::at(seen, 1)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, numbers: Numbers) -> Option<M::Next> {
        let is_greater = m.flag_to_int(numbers.compare(m, Condition::Greater, 1)?);
        m.give(m.subtract(is_greater, m.flag_to_int(numbers.compare(m, Condition::Less, 1)?)))
    }
}
