//! Branches, and handlers that are labels.

use super::{Condition, FastPath, Guard, Machine, Role, Seen, WORD, iterators};
use crate::types::InstalledHandler;
use crate::vm::frame::FrameHeader;
use pmc::Native;
use pmc::prelude::*;
use pmc::types::Boolean;
use std::mem::offset_of;

pub type If = (TestBox<true>, iterators::Test<true>);
pub type Unless = (TestBox<false>, iterators::Test<false>);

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

const LATEST: usize = offset_of!(FrameHeader, handlers);
const BELOW: usize = offset_of!(InstalledHandler, below);
const HEIGHT: usize = offset_of!(InstalledHandler, height);

pub struct PushHandler;

impl FastPath for PushHandler {
    type Payload = ();
    const ROLE: Role = Role::OwnFrame;

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let frame = m.frame()?;
        let latest = m.load(Kind::Pmc, frame, LATEST);
        let above = || Some(m.add(m.load(Kind::Int, latest, WORD + HEIGHT), m.constant(1)));
        let mut slots = [m.constant(0); InstalledHandler::SLOTS];
        slots[BELOW / WORD] = latest;
        slots[HEIGHT / WORD] = m.rarely(latest, above, || m.constant(0))?;
        slots[offset_of!(InstalledHandler, address) / WORD] = m.label_address(0);
        m.store(Kind::Pmc, frame, LATEST, m.allocate(*m.vm().classes().installed_handler, slots));
        m.next()
    }
}

pub struct PopHandler;

impl FastPath for PopHandler {
    type Payload = ();
    const ROLE: Role = Role::OwnFrame;

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let frame = m.frame()?;
        let latest = m.expect_object(m.load(Kind::Pmc, frame, LATEST))?;
        m.store(Kind::Pmc, frame, LATEST, m.load(Kind::Pmc, latest, WORD + BELOW));
        m.next()
    }
}
