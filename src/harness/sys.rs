//! The system calls that the standard library lacks. All of the harness's `unsafe` is here.

use std::io::{self, PipeWriter, Read};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, fs, mem, ptr};

use libc::{c_int, pid_t};

use super::RunVm;

const CAUGHT: [c_int; 5] =
    [libc::SIGCHLD, libc::SIGINT, libc::SIGTERM, libc::SIGQUIT, libc::SIGHUP];
/// As for any Rust program.
const PANIC_STATUS: u8 = 101;

/// The reading and writing ends of the socket by which a signal wakes `poll`.
static WAKER: OnceLock<(UnixStream, UnixStream)> = OnceLock::new();
/// Whether a byte is in the socket. With one at most, the handler's write cannot fail, and so
/// cannot change `errno` under the code that it interrupted.
static WOKEN: AtomicBool = AtomicBool::new(false);
static INTERRUPT: AtomicI32 = AtomicI32::new(0);

extern "C" fn on_signal(signal: c_int) {
    if signal != libc::SIGCHLD {
        INTERRUPT.store(signal, SeqCst);
    }
    if let Some((_, writer)) = WAKER.get()
        && !WOKEN.swap(true, SeqCst)
    {
        // SAFETY: `write` is safe in a handler, the socket is never closed, and the byte is live.
        unsafe { libc::write(writer.as_raw_fd(), b"!".as_ptr().cast(), 1) };
    }
}

