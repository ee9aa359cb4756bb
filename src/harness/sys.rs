//! The system calls that the standard library lacks. All of the harness's `unsafe` is here.

use std::io::{self, Read};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, mem, ptr};

use libc::{c_int, pid_t};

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

/// Turns the end of a child, and requests to stop, into a descriptor that `poll` can watch.
pub(super) struct Signals(&'static UnixStream);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let pair = UnixStream::pair()?;
        let (reader, _) = WAKER.get_or_init(|| pair);
        INTERRUPT.store(0, SeqCst);
        let handler = on_signal as extern "C" fn(c_int) as libc::sighandler_t;
        for signal in [libc::SIGCHLD, libc::SIGINT, libc::SIGTERM, libc::SIGQUIT, libc::SIGHUP] {
            // SAFETY: the handler only uses atomics and `write`.
            unsafe {
                // A run under `nohup` must go on ignoring the hang-up.
                if libc::signal(signal, handler) == libc::SIG_IGN && signal == libc::SIGHUP {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
        }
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
