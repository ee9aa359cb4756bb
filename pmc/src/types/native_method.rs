use crate::prelude::*;
use crate::{NativeFn, Override};
use std::rc::Rc;

type Closure = Rc<dyn Fn(&Runtime, Args) -> Res<Values>>;
type EntryFn = fn(&Runtime, Class, Override, Args) -> Res<Values>;

#[derive(Clone, Default)]
enum Body {
    #[default]
    Missing,
    Function(NativeFn),
    /// From a `#[method]`, so it ends an attempt unless it is restartable.
    Declared(NativeFn),
    Closure(Closure),
    Entry(Class, Override, EntryFn),
}

#[allow(unsafe_code)]
// SAFETY: it traces the class, and a closure's maker vouches for what that captures.
unsafe impl Data for Body {
    fn trace(&self, tracer: &mut Tracer) {
        if let Body::Entry(class, ..) = self {
            class.trace(tracer);
        }
    }

    fn duplicate(&self, _: &Runtime) -> Body {
        self.clone()
    }
}

/// A method or function that is written in Rust.
#[pmc_type(name = "NativePCCMethod", provides = "invokable")]
pub struct NativeMethod {
    #[attribute(shared)]
    body: Boxed<Body>,
    pub name: Field<Str>,
}

#[pmc_impl]
impl NativeMethod {
    /// Its function, if that may be called in an [attempt](Runtime::attempt).
    #[inline(always)]
    pub fn declared(&self) -> Option<NativeFn> {
        if let Body::Declared(function) = *self.body.borrow() { Some(function) } else { None }
    }

    #[vtable]
    fn invoke(this: Ref<Self>, rt: &Runtime, args: Args) -> Res<Values> {
        let body = this.body.borrow().clone();
        match body {
            Body::Function(function) | Body::Declared(function) => function(rt, args),
            Body::Closure(closure) => closure(rt, args),
            Body::Entry(class, entry, call) => call(rt, class, entry, args),
            Body::Missing => {
                Err(rt.error(ErrorKind::InvalidOperation, "attempt to call NULL native function"))
            }
        }
    }

    #[vtable(restartable)]
    #[vtable(name = "defined", restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !matches!(*this.body.borrow(), Body::Missing)
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.name.get()
    }

    /// Null, since no native method is a multi.
    #[method]
    fn get_multisig(_: Pmc, _: &Runtime) -> Pmc {
        Pmc::NULL
    }
}

impl Runtime {
    pub fn new_native_method(&self, name: Str, function: NativeFn) -> Pmc {
        self.wrap_body(name, Body::Function(function))
    }

    pub(crate) fn new_declared_method(&self, name: Str, function: NativeFn) -> Pmc {
        self.wrap_body(name, Body::Declared(function))
    }

    /// A callable that stands for one vtable entry of `class`, and runs it through `call`.
    pub(crate) fn new_entry_callable(
        &self,
        name: Str,
        class: Class,
        entry: Override,
        call: EntryFn,
    ) -> Pmc {
        self.wrap_body(name, Body::Entry(class, entry, call))
    }

    /// # Safety
    /// The collector does not see what `closure` captures, so any handle in it is in a [`Rooted`]
    /// with no inline room. It is dropped within a collection, so that must not use the runtime.
    #[allow(unsafe_code)]
    pub unsafe fn new_native_closure(
        &self,
        name: Str,
        closure: impl Fn(&Runtime, Args) -> Res<Values> + 'static,
    ) -> Pmc {
        self.wrap_body(name, Body::Closure(Rc::new(closure)))
    }

    fn wrap_body(&self, name: Str, body: Body) -> Pmc {
        let method = self.create::<NativeMethod>();
        *method.body.borrow_mut() = body;
        method.name.set(name);
        method.pmc()
    }
}
