//! `corella merge`, and `merge` in the toolkit.

use crate::samples::*;
use crate::writer::MACHINES;
use crate::*;
use corella::pir;

/// Every such library has the same subids, and an equal constant that it changes.
fn library(name: &str, header: &str) -> String {
    format!(
        "{header}
        .sub 'helper of {name}' :subid('id_1') :anon
            .lex 'x', $P0
            .annotate 'origin', '{name}'
            $P1 = annotations 'origin'
            .const 'Integer' count = '0'
            inc count
            $P2 = get_namespace
            $P2 = $P2.'get_name'()
            $S0 = join ';', $P2
            print $P1
            print count
            say $S0
        .end
        .sub start :subid('id_2') :anon :load :init
            .const 'Sub' helper = 'id_1'
            helper()
        .end\n"
    )
}

const LIBRARIES_OUTPUT: &str = "a1tcl;A\nb1parrot\n";

fn libraries() -> [String; 2] {
    [library("a", ".HLL 'tcl'\n.namespace ['A']"), library("b", "")]
}

#[test]
fn each_program_keeps_its_subids_language_namespace_and_constants() {
    let [a, b] = libraries().map(|source| Engine::new().compile("lib.pir", source).unwrap());
    let parrots = Program::from_bytes_lazily(constants().to_bytes(MACHINES[0])).unwrap();
    let later_main = Engine::new().compile("late.pir", ".sub late :main\n.end").unwrap();
    let merged = pir::merge([a, b, parrots, later_main]).unwrap();
    assert_eq!(output_of(merged), [LIBRARIES_OUTPUT, CONSTANTS_OUTPUT].concat());
}

#[test]
fn an_invalid_program_is_refused() {
    let mut program = Engine::new().compile("a.pir", library("a", "")).unwrap();
    program.strings.truncate(1);
    assert!(pir::merge([program]).is_err());
}

#[test]
fn the_command_takes_source_and_both_kinds_of_bytecode() {
    let [a, b] = libraries();
    let parrots = calls().to_bytes(MACHINES[1]);
    let files = [("a.pir", a.as_bytes()), ("b.pir", b.as_bytes()), ("c.pbc", &parrots)];
    let folder = Folder::with(&files);
    folder.corella("-o b.pbc b.pir").unwrap();
    assert_eq!(folder.corella("merge -o all.pbc a.pir b.pbc c.pbc").unwrap(), "");
    assert_eq!(folder.corella("all.pbc").unwrap(), [LIBRARIES_OUTPUT, CALLS_OUTPUT].concat());

    for (line, wanted) in [
        ("merge -o all.pbc a.pir absent.pir", "Cannot read 'absent.pir'"),
        ("merge -o b.pbc a.pir b.pbc", "it is the input file"),
        ("merge -o a.pir b.pbc c.pbc", "it is a source file"),
    ] {
        assert!(folder.corella(line).unwrap_err().contains(wanted), "{line}");
    }
    assert!(folder.corella("all.pbc").is_ok());
}
