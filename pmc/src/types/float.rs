use super::Scalar;
use super::scalar::{become_boolean, become_integer, become_string};
use crate::number::Number;
use crate::prelude::*;

/// A 64-bit float.
#[pmc_type(provides = "float scalar")]
pub struct Float {
    base: Scalar,
    pub fv: Cell<f64>,
}

impl Float {
    fn result(this: Ref<Self>, rt: &Runtime, value: f64) -> Res<Pmc> {
        Number::Float(value).boxed_like(rt, this.pmc())
    }
}

macro_rules! float_behaviour {
    ($($(#[doc = $doc:literal])* $function:ident($x:ident) = $formula:expr;)*) => {
        #[pmc_impl]
        impl Float {
            #[vtable(restartable)]
            fn get_integer(this: Ref<Self>, rt: &Runtime) -> Res<i64> {
                Value::from(this.fv.get()).to_int(rt)
            }

            #[vtable(restartable)]
            fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
                this.fv.get()
            }

            #[vtable(restartable)]
            #[vtable(name = "get_repr", restartable)]
            fn get_string(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
                Value::from(this.fv.get()).to_str(rt)
            }

            #[vtable(restartable)]
            fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
                this.fv.get() != 0.0
            }

            /// Adding zero makes the two zeros, which are equal, hash alike.
            #[vtable(restartable)]
            fn hashvalue(this: Ref<Self>, _: &Runtime) -> i64 {
                (this.fv.get() + 0.0).to_bits() as i64
            }

            #[vtable(restartable)]
            #[vtable(name = "init_int", restartable)]
            fn set_integer_native(this: Pmc, rt: &Runtime, value: i64) -> Res<()> {
                become_integer(this, rt, value)
            }

            #[vtable(restartable)]
            fn set_number_native(this: Ref<Self>, _: &Runtime, value: f64) {
                this.fv.set(value);
            }

            #[vtable(restartable)]
            fn set_string_native(this: Pmc, rt: &Runtime, value: Str) -> Res<()> {
                become_string(this, rt, value)
            }

            #[vtable(restartable)]
            fn set_bool(this: Pmc, rt: &Runtime, value: bool) -> Res<()> {
                become_boolean(this, rt, value)
            }

            #[vtable(restartable)]
            fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
                let value = value.get_number(rt)?;
                this.fv.set(value);
                Ok(())
            }

            #[vtable(restartable)]
            fn is_equal(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
                Ok(this.stored_num(rt)? == other.get_number(rt)?)
            }

            #[vtable(restartable)]
            fn increment(this: Ref<Self>, _: &Runtime) {
                this.fv.update(|value| value + 1.0);
            }

            #[vtable(restartable)]
            fn decrement(this: Ref<Self>, _: &Runtime) {
                this.fv.update(|value| value - 1.0);
            }

            #[vtable(restartable)]
            fn i_neg(this: Ref<Self>, _: &Runtime) {
                this.fv.update(|value| -value);
            }

            #[vtable(restartable)]
            fn i_absolute(this: Ref<Self>, _: &Runtime) {
                this.fv.update(f64::abs);
            }

            #[vtable(restartable)]
            fn neg(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
                Number::Float(-this.fv.get()).boxed_like_core_of(rt, this.pmc())
            }

            #[vtable(restartable)]
            fn absolute(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
                Number::Float(this.fv.get().abs()).boxed_like_core_of(rt, this.pmc())
            }

            /// The angle of the point that has this as its y.
            #[method]
            fn atan2(this: Ref<Self>, rt: &Runtime, x: f64) -> Res<Pmc> {
                Self::result(this, rt, this.fv.get().atan2(x))
            }

            $(
                $(#[doc = $doc])*
                #[method]
                fn $function(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
                    let $x = this.fv.get();
                    Self::result(this, rt, $formula)
                }
            )*
        }
    };
}

crate::float_functions!(float_behaviour);
