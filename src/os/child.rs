//! The commands that a program runs.

use nix::errno::Errno;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

pub const SHELL: &str = "/bin/sh";

/// The number that `waitpid` gave.
pub fn wait_status(status: ExitStatus) -> i32 {
    status.into_raw()
}

/// The short name of the signal that ended a process, such as `SEGV`, or its number.
pub fn fatal_signal(status: ExitStatus) -> Option<String> {
    status.signal().map(super::signal::name)
}

/// `None` if the child still runs, which takes `WNOHANG` in `flags` or a signal.
pub(super) fn reap(id: u32, flags: libc::c_int) -> io::Result<Option<ExitStatus>> {
    let mut status = 0;
    // SAFETY: the call writes only to `status`. (nix would not give the raw status.)
    match Errno::result(unsafe { libc::waitpid(id as libc::pid_t, &mut status, flags) }) {
        Ok(0) | Err(Errno::EINTR) => Ok(None),
        Ok(_) => Ok(Some(ExitStatus::from_raw(status))),
        Err(error) => Err(error.into()),
    }
}
