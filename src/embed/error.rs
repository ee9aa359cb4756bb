//! [`Error`], and how it and a thrown object stand for each other.

use super::{Engine, Entered, Value};
use pmc::{ErrorKind, Pmc, Severity, Throw};
use std::fmt;
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation failed. It is plain data, and can go to another thread.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Nothing caught this. A compile error and a missing file are exceptions too.
    Exception(Arc<Exception>),
    /// The program ran `exit` with this status. The engine can still be used.
    Exit(i64),
    /// A value belongs to another engine.
    Foreign,
    /// An [`Interrupter`](super::Interrupter) or a deadline has stopped the call, or a continuation
    /// is leaving it. A Rust function that PIR called should return.
    Interrupted,
    /// A panic passed through this engine, so it does nothing more. A `Drop` that the collector
    /// runs gets this too, and then the engine is unharmed.
    Poisoned,
}

/// What an exception said. [`Engine::last_exception`] gives the object itself.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exception {
    pub message: String,
    /// Its `type`, as `except_types.pasm` numbers them.
    pub kind: i64,
    /// One line for each sub that was running, the innermost first.
    pub backtrace: String,
}

impl Error {
    /// An exception for a Rust function to throw.
    pub fn new(message: impl fmt::Display) -> Error {
        let (message, kind) = (message.to_string(), ErrorKind::Die as i64);
        Error::Exception(Arc::new(Exception { message, kind, backtrace: String::new() }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Exception(exception) => f.write_str(&exception.message),
            Error::Exit(status) => write!(f, "the program exited with status {status}"),
            Error::Foreign => f.write_str("the value belongs to another engine"),
            Error::Interrupted => f.write_str("the call was interrupted"),
            Error::Poisoned => f.write_str("the engine cannot be used after a panic"),
        }
    }
}

impl std::error::Error for Error {}

impl From<pir::VerifyError> for Error {
    fn from(error: pir::VerifyError) -> Error {
        Error::new(error)
    }
}

/// An error that has not left the machine yet.
pub enum Failure {
    Thrown(Throw),
    Foreign,
}

pub type MachineResult<T> = std::result::Result<T, Failure>;

impl From<Throw> for Failure {
    #[inline]
    fn from(thrown: Throw) -> Failure {
        Failure::Thrown(thrown)
    }
}

impl Engine {
    /// The object behind the latest [`Error::Exception`] or [`Error::Exit`], or null.
    pub fn last_exception(&self) -> Value {
        self.0.last_thrown.borrow().as_ref().map_or(Value::NULL, |(_, object)| object.clone())
    }

    #[cold]
    pub(super) fn explain(&self, entered: Entered, failure: Failure) -> Error {
        let Entered(vm) = entered;
        let Failure::Thrown(thrown) = failure else { return Error::Foreign };
        let Some(exception) = thrown.exception().and_then(Pmc::cast::<pmc::types::Exception>)
        else {
            if vm.is_idle() {
                _ = vm.io.flush_output(vm);
                self.finish_interrupt();
            }
            return Error::Interrupted;
        };
        let error = if exception.severity.get() == Severity::Exit as i64 {
            Error::Exit(exception.exit_code.get())
        } else {
            let (message, backtrace) = vm.describe_exception(exception);
            let kind = exception.kind.get();
            Error::Exception(Arc::new(Exception { message, kind, backtrace }))
        };
        // The first failure is the one to report.
        let _ = vm.io.flush_output(vm);
        self.0
            .last_thrown
            .replace(Some((error.clone(), Value::rooting(entered, exception.into()))));
        error
    }

    /// An error that came out of PIR goes back in as the same object.
    #[cold]
    pub(super) fn raise(&self, entered: Entered, error: Error) -> Throw {
        let Entered(vm) = entered;
        let (severity, kind, status) = match (&error, &*self.0.last_thrown.borrow()) {
            (_, Some((last, object)))
                if *last == error
                    && let Ok(pmc::Value::Pmc(object)) = object.raw(entered) =>
            {
                return Throw::new(object);
            }
            (Error::Exit(status), _) => (Severity::Exit, ErrorKind::ControlExit as i64, *status),
            (Error::Exception(exception), _) => (Severity::Error, exception.kind, 0),
            _ => (Severity::Error, ErrorKind::InvalidOperation as i64, 0),
        };
        let exception = vm.new_exception(severity as i64, kind, vm.str(&error.to_string()));
        exception.exit_code.set(status);
        Throw::new(exception.pmc())
    }
}
