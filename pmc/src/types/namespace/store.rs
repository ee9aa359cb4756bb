//! What a namespace holds, for Rust code: variables, further namespaces, and subs for its class.

use super::{Global, NameSpace};
use crate::prelude::*;
use crate::types::{FixedArray, Key, MultiSub, NativeMethod, Role, StringPmc};
use crate::{Entry, Override};

/// The names under which a sub goes into its namespace.
#[derive(Clone, Copy, Debug, Default)]
pub struct SubEntry {
    pub variable: Option<Str>,
    pub method: Option<Str>,
    pub vtable: Option<Str>,
    pub multi: bool,
}

impl NameSpace {
    /// The place of a variable. It holds as long as [`Runtime::epoch`] does.
    #[inline]
    pub fn find_global(&self, name: Str) -> Option<Ref<Global>> {
        self.variables.get(name)?.cast()
    }

    /// A variable's value, or null.
    #[inline]
    pub fn variable(&self, name: Str) -> Pmc {
        self.find_global(name).map_or(Pmc::NULL, |global| global.value.get())
    }

    /// What `get_global` gives: a variable, or else a namespace, a core class's method, or null.
    #[inline]
    pub fn lookup(&self, name: Str) -> Pmc {
        self.variable(name).non_null().unwrap_or_else(|| self.other_than_variable(name))
    }

    fn other_than_variable(&self, name: Str) -> Pmc {
        let core_method = || {
            let ancestors = self.class().filter(|class| class.native().is_some())?.linearization();
            ancestors.iter().find_map(|class| {
                class.own_method(name).filter(|method| method.is::<NativeMethod>())
            })
        };
        self.child(name).map(Ref::pmc).or_else(core_method).unwrap_or_default()
    }

    pub fn set_variable(&self, rt: &Runtime, name: Str, value: Pmc) {
        let global = self.find_global(name).unwrap_or_else(|| {
            let global = rt.core().global.create(rt);
            self.variables.put(rt, name, global.pmc());
            rt.invalidate_globals();
            global
        });
        global.value.set(value);
    }

    pub(super) fn remove_from(rt: &Runtime, table: &Dictionary, name: Str) {
        if table.remove(name) {
            rt.invalidate_caches();
        }
    }

    #[inline]
    pub fn child(&self, name: Str) -> Option<Ref<NameSpace>> {
        self.children.get(name)?.cast()
    }

    pub(crate) fn child_at(&self, position: usize) -> Option<Ref<NameSpace>> {
        self.children.iter().nth(position)?.1.cast()
    }

    pub fn children(&self) -> Rooted<(Str, Ref<NameSpace>)> {
        self.children.iter().filter_map(|(name, it)| Some((name, it.cast()?))).collect()
    }

    /// The place of each variable.
    pub fn globals(&self) -> Rooted<(Str, Ref<Global>)> {
        self.variables.iter().filter_map(|(name, it)| Some((name, it.cast()?))).collect()
    }

    /// Its class or role, or null.
    pub fn class_object(&self) -> Pmc {
        self.class.get()
    }

    pub fn class(&self) -> Option<Class> {
        self.class.get().as_class()
    }

    /// Whether it is a string, a Key or an array of names.
    pub fn is_path(path: Value) -> bool {
        match path {
            Value::Pmc(pmc) => {
                pmc.is::<Key>()
                    || pmc.is::<StringPmc>()
                    || pmc.is::<FixedArray<Str>>()
                    || pmc.is::<FixedArray<Pmc>>()
            }
            native => native.kind() == Kind::Str,
        }
    }
}

/// Whether it is an array, or an object that acts as one.
fn lists_names(rt: &Runtime, object: Pmc) -> bool {
    let acts_as_array = |class: Class| {
        class.provides(rt, "array") || class.find_override(Override::of(Entry::elements)).is_some()
    };
    object.is::<FixedArray<Str>>()
        || object.is::<FixedArray<Pmc>>()
        || !NameSpace::is_path(object.into()) && object.class().is_some_and(acts_as_array)
}

