//! Errors. Each is an Exception object that PIR can catch.

use crate::{Pmc, Runtime, Throw};

pub type Res<T> = Result<T, Throw>;

/// The `type` of the exceptions that Corella raises, as `except_types.pasm` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    InvalidStringRepresentation = 2,
    Unimplemented = 4,
    NullRegAccess = 5,
    SubstrOutOfString = 7,
    OrdOutOfString = 8,
    MalformedUtf8 = 9,
    MalformedUtf16 = 10,
    MalformedUtf32 = 11,
    InvalidCharacter = 12,
    InvalidChartype = 13,
    InvalidEncoding = 14,
    NegRepeat = 16,
    NegSleep = 18,
    InvalidOperation = 20,
    KeyNotFound = 22,
    InterpError = 25,
    PioError = 27,
    DivByZero = 29,
    AllocationError = 31,
    InternalPanic = 32,
    OutOfBounds = 33,
    IllInherit = 36,
    NoClass = 38,
    LexNotFound = 39,
    AttribNotFound = 41,
    GlobalNotFound = 42,
    ExternalError = 43,
    MethodNotFound = 44,
    VtableNotFound = 45,
    WriteToConstclass = 46,
    NoSpawn = 47,
    InternalNotImplemented = 48,
    Overflow = 49,
    LossyConversion = 50,
    RoleCompositionMethodConflict = 51,
    UnexpectedNull = 52,
    LibraryError = 53,
    LibraryNotLoaded = 54,
    SyntaxError = 55,
    MalformedPackfile = 56,
    Die = 57,
    ControlError = 65540,
    ControlExit = 65543,
}

/// An exception's `severity`, as `except_severity.pasm` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Normal,
    Warning,
    Error,
    Severe,
    Fatal,
    Doomed,
    Exit,
}

impl Runtime {
    #[cold]
    pub fn error(&self, kind: ErrorKind, message: impl AsRef<str>) -> Throw {
        Throw::new(
            self.new_exception(Severity::Error as i64, kind as i64, self.str(message.as_ref()))
                .pmc(),
        )
    }

    /// `what` is the vtable entry that was called on null.
    #[cold]
    pub fn null_access(&self, what: &str) -> Throw {
        self.error(ErrorKind::NullRegAccess, format!("Null PMC access in {what}()"))
    }

    #[cold]
    pub fn not_implemented(&self, object: Pmc, what: &str) -> Throw {
        let message = format!("{what}() not implemented in class '{}'", object.class_name());
        self.error(ErrorKind::IllInherit, message)
    }

    #[cold]
    pub fn wrong_type(&self, object: Pmc, expected: &str) -> Throw {
        let kind =
            if object.is_null() { ErrorKind::NullRegAccess } else { ErrorKind::InvalidOperation };
        self.error(kind, format!("Expected a {expected}, but got a {}", object.class_name()))
    }

    #[cold]
    pub(crate) fn class_cannot_change(&self) -> Throw {
        self.error(ErrorKind::InvalidOperation, "A class cannot be morphed or overwritten")
    }

    /// Native code that can recurse as deep as its data calls this first.
    #[inline]
    pub fn check_stack(&self) -> Res<()> {
        if self.heap.stack_is_exhausted() { Err(self.too_deep()) } else { Ok(()) }
    }

    #[cold]
    pub fn too_deep(&self) -> Throw {
        self.error(ErrorKind::InternalPanic, "maximum recursion depth exceeded")
    }
}

impl Pmc {
    /// Its class's name for a message, whatever it overrides.
    pub fn class_name(self) -> String {
        self.class().map_or("Null".into(), |class| class.full_name().to_string())
    }
}
