use crate::prelude::*;

/// What every instance of a user class is. A class may name it as a parent, but need not.
#[pmc_type]
pub struct Object {}

#[pmc_impl]
impl Object {
    #[vtable(restartable)]
    fn init(this: Pmc, rt: &Runtime) -> Res<()> {
        if this.class() == Some(*rt.core().object) {
            return Err(rt.error(ErrorKind::InvalidOperation, "Object must be created by a class"));
        }
        Ok(())
    }

    #[vtable(restartable)]
    fn init_pmc(this: Pmc, rt: &Runtime, initializer: Pmc) -> Res<()> {
        Self::init(this, rt)?;
        crate::vtable::defaults::init_pmc(this, rt, initializer)
    }
}
