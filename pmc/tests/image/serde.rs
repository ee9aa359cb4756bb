//! Rust values to graphs and back, and JSON.

use crate::{define, runtime, set};
use pmc::prelude::*;
use pmc::serde::{from_json, from_pmc, to_json, to_pmc};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize, PartialEq, Debug)]
enum Feed {
    Grass,
    Oats(u8),
    Mix(f32, char),
    Pellets { brand: String },
}

#[derive(Serialize, Deserialize, PartialEq, Debug)]
struct Tag(u64);

#[derive(Serialize, Deserialize, PartialEq, Debug)]
struct Goat {
    name: String,
    tag: Tag,
    hairs: (i128, u128),
    horned: bool,
    kid: Option<Box<Goat>>,
    meals: BTreeMap<i32, Feed>,
    nothing: (),
}

fn goat(kid: Option<Goat>) -> Goat {
    let meals =
        [Feed::Grass, Feed::Oats(3), Feed::Mix(0.5, 'é'), Feed::Pellets { brand: "山".into() }];
    Goat {
        name: "Clover".into(),
        tag: Tag(u64::MAX),
        hairs: (i128::MIN, u128::MAX),
        horned: true,
        kid: kid.map(Box::new),
        meals: (-1..).zip(meals).collect(),
        nothing: (),
    }
}

#[test]
fn every_kind_of_value_survives_a_graph_and_an_image() {
    let (rt, goat) = (runtime(), goat(Some(goat(None))));
    let graph = to_pmc(&rt, &goat).unwrap();
    assert_eq!(to_json(&rt, graph, false).unwrap(), serde_json::to_string(&goat).unwrap());
    let copy = rt.thaw(&rt.freeze(graph).unwrap()).unwrap();
    assert_eq!(from_pmc::<Goat>(&rt, copy).unwrap(), goat);
}

#[test]
fn an_object_reads_as_its_attributes() {
    #[derive(Deserialize, PartialEq, Debug)]
    struct Pen {
        open: bool,
        sizes: Vec<f64>,
    }
    let rt = runtime();
    let pen = define(&rt, "Pen", &[], &[("open", "Integer"), ("sizes", "")]).allocate(&rt);
    set(&rt, pen, "open", 1);
    set(&rt, pen, "sizes", rt.new_array::<i64>(&[2, 3]).unwrap());
    assert_eq!(from_pmc::<Pen>(&rt, pen).unwrap(), Pen { open: true, sizes: vec![2.0, 3.0] });
    assert!(from_pmc::<Goat>(&rt, pen).unwrap_err().to_string().contains("missing field"));
}

#[test]
fn a_cycle_is_an_error_but_sharing_is_not() {
    let rt = runtime();
    let inner = rt.new_array::<Pmc>(&[]).unwrap();
    let outer = rt.new_array(&[inner.pmc(); 2]).unwrap().pmc();
    assert_eq!(to_json(&rt, outer, false).unwrap(), "[[],[]]");
    inner.items.push(&rt, outer).unwrap();
    assert!(to_json(&rt, outer, false).unwrap_err().to_string().contains("cycle"));
    assert!(from_pmc::<serde_json::Value>(&rt, outer).unwrap_err().to_string().contains("cycle"));
}

#[test]
fn deep_nesting_is_refused() {
    let rt = runtime();
    let deep = (0..100_000).fold(Pmc::NULL, |inner, _| rt.new_array(&[inner]).unwrap().pmc());
    assert!(to_json(&rt, deep, false).unwrap_err().to_string().contains("levels deep"));
    assert!(from_json(&rt, &[b'['; 100_000]).unwrap_err().to_string().contains("levels deep"));
    assert!(from_json(&rt, &[[b'['; 200], [b']'; 200]].concat()).is_ok());
}
