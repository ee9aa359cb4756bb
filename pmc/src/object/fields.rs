//! The types that a native struct's fields can have.
//!
//! None of them can be constructed: they exist only inside objects, where all-zero bits are their
//! empty state. That is why a field can find its own cell, and so run the write barrier itself.

use crate::class::{Attribute, AttributeFlags, AttributeType};
use crate::heap::{self, Trace, Tracer};
use crate::image::{Fault, Outcome, Sink, Source};
use crate::{Pmc, Runtime, Str};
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
/// The type is exactly that, and nothing else can be stored in a slot of `TYPE` with `FLAGS`.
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
}

/// Marks the record, and shares it on clone.
static RECORD_POINTER: PointerOps = PointerOps {
    // SAFETY: the slot holds a cell or null.
    trace: |slot, tracer| unsafe { tracer.mark(*slot as heap::RawCell) },
    // SAFETY: both are slots of this type.
    duplicate: |_, from, to| unsafe { *to = *from },
    visit_owned: |_, _| {},
    // SAFETY: the slot holds a cell or null.
    freeze: |slot, to| if unsafe { *slot } == 0 { to.empty() } else { Err(Fault::native_state()) },
    thaw: |_, from| from.empty(),
    drop: None,
};

// SAFETY: one slot, of the type that the reference names.
unsafe impl<T: Reference> FieldType for Field<T> {
    fn describe(_: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        into.push(match T::TYPE {
            AttributeType::Pointer => attribute.into_pointer(&RECORD_POINTER),
            ty => Attribute { ty, ..attribute },
        });
    }
}

type Visitor<'a> = &'a mut dyn FnMut(&mut Pmc);

/// What the generic object cannot do for a pointer attribute. Each takes the slot's address.
pub struct PointerOps {
    pub(super) trace: unsafe fn(*mut usize, &mut Tracer),
    /// Fills the second slot, which is blank, from the first.
    pub(super) duplicate: unsafe fn(&Runtime, *mut usize, *mut usize),
    pub(super) visit_owned: unsafe fn(*mut usize, Visitor),
    pub(crate) freeze: unsafe fn(*mut usize, Sink) -> Outcome<()>,
    /// Fills the slot, which is blank.
    pub(crate) thaw: unsafe fn(*mut usize, Source) -> Outcome<()>,
    pub(crate) drop: Option<unsafe fn(*mut usize)>,
}

impl PointerOps {
    pub(crate) fn is_shared_record(&self) -> bool {
        std::ptr::eq(self, &RECORD_POINTER)
    }
}

impl Attribute {
    pub(super) fn into_pointer(self, ops: &'static PointerOps) -> Attribute {
        let flags = AttributeFlags { private: true, trusted: true, ..self.flags };
        Attribute { ty: AttributeType::Pointer, pointer: Some(ops), flags, ..self }
    }
}

/// Rust data that an object owns through a [`Boxed`] field.
pub trait Data: Default + 'static {
    /// Shows the tracer every PMC and string in it, and counts its buffers.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// What a clone of the object starts with.
    fn duplicate(&self, rt: &Runtime) -> Self;

    /// Shows `visit` the PMCs that cloning the object clones too, in a fixed order.
    fn visit_owned(&mut self, _visit: &mut dyn FnMut(&mut Pmc)) {}

    /// Writes it to an image. What it writes is permanent: later releases must read it.
    fn freeze(&self, _to: Sink) -> Outcome<()> {
        Err(Fault::native_state())
    }

    /// Reads what [`Data::freeze`] wrote, or whatever else a damaged image has.
    fn thaw(from: Source) -> Outcome<Self> {
        from.empty().map(|()| Self::default())
    }
}

/// A pointer attribute that owns a `T`, made on first use and dropped with the object.
///
/// A borrow must end before any call that can run PIR.
#[repr(transparent)]
pub struct Boxed<T: Data>(Cell<*mut RefCell<T>>);

impl<T: Data> Boxed<T> {
    const OPS: &'static PointerOps = &PointerOps {
        trace: |slot, tracer| {
            // SAFETY: the slot is a `Boxed<T>`, and marking only reads.
            if let Some(data) = unsafe { Self::peek(slot) } {
                tracer.count_external(size_of::<T>());
                data.trace(tracer);
            }
        },
        duplicate: |rt, from, to| {
            // SAFETY: both slots are a `Boxed<T>`.
            let (from, to) = unsafe { (&*from.cast::<Self>(), &*to.cast::<Self>()) };
            if !from.0.get().is_null() {
                let copy = from.borrow().duplicate(rt);
                *to.borrow_mut() = copy;
            }
        },
        // SAFETY: the slot is a `Boxed<T>`.
        visit_owned: |slot, visit| unsafe { &*slot.cast::<Self>() }.borrow_mut().visit_owned(visit),
        freeze: |slot, to| {
            // SAFETY: the slot is a `Boxed<T>`. Freezing only reads.
            match unsafe { Self::peek(slot) } {
                Some(data) => data.freeze(to),
                None => T::default().freeze(to),
            }
        },
        thaw: |slot, from| {
            from.runtime().heap.note_external(size_of::<RefCell<T>>());
            let data = Box::new(RefCell::new(T::thaw(from)?));
            // SAFETY: the slot is a `Boxed<T>`, which owns nothing yet.
            unsafe { &*slot.cast::<Self>() }.0.set(Box::into_raw(data));
            Ok(())
        },
        drop: Some(|slot| {
            // SAFETY: the slot is a `Boxed<T>`, which owns its box. One that is borrowed is leaked.
            unsafe {
                let data = (*slot.cast::<Self>()).0.replace(null_mut());
                if data.as_ref().is_some_and(|data| data.try_borrow_mut().is_ok()) {
                    drop(Box::from_raw(data));
                }
            }
        }),
    };

    /// The data, if it has been made, whoever has borrowed it.
    ///
    /// # Safety
    /// `slot` is a `Boxed<T>`, and nothing writes the data while the result is in use.
    #[inline(always)]
    unsafe fn peek<'a>(slot: *mut usize) -> Option<&'a T> {
        // SAFETY: as for the caller.
        unsafe { (*slot.cast::<Self>()).0.get().as_ref().map(|data| &*data.as_ptr()) }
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
        unsafe { heap::heap_of(self.0.as_ptr().cast()) }.note_external(size_of::<RefCell<T>>());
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

// SAFETY: one pointer slot, null at first.
unsafe impl<T: Data> FieldType for Boxed<T> {
    fn describe(_: &Runtime, attribute: Attribute, into: &mut Vec<Attribute>) {
        into.push(attribute.into_pointer(Self::OPS));
    }
}

impl<T: Trace + Clone + 'static> Data for Vec<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external(size_of_val(self.as_slice()));
        self.as_slice().trace(tracer);
    }

    fn duplicate(&self, _: &Runtime) -> Self {
        self.clone()
    }

    fn freeze(&self, to: Sink) -> Outcome<()> {
        if self.is_empty() { to.empty() } else { Err(Fault::native_state()) }
    }
}
