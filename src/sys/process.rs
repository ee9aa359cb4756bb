//! Child processes: forking, watching, reaping and ending them.

use super::signal::{Blocked, Signals};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{SigHandler, SigSet, Signal, kill};
use nix::sys::time::TimeValLike;
use nix::unistd::{self, ForkResult, Pid, getpgid, setpgid};
use std::io::{self, PipeWriter};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Duration;
use std::{env, fs};

/// As for any Rust program.
const PANIC_STATUS: u8 = 101;

/// Waits until some of `fds` can be read without blocking, and returns those.
pub fn poll<'a>(
    fds: impl IntoIterator<Item = BorrowedFd<'a>>,
    timeout: Option<Duration>,
) -> io::Result<Vec<RawFd>> {
    let fds = Vec::from_iter(fds);
    let mut watched = Vec::from_iter(fds.iter().map(|&fd| PollFd::new(fd, PollFlags::POLLIN)));
    let millis = timeout.map(|time| time.as_micros().div_ceil(1000));
    let timeout = millis.map(|millis| millis.try_into().unwrap_or(PollTimeout::MAX));
    while let Err(error) = nix::poll::poll(&mut watched, timeout) {
        if error != Errno::EINTR {
            return Err(error.into());
        }
    }
    let ready = fds.iter().zip(watched).filter(|(_, watch)| watch.any() != Some(false));
    Ok(ready.map(|(fd, _)| fd.as_raw_fd()).collect())
}

/// Runs `body`, which gives the exit status, in a copy of this process. That is set up as if
/// `command` had been spawned in a group of its own. Returns its id.
///
/// Only for the `corella` command, which has one thread.
pub fn fork(
    command: &Command,
    stdout: PipeWriter,
    stderr: PipeWriter,
    body: impl FnOnce() -> u8,
) -> io::Result<u32> {
    static HIGHEST_FD: AtomicI32 = AtomicI32::new(0);
    let stdin = fs::File::open("/dev/null")?;
    HIGHEST_FD.fetch_max(stdin.as_raw_fd().max(stdout.as_raw_fd()).max(stderr.as_raw_fd()), SeqCst);
    // A signal that came before the copy's handlers are reset would be lost.
    let blocked = Blocked::new(SigSet::all());
    // SAFETY: with one thread, the copy may do whatever this process may.
    if let ForkResult::Parent { child } = unsafe { unistd::fork() }? {
        // Both sides set the group, since either may need it first.
        let _ = setpgid(child, child);
        return Ok(child.as_raw() as u32);
    }
    Signals::handle_all(SigHandler::SigDfl);
    drop(blocked);
    let _ = setpgid(Pid::this(), Pid::this());
    let _ =
        [unistd::dup2_stdin(&stdin), unistd::dup2_stdout(&stdout), unistd::dup2_stderr(&stderr)];
    // SAFETY: no other thread reads the environment, and the copy never returns to the owners of
    // the descriptors that it closes.
    unsafe {
        for fd in 3..=HIGHEST_FD.load(SeqCst) {
            if libc::fcntl(fd, libc::F_GETFD) == libc::FD_CLOEXEC {
                libc::close(fd);
            }
        }
        command.get_envs().for_each(|(name, value)| env::set_var(name, value.unwrap_or_default()));
        libc::_exit(catch_unwind(AssertUnwindSafe(body)).unwrap_or(PANIC_STATUS).into())
    }
}

/// Reaps a child. `None` if it still runs, which takes `WNOHANG` in `flags` or a signal.
pub fn wait(id: u32, flags: libc::c_int) -> io::Result<Option<ExitStatus>> {
    let mut status = 0;
    // SAFETY: the call writes only to `status`. (nix would not give the raw status.)
    match Errno::result(unsafe { libc::waitpid(id as libc::pid_t, &mut status, flags) }) {
        Ok(0) | Err(Errno::EINTR) => Ok(None),
        Ok(_) => Ok(Some(ExitStatus::from_raw(status))),
        Err(error) => Err(error.into()),
    }
}

/// A process group, and its leader's descendants that have left the group.
pub struct Family(Vec<Pid>);

impl Family {
    /// Descendants are found where `/proc` lists them, which is on Linux.
    pub fn of(leader: u32, is_reaped: bool) -> Self {
        let leader = Pid::from_raw(leader as libc::pid_t);
        let mut targets = vec![Pid::from_raw(-leader.as_raw())];
        let mut pending = Vec::from_iter((!is_reaped).then_some(leader));
        while let Some(pid) = pending.pop() {
            if getpgid(Some(pid)) != Ok(leader) {
                targets.push(pid);
            }
            for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten()
            {
                let list = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                pending.extend(list.split_whitespace().flat_map(str::parse).map(Pid::from_raw));
            }
        }
        Self(targets)
    }

    pub fn signal(&self, signal: Signal) {
        // It fails, harmlessly, on a process that is gone.
        self.0.iter().for_each(|&target| _ = kill(target, signal));
    }
}

/// User and system seconds of this process, then of its finished children.
pub fn cpu_seconds() -> [[f64; 2]; 2] {
    [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN].map(|who| {
        let times = getrusage(who).map(|usage| [usage.user_time(), usage.system_time()]);
        times.map_or([0.0; 2], |times| times.map(|time| time.num_microseconds() as f64 / 1e6))
    })
}
