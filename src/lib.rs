//! Corella: a virtual machine for PIR, the language of the Parrot VM.
//!
//! To run PIR from Rust, start at [`Engine`]. [`native`] is for new PMC types, and [`pir`] for
//! taking programs apart.
//!
//! Source becomes a [`pir::Program`], which `code` links, `interpreter` runs and `ops` gives
//! meaning to. The object model is the [`pmc`] crate.

#![deny(unsafe_code)]

mod bundled;
pub mod cli;
mod code;
mod embed;
pub mod harness;
mod interpreter;
#[cfg(feature = "jit")]
mod jit;
mod loader;
mod ops;
#[allow(unsafe_code)]
mod os;
mod types;
mod vm;

pub use embed::*;
use os::descriptor::Standard;
#[doc(hidden)]
pub use os::name::from_bytes as os_str_from_bytes;
pub use pmc::Kind;
#[doc(hidden)]
pub use vm::Vm;
pub use {pir, pmc};

/// What declaring a native PMC type needs. The core types are declared in the same way.
///
/// ```
/// use corella::native::*;
///
/// /// Counts upwards.
/// #[pmc_type]
/// pub struct Counter {
///     count: Cell<i64>,
/// }
///
/// #[pmc_impl]
/// impl Counter {
///     #[method]
///     fn advance(this: Ref<Self>, _: &Runtime, step: i64) -> i64 {
///         this.count.set(this.count.get().wrapping_add(step));
///         this.count.get()
///     }
/// }
///
/// let engine = corella::Engine::new();
/// engine.define::<Counter>()?;
/// let counter = engine.new_object("Counter")?;
/// engine.call_method::<()>(&counter, "advance", 5)?;
/// let copy = engine.thaw(&engine.freeze(&counter)?)?;
/// assert_eq!(engine.attribute::<i64>(&copy, "count")?, 5);
/// # Ok::<(), corella::Error>(())
/// ```
///
/// # The rule
/// A native type is part of the machine, and its `Pmc`, `Str`, `Ref` and `Value` are bare pointers
/// that the compiler does not check. Keep them only in local variables, in the object's fields, or
/// under `Heap::pin`, and never give one to another engine.
pub mod native {
    pub use pmc::{self, prelude::*};
}

/// The manual's examples in Rust are tests too.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
