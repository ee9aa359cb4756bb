use crate::code::{Code, CodeRef};
use crate::vm::frame::FrameRef;
use pmc::prelude::*;
use pmc::types::NameSpace;

/// A sub or a closure.
#[pmc_type(provides = "invokable")]
pub struct Sub {
    #[attribute(transient)]
    pub code: Field<CodeRef>,
    /// The scope that it has closed over.
    #[attribute(name = "outer_ctx", transient)]
    pub outer_frame: Field<FrameRef>,
    /// The frame of its latest call, if other subs are nested in it.
    #[attribute(name = "ctx", transient)]
    pub latest_frame: Field<FrameRef>,
    #[attribute(shared, transient)]
    pub outer_sub: Field<Pmc>,
    pub name: Field<Str>,
    pub subid: Field<Str>,
    pub method_name: Field<Str>,
    pub ns_entry_name: Field<Str>,
    pub vtable_name: Field<Str>,
    #[attribute(shared, transient)]
    pub namespace: Field<Pmc>,
    #[attribute(shared)]
    pub multi_signature: Field<Pmc>,
    #[attribute(name = "HLL_id", transient)]
    pub hll: Cell<i64>,
}

#[pmc_impl]
impl Sub {
    /// `None` for a Sub that `new` made.
    #[inline(always)]
    pub fn code(&self) -> Option<Code> {
        self.code.get().0
    }

    /// Makes `outer` the sub whose scope it sees.
    pub fn nest_in(&self, outer: Ref<Sub>) {
        self.outer_sub.set(outer.pmc());
        [self.code(), outer.code()].iter().flatten().for_each(|code| code.is_scoped.set(true));
        outer.code().inspect(|code| code.encloses.set(true));
    }

    /// Its name for a backtrace: with its language and namespace, unless that is the outermost.
    pub fn full_name(&self) -> String {
        let parent = |namespace: &Ref<NameSpace>| namespace.parent.get().cast();
        let namespaces = std::iter::successors(self.namespace.get().cast(), parent);
        let mut path: Vec<String> =
            namespaces.take(100).map(|namespace| namespace.name.get().to_string()).collect();
        path.pop();
        if path.len() == 1 && self.hll.get() == 0 {
            path.clear();
        }
        path.reverse();
        path.push(self.name.get().to_string());
        path.join(";")
    }

    #[vtable]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.name.get()
    }

    #[vtable]
    fn set_string_native(this: Ref<Self>, _: &Runtime, name: Str) {
        this.name.set(name);
    }

    #[vtable]
    fn get_bool(_: Pmc, _: &Runtime) -> bool {
        true
    }

    /// Subs are equal if they run the same code.
    #[vtable]
    fn is_equal(this: Ref<Self>, _: &Runtime, other: Pmc) -> bool {
        other.cast::<Sub>().is_some_and(|other| other.code() == this.code())
    }

    /// The namespace that it was compiled in.
    #[method]
    fn get_namespace(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.namespace.get()
    }
}
