//! NameSpace as PIR sees it.

mod store;

pub use store::SubEntry;

use super::Hash;
use super::class::inspect::copy_of;
use crate::prelude::*;
use crate::vtable::defaults;
use store::walk;

/// The place where a namespace keeps one variable, for a site to cache.
#[pmc_type(name = "(Global)")]
pub struct Global {
    #[attribute(shared)]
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
    variables: Dictionary,
    #[attribute(shared)]
    children: Dictionary,
    /// The subs that were declared in it for its class, which may not exist yet.
    #[attribute(shared)]
    methods: Boxed<Table<Str, Pmc>>,
    #[attribute(shared)]
    overrides: Boxed<Table<Str, Pmc>>,
}

fn is_sub(rt: &Runtime, value: Pmc) -> bool {
    value.class().is_some_and(|class| class.provides(rt, "invokable"))
}

/// `place` is what stands between the type and the method's name.
fn invalid_type(rt: &Runtime, value: Pmc, place: &str, method: &str) -> Throw {
    let number = value.class().map_or(0, Class::number);
    rt.error(ErrorKind::InvalidOperation, format!("Invalid type {number} {place} {method}()"))
}

#[pmc_impl]
impl NameSpace {
    /// Its variables and namespaces. Where a name is both, the variable.
    fn contents(&self, rt: &Runtime) -> Pmc {
        let hash = rt.new_hash();
        hash.table.become_copy(rt, &self.variables);
        hash.table.map_values(|name, held| {
            let value = held.exactly(rt.core().global).and_then(|it| it.value.get().non_null());
            value.unwrap_or_else(|| self.lookup(name.text))
        });
        self.children.iter().for_each(|(name, _)| hash.insert(rt, name, self.lookup(name)));
        hash.pmc()
    }

    /// The namespace that all but the last name of `key` lead to, and that last name.
    #[inline(always)]
    fn locate(
        this: Ref<Self>,
        rt: &Runtime,
        key: Value,
        make: bool,
    ) -> Res<Option<(Ref<Self>, Str)>> {
        if let Value::Str(name) = key {
            return Ok((!name.is_null()).then_some((this, name)));
        }
        Self::locate_by_path(this, rt, key, make)
    }

    fn locate_by_path(
        this: Ref<Self>,
        rt: &Runtime,
        key: Value,
        make: bool,
    ) -> Res<Option<(Ref<Self>, Str)>> {
        if !Self::is_path(key) {
            let Value::Pmc(key) = key else { return Ok(None) };
            let message = format!("Invalid namespace key of type '{}'", key.class_name());
            return Err(rt.error(ErrorKind::GlobalNotFound, message));
        }
        let (mut namespace, mut last) = (this, Str::NULL);
        walk(rt, key, |name, is_last| {
            if is_last {
                last = name;
                return true;
            }
            let child =
                if make { Some(namespace.make_child(rt, name)) } else { namespace.child(name) };
            child.map(|child| namespace = child).is_some()
        })?;
        Ok((!last.is_null()).then_some((namespace, last)))
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.name.get()
    }

    #[vtable(restartable)]
    fn get_class(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.class.get()
    }

    /// On Parrot a namespace is a Hash.
    #[vtable(restartable)]
    fn isa(this: Pmc, rt: &Runtime, name: Str) -> Res<bool> {
        Ok(name == "Hash" || defaults::isa(this, rt, name)?)
    }

    #[vtable(restartable)]
    #[vtable(name = "get_integer", restartable)]
    fn elements(this: Ref<Self>, _: &Runtime) -> i64 {
        let (variables, children) = (&this.variables, &this.children);
        let shared = children.iter().filter(|&(name, _)| variables.get(name).is_some()).count();
        (variables.len() + children.len() - shared) as i64
    }

    #[vtable(restartable)]
    fn get_bool(this: Ref<Self>, _: &Runtime) -> bool {
        !this.variables.is_empty() || !this.children.is_empty()
    }

    #[vtable(restartable)]
    fn get_iter(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        this.contents(rt).get_iter(rt)
    }

