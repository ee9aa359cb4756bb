//! Images that are cut short, damaged or foreign, and graphs that cannot be frozen.

use crate::graphs::{Maker, choices, listing};
use crate::{define, message, named, runtime, seeded, set, thaw_error};
use pmc::image::Outline;
use pmc::prelude::*;
use proptest::prelude::*;

fn correct_checksum(image: &mut [u8]) {
    let (covered, checksum) = image.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(covered).to_le_bytes();
}

fn uint(value: usize) -> Vec<u8> {
    let rest = if value < 128 { Vec::new() } else { uint(value >> 7) };
    [vec![value as u8 & 127 | u8::from(value >= 128) << 7], rest].concat()
}

fn assemble(catalog: &[u8], count: usize, objects: &[u8]) -> Vec<u8> {
    let sizes = [catalog.len(), objects.len(), count, 0].map(uint).concat();
    let mut image = [b"\x89COR\x01", &*sizes, catalog, objects, &[0; 4]].concat();
    correct_checksum(&mut image);
    image
}

fn goat_image() -> Vec<u8> {
    let rt = runtime();
    let goat = define(&rt, "Goat", &[], &[("name", "String")]).allocate(&rt);
    set(&rt, goat, "name", rt.str("Clover"));
    rt.freeze(goat).unwrap()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn damage_under_a_right_checksum_never_panics(
        choices in choices(),
        rounds in prop::collection::vec(prop::collection::vec(any::<(usize, u8, bool)>(), 1..4), 60),
    ) {
        let (rt, other) = (runtime(), runtime());
        let image = rt.freeze(Maker::new(&rt, &choices).graph()).unwrap();
        for (changes, rt) in rounds.iter().zip([&rt, &other].into_iter().cycle()) {
            let mut image = image.clone();
            for &(at, byte, small) in changes {
                let at = at % image.len();
                image[at] = if small { image[at] ^ 1 << (byte % 8) } else { byte };
            }
            correct_checksum(&mut image);
            let outline = Outline::read(&image);
            if let Ok(graph) = rt.thaw(&image) {
                prop_assert!(outline.is_ok());
                prop_assert!(!listing(rt, graph).is_empty());
                _ = rt.freeze(graph);
            }
            // SAFETY: nothing from before is used again.
            unsafe { rt.collect(false) };
        }
    }
}

#[test]
fn every_prefix_is_refused_as_truncated() {
    let (rt, image) = (runtime(), goat_image());
    for len in 1..image.len() {
        assert!(thaw_error(&rt, &image[..len]).contains("truncated"), "{len}");
    }
    assert!(named(&rt, "Goat").is_none());
}

#[test]
fn every_changed_bit_is_refused() {
    let (rt, image) = (runtime(), goat_image());
    for bit in 0..image.len() * 8 {
        let mut image = image.clone();
        image[bit / 8] ^= 1 << (bit % 8);
        assert!(rt.thaw(&image).is_err(), "{bit}");
    }
    assert!(named(&rt, "Goat").is_none());
}

#[test]
fn a_late_fault_registers_no_class() {
    let (rt, mut image) = (runtime(), goat_image());
    let last_letter = image.len() - 5;
    image[last_letter] = 0xff;
    correct_checksum(&mut image);
    assert!(thaw_error(&rt, &image).contains("does not fit its encoding"));
    assert!(named(&rt, "Goat").is_none());
}

#[test]
fn a_foreign_image_is_named() {
    let (rt, image) = (runtime(), goat_image());
    let as_text = String::from_iter(image.iter().map(|&byte| char::from(byte)));
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (b"Dear diary", "not a Corella freeze image"),
        (b"\xfePBC\r\n\x1a\n", "truncated"),
        (b"\x89COR\x03 anything", "format version 3"),
        (as_text.as_bytes(), "converted to UTF-8"),
        (&[&*image, b"\r\n"].concat(), "2 bytes longer"),
    ];
    for (image, cause) in cases {
        assert!(thaw_error(&rt, image).contains(cause), "{cause}");
    }
}

#[test]
fn claimed_sizes_take_no_memory() {
    let rt = runtime();
    let array =
        b"\x01\x00\x0dFixedPMCArray\x00\x01\x05items\x04\x00\x01\x00\x00\x00\x00\x01\x00\x00";
    let long_array = assemble(array, 1, &[vec![0x80], uint(1 << 33)].concat());
    let long_string = assemble(&[0, 0], 1, &[vec![0x02], uint(1 << 40), vec![0x83]].concat());
    let many_objects = assemble(&[0, 0], 1 << 40, &[0]);
    let before = rt.heap.statistics().allocated_bytes;
    for image in [long_array, long_string, many_objects] {
        assert!(thaw_error(&rt, &image).contains("damaged"));
    }
    assert!(rt.heap.statistics().allocated_bytes < before + (1 << 18));
}

#[test]
fn a_long_chain_of_classes_is_refused() {
    let class = |number: usize| [&[2, 1], &*uint(number), &[0]].concat();
    let chain = (0..9999).flat_map(class);
    let catalog = [uint(10_000), vec![2, 0, 0], chain.collect(), vec![1, 1], uint(9999)].concat();
    assert!(thaw_error(&runtime(), &assemble(&catalog, 1, &[0x80])).contains("too deeply"));
}

#[test]
fn a_refusal_gives_the_path_from_the_root() {
    let rt = runtime();
    let pen = define(&rt, "Pen", &[], &[("gate", "")]).allocate(&rt);
    set(&rt, pen, "gate", rt.new_native_method(rt.str("open"), |_, _| Ok(Values::new())));
    let farm = rt.new_hash();
    farm.insert(&rt, rt.str("story"), rt.new_string(rt.str(&"long ".repeat(999))));
    farm.insert(&rt, rt.str("pens"), rt.new_array(&[Pmc::NULL, farm.pmc(), pen]).unwrap().pmc());
    let refusal = |root| message(&rt, rt.freeze(root).unwrap_err());
    assert_eq!(
        refusal(farm.pmc()),
        "Cannot freeze the NativePCCMethod at root['pens'][2].gate: it holds state of the running process"
    );
    let deep = (0..1000).fold(pen, |inner, _| rt.new_array(&[inner]).unwrap().pmc());
    assert!(refusal(deep).contains("[0] (977 more steps) [0]"));
}
