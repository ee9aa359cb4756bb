//! File descriptors, by their numbers.

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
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

/// Makes a standard stream lead elsewhere, for this process and for the commands that it starts.
pub fn replace(stream: Standard, with: impl std::os::fd::AsFd) -> io::Result<()> {
    Ok(match stream {
        Standard::Input => nix::unistd::dup2_stdin(with),
        Standard::Output => nix::unistd::dup2_stdout(with),
        Standard::Error => nix::unistd::dup2_stderr(with),
    }?)
}

/// Dropping a file would hide the error, and a network disk may not report being full until now.
pub(super) fn close(file: File) -> io::Result<()> {
    Ok(nix::unistd::close(file)?)
}

/// Lets the commands that are started from now on use the file's descriptor.
pub(super) fn share_with_commands(file: &File) {
    // It fails only on a descriptor that is not open.
    let _ = fcntl(file, FcntlArg::F_SETFD(FdFlag::empty()));
}

/// Fills each standard descriptor that is closed with one that fails in the same way. It must run
/// before Rust's start-up code, which would put a working `/dev/null` there and so hide lost output.
pub extern "C" fn keep_closed_streams_failing() {
    for (descriptor, wrong_way) in
        [libc::O_WRONLY, libc::O_RDONLY, libc::O_RDONLY].into_iter().enumerate()
    {
        // SAFETY: any number may be asked about. `open` takes the lowest free one, which is this.
        unsafe {
            if libc::fcntl(descriptor as i32, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), wrong_way);
            }
        }
    }
}
