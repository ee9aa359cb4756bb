//! Thawing Parrot's images.

use crate::samples::*;
use crate::writer::*;
use crate::*;

/// What `body` prints, given the thawed image as `it`.
fn thawed(image: &[u8], before: &str, body: &str) -> Result<String, String> {
    let source = format!(
        ".macro show(expression)\n$S0 = .expression\n$I9 = find_encoding 'utf8'
        $S0 = trans_encoding $S0, $I9\nprint $S0\nprint ' '\n.endm
        .sub test\n.param string image\n.local pmc it\n{before}\nit = thaw image\n{body}\n.end
        .namespace ['Farm']\n.sub feed\n.return ('hay')\n.end
        .namespace ['Goat']\n.sub thaw :vtable\ndie 'an override ran'\n.end
        .sub bleat :method\n.return ('meh')\n.end\n"
    );
    let engine = Engine::new();
    let output = engine.capture_output().unwrap();
    engine.load_source(&source).unwrap();
    engine.call::<()>(&engine.global("test").unwrap(), image).map_err(|error| error.to_string())?;
    Ok(output.take_text())
}

#[test]
fn core_types_from_every_machine() {
    let (graph, root) = core_types();
    let body = "
        $P1 = split ',', 'integer,float,string,latin1,utf16,ucs4,boolean,complex'
      next:
        $S1 = shift $P1
        .show({it[$S1]})
        if $P1 goto next
        $P0 = it['undef']
        .show({typeof $P0})
        $P1 = split ',', 'ints,strings,bits,shifted bits'
      next_array:
        $S1 = shift $P1
        $P0 = it[$S1]
        .show({join '/', $P0})
        if $P1 goto next_array
        $P0 = it['list'; 0]
        $P1 = it['integer']
        $I0 = issame $P0, $P1
        .show($I0)
        $P0 = it['cycle']
        $P1 = $P0['self']
        $I0 = issame $P0, $P1
        .show($I0)
        $P0 = it['labelled']
        $P0 = getprop $P0, 'label'
        .show($P0)
        .show({it['by int'; 9]})
        .show({it['of ints'; 'k']})
        $P0 = it['ordered']
        .show({$P0[0]})
        .show({$P0['a']})
        $P0 = it['capture']
        .show({$P0[0]})
        .show({$P0['k']})
        $P0 = it['key']
        .show($P0)
        $P0 = shift $P0
        $I0 = $P0
        .show($I0)
        $P0 = it['exception']
        .show($P0)
        $I0 = $P0['exit_code']
        .show($I0)
        $P0 = $P0['payload']
        .show($P0)";
    for machine in MACHINES {
        let wanted = "7 -0.75 wörd é a😀 😀 1 1+2i Undef -1/300 a/b 1/0/1 1/0/1/1 \
                      1 1 wörd wörd 9 7 wörd 7 wörd k 3 oops 9 7 ";
        assert_eq!(thawed(&graph.image(machine, &root), "", body).unwrap(), wanted, "{machine:?}");
    }
}

#[test]
fn user_objects_get_the_programs_classes_or_new_ones() {
    let (graph, root) = objects();
    let image = graph.image(MACHINES[0], &root);
    let body = "
        $P0 = it[0]
        $P1 = split ' ', 'horns l r legs'
      next:
        $S1 = shift $P1
        $P2 = getattribute $P0, $S1
        .show($P2)
        if $P1 goto next
        .show({$P0.'bleat'()})
        $P1 = typeof $P0
        $P2 = it[4]
        $I0 = issame $P1, $P2
        .show($I0)
        $I0 = isa $P0, ['Farm'; 'Animal']
        .show($I0)
        $P0 = it[1]
        inc $P0
        .show($P0)
        $P0 = it[2]
        .show($P0)
        .show({typeof $P0})
        $P0 = it[3]
        push $P0, 5
        .show({join '/', $P0})
        $P0 = it[5]
        .show({$P0()})";
    let reordered = "
        $P0 = newclass ['Farm'; 'Animal']
        $P0 = subclass $P0, 'Goat'
        addattribute $P0, 'legs'
        addattribute $P0, 'r'
        addattribute $P0, 'l'
        addattribute $P0, 'horns'";
    for before in ["", reordered] {
        assert_eq!(thawed(&image, before, body).unwrap(), "1 2 3 4 meh 1 1 78 0.5 Count 2/5 hay ");
    }
    let error = thawed(&image, "$P0 = newclass 'Goat'", "").unwrap_err();
    assert!(error.contains("attribute 'horns' of class 'Goat'"), "{error}");
}

#[test]
fn what_cannot_be_thawed_is_named() {
    let error = |add: &dyn Fn(&mut Graph) -> Item, change: &dyn Fn(&mut Vec<u8>)| {
        let mut graph = Graph::default();
        let root = add(&mut graph);
        let mut image = graph.image(MACHINES[0], &root);
        change(&mut image);
        thawed(&image, "", "").unwrap_err()
    };
    let integer = |graph: &mut Graph| graph.integer(1);
    let errors = [
        (error(&integer, &|image| image[14] = 12), "Parrot 8.2.0 (format 12.1) wrote it"),
        (error(&integer, &|image| image.truncate(50)), "truncated"),
        (error(&integer, &|image| _ = image.splice(..1, [0xC3, 0xBE])), "converted to UTF-8"),
        (error(&|graph| graph.add(92, []), &|_| ()), "Parrot's Task objects"),
        (error(&|graph| graph.table(32, [2, 4], &[]), &|_| ()), "NameSpace without the name"),
        (error(&|graph| graph.sub(&sub("gone"), [0, 1]), &|_| ()), "the sub 'gone' is not loaded"),
    ];
    for (error, wanted) in errors {
        assert!(error.contains(wanted), "{error} should say {wanted}");
    }
}

#[test]
fn depth_has_no_limit() {
    let mut graph = Graph::default();
    let root = (0..50_000).fold(Item::Null, |inner, _| graph.fixed_array(&[inner]));
    let body = "$I0 = 0\nnext:\nit = it[0]\ninc $I0\nunless null it goto next\nprint $I0";
    assert_eq!(thawed(&graph.image(MACHINES[2], &root), "", body).unwrap(), "50000");
}

#[test]
fn the_image_command_shows_it() {
    let (graph, root) = objects();
    let image = graph.image(MACHINES[1], &root);
    let folder = Folder::with(&[("farm", &image)]);
    let summary = folder.corella("image farm").unwrap();
    assert!(summary.starts_with(&format!("format   Parrot 8.2\nsize     {} bytes", image.len())));
    assert!(summary.contains("class Goat is Left, Right\n  horns: PMC\n"), "{summary}");
    let json: serde_json::Value =
        serde_json::from_str(&folder.corella("image --json farm").unwrap()).unwrap();
    assert_eq!(json["objects"][1]["attributes"]["legs"], 4);
    assert!(folder.corella("image --dot farm").unwrap().contains("Stack"));
}
