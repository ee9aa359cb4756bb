//! Closing a plain Sub over the running frame.

use super::{FastPath, Machine, Role, Seen, WORD};
use crate::forms::helpers::close_over;
use crate::types::Sub;
use crate::vm::frame::{CAPTURED, FrameHeader};
use pmc::prelude::*;
use std::mem::offset_of;

/// `capture_lex`, in a frame that is captured already, as that of an `:outer` is.
pub struct Capture;

impl FastPath for Capture {
    type Payload = ();
    const ROLE: Role = Role::OwnScope;

    fn choose(seen: Seen) -> Option<()> {
        seen.exactly(0, *seen.vm.classes().sub).filter(|_| seen.frame.has(CAPTURED)).map(drop)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let (frame, sub) = (m.scope()?, m.expect_class(m.operand(0), m.vm().classes().sub.word())?);
        m.expect_object(m.load(Kind::Pmc, sub, WORD + offset_of!(Sub, outer_sub)))?;
        let flags = m.load_u32(frame, offset_of!(FrameHeader, flags));
        m.fail_if(m.is_zero(m.and(flags, CAPTURED as usize)))?;
        m.store(Kind::Int, sub, WORD + offset_of!(Sub, outer_frame), frame);
        m.write_barrier(sub);
        m.next()
    }
}

/// `newclosure`.
pub struct Close;

impl FastPath for Close {
    type Payload = ();
    const ROLE: Role = Role::OwnScope;

    fn choose(seen: Seen) -> Option<()> {
        seen.exactly(1, *seen.vm.classes().sub).map(drop)
    }

    #[inline(always)]
    fn run<M: Machine>(m: &M, (): ()) -> Option<M::Next> {
        let frame = m.scope()?;
        m.give(m.expect_object(m.call(close_over, [m.operand(1), frame, frame]))?)
    }
}