    #[vtable(restartable)]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        let key = match key {
            Value::Pmc(pmc) if !pmc.is_null() && !Self::is_path(key) => pmc.get_string(rt)?.into(),
            key => key,
        };
        match Self::locate(this, rt, key, false)?.and_then(|(at, name)| at.lookup(name).non_null())
        {
            Some(value) => Value::Pmc(value).convert(rt, want),
            None if want == Kind::Str => Ok(rt.empty_str().into()),
            None => Ok(want.zero()),
        }
    }

    #[vtable]
    fn set_keyed(this: Ref<Self>, rt: &Runtime, key: Value, value: Value) -> Res<()> {
        let value = value.to_pmc(rt)?;
        let key = match key {
            Value::Int(_) => key.convert(rt, Kind::Str)?,
            Value::Pmc(number) if number.is::<super::Integer>() => key.convert(rt, Kind::Str)?,
            _ => key,
        };
        let Some((at, name)) = Self::locate(this, rt, key, true)? else {
            return Err(rt.error(ErrorKind::GlobalNotFound, "Invalid namespace key"));
        };
        at.store(rt, name, value);
        Ok(())
    }

    #[vtable(restartable)]
    fn exists_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let place = Self::locate(this, rt, key, false)?;
        Ok(place
            .is_some_and(|(at, name)| at.find_global(name).is_some() || at.child(name).is_some()))
    }

    #[vtable(restartable)]
    fn defined_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<bool> {
        let value = Self::get_keyed(this, rt, key, Kind::Pmc)?.to_pmc(rt)?;
        value.non_null().map_or(Ok(false), |value| value.defined(rt))
    }

    #[vtable]
    fn delete_keyed(this: Ref<Self>, rt: &Runtime, key: Value) -> Res<()> {
        if let Some((at, name)) = Self::locate(this, rt, key, false)? {
            Self::remove_from(rt, &at.variables, name);
            Self::remove_from(rt, &at.children, name);
        }
        Ok(())
    }

    #[vtable(restartable)]
    fn inspect_str(this: Ref<Self>, rt: &Runtime, what: Str) -> Res<Pmc> {
        match &*what.text() {
            "class" => Ok(this.class.get()),
            "methods" => Ok(Self::get_associated_methods(this, rt)),
            "vtable_overrides" => Ok(Self::get_associated_vtable_methods(this, rt)),
            _ => defaults::inspect_str(this.pmc(), rt, what),
        }
    }

    /// Gives a Hash of the `:method` subs that were declared in it.
    #[method]
    fn get_associated_methods(this: Ref<Self>, rt: &Runtime) -> Pmc {
        copy_of(rt, &this.methods.borrow())
    }

    /// Gives a Hash of the `:vtable` subs that were declared in it.
    #[method]
    fn get_associated_vtable_methods(this: Ref<Self>, rt: &Runtime) -> Pmc {
        copy_of(rt, &this.overrides.borrow())
    }

    /// Gives the names from the root down to this namespace.
    #[method]
    fn get_name(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Ok(rt.new_array(&this.path())?.pmc())
    }

    /// Gives the enclosing namespace, or null.
    #[method]
    fn get_parent(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.parent.get()
    }

    /// Gives its class or role, or null.
    #[method(name = "get_class")]
    fn get_class_method(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.class.get()
    }

    /// Makes its name stand for a class or role.
    #[method]
    fn set_class(this: Ref<Self>, rt: &Runtime, class: Pmc) {
        this.alias_class(rt, class);
    }

    /// Gives the namespace at a path below this one, making what is missing.
    #[method]
    fn make_namespace(this: Ref<Self>, rt: &Runtime, path: Value) -> Res<Ref<Self>> {
        this.make_path(rt, path)
    }

    /// Gives the namespace at a path below this one, or null.
    #[method]
    fn find_namespace(this: Ref<Self>, rt: &Runtime, path: Value) -> Res<Pmc> {
        Ok(this.find_path(rt, path)?.map_or(Pmc::NULL, Ref::pmc))
    }

    /// Puts a namespace inside this one.
    #[method]
    fn add_namespace(this: Ref<Self>, rt: &Runtime, name: Str, child: Pmc) -> Res<()> {
        let child = child.cast().ok_or_else(|| invalid_type(rt, child, "in", "add_namespace"))?;
        this.add_child(rt, name, child);
        Ok(())
    }

    /// Removes a namespace from this one.
    #[method]
    fn del_namespace(this: Ref<Self>, rt: &Runtime, name: Str) -> Res<()> {
        let variable = this.variable(name);
        if this.child(name).is_none() && !variable.is_null() {
            return Err(invalid_type(rt, variable, &format!("for '{name}' in"), "del_namespace"));
        }
        Self::remove_from(rt, &this.children, name);
        Ok(())
    }

    /// Stores a sub under a name. A `:method` sub becomes a method of that name.
    #[method]
    fn add_sub(this: Ref<Self>, rt: &Runtime, name: Str, sub: Pmc) -> Res<()> {
        if !is_sub(rt, sub) {
            return Err(invalid_type(rt, sub, "in", "add_sub"));
        }
        match store::method_name(rt, sub) {
            Some(_) => this.set_method(rt, name, sub),
            None => this.set_variable(rt, name, sub),
        }
        Ok(())
    }

    /// Gives the sub of a name, or null.
    #[method]
    fn find_sub(this: Ref<Self>, rt: &Runtime, name: Str) -> Pmc {
        Some(this.lookup(name)).filter(|&value| is_sub(rt, value)).unwrap_or_default()
    }

    /// Removes a sub.
    #[method]
    fn del_sub(this: Ref<Self>, rt: &Runtime, name: Str) -> Res<()> {
        let value = this.lookup(name);
        if !value.is_null() && !is_sub(rt, value) {
            return Err(invalid_type(rt, value, &format!("for '{name}' in"), "del_sub"));
        }
        Self::remove_from(rt, &this.variables, name);
        Ok(())
    }

    /// Stores a variable.
    #[method]
    fn add_var(this: Ref<Self>, rt: &Runtime, name: Str, value: Pmc) {
        this.store(rt, name, value);
    }

    /// Gives the variable of a name, or else the namespace, or null.
    #[method]
    #[method(name = "get_sym")]
    fn find_var(this: Ref<Self>, _: &Runtime, name: Str) -> Pmc {
        this.lookup(name)
    }

    /// Removes a variable.
    #[method]
    fn del_var(this: Ref<Self>, rt: &Runtime, name: Str) {
        Self::remove_from(rt, &this.variables, name);
    }

    /// Copies the variables that an array names, or that a Hash maps to new names, elsewhere.
    #[method]
    fn export_to(this: Ref<Self>, rt: &Runtime, destination: Pmc, names: Pmc) -> Res<()> {
        let refuse = |message: &str| Err(rt.error(ErrorKind::InvalidOperation, message));
        if destination.is_null() {
            return refuse("destination namespace not specified");
        }
        let export = |name: Str, new_name: Str| {
            if name.is_empty() {
                return refuse("source object name not specified");
            }
            let Some(value) = this.lookup(name).non_null() else {
                let message = format!("object '{name}' not found in current namespace");
                return Err(rt.error(ErrorKind::GlobalNotFound, message));
            };
            let new_name = if new_name.is_empty() { name } else { new_name };
            destination.set_keyed(rt, new_name.into(), value.into())
        };
        if !names.is_null() && !names.is::<Hash>() && !names.does(rt, rt.intern("array"))? {
            return refuse(&format!("can't handle argument of type {}", names.class_name()));
        }
        if names.is_null() || names.elements(rt)? == 0 {
            return refuse("exporting default object set not yet implemented");
        }
        let Some(renames) = names.cast::<Hash>().map(|hash| hash.entries()) else {
            return super::nested::for_each(rt, names, |name| {
                export(name.get_string(rt)?, Str::NULL)
            });
        };
        renames
            .iter()
            .try_for_each(|&(name, new)| export(name, super::class::string_or_null(rt, new)?))
    }

    #[vtable(restartable)]
    fn get_number(this: Ref<Self>, rt: &Runtime) -> f64 {
        Self::elements(this, rt) as f64
    }

    #[vtable(restartable)]
    fn get_repr(this: Ref<Self>, rt: &Runtime) -> Res<Str> {
        this.contents(rt).get_repr(rt)
    }

    /// Stores every entry of a Hash or of another namespace.
    #[method]
    fn update(this: Ref<Self>, rt: &Runtime, other: Pmc) -> Res<Ref<Self>> {
        let other = other.cast::<Self>().map_or(other, |namespace| namespace.contents(rt));
        for &(name, value) in other.expect::<Hash>(rt)?.entries().iter() {
            this.pmc().set_keyed(rt, name.into(), value.into())?;
        }
        Ok(this)
    }

    /// What a plain Hash gives, whose keys are strings too.
    #[method]
    fn get_key_type(_: Pmc, rt: &Runtime) -> Res<Values> {
        rt.call_method(rt.new_hash().pmc(), "get_key_type", &[])
    }

    /// What a plain Hash gives, whose values are PMCs too.
    #[method]
    fn get_value_type(_: Pmc, rt: &Runtime) -> Res<Values> {
        rt.call_method(rt.new_hash().pmc(), "get_value_type", &[])
    }

    /// Empties it, as it does a Hash. Its keys stay strings.
    #[method]
    #[vtable(name = "set_integer_native")]
    fn set_key_type(this: Ref<Self>, rt: &Runtime, code: i64) -> Res<()> {
        Self::clear_as_hash(this, rt, "set_key_type", code)
    }

    /// Empties it, as it does a Hash. Its values stay PMCs.
    #[method]
    fn set_value_type(this: Ref<Self>, rt: &Runtime, code: i64) -> Res<()> {
        Self::clear_as_hash(this, rt, "set_value_type", code)
    }

    /// The int is a type of values, and those stay PMCs.
    #[vtable(restartable)]
    fn init_int(_: Pmc, _: &Runtime, _: i64) {}

    /// Empties it, unless this method of Hash refuses the code.
    fn clear_as_hash(this: Ref<Self>, rt: &Runtime, method: &str, code: i64) -> Res<()> {
        super::nested::require_writable(rt, this.pmc(), method)?;
        rt.call_method(rt.new_hash().pmc(), method, &[code.into()])?;
        this.variables.clear();
        this.children.clear();
        rt.invalidate_caches();
        Ok(())
    }
}
