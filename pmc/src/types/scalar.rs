use crate::prelude::*;

/// The parent of the types that hold one value.
#[pmc_type(name = "scalar")]
pub struct Scalar {}

#[pmc_impl]
impl Scalar {}
