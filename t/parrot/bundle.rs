//! `corella bundle`.

use crate::*;
use std::fs;

fn library(name: &str, body: &str) -> Vec<u8> {
    format!(".sub load :load :anon\n{body}\nsay '{name}'\n.end\n").into()
}

#[test]
fn a_bundle_runs_with_its_libraries_gone_and_after_strip() {
    let main = b".include 'interpinfo.pasm'
        .sub main :main
            .param pmc words
            load_bytecode 'first.pbc'
            load_bytecode 'lib/first.pir'
            load_language 'toy'
            $S0 = concat 'comp', 'uted'
            load_bytecode $S0
            load_bytecode 'String/Utils.pbc'
            $S0 = join ' ', words
            say $S0
            $S0 = interpinfo .INTERPINFO_EXECUTABLE_FULLNAME
            say $S0
            exit 3
        .end";
    let folder = Folder::with(&[
        ("main.pir", main),
        ("lib/first.pir", &library("first", "$S0 = 'second.pbc'\nload_bytecode $S0")),
        ("lib/second.pir", &library("second", "load_bytecode 'first.pbc'")),
        ("lib/toy/toy.pir", &library("toy", "load_bytecode 'part.pbc'")),
        ("lib/toy/library/part.pir", &library("part", "")),
        ("lib/computed.pir", &library("computed", "")),
    ]);
    let printed = folder.shell("\"$CORELLA\" bundle -L lib --with computed -o app main.pir 2>&1");
    assert_eq!(printed.unwrap(), "");
    fs::remove_dir_all(folder.0.path().join("lib")).unwrap();

    // It is the program's to know what its name and `prove` mean.
    let run = "mv app pbc_merge; ./pbc_merge prove -V; echo $?; mv pbc_merge app";
    let path = folder.0.path().canonicalize().unwrap().join("pbc_merge");
    let expected = format!(
        "second\nfirst\npart\ntoy\ncomputed\n./pbc_merge prove -V\n{}\n3\n",
        path.display()
    );
    assert_eq!(folder.shell(run).unwrap(), expected);
    assert_eq!(folder.shell(&format!("strip app && {run}")).unwrap(), expected);
}

#[test]
fn a_missing_library_is_an_error_unless_the_program_may_do_without() {
    let folder = Folder::with(&[
        ("needs.pir", b".sub main\nload_bytecode 'none.pbc'\n.end"),
        (
            "tries.pir",
            b".sub main\npush_eh on\nload_bytecode 'none.pbc'\non:\nload_bytecode $S0\n.end",
        ),
    ]);
    let error = folder.corella("bundle -o app needs.pir").unwrap_err();
    assert!(error.starts_with("Cannot find 'none.pbc', which 'needs.pir' loads"), "{error}");
    assert!(folder.corella("bundle --with x -o app tries.pir").unwrap_err().contains("find 'x'"));
    assert!(folder.corella("bundle -o needs.pir tries.pir").unwrap_err().contains("source file"));
    assert!(!folder.0.path().join("app").exists());
    let warnings = folder.shell("\"$CORELLA\" bundle -o /dev/null tries.pir 2>&1").unwrap();
    assert!(warnings.contains("computes the name") && warnings.contains("left out"), "{warnings}");
}
