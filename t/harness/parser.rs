//! The TAP parser, on known streams and on arbitrary bytes.

use corella::harness::tap::{Kind, MAX_LINE, Parser, Summary, unescape};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The summary, and a description of every line.
fn parse<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> (Summary, Vec<String>) {
    let mut parser = Parser::default();
    let mut lines = Vec::new();
    for piece in pieces {
        parser.feed(piece, |line| lines.push(format!("{line:?}")));
    }
    let summary = parser.finish(|line| lines.push(format!("{line:?}")));
    (summary, lines)
}

/// A summary in the notation of the tables.
fn verdict(summary: &Summary) -> String {
    let result = match summary {
        Summary { bail_out: Some(_), .. } => "BAIL",
        _ if !summary.passed() => "FAIL",
        Summary { skip_all: Some(_), .. } => "SKIP",
        _ => "PASS",
    };
    let counts = [
        ("run", summary.run),
        ("failed", summary.failed.len()),
        ("skipped", summary.skipped),
        ("todo", summary.todo),
        ("bonus", summary.todo_passed.len()),
        ("errors", summary.error_count),
    ];
    let counts = counts.iter().filter(|(_, count)| *count > 0);
    counts.fold(result.into(), |text, (name, count)| format!("{text} {name}={count}"))
}

/// `|` is a newline and `%XX` a byte.
fn decode(stream: &str) -> Vec<u8> {
    let stream = stream.replace('|', "\n");
    let mut pieces = stream.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap());
    for piece in pieces {
        bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
        bytes.extend(piece[2..].bytes());
    }
    bytes
}

fn check_table(table: &str) {
    let rows: Vec<_> =
        table.lines().filter(|row| !row.is_empty() && !row.starts_with('#')).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (expected, stream) = row.split_once(" <-").unwrap();
        let stream = decode(stream.strip_prefix(' ').unwrap_or(stream));
        let whole = parse([&stream[..]]);
        assert_eq!(verdict(&whole.0), expected.trim_end(), "{row}");
        assert_eq!(parse(stream.chunks(1)), whole, "{row}");
    }
}

#[test]
fn agrees_with_perl() {
    check_table(include_str!("streams-as-perl.txt"));
}

#[test]
fn reads_what_perl_does_not() {
    check_table(include_str!("streams-beyond-perl.txt"));
}

#[test]
fn reads_the_examples_of_version_14() {
    check_table(include_str!("streams-version-14.txt"));
}

