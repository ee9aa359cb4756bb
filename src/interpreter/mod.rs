//! The interpreter.
//!
//! Every op has a *handler*, made from its row in the op table, which reads the operands, calls
//! the op's function and stores the result. In front of those the loop has fast paths, the
//! [`Quick`] forms. An instruction picks one when it first runs, by what it sees, and picks again
//! when that stops fitting. What it has picked is also what the JIT speculates on.

mod fast;
#[allow(unsafe_code)]
mod handlers;
mod quick;
mod run;
mod specialize;

pub use handlers::{handler_index, signature};
pub use quick::Quick;
pub use run::run;
pub use specialize::forget_guesses;

#[cfg(feature = "jit")]
pub use {
    fast::guarded_class,
    handlers::{Handler, handler, handler_of, row_index},
    quick::{ON_EQUAL, ON_GREATER, ON_LESS, RIGHT_IS_NUM},
    run::run_quickly,
    specialize::{look_up, only_initializer},
};
