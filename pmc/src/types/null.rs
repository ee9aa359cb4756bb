use crate::prelude::*;

/// The class of the null PMC, which is all that `new` gives for it.
#[pmc_type]
pub struct Null {}

#[pmc_impl]
impl Null {
    /// Having an `init` keeps it off the quick path of `new`.
    #[vtable(restartable)]
    fn init(_: Pmc, _: &Runtime) {}
}