#[test]
fn reads_descriptions_and_reasons_as_version_14_says() {
    for (line, expected) in [
        ("ok 1 plain words", "plain words|None|"),
        ("ok 1 - plain words", "plain words|None|"),
        ("ok 1 - # SKIP no tape", "|Some(Skip)|no tape"),
        ("ok 1 # skip no tape", "|Some(Skip)|no tape"),
        ("ok 1 - #sKiP no tape", "|Some(Skip)|no tape"),
        ("ok 1 - rewinds # Skipped", "rewinds|Some(Skip)|"),
        ("ok 1 - rewinds # Skipped: no tape", "rewinds|Some(Skip)|no tape"),
        ("ok 1 opens guide.html#skip at once", "opens guide.html#skip at once|None|"),
        ("ok 1 - lamp # todo", "lamp|Some(Todo)|"),
        (r"ok 1 - lamp \# todo", "lamp # todo|None|"),
        (r"ok 1 - lamp # todo bulb \# 2", "lamp|Some(Todo)|bulb # 2"),
        ("ok 1 - lamp # todo bulb # 2", "lamp|Some(Todo)|bulb # 2"),
        (r"ok 1 - lamp \\# todo bulb \# 2", r"lamp \|Some(Todo)|bulb # 2"),
        (r"ok 1 - lamp \\# todo bulb # 2", r"lamp \|Some(Todo)|bulb # 2"),
        ("ok 1 - lamp # shade # todo", "lamp # shade # todo|None|"),
        (r"ok 1 - lamp \\\\\\\# todo", r"lamp \\\# todo|None|"),
        (r"ok 1 - a \# \\ b # TODO c \# \\", r"a # \ b|Some(Todo)|c # \"),
        ("ok 3rd time", "3rd time|None|"),
    ] {
        let mut parts = String::new();
        Parser::assuming_version(14).feed(format!("{line}\n").as_bytes(), |line| {
            if let Kind::Test(test) = line.kind {
                let [description, reason] = [test.description, test.reason].map(unescape);
                parts = format!("{description}|{:?}|{reason}", test.directive);
            }
        });
        assert_eq!(parts, expected, "{line}");
    }
    let reason = |stream: &[u8]| parse([stream]).0.bail_out.unwrap();
    assert_eq!(reason(b"TAP version 14\nBail out! no \\# and no \\\\"), r"no # and no \");
}

#[test]
fn splits_a_test_point_into_its_parts() {
    let mut parts = Vec::new();
    Parser::default().feed(
        br"not ok - a \# b \\ c\d # todo not \# yet
",
        |line| {
            if let Kind::Test(test) = line.kind {
                parts.push((test.number, unescape(test.description), unescape(test.reason)));
            }
        },
    );
    assert_eq!(parts, [(Some(1), r"a # b \ c\d".into(), "not # yet".into())]);
}

#[test]
fn cuts_an_endless_line_and_carries_on() {
    let stream = [b"1..2\nok ", &vec![b'x'; 3 * MAX_LINE][..], b"\nok\n"].concat();
    for piece_size in [4096, stream.len()] {
        let mut parser = Parser::default();
        let mut lengths = Vec::new();
        for piece in stream.chunks(piece_size) {
            parser.feed(piece, |line| lengths.push(line.text.len()));
        }
        assert_eq!(lengths, [4, MAX_LINE, 2]);
        assert!(parser.finish(|_| {}).passed());
    }
}

#[test]
fn counts_every_fault_but_lists_only_the_first() {
    let mut parser = Parser::default();
    parser.feed("not ok 0\n".repeat(5000).as_bytes(), |_| {});
    let summary = parser.finish(|_| {});
    assert_eq!((summary.failed.len(), summary.error_count), (5000, 5001));
    assert_eq!(summary.errors.len(), 1000);
    assert_eq!(summary.failed.labels().last().unwrap(), "and 4000 more");
}

/// Bytes, mixed with enough of TAP's words to reach every rule.
fn tap_like_bytes() -> impl Strategy<Value = Vec<u8>> {
    let words = "|,|,|ok,|ok ,|not ok ,|1..,0,1,2,99999999999999999999, ,|    ,    ok,#,\\, # SKIP,\
                 # todo, todo 1,%0D,|  ---|,|  ...|,|Bail out!,|pragma +strict|";
    let word = proptest::sample::select(words.split(',').map(decode).collect::<Vec<_>>());
    let token = prop_oneof![4 => word, 1 => proptest::collection::vec(any::<u8>(), 0..6)];
    let version = proptest::sample::select(&["", "TAP version 13\n", "TAP version 14\n"]);
    (version, proptest::collection::vec(token, 0..40))
        .prop_map(|(version, tokens)| [version.as_bytes(), &tokens.concat()].concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_parse_the_same_however_they_are_split(
        bytes in tap_like_bytes(),
        sizes in proptest::collection::vec(0..20usize, 0..30),
    ) {
        let mut rest = &bytes[..];
        let mut pieces: Vec<_> = sizes.iter().filter_map(|&size| rest.split_off(..size)).collect();
        pieces.push(rest);
        let (summary, lines) = parse([&bytes[..]]);
        prop_assert!(summary.failed.len() <= summary.run);
        prop_assert!(!summary.passed() || summary.planned == Some(summary.run));
        prop_assert_eq!(parse(pieces), (summary, lines));
    }
}
