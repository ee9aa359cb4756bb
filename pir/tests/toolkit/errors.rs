//! What the compiler says about programs that are wrong.

use crate::*;

#[track_caller]
fn assert_refused(text: &str, wanted: &str) {
    let error = try_pir(text).expect_err(text);
    assert!(error.message().contains(wanted), "{text}\ngave: {error}");
    assert!(error.to_string().contains("in file 'test.pir' line"));
}

#[test]
fn statements() {
    for (body, wanted) in [
        ("prnt 1", "unknown op 'prnt' (did you mean 'print'?)"),
        (".local int count\nsay cuont", "undefined identifier 'cuont' (did you mean 'count'?)"),
        ("goto dnoe\ndone:", "no label offset defined for 'dnoe' (did you mean 'done'?)"),
        ("a:\na:", "Label 'a' already defined"),
        ("branch $P0", "The opcode 'branch_p' (branch<1>) was not found"),
        ("$P0 = new Hash", "'new_p_ic' (new<2>) was not found: undefined identifier 'Hash'"),
        (".const 'FixedIntegerArray' a = '(1 2)'", "FixedIntegerArray initialization"),
        ("1 = 2", "The opcode 'set_ic_ic'"),
        ("$I0 +=", "syntax error, unexpected '\\n', expecting a value"),
        ("say $X1", "'$X1' is not a valid register name"),
        ("say 'open", "the string is not closed"),
        (".local Hash h", "unexpected IDENTIFIER, expecting int, num, string or pmc"),
        (".local int a\n.local pmc a", "duplicated IDENTIFIER 'a'"),
        (".lex 'a', $P0\n.lex 'a', $P1", "Multiple declarations of lexical 'a'"),
        (".const pmc a = 'b'", "wrong .const value"),
        (".param pmc a :opt_flag", ":opt_flag parameter must be of type 'int', not 'pmc'"),
        ("f($I0 :flat)", "must be of type 'pmc', not 'int'"),
        ("f($P0 :slurpy)", "unexpected :slurpy"),
        ("(1) = f()", "1 is a constant"),
        ("$P0.bare()", "Bareword method name 'bare' not allowed"),
        ("$S0()", "Sub isn't a PMC"),
        ("set_args '0, 0', 1", "2 flags for 1 values"),
        (".set_arg 1", "unexpected .set_arg"),
        (".begin_call", "is not ended"),
        (".annotate 'a', 1.5", "must be an integer or a string"),
        (r#"say "a\ob""#, r"Illegal escape sequence \o in 'a\ob'"),
        (r#"say "\u12""#, "Illegal escape sequence"),
        (r#"say utf8:"\x{D800}""#, "Invalid character"),
        (r#"say ascii:"é""#, "Invalid character in ASCII string"),
        (r#"say binary:"\x{100}""#, "Lossy conversion"),
        (r#"say ebcdic:"a""#, "Can't make 'ebcdic' encoding strings"),
        ("say 0x10000000000000000", "does not fit in 64 bits"),
        ("say <<'NEVER'", "End of file reached in the heredoc 'NEVER'"),
    ] {
        assert_refused(&in_sub(body), wanted);
    }
}

#[test]
fn structure_and_macros() {
    for (text, wanted) in [
        ("say 1", "outside a .sub"),
        (".sub a\n", "expecting .end"),
        (".sub a\n.sub b\n.end", "unexpected .sub"),
        (".end", "unexpected .end"),
        (".sub a :bogus\n.end", "unexpected :bogus"),
        (".sub \"\\q\"\n.end", "Illegal escape"),
        (".sub a :outer(b)\n.end\n.sub b\n.end", "Undefined :outer sub 'b'"),
        (".include 'lost.pir'", "'lost.pir'"),
        (".lost(1)", "unknown macro or directive '.lost'"),
        (".macro 1\n.endm", "Macro names must be identifiers"),
        (".macro m(a b)\n.endm", "Parameter definition in 'm' must be IDENT"),
        (".macro m(a)", "End of file reached"),
        (".macro m(a)\n.endm\n.m({", "End of file reached"),
        (".macro m(a)\n.endm\n.m", "Macro 'm' needs 1 arguments"),
        (".macro m(a)\n.endm\n.m(1, 2)", "Macro 'm' requires 1 arguments, but 2 given"),
        (".sub a\ngoto .$out\n.end", "Invalid LABEL outside of macro"),
    ] {
        assert_refused(text, wanted);
    }
}

#[test]
fn every_error_is_shown_at_its_place() {
    let body = "\tshow('é', lost)\n.macro m()\n  goto nowhere\n.endm\n.m()";
    golden::assert_golden("errors.txt", &format!("{}\n", try_pir(in_sub(body)).unwrap_err()));
}

#[test]
fn an_error_of_any_step_shows_the_includes_that_led_to_it() {
    let outer = Source::new("outer", ".include 'other'\n\n.include 'middle'\n.include 'other'");
    for (inner, line) in [
        ("\0", 1),
        ("\nsay <<'NEVER'", 2),
        ("\n.include 'lost'", 2),
        ("\n1 +", 2),
        ("\n.end", 2),
        (".include 'other'\n.sub a\nprnt 1\n.end", 3),
    ] {
        let files = [("other", ".sub b\n.end"), ("middle", "\n.include 'inner'"), ("inner", inner)];
        let shown = compile(&outer, Syntax::Pir, &Files(&files)).unwrap_err().to_string();
        let chain = "\n\tincluded from 'middle' line 2\n\tincluded from 'outer' line 3";
        assert!(shown.contains(&format!("in file 'inner' line {line}")), "{shown}");
        assert!(shown.contains(chain) && shown.matches("included").count() == 2, "{shown}");
    }
}

#[test]
fn a_file_that_is_included_twice_shows_the_include_at_fault() {
    let source =
        Source::new("a", ".sub a\n.include 'b'\n.end\n.include 'b'\n.sub c\n.include 'b'\n.end");
    let error = compile(&source, Syntax::Pir, &Files(&[("b", "noop")])).unwrap_err();
    assert_eq!(error.diagnostics()[0].included_from, [("a".into(), 4)]);
}

#[test]
fn reporting_stops_after_many_errors() {
    let error = try_pir(in_sub(&"1 +\n".repeat(1000))).unwrap_err();
    assert_eq!(error.diagnostics().len(), 31);
    assert_eq!(error.diagnostics()[30].message, "Too many errors. Correct some first.");
}

#[test]
fn pasm_has_no_dollar_registers() {
    let error = compile(&Source::new("a", "say $S0"), Syntax::Pasm, &NoIncludes).unwrap_err();
    assert_eq!(error.message(), "'$S0' is not a valid register name in pasm mode");
}

#[test]
fn lines_that_earlier_sources_had_compile_alike() {
    let outcome = |declaration: &str| {
        let text = format!(".sub f\n{declaration}\n  again: inc counter # one more\n.end");
        compile(&Source::new("a.pir", text), Syntax::Pir, &NoIncludes)
    };
    let declarations = [".local int counter", ".local pmc counter", ""];
    let first = declarations.map(outcome);
    assert_eq!(first[2].as_ref().unwrap_err().diagnostics()[0].column(), 14);
    for _ in 0..3 {
        assert_eq!(declarations.map(outcome), first);
    }
}
