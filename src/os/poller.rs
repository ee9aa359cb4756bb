//! Waiting for any of many descriptors, for a time, or for another thread.

use super::stream::Descriptor;
use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::rc::{Rc, Weak};
use std::time::Duration;

pub use mio::Waker;

/// What a descriptor is ready for, in the bits that Socket's `poll` and Select use.
pub type Readiness = u8;
pub const READ: Readiness = 1;
pub const WRITE: Readiness = 2;
pub const EXCEPTION: Readiness = 4;

const WAKER: Token = Token(usize::MAX);

/// It reports changes only, so wait for a descriptor only after finding that it is not ready.
pub struct Poller {
    poll: Poll,
    events: Events,
    /// By descriptor. A number comes to mean another file once its own is closed.
    watched: Vec<Weak<File>>,
}

impl Poller {
    /// Also gives the means to end its wait from any thread.
    pub fn new() -> io::Result<(Poller, Waker)> {
        let poll = Poll::new()?;
        let waker = Waker::new(poll.registry(), WAKER)?;
        Ok((Poller { poll, events: Events::with_capacity(512), watched: Vec::new() }, waker))
    }

    /// Reports on it from now until it is closed.
    pub fn watch(&mut self, descriptor: &Descriptor) -> io::Result<()> {
        let number = descriptor.number();
        let index = number as usize;
        if index >= self.watched.len() {
            self.watched.resize(index + 1, Weak::new());
        }
        if self.watched[index].as_ptr() == Rc::as_ptr(&descriptor.0) {
            return Ok(());
        }
        let interest = Interest::READABLE | Interest::WRITABLE;
        match self.poll.registry().register(&mut SourceFd(&number), Token(index), interest) {
            // A copy has kept it registered, or it is a plain file, which never changes.
            Err(error) if matches!(error.raw_os_error(), Some(libc::EEXIST | libc::EPERM)) => {}
            outcome => outcome?,
        }
        self.watched[index] = Rc::downgrade(&descriptor.0);
        Ok(())
    }

    /// Gives the descriptors that may have become ready. A signal ends the wait.
    pub fn wait(&mut self, timeout: Option<Duration>) -> io::Result<Vec<(i32, Readiness)>> {
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(Vec::new()),
            outcome => outcome?,
        }
        let describe = |event: &mio::event::Event| {
            let mut readiness = 0;
            if event.is_readable() || event.is_read_closed() || event.is_error() {
                readiness |= READ | EXCEPTION;
            }
            if event.is_writable() || event.is_write_closed() || event.is_error() {
                readiness |= WRITE;
            }
            (event.token().0 as i32, readiness)
        };
        Ok(self.events.iter().filter(|event| event.token() != WAKER).map(describe).collect())
    }
}

/// What each is ready for at this moment, of what is asked. One that has failed or ended is ready
/// to be read and written, since neither would wait.
pub fn readiness(asked: &[(Descriptor, Readiness)]) -> io::Result<Vec<Readiness>> {
    const FLAGS: [(Readiness, PollFlags); 3] =
        [(READ, PollFlags::POLLIN), (WRITE, PollFlags::POLLOUT), (EXCEPTION, PollFlags::POLLPRI)];
    let flags = |wanted| FLAGS.iter().filter(move |it| wanted & it.0 != 0).map(|it| it.1).collect();
    let mut polled: Vec<PollFd> =
        asked.iter().map(|(of, wanted)| PollFd::new(of.0.as_fd(), flags(*wanted))).collect();
    while let Err(error) = nix::poll::poll(&mut polled, PollTimeout::ZERO) {
        if error != Errno::EINTR {
            return Err(error.into());
        }
    }
    let answer = |(polled, (_, wanted)): (&PollFd, &(Descriptor, Readiness))| {
        let mut found = polled.revents().unwrap_or(PollFlags::POLLERR);
        if found.intersects(PollFlags::POLLERR | PollFlags::POLLHUP) {
            found |= PollFlags::POLLIN | PollFlags::POLLOUT;
        }
        wanted & FLAGS.iter().filter(|it| found.contains(it.1)).map(|it| it.0).sum::<Readiness>()
    };
    Ok(polled.iter().zip(asked).map(answer).collect())
}
