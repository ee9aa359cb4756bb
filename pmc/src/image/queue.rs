//! The objects whose bodies are still to come.

/// First in, first out. It is two vectors, whose `push` is inlined where `VecDeque`'s is a call
/// that took a fifth of a large freeze.
pub struct Queue<T> {
    taking: Vec<T>,
    taken: usize,
    adding: Vec<T>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Queue { taking: Vec::new(), taken: 0, adding: Vec::new() }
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
