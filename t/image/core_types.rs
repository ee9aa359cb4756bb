//! Every native type, the interpreter's too.

use corella::Vm;
use pmc::prelude::*;

/// What format version 1 stores of each type. A type may gain attributes, but never lose one.
const STORED: &str = include_str!("attributes-version-1.txt");

/// Even a blank one of these has no name, or state that only this process has.
const REFUSED: [&str; 4] = ["NativePCCMethod", "NameSpace", "Role", "(Unit)"];

fn machine() -> std::pin::Pin<Box<Vm>> {
    // SAFETY: only images pass between machines, and nothing is collected.
    unsafe { Vm::bare() }
}

fn native_types(rt: &Runtime) -> impl Iterator<Item = Class> {
    rt.define_deferred_types();
    rt.classes()
        .into_iter()
        .filter(|class| class.native().is_some() && !class.layout().is_metaclass)
}

#[test]
fn each_comes_back_in_another_machine_or_is_refused() {
    let (vm, other) = (machine(), machine());
    for class in native_types(&vm) {
        let (name, object) = (class.full_name().to_string(), class.allocate(&vm));
        for slot in class.layout().slots.iter().filter(|slot| slot.is_frozen()) {
            let values = [3.into(), 2.5.into(), vm.str("oat").into(), Value::Pmc(object)];
            values.into_iter().for_each(|value| _ = object.write_slot(slot, value));
        }
        let image = vm.freeze(object).ok();
        assert_eq!(image.is_none(), REFUSED.contains(&&*name), "{name}");
        let Some(image) = image else { continue };
        let copy = other.thaw(&image).unwrap();
        assert_eq!(copy.class_name(), name);
        assert_eq!(other.freeze(copy).unwrap(), image, "{name}");
    }
}

#[test]
fn each_still_has_the_attributes_that_images_hold() {
    let vm = machine();
    let mut present = Vec::new();
    for class in
        native_types(&vm).filter(|class| !REFUSED.iter().any(|&name| class.full_name() == name))
    {
        let slots = class.layout().slots.iter().filter(|slot| slot.is_frozen());
        let words =
            slots.map(|slot| format!("{}:{}", slot.attribute.name, slot.attribute.ty.name()));
        present.push(Vec::from_iter([class.full_name().to_string()].into_iter().chain(words)));
    }
    for line in STORED.lines() {
        let stored = Vec::from_iter(line.split(' ').map(String::from));
        let kept =
            |now: &Vec<String>| now[0] == stored[0] && stored.iter().all(|it| now.contains(it));
        assert!(present.iter().any(kept), "images hold {line}");
    }
}
