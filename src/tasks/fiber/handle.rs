//! A handle of a fiber in one word. No program can reach a fiber to change its class, so unlike a
//! `Ref` this checks nothing when it is used.

use super::Fiber;
use crate::vm::frame::FrameRef;
use pmc::prelude::*;
use pmc::{ClassOf, Native};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FiberRef(Pmc);

impl std::ops::Deref for FiberRef {
    type Target = Fiber;

    #[inline(always)]
    fn deref(&self) -> &Fiber {
        // SAFETY: it is a plain Fiber for as long as it lives, so that struct follows its class word.
        unsafe { &*self.0.raw().add(1).cast() }
    }
}

impl Trace for FiberRef {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

const _: () = assert!(Fiber::PARENT.is_none());

impl FiberRef {
    #[inline(always)]
    pub fn new(rt: &Runtime, class: ClassOf<Fiber>, task: Pmc) -> FiberRef {
        let fiber = FiberRef(class.create(rt).pmc());
        // SAFETY: the field is this object's.
        unsafe { fiber.task.set_within(fiber.0, task) };
        fiber
    }

    #[inline(always)]
    pub fn of(object: Pmc, class: ClassOf<Fiber>) -> Option<FiberRef> {
        object.exactly(class).map(|_| FiberRef(object))
    }

    #[inline(always)]
    pub fn pmc(self) -> Pmc {
        self.0
    }

    /// A number that tells it from any other that is alive.
    #[inline(always)]
    pub fn key(self) -> usize {
        self.0.raw() as usize
    }

    #[inline(always)]
    pub fn set_frame(self, frame: FrameRef) {
        // SAFETY: the field is this object's.
        unsafe { self.frame.set_within(self.0, frame) }
    }

    #[inline(always)]
    pub(super) fn set_first_message(self, message: Pmc) {
        // SAFETY: the field is this object's.
        unsafe { self.first_message.set_within(self.0, message) }
    }
}
