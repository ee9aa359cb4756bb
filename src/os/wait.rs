//! Calls that can block: reading, writing, sleeping and waiting for a command.
//!
//! Each waits as long as it takes, even on a non-blocking descriptor, unless the program is
//! interrupted. Then it fails with [`ErrorKind::Interrupted`].

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use pmc::Interrupter;
use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

/// How often a wait looks for an interrupt that comes with no signal to wake it.
const SLICE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Waiter {
    interrupter: OnceCell<Interrupter>,
    is_sliced: Cell<bool>,
    /// What the streams that never wait read into.
    pub(super) scratch: RefCell<Vec<u8>>,
}

impl Waiter {
    /// Gives up on an interrupt that a signal handler raises.
    pub fn yield_to_signal(&self, interrupter: Interrupter) {
        self.interrupter.get_or_init(|| interrupter);
    }

    /// Gives up on an interrupt from anywhere, at the cost of a `poll` before each blocking call.
    pub fn yield_to_thread(&self, interrupter: Interrupter) {
        self.yield_to_signal(interrupter);
        self.is_sliced.set(true);
    }

    /// Shortens a wait that is made elsewhere, so that an interrupt is noticed.
    pub fn limit(&self, timeout: Option<Duration>) -> Option<Duration> {
        if self.is_sliced.get() { Some(timeout.unwrap_or(SLICE).min(SLICE)) } else { timeout }
    }

    fn is_interrupted(&self) -> bool {
        self.interrupter.get().is_some_and(Interrupter::is_pending)
    }

    fn check(&self) -> io::Result<()> {
        if self.is_interrupted() { Err(ErrorKind::Interrupted.into()) } else { Ok(()) }
    }

    /// Whether nothing would wake a call that blocked.
    fn must_not_block(&self) -> bool {
        self.is_sliced.get() || self.is_interrupted()
    }

    fn until_ready(&self, fd: BorrowedFd, event: PollFlags) -> io::Result<()> {
        loop {
            let timeout = if self.is_interrupted() {
                Some(Duration::ZERO)
            } else if self.is_sliced.get() {
                Some(SLICE)
            } else {
                None
            };
            if is_ready(fd, event, timeout)? {
                return Ok(());
            }
            self.check()?;
        }
    }

    /// Repeats `call` until the descriptor takes it. It is told whether it must not block.
    fn transfer(
        &self,
        fd: BorrowedFd,
        event: PollFlags,
        mut call: impl FnMut(bool) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            let must_not_block = self.must_not_block();
            if must_not_block {
                self.until_ready(fd, event)?;
            }
            match call(must_not_block) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.until_ready(fd, event)?
                }
                outcome => return outcome,
            }
        }
    }

    pub(super) fn read(&self, mut file: &File, buffer: &mut [u8]) -> io::Result<usize> {
        self.transfer(file.as_fd(), PollFlags::POLLIN, |_| file.read(buffer))
    }

    pub(super) fn write(&self, mut file: &File, bytes: &[u8]) -> io::Result<usize> {
        self.transfer(file.as_fd(), PollFlags::POLLOUT, |must_not_block| {
            file.write(if must_not_block { sure_to_fit(file, bytes) } else { bytes })
        })
    }

    pub fn sleep(&self, duration: Duration) -> io::Result<()> {
        let longest = if self.is_sliced.get() { SLICE } else { Duration::from_secs(3600) };
        let started = Instant::now();
        loop {
            self.check()?;
            let Some(left) = duration.checked_sub(started.elapsed()) else { return Ok(()) };
            doze(left.min(longest));
        }
    }

    /// After an interrupt the command goes on running.
    pub fn wait_for(&self, mut child: Child) -> io::Result<ExitStatus> {
        let flags = if self.is_sliced.get() { libc::WNOHANG } else { 0 };
        let started = Instant::now();
        while !self.is_interrupted() {
            if let Some(status) = super::child::reap(child.id(), flags)? {
                // One Ctrl-C reaches both, and the program must not go on as if only the command failed.
                return self.check().map(|()| status);
            }
            doze((started.elapsed() / 8).min(SLICE));
        }
        if self.is_sliced.get() {
            // The host lives on, and must not be left with a zombie.
            _ = std::thread::Builder::new().spawn(move || child.wait());
        }
        Err(ErrorKind::Interrupted.into())
    }
}

/// Sleeps until the time is up or a signal comes.
pub(super) fn doze(duration: Duration) {
    let time = nix::sys::time::TimeSpec::from_duration(duration);
    // SAFETY: the call only reads the structure.
    unsafe { libc::nanosleep(time.as_ref(), std::ptr::null_mut()) };
}

fn is_ready(fd: BorrowedFd, event: PollFlags, timeout: Option<Duration>) -> io::Result<bool> {
    let timeout = timeout.map(|time| time.try_into().unwrap_or(PollTimeout::MAX));
    match poll(&mut [PollFd::new(fd, event)], timeout) {
        Err(Errno::EINTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

/// As much of `bytes` as a file that is ready takes without blocking.
fn sure_to_fit<'a>(file: &File, bytes: &'a [u8]) -> &'a [u8] {
    if bytes.len() <= libc::PIPE_BUF || file.metadata().is_ok_and(|file| file.is_file()) {
        bytes
    } else {
        &bytes[..libc::PIPE_BUF]
    }
}

/// Reads what has come. `None` if nothing has, and the input has not ended.
pub(super) fn read_at_once(
    mut file: &File,
    buffer: &mut [u8],
    never_blocks: bool,
) -> io::Result<Option<usize>> {
    if !never_blocks && !is_ready(file.as_fd(), PollFlags::POLLIN, Some(Duration::ZERO))? {
        return Ok(None);
    }
    loop {
        match file.read(buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            outcome => return outcome.map(Some),
        }
    }
}

/// Writes what fits now, which may be nothing. A signal handler may call it.
pub(super) fn write_at_once(mut file: &File, bytes: &[u8]) -> io::Result<usize> {
    if !is_ready(file.as_fd(), PollFlags::POLLOUT, Some(Duration::ZERO))? {
        return Ok(0);
    }
    match file.write(sure_to_fit(file, bytes)) {
        Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {
            Ok(0)
        }
        outcome => outcome,
    }
}

/// An unbuffered reader or writer that waits even if its descriptor is non-blocking.
pub struct Blocking<T>(pub T);

impl<T: AsFd> Read for Blocking<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let fd = self.0.as_fd();
        Waiter::default().transfer(fd, PollFlags::POLLIN, |_| Ok(nix::unistd::read(fd, buffer)?))
    }
}

impl<T: AsFd> Write for Blocking<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fd = self.0.as_fd();
        Waiter::default().transfer(fd, PollFlags::POLLOUT, |_| Ok(nix::unistd::write(fd, bytes)?))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
