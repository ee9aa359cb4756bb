//! Runs the tests. One thread sleeps in `poll` until a test prints, ends or runs out of time.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant, SystemTime};

use super::archive::{Spool, Transcript};
use super::console::{Channel, Color, Console};
use super::coverage::Coverage;
use super::junit::{Junit, Recorder};
use super::launch::Launcher;
use super::options::Options;
use super::outcome::{Abort, TestOutcome};
use super::process::Process;
use super::schedule::Schedule;
use super::tap::{Line, LineSplitter, Parser, Summary};
use super::view::View;
use super::watch::{READ_LOG, Watcher};
use crate::os::custody::Custody;
use crate::os::error::is_shortage;
use crate::os::job::{poll, reap_any};
use crate::os::signal::BROKEN_PIPE;
use crate::os::signal_pipe::SignalPipe;

const READ_SIZE: usize = 64 << 10;
const BAR_REFRESH: Duration = Duration::from_millis(100);

/// What became of a list of tests.
#[derive(Default)]
pub(super) struct Run {
    pub outcomes: Vec<TestOutcome>,
    pub not_started: usize,
    /// The signal that cut the run short. Lost output counts as `SIGPIPE`.
    pub interrupt: Option<i32>,
    pub bail_out: Option<String>,
    pub elapsed: Duration,
    failed_files: usize,
}

impl Run {
    pub fn passed(&self) -> bool {
        self.failed_files == 0 && self.interrupt.is_none()
    }
}

/// Where a running test's output goes.
struct Output<'a> {
    parser: Parser,
    stderr: LineSplitter,
    transcript: Option<Transcript>,
    audience: Audience<'a>,
}

/// Those who want a test's lines.
struct Audience<'a> {
    view: View<'a>,
    junit: Option<Recorder>,
}

impl Audience<'_> {
    fn tap(&mut self, line: &Line, console: &mut Console) {
        self.view.tap(line, console);
        if let Some(junit) = &mut self.junit {
            junit.tap(line);
        }
    }

    fn stderr(&mut self, line: &[u8], console: &mut Console) {
        self.view.show(Channel::Err, Color::Plain, line, console);
        if let Some(junit) = &mut self.junit {
            junit.stderr(line);
        }
    }
}

impl Output<'_> {
    fn feed(&mut self, channel: Channel, bytes: &[u8], console: &mut Console) {
        if let (Channel::Out, Some(transcript)) = (channel, &mut self.transcript) {
            transcript.write(bytes);
        }
        match channel {
            Channel::Out => self.parser.feed(bytes, |line| self.audience.tap(line, console)),
            Channel::Err => self.stderr.feed(bytes, |line| self.audience.stderr(line, console)),
        }
    }
}

/// A running test.
struct Job<'a> {
    process: Process,
    output: Output<'a>,
    started: Instant,
    /// Filled in as the test goes.
    outcome: TestOutcome,
}

impl Job<'_> {
    /// When it next needs attention, even if it stays silent.
    fn deadline(&self, timeout: Option<Duration>) -> Option<Instant> {
        self.process.grace_end().or_else(|| self.started.checked_add(timeout?))
    }

    fn is_over(&self, now: Instant) -> bool {
        self.process.is_over(now, self.output.parser.progress().is_complete())
    }

    fn abort(&mut self, why: Abort) {
        if self.outcome.abort.is_none() {
            self.outcome.abort = Some(why);
            self.process.stop();
        }
    }
}

pub(super) struct Runner<'a> {
    pub options: &'a Options,
    pub launcher: Launcher<'a>,
    pub console: &'a mut Console,
    pub junit: Option<&'a mut Junit>,
    pub coverage: Option<&'a mut Coverage>,
    pub spool: Option<&'a mut Spool>,
    pub watcher: Option<&'a mut Watcher>,
    pub schedule: Schedule,
    pub custody: Custody,
}

impl<'a> Runner<'a> {
    pub fn run(mut self, tests: &[PathBuf]) -> io::Result<Run> {
        let started = Instant::now();
        let name_widths = tests.iter().map(|test| test.to_string_lossy().chars().count());
        let width = name_widths.max().unwrap_or(0);
        let mut signals = SignalPipe::catch()?;
        let mut buffer = vec![0; READ_SIZE];
        let mut most_jobs = self.options.jobs;
        let mut jobs: Vec<Job> = Vec::new();
        let mut run = Run::default();
        loop {
            run.interrupt =
                signals.interrupt().or(self.console.has_failed().then_some(BROKEN_PIPE));
            if run.interrupt.is_some() {
                jobs.iter_mut().for_each(|job| job.abort(Abort::Interrupted));
            } else if run.bail_out.is_none()
                && jobs.len() < most_jobs
                && let Some(index) = self.schedule.next()
            {
                let process = self.spawn(index, &tests[index]);
                if !jobs.is_empty() && process.as_ref().is_err_and(is_shortage) {
                    // One fewer leaves room for the harness's own files.
                    most_jobs = (jobs.len() - 1).max(1);
                } else {
                    jobs.extend(self.start(process, index, &tests[index], width, &mut run));
                }
                continue;
            }
            if jobs.is_empty() {
                break;
            }
            self.show_progress(&jobs, &run);
            self.wait(&mut jobs, &mut signals, &mut buffer)?;

            // In a terminal, Ctrl-C reaches the tests too, and their end is not their own fault.
            if signals.interrupt().is_some() {
                jobs.iter_mut().for_each(|job| job.abort(Abort::Interrupted));
            }
            let now = Instant::now();
            for job in jobs.extract_if(.., |job| job.is_over(now)) {
                self.finish(job, &mut buffer, &mut run)?;
            }
            for job in &mut jobs {
                if let Some(limit) =
                    self.options.timeout.filter(|&limit| now - job.started >= limit)
                {
                    job.abort(Abort::TimedOut(limit));
                }
                if run.bail_out.is_none() {
                    run.bail_out.clone_from(&job.output.parser.progress().bail_out);
                }
            }
        }
        run.outcomes.sort_by_key(|outcome| outcome.index);
        Ok(Run { not_started: tests.len() - run.outcomes.len(), elapsed: started.elapsed(), ..run })
    }

