//! Telling this build of Corella from every other.

use std::os::unix::fs::MetadataExt;
use std::{fs, io};

/// The linker's hash of this code, which copies share. Failing that, where and when its file was made.
pub fn identity() -> io::Result<Vec<u8>> {
    #[cfg(target_os = "linux")]
    if let Some(id) = notes().find_map(build_id) {
        return Ok(id.into());
    }
    // The link leads to the running file even after another has taken its name.
    let link = fs::metadata("/proc/self/exe");
    let file = link.or_else(|_| fs::metadata(std::env::current_exe()?))?;
    let numbers = [file.dev(), file.ino(), file.len(), file.ctime() as _, file.ctime_nsec() as _];
    Ok(numbers.map(u64::to_le_bytes).concat())
}

/// The note segments of the executable or shared library that holds this code.
#[cfg(target_os = "linux")]
fn notes() -> impl Iterator<Item = &'static [u8]> {
    unsafe extern "C" {
        /// The linker puts this symbol on the file's header.
        static __ehdr_start: libc::Elf64_Ehdr;
    }
    let at = |offset: u64| {
        let start = (&raw const __ehdr_start).expose_provenance();
        std::ptr::with_exposed_provenance::<u8>(start + offset as usize)
    };
    // SAFETY: the first segment is mapped for good, and starts with the header and this table.
    let segments: &[libc::Elf64_Phdr] = unsafe {
        std::slice::from_raw_parts(at(__ehdr_start.e_phoff).cast(), __ehdr_start.e_phnum.into())
    };
    let first = segments.iter().find(|it| it.p_type == libc::PT_LOAD && it.p_offset == 0);
    let mapped = first.map_or(0, |first| first.p_filesz);
    let is_note = move |it: &&libc::Elf64_Phdr| {
        it.p_type == libc::PT_NOTE && it.p_offset + it.p_filesz <= mapped
    };
    // SAFETY: these notes are within the first segment too.
    let bytes = move |it: &libc::Elf64_Phdr| unsafe {
        std::slice::from_raw_parts(at(it.p_offset), it.p_filesz as usize)
    };
    segments.iter().filter(is_note).map(bytes)
}

/// A note is the sizes of its name and its content, its type, and then the name and the content.
#[cfg(target_os = "linux")]
fn build_id(mut notes: &[u8]) -> Option<&[u8]> {
    const NT_GNU_BUILD_ID: usize = 3;
    loop {
        let [name_size, size, kind] = *notes.split_off(..12)?.as_chunks().0 else { return None };
        let [name_size, size, kind] =
            [name_size, size, kind].map(|it| u32::from_ne_bytes(it) as usize);
        let name = notes.split_off(..name_size.next_multiple_of(4))?;
        let content = notes.split_off(..size.next_multiple_of(4))?;
        if kind == NT_GNU_BUILD_ID && name == b"GNU\0" {
            return Some(content);
        }
    }
}
