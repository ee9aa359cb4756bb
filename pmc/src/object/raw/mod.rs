//! All raw access to an object's words. What it exports is safe, unless it says otherwise.

mod dictionary;
mod fields;
mod handle;
mod list;
mod pointer;
mod slots;
mod throw;
mod typed;

pub use dictionary::Dictionary;
pub use fields::{Boxed, Field, FieldType, Reference};
pub use handle::{FLAGS, HAS_PROPERTIES, MOVED, Pmc, READ_ONLY};
pub use list::{Element, List, MAX_LIST_LENGTH};
pub(crate) use pointer::PointerOps;
pub(crate) use slots::{Content, Place, SlotWalk};
pub use throw::{Cause, Throw};
pub use typed::{Native, Ref};
