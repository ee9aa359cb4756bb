//! An object's core part, with its class's overrides out of the way.
//!
//! On Parrot a subclass's instance hands most entries to a hidden object of the core type, whose
//! code never sees the overrides. Programs rely on that: a `get_string` override may compare `self`,
//! and a setter may `assign` to it.

use crate::vtable::VTable;
use crate::{Kind, Pmc, Res, Runtime, Str, Value};

impl Pmc {
    #[inline(always)]
    pub(crate) fn natively<T>(self, rt: &Runtime, call: impl FnOnce(&VTable) -> Res<T>) -> Res<T> {
        call(&self.class().ok_or_else(|| rt.null_access("type"))?.native_vtable)
    }

    #[inline]
    pub(crate) fn stored_int(self, rt: &Runtime) -> Res<i64> {
        self.natively(rt, |vtable| vtable.get_integer.get()(self, rt))
    }

    #[inline]
    pub(crate) fn stored_num(self, rt: &Runtime) -> Res<f64> {
        self.natively(rt, |vtable| vtable.get_number.get()(self, rt))
    }

    #[inline]
    pub(crate) fn stored_str(self, rt: &Runtime) -> Res<Str> {
        self.natively(rt, |vtable| vtable.get_string.get()(self, rt))
    }

    #[inline]
    pub(crate) fn stored(self, rt: &Runtime, want: Kind) -> Res<Value> {
        match want {
            Kind::Int => self.stored_int(rt).map(Value::Int),
            Kind::Num => self.stored_num(rt).map(Value::Num),
            Kind::Str => self.stored_str(rt).map(Value::Str),
            Kind::Pmc => Ok(self.into()),
        }
    }

    /// Only for an entry that writes, which has already refused a read-only object.
    #[inline]
    pub(crate) fn store_natively(self, rt: &Runtime, value: Value) -> Res<()> {
        self.natively(rt, |vtable| match value {
            Value::Int(int) => vtable.set_integer_native.get()(self, rt, int),
            Value::Num(num) => vtable.set_number_native.get()(self, rt, num),
            Value::Str(text) => vtable.set_string_native.get()(self, rt, text),
            Value::Pmc(pmc) => vtable.set_pmc.get()(self, rt, pmc),
        })
    }
}
