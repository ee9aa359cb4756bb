use pmc::prelude::*;

/// One `push_eh` in force.
#[pmc_type(name = "(Handler)")]
pub struct InstalledHandler {
    /// The frame's previous handler.
    pub below: Field<Pmc>,
    /// How many are below it.
    pub height: Cell<i64>,
    /// Null if it is a label, which catches everything.
    pub handler: Field<Pmc>,
    pub address: Cell<i64>,
}

#[pmc_impl]
impl InstalledHandler {}
