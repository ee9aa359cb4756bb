//! The command's memory allocator.

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout, System};

/// Compiling and linking make many small allocations, which mimalloc serves faster than the system.
/// But it grants sizes that the machine cannot back, where a program must get an exception, so
/// the large ones stay with the system.
pub struct Allocator;

/// Above this, mimalloc would start a huge page for each size.
const LARGEST_SMALL: usize = 64 << 10;

fn is_large(size: usize) -> bool {
    size > LARGEST_SMALL
}

/// Rust would abort at a refusal that the caller cannot deal with, and lose buffered output.
#[inline(always)]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        pmc::heap::allocation_refused();
    }
    block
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
        checked(unsafe { by_size!(layout.size(), alloc(layout)) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for the caller.
        checked(unsafe { by_size!(layout.size(), alloc_zeroed(layout)) })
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
                return checked(by_size!(size, realloc(block, layout, size)));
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

/// Returns the free memory of both allocators to the system.
pub fn trim() {
    // SAFETY: neither call touches a block that is in use.
    unsafe {
        mimalloc::sys::mi_collect(true);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        libc::malloc_trim(0);
    }
}

/// Chooses the pages under mimalloc's first 32 MiB; the rest are huge. Huge ones save a large
/// program a fifth of its time in page faults, but would double the memory of a small one.
/// The first call must come before the first allocation, which Rust makes before `main`.
pub fn use_huge_pages(wanted: bool) {
    #[cfg(not(target_os = "linux"))]
    let _ = wanted;
    #[cfg(target_os = "linux")]
    {
        use mimalloc::{Arena, ReserveOptions, sys::mi_option_allow_thp};
        static FIRST_ARENA: std::sync::OnceLock<Option<Arena>> = std::sync::OnceLock::new();
        let options = ReserveOptions { commit: true, ..ReserveOptions::default() };
        let reserve = || {
            // Otherwise the arena's own header would be put on a huge page.
            let allowed = mimalloc::option_get(mi_option_allow_thp);
            mimalloc::option_set(mi_option_allow_thp, 0);
            let arena = Arena::reserve_from_os(32 << 20, options);
            mimalloc::option_set(mi_option_allow_thp, allowed);
            arena
        };
        let Some(arena) = FIRST_ARENA.get_or_init(reserve) else { return };
        // SAFETY: the arena is mapped for good, and no such advice changes its contents.
        let advise = |size, how| unsafe { libc::madvise(arena.area().cast().as_ptr(), size, how) };
        if wanted {
            advise(arena.area().len(), libc::MADV_HUGEPAGE);
            // It is too late for the first huge page, whose small ones cost least if got at once.
            advise(2 << 20, libc::MADV_POPULATE_WRITE);
        } else {
            advise(arena.area().len(), libc::MADV_NOHUGEPAGE);
        }
    }
}
