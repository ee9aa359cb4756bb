//! The system's errors: their words, and those that Corella raises or looks for itself.

use std::io;

/// The system's own words for an error.
pub fn describe(error: &io::Error) -> String {
    match error.raw_os_error() {
        Some(number) => error.to_string().replace(&format!(" (os error {number})"), ""),
        None => error.to_string(),
    }
}

pub fn describe_write(error: &io::Error) -> String {
    format!("Write error: {}", describe(error))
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
