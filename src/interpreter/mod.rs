//! The interpreter.
//!
//! Every op has a *handler*, made from its row in the op table, which reads the operands, calls
//! the op's function and stores the result. The loop has fast paths for the commonest ops in
//! front of those: see [`Quick`].

mod handlers;
mod quick;
mod run;

pub use handlers::handler_index;
pub use quick::Quick;
pub use run::run;
