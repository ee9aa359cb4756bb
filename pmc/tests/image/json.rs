//! JSON, with serde_json as the reference.

use crate::{define, runtime, seeded, set};
use pmc::serde::{from_json, from_json_str, from_pmc, to_json, to_json_str, to_pmc};
use pmc::{Chars, Encoding};
use proptest::prelude::*;
use serde_json::Value as Json;

fn text() -> impl Strategy<Value = String> {
    let common = prop::sample::select(Vec::from_iter("aaaaaaaab1 /\"\\\n\0\x7f\u{e9}".chars()));
    let character = prop_oneof![20 => common, 1 => any::<char>()];
    prop_oneof![
        prop::collection::vec(character, 0..20).prop_map(String::from_iter),
        (0..18usize).prop_map(|len| "k".repeat(len))
    ]
}

fn json() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        (any::<i64>(), 0..64).prop_map(|(int, shift)| Json::from(int >> shift)),
        any::<f64>().prop_map(Json::from),
        (any::<i64>(), 0..64, 0..9)
            .prop_map(|(int, by, tens)| Json::from((int >> by) as f64 / 10f64.powi(tens))),
        text().prop_map(Json::from),
    ];
    leaf.prop_recursive(4, 60, 8, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..8).prop_map(Json::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Json::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn both_ways_agree_with_the_reference(values in prop::collection::vec(json(), 8)) {
        let (rt, value) = (runtime(), Json::from([values.clone(), values].concat()));
        let graph = to_pmc(&rt, &value).unwrap();
        for (pretty, text) in [(false, format!("{value}")), (true, format!("{value:#}"))] {
            prop_assert_eq!(&to_json(&rt, graph, pretty).unwrap(), &text);
            let own = to_json_str(&rt, graph, pretty).unwrap();
            for copy in [from_json(&rt, text.as_bytes()), from_json_str(&rt, own)] {
                prop_assert_eq!(&from_pmc::<Json>(&rt, copy.unwrap()).unwrap(), &value);
            }
        }
    }

    #[test]
    fn the_same_damaged_texts_are_refused(
        value in json(),
        changes in prop::collection::vec(any::<(usize, usize)>(), 100),
    ) {
        const BYTES: &[u8] = b"\"\\{}[],:-+.0eu \n\x01\xc3\xff";
        let rt = runtime();
        for (at, choice) in changes {
            let mut text = value.to_string().into_bytes();
            let at = at % text.len();
            match BYTES.get(choice % (BYTES.len() + 2)) {
                Some(&byte) => text[at] = byte,
                None => text.truncate(at),
            }
            let (own, reference) = (from_json(&rt, &text), serde_json::from_slice::<Json>(&text));
            prop_assert_eq!(own.is_ok(), reference.is_ok(), "{}", text.escape_ascii());
        }
    }
}

#[test]
fn numbers_and_escapes_read_exactly() {
    let rt = runtime();
    let again = |text: &str| to_json(&rt, from_json(&rt, text.as_bytes()).unwrap(), false).unwrap();
    let integers = format!(
        "[9223372036854775807,-9223372036854775808,9223372036854775808,-{}]",
        "7".repeat(99)
    );
    assert_eq!(again(&integers), integers);
    assert_eq!(again("[-0, 1E2, 0.1000000000000000055511]"), "[-0.0,100.0,0.1]");
    assert_eq!(again(r#""\ud83d\udc10\u00e9\/""#), "\"\u{1f410}\u{e9}/\"");
    assert_eq!(
        again(r#"[{"a":1,"b":2,"a":3},{"a":1,"b":2,"a":4}]"#),
        r#"[{"a":3,"b":2},{"a":4,"b":2}]"#
    );
    for (text, error) in [
        ("[1e999]", "number out of range at line 1 column 2"),
        ("\n[\"\u{e9}\" 1]", "expected `,` or `]` at line 2 column 6"),
        (r#""\ud83d""#, "a lone surrogate in a string at line 1 column 8"),
        ("{\"a\":", "the text ends too soon: expected value at line 1 column 6"),
    ] {
        assert_eq!(from_json(&rt, text.as_bytes()).unwrap_err().to_string(), error);
    }
}

#[test]
fn what_would_be_lost_is_refused() {
    let rt = runtime();
    let refusal = |graph| to_json(&rt, graph, false).unwrap_err().to_string();
    let bytes = rt.str_from_chars(Chars::Narrow(b"caf\xc3\xa9"), Encoding::Binary);
    assert!(refusal(rt.new_string(bytes)).contains("binary string"));

    let by_identity = rt.new_hash().pmc();
    rt.call_method(by_identity, "set_key_type", &[5.into()]).unwrap();
    by_identity.set_keyed(&rt, rt.new_integer(1).into(), 1.into()).unwrap();
    assert_eq!(to_json(&rt, by_identity, false).unwrap(), r#"{"1":1}"#);
    by_identity.set_keyed(&rt, rt.new_string(rt.str("1")).into(), 2.into()).unwrap();
    assert_eq!(refusal(by_identity), r#"a hash has two keys that are both "1""#);

    let animal = define(&rt, "Animal", &[], &[("name", "")]);
    let goat = define(&rt, "Goat", &[animal], &[("name", "")]).allocate(&rt);
    set(&rt, goat, "name", 1);
    assert_eq!(to_json(&rt, goat, false).unwrap(), r#"{"name":1}"#);
    goat.set_attribute(&rt, Some(animal), rt.str("name"), 2.into()).unwrap();
    assert_eq!(refusal(goat), "a Goat has two attributes called 'name'");
}
