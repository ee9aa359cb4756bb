use super::Key;
use crate::prelude::*;

/// The place where a namespace keeps one variable, for a site to cache.
#[pmc_type(name = "(Global)")]
pub struct Global {
    pub value: Field<Pmc>,
}

#[pmc_impl]
impl Global {}

/// Named variables and further namespaces. One name can be both.
#[pmc_type(provides = "hash")]
pub struct NameSpace {
    #[attribute(read_only)]
    pub name: Field<Str>,
    #[attribute(read_only, shared)]
    pub parent: Field<Pmc>,
    #[attribute(read_only, shared)]
    class: Field<Pmc>,
    /// Each value is a [`Global`].
    variables: Boxed<Table<Str, Pmc>>,
    #[attribute(shared)]
    children: Boxed<Table<Str, Pmc>>,
}

#[pmc_impl]
impl NameSpace {
    /// The place of a variable. It holds as long as [`Runtime::epoch`] does.
    pub fn find_global(&self, name: Str) -> Option<Ref<Global>> {
        self.variables.borrow().get(&name)?.cast()
    }

    /// A variable's value, or null.
    pub fn variable(&self, name: Str) -> Pmc {
        self.find_global(name).map_or(Pmc::NULL, |global| global.value.get())
    }

    pub fn set_variable(&self, rt: &Runtime, name: Str, value: Pmc) {
        let global = self.find_global(name).unwrap_or_else(|| {
            let global = rt.core().global.create(rt);
            self.variables.borrow_mut().insert(name, global.pmc());
            rt.invalidate_caches();
            global
        });
        global.value.set(value);
    }

    pub fn child(&self, name: Str) -> Option<Ref<NameSpace>> {
        self.children.borrow().get(&name)?.cast()
    }

    pub fn class(&self) -> Option<Class> {
        self.class.get().as_class()
    }
}

impl Ref<NameSpace> {
    pub fn make_child(self, rt: &Runtime, name: Str) -> Ref<NameSpace> {
        self.child(name).unwrap_or_else(|| {
            let child = rt.core().namespace.create(rt);
            child.name.set(name);
            child.parent.set(self.pmc());
            self.children.borrow_mut().insert(name, child.pmc());
            rt.invalidate_caches();
            child
        })
    }

    /// The namespace at `path`, which is a string, a Key or an array of names.
    pub fn find_path(self, rt: &Runtime, path: Value) -> Res<Option<Ref<NameSpace>>> {
        let mut namespace = self;
        let mut rest = path;
        while !rest.is_null() {
            let (name, next) = Key::split(rest);
            let Some(child) = namespace.child(name.to_str(rt)?) else { return Ok(None) };
            (namespace, rest) = (child, next.into());
        }
        Ok(Some(namespace))
    }

    pub fn attach_class(self, rt: &Runtime, class: Class) {
        self.class.set(class.pmc());
        class.object().namespace.set(self.pmc());
        rt.invalidate_caches();
    }
}
