//! The limits on compiling. Past any, the interpreter carries on.

use crate::os::system::thread_time;
use std::time::Duration;

/// Compiling any sub costs as much as this many more ops would.
pub const OVERHEAD_IN_OPS: u64 = 40;
/// About what compiling takes.
const TIME_PER_OP: Duration = Duration::from_micros(8);
/// Compiling may take this long, and beyond that one part in [`SHARE`] of the time so far.
const HEAD_START: Duration = Duration::from_millis(4);
const SHARE: u32 = 14;
/// The head start for code that has stayed hot while it waited.
const PROVEN_HEAD_START: Duration = Duration::from_millis(40);

/// Compiling pays once the code has run this many times as much as it took to become hot.
const HEATS_TO_PAY: u32 = 8;
const SHORTEST_EXPECTED: Duration = Duration::from_millis(150);

/// Limits the time that a whole run spends compiling. It counts processor time, so a busy
/// machine changes nothing.
pub struct Clock {
    started: Duration,
}

impl Clock {
    pub fn start() -> Clock {
        Clock { started: thread_time() }
    }

    /// Whether code that has gathered its heat from `since` until now runs so much of the time that
    /// compiling will pay. A run is expected to last as long again as it has.
    pub fn is_recent(&self, since: Duration) -> bool {
        let now = thread_time();
        let expected = now.saturating_sub(self.started).max(SHORTEST_EXPECTED);
        now.saturating_sub(since) * HEATS_TO_PAY <= expected
    }

    /// Whether there is time to compile this many ops, when compiling has taken `spent` so far.
    pub fn allows(&self, spent: Duration, ops: u64, is_proven: bool) -> bool {
        let head_start = if is_proven { PROVEN_HEAD_START } else { HEAD_START };
        let estimate = TIME_PER_OP * (ops + OVERHEAD_IN_OPS) as u32;
        spent + estimate <= head_start + thread_time().saturating_sub(self.started) / SHARE
    }
}

/// Keeps the time and memory of one compilation in proportion to the ops that it translates. They
/// would otherwise grow with the product of ops and registers. The unit is a look at one register.
pub struct Fuel {
    left: isize,
}

const FIRST_FUEL: isize = 2_000_000;
const FUEL_PER_OP: isize = 8000;
/// What it costs to keep one register's state until a later block.
pub const KEPT_SLOT: usize = 8;
/// What one instruction or block parameter of Cranelift's costs, or one register of an exit.
pub const GENERATED: usize = 40;

impl Fuel {
    pub fn full() -> Fuel {
        Fuel { left: FIRST_FUEL }
    }

    pub fn add_op(&mut self) {
        if !self.is_empty() {
            self.left += FUEL_PER_OP;
        }
    }

    #[inline]
    pub fn burn(&mut self, amount: usize) {
        self.left -= amount as isize;
    }

    pub fn drain(&mut self) {
        self.left = -1;
    }

    pub fn is_empty(&self) -> bool {
        self.left < 0
    }
}
