//! The types that a native struct's fields can have.
//!
//! None of them can be constructed: they exist only inside objects, where all-zero bits are their
//! empty state. That is why a field can find its own cell, and so run the write barrier itself.

use super::pointer::{PointerField, PointerOps};
use crate::class::{Attribute, AttributeType};
use crate::heap::{self, RawCell, Tracer};
use crate::image::{Fault, ImageResult, ImageSink, ImageSource};
use crate::{Data, Pmc, Runtime, Str};
use std::cell::{self, Cell, RefCell};
use std::ptr::null_mut;

/// A type that can be a field of a native struct.
///
/// # Safety
/// It consists of exactly the slots that `describe` declares, and all-zero bits are valid for it.
pub unsafe trait FieldType {
    const SLOTS: usize = 1;
    /// Completes `attribute`, which has the field's name and flags, and appends it.
    fn describe(rt: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>);
}

// SAFETY: one int slot.
unsafe impl FieldType for Cell<i64> {
    fn describe(_: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        into.push(Attribute { ty: AttributeType::Int, ..attribute });
    }
}

// SAFETY: one float slot.
unsafe impl FieldType for Cell<f64> {
    fn describe(_: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        into.push(Attribute { ty: AttributeType::Float, ..attribute });
    }
}

/// A pointer to a cell of the heap, or null.
///
/// # Safety
/// The type is exactly that, and a slot of `TYPE` can hold nothing else.
pub unsafe trait Reference: Copy {
    const TYPE: AttributeType;
}

// SAFETY: a transparent cell pointer.
unsafe impl Reference for Pmc {
    const TYPE: AttributeType = AttributeType::Pmc;
}

// SAFETY: a transparent cell pointer.
unsafe impl Reference for Str {
    const TYPE: AttributeType = AttributeType::String;
}

/// A PMC or string attribute, or a pointer attribute that refers to a record.
#[repr(transparent)]
pub struct Field<T: Reference>(Cell<T>);

impl<T: Reference> Field<T> {
    #[inline(always)]
    pub fn get(&self) -> T {
        self.0.get()
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        self.0.set(value);
        // SAFETY: a field is always part of a cell.
        unsafe { heap::write_barrier_at(self) }
    }

    /// [`Field::set`], which need not search for the start of the cell.
    ///
    /// # Safety
    /// It is part of the cell of `object` itself, which has not moved its slots.
    #[inline(always)]
    pub unsafe fn set_within(&self, object: Pmc, value: T) {
        self.0.set(value);
        object.write_barrier();
    }

    /// Makes it null, which needs no barrier.
    #[inline(always)]
    pub fn clear(&self) {
        // SAFETY: a `Reference` can be null.
        self.0.set(unsafe { std::mem::zeroed() });
    }
}

/// A [`Field`] that refers to a record, whatever its type. A clone shares the record.
#[repr(transparent)]
struct RecordField(Cell<RawCell>);

impl PointerField for RecordField {
    const COPIES_BITWISE: bool = true;

    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: a `Reference` is a cell or null.
        unsafe { tracer.mark(self.0.get()) }
    }

    fn duplicate(&self, _: &Runtime, into: &Self) {
        into.0.set(self.0.get());
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        if self.0.get().is_null() { to.empty() } else { Err(Fault::native_state()) }
    }

    fn thaw(&self, from: ImageSource) -> ImageResult<()> {
        from.empty()
    }
}

// SAFETY: one slot, of the type that the reference names.
unsafe impl<T: Reference> FieldType for Field<T> {
    fn describe(_: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        into.push(match T::TYPE {
            AttributeType::Pointer => attribute.into_pointer(PointerOps::of::<RecordField>()),
            ty => Attribute { ty, ..attribute },
        });
    }
}

/// A pointer attribute that owns a `T`, made on first use and dropped with the object.
///
/// A borrow must end before any call that can run PIR.
#[repr(transparent)]
pub struct Boxed<T: Data>(Cell<*mut RefCell<T>>);

impl<T: Data> Boxed<T> {
    /// The box as an allocator rounds it, and the entry in the list of objects to finalise.
    const EXTERNAL_SIZE: usize = size_of::<RefCell<T>>().next_multiple_of(16) + size_of::<Pmc>();

    /// The data, if it has been made.
    #[inline(always)]
    fn existing(&self) -> Option<&RefCell<T>> {
        // SAFETY: the box lives until the object dies or changes class.
        unsafe { self.0.get().as_ref() }
    }

    /// The same, whoever has borrowed it.
    ///
    /// # Safety
    /// Nothing writes the data while the result is in use.
    #[inline(always)]
    unsafe fn peek(&self) -> Option<&T> {
        // SAFETY: as for the caller.
        self.existing().map(|data| unsafe { &*data.as_ptr() })
    }

    #[inline(always)]
    fn cell(&self) -> &RefCell<T> {
        if self.0.get().is_null() {
            self.create();
        }
        // SAFETY: the box lives until the object dies or changes class.
        unsafe { &*self.0.get() }
    }

    #[inline(never)]
    fn create(&self) {
        self.0.set(Box::into_raw(Box::default()));
        // SAFETY: a field is always part of a cell.
        unsafe { heap::heap_of(self.0.as_ptr().cast()) }.note_external(Self::EXTERNAL_SIZE);
    }

    #[inline(always)]
    pub fn borrow(&self) -> cell::Ref<'_, T> {
        self.cell().borrow()
    }

    /// Includes the write barrier.
    #[inline(always)]
    pub fn borrow_mut(&self) -> cell::RefMut<'_, T> {
        // SAFETY: a field is always part of a cell.
        unsafe { heap::write_barrier_at(self) };
        self.cell().borrow_mut()
    }
}

impl<T: Data> PointerField for Boxed<T> {
    const NEEDS_DROP: bool = true;

    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: marking only reads.
        if let Some(data) = unsafe { self.peek() } {
            tracer.count_external(Self::EXTERNAL_SIZE);
            data.trace(tracer);
        }
    }

    fn duplicate(&self, rt: &Runtime, into: &Self) {
        if let Some(data) = self.existing() {
            let copy = data.borrow().duplicate(rt);
            *into.borrow_mut() = copy;
        }
    }

    fn visit_owned(&self, visit: &mut dyn FnMut(&mut Pmc)) {
        self.borrow_mut().visit_owned(visit);
    }

    fn freeze(&self, to: ImageSink) -> ImageResult<()> {
        // SAFETY: freezing only reads.
        match unsafe { self.peek() } {
            Some(data) => data.freeze(to),
            None => T::default().freeze(to),
        }
    }

    fn thaw(&self, from: ImageSource) -> ImageResult<()> {
        from.runtime().heap.note_external(Self::EXTERNAL_SIZE);
        self.0.set(Box::into_raw(Box::new(RefCell::new(T::thaw(from)?))));
        Ok(())
    }

    /// Data that is still borrowed is leaked.
    fn release(&self) {
        let is_unused = self.existing().is_some_and(|data| data.try_borrow_mut().is_ok());
        let data = self.0.replace(null_mut());
        if is_unused {
            // SAFETY: the field owned this box, and nothing has borrowed from it.
            drop(unsafe { Box::from_raw(data) });
        }
    }
}

// SAFETY: one pointer slot, null at first.
unsafe impl<T: Data> FieldType for Boxed<T> {
    fn describe(_: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        into.push(attribute.into_pointer(PointerOps::of::<Self>()));
    }
}
