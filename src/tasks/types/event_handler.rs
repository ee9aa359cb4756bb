use super::{is_callable, is_hash, set_from_hash};
use pmc::prelude::*;

/// Code for the events of one type. After `addhandler`, scheduling such an event runs it as a task.
#[pmc_type(provides = "invokable")]
pub struct EventHandler {
    #[attribute(name = "type")]
    kind: Field<Str>,
    #[attribute(shared)]
    code: Field<Pmc>,
    #[attribute(shared, transient)]
    interp: Field<Pmc>,
    priority: Cell<i64>,
}

#[pmc_impl]
impl EventHandler {
    /// What to call for an event. Calling the code itself spares a nested loop.
    pub fn callee(rt: &Runtime, handler: Pmc) -> Pmc {
        let plain = handler.exactly(rt.define_once::<EventHandler>());
        plain.and_then(|handler| handler.code.get().non_null()).unwrap_or(handler)
    }

    /// Takes the code, or a Hash with any of `code`, `type`, `priority` and `interp`.
    #[vtable]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, initializer: Pmc) -> Res<()> {
        if is_callable(rt, initializer) {
            this.code.set(initializer);
            Ok(())
        } else if is_hash(rt, initializer) {
            set_from_hash(this.pmc(), rt, initializer, &["code", "type", "priority", "interp"])
        } else {
            let message = "EventHandler initializer must be Sub or Hash";
            Err(rt.error(ErrorKind::InvalidOperation, message))
        }
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        if this.kind.get().is_null() { rt.empty_str() } else { this.kind.get() }
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, kind: Str) {
        this.kind.set(kind);
    }

    #[vtable(restartable)]
    fn set_integer_native(this: Ref<Self>, _: &Runtime, priority: i64) {
        this.priority.set(priority);
    }

    #[vtable(restartable)]
    fn set_pmc(this: Ref<Self>, _: &Runtime, interpreter: Pmc) {
        this.interp.set(interpreter);
    }

    /// Calls its code, if it has any.
    #[vtable]
    fn invoke(this: Ref<Self>, rt: &Runtime, args: Args) -> Res<Values> {
        this.code.get().non_null().map_or(Ok(Values::new()), |code| rt.call_with(code, args))
    }

    /// Whether the event, as a string, is its type. With no type it takes every event.
    #[method]
    fn can_handle(this: Ref<Self>, rt: &Runtime, event: Pmc) -> Res<bool> {
        let kind = this.kind.get();
        Ok(kind.is_empty() || event.get_string(rt)? == kind)
    }
}
