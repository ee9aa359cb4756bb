//! Parrot's bytecode and freeze images, which start alike and have no checksum to correct.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    corella_fuzz::check_bytecode(file);
    corella_fuzz::check_image(file);
});
