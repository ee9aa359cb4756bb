//! The place where a sub's compiled code hangs.

use pmc::heap::Trace;
use std::any::Any;
use std::cell::{Cell, OnceCell};

/// What a compiler keeps for one sub. It owns the machine code, and lives as long as the sub.
pub trait CompilerState: Any + Trace {}

/// Each address is 0 while there is no such code.
#[derive(Default)]
pub struct MachineCode {
    pub framed: Cell<usize>,
    pub frameless: Cell<usize>,
    /// Calls the frameless code for native code.
    pub trampoline: Cell<usize>,
    /// Whether it has run enough to be worth compiling.
    pub is_hot: Cell<bool>,
    pub has_tried_trampoline: Cell<bool>,
    /// Whether a continuation has captured one of the sub's frames. Then any op that calls or
    /// throws may return again, and read registers that look dead.
    pub is_resumable: Cell<bool>,
    pub owner: OnceCell<Box<dyn CompilerState>>,
}
