//! The place of one entry in a vtable.
//!
//! Entries have C's calling convention, in which a [`Value`](crate::Value) and its result travel in
//! two registers. Rust's own passes them through memory, and reading back in one piece what was just
//! written in two stalls the processor for longer than most entries take.

/// Declares the type `$entry`, which holds a function of this signature.
macro_rules! slot {
    ($entry:ident($($name:ident: $type:ty),*) -> $result:ty) => {
        pub struct $entry {
            function: Cell<extern "C-unwind" fn(Pmc, &Runtime $(, $type)*) -> Res<$result>>,
        }

        impl $entry {
            /// `function` must capture nothing.
            #[inline(always)]
            pub(super) fn new<F>(_function: F) -> Self
            where
                F: Fn(Pmc, &Runtime $(, $type)*) -> Res<$result> + Copy + 'static,
            {
                extern "C-unwind" fn entry<F>(this: Pmc, rt: &Runtime $(, $name: $type)*) -> Res<$result>
                where
                    F: Fn(Pmc, &Runtime $(, $type)*) -> Res<$result>,
                {
                    const { assert!(size_of::<F>() == 0, "an entry must capture nothing") };
                    // SAFETY: the type has no bits, so this is a copy of what `new` was given.
                    let function: F = unsafe { std::mem::zeroed() };
                    function(this, rt $(, $name)*)
                }
                Self { function: Cell::new(entry::<F>) }
            }

            #[inline(always)]
            pub fn get(&self) -> extern "C-unwind" fn(Pmc, &Runtime $(, $type)*) -> Res<$result> {
                self.function.get()
            }

            /// `function` must capture nothing.
            #[inline(always)]
            pub fn set(&self, function: impl Fn(Pmc, &Runtime $(, $type)*) -> Res<$result> + Copy + 'static) {
                self.copy_from(&Self::new(function));
            }

            #[inline(always)]
            pub(super) fn copy_from(&self, other: &Self) {
                self.function.set(other.get());
            }
        }
    };
}
