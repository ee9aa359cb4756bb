//! The subs in Parrot's images, which are found by their names.

use crate::Vm;
use crate::code::Code;
use hashbrown::HashMap;
use pmc::image::{Fault, ImageResult};
use pmc::prelude::*;

/// The loaded subs by their name, subid, language and namespace. `None` if several have the same.
// Unrooted: no PIR runs while the graph is read.
pub struct SubsByName(HashMap<Vec<String>, Option<Code>>);

impl SubsByName {
    pub fn new(vm: &Vm) -> SubsByName {
        let mut all = HashMap::new();
        // A program hides those that were loaded before it, as it does in a namespace.
        for unit in vm.loaded_units.all().iter().rev() {
            let mut own = HashMap::new();
            for code in unit.code().iter().copied() {
                let (sub, text) = (code.source(), |id: pir::StringId| code.program[id].to_string());
                let language = sub.hll.map_or_else(|| "parrot".into(), text).to_lowercase();
                let mut names = vec![text(sub.name), text(sub.subid), language];
                names.extend(sub.namespace.iter().copied().map(text));
                own.entry(names).and_modify(|found| *found = None).or_insert(Some(code));
            }
            all.extend(own);
        }
        SubsByName(all)
    }

    pub fn find(&self, names: &[Value]) -> ImageResult<Code> {
        let text =
            |name: &Value| if let Value::Str(name) = name { Some(name.to_string()) } else { None };
        let names: Option<Vec<String>> = names.iter().map(text).collect();
        let mut names = names.filter(|names| names.len() >= 3).ok_or_else(super::malformed)?;
        names[2] = names[2].to_lowercase();
        match self.0.get(&names) {
            Some(&Some(code)) => Ok(code),
            Some(None) => {
                Err(Fault::new(format!("several loaded subs could be the sub '{}'", names[0])))
            }
            None => Err(Fault::new(format!("the sub '{}' is not loaded", names[0]))),
        }
    }
}
