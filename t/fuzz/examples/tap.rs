//! The TAP parser: any stream gets a consistent verdict, however it is cut into pieces.

#![no_main]

use corella::harness::tap::{Kind, Parser, Summary, unescape};

fn parse<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> (Summary, usize) {
    let mut parser = Parser::default();
    let mut lines = 0;
    for piece in pieces {
        parser.feed(piece, |line| {
            lines += 1;
            if let Kind::Test(test) = &line.kind {
                unescape(test.description);
            }
        });
    }
    (parser.finish(|_| lines += 1), lines)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let whole = parse([input]);
    assert_eq!(parse(input.chunks(1 + input.len() % 13)), whole);
    let (summary, _) = whole;
    assert!(summary.failed.len() <= summary.run);
    assert!(!summary.passed() || summary.planned == Some(summary.run));
    assert_eq!(summary.failed.labels().next().is_none(), summary.failed.is_empty());
});
