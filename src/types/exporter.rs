use crate::Vm;
use pmc::prelude::*;
use pmc::types::{Hash, NameSpace, StringPmc, nested};

/// Copies variables from one namespace to another.
#[pmc_type]
pub struct Exporter {
    #[attribute(shared)]
    source: Field<Pmc>,
    #[attribute(shared)]
    destination: Field<Pmc>,
    /// A Hash from each name to its new one, or null.
    globals: Field<Pmc>,
}

fn namespace(rt: &Runtime, candidate: Pmc, purpose: &str) -> Res<Pmc> {
    if candidate.is::<NameSpace>() {
        return Ok(candidate);
    }
    Err(rt.error(ErrorKind::InvalidOperation, format!("{purpose} must be a NameSpace PMC")))
}

/// `names` is a Hash, an array, or a string of names with spaces between.
fn renames(rt: &Runtime, names: Pmc) -> Res<Pmc> {
    if names.is_null() {
        return Ok(names);
    }
    let hash = names.cast::<Hash>().unwrap_or_else(|| rt.new_hash());
    if names.is::<StringPmc>() {
        let text = names.get_string(rt)?.to_string();
        text.split_whitespace().for_each(|name| hash.insert(rt, rt.str(name), Pmc::NULL));
    } else if names.does(rt, rt.intern("array"))? {
        nested::for_each(rt, names, |name| {
            name.get_string(rt).map(|name| hash.insert(rt, name, Pmc::NULL))
        })?;
    } else if hash.pmc() != names {
        let message = format!("Invalid type {} in globals()", names.class_name());
        return Err(rt.error(ErrorKind::InvalidOperation, message));
    }
    Ok(if hash.pmc().elements(rt)? == 0 { Pmc::NULL } else { hash.pmc().shallow_clone(rt) })
}

#[pmc_impl]
impl Exporter {
    #[vtable]
    fn init(this: Ref<Self>, vm: &Vm) {
        this.destination.set(vm.current_namespace().pmc());
    }

    /// Gives the namespace to copy from, after setting it if one is passed.
    #[method]
    fn source(this: Ref<Self>, rt: &Runtime, source: Option<Pmc>) -> Res<Pmc> {
        if let Some(source) = source {
            this.source.set(namespace(rt, source, "source")?);
        }
        Ok(this.source.get())
    }

    /// Gives the namespace to copy to, after setting it if one is passed. It starts as the maker's.
    #[method]
    fn destination(this: Ref<Self>, rt: &Runtime, destination: Option<Pmc>) -> Res<Pmc> {
        if let Some(destination) = destination {
            this.destination.set(namespace(rt, destination, "destination")?);
        }
        Ok(this.destination.get())
    }

    /// Gives a Hash of the names to copy, after setting them from a string, an array or a Hash.
    #[method]
    fn globals(this: Ref<Self>, rt: &Runtime, names: Option<Pmc>) -> Res<Pmc> {
        if let Some(names) = names {
            let renames = renames(rt, names)?;
            this.globals.set(renames);
        }
        Ok(this.globals.get().shallow_clone(rt))
    }

    /// Does the copying, after setting any of `source`, `destination` and `globals` passed by name.
    #[method]
    fn import(this: Ref<Self>, rt: &Runtime, options: Named) -> Res<()> {
        let source = Self::source(this, rt, options.0.find(rt, "source")?)?;
        let destination = Self::destination(this, rt, options.0.find(rt, "destination")?)?;
        let globals = Self::globals(this, rt, options.0.find(rt, "globals")?)?;
        if source.is_null() {
            return Err(rt.error(ErrorKind::InvalidOperation, "source namespace not set"));
        }
        rt.call_method(source, "export_to", &[destination.into(), globals.into()]).map(drop)
    }
}
