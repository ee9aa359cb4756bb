use pmc::prelude::*;

/// What `loadlib` gives for a shared object, or for one of the built-in op and PMC libraries.
#[pmc_type(provides = "library")]
pub struct ParrotLibrary {
    pub name: Field<Str>,
    /// Which of the machine's shared objects it is, counting from 1.
    #[attribute(private, transient)]
    pub shared_object: Cell<i64>,
}

#[pmc_impl]
impl ParrotLibrary {
    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !this.name.get().is_null()
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.name.get()
    }
}
