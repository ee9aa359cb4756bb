//! File descriptors, by their numbers.

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

/// Each is numbered as its file descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    Input,
    Output,
    Error,
}

/// A copy of a descriptor, so that closing it leaves the original open.
pub fn duplicate(descriptor: i32) -> io::Result<File> {
    // SAFETY: any number may be asked for, and the copy is a new descriptor that nothing else owns.
    unsafe {
        match libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 3) {
            -1 => Err(io::Error::last_os_error()),
            copy => Ok(File::from_raw_fd(copy)),
        }
    }
}

/// Dropping a file would hide the error, and a network disk may not report being full until now.
pub(super) fn close(file: File) -> io::Result<()> {
    Ok(nix::unistd::close(file)?)
}
