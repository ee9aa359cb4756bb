use crate::NativeFn;
use crate::prelude::*;
use std::rc::Rc;

type Closure = Rc<dyn Fn(&Runtime, Args) -> Res<Values>>;

#[derive(Clone, Default)]
enum Body {
    #[default]
    Missing,
    Function(NativeFn),
    Closure(Closure),
}

impl Data for Body {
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
    #[vtable]
    fn invoke(this: Ref<Self>, rt: &Runtime, args: Args) -> Res<Values> {
        let body = this.body.borrow().clone();
        match body {
            Body::Function(function) => function(rt, args),
            Body::Closure(closure) => closure(rt, args),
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
}

impl Runtime {
    pub fn new_native_method(&self, name: Str, function: NativeFn) -> Pmc {
        self.wrap_body(name, Body::Function(function))
    }

    /// The collector does not see what `closure` captures.
    pub fn new_native_closure(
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
