//! The harness's jobs: processes that are started, watched and ended.
//!
//! Each gets a process group of its own, by which all of it can be ended. But in a terminal it stays
//! in the harness's, since the system stops any other group that touches the terminal.

use super::signal::Blocked;
use super::signal_pipe::SignalPipe;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout};
use nix::sys::signal::{SigHandler, SigSet, Signal, kill};
use nix::unistd::{self, ForkResult, Pid, getpgid, setpgid};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Duration;
use std::{env, fs};

/// As for any Rust program.
const PANIC_STATUS: u8 = 101;

static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| fs::File::open("/dev/tty").is_ok());

/// The pipes that can be read without blocking.
pub struct Ready(Vec<RawFd>);

impl Ready {
    pub fn contains(&self, pipe: &PipeReader) -> bool {
        self.0.contains(&pipe.as_raw_fd())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Waits until some of `pipes` can be read.
pub fn poll<'a>(
    pipes: impl IntoIterator<Item = &'a PipeReader>,
    timeout: Option<Duration>,
) -> io::Result<Ready> {
    let fds = Vec::from_iter(pipes.into_iter().map(AsFd::as_fd));
    let mut watched = Vec::from_iter(fds.iter().map(|&fd| PollFd::new(fd, PollFlags::POLLIN)));
    let millis = timeout.map(|time| time.as_micros().div_ceil(1000));
    let timeout = millis.map(|millis| millis.try_into().unwrap_or(PollTimeout::MAX));
    while let Err(error) = nix::poll::poll(&mut watched, timeout) {
        if error != Errno::EINTR {
            return Err(error.into());
        }
    }
    let ready = fds.iter().zip(watched).filter(|(_, watch)| watch.any() != Some(false));
    Ok(Ready(ready.map(|(fd, _)| fd.as_raw_fd()).collect()))
}

/// Starts a command with no input. Returns its id.
pub fn spawn(command: &mut Command, stdout: PipeWriter, stderr: PipeWriter) -> io::Result<u32> {
    // Nothing here may need `pre_exec`, which would turn `posix_spawn` into a slower `fork`.
    command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    if !*HAS_TERMINAL {
        command.process_group(0);
    }
    Ok(command.spawn()?.id())
}

/// Runs `body`, which gives the exit status, in a copy of this process. That is set up as if
/// `command` had been given to [`spawn`]. Returns its id.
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
    let has_own_group = !*HAS_TERMINAL;
    let set_group = |job| {
        if has_own_group {
            let _ = setpgid(job, job);
        }
    };
    HIGHEST_FD.fetch_max(stdin.as_raw_fd().max(stdout.as_raw_fd()).max(stderr.as_raw_fd()), SeqCst);
    // A signal that came before the copy's handlers are reset would be lost.
    let blocked = Blocked::new(SigSet::all());
    // SAFETY: with one thread, the copy may do whatever this process may.
    if let ForkResult::Parent { child } = unsafe { unistd::fork() }? {
        // Both sides set the group, since either may need it first.
        set_group(child);
        return Ok(child.as_raw() as u32);
    }
    SignalPipe::handle_all(SigHandler::SigDfl);
    drop(blocked);
    set_group(Pid::this());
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

/// Reaps a child that has ended, if there is one, and gives its id too.
pub fn reap_any() -> io::Result<Option<(u32, ExitStatus)>> {
    super::child::reap_among(-1, libc::WNOHANG)
}

pub fn wait(id: u32) -> io::Result<ExitStatus> {
    loop {
        if let Some(status) = super::child::reap(id, 0)? {
            return Ok(status);
        }
    }
}

/// They are found where `/proc` lists them, which is on Linux.
pub(super) fn children_of(id: u32) -> Vec<u32> {
    let mut children = Vec::new();
    for thread in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
        let list = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.extend(list.split_whitespace().flat_map(str::parse::<u32>));
    }
    children
}

/// A process, its descendants, and the group that it leads, if any.
pub struct Family(Vec<Pid>);

impl Family {
    pub fn of(leader: u32, is_reaped: bool) -> Self {
        let leader = Pid::from_raw(leader as libc::pid_t);
        let mut targets = vec![Pid::from_raw(-leader.as_raw())];
        let mut pending = if is_reaped { Vec::new() } else { vec![leader] };
        while let Some(pid) = pending.pop() {
            if getpgid(Some(pid)) != Ok(leader) {
                targets.push(pid);
            }
            let children = children_of(pid.as_raw() as u32).into_iter();
            pending.extend(children.map(|child| Pid::from_raw(child as libc::pid_t)));
        }
        Self(targets)
    }

    pub fn terminate(&self) {
        self.signal(Signal::SIGTERM);
    }

    pub fn kill(&self) {
        self.signal(Signal::SIGKILL);
    }

    fn signal(&self, signal: Signal) {
        // It fails, harmlessly, on a process that is gone.
        self.0.iter().for_each(|&target| _ = kill(target, signal));
    }
}
