use super::Scalar;
use super::scalar::{become_boolean, become_float, become_integer, become_string};
use crate::prelude::*;

/// No value yet. It reads as 0 or the empty string, and becomes whatever it is assigned.
#[pmc_type(provides = "scalar")]
pub struct Undef {}

#[pmc_impl]
impl Undef {
    #[vtable(restartable)]
    #[vtable(name = "get_bool", restartable)]
    fn defined(_: Pmc, _: &Runtime) -> bool {
        false
    }

    #[vtable(restartable)]
    #[vtable(name = "hashvalue", restartable)]
    fn get_integer(_: Pmc, _: &Runtime) -> i64 {
        0
    }

    #[vtable(restartable)]
    fn get_number(_: Pmc, _: &Runtime) -> f64 {
        0.0
    }

    #[vtable(restartable)]
    fn get_string(_: Pmc, rt: &Runtime) -> Res<Str> {
        rt.call_hook(crate::Hook::UndefAsString, &[])?;
        Ok(rt.empty_str())
    }

    #[vtable(restartable)]
    #[vtable(name = "init_int")]
    fn set_integer_native(this: Pmc, rt: &Runtime, value: i64) -> Res<()> {
        become_integer(this, rt, value)
    }

    #[vtable(restartable)]
    fn set_number_native(this: Pmc, rt: &Runtime, value: f64) -> Res<()> {
        become_float(this, rt, value)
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
    #[vtable(name = "assign_pmc", restartable)]
    fn set_pmc(this: Pmc, rt: &Runtime, value: Pmc) -> Res<()> {
        Scalar::take_type_and_value(this, rt, value)
    }

    #[vtable(restartable)]
    fn is_equal(_: Pmc, _: &Runtime, other: Pmc) -> bool {
        other.is::<Undef>()
    }

    #[vtable(restartable)]
    fn concatenate(this: Pmc, rt: &Runtime, right: Value) -> Res<Pmc> {
        Scalar::concatenate(this, rt, right)
    }

    #[vtable(restartable)]
    fn i_concatenate(this: Pmc, rt: &Runtime, right: Value) -> Res<()> {
        Scalar::i_concatenate(this, rt, right)
    }
}
