//! `:immediate` subs run when bytecode is written, and their results are stored in it.

use crate::*;
use corella::pir;

const PROGRAM: &str = "
.sub main :main
    .const 'Sub' table = 'table'
    .const 'Sub' part = 'part'
    .const 'Sub' handler = 'handler'
    $P0 = table['goat']
    $P1 = $P0.'name'()
    say $P1
    $I0 = issame $P0, part
    say $I0
    $P0 = table['handler']
    $I0 = issame $P0, handler
    say $I0
    $P0 = table['closure']
    $P0()
    quiet()
.end
.sub handler
.end
.sub table :immediate :anon
    say 'building'
    .lex 'captured', $P3
    $P3 = box 'captured'
    $P0 = new 'Hash'
    $P1 = newclass 'Goat'
    addattribute $P1, 'name'
    $P1 = new $P1
    $P2 = box 'Gruff'
    setattribute $P1, 'name', $P2
    $P0['goat'] = $P1
    set_global 'goat', $P1
    .const 'Sub' handler = 'handler'
    $P0['handler'] = handler
    .const 'Sub' inner = 'inner'
    $P2 = newclosure inner
    $P0['closure'] = $P2
    .return ($P0)
.end
.sub inner :outer('table') :anon
    $P0 = find_lex 'captured'
    say $P0
.end
.sub part :immediate :anon
    $P0 = get_global 'goat'
    .return ($P0)
.end
.sub quiet :immediate
    say 'quiet'
.end
.sub last :postcomp
    say 'compiled'
.end
.namespace ['Goat']
.sub name :method
    $P0 = getattribute self, 'name'
    .return ($P0)
.end
";
const COMPILING: &str = "building\nquiet\ncompiled\n";
const RUNNING: &str = "Gruff\n1\n1\ncaptured\nquiet\n";

#[test]
fn they_run_once_and_keep_their_sharing() {
    let folder = Folder::with(&[("a.pir", PROGRAM.as_bytes())]);
    let both = [COMPILING, RUNNING].concat();
    assert_eq!(folder.corella("a.pir").unwrap(), both);
    assert_eq!(folder.corella("check a.pir").unwrap(), "");
    let ways = [
        ("-o a.pbc a.pir", COMPILING, "a.pbc"),
        ("-r -o b.pbc a.pir", &both, "b.pbc"),
        ("merge -o c.pbc a.pir", COMPILING, "c.pbc"),
        ("merge -o d.pbc a.pbc", "", "d.pbc"),
        ("-o e.pbc a.pbc", "", "e.pbc"),
        ("-r -o f.pbc a.pbc", RUNNING, "f.pbc"),
    ];
    for (line, output, written) in ways {
        assert_eq!(folder.corella(line).unwrap(), output, "{line}");
        assert_eq!(folder.corella(written).unwrap(), RUNNING, "{line}");
    }
}

#[test]
fn the_api_and_a_packfile_view_store_them_too() {
    let engine = Engine::new();
    let output = engine.capture_output().unwrap();
    let program = engine.run_immediates(engine.compile("a.pir", PROGRAM).unwrap()).unwrap();
    assert_eq!(output.take_text(), COMPILING);
    let listed = Engine::new().compile("listing.pir", pir::disassemble(&program)).unwrap();
    assert_eq!((output_of(program), output_of(listed)), (RUNNING.into(), RUNNING.into()));

    let saves = b".sub main\n$P0 = load_bytecode 'a.pir'\n$P0.'write_to_file'('a.pbc')\n.end";
    let folder = Folder::with(&[("a.pir", PROGRAM.as_bytes()), ("save.pir", saves)]);
    assert_eq!(folder.corella("save.pir").unwrap(), COMPILING);
    assert_eq!(folder.corella("a.pbc").unwrap(), RUNNING);
}

/// `to_bytes` runs nothing, and so writes what the first release wrote.
#[test]
fn bytecode_with_no_results_runs_its_immediate_subs_when_it_is_loaded() {
    let bytes = Engine::new().compile("a.pir", PROGRAM).unwrap().to_bytes();
    let output = Folder::with(&[("a.pbc", &bytes)]).corella("a.pbc").unwrap();
    assert_eq!(output, ["building\nquiet\n", RUNNING].concat());
}

#[test]
fn a_failure_writes_nothing() {
    let handle = b".sub log :immediate\n$P0 = getstdout\n.return ($P0)\n.end
                   .sub main\n.const 'Sub' log = 'log'\n$P0 = log\n.end";
    let dies = b".sub a :immediate\ndie 'too early'\n.end";
    let folder = Folder::with(&[("handle.pir", handle), ("dies.pir", dies)]);
    for command in ["-o", "merge -o"] {
        let error = |file| folder.corella(&format!("{command} out.pbc {file}")).unwrap_err();
        assert!(error("handle.pir").contains("Cannot freeze the FileHandle at root['log']"));
        assert!(error("dies.pir").contains("too early"));
        assert!(!folder.0.path().join("out.pbc").exists());
    }
}
