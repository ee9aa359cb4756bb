//! Classes, objects and properties.

use crate::Vm;
use pmc::prelude::*;
use pmc::types::{Hash, NameSpace};
use pmc::{Entry, Override};

#[inline(always)]
fn instantiate(vm: &Vm, class: Value, initializer: Option<Value>) -> Res<Pmc> {
    if let Some(class) = vm.find_class(class)? {
        return class.instantiate(vm, initializer);
    }
    match class {
        // Anything that overrides `instantiate` can stand in for a class.
        Value::Pmc(factory) if overrides(factory, Entry::instantiate) => {
            factory.instantiate(vm, initializer.unwrap_or_default().to_pmc(vm)?)
        }
        _ => Err(vm.no_such_class(class)),
    }
}

fn overrides(object: Pmc, entry: Entry) -> bool {
    object.class().is_some_and(|class| class.find_override(Override::of(entry)).is_some())
}

pub fn new(vm: &Vm, class: impl Into<Value>) -> Res<Pmc> {
    instantiate(vm, class.into(), None)
}

pub fn new_with(vm: &Vm, class: impl Into<Value>, initializer: impl Into<Value>) -> Res<Pmc> {
    instantiate(vm, class.into(), Some(initializer.into()))
}

fn root_class(vm: &Vm, path: Pmc) -> Res<Class> {
    let found = vm.root_namespace().class_object_at(vm, path.into())?;
    found.as_class().ok_or_else(|| vm.no_such_class(path.into()))
}

pub fn root_new(vm: &Vm, path: Pmc) -> Res<Pmc> {
    root_class(vm, path)?.instantiate(vm, None)
}

pub fn root_new_with(vm: &Vm, path: Pmc, initializer: impl Into<Value>) -> Res<Pmc> {
    root_class(vm, path)?.instantiate(vm, Some(initializer.into()))
}

/// A null name leaves the class anonymous.
pub fn newclass(vm: &Vm, name: Value) -> Res<Pmc> {
    let name = match name {
        Value::Str(name) if name.is_null() => Pmc::NULL,
        Value::Str(name) => vm.new_string(name),
        name => name.to_pmc(vm)?,
    };
    vm.mapped_class(*vm.core().class).instantiate(vm, Some(name.into()))
}

pub fn anonymous_subclass(vm: &Vm, parent: Value) -> Res<Pmc> {
    subclass(vm, parent, Value::NULL)
}

pub fn subclass(vm: &Vm, parent: Value, name: Value) -> Res<Pmc> {
    let Some(found) = vm.find_class(parent)? else {
        let shown = parent.to_str(vm)?;
        return Err(vm.missing_class(parent, shown, &format!("Class '{shown}' doesn't exist")));
    };
    let class = newclass(vm, name)?;
    class.add_parent(vm, found.pmc()).map(|()| class)
}

pub fn get_class(vm: &Vm, name: Value) -> Res<Pmc> {
    vm.find_class_object(name)
}

#[inline]
pub fn class(vm: &Vm, object: Pmc) -> Res<Pmc> {
    object.get_class(vm)
}

#[inline]
pub fn type_name(vm: &Vm, object: Pmc) -> Res<Str> {
    object.name(vm)
}

#[inline]
pub fn isa(vm: &Vm, object: Pmc, name: Str) -> Res<bool> {
    object.isa(vm, name)
}

#[inline]
pub fn isa_pmc(vm: &Vm, object: Pmc, class: Pmc) -> Res<bool> {
    object.isa_pmc(vm, class)
}

#[inline]
pub fn does(vm: &Vm, object: Pmc, role: Str) -> Res<bool> {
    Ok(!object.is_null() && object.does(vm, role)?)
}

#[inline]
pub fn does_pmc(vm: &Vm, object: Pmc, role: Pmc) -> Res<bool> {
    Ok(!object.is_null() && object.does_pmc(vm, role)?)
}

#[inline]
pub fn can(vm: &Vm, object: Pmc, name: Str) -> Res<bool> {
    if object.is_null() {
        let message = format!("Null PMC access in find_method('{name}')");
        return Err(vm.error(ErrorKind::NullRegAccess, message));
    }
    Ok(!object.find_method(vm, name)?.is_null())
}

pub fn find_method(vm: &Vm, object: Pmc, name: Str) -> Res<Pmc> {
    if object.is_null() {
        can(vm, object, name)?;
    }
    vm.require_method(object, name)
}

pub fn addparent(vm: &Vm, class: Pmc, parent: Pmc) -> Res<()> {
    class.add_parent(vm, parent)
}

pub fn removeparent(vm: &Vm, class: Pmc, parent: Pmc) -> Res<()> {
    class.remove_parent(vm, parent)
}

pub fn addrole(vm: &Vm, class: Pmc, role: Pmc) -> Res<()> {
    class.add_role(vm, role)
}

