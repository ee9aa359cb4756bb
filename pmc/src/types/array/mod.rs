//! The fixed and resizable arrays of every element type: two generic types, ten classes.

mod element;
mod fixed;
mod iterator;
mod resizable;
mod sort;

pub use element::ArrayElement;
pub use fixed::FixedArray;
pub use iterator::ArrayIterator;
pub use resizable::ResizableArray;

use crate::prelude::*;

pub(super) fn create_classes<E: ArrayElement>(rt: &Runtime) {
    rt.create_native_class::<FixedArray<E>>();
    rt.create_native_class::<ResizableArray<E>>();
}

impl Runtime {
    /// A resizable array of `items`, whatever the running language maps that to.
    #[inline]
    pub fn new_array<E: ArrayElement>(&self, items: &[E]) -> Res<Ref<ResizableArray<E>>> {
        let array = self.create::<ResizableArray<E>>();
        array.items.extend(self, items)?;
        Ok(array)
    }
}

/// The position that `index` means among `len` elements, where a negative one counts from the end.
/// It is `None` before the start, but may be past the end.
#[inline(always)]
fn position(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok()
}

/// A size or a count that a program gave.
fn size_from(rt: &Runtime, size: i64) -> Res<usize> {
    usize::try_from(size).map_err(|_| rt.error(ErrorKind::OutOfBounds, "illegal argument"))
}

#[cold]
fn out_of_bounds(rt: &Runtime) -> Throw {
    rt.error(ErrorKind::OutOfBounds, "index out of bounds")
}
