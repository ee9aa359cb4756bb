//! `neg` and `abs` of a plain Integer or Float.

use super::boxes::Plain;
use super::{Condition, FastPath, Machine, Seen};
use pmc::prelude::*;

pub type Negate = Sign<false, false>;
pub type NegateInPlace = Sign<false, true>;
pub type Absolute = Sign<true, false>;
pub type AbsoluteInPlace = Sign<true, true>;

pub struct Sign<const IS_DROPPED: bool, const IS_IN_PLACE: bool>;

impl<const IS_DROPPED: bool, const IS_IN_PLACE: bool> Sign<IS_DROPPED, IS_IN_PLACE> {
    const SOURCE: usize = if IS_IN_PLACE { 0 } else { 1 };
}

impl<const IS_DROPPED: bool, const IS_IN_PLACE: bool> FastPath for Sign<IS_DROPPED, IS_IN_PLACE> {
    type Payload = Plain;
    const GUARDED_OPERAND: Option<usize> = Some(Self::SOURCE);
    const IS_INLINED: bool = false;

    fn choose(seen: Seen) -> Option<Plain> {
        Plain::at(seen, Self::SOURCE)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, Plain(guard, kind): Plain) -> Option<M::Next> {
        let (boxed, mut minuend) = (m.operand(Self::SOURCE), 0);
        let number = m.unbox(kind, boxed, guard.0)?;
        if kind == Kind::Num {
            // A subtraction keeps the sign of NaN, and gives -0 only from -0.
            m.fail_if(m.compare(Condition::Unordered, kind, number, number))?;
            minuend = if IS_DROPPED { 0.0_f64 } else { -0.0 }.to_bits() as usize;
        }
        let mut result = m.arithmetic(BinaryOp::Subtract, kind, m.constant(minuend), number)?;
        if IS_DROPPED {
            let is_positive = m.compare(Condition::Greater, kind, number, result);
            result = m.select(kind, is_positive, number, result);
        }
        if IS_IN_PLACE {
            m.set_box(kind, boxed, result);
            return m.next();
        }
        m.give(m.new_box(kind, result))
    }
}
