//! What running code is asked to stop for. It is one byte, so that polling is one test.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Request {
    Collect = 1,
    /// Abandon whatever is running.
    Interrupt = 2,
    /// See [`Runtime::invalidate_guards`](crate::Runtime::invalidate_guards).
    ForgetGuards = 4,
    /// Dead objects are waiting for their `destroy`.
    Destroy = 8,
    /// The profiler wants the call stack.
    Sample = 16,
    /// The debugger wants to see the next instruction.
    Observe = 32,
    /// The scheduler of tasks has work to do.
    Schedule = 64,
    /// C has called back, and the calls are waiting.
    Callbacks = 128,
}

/// The requests that are waiting for the next safepoint.
#[derive(Default)]
pub struct Requests(Arc<AtomicU8>);

impl Requests {
    #[inline(always)]
    pub fn any(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    #[inline(always)]
    pub fn has(&self, request: Request) -> bool {
        self.0.load(Ordering::Relaxed) & request as u8 != 0
    }

    /// Whether one is waiting that only the interpreter serves, with no compiled code under way.
    #[inline(always)]
    pub fn any_for_interpreter(&self) -> bool {
        const FOR_ANY_TIER: u8 = Request::Collect as u8 | Request::Interrupt as u8;
        self.0.load(Ordering::Relaxed) & !FOR_ANY_TIER != 0
    }

    #[inline]
    pub fn raise(&self, request: Request) {
        if !self.has(request) {
            self.0.fetch_or(request as u8, Ordering::Relaxed);
        }
    }

    pub fn clear(&self, request: Request) {
        self.0.fetch_and(!(request as u8), Ordering::Relaxed);
    }

    /// Clears one that a [`Requester`] raises, and shows what its thread did before that.
    pub fn take(&self, request: Request) {
        self.0.fetch_and(!(request as u8), Ordering::SeqCst);
    }

    pub fn requester(&self) -> Requester {
        Requester(self.0.clone())
    }

    /// The byte itself, which is zero while there are none. It never moves.
    #[inline(always)]
    pub fn byte(&self) -> &AtomicU8 {
        &self.0
    }

    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.0.clone())
    }
}

/// Raises requests from any thread.
#[derive(Clone)]
pub struct Requester(Arc<AtomicU8>);

impl Requester {
    pub fn raise(&self, request: Request) {
        self.0.fetch_or(request as u8, Ordering::SeqCst);
    }
}

/// Stops a running program from any thread, or from a signal handler.
#[derive(Clone)]
pub struct Interrupter(Arc<AtomicU8>);

impl Interrupter {
    /// Stops the program at its next loop or call. If none is running, it stops the next one.
    pub fn interrupt(&self) {
        self.0.fetch_or(Request::Interrupt as u8, Ordering::Relaxed);
    }

    /// Whether an interrupt is waiting to take effect.
    pub fn is_pending(&self) -> bool {
        self.0.load(Ordering::Relaxed) & Request::Interrupt as u8 != 0
    }
}
