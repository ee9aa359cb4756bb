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
    /// Where it was thrown and which handler has it, in the interpreter's own terms.
    #[attribute(private, shared, transient)]
    pub flight: Field<Pmc>,
}

#[pmc_impl]
impl Exception {
    #[vtable]
    fn init(this: Ref<Self>, _: &Runtime) {
        this.severity.set(Severity::Error as i64);
    }

    #[vtable]
    fn get_string(this: Ref<Self>, rt: &Runtime) -> Str {
        if this.message.get().is_null() { rt.empty_str() } else { this.message.get() }
    }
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
