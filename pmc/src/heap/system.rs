//! Memory from the operating system.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::time::Duration;

static TRIM_ALLOCATOR: OnceLock<fn()> = OnceLock::new();

/// Names the function that makes the global allocator return its free memory to the system.
/// A heap calls it when it returns its own, if the dead objects had much there.
pub fn on_trim(trim: fn()) {
    TRIM_ALLOCATOR.get_or_init(|| trim);
}

pub(super) fn trim_allocator() {
    if let Some(trim) = TRIM_ALLOCATOR.get() {
        trim();
    }
}

fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The processor time that this thread has used.
pub(super) fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes the struct.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Asks for huge pages, of `size` bytes, wherever they fit in memory that is about to be filled.
pub(super) fn prefer_huge_pages<T>(memory: &mut [T], size: usize) {
    let range = memory.as_mut_ptr_range();
    let (start, end) = ((range.start as usize).next_multiple_of(size), range.end as usize);
    if let Some(len @ 1..) = (end / size * size).checked_sub(start) {
        Mapping::borrow(start, len).use_huge_pages(true);
    }
}

/// Pages of the process's own, zero at first. They are unmapped when it is dropped.
pub(super) struct Mapping {
    start: usize,
    len: usize,
}

impl Mapping {
    /// `alignment` is a multiple of the system's page size.
    pub fn new(len: usize, alignment: usize) -> Option<Mapping> {
        let len = len.checked_next_multiple_of(page_size())?;
        let padded = len.checked_add(alignment)?;
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: the system chooses an address that nothing uses.
        let mapped = unsafe { libc::mmap(null_mut(), padded, access, kind, -1, 0) };
        if mapped == libc::MAP_FAILED {
            return None;
        }
        // Systems map downwards, so the highest choice adjoins the previous mapping.
        let low = mapped.expose_provenance();
        let start = (low + alignment) / alignment * alignment;
        drop(Mapping { start: low, len: start - low });
        drop(Mapping { start: start + len, len: low + alignment - start });
        Some(Mapping { start, len })
    }

    /// Another's pages, to give advice about. They stay mapped.
    pub fn borrow(start: usize, len: usize) -> impl Deref<Target = Mapping> {
        ManuallyDrop::new(Mapping { start, len })
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Makes it longer, at a new address. It keeps its contents.
    pub fn grow(&mut self, len: usize, alignment: usize) -> Option<()> {
        let larger = Mapping::new(len.max(self.len), alignment)?;
        #[cfg(target_os = "linux")]
        {
            let (how, to) = (libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, larger.start as *mut u8);
            // SAFETY: the pages of one mapping of ours move over another, which has no contents.
            if unsafe { libc::mremap(self.start as _, self.len, larger.len, how, to) } != to.cast()
            {
                return None;
            }
            self.len = 0;
        }
        // SAFETY: both are mapped, and the new one is no shorter.
        unsafe { (larger.start as *mut u8).copy_from_nonoverlapping(self.start as _, self.len) };
        *self = larger;
        Some(())
    }

    /// Unmaps the pages past `len`, if there are any.
    pub fn truncate(&mut self, len: usize) {
        let len = len.min(self.len).next_multiple_of(page_size());
        drop(Mapping { start: self.start + len, len: self.len - len });
        self.len = len;
    }

    /// Huge pages take far less time to touch for the first time, but count whole once touched.
    pub fn use_huge_pages(&self, wanted: bool) {
        #[cfg(not(target_os = "linux"))]
        let _ = wanted;
        #[cfg(target_os = "linux")]
        {
            let advice = if wanted { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
            // SAFETY: this advice changes no contents.
            unsafe { libc::madvise(self.start as _, self.len, advice) };
        }
    }

    /// The same for the pages that it has already, if the system can.
    pub fn move_to_huge_pages(&self) {
        self.use_huge_pages(true);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: this advice changes no contents.
        unsafe {
            libc::madvise(self.start as _, self.len, libc::MADV_COLLAPSE);
        }
    }

    /// Gets the memory under a part of it in one call, for less than a fault on each page.
    pub fn populate(&self, offset: usize, len: usize) {
        assert!(offset + len <= self.len);
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no contents.
        unsafe {
            libc::madvise((self.start + offset) as _, len, libc::MADV_POPULATE_WRITE);
        }
    }

    /// Returns the memory under a part of it to the system. The addresses stay usable.
    ///
    /// # Safety
    /// The part is within the mapping, and nothing needs its contents.
    pub unsafe fn purge(&self, start: usize, len: usize) {
        let page = page_size();
        let (start, end) = (start.next_multiple_of(page), (start + len) / page * page);
        if start < end {
            // The system would fill the hole again to make a huge page.
            self.use_huge_pages(false);
            // SAFETY: as for the caller.
            unsafe { libc::madvise(start as _, end - start, libc::MADV_DONTNEED) };
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.len > 0 {
            // SAFETY: the pages are this mapping's own.
            unsafe { libc::munmap(self.start as _, self.len) };
        }
    }
}
