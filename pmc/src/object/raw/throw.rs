//! [`Throw`]: why an operation did not finish, in one word.

use crate::Pmc;
use crate::heap::RawCell;
use std::ptr::NonNull;

/// Why an operation did not finish. Native code passes it on, or uses
/// [`Runtime::catch`](crate::Runtime::catch), which stops only exceptions.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Throw(NonNull<usize>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// An exception that is on its way to the handlers.
    Exception(Pmc),
    /// An exception that no handler is to see, or that they have all declined.
    Uncaught(Pmc),
    /// Control is going to PIR further out, so the native calls in between must end.
    Unwind,
    /// An [`Interrupter`](crate::Interrupter) has stopped the program.
    Interrupt,
    /// An [attempt](crate::Runtime::attempt) has given up, or an op has blocked its task, having
    /// changed nothing.
    Restart,
}

/// Objects are aligned, so the low bits of the word are free for these.
const EXCEPTION: usize = 1;
const UNCAUGHT: usize = 2;
const UNWIND: usize = 3;
const INTERRUPT: usize = 4;
const RESTART: usize = 5;
const TAG: usize = 7;

impl Cause {
    #[inline(always)]
    pub fn throw(self) -> Throw {
        let (object, tag) = match self {
            Cause::Exception(exception) => (exception, EXCEPTION),
            Cause::Uncaught(exception) => (exception, UNCAUGHT),
            Cause::Unwind => (Pmc::NULL, UNWIND),
            Cause::Interrupt => (Pmc::NULL, INTERRUPT),
            Cause::Restart => (Pmc::NULL, RESTART),
        };
        // SAFETY: no tag is zero.
        Throw(unsafe { NonNull::new_unchecked(object.raw().map_addr(|at| at | tag)) })
    }
}

impl Throw {
    /// Throws an Exception object.
    #[inline]
    pub fn new(exception: Pmc) -> Throw {
        Cause::Exception(exception).throw()
    }

    #[inline]
    pub fn cause(self) -> Cause {
        let word: RawCell = self.0.as_ptr();
        // SAFETY: without its tag the word is the `Pmc` that it was made from.
        let object = unsafe { Pmc::from_raw(word.map_addr(|at| at & !TAG)) };
        match word.addr() & TAG {
            EXCEPTION => Cause::Exception(object),
            UNCAUGHT => Cause::Uncaught(object),
            UNWIND => Cause::Unwind,
            INTERRUPT => Cause::Interrupt,
            _ => Cause::Restart,
        }
    }

    /// The object that was thrown, if one was.
    pub fn exception(self) -> Option<Pmc> {
        match self.cause() {
            Cause::Exception(exception) | Cause::Uncaught(exception) => Some(exception),
            _ => None,
        }
    }

    /// The same, but no handler will see it.
    pub fn past_handlers(self) -> Throw {
        self.exception().map_or(self, |exception| Cause::Uncaught(exception).throw())
    }
}

impl std::fmt::Debug for Throw {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.cause().fmt(f)
    }
}
