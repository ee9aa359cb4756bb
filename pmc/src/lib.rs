//! Corella's object model: the heap, strings, classes, the generic object and the data types.
//!
//! It works from Rust with no interpreter, and knows nothing of bytecode. A native type is a
//! struct and an `impl` block:
//!
//! ```
//! # extern crate corella_pmc as pmc;
//! use pmc::prelude::*;
//!
//! /// Counts upwards.
//! #[pmc_type]
//! pub struct Counter {
//!     count: Cell<i64>,
//!     label: Field<Str>,
//! }
//!
//! #[pmc_impl]
//! impl Counter {
//!     #[vtable]
//!     fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
//!         this.count.get()
//!     }
//!
//!     #[method]
//!     fn advance(this: Ref<Self>, _: &Runtime, step: Option<i64>) {
//!         this.count.set(this.count.get() + step.unwrap_or(1));
//!     }
//! }
//!
//! # fn main() {
//! // SAFETY: no handle outlives it, and nothing is collected.
//! let rt = unsafe { Runtime::new() };
//! let counter = rt.define::<Counter>().create(&rt).pmc();
//! rt.call_method(counter, "advance", &[Value::Int(5)]).unwrap();
//! assert_eq!(counter.get_integer(&rt).unwrap(), 5);
//! # }
//! ```
//!
//! # Restartable entries
//!
//! A host may run an op as an [attempt](Runtime::attempt), which is cheaper than a full run and
//! gives up as soon as the op needs PIR. It then runs the op again from its start. A plain
//! `#[vtable]` entry ends any attempt before it does anything, so it is always right, and runs once.
//! `#[vtable(restartable)]` lets an entry run within one, and promises three things:
//!
//! 1. It changes nothing that a program can see before its last step that may call PIR or throw.
//!    Any vtable call or conversion is such a step. The object that an `init` entry gets is new, so
//!    changes to it do not count.
//! 2. If it is an entry that reads, such as `get_integer` or `get_keyed`, it changes nothing that a
//!    program can see at all, since its caller may give up later.
//! 3. It changes no object's class, unless it is a scalar's setter (`set_integer_native` and its
//!    kin, `set_bool`, `set_pmc`, `assign_pmc`) or an operation in place (`increment`, `decrement`
//!    and those that start with `i_`).
//!
//! A branch that cannot keep the promise starts with [`Runtime::become_irrevocable`]. An entry
//! that must make its change first, as `pop` does, uses [`Runtime::undo_on_failure`].
//!
//! # Safety
//!
//! [`Pmc`], [`Str`], [`Ref`], [`Class`] and [`Value`] are *handles*: bare pointers, whose use the
//! compiler does not check. Their methods are not marked `unsafe`. Instead, each function that
//! first gives access to handles is, and its caller promises that all code keeps these rules:
//!
//! 1. A handle is used only with the runtime that made it, and only while that exists.
//! 2. Whenever garbage may be collected, as in any call that can run PIR, a handle that is still
//!    needed is in a local variable, in a field of a live object, in a [`Rooted`], or in [`Data`]
//!    that traces it. A plain `Vec`, a `Box` or a boxed closure does not count.
//! 3. A reference that was borrowed from a [`Ref`], such as `&this.items` or the `self` of a
//!    method, ends before any call that can run PIR or change the object's class.
//!
//! Raw memory is touched in four modules: `heap`, `object::raw`, `string::cell` and
//! `class::arena`. Elsewhere `unsafe` only makes or passes on these promises.

#![deny(unsafe_code)]

extern crate self as pmc;

mod call;
pub mod class;
mod control;
mod error;
#[allow(unsafe_code)]
pub mod heap;
mod hll;
mod host;
pub mod image;
pub mod number;
pub mod object;
mod runtime;
pub mod serde;
pub mod string;
mod table;
pub mod types;
mod value;
pub mod vtable;

pub use call::{
    Args, Context, IntoRes, IntoValues, Named, NativeFn, Parameter, Rest, Unpacker, Values,
};
pub use class::{Attribute, AttributeType, Class, ClassOf, DeferredType};
pub use corella_pmc_macros::{pmc_impl, pmc_type};
pub use error::{ErrorKind, Res, Severity};
pub use heap::{Interrupter, Rooted};
pub use host::{Hook, Host};
pub use object::{
    Behaviour, Boxed, Cause, Data, Dictionary, Field, FieldType, List, Native, Pmc, Ref, Throw,
};
pub use runtime::{CoreClasses, Runtime};
pub use string::{Chars, Encoding, Str};
pub use table::{Table, TableKey};
pub use value::{Conversion, FromValue, Kind, Value};
pub use vtable::{BinaryOp, Entry, Override, VTable};

/// What the declaration of a native type, or an op, usually needs.
pub mod prelude {
    pub use crate::heap::{Trace, Tracer};
    pub use crate::{
        Args, BinaryOp, Boxed, Class, Data, Dictionary, ErrorKind, Field, FromValue, Kind, List,
        Named, Pmc, Ref, Res, Rest, Rooted, Runtime, Str, Table, Throw, Value, Values, pmc_impl,
        pmc_type,
    };
    pub use std::cell::Cell;
}
