//! Class names: giving a class one, and finding a class by it.

use super::Class;
use crate::types::{Key, NameSpace};
use crate::{Entry, ErrorKind, Override, Pmc, Ref, Res, Runtime, Throw, Value};

impl Class {
    /// Makes it the class of `namespace`, and names it after that. A user class may take the
    /// place of a core class, so that no core type's name is out of bounds for a program.
    pub fn settle_in(self, rt: &Runtime, namespace: Ref<NameSpace>) -> Res<()> {
        let name = namespace.name.get();
        if namespace.class().is_some_and(|class| class != self && class.native().is_none()) {
            let message = format!("Class {name} already registered");
            return Err(rt.error(ErrorKind::InvalidOperation, message));
        }
        let path = namespace.path();
        let parts: Vec<_> =
            path.iter().skip(usize::from(path.len() > 1)).map(|part| part.to_string()).collect();
        self.set_full_name(rt, rt.str(&parts.join(";")));
        self.object().name.set(name);
        namespace.attach_class(rt, self);
        Ok(())
    }
}

impl Runtime {
    /// The class or role that a name, a key, an array of names or a namespace stands for, or null.
    /// An object with a `get_string` override stands for what that gives. The running language is searched first, and then the others, starting with `parrot`.
    #[inline]
    pub fn find_class_object(&self, name: Value) -> Res<Pmc> {
        if let Value::Pmc(pmc) = name {
            if pmc.is_null() || pmc.as_class().is_some() {
                return Ok(pmc);
            }
            if let Some(namespace) = pmc.cast::<NameSpace>() {
                return Ok(self.class_of_namespace(namespace));
            }
            let spelling = Override::of(Entry::get_string);
            if !NameSpace::is_path(name) && pmc.active_override(self, spelling)?.is_some() {
                return self.find_class_from(self.current_hll(), pmc.get_string(self)?.into());
            }
        }
        self.find_class_from(self.current_hll(), name)
    }

    /// One that has no class stands for the class in `parrot` that has its last name.
    fn class_of_namespace(&self, namespace: Ref<NameSpace>) -> Pmc {
        let name = namespace.name.get();
        let namesake = || self.hll_namespace(0).child(name)?.class_object().non_null();
        let deferred = || self.define_named_type(name).map(Class::pmc);
        namespace.class_object().non_null().or_else(namesake).or_else(deferred).unwrap_or_default()
    }

    /// The class or role that a name, a key or an array of names stands for in a language, or null.
    #[inline]
    pub fn find_class_from(&self, hll: usize, name: Value) -> Res<Pmc> {
        if let Value::Str(name) = name
            && !name.is_null()
            && let Some(own) = self.hll_namespace(hll).child(name)
            && !own.class_object().is_null()
        {
            return Ok(own.class_object());
        }
        self.search_languages(hll, name)
    }

    fn search_languages(&self, hll: usize, name: Value) -> Res<Pmc> {
        if !NameSpace::is_path(name) {
            return Ok(Pmc::NULL);
        }
        let others = (0..).map_while(|position| self.root_namespace().child_at(position));
        for language in std::iter::once(self.hll_namespace(hll)).chain(others) {
            if let Some(class) = language.class_object_at(self, name)?.non_null() {
                return Ok(class);
            }
        }
        Ok(Pmc::NULL)
    }

    /// The class that a name, a key, an array of names, a namespace or a class object stands for.
    #[inline]
    pub fn find_class(&self, name: Value) -> Res<Option<Class>> {
        Ok(self.find_class_object(name)?.as_class())
    }

    /// Like [`Runtime::find_class`], but an error if there is none.
    pub fn require_class(&self, name: Value) -> Res<Class> {
        self.find_class(name)?.ok_or_else(|| self.no_such_class(name))
    }

    #[cold]
    pub fn no_such_class(&self, name: Value) -> Throw {
        let shown = match name {
            Value::Pmc(pmc) if pmc.is_null() || pmc.is::<Key>() => pmc.get_repr(self),
            name => name.to_str(self),
        };
        match shown {
            Ok(shown) => self.missing_class(name, shown, &format!("Class '{shown}' not found")),
            Err(throw) => throw,
        }
    }

    /// The namespace that a new class or role of this name belongs in.
    pub fn namespace_for_class(&self, name: Value) -> Res<Ref<NameSpace>> {
        if let Value::Pmc(pmc) = name
            && let Some(namespace) = pmc.cast()
        {
            return Ok(namespace);
        }
        let language = self.hll_namespace(self.current_hll());
        let namespace = language.make_path(self, name)?;
        if namespace.name.get().is_empty() || namespace.pmc() == language.pmc() {
            return Err(
                self.error(ErrorKind::InvalidOperation, "Failed to set namespace for class")
            );
        }
        Ok(namespace)
    }
}
