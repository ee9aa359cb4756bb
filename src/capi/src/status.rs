//! Status codes, the last error, and the guard that no panic passes.

use crate::pointers::Text;
use corella::Error;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(non_camel_case_types, reason = "these are the names in C")]
pub enum CorellaStatus {
    CORELLA_OK,
    /// An exception that nothing caught, a compile error, or an edit that does not verify.
    CORELLA_ERROR,
    /// The program ran `exit`.
    CORELLA_EXIT,
    /// A handle is zero, released, of the wrong type, or from another thread or VM.
    CORELLA_BAD_HANDLE,
    /// A pointer is null, a number is out of range, or text is not UTF-8.
    CORELLA_BAD_ARGUMENT,
    /// A fault in Corella. The VM in which it arose can only be released.
    CORELLA_PANIC,
    /// An interrupter or a deadline stopped the call, or a continuation is leaving it.
    CORELLA_INTERRUPTED,
}
pub use CorellaStatus::*;

pub struct Failure {
    status: CorellaStatus,
    error: Error,
}

pub type ApiResult<T> = Result<T, Failure>;

thread_local! {
    static LAST: RefCell<Option<(CString, Error)>> = const { RefCell::new(None) };
}

#[cold]
pub fn failure(status: CorellaStatus, message: &str) -> Failure {
    Failure { status, error: Error::new(message) }
}

pub fn bad_argument(message: &str) -> Failure {
    failure(CORELLA_BAD_ARGUMENT, message)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let status = match error {
            Error::Exit(_) => CORELLA_EXIT,
            Error::Foreign => CORELLA_BAD_HANDLE,
            Error::Poisoned => CORELLA_PANIC,
            Error::Interrupted => CORELLA_INTERRUPTED,
            _ => CORELLA_ERROR,
        };
        Failure { status, error }
    }
}

impl From<corella::pir::VerifyError> for Failure {
    fn from(error: corella::pir::VerifyError) -> Failure {
        Error::from(error).into()
    }
}

impl Failure {
    #[cold]
    fn record(self) -> CorellaStatus {
        let message = CString::new(self.error.to_string().replace('\0', "\\0")).unwrap_or_default();
        // A thread that is ending has nowhere to keep it.
        let _ = LAST.try_with(|last| last.replace(Some((message, self.error))));
        self.status
    }

    pub fn into_error(self) -> Error {
        self.error
    }
}

/// The body of every function of the API.
#[inline(always)]
pub fn guard(body: impl FnOnce() -> ApiResult<()>) -> CorellaStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => CORELLA_OK,
        Ok(Err(failure)) => failure.record(),
        Err(_) => failure(CORELLA_PANIC, "Corella panicked").record(),
    }
}

fn last<T>(read: impl FnOnce(&(CString, Error)) -> T) -> Option<T> {
    LAST.try_with(|last| last.borrow().as_ref().map(read)).ok().flatten()
}

/// Runs a function of the host's. If that fails, its error is the last one that arose within it.
pub fn call_host(function: impl FnOnce() -> bool) -> Result<(), Error> {
    let _ = LAST.try_with(RefCell::take);
    let error = || last(|(_, error)| error.clone()).unwrap_or(Error::new("A C function failed"));
    if function() { Ok(()) } else { Err(error()) }
}

/// The message of this thread's last failure, or "". It lasts until the next call into Corella.
#[unsafe(no_mangle)]
pub extern "C" fn corella_last_error() -> *const c_char {
    last(|(message, _)| message.as_ptr()).unwrap_or(c"".as_ptr())
}

/// The status that `exit` was given, if this thread's last failure was `CORELLA_EXIT`, or else 0.
#[unsafe(no_mangle)]
pub extern "C" fn corella_last_exit_status() -> i64 {
    last(|(_, error)| if let Error::Exit(status) = error { *status } else { 0 }).unwrap_or(0)
}

/// Sets the last error, for a `CorellaFunction` that is about to fail. Gives `CORELLA_ERROR`.
#[unsafe(no_mangle)]
pub extern "C" fn corella_fail(message: Text) -> CorellaStatus {
    guard(|| Err(failure(CORELLA_ERROR, message.str()?)))
}
