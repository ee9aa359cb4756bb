use super::Scalar;
use crate::prelude::*;

/// A mutable box around a string.
#[pmc_type(name = "String", provides = "string scalar")]
pub struct StringPmc {
    base: Scalar,
    pub str_val: Field<Str>,
}

#[pmc_impl]
impl StringPmc {
    #[vtable]
    fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
        Value::from(this.str_val.get()).to_int(rt)
    }

    #[vtable]
    fn get_number(this: Ref<Self>, rt: &Runtime) -> Res<f64> {
        Value::from(this.str_val.get()).to_num(rt)
    }

    #[vtable]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        Value::from(this.str_val.get()).to_str(rt)
    }
}
