//! Handing results to the caller.

use crate::handles::{CorellaHandle, Held, hold};
use crate::pointers::{Count, Room, required};
use crate::status::*;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Bytes that last until `handle` is released. A NUL follows them, which `length` does not count.
#[repr(C)]
pub struct CorellaBytes {
    pub handle: CorellaHandle,
    pub data: *const c_char,
    pub length: usize,
}

impl CorellaBytes {
    pub fn new(bytes: impl Into<Vec<u8>>) -> ApiResult<CorellaBytes> {
        let mut bytes = bytes.into();
        let length = bytes.len();
        bytes.push(0);
        let data = bytes.as_ptr().cast();
        Ok(CorellaBytes { handle: hold(Held::Bytes(bytes))?, data, length })
    }
}

/// Fills an output. If that is null, `make` does not run.
#[inline]
pub fn give<T>(
    out: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce() -> ApiResult<T>,
) -> CorellaStatus {
    guard(|| {
        required(out)?.write(make()?);
        Ok(())
    })
}

/// Gives as many items as fit, and the count of all.
pub fn give_list<T>(
    (room, capacity, count): (Room<T>, Count, Option<&mut MaybeUninit<usize>>),
    make: impl FnOnce() -> ApiResult<Vec<T>>,
) -> CorellaStatus {
    give(count, || {
        let (mut slots, items) = (room.slots(capacity)?, make()?);
        let count = items.len();
        for item in items {
            let Some(slot) = slots.next_slot() else { break };
            slot.write(item);
        }
        Ok(count)
    })
}
