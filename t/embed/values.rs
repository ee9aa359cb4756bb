use crate::{engine_with, message};
use corella::{Engine, Error, Kind, Result, Serde, Value, Values};
use std::collections::BTreeMap;

const SUBS: &str = "
.sub echo
    .param pmc all :slurpy
    .return (all :flat)
.end
.sub greet
    .param string name
    .param string word :named('with')
    word .= name
    .return (word)
.end
.namespace ['Shapes'; 'Point']
.sub '' :load
    $P0 = newclass ['Shapes'; 'Point']
    addattribute $P0, 'x'
.end
.sub moved :method
    .param int by
    $P0 = getattribute self, 'x'
    $P0 += by
    .return ($P0)
.end
.HLL 'other'
.sub answer
    .return (42)
.end
";

#[test]
fn rust_values_go_in_and_come_out() -> Result<()> {
    let engine = engine_with(SUBS);
    let echo = engine.global("echo")?;
    let sent = (-7, 2.5, "caf\u{e9} \u{1f980}", vec![0, 255], true, None::<i64>);
    let back: (i32, f64, String, Vec<u8>, bool, Option<i64>, Option<f64>) =
        engine.call(&echo, sent.clone())?;
    assert_eq!(back, (sent.0, sent.1, sent.2.into(), sent.3, true, None, None));
    assert_eq!(engine.call::<Values>(&echo, (1, 2, 3, 4, 5))?.len(), 5);
    assert_eq!(engine.call::<String>(&echo, (12, "dropped"))?, "12");
    assert_eq!(message(engine.call::<u32>(&echo, -1)), "-1 does not fit in u32");
    assert!(message(engine.call::<(i64, i64)>(&echo, 1)).starts_with("too few"));
    let named = [("with", engine.value("hello ")?)];
    assert_eq!(engine.call_named::<String>(&engine.global("greet")?, "you", &named)?, "hello you");
    Ok(())
}

#[test]
fn objects_and_globals_are_reached_by_path() -> Result<()> {
    let engine = engine_with(SUBS);
    let point = engine.new_object("Shapes;Point")?;
    engine.set_attribute(&point, "x", 3)?;
    assert_eq!(engine.call_method::<i64>(&point, "moved", 4)?, 7);
    assert_eq!(engine.attribute::<i64>(&point, "x")?, 7);
    assert_eq!((engine.class_name(&point)?.as_str(), point.kind()), ("Shapes;Point", Kind::Pmc));
    engine.set_global("New;origin", &point)?;
    assert!(engine.global("New;origin")?.is_same(&point));
    assert_eq!(engine.call::<i64>(&engine.global("other;answer")?, ())?, 42);
    assert_eq!(message(engine.global("No;such")), "No global 'No;such'");
    assert!(message(engine.new_object("Nothing")).contains("Nothing"));
    assert!(message(engine.call::<()>(&Value::NULL, ())).starts_with("Null PMC access"));
    Ok(())
}

#[test]
fn serde_values_become_aggregates() -> Result<()> {
    let engine = engine_with("");
    let hash = engine.value(Serde(BTreeMap::from([("a", vec![1, 2])])))?;
    engine.set(&hash, "b", Serde([3]))?;
    assert_eq!(engine.elements(&hash)?, 2);
    let Serde(back): Serde<BTreeMap<String, Vec<u8>>> = engine.read(&hash)?;
    assert_eq!(back, BTreeMap::from([("a".into(), vec![1, 2]), ("b".into(), vec![3])]));
    assert!(message(engine.read::<Serde<u8>>(&hash)).starts_with("Cannot convert to Rust"));
    Ok(())
}

