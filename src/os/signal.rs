//! Handling and blocking signals, and keeping those of a failed write from ending the process.

use nix::sys::signal::Signal::*;
use nix::sys::signal::{SigHandler, SigSet, SigmaskHow, Signal};
use std::ffi::c_int;
use std::sync::LazyLock;
use std::time::Duration;

pub const BROKEN_PIPE: c_int = libc::SIGPIPE;

/// Every handler that this is given is in `os`, and does only what is safe at any point.
pub(super) fn handle(signal: Signal, handler: SigHandler) {
    // SAFETY: as above.
    let _ = unsafe { nix::sys::signal::signal(signal, handler) };
}

pub(super) fn is_ignored(signal: Signal) -> bool {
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
        if let Some(before) = self.0 {
            let _ = before.thread_set_mask();
        }
    }
}

/// Makes a write to a closed pipe an error, even in a host that lets `SIGPIPE` end it.
pub(super) fn without_sigpipe<T>(write: impl FnOnce() -> T) -> T {
    static IS_IGNORED: LazyLock<bool> = LazyLock::new(|| is_ignored(SIGPIPE));
    if *IS_IGNORED {
        return write();
    }
    let _blocked = Blocked::new(SIGPIPE.into());
    let outcome = write();
    if is_pending(SIGPIPE) {
        let _ = SigSet::from(SIGPIPE).wait();
    }
    outcome
}

/// Makes a write to a closed pipe an error, as Rust's start-up code does if it runs.
pub fn survive_closed_pipes() {
    handle(SIGPIPE, SigHandler::SigIgn);
}

/// Makes a write past `ulimit -f` an error. Commands would inherit an ignored signal, so it is caught.
pub fn survive_file_size_limit() {
    extern "C" fn nothing(_: c_int) {}
    if !is_ignored(SIGXFSZ) {
        handle(SIGXFSZ, SigHandler::Handler(nothing));
    }
}

/// With `SIGCHLD` ignored, the system would throw the status of each command away.
pub(super) fn keep_exit_statuses() {
    if is_ignored(SIGCHLD) {
        handle(SIGCHLD, SigHandler::SigDfl);
    }
}

/// Has one of the `ITIMER_` timers signal at each `period`, which is under a second. Zero stops it.
pub(super) fn set_timer(which: c_int, period: Duration) {
    let period = libc::timeval { tv_sec: 0, tv_usec: period.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the call only reads the structure.
    unsafe { libc::setitimer(which as _, &timer, std::ptr::null_mut()) };
}

/// The short name of a signal, such as `SEGV`, or its number.
pub(super) fn name(signal: c_int) -> String {
    let known = Signal::try_from(signal);
    known.map_or_else(|_| signal.to_string(), |known| known.as_str()["SIG".len()..].into())
}
