use super::Scalar;
use crate::prelude::*;

/// A 64-bit float.
#[pmc_type(provides = "float scalar")]
pub struct Float {
    base: Scalar,
    pub fv: Cell<f64>,
}

#[pmc_impl]
impl Float {
    #[vtable]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        Value::from(this.fv.get()).to_int(rt)
    }

    #[vtable]
    fn get_number(this: Ref<Self>, rt: &Runtime) -> Res<f64> {
        Value::from(this.fv.get()).to_num(rt)
    }

    #[vtable]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        Value::from(this.fv.get()).to_str(rt)
    }
}
