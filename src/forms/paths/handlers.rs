//! Installing and removing handlers. The latest is in a register like any other, so these need no frame.

use super::{FastPath, Guard, Machine, Role, Seen, WORD};
use crate::forms::helpers::{capture_chain, list_of_one_type};
use crate::types::{Continuation, ExceptionHandler, InstalledHandler};
use crate::vm::frame::{CHAIN, FrameHeader, HANDLERS};
use pmc::Native;
use pmc::prelude::*;
use std::mem::offset_of;

const BELOW: usize = offset_of!(InstalledHandler, below);
const HEIGHT: usize = offset_of!(InstalledHandler, height);

/// Installs one that has `value` at this offset.
#[inline(always)]
fn push<M: Machine>(m: &M, offset: usize, value: M::Value) -> Option<M::Next> {
    let latest = m.register(HANDLERS);
    let above = || Some(m.add(m.load(Kind::Int, latest, WORD + HEIGHT), m.constant(1)));
    let mut slots = [m.constant(0); InstalledHandler::SLOTS];
    slots[BELOW / WORD] = latest;
    slots[HEIGHT / WORD] = m.rarely(latest, above, || m.constant(0))?;
    slots[offset / WORD] = value;
    m.set_register(HANDLERS, m.allocate(*m.vm().classes().installed_handler, slots));
    m.next()
}

pub struct PushLabel;

impl FastPath for PushLabel {
    type Payload = ();
    const ROLE: Role = Role::Unguarded;

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        push(m, offset_of!(InstalledHandler, address), m.label_address(0))
    }
}

pub struct PushObject;

impl FastPath for PushObject {
    type Payload = ();

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        push(m, offset_of!(InstalledHandler, handler), m.expect_object(m.operand(0))?)
    }
}

pub struct Pop;

impl FastPath for Pop {
    type Payload = ();

    fn choose(_: Seen) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let latest = m.expect_object(m.register(HANDLERS))?;
        m.set_register(HANDLERS, m.load(Kind::Pmc, latest, WORD + BELOW));
        m.next()
    }
}

const SCOPE: usize = WORD + offset_of!(Continuation, frame);

/// `set_label` of a continuation that the running frame has made.
pub struct Aim;

impl FastPath for Aim {
    type Payload = Guard;
    const ROLE: Role = Role::OwnChain;

    fn choose(seen: Seen) -> Option<Guard> {
        let classes = seen.vm.classes();
        seen.exactly(0, *classes.exception_handler).or(seen.exactly(0, *classes.continuation))
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, guard: Guard) -> Option<M::Next> {
        let continuation = m.expect_class(m.operand(0), guard.0)?;
        let scope = m.load(Kind::Int, continuation, SCOPE);
        if !m.is_promised_frame(scope) {
            m.fail_if(m.subtract(scope, m.frame()?))?;
        }
        m.store(
            Kind::Int,
            continuation,
            WORD + offset_of!(Continuation, address),
            m.label_address(1),
        );
        m.store(Kind::Int, continuation, WORD + offset_of!(Continuation, returning), m.constant(0));
        m.next()
    }
}

/// The running frame, with its chain captured.
#[inline(always)]
fn captured_frame<M: Machine>(m: &M) -> Option<M::Value> {
    let Some(frame) = m.frame() else { return m.promised_frame() };
    let flags = m.load_u32(frame, offset_of!(FrameHeader, flags));
    let capture = || Some(m.call(capture_chain, [frame; 3]));
    m.or_else(Kind::Int, || m.expect_object(m.and(flags, CHAIN as usize)), capture)?;
    Some(frame)
}

/// `new` of a plain ExceptionHandler or Continuation, whose `init` captures the running chain.
#[inline(always)]
pub fn new_continuation<M: Machine>(m: &M, class: Class) -> Option<M::Value> {
    let frame = captured_frame(m)?;
    let continuation = m.new_instance(class);
    m.store(Kind::Int, continuation, SCOPE, frame);
    Some(continuation)
}

/// Likewise for an ExceptionHandler, whose types are the third operand.
#[inline(always)]
pub fn new_typed_handler<M: Machine>(m: &M, class: Class) -> Option<M::Value> {
    let types = match m.kind(2) {
        Kind::Int if let Some(list) = super::arrays::one_int(m, m.operand(2)) => list,
        Kind::Int => m.expect_object(m.call(list_of_one_type, [m.operand(2); 3]))?,
        _ => m.operand(2),
    };
    let handler = new_continuation(m, class)?;
    m.store(Kind::Pmc, handler, WORD + offset_of!(ExceptionHandler, handled_types), types);
    Some(handler)
}
