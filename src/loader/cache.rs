//! The compile cache: what source and Parrot's bytecode have been made into, as our bytecode.
//!
//! An entry's key is a hash of the build's identity and of the file's content. For source it
//! also covers the path and the syntax. What a source includes depends on the search path, so its
//! entry lists each `.include` with a hash of what was found, and is used only if the same is found
//! again. Whatever goes wrong, the file is compiled as if there were no cache.
//!
//! An entry is the bytecode, then the *notes* (the macros and the includes), the size of the
//! bytecode, and a checksum. The bytecode comes first so that it can be used where it was read.

use super::parts::{join, split};
use crate::code::runs_when_compiled;
use crate::os::build;
use crate::os::cache_folder::CacheFolder;
use hashbrown::HashMap;
use pir::{CompileError, Includes, Program, Session, Source, Syntax};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

pub const DEFAULT_CACHE_SIZE: u64 = 128 << 20;

pub struct Cache {
    folder: CacheFolder,
    /// Another build may compile the same source differently.
    build: Vec<u8>,
}

/// Remembers what each `.include` has found, so that no file is read twice.
struct Recorder<'a> {
    includes: &'a dyn Includes,
    /// By the name and the including path, each with whether the compiler has asked for it.
    found: RefCell<HashMap<(String, String), (Source, bool)>>,
}

impl Recorder<'_> {
    fn look_up(&self, name: &str, including: &str, is_used: bool) -> Result<Source, String> {
        let (mut found, key) = (self.found.borrow_mut(), (name.into(), including.into()));
        let (source, was_used) = match found.entry(key) {
            hashbrown::hash_map::Entry::Occupied(known) => known.into_mut(),
            hashbrown::hash_map::Entry::Vacant(new) => {
                new.insert((self.includes.find(name, including)?, false))
            }
        };
        *was_used |= is_used;
        Ok(source.clone())
    }

    /// One note for each include that the compiler has asked for.
    fn notes(&self) -> Vec<Vec<u8>> {
        let note = |(name, including): &(String, String), source: &Source| {
            let hash = xxh3_128(&source.bytes).to_le_bytes();
            join([name.as_bytes(), including.as_bytes(), source.path.as_bytes(), &hash])
        };
        let found = self.found.borrow();
        let used = found.iter().filter(|(_, (_, is_used))| *is_used);
        used.map(|(key, (source, _))| note(key, source)).collect()
    }

    /// `None` unless the include of this note gives what it gave before.
    fn confirm(&self, note: &[u8]) -> Option<()> {
        let [name, including, path, hash] = split(note)?[..] else { return None };
        let (name, including) = (str::from_utf8(name).ok()?, str::from_utf8(including).ok()?);
        let source = self.look_up(name, including, false).ok()?;
        let is_same =
            source.path.as_bytes() == path && xxh3_128(&source.bytes).to_le_bytes() == hash;
        is_same.then_some(())
    }
}

impl Includes for Recorder<'_> {
    fn find(&self, name: &str, including_path: &str) -> Result<Source, String> {
        self.look_up(name, including_path, true)
    }

    /// It needs no note, since loading the program looks again.
    fn has_shared_object(&self, name: &str) -> bool {
        self.includes.has_shared_object(name)
    }
}

/// The key is part of it, so an entry under another's name does not pass.
fn checksum(key: u128, content: &[u8]) -> [u8; 16] {
    (xxh3_128(content) ^ key).to_le_bytes()
}

impl Cache {
    pub fn new(folder: PathBuf, most_bytes: u64) -> Option<Cache> {
        let identity = build::identity().ok()?;
        // The program may change the current folder.
        let folder = CacheFolder::new(std::path::absolute(folder).ok()?, most_bytes);
        let build = join([env!("CARGO_PKG_VERSION").as_bytes(), &identity]);
        Some(Cache { folder, build })
    }

    /// A folder in which an executable has its own name, and also `parrot`.
    pub fn alias_as_parrot(&self, executable: &std::path::Path) -> Option<PathBuf> {
        let key = xxh3_128(executable.as_os_str().as_encoded_bytes());
        self.folder.links_to(executable, key, &[executable.file_name()?, "parrot".as_ref()]).ok()
    }

