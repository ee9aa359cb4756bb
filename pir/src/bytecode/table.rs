//! A program's strings and subs, which may still be in the bytes of their file.

use super::instructions::File;
use super::wire::{Reader, Wire, Writer};
use super::{Instructions, LoadError};
use crate::verify::{Bounds, Counts};
use crate::{Encoding, Program, StringId, Sub, SubId, Text, TextRef};
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::{Arc, OnceLock};

/// A `Vec` whose items are decoded on first use.
///
/// Indexing, [`get`](Self::get) and [`len`](Self::len) decode no other item. Any other use decodes all.
#[derive(Clone)]
pub struct Table<T>(Items<T>);

#[derive(Clone)]
enum Items<T> {
    Decoded(Vec<T>),
    Stored(Box<Stored<T>>),
}

#[derive(Clone)]
struct Stored<T> {
    file: Arc<File>,
    counts: Counts,
    /// Where each item starts in the file.
    starts: Vec<usize>,
    /// The subs that pass [`Sub::is_entry_point`].
    entry_points: Vec<SubId>,
    each: OnceLock<Box<[OnceLock<Box<T>>]>>,
    all: OnceLock<Vec<T>>,
}

pub trait Item: Sized {
    /// The bytes have been scanned, so this cannot fail.
    fn decode(input: Reader, index: usize, counts: Counts) -> Self;
}

impl<T: Item> Stored<T> {
    fn new(input: &Reader, counts: Counts, starts: Vec<usize>) -> Box<Stored<T>> {
        let (file, each, all) = (input.file.clone(), OnceLock::new(), OnceLock::new());
        Box::new(Stored { file, counts, starts, entry_points: Vec::new(), each, all })
    }

    #[inline]
    fn reader(&self, index: usize) -> Reader<'_> {
        Reader { rest: &self.file.bytes[self.starts[index]..], file: &self.file }
    }

    fn decode(&self, index: usize) -> T {
        T::decode(self.reader(index), index, self.counts)
    }

    fn decode_all(&self) -> Vec<T> {
        (0..self.starts.len()).map(|index| self.decode(index)).collect()
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&T> {
        let each = self.each.get_or_init(|| self.starts.iter().map(|_| OnceLock::new()).collect());
        Some(each.get(index)?.get_or_init(|| Box::new(self.decode(index))))
    }
}

impl<T: Item> Table<T> {
    pub fn len(&self) -> usize {
        match &self.0 {
            Items::Decoded(items) => items.len(),
            Items::Stored(stored) => stored.starts.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        match &self.0 {
            Items::Decoded(items) => items.get(index),
            Items::Stored(stored) => stored.get(index),
        }
    }

    /// Decodes every item, and lets go of the file.
    #[cold]
    pub(super) fn decode_all(&mut self) {
        if let Items::Stored(stored) = &mut self.0 {
            self.0 = Items::Decoded(stored.all.take().unwrap_or_else(|| stored.decode_all()));
        }
    }
}

impl Item for Text {
    fn decode(mut input: Reader, _: usize, _: Counts) -> Text {
        Wire::read(&mut input).unwrap_or_else(|| "".into())
    }
}

impl Table<Text> {
    /// Goes past the strings, checking each.
    pub(super) fn scan(input: &mut Reader) -> Result<Self, LoadError> {
        let count = input.length().ok_or(LoadError::Damaged)?;
        let mut starts = Vec::with_capacity(count.min(Reader::TRUSTED_LENGTH));
        for index in 0..count {
            starts.push(input.position());
            input.text().ok_or(LoadError::Damaged)?.verify(index).map_err(LoadError::Invalid)?;
        }
        Ok(Table(Items::Stored(Stored::new(input, Counts::default(), starts))))
    }
}

impl Item for Sub {
    /// A sub whose body is not valid gets code that tells why.
    fn decode(mut input: Reader, index: usize, counts: Counts) -> Sub {
        let mut sub = Sub::default();
        let start = input.rest;
        let read = input.heading(&mut sub).and_then(|()| input.body(&mut sub));
        let bounds = Bounds::new(counts, SubId(index as u32), &sub);
        let checked = read.ok_or(LoadError::Damaged);
        match checked.and_then(|()| bounds.body(&sub).map_err(LoadError::Invalid)) {
            Ok(()) => sub.code.set_bounds(bounds),
            Err(error) => {
                sub = Sub { code: Instructions::invalid(error), ..Sub::default() };
                Reader { rest: start, ..input }.heading(&mut sub);
            }
        }
        sub
    }
}

impl Table<Sub> {
    /// Goes past the subs, checking the heading of each.
    pub(super) fn scan(input: &mut Reader, counts: Counts) -> Result<Self, LoadError> {
        let count = input.length().ok_or(LoadError::Damaged)?;
        let starts = Vec::with_capacity(count.min(Reader::TRUSTED_LENGTH));
        let (mut stored, mut sub) = (Stored::new(input, counts, starts), Sub::default());
        for index in 0..count {
            let id = SubId(index.try_into().map_err(|_| LoadError::Damaged)?);
            stored.starts.push(input.position());
            input.heading(&mut sub).and_then(|()| input.skip_body()).ok_or(LoadError::Damaged)?;
            counts.heading(id, &sub).map_err(LoadError::Invalid)?;
            if sub.is_entry_point() {
                stored.entry_points.push(id);
            }
        }
        Ok(Table(Items::Stored(stored)))
    }
}

impl Sub {
    /// Whether loading or starting a program may run it: it has a tag or a flag that says so.
    pub fn is_entry_point(&self) -> bool {
        !self.tags.is_empty() || self.flags.main || self.flags.immediate || self.flags.postcomp
    }
}

/// What a loader needs, none of which decodes what is not asked for.
impl Program {
    /// One of its strings, where it lies.
    #[inline]
    pub fn text(&self, id: StringId) -> TextRef<'_> {
        match &self.strings.0 {
            Items::Decoded(strings) => (&strings[id.0 as usize]).into(),
            Items::Stored(stored) => (stored.reader(id.0 as usize).text())
                .unwrap_or(TextRef { encoding: Encoding::Ascii, bytes: &[] }),
        }
    }