    fn spawn(&self, index: usize, test: &Path) -> io::Result<Process> {
        let coverage_file = self.coverage.as_ref().map(|coverage| coverage.file_for(index));
        let mut launch = self.launcher.command(test, coverage_file.as_deref())?;
        if let Some(watcher) = &self.watcher {
            launch.command.env(READ_LOG, watcher.log_for(index));
        }
        Process::spawn(launch, self.options.merge)
    }

    /// A test that could not be spawned is recorded as failed at once.
    fn start(
        &mut self,
        process: io::Result<Process>,
        index: usize,
        test: &Path,
        width: usize,
        run: &mut Run,
    ) -> Option<Job<'a>> {
        self.schedule.started(index);
        let mut outcome = TestOutcome {
            path: test.into(),
            name: test.to_string_lossy().into_owned(),
            index,
            tap: Summary::default(),
            status: ExitStatus::default(),
            abort: None,
            started: SystemTime::now(),
            elapsed: Duration::ZERO,
        };
        let view = View::new(&outcome.name, width, self.options, self.console);
        let output = Output {
            parser: Parser::assuming_version(self.options.tapversion),
            stderr: LineSplitter::default(),
            transcript: self.spool.as_ref().map(|spool| spool.transcript(test)),
            audience: Audience { view, junit: self.junit.is_some().then(Recorder::default) },
        };
        match process {
            Ok(process) => {
                self.custody.note(process.id);
                Some(Job { process, output, started: Instant::now(), outcome })
            }
            Err(error) => {
                outcome.abort = Some(Abort::CannotRun(error.to_string()));
                self.record(outcome, output.audience, output.transcript, run);
                None
            }
        }
    }

    /// Sleeps until something happens, and takes in what the tests printed.
    fn wait(
        &mut self,
        jobs: &mut [Job],
        signals: &mut SignalPipe,
        buffer: &mut [u8],
    ) -> io::Result<()> {
        self.console.settle();
        let deadlines = jobs.iter().filter_map(|job| job.deadline(self.options.timeout));
        let waits = deadlines.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = waits.chain(self.console.bar().map(|_| BAR_REFRESH)).min();
        let pipes = jobs.iter().flat_map(|job| job.process.pipes()).chain([signals.pipe()]);
        let ready = poll(pipes, timeout)?;
        if ready.contains(signals.pipe()) {
            signals.acknowledge()?;
            // An orphan that the harness has adopted is no job's, and only needs reaping.
            while let Ok(Some((id, status))) = reap_any() {
                if let Some(job) = jobs.iter_mut().find(|job| job.process.id == id) {
                    job.process.note_exit(status);
                }
            }
        }
        for Job { process, output, .. } in jobs {
            process
                .read(&ready, buffer, |channel, bytes| output.feed(channel, bytes, self.console));
        }
        Ok(())
    }

    fn finish(&mut self, job: Job, buffer: &mut [u8], run: &mut Run) -> io::Result<()> {
        let Job { process, mut output, started, mut outcome } = job;
        let id = process.id;
        let status =
            process.finish(buffer, |channel, bytes| output.feed(channel, bytes, self.console))?;
        self.custody.note(id);
        // The status of a test that the harness ended says nothing about the test.
        if outcome.abort.is_none() && !self.options.ignore_exit {
            outcome.status = status;
        }
        let Output { parser, mut stderr, transcript, mut audience } = output;
        outcome.tap = parser.finish(|line| audience.tap(line, self.console));
        stderr.finish(|line| audience.stderr(line, self.console));
        outcome.elapsed = started.elapsed();
        if let Some(coverage) = &mut self.coverage {
            coverage.collect(outcome.index)?;
        }
        self.record(outcome, audience, transcript, run);
        Ok(())
    }

    fn record(
        &mut self,
        outcome: TestOutcome,
        audience: Audience,
        transcript: Option<Transcript>,
        run: &mut Run,
    ) {
        self.schedule.finished(outcome.index);
        if let (Some(spool), Some(transcript)) = (&mut self.spool, transcript) {
            spool.close(transcript);
        }
        if let Some(watcher) = &mut self.watcher {
            watcher.collect(outcome.index, &outcome.path);
        }
        audience.view.finish(&outcome, self.console);
        if let (Some(junit), Some(recorder)) = (&mut self.junit, audience.junit) {
            junit.add(&outcome, recorder);
        }
        run.bail_out = run.bail_out.take().or_else(|| outcome.tap.bail_out.clone());
        run.failed_files += usize::from(!outcome.passed());
        run.outcomes.push(outcome);
    }

    fn show_progress(&self, jobs: &[Job], run: &Run) {
        let Some(bar) = self.console.bar() else { return };
        let failed = (run.failed_files > 0).then(|| format!("{} failed", run.failed_files));
        let running = jobs.iter().map(|job| {
            let tap = job.output.parser.progress();
            let planned = tap.planned.map_or("?".into(), |count| count.to_string());
            format!("{} {}/{planned}", job.outcome.name, tap.run)
        });
        bar.set_position(run.outcomes.len() as u64);
        bar.set_message(failed.into_iter().chain(running).collect::<Vec<_>>().join(", "));
    }
}
