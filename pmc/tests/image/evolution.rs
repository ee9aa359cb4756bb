//! Thawing into a class that has changed since the freeze.

use crate::{define, get, message, named, runtime, set};
use pmc::prelude::*;

/// Freezes a Goat whose `age` has the type `was`, and thaws it where Goat has `attributes`.
fn carry(
    was: &str,
    value: fn(&Runtime) -> Value,
    attributes: &[(&str, &str)],
) -> Result<String, String> {
    let (old, new) = (runtime(), runtime());
    let goat = define(&old, "Goat", &[], &[("age", was)]).allocate(&old);
    set(&old, goat, "age", value(&old));
    define(&new, "Goat", &[], attributes);
    let copy = new.thaw(&old.freeze(goat).unwrap()).map_err(|throw| message(&new, throw))?;
    let show =
        |&(name, _): &(&str, &str)| match get(&new, copy, name, Kind::Pmc).to_pmc(&new).unwrap() {
            Pmc::NULL => "null".into(),
            value => format!("{} {}", value.class_name(), value.get_string(&new).unwrap()),
        };
    Ok(Vec::from_iter(attributes.iter().map(show)).join(", "))
}

#[test]
fn a_new_attribute_gets_its_default_in_any_order() {
    let attributes = [("horns", "Integer"), ("age", "Integer"), ("bell", "")];
    assert_eq!(carry("Integer", |_| 4.into(), &attributes).unwrap(), "Integer 0, Integer 4, null");
}

#[test]
fn a_value_changes_type_if_nothing_is_lost() {
    assert_eq!(carry("", |_| 4.into(), &[("age", "Integer")]).unwrap(), "Integer 4");
    assert_eq!(carry("Integer", |_| 4.into(), &[("age", "")]).unwrap(), "Integer 4");
    assert_eq!(carry("Integer", |_| 4.into(), &[("age", "Float")]).unwrap(), "Float 4");
    assert_eq!(carry("Float", |_| 4.0.into(), &[("age", "Integer")]).unwrap(), "Integer 4");
    assert_eq!(carry("", |rt| rt.str("kid").into(), &[("age", "String")]).unwrap(), "String kid");
}

#[test]
fn a_value_that_does_not_fit_is_an_error() {
    assert_eq!(
        carry("Float", |_| 4.5.into(), &[("age", "Integer")]).unwrap_err(),
        "Cannot thaw: attribute 'age' of class 'Goat': the stored Float does not fit its new type, Integer; \
        use the thaw option convert('Goat', 'age', CONVERTER) or drop_attribute('Goat', 'age')"
    );
    assert!(carry("Integer", |_| i64::MAX.into(), &[("age", "Float")]).is_err());
    assert!(carry("String", |rt| rt.str("4").into(), &[("age", "Integer")]).is_err());
    assert!(carry("", |rt| rt.new_hash().into(), &[("age", "String")]).is_err());
}

#[test]
fn a_value_with_no_place_is_an_error_unless_it_is_null() {
    assert_eq!(
        carry("Integer", |_| 0.into(), &[("years", "Integer")]).unwrap_err(),
        "Cannot thaw: attribute 'age' of class 'Goat': the class no longer has a place for its value; \
        use the thaw option rename_attribute('Goat', 'age', NEW) or drop_attribute('Goat', 'age')"
    );
    assert_eq!(carry("", |_| Value::NULL, &[("years", "")]).unwrap(), "null");
}

#[test]
fn an_attribute_may_move_between_a_class_and_its_parent() {
    let (old, new) = (runtime(), runtime());
    let animal = define(&old, "Animal", &[], &[("age", "Integer")]);
    let goat = define(&old, "Goat", &[animal], &[]).allocate(&old);
    set(&old, goat, "age", 4);
    define(&new, "Goat", &[], &[("age", "Integer")]);
    let copy = new.thaw(&old.freeze(goat).unwrap()).unwrap();
    assert_eq!(get(&new, copy, "age", Kind::Int), 4.into());
    assert!(named(&new, "Animal").is_none());
}

#[test]
fn a_class_that_lost_its_native_base_is_an_error() {
    let (old, new) = (runtime(), runtime());
    let count = define(&old, "Count", &[*old.core().integer], &[]).allocate(&old);
    define(&new, "Count", &[], &[]);
    let error = crate::thaw_error(&new, &old.freeze(count).unwrap());
    assert!(error.contains("attribute 'iv' of class 'Count'"), "{error}");
}

#[test]
fn a_class_is_made_once() {
    let (old, new) = (runtime(), runtime());
    let image = old.freeze(define(&old, "Goat", &[], &[]).allocate(&old)).unwrap();
    let classes = [(); 2].map(|()| new.thaw(&image).unwrap().class());
    assert!(classes == [named(&new, "Goat"); 2]);
}
