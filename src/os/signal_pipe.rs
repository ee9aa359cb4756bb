//! The harness's signals, as a pipe that it can wait on beside its tests' own.

use super::signal::{handle, is_ignored};
use nix::sys::signal::SigHandler;
use nix::sys::signal::Signal::*;
use std::ffi::c_int;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};

/// The reading and writing ends of the pipe by which a signal wakes `poll`.
static WAKER: OnceLock<(PipeReader, PipeWriter)> = OnceLock::new();
/// Whether a byte is in the pipe. With one at most, the handler's write cannot fail, and so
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
pub struct SignalPipe(&'static PipeReader);

impl SignalPipe {
    pub fn catch() -> io::Result<Self> {
        let pair = io::pipe()?;
        let (reader, _) = WAKER.get_or_init(|| pair);
        Self::handle_all(SigHandler::Handler(wake));
        Ok(Self(reader))
    }

    pub(super) fn handle_all(handler: SigHandler) {
        handle(SIGCHLD, handler);
        for signal in [SIGINT, SIGTERM, SIGQUIT, SIGHUP] {
            // A run under `nohup`, or in the background of a script, must go on ignoring some.
            if !is_ignored(signal) {
                handle(signal, handler);
            }
        }
    }

    pub fn pipe(&self) -> &'static PipeReader {
        self.0
    }

    /// Call when the pipe is ready, before looking at the children.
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
