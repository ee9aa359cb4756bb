//! The whole machine: any source that compiles runs to a result or an exception, and to the
//! same one in both tiers.

#![no_main]

use corella::Engine;
use corella_fuzz::Writer;
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    match Engine::new().compile("main.pir", input) {
        Ok(program) if corella_fuzz::check_tiers(&program, input.len()) => Corpus::Keep,
        _ => Corpus::Reject,
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut writer = Writer(fastrand::Rng::with_seed(seed.into()));
    let longer = writer.extend(&data[..size]);
    if seed.is_multiple_of(8) || longer.len() > max_size {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    data[..longer.len()].copy_from_slice(&longer);
    longer.len()
});
