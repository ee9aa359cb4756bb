//! One test's process: its pipes, and ending it together with its children.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::console::Channel;
use super::sys::{self, Family};

/// How long a test has to clean up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(1);
/// How many reads empty the pipes of an ended test. A child that it left may write for ever.
const LAST_READS: usize = 32;

pub(super) struct Process {
    child: Child,
    /// Those not yet at their end.
    pipes: Vec<(Channel, PipeReader)>,
    status: Option<ExitStatus>,
    /// Who was asked to stop, and when they will be made to.
    stopping: Option<(Family, Instant)>,
}

impl Process {
    /// With `merge`, standard error shares the pipe of standard output.
    pub fn spawn(mut command: Command, merge: bool) -> io::Result<Self> {
        let (reader, stdout) = io::pipe()?;
        let mut pipes = vec![(Channel::Out, reader)];
        if merge {
            command.stderr(stdout.try_clone()?);
        } else {
            let (reader, stderr) = io::pipe()?;
            pipes.push((Channel::Err, reader));
            command.stderr(stderr);
        }
        // Nothing here may need `pre_exec`, which would turn `posix_spawn` into a slower `fork`.
        let spawned = command.stdin(Stdio::null()).stdout(stdout).process_group(0).spawn();
        let program = command.get_program().display();
        let child = spawned.map_err(|error| io::Error::other(format!("{program}: {error}")))?;
        Ok(Self { child, pipes, status: None, stopping: None })
    }

    pub fn fds(&self) -> impl Iterator<Item = RawFd> {
        self.pipes.iter().map(|(_, pipe)| pipe.as_raw_fd())
    }

    /// Reads once from each of its pipes that is `ready`.
    pub fn read(
        &mut self,
        ready: &[RawFd],
        buffer: &mut [u8],
        mut on_bytes: impl FnMut(Channel, &[u8]),
    ) {
        self.pipes.retain_mut(|(channel, pipe)| {
            if !ready.contains(&pipe.as_raw_fd()) {
                return true;
            }
            let count = pipe.read(buffer).unwrap_or(0);
            on_bytes(*channel, &buffer[..count]);
            count > 0
        });
    }

    /// Notes the exit status, if there is one by now.
    pub fn reap(&mut self) -> io::Result<()> {
        self.status = self.child.try_wait()?;
        Ok(())
    }

    /// Asks the test and its children to end.
    pub fn stop(&mut self) {
        let family = Family::of(self.child.id(), self.status.is_some());
        family.signal(libc::SIGTERM);
        self.stopping = Some((family, Instant::now() + GRACE));
    }

    /// When a stopped test will no longer be waited for.
    pub fn grace_end(&self) -> Option<Instant> {
        self.stopping.as_ref().map(|(_, end)| *end)
    }

    /// A test lasts until its TAP ends, since a child of it may be the one printing.
    pub fn is_over(&self, now: Instant) -> bool {
        let is_printing = self.pipes.iter().any(|(channel, _)| *channel == Channel::Out);
        (self.status.is_some() && !is_printing) || self.grace_end().is_some_and(|end| now >= end)
    }

    /// Once it is over: kills what remains of a stopped test, and reads the last output.
    pub fn finish(
        mut self,
        buffer: &mut [u8],
        mut on_bytes: impl FnMut(Channel, &[u8]),
    ) -> io::Result<ExitStatus> {
        self.kill();
        let status = self.child.wait()?;
        self.status = Some(status);
        for _ in 0..LAST_READS {
            let ready = sys::poll(self.fds(), Some(Duration::ZERO))?;
            if ready.is_empty() {
                break;
            }
            self.read(&ready, buffer, &mut on_bytes);
        }
        Ok(status)
    }

    fn kill(&mut self) {
        if self.status.is_none() {
            Family::of(self.child.id(), false).signal(libc::SIGKILL);
        }
        if let Some((family, _)) = self.stopping.take() {
            family.signal(libc::SIGKILL);
        }
    }
}

/// No test outlives a harness that gives up on an error.
impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