/// Calls `step` with each name of a path and whether it is the last, until that returns false.
/// Returns whether it came to the end.
#[inline]
pub(super) fn walk(
    rt: &Runtime,
    path: Value,
    mut step: impl FnMut(Str, bool) -> bool,
) -> Res<bool> {
    if let Value::Pmc(array) = path
        && array.exactly(rt.core().key).is_none()
        && lists_names(rt, array)
    {
        let length = array.elements(rt)?;
        for index in 0..length {
            let name = array.get_keyed(rt, index.into(), Kind::Str)?.to_str(rt)?;
            if !step(name, index + 1 == length) {
                return Ok(false);
            }
        }
        return Ok(true);
    }
    let mut rest = path;
    for _ in 0..MAX_DEPTH {
        if rest.is_null() {
            return Ok(true);
        }
        let (name, next) = Key::split(rest);
        if !step(name.to_str(rt)?, next.is_null()) {
            return Ok(false);
        }
        rest = next.into();
    }
    Err(rt.too_deep())
}

/// A program can tie keys, or namespaces, in a ring.
const MAX_DEPTH: usize = 10_000;

impl Ref<NameSpace> {
    pub fn make_child(self, rt: &Runtime, name: Str) -> Ref<NameSpace> {
        self.child(name).unwrap_or_else(|| {
            let child = rt.core().namespace.create(rt);
            self.add_child(rt, name, child);
            child
        })
    }

    /// A namespace that has a place already keeps its name and parent, and gets an alias.
    pub(super) fn add_child(self, rt: &Runtime, name: Str, child: Ref<NameSpace>) {
        if child.parent.get().is_null() && child.pmc() != rt.root_namespace().pmc() {
            child.name.set(name);
            child.parent.set(self.pmc());
        }
        self.children.put(rt, name, child.pmc());
        rt.invalidate_caches();
    }

    /// What `set_global` does. A namespace becomes a child, and a `:method` sub also a method.
    pub fn store(self, rt: &Runtime, name: Str, value: Pmc) {
        if let Some(child) = value.cast() {
            NameSpace::remove_from(rt, &self.variables, name);
            return self.add_child(rt, name, child);
        }
        if let Some(global) = self.find_global(name) {
            return global.value.set(value);
        }
        self.set_variable(rt, name, value);
        if let Some(method_name) = method_name(rt, value)
            && self.methods.borrow().get(&method_name).is_none()
        {
            self.set_method(rt, method_name, value);
        }
    }

    /// The names from the root's child down to this namespace.
    pub fn path(self) -> Rooted<Str> {
        let ancestors = std::iter::successors(Some(self), |inner| inner.parent.get().cast());
        let named = ancestors.take(MAX_DEPTH).filter(|outer| !outer.parent.get().is_null());
        let mut names: Rooted<Str> = named.map(|namespace| namespace.name.get()).collect();
        names.reverse();
        names
    }

    /// The namespace at `path`, which is a string, a Key or an array of names.
    pub fn find_path(self, rt: &Runtime, path: Value) -> Res<Option<Ref<NameSpace>>> {
        let mut namespace = self;
        let mut descend = |name| namespace.child(name).map(|child| namespace = child).is_some();
        let found = walk(rt, path, |name, _| !name.is_null() && descend(name))?;
        Ok(found.then_some(namespace))
    }

    /// The class or role of the namespace at `path`, or null. A deferred type is defined for it.
    pub fn class_object_at(self, rt: &Runtime, path: Value) -> Res<Pmc> {
        let mut namespace = self;
        let found = walk(rt, path, |name, is_last| {
            if name.is_null() {
                return false;
            }
            let mut child = namespace.child(name);
            if is_last
                && child.is_none_or(|child| child.class_object().is_null())
                && namespace.pmc() == rt.hll_namespace(0).pmc()
                && rt.define_named_type(name).is_some()
            {
                child = namespace.child(name);
            }
            child.map(|child| namespace = child).is_some()
        })?;
        Ok(if found { namespace.class_object() } else { Pmc::NULL })
    }

