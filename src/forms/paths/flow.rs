//! Branches.

use super::{Condition, FastPath, Guard, Machine, Role, Seen, arrays, iterators};
use crate::forms::Running;
use crate::vm::Position;
use pmc::Entry;
use pmc::prelude::*;
use pmc::types::{Boolean, ResizableArray};

pub type If = Test<true>;
pub type Unless = Test<false>;
type Test<const TRUTH: bool> =
    (TestBox<TRUTH>, iterators::Test<TRUTH>, iterators::TestNames<TRUTH>, TestArray<TRUTH>);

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

/// Declares a jump whose target the interpreter finds, given where it is.
macro_rules! computed_jumps {
    ($($name:ident = |$at:ident| $target:expr;)*) => {$(
        pub struct $name;

        impl FastPath for $name {
            type Payload = ();
            const ROLE: Role = Role::Framed;

            fn choose(_: Seen) -> Option<()> {
                Some(())
            }

            #[inline(always)]
            fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
                m.transfer(|$at| Some(Position { frame: $at.frame, pc: $target? }))
            }
        }
    )*};
}

computed_jumps! {
    JumpTo = |at| at.frame.code.try_instruction_at(at.operand(0) as i64);
    LocalBranch = |at| {
        let back = at.frame.code.address_of(at.pc.next());
        return_stack(at)?.items.push(at.vm, back).ok()?;
        at.jump(1).map(|label| label.pc)
    };
    LocalReturn = |at| {
        let stack = return_stack(at)?;
        let back = at.frame.code.try_instruction_at(stack.items.get(stack.items.len().wrapping_sub(1))?)?;
        stack.items.pop().map(|_| back)
    };
}

#[inline(always)]
fn return_stack(at: Running) -> Option<Ref<ResizableArray<i64>>> {
    at.pmc(at.operand(0)).exactly(at.vm.classes().integer_array)
}
