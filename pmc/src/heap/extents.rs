//! [`Extents`]: a set of free address ranges.

use std::collections::{BTreeMap, BTreeSet};

/// Ranges that touch are joined.
#[derive(Default)]
pub(super) struct Extents {
    len_by_start: BTreeMap<usize, usize>,
    by_len: BTreeSet<(usize, usize)>,
    bytes: usize,
}

impl Extents {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns the start and the length of the range that it has become part of.
    pub fn add(&mut self, mut start: usize, mut len: usize) -> (usize, usize) {
        len += self.remove(start + len);
        if let Some((&before, &before_len)) = self.len_by_start.range(..start).next_back()
            && before + before_len == start
        {
            len += self.remove(before);
            start = before;
        }
        self.insert(start, len);
        (start, len)
    }

    /// Cuts `len` bytes from the shortest range that has them, and returns their start.
    pub fn take(&mut self, len: usize) -> Option<usize> {
        let &(found, start) = self.by_len.range((len, 0)..).next()?;
        self.remove(start);
        if found > len {
            self.insert(start + len, found - len);
        }
        Some(start)
    }

    /// Removes the longest range, and returns its start and length.
    pub fn take_longest(&mut self) -> Option<(usize, usize)> {
        let &(_, start) = self.by_len.last()?;
        Some((start, self.remove(start)))
    }

    /// Removes the range that starts there, and returns its length, which is 0 if there is none.
    pub fn remove(&mut self, start: usize) -> usize {
        let Some(len) = self.len_by_start.remove(&start) else { return 0 };
        self.by_len.remove(&(len, start));
        self.bytes -= len;
        len
    }

    fn insert(&mut self, start: usize, len: usize) {
        self.len_by_start.insert(start, len);
        self.by_len.insert((len, start));
        self.bytes += len;
    }
}

#[cfg(test)]
mod tests {
    use super::Extents;

    #[test]
    fn neighbours_join_and_the_closest_fit_is_cut() {
        let mut free = Extents::default();
        free.add(0, 10);
        free.add(20, 10);
        free.add(50, 12);
        assert_eq!(free.take(13), None);
        assert_eq!(free.add(10, 10), (0, 30));
        assert_eq!((free.take(11), free.take(11), free.take(1)), (Some(50), Some(0), Some(61)));
        assert_eq!((free.take_longest(), free.bytes()), (Some((11, 19)), 0));
    }
}
