//! What `inspect` tells about a class. Every answer is a copy.

use crate::class::{Attribute, AttributeType};
use crate::prelude::*;

pub fn hash_of(rt: &Runtime, entries: impl IntoIterator<Item = (Str, Pmc)>) -> Pmc {
    let hash = rt.new_hash();
    let entries = entries.into_iter();
    // If that much is refused, inserting says so.
    _ = hash.table.reserve(rt, entries.size_hint().0);
    entries.for_each(|(key, value)| hash.insert(rt, key, value));
    hash.pmc()
}

pub fn copy_of(rt: &Runtime, table: &Table<Str, Pmc>) -> Pmc {
    hash_of(rt, table.iter().map(|(&key, &value)| (key, value)))
}

/// An attribute's name, and the Hash that describes it. The type may be null.
pub fn descriptor(rt: &Runtime, name: Str, ty: Str) -> (Str, Pmc) {
    let entries = [("name", name), ("type", ty)].into_iter().filter(|(_, text)| !text.is_null());
    (name, hash_of(rt, entries.map(|(key, text)| (rt.intern(key), rt.new_string(text)))))
}

fn descriptors(rt: &Runtime, attributes: &[Attribute]) -> Pmc {
    let describe = |attribute: &Attribute| {
        let is_native = attribute.owner.is_some_and(|owner| owner.native().is_some());
        let ty = if is_native { rt.intern(attribute.ty.name()) } else { attribute.declared_type };
        descriptor(rt, attribute.name, ty)
    };
    hash_of(rt, attributes.iter().filter(|attribute| !attribute.flags.private).map(describe))
}

fn array<E: crate::types::ArrayElement>(rt: &Runtime, items: impl Iterator<Item = E>) -> Res<Pmc> {
    let array = rt.new_array::<E>(&[])?;
    { items }.try_for_each(|item| array.items.push(rt, item))?;
    Ok(array.pmc())
}

pub(super) fn answer(class: Class, rt: &Runtime, what: Str) -> Res<Pmc> {
    let object = class.object();
    // As on Parrot, the abstract `scalar` is not listed.
    let scalar = *rt.class_of::<crate::types::Scalar>();
    let classes = |lists: &[&[Class]]| {
        array(
            rt,
            lists
                .iter()
                .copied()
                .flatten()
                .filter(|&&one| one != scalar || one == class)
                .map(|one| one.pmc()),
        )
    };
    let indexes = |list: &[usize]| array(rt, list.iter().map(|&index| index as i64));
    match &*what.text() {
        "name" => Ok(rt.new_string(object.name.get())),
        "namespace" => Ok(object.namespace.get()),
        "id" => Ok(rt.new_integer(class.number() as i64)),
        "attributes" => Ok(descriptors(rt, &class.own_attributes())),
        "statics" => Ok(descriptors(rt, &class.statics())),
        "methods" => Ok(copy_of(rt, &class.own_methods())),
        "vtable_overrides" => Ok(copy_of(rt, &class.own_overrides())),
        "parents" => class.with_parents(|parents, mixins| classes(&[parents, mixins])),
        "all_parents" => classes(&[&class.search_order()]),
        "roles" => array(rt, object.roles.borrow().iter().copied()),
        "index_to_type" => {
            let name = |ty: Option<AttributeType>| rt.intern(ty.map_or("invalid", |ty| ty.name()));
            array(rt, class.preview_layout().tables.index_to_type.into_iter().map(name))
        }
        "mark_walk" => indexes(&class.preview_layout().tables.mark_walk),
        "indexes" => indexes(&class.preview_layout().tables.indexes),
        "name_to_index" => Ok(slot_indexes(class, rt, |attribute| attribute.name)),
        // Parrot's form of that table: only once sealed, and with the declaring class in each key.
        "attrib_index" if !class.is_sealed() => Ok(Pmc::NULL),
        "attrib_index" => Ok(slot_indexes(class, rt, |attribute| {
            let owner = attribute.owner.unwrap_or(class).full_name();
            rt.str(&format!("{owner}{}", attribute.name))
        })),
        _ => crate::vtable::defaults::inspect_str(class.pmc(), rt, what),
    }
}

fn slot_indexes(class: Class, rt: &Runtime, key: impl Fn(&Attribute) -> Str) -> Pmc {
    let slots = class.preview_layout().slots;
    let public = slots.iter().filter(|slot| !slot.attribute.flags.private);
    hash_of(rt, public.map(|slot| (key(&slot.attribute), rt.new_integer(slot.index as i64))))
}
