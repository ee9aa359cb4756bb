//! Any bytes are refused or safe, at a cost that their size bounds.

use crate::samples::*;
use crate::writer::*;
use crate::*;
use corella::pir::{self, LoadError};
use pmc::image::Outline;

/// The file, each time with a few words changed to values that are likely to mean something.
fn damaged(file: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(file.len() as u64);
    (0..count).map(move |_| {
        let mut file = file.to_vec();
        let words = file.as_chunks_mut::<8>().0;
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(4..words.len()), random.usize(4..words.len()));
            let old = i64::from_le_bytes(words[at]);
            let choices = [
                old.wrapping_add(random.i64(-4..5)),
                random.i64(-2..100),
                i64::from_le_bytes(words[other]),
                [i64::MAX, i64::MIN, 1 << 32, 1 << 20][random.usize(..4)],
            ];
            words[at] = choices[random.usize(..4)].to_le_bytes();
        }
        file
    })
}

#[test]
fn damaged_bytecode_is_refused_or_valid() {
    for mut sample in [calls(), constants()] {
        let (file, mut loaded) = (sample.to_bytes(MACHINES[0]), 0);
        for program in damaged(&file, 600).filter_map(|file| Program::from_bytes(&file).ok()) {
            assert_eq!(program.verify(), Ok(()));
            assert!(!pir::disassemble(&program).is_empty());
            loaded += 1;
        }
        assert!((30..570).contains(&loaded), "{loaded} loaded");
        for length in (4..file.len()).step_by(37) {
            assert_eq!(Program::from_bytes(&file[..length]), Err(LoadError::Damaged));
        }
    }
}

#[test]
fn damaged_images_are_refused_or_whole() {
    for (graph, root) in [core_types(), objects()] {
        let (image, mut thawed) = (graph.image(MACHINES[0], &root), 0);
        let engine = Engine::new();
        engine.load_source(".namespace ['Farm']\n.sub feed\n.end").unwrap();
        engine.thaw(&image).unwrap();
        for image in damaged(&image, 1500) {
            let outline = Outline::read(&image);
            if let Ok(copy) = engine.thaw(&image) {
                assert!(outline.is_ok(), "`corella image` shows whatever thaws");
                engine.thaw(&engine.freeze(&copy).unwrap()).unwrap();
                thawed += 1;
            }
        }
        engine.collect_garbage().unwrap();
        assert!((30..1400).contains(&thawed), "{thawed} thawed");
    }
}

#[test]
fn sharing_cannot_make_the_work_quadratic() {
    let mut file = Packfile::default();
    let key = file.graph.key(&vec![(1, Item::Word(0)); 3000]);
    file.constant("key", key);
    file.sub(sub("main"), &"set_p_pc 0 @key;".repeat(600));
    assert_eq!(Program::from_bytes(&file.to_bytes(MACHINES[2])), Err(LoadError::Damaged));

    let mut graph = Graph::default();
    let names = Vec::from_iter((0..3000).map(|number| number.to_string()));
    let class = graph.class("parrot;Wide", &Vec::from_iter(names.iter().map(String::as_str)), &[]);
    let attributes = graph.array(&vec![Item::Null; 3000]);
    let all = Vec::from_iter((0..3000).map(|_| graph.add(63, [class.clone(), attributes.clone()])));
    let root = graph.array(&all);
    let error = Engine::new().thaw(&graph.image(MACHINES[2], &root)).unwrap_err().to_string();
    assert!(error.contains("claims more than it has room for"), "{error}");
}

#[test]
fn a_class_cannot_be_its_own_ancestor() {
    let mut graph = Graph::default();
    let class = graph.class("parrot;Loop", &[], &[]);
    let parents = graph.array(std::slice::from_ref(&class));
    graph.set(&class, 4, parents);
    let error = Engine::new().thaw(&graph.image(MACHINES[0], &class)).unwrap_err().to_string();
    assert!(error.contains("its own ancestor"), "{error}");
}
