//! [`Data`]: what a type says about the Rust data that it keeps outside the heap.

use crate::heap::{Trace, Tracer};
use crate::image::{Fault, ImageResult, ImageSink, ImageSource};
use crate::{Pmc, Runtime};

/// Rust data that an object owns through a [`Boxed`](crate::Boxed) field.
///
/// # Safety
/// [`Data::trace`] shows every handle that it holds, and it holds none of another runtime. Its
/// `Drop` runs within a collection, so that uses no handle.
#[allow(unsafe_code)]
pub unsafe trait Data: Default + 'static {
    /// Shows the tracer every PMC and string in it, and counts its buffers.
    fn trace(&self, tracer: &mut Tracer);

    /// What a clone of the object starts with.
    fn duplicate(&self, rt: &Runtime) -> Self;

    /// Shows `visit` the PMCs that cloning the object clones too, in a fixed order.
    fn visit_owned(&mut self, _visit: &mut dyn FnMut(&mut Pmc)) {}

    /// Writes it to an image. What it writes is permanent: later releases must read it.
    fn freeze(&self, _to: ImageSink) -> ImageResult<()> {
        Err(Fault::native_state())
    }

    /// Reads what [`Data::freeze`] wrote, or whatever else a damaged image has.
    fn thaw(from: ImageSource) -> ImageResult<Self> {
        from.empty().map(|()| Self::default())
    }
}

#[allow(unsafe_code)]
// SAFETY: it traces each item.
unsafe impl<T: Trace + Clone + 'static> Data for Vec<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(size_of_val(self.as_slice()));
        self.as_slice().trace(tracer);
    }

    fn duplicate(&self, _: &Runtime) -> Self {
        self.clone()
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        if self.is_empty() { to.empty() } else { Err(Fault::native_state()) }
    }
}
