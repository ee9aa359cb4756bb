//! The loader: any file is refused, or holds a program that is safe to list, link and run.

#![no_main]

const CHECKSUM_AT: usize = 12;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = input.to_vec();
    // A right checksum lets the damage reach what lies behind it.
    if let Some((header, body)) = file.split_first_chunk_mut::<{ CHECKSUM_AT + 4 }>() {
        header[CHECKSUM_AT..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    corella_fuzz::check_bytecode(&file);
});
