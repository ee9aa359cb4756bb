//! Images of many frames, in memory and in streams.

use crate::graphs::listing;
use crate::{define, message, runtime, set};
use pmc::image::{Outline, ThawOptions, take_image};
use pmc::prelude::*;
use std::io::{self, Read, Write};

/// Has every kind of term many times over, so that each comes to lie across the end of a frame.
fn large_graph(rt: &Runtime, count: i64) -> Pmc {
    let goat = define(rt, "Goat", &[], &[("age", "Integer"), ("weight", "Float"), ("kid", "")]);
    let (all, mut chain) = (rt.new_array::<Pmc>(&[]).unwrap(), Pmc::NULL);
    for at in 0..count {
        let (record, next) = (rt.new_hash(), goat.allocate(rt));
        set(rt, next, "age", at << (at % 50));
        set(rt, next, "weight", at as f64 / 3.0);
        set(rt, next, "kid", chain);
        chain = next;
        let text = format!(
            "{at}{}",
            ["x", "\u{e9}", "\u{5c71}"][at as usize % 3].repeat(at as usize % 40)
        );
        // More lists of keys than have numbers at one time, and some that come again.
        record.insert(rt, rt.str(&format!("key{}", at % 5000)), rt.new_string(rt.str(&text)));
        record.insert(rt, rt.str("number"), rt.new_integer(((at - 9) * (at % 7)) << (at % 3 * 20)));
        let inner = rt.new_hash();
        inner.insert(rt, rt.str(&(at % 3).to_string()), rt.new_float(at as f64 / 10.0));
        record.insert(rt, rt.str("inner"), inner.pmc());
        all.items.push(rt, record.pmc()).unwrap();
    }
    let floats =
        Vec::from_iter((0..9000).map(|at| f64::from(at) / if at < 3000 { 2.0 } else { 7.0 }));
    let boxed = Vec::from_iter(floats.iter().map(|&num| rt.new_float(num)));
    let others = [
        chain,
        rt.new_array(&floats).unwrap().pmc(),
        rt.new_array(&boxed).unwrap().pmc(),
        rt.new_array(&boxed[8000..]).unwrap().pmc(),
        rt.new_array(&[true, false, true].repeat(9000)).unwrap().pmc(),
        rt.new_string(rt.str(&"long ".repeat(90_000))),
    ];
    all.items.extend(rt, &others).unwrap();
    all.pmc()
}

/// Gives a few bytes at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(777).read(into)
    }
}

#[test]
fn a_large_graph_comes_back_by_every_route() {
    let (rt, options) = (runtime(), ThawOptions::new());
    let graph = large_graph(&rt, 6000);
    let (image, expected) = (rt.freeze(graph).unwrap(), listing(&rt, graph));
    assert!(image.len() > 600_000);
    let text = rt.freeze_to_str(graph).unwrap();
    assert!(text.to_bytes() == image);
    let copy = rt.thaw_str(text, &options).unwrap();
    assert!(listing(&rt, copy) == expected);
    assert!(rt.freeze(copy).unwrap() == image);
    assert_eq!(Outline::read(&image).unwrap().bytes, image.len());

    let mut stream = Vec::new();
    for root in [graph, Pmc::NULL, graph] {
        rt.freeze_to(root, &mut stream).unwrap();
    }
    let stream = &mut Trickle(&stream);
    assert!(listing(&rt, rt.thaw_from(stream, &options).unwrap().unwrap()) == expected);
    assert_eq!(rt.thaw_from(stream, &options).unwrap(), Some(Pmc::NULL));
    assert!(take_image(stream) == image);
    assert_eq!(rt.thaw_from(stream, &options).unwrap(), None);

    // The string has the memory that the image was written in, which the collector must now keep.
    let kept = Rooted::<Str>::from([text]);
    // SAFETY: only the rooted string is used again.
    unsafe { rt.collect(true) };
    assert!(kept[0].to_bytes() == image);
}

#[test]
fn an_image_of_version_1_can_be_followed_by_another() {
    let (rt, options) = (runtime(), ThawOptions::new());
    let old = b"\x89COR\x01\x02\x03\x01\x00\x00\x00\x09\x58\x02";
    let both =
        [&old[..], &crc32fast::hash(old).to_le_bytes(), &rt.freeze(rt.new_integer(7)).unwrap()];
    let stream = &mut &both.concat()[..];
    for expected in [300, 7] {
        let graph = rt.thaw_from(stream, &options).unwrap().unwrap();
        assert_eq!(graph.get_integer(&rt).unwrap(), expected);
    }
}

#[test]
fn a_frame_that_is_lost_or_cut_is_found_out() {
    const FRAME: usize = 3 + (64 << 10) + 4;
    let rt = runtime();
    let image = rt.freeze(rt.new_string(rt.str(&"x".repeat(300_000)))).unwrap();
    let lost = [&image[..5 + FRAME], &image[5 + 2 * FRAME..]].concat();
    assert!(crate::thaw_error(&rt, &lost).contains("checksum is wrong"));
    assert!(crate::thaw_error(&rt, &image[..5 + FRAME]).contains("truncated"));
}

#[test]
fn a_stream_never_gets_more_than_a_frame_and_its_error_is_passed_on() {
    struct Disk(usize);
    impl Write for Disk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            assert!(bytes.len() <= 64 << 10);
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::Error::other("the disk is full"))?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let rt = runtime();
    let thrown = rt.freeze_to(large_graph(&rt, 10), &mut Disk(200_000)).unwrap_err();
    assert_eq!(message(&rt, thrown), "Cannot freeze: the disk is full");
}

#[test]
fn results_in_bulk_put_off_a_collection_only_so_far() {
    let rt = runtime();
    let image = rt.freeze(rt.new_array(&[0.1; 400_000]).unwrap().pmc()).unwrap();
    // SAFETY: no handle is used again.
    unsafe { rt.collect(true) };
    let asks_for_one = [(); 2].map(|()| {
        rt.thaw(&image).unwrap();
        rt.heap.requests().has(pmc::heap::Request::Collect)
    });
    assert_eq!(asks_for_one, [false, true]);
}

#[test]
fn many_strings_that_come_again_stay_shared() {
    let rt = runtime();
    let long = rt.str(&"long ".repeat(30));
    let words = Vec::from_iter((0..30_000).map(|at| rt.str(&format!("word {at}"))));
    let stored = |texts: &[Str]| {
        let array = rt.new_array(texts).unwrap().pmc();
        let image = rt.freeze(array).unwrap();
        assert!(listing(&rt, rt.thaw(&image).unwrap()) == listing(&rt, array));
        Outline::read(&image).unwrap().strings.len()
    };
    assert_eq!(stored(&[&[long], &words[..], &[long]].concat()), 30_001);
    let recalled = (0..words.len()).flat_map(|at| [words[at], words[at / 2]]);
    assert_eq!(stored(&Vec::from_iter(recalled)), 30_000);
}
