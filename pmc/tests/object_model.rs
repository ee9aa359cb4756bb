//! Random hierarchies against a simple model, and the collector's promises.

extern crate corella_pmc as pmc;

use pmc::AttributeType;
use pmc::prelude::*;
use pmc::types::{Float, Integer, StringPmc};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::rc::Rc;

#[derive(Default)]
struct Token(Rc<()>);

// SAFETY: it holds no handle.
unsafe impl Data for Token {
    fn trace(&self, _: &mut Tracer) {}

    fn duplicate(&self, _: &Runtime) -> Token {
        Token(self.0.clone())
    }
}

/// Shows whether it is alive: it holds a count on an `Rc` that the test keeps.
#[pmc_type]
struct Witness {
    token: Boxed<Token>,
    next: Field<Pmc>,
}

#[pmc_impl]
impl Witness {}

fn runtime() -> std::pin::Pin<Box<Runtime>> {
    // SAFETY: the tests collect only through `collect`, below.
    let rt = unsafe { Runtime::new() };
    rt.define::<Witness>();
    rt.heap.set_torture(true);
    rt
}

fn witness(rt: &Runtime, count: &Rc<()>) -> Ref<Witness> {
    let witness = rt.create::<Witness>();
    *witness.token.borrow_mut() = Token(count.clone());
    witness
}

fn alive(count: &Rc<()>) -> usize {
    Rc::strong_count(count) - 1
}

/// Outside `Heap::enter` the stack is not scanned, so exactly what `roots` reach survives.
fn collect(rt: &Runtime, roots: &[Pmc], major: bool) {
    let _kept = Rooted::<Pmc>::from_slice(roots);
    // SAFETY: the tests go on to use only what the roots reach.
    unsafe { rt.collect(major) };
}

#[test]
fn a_cycle_lives_only_while_it_is_reachable() {
    let (rt, count) = (runtime(), Rc::default());
    let (first, second) = (witness(&rt, &count), witness(&rt, &count));
    first.next.set(second.pmc());
    second.next.set(first.pmc());
    collect(&rt, &[first.pmc()], true);
    assert_eq!(alive(&count), 2);
    collect(&rt, &[], true);
    assert_eq!(alive(&count), 0);
}

#[test]
fn an_old_object_keeps_a_young_one_through_a_minor_collection() {
    let (rt, count) = (runtime(), Rc::default());
    let old = witness(&rt, &count);
    collect(&rt, &[old.pmc()], true);
    old.next.set(witness(&rt, &count).pmc());
    witness(&rt, &count);
    collect(&rt, &[old.pmc()], false);
    assert_eq!(alive(&count), 2);
}

#[test]
fn a_long_chain_is_marked_and_cloned_without_recursion() {
    let (rt, count) = (runtime(), Rc::default());
    let head = (0..50_000).fold(Pmc::NULL, |next, _| {
        let link = witness(&rt, &count);
        link.next.set(next);
        link.pmc()
    });
    let copy = head.clone_object(&rt).unwrap();
    collect(&rt, &[head, copy], true);
    assert_eq!(alive(&count), 100_000);
}

#[test]
fn properties_live_and_die_with_their_owner() {
    let (rt, count) = (runtime(), Rc::default());
    let (owner, properties) = (rt.new_integer(1), rt.new_hash());
    properties.insert(&rt, rt.str("key"), witness(&rt, &count).pmc());
    owner.set_properties(&rt, properties.pmc());
    collect(&rt, &[owner], true);
    assert_eq!(alive(&count), 1);
    collect(&rt, &[], true);
    assert_eq!(alive(&count), 0);
}

#[test]
fn an_object_that_outgrew_its_cell_keeps_and_then_drops_its_slots() {
    let (rt, count) = (runtime(), Rc::default());
    let object = rt.new_integer(1);
    collect(&rt, &[object], true);
    object.become_copy_of(&rt, witness(&rt, &count).pmc()).unwrap();
    collect(&rt, &[object], false);
    assert_eq!(alive(&count), 1);
    object.become_blank(&rt, *rt.core().float).unwrap();
    collect(&rt, &[object], true);
    assert_eq!(alive(&count), 0);
}

