//! Fetching cells before a freeze gets to them. Most of a large freeze is waiting for memory.

use crate::heap::{ObjectNumbers, prefetch};
use crate::{Pmc, Runtime};

const BYTES_AHEAD: usize = 2048;
/// Cells that are further apart than this were not made one after the other.
const SCATTERED: usize = 64 << 10;
const CACHE_LINE: usize = 64;
const FETCHED_ELEMENTS: usize = 12;

/// Cells that were made together are mostly met together, though not in an order that the
/// processor foresees.
#[inline(always)]
pub fn fetch_past<T>(cell: *const T) {
    prefetch(cell.wrapping_byte_add(BYTES_AHEAD));
}

/// [`fetch_past`] for each cache line of a short slice.
#[inline(always)]
pub fn fetch_past_all<T>(items: &[T]) {
    for offset in (0..size_of_val(items) + CACHE_LINE).step_by(CACHE_LINE) {
        fetch_past(items.as_ptr().wrapping_byte_add(offset).wrapping_byte_sub(CACHE_LINE / 2));
    }
}

/// Fetches what the arrays and Strings among `objects` lead to, a level at a time, so that the
/// waits overlap.
#[inline(always)]
pub fn fetch_parts(
    rt: &Runtime,
    numbers: &ObjectNumbers,
    objects: impl DoubleEndedIterator<Item = Pmc> + Clone,
) {
    let (core, mut has_arrays) = (rt.core(), false);
    for object in objects.clone() {
        if let Some(string) = object.exactly(core.string) {
            prefetch(string.str_val.get().raw());
        } else if let Some(array) = object.exactly(core.array) {
            array.items.prefetch();
            has_arrays = true;
        }
    }
    if !has_arrays {
        return;
    }
    let arrays = objects.filter_map(|object| object.exactly(core.array));
    let first = arrays.clone().find_map(|array| array.items.get(0));
    let last = arrays.clone().rev().find_map(|it| it.items.get(it.items.len().wrapping_sub(1)));
    if first.zip(last).is_some_and(|(a, b)| a.raw().addr().abs_diff(b.raw().addr()) > SCATTERED) {
        for array in arrays {
            array.items.iter().take(FETCHED_ELEMENTS).for_each(|element| numbers.prefetch(element));
        }
    }
}
