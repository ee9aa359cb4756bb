//! What an entry does for a class that does not define it. All of them are restartable.

use crate::class::relation::{ANCESTOR, CLASS_ALIAS, INSTANCE_ALIAS, PROVIDED};
use crate::types::{Hash, Key, NameSpace, Undef};
use crate::{Class, ErrorKind, Kind, Pmc, Res, Rooted, Runtime, Str, Value};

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
    class(this, rt)?.native_vtable.init.get()(this, rt)?;
    this.set_attributes(rt, attributes)
}

pub fn add_parent(_: Pmc, rt: &Runtime, _: Pmc) -> Res<()> {
    Err(rt.error(ErrorKind::InvalidOperation, "Only classes can be subclassed"))
}

pub fn add_attribute(_: Pmc, rt: &Runtime, _: Str, _: Pmc) -> Res<()> {
    Err(rt.error(ErrorKind::InvalidOperation, "Cannot add attribute to non-class"))
}

pub fn morph(this: Pmc, rt: &Runtime, target: Pmc) -> Res<()> {
    rt.become_irrevocable()?;
    let target = rt.require_class(target.into())?;
    if this.class() != Some(target) || target.native().is_some() {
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

/// As on Parrot, an instance of a user class is also an Object, and all that its class object is.
pub fn isa(this: Pmc, rt: &Runtime, name: Str) -> Res<bool> {
    Ok(class(this, rt)?.instances_are(rt, name)
        || this.as_class().is_some_and(|it| it.relations(rt, name) & (ANCESTOR | CLASS_ALIAS) != 0))
}

#[inline(always)]
pub fn isa_pmc(this: Pmc, rt: &Runtime, other: Pmc) -> Res<bool> {
    let class = class(this, rt)?;
    // `isa` goes by the whole path, so a nested namespace does not stand for a namesake.
    let found = match other.as_class() {
        None => match other.cast::<NameSpace>() {
            Some(nested) if nested.path().len() > 2 => nested.class(),
            _ => rt.find_class(other.into())?,
        },
        itself => itself,
    };
    let Some(other) = found else {
        return match Key::split(other.into()) {
            (Value::Str(name), rest) if rest.is_null() => isa(this, rt, name),
            _ => Ok(false),
        };
    };
    Ok(class.instances_are_of(rt, other)
        || this.as_class().is_some_and(|described| described.is_a(other)))
}

/// Classes, and instances of user classes, also do whatever they are, but for being an Object.
/// As on Parrot, every such instance does `scalar`.
pub fn does(this: Pmc, rt: &Runtime, role: Str) -> Res<bool> {
    Ok(class(this, rt)?.instances_do(rt, role)
        || this.as_class().is_some_and(|it| it.relations(rt, role) & !INSTANCE_ALIAS != 0))
}

/// What the entries above answer for an instance that is not itself a class.
impl Class {
    #[inline]
    pub fn instances_are(self, rt: &Runtime, name: Str) -> bool {
        self.relations(rt, name) & (ANCESTOR | INSTANCE_ALIAS) != 0
    }

    #[inline]
    pub fn instances_are_of(self, rt: &Runtime, other: Class) -> bool {
        let is_alias = other == *rt.core().object || other == *rt.core().class;
        self.is_a(other) || is_alias && self.native().is_none()
    }

    #[inline]
    pub fn instances_do(self, rt: &Runtime, role: Str) -> bool {
        let accepted = match (self.native(), self.layout().is_metaclass) {
            (Some(_), false) => PROVIDED,
            (None, false) if role == "scalar" => return true,
            _ if role == "Object" => PROVIDED | ANCESTOR,
            _ => PROVIDED | ANCESTOR | INSTANCE_ALIAS,
        };
        self.relations(rt, role) & accepted != 0
    }
}

pub fn does_pmc(this: Pmc, rt: &Runtime, role: Pmc) -> Res<bool> {
    let class = this.as_class().unwrap_or(class(this, rt)?);
    let named = rt.find_class_object(role.into())?;
    let wanted = named.non_null().unwrap_or(role);
    Ok(class.has_role(wanted) || isa_pmc(this, rt, role)?)
}

/// What every object tells: its classes in method order, and the flags that Parrot has for
/// "is a PMC" and "is a class".
pub fn inspect_str(this: Pmc, rt: &Runtime, what: Str) -> Res<Pmc> {
    if what == "mro" {
        let order = class(this, rt)?.linearization();
        let classes: Rooted<Pmc> = order.iter().map(|class| class.pmc()).collect();
        return rt.new_array(&classes).map(Pmc::from);
    }
    if what != "flags" {
        let message = format!("Unknown introspection value '{what}'");
        return Err(rt.error(ErrorKind::InvalidOperation, message));
    }
    Ok(rt.new_integer(1 << 9 | i64::from(this.as_class().is_some()) << 29))
}

pub fn inspect(this: Pmc, rt: &Runtime) -> Res<Pmc> {
    this.inspect_all(rt, &["flags"])
}

impl Pmc {
    /// A Hash of what `inspect` answers to each of `topics`.
    pub fn inspect_all(self, rt: &Runtime, topics: &[&str]) -> Res<Pmc> {
        let hash = rt.new_hash();
        for topic in topics {
            let topic = rt.intern(topic);
            let answer = self.inspect_str(rt, topic)?;
            hash.insert(rt, topic, answer);
        }
        Ok(hash.pmc())
    }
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
        rt.become_irrevocable()?;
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
    Ok(crate::number::order(this.get_number(rt)?, other.get_number(rt)?))
}

pub fn cmp_string(this: Pmc, rt: &Runtime, other: Pmc) -> Res<i64> {
    Ok(this.get_string(rt)?.cmp(&other.get_string(rt)?) as i64)
}

pub fn cmp_pmc(this: Pmc, rt: &Runtime, other: Pmc) -> Res<Pmc> {
    Value::Int(this.compare(rt, other)?).to_pmc(rt)
}

/// The generic freeze and thaw cover every attribute by themselves.
pub fn nothing_to_add(_: Pmc, _: &Runtime, _: Pmc) -> Res<()> {
    Ok(())
}
