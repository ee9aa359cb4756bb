//! Signals: keeping those of a failed write from ending the process, and waiting for others.

use nix::sys::signal::Signal::*;
use nix::sys::signal::{SigHandler, SigSet, SigmaskHow, Signal};
use std::ffi::c_int;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::sync::{LazyLock, OnceLock};

/// Every handler that this is given is in `sys`, and does only what is safe at any point.
pub(super) fn handle(signal: Signal, handler: SigHandler) {
    // SAFETY: as above.
    let _ = unsafe { nix::sys::signal::signal(signal, handler) };
}

fn is_ignored(signal: Signal) -> bool {
    // SAFETY: all zeroes is a valid action, and with no new one the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal as c_int, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

fn is_pending(signal: Signal) -> bool {
    let mut pending = *SigSet::empty().as_ref();
    // SAFETY: the calls fill and read a valid set.
    unsafe { libc::sigpending(&mut pending) == 0 && libc::sigismember(&pending, signal as _) == 1 }
}

/// This thread receives none of some signals until it is dropped.
pub(super) struct Blocked(Option<SigSet>);

impl Blocked {
    pub fn new(signals: SigSet) -> Blocked {
        Blocked(signals.thread_swap_mask(SigmaskHow::SIG_BLOCK).ok())
    }
}

impl Drop for Blocked {
    fn drop(&mut self) {
        let _ = self.0.map(|before| before.thread_set_mask());
    }
}

/// Makes a write to a closed pipe an error, even in a host that lets `SIGPIPE` end it.
pub fn without_sigpipe<T>(write: impl FnOnce() -> T) -> T {
    static IS_IGNORED: LazyLock<bool> = LazyLock::new(|| is_ignored(SIGPIPE));
    let blocked = (!*IS_IGNORED).then(|| Blocked::new(SIGPIPE.into()));
    let outcome = write();
    if blocked.is_some() && is_pending(SIGPIPE) {
        let _ = SigSet::from(SIGPIPE).wait();
    }
    outcome
}

/// Makes a write past `ulimit -f` an error. Commands would inherit an ignored signal, so it is caught.
pub fn survive_file_size_limit() {
    extern "C" fn nothing(_: c_int) {}
    if !is_ignored(SIGXFSZ) {
        handle(SIGXFSZ, SigHandler::Handler(nothing));
    }
}

/// The reading and writing ends of the socket by which a signal wakes `poll`.
static WAKER: OnceLock<(UnixStream, UnixStream)> = OnceLock::new();
/// Whether a byte is in the socket. With one at most, the handler's write cannot fail, and so
/// cannot change `errno` under the code that it interrupted.
static WOKEN: AtomicBool = AtomicBool::new(false);
static INTERRUPT: AtomicI32 = AtomicI32::new(0);

extern "C" fn wake(signal: c_int) {
    if signal != libc::SIGCHLD {
        INTERRUPT.store(signal, SeqCst);
    }
    if let Some((_, writer)) = WAKER.get()
        && !WOKEN.swap(true, SeqCst)
    {
        let _ = { writer }.write(b"!");
    }
}

/// Turns the end of a child, and requests to stop, into a descriptor that `poll` can watch.
pub struct Signals(&'static UnixStream);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let pair = UnixStream::pair()?;
        let (reader, _) = WAKER.get_or_init(|| pair);
        Self::handle_all(SigHandler::Handler(wake));
        Ok(Self(reader))
    }

    pub(super) fn handle_all(handler: SigHandler) {
        // A run under `nohup` must go on ignoring the hang-up.
        let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        for signal in [SIGCHLD, SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hang_up) {
            handle(signal, handler);
        }
    }

    pub fn fd(&self) -> BorrowedFd<'static> {
        self.0.as_fd()
    }

    /// Call when `fd` is ready, before looking at the children.
    pub fn acknowledge(&mut self) -> io::Result<()> {
        self.0.read_exact(&mut [0])?;
        WOKEN.store(false, SeqCst);
        Ok(())
    }

    /// The signal that asked the process to stop, if any.
    pub fn interrupt(&self) -> Option<c_int> {
        Some(INTERRUPT.load(SeqCst)).filter(|&signal| signal != 0)
    }
}

/// The short name of a signal, such as `SEGV`, or its number.
pub fn name(signal: c_int) -> String {
    let known = Signal::try_from(signal);
    known.map_or_else(|_| signal.to_string(), |known| known.as_str()["SIG".len()..].into())
}
