//! Branches.

use super::{Condition, FastPath, Guard, Machine, Role, Seen, arrays, hash_iterators, iterators};
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::Boolean;

pub type If = Test<true>;
pub type Unless = Test<false>;
type Test<const TRUTH: bool> =
    (TestBox<TRUTH>, iterators::Test<TRUTH>, hash_iterators::TestNames<TRUTH>, TestArray<TRUTH>);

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

/// Branches if the truth of an Integer or a Boolean equals `TRUTH`.
pub struct TestBox<const TRUTH: bool>;

impl<const TRUTH: bool> FastPath for TestBox<TRUTH> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        let integer = seen.exactly(0, *seen.vm.core().integer);
        integer.or_else(|| seen.exactly(0, *seen.vm.class_of::<Boolean>()))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let condition = if TRUTH { Condition::NotEqual } else { Condition::Equal };
        m.branch_if(m.compare_with(condition, m.unbox(Kind::Int, m.operand(0), guard.0)?, 0), 1)
    }
}

/// Branches if whether an array has elements equals `TRUTH`.
pub struct TestArray<const TRUTH: bool>;

impl<const TRUTH: bool> FastPath for TestArray<TRUTH> {
    type Payload = Guard;
    const GUARDED_OPERAND: Option<usize> = Some(0);

    fn choose(seen: Seen) -> Option<Guard> {
        seen.object(0).filter(|(_, class)| !class.overrides(Entry::get_bool))?;
        arrays::any_array(seen, 0)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let length = m.load(Kind::Int, m.expect_class(m.operand(0), guard.0)?, arrays::LENGTH);
        let condition = if TRUTH { Condition::NotEqual } else { Condition::Equal };
        m.branch_if(m.compare_with(condition, length, 0), 1)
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