    /// `kind` tells what the content is, and all else that decides what it is made into.
    fn key(&self, kind: &[u8], content_hash: u128) -> u128 {
        xxh3_128(&join([&self.build, kind, &content_hash.to_le_bytes()]))
    }

    /// An entry's bytecode and notes.
    fn read(&self, key: u128) -> Option<(Vec<u8>, Vec<u8>)> {
        let mut bytes = self.folder.read(key)?;
        let (content, sum) = bytes.split_last_chunk()?;
        let (both, size) = content.split_last_chunk().filter(|_| *sum == checksum(key, content))?;
        let size = usize::try_from(u64::from_le_bytes(*size)).ok()?;
        let notes = both.get(size..)?.to_vec();
        bytes.truncate(size);
        Some((bytes, notes))
    }

    fn write(&self, key: u128, program: &Program, notes: impl FnOnce() -> Vec<u8>) {
        _ = self.folder.write(key, || {
            let mut bytes = program.try_to_bytes().ok()?;
            let size = bytes.len() as u64;
            bytes.extend(notes());
            bytes.extend(size.to_le_bytes());
            bytes.extend(checksum(key, &bytes));
            Some(bytes)
        });
    }

    /// Does what [`Session::compile`] does, for a session that has compiled nothing yet.
    pub(super) fn compile(
        &self,
        session: &mut Session,
        source: &Source,
        syntax: Syntax,
        includes: &dyn Includes,
    ) -> Result<Program, CompileError> {
        let kind = [&[syntax as u8], source.path.as_bytes()].concat();
        let key = self.key(&kind, xxh3_128(&source.bytes));
        let recorder = Recorder { includes, found: RefCell::default() };
        if let Some(program) = self.compiled(key, session, &recorder) {
            return Ok(program);
        }
        let program = session.compile(source, syntax, &recorder)?;
        if !runs_when_compiled(&program) {
            self.write(key, &program, || {
                let (macros, includes) = (session.save_macros(), recorder.notes());
                join([&macros].into_iter().chain(&includes).map(Vec::as_slice))
            });
        }
        Ok(program)
    }

    fn compiled(&self, key: u128, session: &mut Session, recorder: &Recorder) -> Option<Program> {
        let (bytecode, notes) = self.read(key)?;
        let notes = split(&notes)?;
        let (macros, includes) = notes.split_first()?;
        includes.iter().try_for_each(|note| recorder.confirm(note))?;
        let program = Program::from_intact_bytes(bytecode).ok()?;
        session.restore_macros(macros.to_vec());
        Some(program)
    }

    /// Does what [`Program::from_bytes_lazily`] does, for Parrot's bytecode.
    pub(super) fn translate(&self, bytes: &[u8]) -> Result<Program, pir::LoadError> {
        let key = self.key(&[], xxh3_128(bytes));
        if let Some(program) = self.translated(key) {
            return Ok(program);
        }
        let program = Program::from_bytes_lazily(bytes)?;
        self.write(key, &program, Vec::new);
        Ok(program)
    }

    fn translated(&self, key: u128) -> Option<Program> {
        Program::from_intact_bytes(self.read(key)?.0).ok()
    }

    /// The program of a file that is Parrot's bytecode, if that is known. The file is several times
    /// the size of its entry, so it is hashed in pieces and never held.
    pub(super) fn translation_of(&self, mut file: &File) -> io::Result<Option<Program>> {
        let mut start = [0; 8];
        file.read_exact(&mut start)?;
        if !pir::is_parrot_bytecode(&start) {
            return Ok(None);
        }
        let (mut hasher, mut piece) = (Xxh3Default::new(), vec![0; 64 << 10]);
        hasher.update(&start);
        loop {
            match file.read(&mut piece)? {
                0 => return Ok(self.translated(self.key(&[], hasher.digest128()))),
                size => hasher.update(&piece[..size]),
            }
        }
    }
}
