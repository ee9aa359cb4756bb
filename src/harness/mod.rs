//! `corella prove`, the test harness.
//!
//! `discover` lists the files, `schedule` hands them out as the `rules` allow, and `launch` makes
//! the command for each. `runner` drives their processes, and passes what they print through [`tap`]
//! to `view` and `junit`. Each file ends as a `TestOutcome`, from which `report`, `state` and
//! `archive` are written. `watch` says when to do it again.

mod archive;
mod console;
mod coverage;
mod discover;
mod files;
mod interpreter;
mod junit;
mod launch;
mod options;
mod outcome;
mod process;
mod report;
mod rules;
mod runner;
mod schedule;
mod state;
pub mod tap;
mod variables;
mod view;
mod watch;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use archive::Spool;
use console::{Channel, Color, Console};
use coverage::Coverage;
pub(crate) use coverage::write_lcov;
use junit::Junit;
use launch::Launcher;
use options::Options;
use rules::Rule;
use runner::Runner;
use schedule::Schedule;
use state::State;
pub(crate) use watch::read_log;
use watch::{Change, Watcher};

use crate::os::console::{complain, output_failed};
use crate::os::custody::Custody;
use crate::os::{error::describe, save};

/// The status when the harness itself cannot do its job.
const TROUBLE: u8 = 2;
const BAILED_OUT: u8 = 255;

/// The error is a message for the user.
type Result<T> = std::result::Result<T, String>;

/// A program to run in a fork. It takes its command line, and returns the exit status.
type Main<'a> = &'a dyn Fn(Vec<OsString>) -> u8;

trait Context<T> {
    /// Words an error as "Cannot read 'PATH': cause".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| format!("Cannot {verb} '{}': {}", path.display(), describe(&cause)))
    }
}

/// Runs `corella prove`, given the arguments that follow `prove`.
///
/// This is a whole program: it takes over the signals that stop a process, exits on `--help`
/// or a mistaken option, and forks for each PIR test. So the process must have one thread.
pub(crate) fn main(args: impl Iterator<Item = OsString>, run_vm: Main) -> u8 {
    let status = Options::load(args.collect()).and_then(|options| prove(&options, run_vm));
    status.unwrap_or_else(trouble)
}

/// The options, for completions and the manual page.
pub(crate) fn declared_options() -> clap::Command {
    <Options as clap::CommandFactory>::command()
}

fn trouble(message: String) -> u8 {
    complain(&format!("corella prove: {message}"));
    TROUBLE
}

fn prove(options: &Options, run_vm: Main) -> Result<u8> {
    let load_state = || match options.state[..] {
        [] => Ok(State::default()),
        _ => State::load(&options.statefile),
    };
    let state = load_state()?;
    if !state.has_results() && options.state.iter().any(|selector| selector.selects()) {
        let file = options.statefile.display();
        complain(&format!(
            "corella prove: No saved state in '{file}', so --state is ignored in choosing tests"
        ));
    }
    let mut tests = discover::tests(options, &state)?;
    if options.dry {
        let mut console = Console::new(options, tests.len());
        console.remove_bar();
        for test in &tests {
            console.line(Channel::Out, Color::Plain, test.as_os_str().as_encoded_bytes());
        }
        return Ok(console.finish().map_or_else(|error| output_failed(&error, TROUBLE), |()| 0));
    }
    if !options.watch {
        return run(&tests, options, state, run_vm, None);
    }

    let mut watcher = Watcher::new(&options.include, &tests)?;
    loop {
        let status = run(&tests, options, load_state()?, run_vm, Some(&mut watcher))?;
        if !matches!(status, 0 | 1 | BAILED_OUT) {
            return Ok(status);
        }
        // A folder may be missing for a moment, as during a checkout.
        let change = watcher.wait(|| discover::tests(options, &state).unwrap_or_default());
        match change.map_err(|error| format!("Cannot watch the tests: {error}"))? {
            Change::Affects(affected) => tests = affected,
            Change::Signal(signal) => return Ok(128 + signal as u8),
        }
    }
}

/// Runs the tests once, writes the reports, and returns the exit status.
fn run(
    tests: &[PathBuf],
    options: &Options,
    mut state: State,
    run_vm: Main,
    watcher: Option<&mut Watcher>,
) -> Result<u8> {
    let schedule = Schedule::new(&Rule::load(&options.rules)?, tests);
    let mut console = Console::new(options, tests.len());
    let launcher = Launcher::new(options, run_vm, console.bar().is_some())?;
    for report in options.junit.iter().chain(&options.coverage) {
        files::prepare_report(report, tests, options)?;
    }
    let mut junit = options.junit.is_some().then(Junit::default);
    let mut coverage = None;
    if options.coverage.is_some() {
        coverage = Some(Coverage::new().cannot("write in", &std::env::temp_dir())?);
    }

    let mut spool = Spool::open(options)?;

    let cannot_run = |error| format!("Cannot run the tests: {error}");
    let runner = Runner {
        options,
        launcher,
        console: &mut console,
        junit: junit.as_mut(),
        coverage: coverage.as_mut(),
        spool: spool.as_mut(),
        watcher,
        schedule,
        custody: Custody::take().map_err(cannot_run)?,
    };
    let run = runner.run(tests).map_err(cannot_run)?;

    console.remove_bar();
    if let Some(coverage) = &coverage {
        coverage.print_summary(&mut console);
    }
    report::print(&run, options, &mut console);
    let verdict = if let Some(signal) = run.interrupt {
        128 + signal as u8
    } else if let Some(reason) = &run.bail_out {
        let message = format!("FAILED--Further testing stopped: {reason}");
        console.line(Channel::Err, Color::Plain, message.as_bytes());
        BAILED_OUT
    } else {
        u8::from(!run.passed())
    };
    let status = console.finish().map_or_else(|error| output_failed(&error, TROUBLE), |()| verdict);

    // One file that cannot be written does not cost the others.
    let mut saved = Vec::new();
    if let (Some(path), Some(coverage)) = (&options.coverage, coverage) {
        saved.push(save::write_with(path, |out| coverage.write(out)));
    }
    if let (Some(path), Some(junit)) = (&options.junit, junit) {
        saved.push(save::write_with(path, |out| junit.write(run.elapsed, out)));
    }
    if let Some(spool) = spool {
        saved.push(spool.finish(&run.outcomes, options.archive.as_deref()));
    }
    if options.state.iter().any(|selector| selector.saves()) {
        saved.push(state.save(&run.outcomes, &options.statefile));
    }
    Ok(saved.into_iter().filter_map(Result::err).map(trouble).max().unwrap_or(status))
}
