//! The parses of lines that have come up in more than one source.
//!
//! A program that compiles as it runs, as PGE does for each regex, fills in the same templates every
//! time. A parse borrows its line, so both are kept for good, up to a small limit for the process.

use super::syntax::ParsedLine;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::{BuildHasher, Hasher};
use std::sync::{LazyLock, Mutex, MutexGuard};

const MAX_LINES: usize = 4096;
const MAX_LENGTH: usize = 160;

/// A line's text and its parse. Lines that read the same share one.
pub struct Distinct<'a> {
    pub text: &'a str,
    pub parsed: ParsedLine<'a>,
}

#[derive(Default)]
pub struct KnownLines {
    hasher: DefaultHashBuilder,
    lines: HashTable<&'static Distinct<'static>>,
    /// Part of the hash of each line that has been seen lately, at a place that the rest chooses.
    sightings: Vec<u16>,
}

fn hash_with(hasher: &DefaultHashBuilder, text: &str) -> u64 {
    let mut state = hasher.build_hasher();
    state.write(text.as_bytes());
    state.finish()
}

impl KnownLines {
    /// `None` while another thread is using them.
    pub fn shared() -> Option<MutexGuard<'static, KnownLines>> {
        static SHARED: LazyLock<Mutex<KnownLines>> = LazyLock::new(Mutex::default);
        SHARED.try_lock().ok()
    }

    #[inline]
    pub fn hash(&self, text: &str) -> u64 {
        hash_with(&self.hasher, text)
    }

    #[inline]
    pub fn get(&self, hash: u64, text: &str) -> Option<&'static Distinct<'static>> {
        self.lines.find(hash, |known| known.text == text).copied()
    }

    /// Notes a line that is new to its source. Says whether an earlier source seems to have had it.
    #[inline]
    pub fn is_worth_keeping(&mut self, hash: u64, text: &str) -> bool {
        if self.lines.len() == MAX_LINES || text.len() > MAX_LENGTH {
            return false;
        }
        self.sightings.resize(MAX_LINES, 0);
        let mark = (hash >> 32) as u16;
        std::mem::replace(&mut self.sightings[hash as usize % MAX_LINES], mark) == mark
    }

    /// The line must parse.
    #[cold]
    pub fn keep(
        &mut self,
        text: &str,
        parse: impl FnOnce(&'static str) -> Option<ParsedLine<'static>>,
    ) {
        let text: &'static str = Box::leak(text.into());
        if let Some(parsed) = parse(text) {
            let hash = |line: &&Distinct| hash_with(&self.hasher, line.text);
            let line = &*Box::leak(Box::new(Distinct { text, parsed }));
            self.lines.insert_unique(hash(&line), line, hash);
        }
    }
}
