//! The commands that a program runs.

use super::environment::Environment;
use nix::errno::Errno;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};

pub fn shell(environment: &Environment, line: &OsStr) -> Command {
    let mut shell = environment.command("/bin/sh".as_ref());
    shell.arg("-c").arg(line);
    shell
}

/// Starts a program as `execvp` does: a script with no `#!` line goes to the shell.
pub fn spawn(environment: &Environment, program: &OsStr, words: &[OsString]) -> io::Result<Child> {
    match environment.command(program).args(words).spawn() {
        Err(error) if error.raw_os_error() == Some(libc::ENOEXEC) => {
            shell(environment, r#"exec "$0" "$@""#.as_ref()).arg(program).args(words).spawn()
        }
        started => started,
    }
}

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
    Ok(reap_among(id as libc::pid_t, flags)?.map(|(_, status)| status))
}

/// The same for the children that `waitpid` takes `which` to mean, with the id of the one reaped.
pub(super) fn reap_among(
    which: libc::pid_t,
    flags: libc::c_int,
) -> io::Result<Option<(u32, ExitStatus)>> {
    let mut status = 0;
    // SAFETY: the call writes only to `status`. (nix would not give the raw status.)
    match Errno::result(unsafe { libc::waitpid(which, &mut status, flags) }) {
        Ok(0) | Err(Errno::EINTR) => Ok(None),
        Ok(id) => Ok(Some((id as u32, ExitStatus::from_raw(status)))),
        Err(error) => Err(error.into()),
    }
}
