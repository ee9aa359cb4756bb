//! What C passes by pointer. Nothing else in this crate follows one.
//!
//! These types have private fields and no constructors, so only C can make them, and it does so by
//! the header's rule: a pointer is null, or valid during the call for the count that goes with it.
//! `cbindgen.toml` gives each the name of the plain C type that it is.

use crate::handles::CorellaVm;
use crate::status::*;
use crate::values::CorellaValue;
use std::ffi::{CStr, OsStr, c_char, c_uint, c_void};
use std::mem::MaybeUninit;
use std::{io, slice};

/// Text that ends with a NUL.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn os_str(&self) -> ApiResult<&OsStr> {
        required((!self.0.is_null()).then_some(()))?;
        // SAFETY: the header's rule.
        Ok(corella::os_str_from_bytes(unsafe { CStr::from_ptr(self.0) }.to_bytes()))
    }

    pub fn str(&self) -> ApiResult<&str> {
        utf8(self.os_str()?.as_encoded_bytes())
    }
}

/// How many items the pointer before it leads to.
#[repr(transparent)]
pub struct Count(usize);

/// Items to read.
#[repr(transparent)]
pub struct List<T>(*const T);

impl<T> List<T> {
    #[inline(always)]
    pub fn items(&self, count: Count) -> ApiResult<&[T]> {
        if count.0 == 0 {
            return Ok(&[]);
        }
        // SAFETY: the header's rule.
        required((!self.0.is_null()).then(|| unsafe { slice::from_raw_parts(self.0, count.0) }))
    }
}

/// Bytes that C knows as `char`.
#[repr(transparent)]
pub struct Utf8(List<u8>);

impl Utf8 {
    pub fn str(&self, length: Count) -> ApiResult<&str> {
        utf8(self.0.items(length)?)
    }
}

fn utf8(bytes: &[u8]) -> ApiResult<&str> {
    str::from_utf8(bytes).map_err(|_| bad_argument("the text is not UTF-8"))
}

/// Items to fill. They may be the same memory as a [`List`], so read that first.
#[repr(transparent)]
pub struct Room<T>(*mut T);

impl<T> Room<T> {
    #[inline(always)]
    pub fn slots(self, capacity: Count) -> ApiResult<Slots<T>> {
        let (next, left) = (self.0, capacity.0);
        required((left == 0 || !next.is_null()).then_some(Slots { next, left }))
    }
}

/// What is left of a [`Room`].
pub struct Slots<T> {
    next: *mut T,
    left: usize,
}

impl<T> Slots<T> {
    #[inline(always)]
    pub fn next_slot(&mut self) -> Option<&mut MaybeUninit<T>> {
        if self.left == 0 {
            return None;
        }
        let slot = self.next;
        (self.next, self.left) = (slot.wrapping_add(1), self.left - 1);
        // SAFETY: by the header's rule there was room for one more, and it is lent only once.
        Some(unsafe { &mut *slot.cast() })
    }
}

/// What a function of the host's gets back each time it is called.
#[repr(transparent)]
pub struct Context(*mut c_void);

/// A status from C, which may have returned any number.
#[repr(transparent)]
struct HostStatus(c_uint);

/// A sub that is written in C. It returns `CORELLA_OK`, or else the last error is thrown.
///
/// Corella releases the handles in `args` and in `result`, which starts as null, when it returns.
/// It must not leave by `longjmp` or by a C++ exception.
#[repr(transparent)]
pub struct CorellaFunction(
    Option<
        unsafe extern "C" fn(
            vm: CorellaVm,
            context: *mut c_void,
            args: *const CorellaValue,
            count: usize,
            result: *mut CorellaValue,
        ) -> HostStatus,
    >,
);

impl CorellaFunction {
    /// A closure from the arguments and the result to whether it worked.
    pub fn bind(
        self,
        vm: CorellaVm,
        context: Context,
    ) -> ApiResult<impl Fn(&[CorellaValue], &mut CorellaValue) -> bool> {
        let function = required(self.0)?;
        Ok(move |args: &[CorellaValue], result: &mut CorellaValue| {
            // SAFETY: the host's function takes its own context.
            let status = unsafe { function(vm, context.0, args.as_ptr(), args.len(), result) };
            status.0 == CORELLA_OK as c_uint
        })
    }
}

/// Takes a program's output or an image, and returns whether it could. It must not call Corella.
#[repr(transparent)]
pub struct CorellaWriter(
    Option<unsafe extern "C" fn(context: *mut c_void, data: *const c_char, length: usize) -> bool>,
);

impl CorellaWriter {
    pub fn bind(self, context: Context) -> ApiResult<impl io::Write> {
        let writer = required(self.0)?;
        // SAFETY: the host's function takes its own context.
        Ok(Writer(move |it: &[u8]| unsafe { writer(context.0, it.as_ptr().cast(), it.len()) }))
    }
}

struct Writer<F>(F);

impl<F: Fn(&[u8]) -> bool> io::Write for Writer<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes).then_some(bytes.len()).ok_or(io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Puts up to `capacity` bytes at `data`, and sets `length`, which is zero only at the end of the
/// input. Returns whether it could. It must not call Corella.
#[repr(transparent)]
pub struct CorellaReader(
    Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            data: *mut c_char,
            capacity: usize,
            length: *mut usize,
        ) -> bool,
    >,
);

impl CorellaReader {
    pub fn bind(self, context: Context) -> ApiResult<impl io::Read> {
        let reader = required(self.0)?;
        Ok(Reader(move |into: &mut [u8]| {
            let mut length = 0;
            // SAFETY: the host's function takes its own context, and keeps within the capacity.
            let could =
                unsafe { reader(context.0, into.as_mut_ptr().cast(), into.len(), &mut length) };
            (could && length <= into.len()).then_some(length)
        }))
    }
}

struct Reader<F>(F);

impl<F: Fn(&mut [u8]) -> Option<usize>> io::Read for Reader<F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0(into).ok_or_else(|| io::Error::other("the reader failed"))
    }
}

#[inline(always)]
pub fn required<T>(pointer: Option<T>) -> ApiResult<T> {
    pointer.ok_or_else(|| bad_argument("a pointer is null"))
}
