//! The command's memory allocator.

use mimalloc::{Arena, MiMalloc, ReserveOptions, sys};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Compiling and linking make many small allocations, which mimalloc serves faster than the system.
/// But it grants sizes that the machine cannot back, where a program must get an exception, so
/// the large ones stay with the system.
///
/// mimalloc gives each size pages of its own, and makes them huge. That saves a large program a fifth
/// of its time in page faults, but would double the memory of a small one. So the first blocks are
/// cut one after another from [`Start`], and are never used again.
pub struct Allocator;

/// Above this, mimalloc would start a huge page for each size.
const LARGEST_SMALL: usize = 64 << 10;
const START_SIZE: usize = 384 << 10;

#[repr(align(16))]
struct Start(UnsafeCell<[u8; START_SIZE]>);

// SAFETY: each part of it is given out once.
unsafe impl Sync for Start {}

static START: Start = Start(UnsafeCell::new([0; _]));
/// How much of it has been asked for.
static STARTED: AtomicUsize = AtomicUsize::new(0);

impl Start {
    /// A zeroed block, if there is room.
    #[inline(always)]
    fn take(&self, layout: Layout) -> Option<*mut u8> {
        if STARTED.load(Relaxed) > START_SIZE { None } else { self.cut(layout) }
    }

    #[cold]
    fn cut(&self, layout: Layout) -> Option<*mut u8> {
        if is_unusual(layout) {
            return None;
        }
        let size = layout.size().next_multiple_of(align_of::<Start>());
        let offset = STARTED.fetch_add(size, Relaxed);
        if offset + size <= START_SIZE {
            return Some(self.0.get().cast::<u8>().wrapping_add(offset));
        }
        if offset <= START_SIZE {
            reserve_first_arena();
        }
        None
    }

    #[inline(always)]
    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.0.get().addr()) < START_SIZE
    }
}

/// mimalloc's own would take a gigabyte of any limit on addresses, and huge pages even while they
/// are slow to get.
fn reserve_first_arena() {
    let allow_huge_pages = |setting| {
        // SAFETY: it only changes an option.
        unsafe { sys::mi_option_set(sys::mi_option_allow_thp, setting) }
    };
    // SAFETY: it only reads an option.
    let setting = unsafe { sys::mi_option_get(sys::mi_option_allow_thp) };
    allow_huge_pages(0);
    let options = ReserveOptions { commit: true, ..ReserveOptions::default() };
    let arena = Arena::reserve_from_os(32 << 20, options);
    allow_huge_pages(setting);
    if let Some(arena) = arena {
        pmc::heap::choose_for_arena(arena.area());
    }
}

/// Rust would abort at a refusal that the caller cannot deal with, and lose buffered output.
#[inline(always)]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        pmc::heap::allocation_refused();
    }
    block
}

/// Whether the system serves it. Rare alignments must not start mimalloc before its time.
#[inline(always)]
fn is_unusual(layout: Layout) -> bool {
    layout.size() > LARGEST_SMALL || layout.align() > align_of::<Start>()
}

macro_rules! by_layout {
    ($layout:expr, $($call:tt)*) => {
        if is_unusual($layout) { System.$($call)* } else { MiMalloc.$($call)* }
    };
}

// SAFETY: a block's address and layout, which every call gives, say which of three sound allocators
// owns it.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for the caller.
        START.take(layout).unwrap_or_else(|| checked(unsafe { by_layout!(layout, alloc(layout)) }))
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for the caller.
        let later = || checked(unsafe { by_layout!(layout, alloc_zeroed(layout)) });
        START.take(layout).unwrap_or_else(later)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !START.holds(block) {
            // SAFETY: as for the caller.
            unsafe { by_layout!(layout, dealloc(block, layout)) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and the new size, and no more is copied than
        // both blocks hold.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            if !START.holds(block) && is_unusual(wanted) == is_unusual(layout) {
                return checked(by_layout!(layout, realloc(block, layout, size)));
            }
            let moved = self.alloc(wanted);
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
        sys::mi_collect(true);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        libc::malloc_trim(0);
    }
}
