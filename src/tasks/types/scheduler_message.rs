use super::{is_hash, set_from_hash};
use pmc::prelude::*;

/// An event, for an EventHandler. As an int it is its `id`, and as a string its `type`.
#[pmc_type]
pub struct SchedulerMessage {
    id: Cell<i64>,
    #[attribute(name = "type")]
    kind: Field<Str>,
    data: Field<Pmc>,
}

#[pmc_impl]
impl SchedulerMessage {
    /// Takes a Hash with any of `id`, `type` and `data`.
    #[vtable]
    fn init_pmc(this: Pmc, rt: &Runtime, initializer: Pmc) -> Res<()> {
        if !is_hash(rt, initializer) {
            return Err(rt.error(ErrorKind::InvalidOperation, "message initializer must be a Hash"));
        }
        set_from_hash(this, rt, initializer, &["id", "type", "data"])
    }

    #[vtable(restartable)]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.id.get()
    }

    #[vtable(restartable)]
    fn set_integer_native(this: Ref<Self>, _: &Runtime, id: i64) {
        this.id.set(id);
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        if this.kind.get().is_null() { rt.empty_str() } else { this.kind.get() }
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, kind: Str) {
        this.kind.set(kind);
    }
}
