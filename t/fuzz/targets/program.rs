//! The whole machine: any source that compiles runs to a result or an exception.

#![no_main]

use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    let mut verdict = Corpus::Reject;
    corella_fuzz::briefly(|engine| {
        let program = engine.compile("main.pir", input)?;
        verdict = Corpus::Keep;
        engine.set_torture(input.len().is_multiple_of(64));
        engine.run(program, &["main.pir"])
    });
    verdict
});
