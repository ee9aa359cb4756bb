//! Corella: a virtual machine for PIR, the language of the Parrot VM.
//!
//! To run PIR from Rust, start at [`Engine`]. [`native`] is for new PMC types, and [`pir`] for
//! taking programs apart.
//!
//! Source becomes a [`pir::Program`], which `code` links, `interpreter` runs and `ops` gives
//! meaning to. The object model is the `corella-pmc` crate.
//!
//! Safe Rust cannot cause undefined behaviour through this crate. The two ways to bare pointers,
//! [`Engine::define`] and [`Engine::with_native`], are `unsafe`.

#![deny(unsafe_code)]
// Some of what the layers below offer, only the JIT uses.
#![cfg_attr(not(feature = "jit"), allow(dead_code, unused_imports))]

mod bundled;
pub mod cli;
mod code;
mod debugger;
mod embed;
mod forms;
pub mod harness;
mod interpreter;
#[cfg_attr(not(feature = "jit"), path = "jit/absent.rs")]
mod jit;
mod loader;
mod nci;
mod ops;
#[allow(unsafe_code)]
mod os;
mod tasks;
mod types;
mod vm;

pub use embed::*;
use os::descriptor::Standard;
#[doc(hidden)]
pub use os::name::from_bytes as os_str_from_bytes;
pub use pir;
pub use pmc::Kind;
#[doc(hidden)]
pub use vm::Vm;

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
/// // SAFETY: `Counter` keeps no handle, and calls no PIR.
/// unsafe { engine.define::<Counter>()? };
/// let counter = engine.new_object("Counter")?;
/// engine.call_method::<()>(&counter, "advance", 5)?;
/// let copy = engine.thaw(&engine.freeze(&counter)?)?;
/// assert_eq!(engine.attribute::<i64>(&copy, "count")?, 5);
/// # Ok::<(), corella::Error>(())
/// ```
///
/// # Safety
/// A native type is part of the machine. Its `Pmc`, `Str`, `Ref`, `Class` and `Value` are
/// *handles*: bare pointers, whose use the compiler does not check. Whoever calls
/// [`Engine::define`] promises that the type's code keeps three rules:
///
/// 1. A handle is used only with the engine that made it, and only while that exists.
/// 2. Across any call that can run PIR, a handle is kept in a local variable, in a field of a live
///    object, in a `Rooted`, or in `Data` that traces it. A plain `Vec` or `Box` does not count.
/// 3. A reference that was borrowed from a `Ref`, such as `&this.items` or the `self` of a method,
///    ends before any call that can run PIR or change the object's class.
///
/// Any vtable call or conversion can run PIR. An entry that is declared `#[vtable(restartable)]`
/// makes further promises, which `docs/embedding.md` lists.
pub mod native {
    pub use ::pmc::prelude::*;

    /// The rest of the object model that a native type may use, and what its macros expand to.
    pub mod pmc {
        pub use ::pmc::prelude::*;
        pub use ::pmc::{
            Attribute, AttributeType, Behaviour, Cause, Chars, ClassOf, Context, Encoding, Entry,
            FieldType, IntoRes, IntoValues, Native, NativeFn, Parameter, Severity, TableKey,
            Unpacker, VTable, types,
        };

        /// What `Data::freeze` and `Data::thaw` take and give.
        pub mod image {
            pub use ::pmc::image::{Fault, ImageResult, ImageSink, ImageSource, Stored};
        }
    }
}

/// The manual's examples in Rust are tests too.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
