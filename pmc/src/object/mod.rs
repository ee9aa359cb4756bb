//! Objects: the handle, native structs, and the one generic implementation of attributes,
//! cloning and changing class.
//!
//! An object is `[class word][slot]...`. The class word is the address of the class object, with
//! flags in its low bits, so one compare tells an inline cache both the class and that nothing
//! unusual applies. When an object outgrows its cell the slots move out of line, and the first
//! slot forwards to them.

mod attributes;
mod clone;
mod fields;
mod handle;
mod list;
mod morph;
mod native;

pub use fields::{Boxed, Data, Field, FieldType, PointerOps, Reference};
pub use handle::{FLAGS, MOVED, Pmc, READ_ONLY};
pub use list::{Element, List, MAX_LIST_LENGTH};
pub use native::{Behaviour, Native, NativeType, Ref};