    /// A sub of which only the heading may be read: the fields up to [`Sub::tags`].
    pub fn heading<'a>(&'a self, id: SubId, buffer: &'a mut Sub) -> &'a Sub {
        match &self.subs.0 {
            Items::Decoded(subs) => &subs[id.0 as usize],
            Items::Stored(stored) => {
                stored.reader(id.0 as usize).heading(buffer);
                buffer
            }
        }
    }

    /// The subs that pass [`Sub::is_entry_point`], in order.
    pub fn entry_points(&self) -> impl Iterator<Item = (SubId, &Sub)> {
        let (decoded, listed): (&[Sub], &[SubId]) = match &self.subs.0 {
            Items::Decoded(subs) => (subs, &[]),
            Items::Stored(stored) => (&[], &stored.entry_points),
        };
        let found = (0..).map(SubId).zip(decoded).filter(|(_, sub)| sub.is_entry_point());
        found.chain(listed.iter().map(|&id| (id, &self[id])))
    }

    /// Roughly how many bytes it takes before any of it is used.
    pub fn size_in_memory(&self) -> usize {
        let strings = match &self.strings.0 {
            Items::Decoded(all) => all.iter().map(|it| 2 * size_of_val(it) + it.bytes.len()).sum(),
            Items::Stored(stored) => stored.file.bytes.len() + size_of_val(&*stored.starts),
        };
        let size = |sub: &Sub| {
            size_of_val(sub) + size_of_val(&*sub.annotations) + sub.code.size_in_memory()
        };
        let subs = match &self.subs.0 {
            Items::Decoded(all) => all.iter().map(size).sum(),
            Items::Stored(stored) => 3 * size_of_val(&*stored.starts),
        };
        size_of::<Program>() + size_of_val(&*self.constants) + strings + subs
    }
}

impl<T: Item> Deref for Table<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        match &self.0 {
            Items::Decoded(items) => items,
            Items::Stored(stored) => stored.all.get_or_init(|| stored.decode_all()),
        }
    }
}

impl<T: Item> DerefMut for Table<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        if matches!(self.0, Items::Stored(_)) {
            self.decode_all();
        }
        match &mut self.0 {
            Items::Decoded(items) => items,
            Items::Stored(_) => unreachable!("they have just been decoded"),
        }
    }
}

impl<T: Item> Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("the index is within the table")
    }
}

impl<T: Item> IndexMut<usize> for Table<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.deref_mut()[index]
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Table<T> {
    fn from(items: Vec<T>) -> Self {
        Table(Items::Decoded(items))
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Item> IntoIterator for Table<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(mut self) -> Self::IntoIter {
        std::mem::take(&mut *self).into_iter()
    }
}

impl<'a, T: Item> IntoIterator for &'a Table<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Item> IntoIterator for &'a mut Table<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Item + PartialEq> PartialEq for Table<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Item + std::fmt::Debug> std::fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

impl Program {
    pub(super) fn write(&self, out: &mut Writer) {
        self.files.write(out);
        self.strings.write(out);
        self.libraries.write(out);
        self.constants.write(out);
        (self.subs.len() as u64).write(out);
        self.subs.iter().for_each(|sub| out.sub(sub));
    }

    /// Reads all that is not a string or a sub, and finds where each of those is.
    pub(super) fn scan(input: &mut Reader) -> Result<Program, LoadError> {
        let files = Wire::read(input).ok_or(LoadError::Damaged)?;
        let strings = Table::<Text>::scan(input)?;
        let libraries = Wire::read(input).ok_or(LoadError::Damaged)?;
        let constants = Wire::read(input).ok_or(LoadError::Damaged)?;
        let mut program = Program { files, strings, libraries, constants, ..Program::default() };
        program.subs = Table::<Sub>::scan(input, Counts::of(&program))?;
        if !input.rest.is_empty() {
            return Err(LoadError::Damaged);
        }
        program.verify_references().map_err(LoadError::Invalid)?;
        Ok(program)
    }
}
