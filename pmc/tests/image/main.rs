//! Freeze, thaw and serde, from Rust and with no interpreter.

extern crate corella_pmc as pmc;

mod damage;
mod evolution;
mod frames;
mod golden;
mod graphs;
mod json;
mod random;
mod serde;

use pmc::Throw;
use pmc::prelude::*;

fn runtime() -> std::pin::Pin<Box<Runtime>> {
    // SAFETY: no test mixes the handles of two, and one that collects roots what it holds.
    unsafe { Runtime::new() }
}

/// A named class. A type of `""` gives a PMC attribute.
fn define(rt: &Runtime, name: &str, parents: &[Class], attributes: &[(&str, &str)]) -> Class {
    let class = rt.new_class();
    parents.iter().for_each(|&parent| class.add_parent(rt, parent).unwrap());
    for &(name, ty) in attributes {
        let ty = if ty.is_empty() { Str::NULL } else { rt.str(ty) };
        class.add_attribute(rt, rt.str(name), ty).unwrap();
    }
    class.settle_in(rt, rt.namespace_for_class(rt.str(name).into()).unwrap()).unwrap();
    class
}

fn named(rt: &Runtime, name: &str) -> Option<Class> {
    rt.find_class(rt.str(name).into()).unwrap()
}

fn get(rt: &Runtime, object: Pmc, name: &str, want: Kind) -> Value {
    object.get_attribute(rt, None, rt.str(name), want).unwrap()
}

fn set(rt: &Runtime, object: Pmc, name: &str, value: impl Into<Value>) {
    object.set_attribute(rt, None, rt.str(name), value.into()).unwrap();
}

fn message(rt: &Runtime, thrown: Throw) -> String {
    let exception = thrown.exception().unwrap();
    exception.get_string(rt).unwrap().to_string()
}

fn thaw_error(rt: &Runtime, image: &[u8]) -> String {
    message(rt, rt.thaw(image).unwrap_err())
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2009);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