#[test]
fn dropping_the_engine_destroys_what_is_left() -> Result<()> {
    let (engine, count) = (Engine::new(), std::rc::Rc::new(std::cell::Cell::new(0)));
    let seen = count.clone();
    engine.define_function("note", move |_, (): ()| Ok(seen.replace(seen.get() + 1)))?;
    engine.run_source(
        ".sub main\n $P0 = newclass 'A'\n $P0 = new 'A'\n set_global 'kept', $P0\n.end
         .namespace ['A']\n.sub destroy :vtable\n $P0 = get_hll_global 'note'\n $P0()\n.end",
    )?;
    engine.collect_garbage()?;
    drop(engine.clone());
    assert_eq!(count.get(), 0_i64);
    drop(engine);
    assert_eq!(count.get(), 1);
    Ok(())
}

#[test]
fn a_handle_keeps_its_object_and_no_longer() -> Result<()> {
    let engine = Engine::new();
    engine.set_heap_limit(Some(8 << 20));
    let kept = (0..100).map(|n| engine.value(Serde([n]))).collect::<Result<Vec<_>>>()?;
    let large = "x".repeat(1 << 20);
    for _ in 0..50 {
        engine.value(&large)?;
    }
    engine.collect_garbage()?;
    for (value, n) in kept.iter().zip(0..) {
        assert_eq!(engine.get::<i64>(value, 0)?, n);
    }
    Ok(())
}

#[test]
fn a_value_of_another_engine_is_refused_even_after_that_has_gone() -> Result<()> {
    let (first, second) = (Engine::new(), engine_with(SUBS));
    let (text, echo) = (first.value("text")?, second.global("echo")?);
    assert_eq!(second.call::<()>(&echo, &text), Err(Error::Foreign));
    drop(first);
    assert_eq!(second.read::<String>(&text), Err(Error::Foreign));
    assert_eq!(Engine::new().freeze(&text), Err(Error::Foreign));
    Ok(())
}

#[test]
fn engines_run_on_several_threads_at_once() -> Result<()> {
    let work = |seed: i64| {
        let engine = engine_with(SUBS);
        let point = engine.new_object("Shapes;Point")?;
        engine.set_attribute(&point, "x", seed)?;
        (0..200).try_for_each(|_| engine.call_method::<()>(&point, "moved", 1))?;
        engine.freeze(&point)
    };
    let workers: Vec<_> = (0..4).map(|seed| std::thread::spawn(move || work(seed))).collect();
    let engine = Engine::new();
    for (worker, seed) in workers.into_iter().zip(0..) {
        let point = engine.thaw(&worker.join().unwrap()?)?;
        assert_eq!(engine.attribute::<i64>(&point, "x")?, seed + 200);
    }
    Ok(())
}

#[test]
fn images_pass_through_streams_with_options() -> Result<()> {
    let (old, new) = (engine_with(SUBS), Engine::new());
    let (point, mut stream) = (old.new_object("Shapes;Point")?, Vec::new());
    old.set_attribute(&point, "x", 21)?;
    (0..2).try_for_each(|_| old.freeze_to(&point, &mut stream))?;

    let mut options = corella::ThawOptions::new();
    options.allow_only_data();
    assert!(message(new.thaw_from(&stream[..], &options)).contains("allow_class('Shapes;Point')"));
    let double = new.function("double", |_, x: i64| Ok(2 * x))?;
    options.rename_class("Shapes;Point", "Dot").allow_class("Dot").convert("Dot", "x", double);
    let mut rest = &stream[..];
    for _ in 0..2 {
        let dot = new.thaw_from(&mut rest, &options)?.unwrap();
        assert_eq!((new.class_name(&dot)?, new.attribute::<i64>(&dot, "x")?), ("Dot".into(), 42));
    }
    assert!(new.thaw_from(rest, &options)?.is_none());
    assert_eq!(old.thaw_with(&stream, &options).unwrap_err(), Error::Foreign);
    Ok(())
}

#[test]
fn a_stream_cannot_collect_the_graph_that_it_is_given() -> Result<()> {
    struct Meddler<'a>(&'a Engine);
    impl std::io::Write for Meddler<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            assert_eq!(self.0.collect_garbage(), Err(Error::Poisoned));
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let engine = Engine::new();
    engine.freeze_to(&engine.value("hay")?, Meddler(&engine))?;
    engine.collect_garbage()
}
