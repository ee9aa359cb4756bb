//! The command's memory allocator.

use mimalloc::MiMalloc;
use pmc::heap::{BLOCK_SIZE, CHUNK_SIZE};
use std::alloc::{GlobalAlloc, Layout, System};

/// Compiling and linking make many small allocations, which mimalloc serves faster than the system.
/// But it grants sizes that the machine cannot back, where a program must get an exception, so
/// the large ones stay with the system.
pub struct Allocator;

/// Above this, mimalloc would start a huge page for each size.
const LARGEST_SMALL: usize = 64 << 10;

/// The heap's chunks count as small: they get filled, so huge pages save their page faults.
fn is_large(size: usize) -> bool {
    size > LARGEST_SMALL && size / BLOCK_SIZE != CHUNK_SIZE / BLOCK_SIZE
}

macro_rules! by_size {
    ($size:expr, $($call:tt)*) => {
        if is_large($size) { System.$($call)* } else { MiMalloc.$($call)* }
    };
}

// SAFETY: a block's size, which every call gives, says which of two sound allocators owns it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for the caller.
        unsafe { by_size!(layout.size(), alloc(layout)) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for the caller.
        unsafe { by_size!(layout.size(), alloc_zeroed(layout)) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for the caller.
        unsafe { by_size!(layout.size(), dealloc(block, layout)) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and the new size, and no more is copied than
        // both blocks hold.
        unsafe {
            if is_large(size) == is_large(layout.size()) {
                return by_size!(size, realloc(block, layout, size));
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
