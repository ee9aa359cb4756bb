//! Class: the class object as PIR sees it.

mod build;
pub(super) mod inspect;

use super::role::{self, Composition};
use super::{MultiSub, Role};
use crate::Override;
use crate::prelude::*;

/// A class. The class of every class is Class or a subclass of it.
#[pmc_type(name = "Class")]
pub struct ClassObject {
    #[attribute(read_only)]
    pub name: Field<Str>,
    #[attribute(read_only, shared)]
    pub namespace: Field<Pmc>,
    #[attribute(shared)]
    pub roles: Boxed<Vec<Pmc>>,
    /// The names of the methods that roles do not supply.
    #[attribute(private, shared)]
    resolved_names: Field<Pmc>,
}

fn described(this: Pmc, rt: &Runtime) -> Res<Class> {
    this.as_class().ok_or_else(|| rt.wrong_type(this, "Class"))
}

fn refuse<T>(rt: &Runtime, message: String) -> Res<T> {
    Err(rt.error(ErrorKind::InvalidOperation, message))
}

pub(super) fn string_or_null(rt: &Runtime, name: Pmc) -> Res<Str> {
    name.non_null().map_or(Ok(Str::NULL), |name| name.get_string(rt))
}

fn override_named(rt: &Runtime, name: Str) -> Res<Override> {
    Override::named(&name.to_string()).ok_or_else(|| {
        rt.error(ErrorKind::MethodNotFound, format!("'{name}' is not a valid vtable function name"))
    })
}

#[pmc_impl]
impl ClassObject {
    #[vtable]
    fn init_pmc(this: Pmc, rt: &Runtime, description: Pmc) -> Res<()> {
        described(this, rt)?.apply_description(rt, description)
    }

    #[vtable(restartable)]
    fn instantiate(this: Pmc, rt: &Runtime, initializer: Pmc) -> Res<Pmc> {
        described(this, rt)?.construct(rt, initializer.non_null().map(Value::Pmc))
    }

    #[vtable]
    fn clone(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        Ok(described(this, rt)?.duplicate(rt)?.pmc())
    }

    #[vtable]
    fn clone_pmc(this: Pmc, rt: &Runtime, description: Pmc) -> Res<Pmc> {
        let copy = described(this, rt)?.duplicate(rt)?;
        copy.apply_description(rt, description).map(|()| copy.pmc())
    }

    #[vtable(restartable)]
    fn get_string(this: Pmc, rt: &Runtime) -> Res<Str> {
        Ok(described(this, rt)?.full_name())
    }

    #[vtable(restartable)]
    fn get_integer(this: Pmc, rt: &Runtime) -> Res<i64> {
        Ok(described(this, rt)?.number() as i64)
    }

    #[vtable(restartable)]
    fn inspect(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        let topics = ["name", "namespace", "attributes", "methods", "parents", "roles", "flags"];
        this.inspect_all(rt, &topics)
    }

    #[vtable(restartable)]
    fn inspect_str(this: Pmc, rt: &Runtime, what: Str) -> Res<Pmc> {
        inspect::answer(described(this, rt)?, rt, what)
    }

    /// Answers one question about the class, or with no argument gives a Hash of the main answers.
    #[method(name = "inspect")]
    fn inspect_method(this: Pmc, rt: &Runtime, what: Option<Str>) -> Res<Pmc> {
        what.map_or_else(|| this.inspect(rt), |what| this.inspect_str(rt, what))
    }

    /// Gives the class's name, after giving it a name, or a further one, if that is passed.
    #[method(name = "name")]
    fn name_method(this: Ref<Self>, rt: &Runtime, name: Option<Value>) -> Res<Str> {
        if let Some(name) = name {
            let (class, namespace) = (described(this.pmc(), rt)?, rt.namespace_for_class(name)?);
            if this.namespace.get().is_null() {
                class.settle_in(rt, namespace)?;
            } else if namespace.class().is_none() {
                namespace.alias_class(rt, class.pmc());
            }
        }
        Ok(this.name.get())
    }

