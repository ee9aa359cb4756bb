//! Whether huge pages are worth having just now.
//!
//! A huge page is mostly eight times as quick to touch as the same bytes in small ones. But a virtual
//! machine may hand its free huge pages back to its host, and then one takes four times as long as
//! they do. No setting tells which is so, and it changes by the second. So first touches are timed.

use super::CHUNK_SIZE;
use super::system::{Mapping, thread_time};
use std::cell::Cell;
use std::ptr::NonNull;
use std::time::Duration;

/// Twice what the small pages of one huge page take.
const SLOW: Duration = Duration::from_millis(2);
/// After a slow huge page, this much is taken in small ones before another is tried.
const BYTES_BETWEEN_TRIES: usize = 128 << 20;
/// The host has only so many small pages ready, and the rest are slower still. So they go to a
/// program's first memory, and to an operation that is about to fill them.
const EARLY_BYTES: usize = 64 << 20;

thread_local! {
    static BYTES_CHOSEN: Cell<usize> = const { Cell::new(0) };
    static IS_FILLING: Cell<bool> = const { Cell::new(false) };
    static BYTES_TO_NEXT_TRY: Cell<usize> = const { Cell::new(0) };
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

/// Chooses the pages of a mapping, whose bytes from `offset` on are new and about to be used.
/// Returns whether they start with a huge one.
pub(super) fn choose_for(mapping: &Mapping, offset: usize) -> bool {
    let len = mapping.len().saturating_sub(offset);
    BYTES_CHOSEN.set(BYTES_CHOSEN.get().saturating_add(len));
    let may_be_small = IS_FILLING.get() || BYTES_CHOSEN.get() <= EARLY_BYTES;
    if are_slow() && may_be_small {
        BYTES_TO_NEXT_TRY.set(BYTES_TO_NEXT_TRY.get().saturating_sub(len));
        mapping.use_huge_pages(false);
        return false;
    }
    mapping.use_huge_pages(true);
    if len > 0 && judge(|| mapping.populate(offset, 1)) && may_be_small {
        // The page that was tried stays huge.
        mapping.use_huge_pages(false);
    }
    true
}

/// Moves what a mapping has touched into a huge page, unless those are slow.
pub(super) fn move_to(mapping: &Mapping) {
    if !are_slow() {
        judge(|| mapping.move_to_huge_pages());
    }
}

/// Chooses the pages of an allocator's new arena, but for the first huge page, which it has begun.
pub fn choose_for_arena(arena: NonNull<[u8]>) {
    choose_for(&Mapping::borrow(arena.addr().get(), arena.len()), CHUNK_SIZE);
}

/// Runs what gets one huge page, and returns whether that was slow.
fn judge(get_page: impl FnOnce()) -> bool {
    let before = thread_time();
    get_page();
    let is_slow = thread_time().saturating_sub(before) > SLOW;
    BYTES_TO_NEXT_TRY.set(if is_slow { BYTES_BETWEEN_TRIES } else { 0 });
    is_slow
}
