use super::Scalar;
use crate::prelude::*;

/// A 64-bit integer.
#[pmc_type(provides = "integer scalar")]
pub struct Integer {
    base: Scalar,
    pub iv: Cell<i64>,
}

#[pmc_impl]
impl Integer {
    #[vtable]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        Value::from(this.iv.get()).to_int(rt)
    }

    #[vtable]
    fn get_number(this: Ref<Self>, rt: &Runtime) -> Res<f64> {
        Value::from(this.iv.get()).to_num(rt)
    }

    #[vtable]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        Value::from(this.iv.get()).to_str(rt)
    }
}
