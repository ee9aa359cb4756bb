//! Finding loaded code by its name: for Parrot's images, and for a sub that has changed.

use super::loaded::Found;
use crate::Vm;
use crate::code::Code;
use hashbrown::HashMap;
use pmc::image::{Fault, ImageResult};
use pmc::prelude::*;
use std::hash::Hash;

/// `name` with the namespace of `code` in front, as in `Farm;Goat;bleat`.
fn qualified(code: Code, name: pir::StringId) -> String {
    let parts = code.source().namespace.iter().chain([&name]);
    Vec::from_iter(parts.map(|&id| code.program[id].to_string())).join(";")
}

/// The name that thaw options know a sub by.
pub fn full_name(code: Code) -> String {
    qualified(code, code.source().name)
}

/// The loaded subs by their names. `None` if several have the same.
// Unrooted: no PIR runs while the graph is read.
pub struct SubsByName<Name>(HashMap<Name, Option<Code>>);

impl<Name: Hash + Eq> SubsByName<Name> {
    fn new(vm: &Vm, names_of: impl Fn(Code) -> Vec<Name>) -> Self {
        let mut all = HashMap::new();
        // A program hides those that were loaded before it, as it does in a namespace.
        for unit in vm.loaded_units.all().iter() {
            let mut own = HashMap::new();
            for code in unit.code() {
                for name in names_of(code) {
                    own.entry(name).and_modify(|found| *found = None).or_insert(Some(code));
                }
            }
            all.extend(own);
        }
        SubsByName(all)
    }

    pub fn get(&self, name: &Name) -> Found {
        self.0.get(name).map_or(Found::Nothing, |found| found.map_or(Found::Several, Found::One))
    }
}

impl SubsByName<String> {
    /// By the full name, and by the subid with the namespace in front.
    pub fn for_options(vm: &Vm) -> Self {
        SubsByName::new(vm, |code| {
            let mut names = vec![full_name(code), qualified(code, code.source().subid)];
            names.dedup();
            names
        })
    }
}

impl SubsByName<Vec<String>> {
    /// By name, subid, language and namespace.
    pub fn for_parrot(vm: &Vm) -> Self {
        SubsByName::new(vm, |code| {
            let (sub, text) = (code.source(), |id: pir::StringId| code.program[id].to_string());
            let language = sub.hll.map_or_else(|| "parrot".into(), text).to_lowercase();
            let mut names = vec![text(sub.name), text(sub.subid), language];
            names.extend(sub.namespace.iter().copied().map(text));
            vec![names]
        })
    }

    pub fn find(&self, names: &[Value]) -> ImageResult<Code> {
        let text =
            |name: &Value| if let Value::Str(name) = name { Some(name.to_string()) } else { None };
        let names: Option<Vec<String>> = names.iter().map(text).collect();
        let mut names = names.filter(|names| names.len() >= 3).ok_or_else(super::malformed)?;
        names[2] = names[2].to_lowercase();
        match self.get(&names) {
            Found::One(code) => Ok(code),
            Found::Several => {
                Err(Fault::new(format!("several loaded subs could be the sub '{}'", names[0])))
            }
            Found::Nothing => Err(Fault::new(format!("the sub '{}' is not loaded", names[0]))),
        }
    }
}
