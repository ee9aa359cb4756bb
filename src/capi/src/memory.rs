//! The caller's memory, and bytes that are handed to it.

use crate::handles::{CorellaHandle, Held, hold};
use crate::status::*;
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

/// Bytes that last until `handle` is released. A NUL follows them, which `length` does not count.
#[repr(C)]
pub struct CorellaBytes {
    pub handle: CorellaHandle,
    pub data: *const c_char,
    pub length: usize,
}

impl CorellaBytes {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Outcome<CorellaBytes> {
        let mut bytes = bytes.into();
        let length = bytes.len();
        bytes.push(0);
        let data = bytes.as_ptr().cast();
        Ok(CorellaBytes { handle: hold(Held::Bytes(bytes))?, data, length })
    }
}

#[inline]
pub fn required<T>(pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| bad_argument("a pointer is null"))
}

/// Fills an output. If that is null, `make` does not run.
#[inline]
pub fn give<T>(out: Option<&mut T>, make: impl FnOnce() -> Outcome<T>) -> CorellaStatus {
    guard(|| {
        let out = required(out)?;
        *out = make()?;
        Ok(())
    })
}

/// `start` is null, or points at a C string.
pub unsafe fn os_text<'a>(start: *const c_char) -> Outcome<&'a OsStr> {
    // SAFETY: as for the caller.
    required(
        (!start.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(start) }.to_bytes())),
    )
}

/// `start` is null, or points at a C string.
pub unsafe fn text<'a>(start: *const c_char) -> Outcome<&'a str> {
    // SAFETY: as for the caller.
    utf8(unsafe { os_text(start) }?.as_bytes())
}

pub fn utf8(bytes: &[u8]) -> Outcome<&str> {
    str::from_utf8(bytes).map_err(|_| bad_argument("the text is not UTF-8"))
}

/// `start` is null, or points at `count` items.
#[inline]
pub unsafe fn list<'a, T>(start: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: as for the caller.
    required((!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) }))
}

/// Gives as many items as fit, and the count of all. `start` is null, or has room for `capacity`.
pub unsafe fn give_list<T>(
    (start, capacity, count): (*mut T, usize, Option<&mut usize>),
    make: impl FnOnce() -> Outcome<Vec<T>>,
) -> CorellaStatus {
    give(count, || {
        required((capacity == 0 || !start.is_null()).then_some(()))?;
        let items = make()?;
        let count = items.len();
        // SAFETY: as for the caller.
        (0..capacity).zip(items).for_each(|(index, item)| unsafe { start.add(index).write(item) });
        Ok(count)
    })
}