    /// Gives the class's namespace, or null if it is anonymous.
    #[method]
    fn get_namespace(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.namespace.get()
    }

    /// Makes an instance. Named arguments go to `init_pmc`, which by default sets attributes.
    #[method(name = "new")]
    fn new_instance(this: Pmc, rt: &Runtime, named: Named) -> Res<Pmc> {
        let mut initializer = None;
        for &(name, value) in named.0.named {
            let value = value.to_pmc(rt)?;
            initializer.get_or_insert_with(|| rt.new_hash()).insert(rt, name, value);
        }
        described(this, rt)?.instantiate(rt, initializer.map(Value::from))
    }

    /// Gives a Hash that describes each attribute that the class itself declares.
    #[method]
    fn attributes(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        this.inspect_str(rt, rt.intern("attributes"))
    }

    /// Gives a Hash of the class's own methods.
    #[method]
    fn methods(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        this.inspect_str(rt, rt.intern("methods"))
    }

    /// Gives an array of the direct parents.
    #[method]
    fn parents(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        this.inspect_str(rt, rt.intern("parents"))
    }

    /// Gives an array of the roles that were added to the class.
    #[method]
    fn roles(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        this.inspect_str(rt, rt.intern("roles"))
    }

    #[vtable]
    fn add_attribute(this: Pmc, rt: &Runtime, name: Str, ty: Pmc) -> Res<()> {
        described(this, rt)?.add_attribute(rt, name, string_or_null(rt, ty)?)
    }

    /// Adds an attribute. The types `Integer`, `Float` and `String` give an unboxed slot.
    #[method(name = "add_attribute")]
    fn add_attribute_method(this: Pmc, rt: &Runtime, name: Str, ty: Option<Pmc>) -> Res<()> {
        this.add_attribute(rt, name, ty.unwrap_or_default())
    }

    /// Removes an attribute from a class that has no instances yet.
    #[vtable]
    #[method]
    fn remove_attribute(this: Pmc, rt: &Runtime, name: Str) -> Res<()> {
        described(this, rt)?.remove_attribute(rt, name)
    }

    /// Adds a static field: an attribute of the class object itself, typed as in `add_attribute`.
    #[method]
    fn add_static(this: Pmc, rt: &Runtime, name: Str, ty: Option<Pmc>) -> Res<()> {
        described(this, rt)?.add_static(rt, name, string_or_null(rt, ty.unwrap_or_default())?)
    }

    /// Adds a method under a name that the class does not use yet.
    #[vtable]
    #[method]
    fn add_method(this: Pmc, rt: &Runtime, name: Str, method: Pmc) -> Res<()> {
        let class = described(this, rt)?;
        match class.own_method(name) {
            None => class.set_method(rt, name, method),
            Some(known) if known == method => {}
            Some(_) => {
                let class = class.full_name();
                return refuse(
                    rt,
                    format!(
                        "A method named '{name}' already exists in class '{class}'. It may have been supplied by a role"
                    ),
                );
            }
        }
        Ok(())
    }

    /// Removes one of the class's own methods.
    #[vtable]
    #[method]
    fn remove_method(this: Pmc, rt: &Runtime, name: Str) -> Res<()> {
        let class = described(this, rt)?;
        if class.own_method(name).is_none() {
            let class = class.full_name();
            return refuse(rt, format!("No method named '{name}' to remove in class '{class}'"));
        }
        class.set_method(rt, name, Pmc::NULL);
        Ok(())
    }

    /// Gives the method that instances answer a name with, or null.
    #[method(name = "find_method")]
    fn find_instance_method(this: Pmc, rt: &Runtime, name: Str) -> Res<Pmc> {
        Ok(described(this, rt)?.resolve_method(rt, name))
    }

    /// Forgets which methods were found, so that a `find_method` override is asked again.
    #[method]
    fn clear_method_cache(this: Pmc, rt: &Runtime) -> Res<()> {
        described(this, rt).map(|class| class.forget_methods(rt))
    }

    /// Gives a Hash of the methods that were found so far.
    #[method]
    fn get_method_cache(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        Ok(inspect::hash_of(rt, described(this, rt)?.cached_methods(rt)))
    }

