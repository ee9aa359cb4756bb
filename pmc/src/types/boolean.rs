use super::Scalar;
use crate::prelude::*;

/// True or false, which read as 1 and 0. It stays a Boolean whatever it is set to.
#[pmc_type(provides = "boolean scalar")]
pub struct Boolean {
    base: Scalar,
    value: Cell<i64>,
}

#[pmc_impl]
impl Boolean {
    pub fn get(&self) -> bool {
        self.value.get() != 0
    }

    pub fn set(&self, value: bool) {
        self.value.set(value.into());
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        this.get()
    }

    #[vtable(restartable)]
    #[vtable(name = "hashvalue", restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.get().into()
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, _: &Runtime) -> f64 {
        this.get().into()
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        rt.intern(if this.get() { "1" } else { "0" })
    }

    #[vtable(restartable)]
    fn set_bool(this: Ref<Self>, _: &Runtime, value: bool) {
        this.set(value);
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int", restartable)]
    fn set_integer_native(this: Ref<Self>, _: &Runtime, value: i64) {
        this.set(value != 0);
    }

    #[vtable(restartable)]
    fn set_number_native(this: Ref<Self>, _: &Runtime, value: f64) {
        this.set(value != 0.0);
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, value: Str) {
        this.set(value.is_true());
    }

    #[vtable(restartable)]
    #[vtable(name = "init_pmc", restartable)]
    fn set_pmc(this: Ref<Self>, rt: &Runtime, value: Pmc) -> Res<()> {
        let value = !value.is_null() && value.get_bool(rt)?;
        this.set(value);
        Ok(())
    }

    #[vtable(restartable)]
    fn assign_pmc(this: Pmc, rt: &Runtime, value: Pmc) -> Res<()> {
        Scalar::take_type_and_value(this, rt, value)
    }

    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<bool> {
        Ok(this.get() == other.get_bool(rt)?)
    }
}
