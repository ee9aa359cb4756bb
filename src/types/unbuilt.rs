//! The types of the features that Corella lacks. They exist so that `new` can say so.

use crate::Vm;
use pmc::prelude::*;

macro_rules! unbuilt_types {
    ($($feature:literal: $($name:ident)*;)*) => {
        $($(
            /// Not supported: making one raises an error.
            #[pmc_type]
            #[allow(clippy::upper_case_acronyms)]
            pub struct $name {}

            #[pmc_impl]
            impl $name {
                #[vtable]
                fn init(_: Pmc, vm: &Vm) -> Res<()> {
                    Err(vm.not_built($feature))
                }

                #[vtable(name = "init_int")]
                #[vtable(name = "init_pmc")]
                fn init_with<T>(this: Pmc, vm: &Vm, _: T) -> Res<()> {
                    Self::init(this, vm)
                }
            }
        )*)*

        pub static TYPES: &[pmc::DeferredType] = &[$($(pmc::DeferredType::of::<$name>(),)*)*];
    };
}

unbuilt_types! {
    "the Packfile types other than PackfileView": Packfile PackfileAnnotation PackfileAnnotations
        PackfileBytecodeSegment PackfileConstantTable PackfileDebug PackfileDirectory PackfileOpMap
        PackfileRawSegment PackfileSegment;
}
