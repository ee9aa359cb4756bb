//! The loader: any file is refused, or holds a program that is safe to list, link and run.

#![no_main]

use corella::pir::Program;

const CHECKSUM_AT: usize = 12;

/// This opens a file as the command does, with each sub verified at its first call.
const CALL_EVERY_SUB: &str = "
.sub call_every_sub
    .param string file
    $P0 = new 'PackfileView'
    $P0.'deserialize'(file)
    $P0 = $P0.'all_subs'()
    push_eh next
  next:
    unless $P0 goto done
    $P1 = shift $P0
    $P1()
    goto next
  done:
.end";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut file = input.to_vec();
    // A right checksum lets the damage reach what lies behind it.
    if let Some((header, body)) = file.split_first_chunk_mut::<{ CHECKSUM_AT + 4 }>() {
        header[CHECKSUM_AT..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    }
    match Program::from_bytes(&file) {
        Ok(program) => corella_fuzz::check_tools(&program),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
    if Program::from_bytes_lazily(&file).is_ok() {
        corella_fuzz::briefly(|engine| {
            engine.load_source(CALL_EVERY_SUB)?;
            engine.call(&engine.global("call_every_sub")?, &file[..])
        });
    }
});
