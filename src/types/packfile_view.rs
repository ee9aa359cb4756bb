use crate::code::Unit;
use pmc::prelude::*;

/// A compiled file.
#[pmc_type]
pub struct PackfileView {
    #[attribute(private, shared)]
    pub unit: Field<Pmc>,
}

#[pmc_impl]
impl PackfileView {
    /// Its first sub.
    #[method]
    fn first_sub_in_const_table(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.unit.get().cast::<Unit>().and_then(|unit| unit.subs.get(0)).unwrap_or_default()
    }
}
