//! Objects: the handle, native structs, and the one generic implementation of attributes,
//! cloning and changing class.
//!
//! An object is `[class word][slot]...`. The class word is the address of the class object, with
//! flags in its low bits, so one compare tells an inline cache both the class and that nothing
//! unusual applies. When an object outgrows its cell the slots move out of line, and the first
//! slot forwards to them.

mod attributes;
mod clone;
mod data;
mod morph;
mod native;
#[allow(unsafe_code)]
mod raw;
mod stored;

pub use data::Data;
pub use native::{Behaviour, NativeType};
pub use raw::*;
