//! The ways in which one instruction can run.
//!
//! Every op has a *generic* form, which calls the function that its row names. A row may also name
//! *fast paths*. An instruction picks one when it first runs, by the operands that it sees, and
//! picks again when that stops fitting.
//!
//! A fast path is written once, in [`paths`], against a [`Machine`]. The interpreter's machine does
//! each step at once, and the JIT's emits code for it.

mod adapt;
mod generic;
#[allow(unsafe_code)]
mod helpers;
mod machine;
#[allow(unsafe_code)]
mod op_fn;
pub mod paths;
mod payload;
#[allow(unsafe_code)]
mod running;
mod seen;
mod table;

pub use adapt::{forget_guesses, specialize};
pub use generic::{OverrideArgument, override_arguments, step, step_with_keys};
pub use helpers::{answer_for_class, offset_for_class};
pub use machine::{Ask, Condition, Helper, LookUp, Machine};
pub use op_fn::{OpFn, op_fn};
pub use running::Running;
pub use table::{MAX_FORMS, Transfer, description, run_in_interpreter, run_on};

use crate::Vm;
use crate::code::Pc;
use crate::vm::Frame;
use paths::calls::Callee;
use payload::Payload;
use pmc::Res;
use seen::Seen;

/// Runs an instruction of the running frame to its end, and gives the next one.
pub type Step = fn(&Vm, Frame, Pc) -> Res<Pc>;

/// A way to run an op that suits some operands. It does exactly what the op's function would.
///
/// It reads and writes raw memory, so it is trusted code: `choose` must accept only the layouts
/// that `run` is written for.
trait FastPath {
    /// What `choose` has learned, and `run` relies on.
    type Payload: Payload;

    const ROLE: Role = Role::Guarded;
    /// The operand whose class word is the payload's guard. A loop checks that once if it can.
    const GUARDED_OPERAND: Option<usize> = None;
    /// Whether the interpreter's loop has a copy of it. A long one would crowd out the others.
    const IS_INLINED: bool = true;
    /// Whether it takes a key of several parts from their registers. Only the general form builds
    /// the Key.
    const READS_KEY_PARTS: bool = false;
    /// What runs the instruction when `run` gives up.
    const OTHERWISE: Step = adapt::adapt_and_step;

    /// `None` if it does not suit the operands that the instruction is about to run on.
    fn choose(seen: Seen) -> Option<Self::Payload>;

    /// Gives up by returning `None`, which it may do only before it has changed anything.
    fn run<M: Machine>(m: &M, payload: Self::Payload) -> Option<M::Next>;
}

/// What the JIT needs to know of a form besides its steps.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has no steps: the op's function runs.
    Generic,
    /// The [`Primitive`](pir::ops::Primitive) of its row.
    Primitive,
    /// It applies while its guards hold.
    Guarded,
    /// It always applies.
    Unguarded,
    /// It closes a sub over the running one's scope.
    OwnScope,
    /// It makes or aims a continuation, which refers to the running frame and so to its callers.
    OwnChain,
    /// It needs the frame and all its registers.
    Framed,
    Call(Callee),
    /// It calls the override that the class in its guard has for the op.
    Override,
    /// It makes an instance of the class in its guard, which has an `init`.
    Initializer {
        is_from_root: bool,
    },
    /// It returns plain values.
    Return,
}
