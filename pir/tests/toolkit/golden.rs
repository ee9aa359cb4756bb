//! Each source in `golden/` compiles to the listing beside it, and survives every round trip.

use crate::*;
use std::path::{Path, PathBuf};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/toolkit/golden")
}

pub fn assert_golden(name: &str, actual: &str) {
    let path = folder().join(name);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(&path).unwrap();
    assert!(actual == expected, "{name} should be\n{expected}\nbut is\n{actual}");
}

pub fn assert_round_trips(program: &Program) {
    assert_eq!(program.verify(), Ok(()));
    assert_eq!(Program::from_bytes(&program.to_bytes()).as_ref(), Ok(program));

    let mut rebuilt = program.clone();
    for id in (0..program.subs.len() as u32).map(SubId) {
        rebuilt.set_graph(id, &program.graph(id).unwrap()).unwrap();
        assert_eq!(rebuilt[id].code, program[id].code);
        assert_eq!(annotations_in_force(&rebuilt[id]), annotations_in_force(&program[id]));
    }

    let again = pir(&disassemble(program));
    assert_eq!(renumbered(&disassemble(&again)), renumbered(&disassemble(program)));
}

fn annotations_in_force(sub: &Sub) -> Vec<std::collections::HashMap<StringId, &Operand>> {
    let before = |index| sub.annotations.iter().take_while(move |a| a.start <= index);
    (0..sub.code.len() as u32).map(|i| before(i).map(|a| (a.key, &a.value)).collect()).collect()
}

/// Numbers each sub's registers and constants in the order in which the listing names them.
fn renumbered(listing: &str) -> String {
    let mut seen = Vec::new();
    let words = listing.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).map(|piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        if word == "sub" && piece.ends_with(' ') {
            seen.clear();
        }
        let stems = ["I", "N", "S", "P", "i", "n", "s", "p", "const"];
        if stem == word || !stems.contains(&stem) {
            return piece.to_owned();
        }
        let number = seen.iter().position(|&known| known == word).unwrap_or_else(|| {
            seen.push(word);
            seen.len() - 1
        });
        format!("{stem}{number}{}", &piece[word.len()..])
    });
    words.collect()
}

fn check(name: &str, syntax: Syntax) {
    let source = Source::new(name, std::fs::read(folder().join(name)).unwrap());
    let includes =
        Files(&[("answer.pasm", ".macro_const ANSWER 42"), ("say.pir", "say 'included'")]);
    let program = compile(&source, syntax, &includes).unwrap_or_else(|error| panic!("{error}"));
    assert_golden(&format!("{name}.listing"), &listing(&program));
    assert_round_trips(&program);
}

#[test]
fn sugar() {
    check("sugar.pir", Syntax::Pir);
}

#[test]
fn literals() {
    check("literals.pir", Syntax::Pir);
}

#[test]
fn calls() {
    check("calls.pir", Syntax::Pir);
}

#[test]
fn subs() {
    check("subs.pir", Syntax::Pir);
}

#[test]
fn macros() {
    check("macros.pir", Syntax::Pir);
}

#[test]
fn pasm() {
    check("registers.pasm", Syntax::Pasm);
}

#[test]
fn every_op_can_be_written_and_read_back() {
    use ops::Type;
    let mut signatures = std::collections::HashSet::new();
    for op in Op::all() {
        assert!(signatures.insert(op.signature()), "the table has {op:?} twice");
        let mut program = pir(&in_sub(".yield ('x')"));
        let sub = &mut program.subs[0];
        let operands = op.info().operands.iter().map(|&(_, ty)| match ty {
            Type::K => Operand::Key([Operand::Int(1)].into()),
            Type::L | Type::A => Operand::Label(0),
            Type::Args | Type::Params => {
                Operand::List([Operand::from(sub.new_register(Kind::Int)).into()].into())
            }
            _ => sub.new_register(ty.kind().unwrap_or(Kind::Str)).into(),
        });
        let operands = operands.collect();
        sub.code.insert(1, Instruction { op, operands, location: sub.location });
        assert_round_trips(&program);
    }
}
