//! What an entry does for a class that does not define it.

use crate::types::{Hash, Undef};
use crate::{Class, Kind, Pmc, Res, Runtime, Str};

/// The class that programs see.
fn class(this: Pmc, rt: &Runtime) -> Res<Class> {
    this.class().map(Class::identity).ok_or_else(|| rt.null_access("get_class"))
}

pub fn init(_: Pmc, _: &Runtime) -> Res<()> {
    Ok(())
}

/// A Hash sets attributes by name.
pub fn init_pmc(this: Pmc, rt: &Runtime, initializer: Pmc) -> Res<()> {
    if initializer.is_null() {
        return this.init(rt);
    }
    let Some(attributes) = initializer.cast::<Hash>() else {
        return Err(rt.not_implemented(this, "init_pmc"));
    };
    this.init(rt)?;
    let entries = attributes.entries();
    let _pins = rt.heap.pin(&*entries);
    entries.iter().try_for_each(|&(name, value)| this.set_attr_str(rt, name, value))
}

pub fn morph(this: Pmc, rt: &Runtime, target: Pmc) -> Res<()> {
    let target = rt.require_class(target.into())?;
    if this.class() != Some(target) {
        this.become_blank(rt, target)?;
        this.init(rt)?;
    }
    Ok(())
}

pub fn clone_pmc(this: Pmc, rt: &Runtime, _: Pmc) -> Res<Pmc> {
    this.clone_object(rt)
}

pub fn name(this: Pmc, rt: &Runtime) -> Res<Str> {
    Ok(class(this, rt)?.full_name())
}

pub fn get_class(this: Pmc, rt: &Runtime) -> Res<Pmc> {
    Ok(class(this, rt)?.pmc())
}

pub fn get_namespace(this: Pmc, rt: &Runtime) -> Res<Pmc> {
    Ok(class(this, rt)?.object().namespace.get())
}

pub fn find_method(this: Pmc, rt: &Runtime, name: Str) -> Res<Pmc> {
    Ok(this.class().map_or(Pmc::NULL, |class| class.resolve_method(rt, name)))
}

pub fn isa(this: Pmc, rt: &Runtime, name: Str) -> Res<bool> {
    let class = class(this, rt)?;
    let is_user_object = class.native().is_none() && name == "Object";
    Ok(is_user_object || class.search_order().iter().any(|ancestor| ancestor.full_name() == name))
}

pub fn isa_pmc(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
    let class = class(this, rt)?;
    Ok(rt.find_class(other.into())?.is_some_and(|other| class.is_a(other)))
}

pub fn does(this: Pmc, rt: &Runtime, role: Str) -> Res<bool> {
    let ancestors = class(this, rt)?.linearization();
    let natives = ancestors.iter().filter_map(|ancestor| ancestor.native());
    Ok(natives
        .flat_map(|native| native.provides.split_whitespace())
        .any(|provided| role == provided))
}

pub fn does_pmc(this: Pmc, rt: &Runtime, role: Pmc) -> Res<bool> {
    this.isa_pmc(rt, role)
}

pub fn get_attr_str(this: Pmc, rt: &Runtime, name: Str) -> Res<Pmc> {
    this.get_attribute(rt, None, name, Kind::Pmc)?.to_pmc(rt)
}

pub fn get_attr_keyed(this: Pmc, rt: &Runtime, owner: Pmc, name: Str) -> Res<Pmc> {
    let owner = rt.require_class(owner.into())?;
    this.get_attribute(rt, Some(owner), name, Kind::Pmc)?.to_pmc(rt)
}

pub fn set_attr_str(this: Pmc, rt: &Runtime, name: Str, value: Pmc) -> Res<()> {
    this.set_attribute(rt, None, name, value.into())
}

pub fn set_attr_keyed(this: Pmc, rt: &Runtime, owner: Pmc, name: Str, value: Pmc) -> Res<()> {
    let owner = rt.require_class(owner.into())?;
    this.set_attribute(rt, Some(owner), name, value.into())
}

pub fn defined(_: Pmc, _: &Runtime) -> Res<bool> {
    Ok(true)
}

pub fn hashvalue(this: Pmc, _: &Runtime) -> Res<i64> {
    Ok(this.raw() as i64)
}

pub fn assign_pmc(this: Pmc, rt: &Runtime, value: Pmc) -> Res<()> {
    if value.is::<Undef>() {
        this.become_blank(rt, *rt.core().undef)
    } else {
        this.set_pmc(rt, value)
    }
}

pub fn is_same(this: Pmc, _: &Runtime, other: Pmc) -> Res<bool> {
    Ok(this == other)
}

pub fn is_equal(this: Pmc, _: &Runtime, other: Pmc) -> Res<bool> {
    Ok(this == other)
}

pub fn is_equal_num(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
    Ok(this.get_number(rt)? == other.get_number(rt)?)
}

pub fn is_equal_string(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
    Ok(this.get_string(rt)? == other.get_string(rt)?)
}

pub fn cmp(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
    if this == other { Ok(0) } else { Err(rt.not_implemented(this, "cmp")) }
}

pub fn cmp_num(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
    let (left, right) = (this.get_number(rt)?, other.get_number(rt)?);
    Ok(i64::from(left > right) - i64::from(left < right))
}

pub fn cmp_string(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
    Ok(this.get_string(rt)?.cmp(&other.get_string(rt)?) as i64)
}

pub fn cmp_pmc(this: Pmc, rt: &Runtime, other: Pmc) -> Res<Pmc> {
    crate::Value::Int(this.compare(rt, other)?).to_pmc(rt)
}

/// The generic freeze and thaw cover every attribute by themselves.
pub fn nothing_to_add(_: Pmc, _: &Runtime, _: Pmc) -> Res<()> {
    Ok(())
}
