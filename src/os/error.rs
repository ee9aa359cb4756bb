//! The system's errors: their words, and those that Corella raises or looks for itself.

use std::ffi::OsStr;
use std::io;

/// The system's own words for an error.
pub fn describe(error: &io::Error) -> String {
    match error.raw_os_error() {
        Some(number) => error.to_string().replace(&format!(" (os error {number})"), ""),
        None => error.to_string(),
    }
}

/// Such as `rename failed: Permission denied: 'a' to 'b'`. The paths come last, since programs
/// match Parrot's message, which has none, from its start.
pub fn message<'a>(
    what: &str,
    error: &io::Error,
    paths: impl IntoIterator<Item = &'a OsStr>,
) -> String {
    let mut message = format!("{what}: {}", describe(error));
    for (path, before) in paths.into_iter().zip([":", " to"]) {
        message += &format!("{before} '{}'", path.display());
    }
    message
}

pub fn describe_write(error: &io::Error, path: Option<&OsStr>) -> String {
    message("Write error", error, path)
}

pub fn no_such_file() -> io::Error {
    io::Error::from_raw_os_error(libc::ENOENT)
}

pub fn invalid_argument() -> io::Error {
    io::Error::from_raw_os_error(libc::EINVAL)
}

pub fn is_a_directory() -> io::Error {
    io::Error::from_raw_os_error(libc::EISDIR)
}

pub fn is_out_of_descriptors(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EMFILE)
}

/// Whether a process could not be started for want of something that another's end would free.
pub fn is_shortage(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN))
}
