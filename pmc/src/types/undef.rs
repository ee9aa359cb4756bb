use crate::prelude::*;

/// No value yet. It becomes whatever it is assigned.
#[pmc_type]
pub struct Undef {}

#[pmc_impl]
impl Undef {}