pub fn addmethod(vm: &Vm, class: Pmc, name: Str, method: Pmc) -> Res<()> {
    class.add_method(vm, name, method)
}

pub fn addattribute(vm: &Vm, class: Pmc, name: Str) -> Res<()> {
    class.add_attribute(vm, name, Pmc::NULL)
}

pub fn removeattribute(vm: &Vm, class: Pmc, name: Str) -> Res<()> {
    class.remove_attribute(vm, name)
}

/// Whether `entry` is the generic one, which needs no box for a native value.
#[inline]
fn is_generic(object: Pmc, entry: Entry) -> bool {
    object.class().is_some_and(|class| !class.customizes(entry))
}

#[inline(always)]
pub fn getattribute(vm: &Vm, object: Pmc, name: Str, want: Kind) -> Res<Value> {
    if is_generic(object, Entry::get_attr_str) {
        return object.get_attribute(vm, None, name, want);
    }
    object.get_attr_str(vm, name).map(Value::Pmc)
}

pub fn getattribute_keyed(vm: &Vm, object: Pmc, owner: Pmc, name: Str, want: Kind) -> Res<Value> {
    if is_generic(object, Entry::get_attr_keyed) {
        return object.get_attribute(vm, Some(vm.require_class(owner.into())?), name, want);
    }
    object.get_attr_keyed(vm, owner, name).map(Value::Pmc)
}

#[inline(always)]
pub fn setattribute(vm: &Vm, object: Pmc, name: Str, value: Value) -> Res<()> {
    if is_generic(object, Entry::set_attr_str) && !object.is_read_only() {
        return object.set_attribute(vm, None, name, value);
    }
    object.set_attr_str(vm, name, value.to_pmc(vm)?)
}

pub fn setattribute_keyed(vm: &Vm, object: Pmc, owner: Pmc, name: Str, value: Value) -> Res<()> {
    if is_generic(object, Entry::set_attr_keyed) && !object.is_read_only() {
        return object.set_attribute(vm, Some(vm.require_class(owner.into())?), name, value);
    }
    object.set_attr_keyed(vm, owner, name, value.to_pmc(vm)?)
}

pub fn inspect(vm: &Vm, object: Pmc) -> Res<Pmc> {
    object.inspect(vm)
}

pub fn inspect_str(vm: &Vm, object: Pmc, what: Str) -> Res<Pmc> {
    object.inspect_str(vm, what)
}

#[inline]
pub fn clone(vm: &Vm, object: Pmc) -> Res<Pmc> {
    object.clone_object(vm)
}

pub fn clone_with(vm: &Vm, object: Pmc, arguments: Pmc) -> Res<Pmc> {
    object.clone_pmc(vm, arguments)
}

pub fn copy(vm: &Vm, target: Pmc, source: Pmc) -> Res<()> {
    if target.is_null() {
        return Err(vm.error(ErrorKind::NullRegAccess, "Null PMC in copy"));
    }
    // Compiled code allows only for a scalar to change its class.
    if !target.is_core_scalar() || !source.is_core_scalar() {
        vm.become_irrevocable()?;
    }
    if target.is::<NameSpace>() {
        vm.invalidate_caches();
    }
    target.become_copy_of(vm, source.clone_object(vm)?)?;
    target.set_read_only(false);
    Ok(())
}

pub fn morph(vm: &Vm, object: Pmc, class: Pmc) -> Res<()> {
    object.morph(vm, class)
}

pub fn get_repr(vm: &Vm, object: Pmc) -> Res<Str> {
    object.get_repr(vm)
}

#[inline(always)]
pub fn get_id(_: &Vm, object: Pmc) -> i64 {
    object.raw() as i64
}

pub fn setprop(vm: &Vm, object: Pmc, name: Str, value: Pmc) -> Res<()> {
    if object.is_null() {
        return Err(vm.null_access("setprop"));
    }
    if name == "_ro" {
        object.set_read_only(value.get_bool(vm)?);
        return Ok(());
    }
    let properties = object.properties().cast().unwrap_or_else(|| {
        let properties = vm.new_hash();
        object.set_properties(vm, properties.pmc());
        properties
    });
    properties.insert(vm, name, value);
    Ok(())
}

#[inline]
pub fn getprop(_: &Vm, object: Pmc, name: Str) -> Pmc {
    object.properties().cast::<Hash>().and_then(|all| all.get(name)).unwrap_or_default()
}

pub fn getprop_name_first(vm: &Vm, name: Str, object: Pmc) -> Pmc {
    getprop(vm, object, name)
}

pub fn delprop(_: &Vm, object: Pmc, name: Str) {
    if let Some(properties) = object.properties().cast::<Hash>() {
        properties.remove(name);
    }
}

pub fn prophash(_: &Vm, object: Pmc) -> Pmc {
    object.properties()
}
