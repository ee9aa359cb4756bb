//! Files as people save them, places in them, and their limits.

use crate::*;

const CLEAN: &str = ".sub main\n  say <<'END'  # café\nnaïve\nEND\n=pod\n=cut\n  say 1\n.end\n";

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let latin1_comment = CLEAN.split("café").map(str::as_bytes).collect::<Vec<_>>().join(&0xE9);
    for variant in [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        format!("\u{FEFF}{CLEAN}").into_bytes(),
        CLEAN.replace("  ", "\t").into_bytes(),
        CLEAN.trim_end().into(),
        format!("{CLEAN}# no line end").into_bytes(),
        format!("{CLEAN}\x1A").into_bytes(),
        format!("{}\x1A\r\n", CLEAN.trim_end()).into_bytes(),
        CLEAN.replace(".end", "\u{FEFF}.end").into_bytes(),
        latin1_comment,
    ] {
        assert_eq!(try_pir(variant), Ok(pir(CLEAN)));
    }
}

#[test]
fn other_encodings_are_named() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for bytes in [utf16(CLEAN), utf16(&format!("\u{FEFF}{CLEAN}"))] {
        assert!(try_pir(bytes).unwrap_err().message().contains("UTF-16"));
    }
    assert!(try_pir(CLEAN.replace('\n', "\r")).unwrap_err().message().contains("end in CR"));
    let error = try_pir(*b".sub a\nsay 'caf\xE9'\n.end").unwrap_err();
    assert!(error.message().contains("save the file as UTF-8"));
    let declared = try_pir(*b".sub a\nsay iso-8859-1:\"caf\xE9\"\n.end").unwrap();
    assert_eq!(declared.strings[1].to_string(), "café");
    let private = pir(".sub a\nsay utf8:\"\u{10FF01}\u{10FFE9}\"\n.end");
    assert_eq!(private.strings[1].to_string(), "\u{10FF01}\u{10FFE9}");
}

#[test]
fn instructions_know_their_file_and_line() {
    let text =
        ".sub a\nsay <<'X'\n\nX\n.include 'b.pir'\nnoop\n.file 'c.hll'\n.line 70\nnoop\n.end";
    let includes = Files(&[("b.pir", "\nnoop")]);
    let program = compile(&Source::new("a.pir", text), Syntax::Pir, &includes).unwrap();
    let place = |i: &Instruction| (&*program.files[i.location.file as usize], i.location.line);
    let places: Vec<_> = program.subs[0].code.iter().map(place).collect();
    assert_eq!(places, [("a.pir", 2), ("b.pir", 2), ("a.pir", 6), ("c.hll", 70), ("c.hll", 71)]);
}

#[test]
fn preprocessing_gives_plain_pir() {
    let source = Source::new("a.pir", ".macro_const N 3\n.sub a # why\nsay .N\n.end");
    assert_eq!(preprocess(&source, Syntax::Pir, &NoIncludes).unwrap(), ".sub a\nsay 3\n.end\n");
}

#[test]
fn runaway_expansion_is_refused() {
    let message = |text: &str| {
        let includes = Files(&[("self.pir", ".include 'self.pir'")]);
        compile(&Source::new("a", text), Syntax::Pir, &includes).unwrap_err().message().to_owned()
    };
    assert!(message(".include 'self.pir'").contains("nest more than 200 deep"));
    assert!(message(".macro m\n.m\n.endm\n.m").contains("nest more than 200 deep"));
    let wide = format!(".macro m(a)\n.m({})\n.endm\n.m(x)", ".a".repeat(1000));
    assert!(message(&wide).contains("expand to more than"));
}

#[test]
fn long_subs_and_long_lines_compile() {
    let labels: String = (0..5000).map(|n| format!("l{n}: if $I{n} goto l{}\n", n / 2)).collect();
    let program = pir(&in_sub(&labels));
    assert_eq!(program.subs[0].registers, [5000, 0, 0, 0]);
    assert_eq!(program.subs[0].code[4999].operands[1], Operand::Label(2499));

    let program = pir(&in_sub(&format!("f({}0)", "1, ".repeat(20_000))));
    assert_eq!(program.subs[0].code[0].values().count(), 1 + 20_001);
}

#[test]
fn an_array_constant_lists_integers_in_any_base() {
    let list = |text: &str| integer_list(&text.into());
    assert_eq!(list(" (0, -1,0b10 , 010, 0x10 ) "), Some(vec![0, -1, 2, 8, 16]));
    assert_eq!(list("( )"), Some(vec![]));
    assert_eq!([list("1"), list("(1.5)"), list("(1,,2)"), list("(09)")], [const { None }; 4]);
}
