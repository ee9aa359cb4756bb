//! Every vtable entry of the data types keeps the promises of "Restartable entries".

extern crate corella_pmc as pmc;

use pmc::prelude::*;
use pmc::types::Key;
use pmc::{Cause, Entry, Override};

fn runtime() -> std::pin::Pin<Box<Runtime>> {
    // SAFETY: no handle outlives it, and nothing is collected.
    unsafe { Runtime::new() }
}

fn class(rt: &Runtime, name: &str) -> Class {
    rt.require_class(rt.intern(name).into()).unwrap()
}

/// An object that cannot be converted, compared or cloned without a call.
fn needs_a_call(rt: &Runtime) -> Pmc {
    let class = rt.new_class();
    class.settle_in(rt, rt.hll_namespace(0).make_child(rt, rt.intern("Awkward"))).unwrap();
    let answer = rt.new_native_method(rt.intern("answer"), |_, _| Ok([Value::Int(1)].into()));
    for name in "get_integer get_number get_string get_bool elements is_equal clone".split(' ') {
        class.set_override(rt, Override::named(name).unwrap(), answer);
    }
    class.allocate(rt)
}

/// One of each type, holding `element` where it can hold anything, and an iterator over each.
fn subjects(rt: &Runtime, element: Pmc) -> Vec<Pmc> {
    let new = |name| class(rt, name).instantiate(rt, None).unwrap();
    let mut all = vec![new("Undef"), new("Exception"), Key::from_parts(rt, &[element.into()])];
    for name in "Integer Float String Boolean BigInt BigNum Complex".split(' ') {
        all.push(new(name));
        all[all.len() - 1].set_integer_native(rt, i64::MAX).unwrap();
    }
    let too_large = Value::Str(rt.str("99999999999999999999"));
    let contents = [
        ("ResizablePMCArray", element.into()),
        ("ResizableStringArray", too_large),
        ("ResizableIntegerArray", Value::Int(7)),
        ("ResizableBooleanArray", Value::Int(1)),
        ("ByteBuffer", Value::Int(7)),
        ("StringBuilder", too_large),
        ("OrderedHash", element.into()),
        ("Capture", element.into()),
    ];
    for (name, value) in contents {
        all.push(new(name));
        (0..2).for_each(|_| all[all.len() - 1].push(rt, value).unwrap());
    }
    all.push(new("Hash"));
    for hash in &all[all.len() - 3..] {
        hash.set_keyed(rt, too_large, element.into()).unwrap();
    }
    let iterators: Vec<Pmc> = all.iter().filter_map(|one| one.get_iter(rt).ok()).collect();
    [all, iterators].concat()
}

fn may_change_class(name: Override) -> bool {
    let name = name.name();
    let is_setter =
        name.ends_with("_native") || ["set_bool", "set_pmc", "assign_pmc"].contains(&name);
    is_setter || name.starts_with("i_") || name.ends_with("crement")
}

#[test]
fn an_attempt_that_fails_has_changed_nothing() {
    let rt = &*runtime();
    let awkward = needs_a_call(rt);
    let (zero, object) = (Value::Int(0), Value::Pmc(awkward));
    let arguments = [[zero, zero, zero], [zero, object, zero], [object, zero, zero]];
    let initializers = [Entry::init, Entry::init_int, Entry::init_pmc];
    let mut restarts = 0;
    for subject in subjects(rt, awkward) {
        let (image, class) = (rt.freeze(subject).unwrap(), subject.class().unwrap());
        let mut copy = rt.thaw(&image).unwrap();
        for name in Override::all().filter(|name| !initializers.contains(&name.entry())) {
            for [first, second, third] in arguments {
                let args = [copy.into(), first, second, third];
                let result = rt.attempt(|| class.vtable.call(rt, name, Args::positional(&args)));
                let what = || format!("{} of {}", name.name(), class.full_name());
                assert!(copy.class() == Some(class) || may_change_class(name), "{}", what());
                if rt.freeze(copy).unwrap() != image {
                    assert!(result.is_ok(), "{} failed after a change", what());
                    copy = rt.thaw(&image).unwrap();
                }
                restarts += usize::from(result.is_err_and(|it| it.cause() == Cause::Restart));
            }
        }
    }
    assert!(restarts > 100);
}

#[test]
fn taking_plain_elements_needs_no_restart() {
    let rt = &*runtime();
    for want in Kind::ALL {
        let boxes = rt.new_array(&[rt.new_integer(7); 3]).unwrap().pmc();
        let strings = rt.new_array(&[rt.str("7"); 3]).unwrap().pmc();
        for array in [boxes, strings] {
            let iterator = array.get_iter(rt).unwrap();
            let taken = rt
                .attempt(|| [iterator.shift(rt, want), array.shift(rt, want), array.pop(rt, want)]);
            assert_eq!(taken.map(|value| value.unwrap().to_int(rt).unwrap()), [7; 3]);
            assert_eq!(array.elements(rt).unwrap(), 1);
        }
    }
}

#[test]
fn no_class_is_made_within_an_attempt() {
    let rt = &*runtime();
    let count = rt.classes().len();
    let result = rt.attempt(|| rt.core().class.instantiate(rt, None));
    assert_eq!((result.unwrap_err().cause(), rt.classes().len()), (Cause::Restart, count));
}
