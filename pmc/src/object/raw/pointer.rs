//! Pointer attributes: the one thing that a type marks, clones, freezes and drops for itself.

use crate::class::{Attribute, AttributeFlags, AttributeType};
use crate::heap::Tracer;
use crate::image::{ImageResult, ImageSink, ImageSource};
use crate::{Pmc, Runtime};

/// A field whose first slot is a pointer attribute. It looks after its other slots too.
pub(super) trait PointerField {
    /// Whether [`PointerField::release`] has anything to do.
    const NEEDS_DROP: bool = false;
    /// Whether [`PointerField::visit_owned`] may have anything to do.
    const MAY_OWN_OBJECTS: bool = Self::NEEDS_DROP;
    /// Whether [`PointerField::duplicate`] does no more than copy the slot.
    const COPIES_BITWISE: bool = false;

    fn trace(&self, tracer: &mut Tracer);
    /// Fills `into`, which is blank.
    fn duplicate(&self, rt: &Runtime, into: &Self);
    fn visit_owned(&self, _visit: &mut dyn FnMut(&mut Pmc)) {}
    fn freeze(&self, to: ImageSink) -> ImageResult<()>;
    /// Fills this field, which is blank.
    fn thaw(&self, from: ImageSource) -> ImageResult<()>;
    /// Drops what it owns, and leaves it blank.
    fn release(&self) {}
}

type Visitor<'a> = &'a mut dyn FnMut(&mut Pmc);

/// A [`PointerField`] with its type erased. Each function takes the address of such a field.
pub(crate) struct PointerOps {
    pub needs_drop: bool,
    pub may_own_objects: bool,
    pub copies_bitwise: bool,
    pub(super) trace: unsafe fn(*mut usize, &mut Tracer),
    pub(super) duplicate: unsafe fn(*mut usize, &Runtime, *mut usize),
    pub(super) visit_owned: unsafe fn(*mut usize, Visitor),
    pub(super) freeze: unsafe fn(*mut usize, ImageSink) -> ImageResult<()>,
    pub(super) thaw: unsafe fn(*mut usize, ImageSource) -> ImageResult<()>,
    pub(super) release: unsafe fn(*mut usize),
}

impl PointerOps {
    pub(super) fn of<F: PointerField>() -> &'static PointerOps {
        const {
            // SAFETY: whoever calls one of these passes the address of an `F`.
            &unsafe {
                PointerOps {
                    needs_drop: F::NEEDS_DROP,
                    may_own_objects: F::MAY_OWN_OBJECTS,
                    copies_bitwise: F::COPIES_BITWISE,
                    trace: |field, tracer| F::trace(&*field.cast(), tracer),
                    duplicate: |field, rt, into| F::duplicate(&*field.cast(), rt, &*into.cast()),
                    visit_owned: |field, visit| F::visit_owned(&*field.cast(), visit),
                    freeze: |field, to| F::freeze(&*field.cast(), to),
                    thaw: |field, from| F::thaw(&*field.cast(), from),
                    release: |field| F::release(&*field.cast()),
                }
            }
        }
    }
}

impl Attribute {
    pub(super) fn into_pointer(self, ops: &'static PointerOps) -> Attribute {
        let flags = AttributeFlags { private: true, trusted: true, ..self.flags };
        Attribute { ty: AttributeType::Pointer, pointer: Some(ops), flags, ..self }
    }
}
