//! The images in `version-1/` and `version-2/`, which releases wrote. The README of the first says
//! what a failure here means.

use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/t/image/version-1");

fn corella(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
    let ran = command.args(arguments).current_dir(FOLDER).output().unwrap();
    assert!(ran.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap()
}

/// The image must bind to its library, as source and as bytecode, and print what it always has.
fn check(source: &str) {
    let name = source.split('.').next().unwrap();
    let expected = fs::read_to_string(Path::new(FOLDER).join(format!("{name}.out"))).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let bytecode = scratch.path().join(format!("{name}.pbc"));
    let bytecode = bytecode.to_str().unwrap();
    corella(&["-o", bytecode, source]);
    for library in [source, bytecode] {
        let printed = corella(&["driver.pir", "read", library, &format!("{name}.image")]);
        for (printed, expected) in printed.lines().zip(expected.lines()) {
            assert_eq!(printed, expected, "with {library}");
        }
        assert_eq!(printed, expected, "with {library}");
    }
}

#[test]
fn every_type_thaws_whole() {
    check("types.pir");
}

#[test]
fn no_type_with_attributes_is_missing_from_the_image() {
    let image: Value = serde_json::from_str(&corella(&["image", "--json", "types.image"])).unwrap();
    let classes = image["classes"].as_array().unwrap();
    for line in include_str!("attributes-version-1.txt").lines() {
        let name = line.split(' ').next().unwrap();
        assert!(classes.iter().any(|class| class["name"] == name), "{name}");
    }
}

#[test]
fn closures_of_every_op_still_bind() {
    check("ops.pir");
    check("families.pir");
}

#[test]
fn closures_of_every_calling_form_still_bind() {
    check("calls.pir");
}

#[test]
fn closures_of_all_syntax_still_bind() {
    check("sugar.pir");
    check("assembly.pasm");
}

#[test]
fn images_of_version_2_thaw_whole() {
    for name in ["types", "calls"] {
        let (library, image) = (format!("{name}.pir"), format!("../version-2/{name}.image"));
        let expected = fs::read_to_string(Path::new(FOLDER).join(format!("{name}.out"))).unwrap();
        // An ImageIOSize in it holds the size of an image, which is now smaller.
        let expected = expected.replace(" 300 18 300 ", " 300 14 300 ");
        assert_eq!(corella(&["driver.pir", "read", &library, &image]), expected);
    }
    let scratch = tempfile::tempdir().unwrap();
    let paths = ["fresh", "thawed"].map(|name| scratch.path().join(name));
    let [fresh, thawed] = paths.each_ref().map(|path| path.to_str().unwrap());
    corella(&["../version-2/terms.pir", fresh]);
    let (engine, golden) = (corella::Engine::new(), format!("{FOLDER}/../version-2/terms.image"));
    engine.save_image(&engine.load_image(golden, &Default::default()).unwrap(), thawed).unwrap();
    assert_eq!(corella(&["image", fresh, "--diff", thawed]), "");
}
