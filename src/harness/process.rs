//! One test's process: its pipes, and ending it together with its children.

use std::io::{self, PipeReader, Read};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::console::Channel;
use super::launch::Launch;
use crate::os::custody::GRACE;
use crate::os::error::is_shortage;
use crate::os::job::{self, Family, Ready};

/// How many reads empty the pipes of an ended test. A child that it left may write for ever.
const LAST_READS: usize = 32;

pub(super) struct Process {
    pub id: u32,
    /// Those not yet at their end.
    pipes: Vec<(Channel, PipeReader)>,
    status: Option<ExitStatus>,
    /// Who was asked to stop, and when they will be made to.
    stopping: Option<(Family, Instant)>,
}

impl Process {
    /// With `merge`, standard error shares the pipe of standard output.
    pub fn spawn(Launch { mut command, in_fork }: Launch, merge: bool) -> io::Result<Self> {
        let (reader, stdout) = io::pipe()?;
        let mut pipes = vec![(Channel::Out, reader)];
        let stderr = if merge {
            stdout.try_clone()?
        } else {
            let (reader, stderr) = io::pipe()?;
            pipes.push((Channel::Err, reader));
            stderr
        };
        let started = match in_fork {
            Some(run) => job::fork(&command, stdout, stderr, || {
                let words = [command.get_program()].into_iter().chain(command.get_args());
                run(words.map(Into::into).collect())
            }),
            None => job::spawn(&mut command, stdout, stderr),
        };
        let program = command.get_program().display();
        let id = match started {
            Err(error) if !is_shortage(&error) => {
                return Err(io::Error::other(format!("{program}: {error}")));
            }
            started => started?,
        };
        Ok(Self { id, pipes, status: None, stopping: None })
    }

    pub fn pipes(&self) -> impl Iterator<Item = &PipeReader> {
        self.pipes.iter().map(|(_, pipe)| pipe)
    }

    /// Reads once from each of its pipes that is `ready`.
    pub fn read(
        &mut self,
        ready: &Ready,
        buffer: &mut [u8],
        mut on_bytes: impl FnMut(Channel, &[u8]),
    ) {
        self.pipes.retain_mut(|(channel, pipe)| {
            if !ready.contains(pipe) {
                return true;
            }
            let count = pipe.read(buffer).unwrap_or(0);
            on_bytes(*channel, &buffer[..count]);
            count > 0
        });
    }

    /// Call when it has been reaped.
    pub fn note_exit(&mut self, status: ExitStatus) {
        self.status = Some(status);
    }

    /// Asks the test and its children to end.
    pub fn stop(&mut self) {
        let family = Family::of(self.id, self.status.is_some());
        family.terminate();
        self.stopping = Some((family, Instant::now() + GRACE));
    }

    /// When a stopped test will no longer be waited for.
    pub fn grace_end(&self) -> Option<Instant> {
        self.stopping.as_ref().map(|(_, end)| *end)
    }

    /// A test that has exited well lasts until its TAP is complete or ends, since a child of it
    /// may be the one printing.
    pub fn is_over(&self, now: Instant, is_complete: bool) -> bool {
        let is_printing = self.pipes.iter().any(|(channel, _)| *channel == Channel::Out);
        let is_done = |status: ExitStatus| match self.stopping {
            None => !is_printing || is_complete || !status.success(),
            // Its children have their time to clean up too.
            Some(_) => !is_printing,
        };
        self.status.is_some_and(is_done) || self.grace_end().is_some_and(|end| now >= end)
    }

    /// Once it is over: kills what remains of a stopped test, and reads the last output.
    pub fn finish(
        mut self,
        buffer: &mut [u8],
        mut on_bytes: impl FnMut(Channel, &[u8]),
    ) -> io::Result<ExitStatus> {
        self.kill();
        let status = self.status.map_or_else(|| job::wait(self.id), Ok)?;
        self.status = Some(status);
        for _ in 0..LAST_READS {
            let ready = job::poll(self.pipes(), Some(Duration::ZERO))?;
            if ready.is_empty() {
                break;
            }
            self.read(&ready, buffer, &mut on_bytes);
        }
        Ok(status)
    }

    fn kill(&mut self) {
        if self.status.is_none() {
            Family::of(self.id, false).kill();
        }
        if let Some((family, _)) = self.stopping.take() {
            family.kill();
        }
    }
}

/// No test outlives a harness that gives up on an error.
impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