/// `None` restores the default actions.
fn handle_signals(handler: Option<extern "C" fn(c_int)>) {
    let handler = handler.map_or(libc::SIG_DFL, |handler| handler as libc::sighandler_t);
    for signal in CAUGHT {
        // SAFETY: the only handler, `on_signal`, uses just atomics and `write`.
        unsafe {
            // A run under `nohup` must go on ignoring the hang-up.
            if libc::signal(signal, handler) == libc::SIG_IGN && signal == libc::SIGHUP {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// Turns the end of a child, and requests to stop, into a descriptor that `poll` can watch.
pub(super) struct Signals(&'static UnixStream);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let pair = UnixStream::pair()?;
        let (reader, _) = WAKER.get_or_init(|| pair);
        INTERRUPT.store(0, SeqCst);
        handle_signals(Some(on_signal));
        Ok(Self(reader))
    }

    pub fn fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }

    /// Call when `fd` is ready, before looking at the children.
    pub fn acknowledge(&mut self) -> io::Result<()> {
        self.0.read_exact(&mut [0])?;
        WOKEN.store(false, SeqCst);
        Ok(())
    }

    /// The signal that asked the harness to stop, if any.
    pub fn interrupt(&self) -> Option<c_int> {
        Some(INTERRUPT.load(SeqCst)).filter(|&signal| signal != 0)
    }
}

/// Waits until some of `fds` can be read without blocking, and returns those.
pub(super) fn poll(
    fds: impl IntoIterator<Item = RawFd>,
    timeout: Option<Duration>,
) -> io::Result<Vec<RawFd>> {
    let watch = |fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
    let mut fds: Vec<_> = fds.into_iter().map(watch).collect();
    let millis = |time: Duration| time.as_micros().div_ceil(1000).try_into().unwrap_or(c_int::MAX);
    // SAFETY: the pointer and the length describe `fds`.
    while unsafe { libc::poll(fds.as_mut_ptr(), fds.len() as _, timeout.map_or(-1, millis)) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(fds.iter().filter(|fd| fd.revents != 0).map(|fd| fd.fd).collect())
}

/// Gives `command`'s words to `run_vm` in a copy of this process, which is set up as if it had been
/// spawned in a group of its own. Returns its id.
pub(super) fn fork(
    command: &Command,
    stdout: PipeWriter,
    stderr: PipeWriter,
    run_vm: RunVm,
) -> io::Result<u32> {
    static HIGHEST_FD: AtomicI32 = AtomicI32::new(0);
    let stdin = fs::File::open("/dev/null")?;
    let standard = [stdin.as_raw_fd(), stdout.as_raw_fd(), stderr.as_raw_fd()];
    standard.iter().for_each(|&fd| _ = HIGHEST_FD.fetch_max(fd, SeqCst));
    // SAFETY: the harness has one thread, so the copy may allocate and change its environment.
    // The copy never returns to the owners of the descriptors that it closes.
    unsafe {
        // A signal that came before the copy's handlers are reset would be lost.
        let (mut all, mut before): (libc::sigset_t, libc::sigset_t) = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, &mut before);
        let id = libc::fork();
        let forked = u32::try_from(id).map_err(|_| io::Error::last_os_error());
        match id {
            ..0 => {}
            0 => handle_signals(None),
            _ => _ = libc::setpgid(id, id),
        }
        libc::sigprocmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        if id != 0 {
            return forked;
        }
        // Both sides set the group, since either may need it first.
        libc::setpgid(0, 0);
        (0..).zip(standard).for_each(|(to, from)| _ = libc::dup2(from, to));
        for fd in 3..=HIGHEST_FD.load(SeqCst) {
            if libc::fcntl(fd, libc::F_GETFD) == libc::FD_CLOEXEC {
                libc::close(fd);
            }
        }
        for (name, value) in command.get_envs() {
            env::set_var(name, value.unwrap_or_default());
        }
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let status = catch_unwind(AssertUnwindSafe(|| run_vm(words.map(Into::into).collect())));
        libc::_exit(status.unwrap_or(PANIC_STATUS).into())
    }
}

/// Reaps a child. `None` if it still runs, which takes `WNOHANG` in `flags` or a signal.
pub(super) fn wait(id: u32, flags: c_int) -> io::Result<Option<ExitStatus>> {
    let mut status = 0;
    // SAFETY: the call writes only to `status`.
    match unsafe { libc::waitpid(id as pid_t, &mut status, flags) } {
        0 => Ok(None),
        1.. => Ok(Some(ExitStatus::from_raw(status))),
        _ => match io::Error::last_os_error() {
            error if error.kind() == io::ErrorKind::Interrupted => Ok(None),
            error => Err(error),
        },
    }
}

/// A test's process group, and its descendants that have left the group.
pub(super) struct Family(Vec<pid_t>);

impl Family {
    /// Descendants are found where `/proc` lists them, which is on Linux.
    pub fn of(leader: u32, is_reaped: bool) -> Self {
        let leader = leader as pid_t;
        let mut targets = vec![-leader];
        let mut pending = Vec::from_iter((!is_reaped).then_some(leader));
        while let Some(pid) = pending.pop() {
            // SAFETY: `getpgid` touches no memory.
            if unsafe { libc::getpgid(pid) } != leader {
                targets.push(pid);
            }
            for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten()
            {
                let list = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                pending.extend(list.split_whitespace().filter_map(|id| id.parse::<pid_t>().ok()));
            }
        }
        Self(targets)
    }

    pub fn signal(&self, signal: c_int) {
        for &target in &self.0 {
            // SAFETY: `kill` touches no memory. It fails, harmlessly, on a process that is gone.
            unsafe { libc::kill(target, signal) };
        }
    }
}

/// The short name of a signal, such as `SEGV`, or its number.
pub(super) fn signal_name(signal: c_int) -> String {
    macro_rules! names {
        ($($name:ident)*) => {
            match signal {
                $(libc::$name => stringify!($name)["SIG".len()..].into(),)*
                _ => signal.to_string(),
            }
        };
    }
    names!(SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV
        SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGXCPU SIGXFSZ SIGSYS)
}

/// User and system seconds of the harness, then of its finished children.
pub(super) fn cpu_seconds() -> [[f64; 2]; 2] {
    [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(|who| {
        // SAFETY: all zeroes is a valid `rusage`, and the call writes only to it.
        let usage = unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
    })
}

/// The local time as `HH:MM:SS`.
pub(super) fn time_of_day() -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as _;
    // SAFETY: all zeroes is a valid `tm`, and the call writes only to it.
    let time = unsafe {
        let mut time: libc::tm = mem::zeroed();
        libc::localtime_r(ptr::from_ref(&now), &mut time);
        time
    };
    format!("{:02}:{:02}:{:02}", time.tm_hour, time.tm_min, time.tm_sec)
}