#[test]
fn a_class_keeps_its_methods_and_static_fields() {
    let (rt, count) = (runtime(), Rc::default());
    let (class, name) = (rt.new_class(), rt.intern("held"));
    let _kept = Rooted::<Pmc>::from_slice(&[class.pmc()]);
    collect(&rt, &[], true);
    class.set_method(&rt, name, witness(&rt, &count).pmc());
    class.add_static(&rt, name, Str::NULL).unwrap();
    class.pmc().set_attribute(&rt, None, name, witness(&rt, &count).into()).unwrap();
    class.add_static(&rt, rt.intern("another"), Str::NULL).unwrap();
    collect(&rt, &[], false);
    collect(&rt, &[], true);
    assert_eq!(alive(&count), 2);
}

/// One class of a hierarchy: its parents among the classes before it, and its attributes' kinds.
type Recipe = (Vec<prop::sample::Index>, Vec<Kind>);

/// What the model knows of a class. Attributes are named after the class and their position.
struct Model {
    class: Class,
    ancestors: Vec<usize>,
    attributes: Vec<(Str, Kind)>,
}

fn build(rt: &Runtime, recipes: &[Recipe]) -> Vec<Model> {
    let natives = [
        (*rt.class_of::<Integer>(), "iv", Kind::Int),
        (*rt.class_of::<Float>(), "fv", Kind::Num),
        (*rt.class_of::<StringPmc>(), "str_val", Kind::Str),
    ];
    let mut models: Vec<Model> = Vec::new();
    for (class, name, kind) in natives {
        let attributes = vec![(rt.intern(name), kind)];
        models.push(Model { class, ancestors: vec![models.len()], attributes });
    }
    for (parents, kinds) in recipes {
        let class = rt.new_class();
        let mut ancestors = vec![models.len()];
        for parent in parents.iter().map(|index| index.get(&models)) {
            // A parent that C3 has no order for must leave the class as it was.
            if class.add_parent(rt, parent.class).is_ok() {
                ancestors.extend(&parent.ancestors);
            }
        }
        ancestors.sort_unstable();
        ancestors.dedup();
        let declare = |(position, &kind): (usize, &Kind)| {
            let name = rt.intern(&format!("{}.{position}", models.len()));
            class.add_attribute(rt, name, rt.intern(AttributeType::from(kind).name())).unwrap();
            (name, kind)
        };
        let attributes = kinds.iter().enumerate().map(declare).collect();
        models.push(Model { class, ancestors, attributes });
    }
    models
}

fn check_tables(class: Class, expected: &[(Str, Kind)]) {
    let layout = class.layout();
    assert_eq!(layout.tables.indexes, (0..expected.len()).collect::<Vec<_>>());
    let mut references = Vec::new();
    for &(name, kind) in expected {
        let index = layout.find(None, name).unwrap().index;
        assert_eq!(layout.tables.index_to_type[index], Some(kind.into()));
        references.extend(matches!(kind, Kind::Str | Kind::Pmc).then_some(index));
    }
    references.sort_unstable();
    assert_eq!(layout.tables.mark_walk, references);
}

fn check_instance(rt: &Runtime, class: Class, expected: &[(Str, Kind)]) {
    let count = Rc::default();
    let object = class.instantiate(rt, None).unwrap();
    let value_at = |position: usize, kind| match kind {
        Kind::Int => Value::Int(position as i64 + 1),
        Kind::Num => Value::Num(position as f64 + 0.5),
        Kind::Str => rt.str(&format!("text {position}")).into(),
        Kind::Pmc => witness(rt, &count).into(),
    };
    collect(rt, &[object], false);
    for (position, &(name, kind)) in expected.iter().enumerate() {
        object.set_attribute(rt, None, name, value_at(position, kind)).unwrap();
    }
    let copy = object.clone_object(rt).unwrap();
    assert!(copy.class() == Some(class));

    let held = expected.iter().filter(|attribute| attribute.1 == Kind::Pmc).count();
    collect(rt, &[object, copy], false);
    collect(rt, &[object, copy], true);
    assert_eq!(alive(&count), 2 * held);
    for (position, &(name, kind)) in expected.iter().enumerate() {
        let [original, cloned] =
            [object, copy].map(|of| of.get_attribute(rt, None, name, kind).unwrap());
        if kind == Kind::Pmc {
            assert_ne!(original, cloned);
        } else {
            assert_eq!([original, cloned], [value_at(position, kind); 2]);
        }
    }
    collect(rt, &[copy], true);
    assert_eq!(alive(&count), held);
}

