//! The generic get attribute and set attribute.

use crate::class::{AttributeType, Class, Slot};
use crate::types::{Exception, Hash};
use crate::{ErrorKind, Hook, Kind, Pmc, Ref, Res, Runtime, Str, Throw, Value};

impl Pmc {
    /// Reads an attribute as `want`. With `owner`, the one that this ancestor declares.
    /// Overrides of `get_attr_str` are not consulted.
    #[inline(always)]
    pub fn get_attribute(
        self,
        rt: &Runtime,
        owner: Option<Class>,
        name: Str,
        want: Kind,
    ) -> Res<Value> {
        let class = self.class().ok_or_else(|| rt.null_access("get_attr_str"))?;
        match class.layout().find(owner, name) {
            Some(slot) => self.read_slot(slot).convert(rt, want),
            None => {
                self.get_missing_attribute(rt, class, owner, name, want).map(|value| value.reread())
            }
        }
    }

    #[cold]
    fn get_missing_attribute(
        self,
        rt: &Runtime,
        class: Class,
        owner: Option<Class>,
        name: Str,
        want: Kind,
    ) -> Res<Value> {
        if self.update_layout(rt) {
            return self.get_attribute(rt, owner, name, want);
        }
        // Programs written for Parrot reach a native base through its proxy.
        if name == "proxy" && class.has_proxy_for(owner) {
            rt.call_hook(Hook::ProxyRead, &[self.into()])?;
            if !class.identity().is_proxied.replace(true) {
                rt.invalidate_guards();
            }
            return Value::Pmc(self).convert(rt, want);
        }
        // It is made on demand, so that throwing does not pay for it.
        if name == "thrower" && self.is::<Exception>() {
            return rt.call_hook(Hook::Thrower, &[self.into()])?.convert(rt, want);
        }
        Err(no_such_attribute(rt, class, owner, name))
    }

    /// Writes an attribute, converting the value to the attribute's type.
    /// Overrides of `set_attr_str` are not consulted.
    pub fn set_attribute(
        self,
        rt: &Runtime,
        owner: Option<Class>,
        name: Str,
        value: Value,
    ) -> Res<()> {
        let class = self.class().ok_or_else(|| rt.null_access("set_attr_str"))?;
        let slot = class.layout().find(owner, name);
        if slot.is_none() && self.update_layout(rt) {
            return self.set_attribute(rt, owner, name, value);
        }
        let slot = slot.ok_or_else(|| no_such_attribute(rt, class, owner, name))?;
        if slot.attribute.flags.read_only {
            return Err(
                rt.error(ErrorKind::InvalidOperation, format!("Attribute '{name}' is read-only"))
            );
        }
        let value = fit(rt, value, slot)?;
        // Converting can run PIR, which can change the object's class.
        if self.class() == Some(class) && self.write_slot(slot, value) {
            Ok(())
        } else {
            Err(no_such_attribute(rt, class, owner, name))
        }
    }

    /// Sets an attribute for each entry of `values`.
    pub fn set_attributes(self, rt: &Runtime, values: Ref<Hash>) -> Res<()> {
        let entries = values.entries();
        entries.iter().try_for_each(|&(name, value)| self.set_attr_str(rt, name, value))
    }

    /// Like [`Pmc::set_attributes`], but passes over the keys that name no writable attribute.
    pub(crate) fn set_known_attributes(self, rt: &Runtime, values: Ref<Hash>) -> Res<()> {
        let known = rt.new_hash();
        for (name, value) in values.entries() {
            let slot = self.class().and_then(|class| class.layout().find(None, name));
            if slot.is_some_and(|slot| !slot.attribute.flags.read_only) {
                known.insert(rt, name, value);
            }
        }
        self.set_attributes(rt, known)
    }
}

fn fit(rt: &Runtime, value: Value, slot: &Slot) -> Res<Value> {
    match slot.attribute.ty {
        AttributeType::String if value.is_null() => Ok(Value::Str(Str::NULL)),
        ty => value.convert(rt, ty.kind().unwrap_or(Kind::Pmc)),
    }
}

#[cold]
fn no_such_attribute(rt: &Runtime, class: Class, owner: Option<Class>, name: Str) -> Throw {
    let hidden = |slot: &Slot| slot.attribute.flags.private && slot.attribute.name == name;
    if class.layout().slots.iter().any(hidden) {
        return rt.error(ErrorKind::InvalidOperation, format!("Attribute '{name}' is private"));
    }
    let place = owner.map(|class| format!(" in class '{}'", class.full_name())).unwrap_or_default();
    rt.error(ErrorKind::AttribNotFound, format!("No such attribute '{name}'{place}"))
}
