//! Jumps.

use super::{FastPath, Machine, Role, Seen, arrays};
use pmc::prelude::*;

pub struct Jump;

impl FastPath for Jump {
    type Payload = ();
    const ROLE: Role = Role::Unguarded;

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.jump(0)
    }
}

pub struct JumpTo;

impl FastPath for JumpTo {
    type Payload = ();

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.jump_to(m.operand(0), || {})
    }
}

#[inline(always)]
fn return_stack<M: Machine>(m: &M) -> Option<M::Value> {
    m.expect_class(m.operand(0), m.vm().classes().integer_array.word())
}

pub struct LocalBranch;

impl FastPath for LocalBranch {
    type Payload = ();

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        m.store(Kind::Int, arrays::extend(m, return_stack(m)?, false)?, 0, m.next_address());
        m.jump(1)
    }
}

pub struct LocalReturn;

impl FastPath for LocalReturn {
    type Payload = ();

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let stack = return_stack(m)?;
        let last = m.subtract(m.load(Kind::Int, stack, arrays::LENGTH), m.constant(1));
        let place = arrays::checked_address(m, stack, last)?;
        m.jump_to(m.load(Kind::Int, place, 0), || {
            m.store(Kind::Int, place, 0, m.constant(0));
            m.store(Kind::Int, stack, arrays::LENGTH, last);
        })
    }
}
