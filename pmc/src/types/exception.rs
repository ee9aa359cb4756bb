use super::{Hash, nested};
use crate::Severity;
use crate::prelude::*;

/// What `throw` hands to a handler.
#[pmc_type(provides = "Exception")]
pub struct Exception {
    pub id: Cell<i64>,
    pub birthtime: Cell<f64>,
    pub message: Field<Str>,
    pub payload: Field<Pmc>,
    /// The continuation that carries on after the throw.
    #[attribute(shared, transient)]
    pub resume: Field<Pmc>,
    pub severity: Cell<i64>,
    #[attribute(name = "type")]
    pub kind: Cell<i64>,
    pub exit_code: Cell<i64>,
    pub handled: Cell<i64>,
    #[attribute(shared, transient)]
    pub handler: Field<Pmc>,
    /// Where it was thrown and which handler has it, in the interpreter's own terms. Before
    /// that it is null or a [`MissingName`](super::MissingName).
    #[attribute(name = "handler_ctx", private, shared, transient)]
    pub throw_state: Field<Pmc>,
    #[attribute(shared, transient)]
    pub backtrace: Field<Pmc>,
}

#[pmc_impl]
impl Exception {
    #[vtable(restartable)]
    fn init(this: Ref<Self>, _: &Runtime) {
        this.severity.set(Severity::Error as i64);
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        if this.message.get().is_null() { rt.empty_str() } else { this.message.get() }
    }

    #[vtable(restartable)]
    fn init_int(this: Ref<Self>, rt: &Runtime, kind: i64) {
        Self::init(this, rt);
        this.kind.set(kind);
    }

    /// A Hash sets the attributes that it names, and anything else is the message.
    #[vtable(restartable)]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, initializer: Pmc) -> Res<()> {
        Self::init(this, rt);
        match initializer.cast::<Hash>() {
            Some(attributes) => this.pmc().set_known_attributes(rt, attributes),
            None => this.pmc().set_attr_str(rt, rt.intern("message"), initializer),
        }
    }

    #[vtable(restartable)]
    fn get_bool(_: Pmc, _: &Runtime) -> bool {
        true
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
    fn set_number_native(this: Ref<Self>, _: &Runtime, birthtime: f64) {
        this.birthtime.set(birthtime);
    }

    #[vtable(restartable)]
    fn set_string_native(this: Ref<Self>, _: &Runtime, message: Str) {
        this.message.set(message);
    }

    /// A key is an attribute's name.
    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let name = attribute_for(this.pmc(), rt, key, want)?;
        match this.pmc().get_attribute(rt, None, name, want)? {
            Value::Str(text) if text.is_null() => Ok(rt.empty_str().into()),
            value => Ok(value),
        }
    }

    #[vtable(restartable)]
    fn set_keyed(this: Pmc, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        this.set_attribute(rt, None, attribute_for(this, rt, key, value.kind())?, value)
    }

    #[vtable(restartable)]
    fn is_equal(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<bool> {
        let Some(other) = other.cast::<Exception>() else { return Ok(false) };
        let summary = |of: Ref<Self>| {
            (of.id.get(), of.kind.get(), of.severity.get(), of.exit_code.get(), of.message.get())
        };
        Ok(summary(this) == summary(other)
            && nested::equal(rt, this.payload.get(), other.payload.get())?)
    }
}

/// The attribute that a key names. Only a PMC register fits one of any type.
fn attribute_for(this: Pmc, rt: &Runtime, key: Value, kind: Kind) -> Res<Str> {
    let name = super::Key::split(key).0.to_str(rt)?;
    let slot = this.class().and_then(|class| class.layout().find(None, name));
    if kind == Kind::Pmc || slot.is_some_and(|slot| slot.attribute.ty == kind.into()) {
        return Ok(name);
    }
    let kind = ["integer", "number", "string"][kind as usize];
    Err(rt.error(ErrorKind::AttribNotFound, format!("No such {kind} attribute '{name}'")))
}

impl Runtime {
    /// Of the running language's exception class, if that is an Exception. No `init` runs.
    pub fn new_exception(&self, severity: i64, kind: i64, message: Str) -> Ref<Exception> {
        let class = self.core().exception;
        let mapped = self.mapped_class(*class).allocate(self).cast();
        let exception = mapped.unwrap_or_else(|| class.create(self));
        exception.severity.set(severity);
        exception.kind.set(kind);
        exception.message.set(message);
        exception
    }
}