fn recipes() -> impl Strategy<Value = Vec<Recipe>> {
    use prop::collection::vec;
    vec(
        (vec(any::<prop::sample::Index>(), 0..4), vec(prop::sample::select(&Kind::ALL), 0..5)),
        1..8,
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(2009),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tables_marking_and_clone_agree_with_the_model(recipes in recipes()) {
        let rt = runtime();
        let models = build(&rt, &recipes);
        let _kept: Rooted<Pmc> = models.iter().map(|model| model.class.pmc()).collect();
        for model in &models {
            for (position, other) in models.iter().enumerate() {
                assert_eq!(model.class.is_a(other.class), model.ancestors.contains(&position));
            }
            let inherited = model.ancestors.iter().flat_map(|&ancestor| &models[ancestor].attributes);
            let expected: Vec<_> = inherited.copied().collect();
            check_tables(model.class, &expected);
            check_instance(&rt, model.class, &expected);
        }
    }
}

/// Keys of every sort that a dictionary tells apart: ints, short and long strings, and near misses.
fn sample_key(number: usize) -> String {
    match number % 8 {
        0 => format!("{}", number as i64 - 100),
        1 => format!("0{number}"),
        2 => format!("k{number}"),
        3 => format!("a longer key {number}"),
        4 => format!("{number}\u{263a}"),
        5 => format!("{}", i64::MAX - number as i64),
        6 => "\0".repeat(number / 8),
        _ => format!("{}", number * 1_000_003),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 30, rng_seed: RngSeed::Fixed(1), ..Default::default()
    })]

    /// The model is a list of serial numbers and keys.
    #[test]
    fn a_dictionary_agrees_with_a_list(
        spread in 1..300_usize,
        steps in prop::collection::vec((0..8, 0..300_usize), 0..700),
    ) {
        // SAFETY: no handle outlives it, and nothing is collected.
        let rt = &*unsafe { Runtime::new() };
        let (hash, mut model) = (rt.new_hash(), Vec::<(usize, String)>::new());
        for (action, number) in steps {
            let (table, text) = (&hash.table, sample_key(number % spread));
            let int = text.parse::<i64>().ok().filter(|int| int.to_string() == text && action % 2 == 0);
            let name = int.and_then(pmc::string::Name::of_int).unwrap_or(rt.str(&text).into());
            let known = model.iter().position(|entry| entry.1 == text);
            assert_eq!(table.get(name).is_some(), known.is_some());
            if action < 4 {
                model.extend(known.is_none().then_some((table.serials().end, text)));
                table.insert(rt, name, Pmc::NULL).unwrap();
            } else if action == 7 {
                let expected = model.get(number % 9).map(|entry| entry.1.clone());
                assert_eq!(table.nth_key(number % 9).map(|key| key.to_string()), expected);
            } else {
                assert_eq!(table.remove(name), known.is_some());
                model.retain(|entry| entry.1 != text);
            }
            let serials = table.serials().end * number / 300..table.serials().end;
            let within = || model.iter().filter(|entry| serials.contains(&entry.0)).cloned();
            let plain = |(serial, key, _): (usize, Str, Pmc)| (serial, key.to_string());
            assert_eq!(table.first_in(serials.clone()).map(plain), within().next());
            assert_eq!(table.last_in(serials.clone()).map(plain), within().next_back());
            assert_eq!(table.rank(serials.start) + within().count(), table.len());
        }
    }
}
