//! The names of files, commands and variables, which are bytes to the system.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// The reverse of [`OsStr::as_encoded_bytes`].
pub fn from_bytes(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}
