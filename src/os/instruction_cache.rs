//! Making the processor see code that has just been written.

/// Call it before `code` first runs, on the thread that will run it. Only x86 keeps its cache of
/// instructions in step with memory by itself.
pub fn flush(code: &[u8]) {
    unsafe extern "C" {
        /// It is in the C compiler's run-time library, which Rust links with.
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    if cfg!(not(target_arch = "x86_64")) {
        let range = code.as_ptr_range();
        // SAFETY: the range is mapped, and its contents do not change.
        unsafe { __clear_cache(range.start, range.end) };
    }
}
