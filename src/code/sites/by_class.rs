//! Caches that go by an object's class word.

use super::class_object;
use hashbrown::HashMap;
use pmc::prelude::*;
use std::cell::RefCell;
use std::hash::{BuildHasherDefault, Hasher};

/// A site keeps its classes alive, so one that has met more than this starts afresh.
const MAX_CLASSES: usize = 128;
/// The class word of no object, null included.
const NO_CLASS: usize = 1;

/// An answer for each class word that a site has met.
pub struct ByClass<T> {
    first: [Cell<(usize, T)>; 2],
    others: RefCell<HashMap<usize, T, BuildHasherDefault<AddressHasher>>>,
}

#[derive(Default)]
struct AddressHasher(u64);

impl Hasher for AddressHasher {
    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 32
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    #[inline(always)]
    fn write_usize(&mut self, word: usize) {
        self.0 = (self.0 ^ word as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}

/// The byte offset of an attribute in its object.
#[derive(Clone, Copy, Default)]
pub struct Offset(pub u16);

/// Makes a [`ByClass`] a set of classes.
#[derive(Clone, Copy, Default)]
pub struct NoAnswer;

/// What a [`ByClass`] holds.
pub trait Answer: Copy + Default + Trace {}

impl<T: Copy + Default + Trace> Answer for T {}

impl Trace for Offset {
    fn trace(&self, _: &mut Tracer) {}
}

impl Trace for NoAnswer {
    fn trace(&self, _: &mut Tracer) {}
}

impl<T: Answer> Trace for ByClass<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries()
            .iter()
            .for_each(|&(word, answer)| (class_object(word), answer).trace(tracer));
    }
}

impl<T: Answer> Default for ByClass<T> {
    fn default() -> Self {
        let first = std::array::from_fn(|_| Cell::new((NO_CLASS, T::default())));
        ByClass { first, others: RefCell::default() }
    }
}

impl<T: Answer> ByClass<T> {
    #[inline(always)]
    pub fn get(&self, class_word: usize) -> Option<T> {
        match self.first.iter().map(Cell::get).find(|entry| entry.0 == class_word) {
            Some((_, answer)) => Some(answer),
            None => self.get_other(class_word),
        }
    }

    #[inline(never)]
    fn get_other(&self, class_word: usize) -> Option<T> {
        self.others.borrow().get(&class_word).copied()
    }

    fn first(&self) -> impl Iterator<Item = (usize, T)> {
        self.first.iter().map(Cell::get).filter(|entry| entry.0 != NO_CLASS)
    }

    pub fn count(&self) -> usize {
        self.first().count() + self.others.borrow().len()
    }

    /// Each class word with its answer.
    pub fn entries(&self) -> smallvec::SmallVec<[(usize, T); 4]> {
        let others = self.others.borrow();
        self.first().chain(others.iter().map(|(&word, &answer)| (word, answer))).collect()
    }

    /// `object` is what the answer refers to, or null. Returns whether the class word is new.
    pub fn add(&self, rt: &Runtime, class_word: usize, answer: T, object: Pmc) -> bool {
        if self.get(class_word).is_some() {
            return false;
        }
        rt.heap.keep_for_cache(class_object(class_word));
        rt.heap.keep_for_cache(object);
        if let Some(free) = self.first.iter().find(|entry| entry.get().0 == NO_CLASS) {
            free.set((class_word, answer));
            return true;
        }
        let mut others = self.others.borrow_mut();
        let is_full = others.len() == MAX_CLASSES;
        if is_full {
            others.clear();
        }
        others.insert(class_word, answer);
        !is_full
    }

    pub fn clear(&self) {
        self.first.iter().for_each(|entry| entry.set((NO_CLASS, T::default())));
        self.others.borrow_mut().clear();
    }
}

/// What an op gives for each class word, until the epoch changes. A string that it gives is interned.
#[derive(Default)]
pub struct Answers {
    pub epoch: Cell<u64>,
    pub by_class: ByClass<Value>,
    /// The further classes that the op has met while an override stood in for it.
    pub met_overridden: ByClass<NoAnswer>,
}

impl Answers {
    #[inline(always)]
    pub fn get(&self, rt: &Runtime, class_word: usize) -> Option<Value> {
        self.by_class.get(class_word).filter(|_| self.epoch.get() == rt.epoch().get())
    }
}