    /// Overrides a vtable entry for the class and its descendants. In a core class, only for the
    /// user classes among those.
    #[vtable]
    #[method]
    fn add_vtable_override(this: Pmc, rt: &Runtime, name: Str, sub: Pmc) -> Res<()> {
        described(this, rt)?.set_override(rt, override_named(rt, name)?, sub);
        Ok(())
    }

    /// Removes one of the class's own overrides.
    #[vtable]
    #[method]
    fn remove_vtable_override(this: Pmc, rt: &Runtime, name: Str) -> Res<()> {
        described(this, rt)?.set_override(rt, override_named(rt, name)?, Pmc::NULL);
        Ok(())
    }

    /// Gives the class's own or inherited version of a vtable entry, core or not, as a callable.
    #[method]
    fn find_vtable(this: Pmc, rt: &Runtime, name: Str) -> Res<Pmc> {
        let (class, entry) = (described(this, rt)?, override_named(rt, name)?);
        Ok(class.find_override(entry).unwrap_or_else(|| {
            rt.new_entry_callable(name, class, entry, |rt, class, entry, args| {
                class.native_vtable.call(rt, entry, args)
            })
        }))
    }

    /// Adds a parent. A core class takes it as a mixin, which brings methods and nothing else.
    #[vtable]
    #[method]
    fn add_parent(this: Pmc, rt: &Runtime, parent: Pmc) -> Res<()> {
        let class = described(this, rt)?;
        class.add_parent(rt, class.as_parent(rt, parent)?)
    }

    /// Removes a parent from a class that has no instances yet, or a mixin.
    #[vtable]
    #[method]
    fn remove_parent(this: Pmc, rt: &Runtime, parent: Pmc) -> Res<()> {
        let class = described(this, rt)?;
        class.remove_parent(rt, class.as_parent(rt, parent)?)
    }

    #[vtable]
    fn add_role(this: Ref<Self>, rt: &Runtime, role: Pmc) -> Res<()> {
        Self::add_role_method(this, rt, role.expect(rt)?, Named(Args::default()))
    }

    /// Composes a role in, with the options `exclude_method` (names) and `alias_method` (a Hash).
    #[method(name = "add_role")]
    fn add_role_method(this: Ref<Self>, rt: &Runtime, role: Ref<Role>, options: Named) -> Res<()> {
        let class = described(this.pmc(), rt)?;
        if this.roles.borrow().contains(&role.pmc()) {
            return Ok(());
        }
        let composition = Composition::new(rt, options, this.resolved_names.get())?;
        let methods = composition.methods(rt, role, |name| class.own_method(name))?;
        for (name, ty) in role.declared_attributes() {
            if !class.own_attributes().iter().any(|attribute| attribute.name == name) {
                class.add_attribute(rt, name, ty)?;
            }
        }
        for (name, method) in methods {
            class.set_method(rt, name, MultiSub::absorb(rt, class.own_method(name), method)?);
        }
        role::enlist(&this.roles, role);
        class.forget_names(rt);
        Ok(())
    }

    /// Gives the names of the methods that roles may not supply, after setting them if passed.
    #[method]
    fn resolve_method(this: Ref<Self>, rt: &Runtime, names: Option<Pmc>) -> Res<Pmc> {
        match names {
            Some(names) => this.resolved_names.set(names),
            None if this.resolved_names.get().is_null() => {
                let names = rt.new_array::<Str>(&[])?;
                this.resolved_names.set(names.pmc());
            }
            None => {}
        }
        Ok(this.resolved_names.get())
    }

    /// Tells whether the class is, or inherits from, the class of this name.
    #[method(name = "isa")]
    fn isa_method(this: Pmc, rt: &Runtime, name: Str) -> Res<bool> {
        this.isa(rt, name)
    }

    /// Tells whether the class has the role of this name.
    #[method(name = "does")]
    fn does_method(this: Pmc, rt: &Runtime, role: Str) -> Res<bool> {
        this.does(rt, role)
    }
}
