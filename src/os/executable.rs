//! Copies of this program that carry a payload.
//!
//! The payload is an ELF section of its own, since `strip` drops whatever is merely appended. A
//! copy also has a mark changed in its data, so the original starts without reading its own file.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;

/// LLVM's `strip` and that of elfutils keep an unloaded section only if its name starts like this.
const SECTION: &[u8] = b".gnu.warning.corella.bundle\0";

/// Its last byte is 1 in a copy.
static MARK: [u8; 32] = *b"Corella: has this a payload? ->\0";

/// The places of the ELF header's `e_shoff`, `e_shnum` and `e_shstrndx`.
const TABLE_OFFSET: usize = 0x28;
const SECTION_COUNT: usize = 0x3c;
const NAMES_INDEX: usize = 0x3e;

/// The places of a section header's `sh_name`, `sh_type`, `sh_offset` and `sh_size`.
const NAME: usize = 0;
const TYPE: usize = 4;
const OFFSET: usize = 0x18;
const SIZE: usize = 0x20;

const PROGBITS: u32 = 1;

/// The file's header or a section's, which have the same size in a 64-bit file.
type Header = [u8; 64];

struct Sections {
    headers: Vec<Header>,
    names_index: usize,
    names: Vec<u8>,
}

/// The compiler must not assume the value that it wrote.
fn mark() -> &'static [u8; 32] {
    std::hint::black_box(&MARK)
}

fn get<const N: usize>(header: &Header, place: usize) -> [u8; N] {
    std::array::from_fn(|index| header[place + index])
}

fn set<const N: usize>(bytes: &mut [u8], place: usize, value: [u8; N]) {
    bytes[place..place + N].copy_from_slice(&value);
}

fn not_elf() -> io::Error {
    io::Error::other("it is not a whole 64-bit ELF executable")
}

fn read_at(file: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    if offset.saturating_add(size) > file.metadata()?.len() {
        return Err(not_elf());
    }
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, offset).map(|()| bytes)
}

fn contents(file: &File, section: &Header) -> io::Result<Vec<u8>> {
    let [offset, size] = [OFFSET, SIZE].map(|place| u64::from_ne_bytes(get(section, place)));
    read_at(file, offset, size)
}

impl Sections {
    fn read(file: &File) -> io::Result<Sections> {
        let mut header: Header = [0; _];
        file.read_exact_at(&mut header, 0)?;
        if !header.starts_with(b"\x7fELF\x02") {
            return Err(not_elf());
        }
        let offset = u64::from_ne_bytes(get(&header, TABLE_OFFSET));
        let [count, names_index] =
            [SECTION_COUNT, NAMES_INDEX].map(|at| u16::from_ne_bytes(get(&header, at)) as usize);
        let table = read_at(file, offset, (count * size_of::<Header>()) as u64)?;
        let headers = table.as_chunks().0.to_vec();
        let names = contents(file, headers.get(names_index).ok_or_else(not_elf)?)?;
        Ok(Sections { headers, names_index, names })
    }
}

/// What this program carries, if it is such a copy.
pub fn payload() -> io::Result<Option<Vec<u8>>> {
    if mark().ends_with(&[0]) {
        return Ok(None);
    }
    let file = File::open(std::env::current_exe()?)?;
    let Sections { headers, names, .. } = Sections::read(&file)?;
    let is_payload = |header: &&Header| {
        let start = u32::from_ne_bytes(get(header, NAME)) as usize;
        names.get(start..).is_some_and(|name| name.starts_with(SECTION))
    };
    let section = headers.iter().find(is_payload);
    contents(&file, section.ok_or_else(|| io::Error::other("its section was removed"))?).map(Some)
}

/// The bytes of a copy of this program that carries `payload`.
pub fn copy_with(payload: &[u8]) -> io::Result<Vec<u8>> {
    let path = std::env::current_exe()?;
    let Sections { mut headers, names_index, mut names } = Sections::read(&File::open(&path)?)?;
    let mut copy = fs::read(path)?;
    let mark_offset = memchr::memmem::find(&copy, mark()).ok_or_else(not_elf)?;
    copy[mark_offset + MARK.len() - 1] = 1;

    let mut section: Header = [0; _];
    set(&mut section, NAME, (names.len() as u32).to_ne_bytes());
    set(&mut section, TYPE, PROGBITS.to_ne_bytes());
    names.extend(SECTION);
    for (header, bytes) in [(&mut section, payload), (&mut headers[names_index], &names)] {
        set(header, OFFSET, (copy.len() as u64).to_ne_bytes());
        set(header, SIZE, (bytes.len() as u64).to_ne_bytes());
        copy.extend(bytes);
    }
    headers.push(section);

    let table_offset = copy.len().next_multiple_of(size_of::<u64>());
    copy.resize(table_offset, 0);
    copy.extend(headers.as_flattened());
    set(&mut copy, TABLE_OFFSET, (table_offset as u64).to_ne_bytes());
    set(&mut copy, SECTION_COUNT, (headers.len() as u16).to_ne_bytes());
    Ok(copy)
}