    /// Like [`Ref::find_path`], but makes what is missing.
    pub fn make_path(self, rt: &Runtime, path: Value) -> Res<Ref<NameSpace>> {
        let mut namespace = self;
        walk(rt, path, |name, _| {
            namespace = namespace.make_child(rt, name);
            true
        })?;
        Ok(namespace)
    }

    /// Makes `class` its class, which takes the methods and overrides that have been installed.
    pub fn attach_class(self, rt: &Runtime, class: Class) {
        self.alias_class(rt, class.pmc());
        class.object().namespace.set(self.pmc());
        if class.native().is_none() {
            class.adopt(rt, &self.methods.borrow(), &self.overrides.borrow());
        }
    }

    /// Gives a deferred type the methods that were declared for it before it was defined.
    pub(crate) fn hand_methods_to(self, rt: &Runtime, class: Class) {
        for (&name, &method) in self.methods.borrow().iter() {
            class.set_method(rt, name, method);
        }
    }

    /// Makes its name stand for a class or role, and nothing more.
    pub(crate) fn alias_class(self, rt: &Runtime, class: Pmc) {
        self.class.set(class);
        rt.invalidate_caches();
    }

    pub(crate) fn attach_role(self, rt: &Runtime, role: Ref<Role>) {
        if self.class().is_none() {
            self.alias_class(rt, role.pmc());
        }
        for (&name, &method) in self.methods.borrow().iter() {
            role.methods.borrow_mut().insert(name, method);
        }
    }

    pub(super) fn set_method(self, rt: &Runtime, name: Str, method: Pmc) {
        self.methods.borrow_mut().insert(name, method);
        if let Some(class) = self.class() {
            class.set_method(rt, name, method);
        } else if let Some(role) = self.class.get().cast::<Role>() {
            role.methods.borrow_mut().insert(name, method);
        }
    }

    /// Stores a sub as its declaration asks. Core classes take methods, but no overrides.
    pub fn install_sub(self, rt: &Runtime, sub: Pmc, entry: &SubEntry) -> Res<()> {
        let joined =
            |known: Option<Pmc>| if entry.multi { MultiSub::join(rt, known, sub) } else { Ok(sub) };
        if let Some(name) = entry.vtable {
            let Some(slot) = Override::named(&name.to_string()) else {
                let message = format!("'{name}' is not a vtable, but was used with :vtable");
                return Err(rt.error(ErrorKind::InvalidOperation, message));
            };
            let known = self.overrides.borrow().get(&name).copied();
            let sub = joined(known)?;
            self.overrides.borrow_mut().insert(name, sub);
            if let Some(class) = self.class().filter(|class| class.native().is_none()) {
                class.set_override(rt, slot, sub);
            }
        }
        if let Some(name) = entry.method {
            let known = self.class().and_then(|class| class.own_method(name));
            let known = known.or_else(|| self.methods.borrow().get(&name).copied());
            self.set_method(rt, name, joined(known)?);
        }
        // As on Parrot, a multi-method is a variable too.
        if let Some(name) = entry.variable.or(entry.method.filter(|_| entry.multi)) {
            let value = joined(self.variable(name).non_null())?;
            self.set_variable(rt, name, value);
            if entry.multi && entry.method.is_none() {
                rt.offer_operator(name, sub);
            }
        }
        Ok(())
    }
}

/// The name that a `:method` sub has as a method.
pub(super) fn method_name(rt: &Runtime, sub: Pmc) -> Option<Str> {
    let slot = sub.class()?.layout().find(None, rt.intern("method_name"))?;
    match sub.read_slot(slot) {
        Value::Str(name) if !name.is_empty() && slot.attribute.owner?.native().is_some() => {
            Some(name)
        }
        _ => None,
    }
}
