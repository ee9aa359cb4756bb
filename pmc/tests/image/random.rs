//! Random graphs come back as they were.

use crate::graphs::{Maker, choices, listing};
use crate::runtime;
use crate::seeded;
use pmc::image::Outline;
use pmc::prelude::*;
use pmc::{Entry, Override};
use proptest::prelude::*;

fn collect(rt: &Runtime) {
    // SAFETY: the tests hold their graphs in `Rooted` vectors.
    unsafe { rt.collect(false) };
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn in_the_same_runtime(choices in choices()) {
        let rt = runtime();
        let graph = Maker::new(&rt, &choices).graph();
        let image = rt.freeze(graph).unwrap();
        let copy = rt.thaw(&image).unwrap();
        prop_assert_eq!(listing(&rt, copy), listing(&rt, graph));
        prop_assert_eq!(&rt.freeze(graph).unwrap(), &image);
        let outline = Outline::read(&image).unwrap();
        prop_assert_eq!(outline.objects.len(), listing(&rt, graph).iter().filter(|it| *it != "Null").count());
    }

    #[test]
    fn in_a_runtime_that_lacks_the_classes(choices in choices()) {
        let (rt, other) = (runtime(), runtime());
        let mut maker = Maker::new(&rt, &choices);
        let graph = maker.graph();
        for class in maker.classes.iter().filter(|class| class.native().is_none()) {
            other.namespace_for_class(other.str(&class.full_name().to_string()).into()).unwrap();
        }
        let image = rt.freeze(graph).unwrap();
        let copy = other.thaw(&image).unwrap();
        prop_assert_eq!(listing(&other, copy), listing(&rt, graph));
        prop_assert_eq!(other.freeze(copy).unwrap().len(), image.len());
    }

    #[test]
    fn with_overrides_that_collect_in_torture_mode(choices in choices()) {
        let rt = runtime();
        rt.heap.set_torture(true);
        let mut maker = Maker::new(&rt, &choices);
        let visit = rt.new_native_method(rt.intern("visit"), |rt, args| {
            let info = args.positional[1].to_pmc(rt)?;
            collect(rt);
            match info.get_integer(rt)? {
                4 => info.push(rt, rt.new_string(rt.str("made just now")).into())?,
                _ => assert_eq!(info.shift(rt, Kind::Str)?.to_str(rt)?, "made just now"),
            }
            Ok(Values::new())
        });
        for class in maker.classes.iter().filter(|class| class.native().is_none()) {
            class.set_override(&rt, Override::of(Entry::visit), visit);
        }
        let graph = maker.graph();
        let mut kept = Rooted::<Pmc>::from([graph]);
        collect(&rt);
        let copy = rt.thaw(&rt.freeze(graph).unwrap()).unwrap();
        kept.push(copy);
        collect(&rt);
        prop_assert_eq!(listing(&rt, copy), listing(&rt, graph));
    }
}

#[test]
fn an_image_does_not_show_which_strings_share_a_cell() {
    let rt = runtime();
    let (one, another) = (rt.str("barley"), rt.str("barley"));
    let image = |items: &[Str]| rt.freeze(rt.new_array(items).unwrap().pmc()).unwrap();
    assert_eq!(image(&[one, one]), image(&[one, another]));
}

#[test]
fn integer_lists_change_width_between_runs() {
    let rt = runtime();
    let edges = [-128, 128, -32769, i32::MIN.into(), 1 << 31, i64::MIN];
    let values =
        Vec::from_iter((0..6000).map(|at| if at % 1024 == 7 { edges[at / 1024] } else { 1 }));
    let array = rt.new_array::<i64>(&values).unwrap().pmc();
    assert_eq!(listing(&rt, rt.thaw(&rt.freeze(array).unwrap()).unwrap()), listing(&rt, array));
}

#[test]
fn an_image_can_have_more_class_entries_than_a_tag_holds() {
    let rt = runtime();
    let classes = (0..400).map(|number| crate::define(&rt, &format!("C{number}"), &[], &[]));
    let array =
        rt.new_array(&Vec::from_iter(classes.map(|class| class.allocate(&rt)))).unwrap().pmc();
    let other = runtime();
    assert_eq!(
        listing(&other, other.thaw(&rt.freeze(array).unwrap()).unwrap()),
        listing(&rt, array)
    );
}

#[test]
fn a_long_array_of_numbers_keeps_its_sharing() {
    let rt = runtime();
    let mut items = Vec::new();
    for at in 0..5000 {
        items.push(match (at % 97, at % 3) {
            (96, _) => items[at - 50],
            (40, 0) => Pmc::NULL,
            (_, 1) => rt.new_integer(-1 << (at % 64)),
            _ => rt.new_float(at as f64),
        });
    }
    let array = rt.new_array(&items).unwrap().pmc();
    assert_eq!(listing(&rt, rt.thaw(&rt.freeze(array).unwrap()).unwrap()), listing(&rt, array));
}
