//! The fixed and resizable arrays of every element type.

use crate::object::Element;
use crate::prelude::*;

pub trait ArrayElement: Element + FromValue + Into<Value> {
    const FIXED_NAME: &'static str;
    const RESIZABLE_NAME: &'static str;
}

macro_rules! elements {
    ($($type:ty = $name:literal),*) => {$(
        impl ArrayElement for $type {
            const FIXED_NAME: &'static str = concat!("Fixed", $name, "Array");
            const RESIZABLE_NAME: &'static str = concat!("Resizable", $name, "Array");
        }
    )*};
}

elements!(Pmc = "PMC", Str = "String", i64 = "Integer", f64 = "Float", bool = "Boolean");

pub(super) fn create_classes<E: ArrayElement>(rt: &Runtime) {
    rt.create_native_class::<FixedArray<E>>();
    rt.create_native_class::<ResizableArray<E>>();
}

/// An array whose size is set once.
#[pmc_type(name = E::FIXED_NAME, provides = "array")]
pub struct FixedArray<E: ArrayElement> {
    pub items: List<E>,
}

#[pmc_impl]
impl<E: ArrayElement> FixedArray<E> {
    #[vtable]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        this.items.len() as i64
    }
}

/// An array that grows and shrinks, in O(1) at both ends.
#[pmc_type(name = E::RESIZABLE_NAME, provides = "array")]
pub struct ResizableArray<E: ArrayElement> {
    base: FixedArray<E>,
}

#[pmc_impl]
impl<E: ArrayElement> ResizableArray<E> {
    #[vtable]
    fn push(this: Ref<Self>, rt: &Runtime, value: Value) -> Res<()> {
        let element = E::from_value(rt, value)?;
        this.items.push(rt, element)
    }
}

impl Runtime {
    /// A resizable array of `items`, whatever the running language maps that to.
    pub fn new_array<E: ArrayElement>(&self, items: &[E]) -> Res<Ref<ResizableArray<E>>> {
        let array = self.create::<ResizableArray<E>>();
        array.items.extend(self, items)?;
        Ok(array)
    }
}
