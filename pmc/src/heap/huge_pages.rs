//! Whether huge pages are worth having just now, for memory that one operation is about to fill.
//!
//! A huge page is mostly eight times as quick to touch as the same bytes in small ones. But a virtual
//! machine may hand its free huge pages back to its host, and then one takes four times as long as
//! they do. No setting tells which is so, and it changes by the second. So first touches are timed.

use super::system::Mapping;
use std::cell::Cell;
use std::time::Duration;

/// Twice what the small pages of one huge page take.
const SLOW: Duration = Duration::from_millis(2);
/// After a slow huge page, this much is taken in small ones before another is tried.
const BYTES_BETWEEN_TRIES: usize = 128 << 20;

thread_local! {
    static BYTES_TO_NEXT_TRY: Cell<usize> = const { Cell::new(0) };
    static IS_FILLING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, whose new memory is in small pages while those are the quicker.
#[inline(always)]
pub(super) fn filling<T>(work: impl FnOnce() -> T) -> T {
    let before = IS_FILLING.replace(true);
    let outcome = work();
    IS_FILLING.set(before);
    outcome
}

pub(super) fn are_slow() -> bool {
    BYTES_TO_NEXT_TRY.get() > 0
}

pub(super) fn is_filling_small_pages() -> bool {
    IS_FILLING.get() && are_slow()
}

/// Chooses the pages of a mapping, whose bytes from `offset` on are new and about to be used.
pub(super) fn choose_for(mapping: &Mapping, offset: usize) {
    if is_filling_small_pages() {
        let len = mapping.len().saturating_sub(offset);
        BYTES_TO_NEXT_TRY.set(BYTES_TO_NEXT_TRY.get().saturating_sub(len));
        return mapping.use_huge_pages(false);
    }
    mapping.use_huge_pages(true);
    let is_slow = mapping.time_to_touch(offset) > SLOW;
    BYTES_TO_NEXT_TRY.set(if is_slow { BYTES_BETWEEN_TRIES } else { 0 });
}
