//! Format version 1 is permanent. `version-1.image` is never written again: if this fails,
//! the change has broken images that users hold.

use crate::graphs::listing;
use crate::{define, named, runtime, set};
use pmc::prelude::*;
use pmc::{Chars, Encoding};

const GOLDEN: &[u8] = include_bytes!("version-1.image");

/// An instance of each of these is in the image, so their attributes' names are pinned too.
const TYPES: &str = "Undef Boolean Complex Key Capture Exception Exporter MultiSub AddrRegistry \
    StringBuilder StringIterator ArrayIterator HashIteratorKey FixedPMCArray FixedIntegerArray";

/// Stands in for the interpreter's type, which the image has an instance of.
#[pmc_type]
struct Exporter {
    source: Field<Pmc>,
    destination: Field<Pmc>,
    globals: Field<Pmc>,
}

#[pmc_impl]
impl Exporter {}

fn graph(rt: &Runtime) -> Pmc {
    let new = |name: &str| named(rt, name).unwrap().allocate(rt);
    let with_text = |name, text| {
        let object = new(name);
        object.set_string_native(rt, rt.str(text)).unwrap();
        object
    };
    let animal = define(rt, "Animal", &[], &[("name", "String"), ("weight", "Float")]);
    let goat_class = define(rt, "Goat", &[animal], &[("age", "Integer"), ("herd", "Hash")]);
    let (goat, herd) = (goat_class.allocate(rt), rt.new_hash());
    set(rt, goat, "name", rt.str("Clover"));
    set(rt, goat, "weight", 61.5);
    set(rt, goat, "age", -300);
    set(rt, goat, "herd", herd);
    herd.insert(rt, rt.str("leader"), goat);
    herd.insert(rt, rt.str("Clover"), Pmc::NULL);

    let overflowed = define(rt, "Count", &[*rt.core().integer], &[]).allocate(rt);
    overflowed.change_native(rt, *rt.core().integer, *rt.core().float).unwrap();
    set(rt, overflowed, "fv", 0.25);
    let marked = rt.new_integer(7);
    marked.set_properties(rt, herd.pmc());
    marked.set_read_only(true);

    use Encoding::*;
    let narrow =
        [Latin1, Binary, Utf8].map(|label| rt.str_from_chars(Chars::Narrow(b"\xe9t\xe9"), label));
    let wide =
        [Utf8, Utf16, Ucs2, Ucs4].map(|label| rt.str_from_chars(Chars::Wide(&[0x5c71, 33]), label));
    let (ordered, by_number, bytes) = (new("OrderedHash"), new("Hash"), new("ByteBuffer"));
    ordered.set_keyed(rt, rt.str("first").into(), goat.into()).unwrap();
    rt.call_method(by_number, "set_key_type", &[0.into()]).unwrap();
    by_number.set_keyed(rt, 12.into(), 2.5.into()).unwrap();
    bytes.push(rt, 200.into()).unwrap();

    let mut all = vec![
        rt.new_integer(i64::MIN),
        rt.new_float(-0.0),
        rt.new_string(Str::NULL),
        goat,
        overflowed,
        marked,
        goat_class.pmc(),
        goat_class.object().namespace.get().cast::<pmc::types::NameSpace>().unwrap().parent.get(),
        ordered,
        ordered.get_iter(rt).unwrap(),
        by_number,
        by_number.get_iter(rt).unwrap(),
        bytes,
        with_text("BigInt", "-123456789012345678901234567890"),
        with_text("BigNum", "1.5e-40"),
        rt.new_array(&[&narrow[..], &wide].concat()).unwrap().pmc(),
        rt.new_array::<i64>(&[1, -70_000]).unwrap().pmc(),
        rt.new_array(&[f64::INFINITY, 1.5]).unwrap().pmc(),
        rt.new_array(&[true, false, false, true, true, false, true, true, true]).unwrap().pmc(),
    ];
    all.extend(TYPES.split(' ').map(new));
    rt.new_array(&all).unwrap().pmc()
}

#[test]
fn the_golden_image_opens_whole() {
    let (rt, fresh) = (runtime(), runtime());
    rt.define::<Exporter>();
    fresh.define::<Exporter>();
    assert_eq!(listing(&fresh, fresh.thaw(GOLDEN).unwrap()), listing(&rt, graph(&rt)));
}

#[test]
fn the_example_in_the_manual_has_these_bytes() {
    let rt = runtime();
    let expected = b"\x89COR\x02\x05\x00\x00\xd8\x09";
    let image = rt.freeze(rt.new_integer(300)).unwrap();
    assert_eq!(image, [&expected[..], &crc32fast::hash(expected).to_le_bytes()].concat());
}
