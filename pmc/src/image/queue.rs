//! The objects whose bodies are still to come.

use crate::heap::Scratch;

/// First in, first out. It is two vectors, whose `push` is inlined where `VecDeque`'s is a call
/// that took a fifth of a large freeze.
pub struct Queue<T: Copy> {
    taking: Scratch<T>,
    taken: usize,
    adding: Scratch<T>,
}

impl<T: Copy> Default for Queue<T> {
    fn default() -> Self {
        Queue { taking: Scratch::default(), taken: 0, adding: Scratch::default() }
    }
}

impl<T: Copy> Queue<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.adding.push(item);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        if self.taken == self.taking.len() {
            self.taking.clear();
            self.taken = 0;
            std::mem::swap(&mut self.taking, &mut self.adding);
        }
        let next = *self.taking.get(self.taken)?;
        self.taken += 1;
        Some(next)
    }

    pub fn clear(&mut self) {
        self.taken = self.taking.len();
        self.adding.clear();
    }
}
