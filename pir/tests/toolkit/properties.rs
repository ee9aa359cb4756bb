//! Seeded random inputs: nothing panics, and whatever is accepted is sound.

use crate::golden::assert_round_trips;
use crate::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

const SOURCES: [&str; 4] = [
    include_str!("golden/sugar.pir"),
    include_str!("golden/literals.pir"),
    include_str!("golden/calls.pir"),
    include_str!("golden/macros.pir"),
];

const PIECES: &[&str] = &[
    "", "\n", " ", ".", ",", ":", "=", "(", ")", "[", "]", "{", "}", "'", "\"", "\\", "#", "<<",
    "$", "é", "-", "0", "$P0", "$S1", "self", ":named", ":flat", ".end", ".endm", ".macro m",
    ".sub s",
];

static BYTECODE: LazyLock<Vec<u8>> = LazyLock::new(|| sample().to_bytes());

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mistyped_source_is_refused_or_sound(
        source in select(&SOURCES[..]),
        typos in prop::collection::vec((any::<Index>(), select(PIECES)), 1..3),
    ) {
        let mut words: Vec<_> = source.split_inclusive([' ', '\n', '(']).collect();
        for (at, piece) in typos {
            *at.get_mut(&mut words) = piece;
        }
        let includes = Files(&[("answer.pasm", ".macro_const ANSWER 1"), ("say.pir", "")]);
        match compile(&Source::new("a.pir", words.concat()), Syntax::Pir, &includes) {
            Ok(program) => assert_round_trips(&program),
            Err(error) => prop_assert!(error.to_string().contains("in file 'a.pir' line")),
        }
    }

    #[test]
    fn altered_bytecode_is_refused_or_sound(at: Index, byte: u8) {
        let mut bytes = BYTECODE.clone();
        *at.get_mut(&mut bytes) = byte;
        bytecode::reseal(&mut bytes);
        if let Ok(program) = Program::from_bytes(&bytes) {
            prop_assert_eq!(try_pir(disassemble(&program)).err(), None);
        }
    }

    #[test]
    fn literals_survive_a_listing(text: String, bytes: Vec<u8>, int: i64, num: f64) {
        prop_assume!(!text.chars().any(|c| matches!(c as u32 & 0xFFFF, 0xFDD0..=0xFDEF | 0xFFFE..)));
        let mut program = pir(&in_sub("f('a', 'b', 0, 0)"));
        program.strings[1] = text.as_str().into();
        program.strings[2] = Text { encoding: Encoding::Binary, bytes: bytes.into() };
        let Operand::List(list) = &mut program.subs[0].code[0].operands[1] else { panic!() };
        (list[2].value, list[3].value) = (Operand::Int(int), Operand::Num(num));
        let again = pir(&disassemble(&program));
        prop_assert_eq!(listing(&again), listing(&program));
        prop_assert!(program.strings.iter().all(|text| again.strings.contains(text)));
        assert_round_trips(&program);
    }

    #[test]
    fn any_control_flow_survives_a_graph(
        steps in prop::collection::vec(
            (select(&["goto", "if $I0 goto", "push_eh", "local_branch $P0,"][..]), any::<Index>(), 0..3),
            1..20,
        ),
    ) {
        let lines = steps.iter().enumerate().map(|(n, (op, to, line))| {
            format!(".annotate 'line', {line}\nl{n}: {op} l{}\n", to.index(steps.len()))
        });
        assert_round_trips(&pir(&in_sub(&lines.collect::<String>())));
    }
}
