//! `corella prove`, the test harness.
//!
//! `discover` lists the files, and `launch` picks the command for each. `runner` drives their
//! processes, and passes what they print through [`tap`] to `view` and `junit`. Each file ends as
//! an `Outcome`, from which `report` and `state` are written.

mod console;
mod coverage;
mod discover;
mod junit;
mod launch;
mod options;
mod outcome;
mod process;
mod report;
mod runner;
mod state;
mod sys;
pub mod tap;
mod view;

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use console::{Channel, Color, Console};
use coverage::Coverage;
use junit::Junit;
use launch::{Launcher, VM_EXTENSIONS};
use options::Options;
use runner::Runner;
use state::{Selector, State};

/// The error is a message for the user.
type Result<T> = std::result::Result<T, String>;

/// Does what `corella` does with a command line, and returns the exit status.
type RunVm<'a> = &'a dyn Fn(Vec<OsString>) -> u8;

trait Context<T> {
    /// Words an error as "cannot read PATH: cause".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| format!("cannot {verb} {}: {cause}", path.display()))
    }
}

/// Runs `corella prove`, given the arguments that follow `prove`.
///
/// This is a whole program: it takes over the signals that stop a process, exits on `--help`
/// or a mistaken option, and forks for each PIR test. So the process must have one thread.
pub(crate) fn main(args: impl Iterator<Item = OsString>, run_vm: RunVm) -> ExitCode {
    match Options::load(args.collect()).and_then(|options| prove(&options, run_vm)) {
        Ok(status) => ExitCode::from(status),
        Err(message) => {
            eprintln!("corella prove: {message}");
            ExitCode::from(2)
        }
    }
}

fn prove(options: &Options, run_vm: RunVm) -> Result<u8> {
    let state =
        if options.state.is_empty() { State::default() } else { State::load(&options.statefile)? };
    let tests = discover::tests(options, &state)?;
    let mut console = Console::new(options, tests.len());
    if options.dry {
        console.remove_bar();
        for test in &tests {
            console.line(Channel::Out, Color::Plain, test.as_os_str().as_encoded_bytes());
        }
        return Ok(0);
    }

    let launcher = Launcher::new(options, run_vm)?;
    let create = |path| ReportFile::create(path, &tests, options);
    let junit_file = options.junit.as_deref().map(create).transpose()?;
    let coverage_file = options.coverage.as_deref().map(create).transpose()?;
    let mut junit = junit_file.is_some().then(Junit::default);
    let coverage = coverage_file.is_some().then(Coverage::new).transpose();
    let mut coverage = coverage.cannot("write in", &std::env::temp_dir())?;

    let runner = Runner {
        options,
        launcher,
        console: &mut console,
        junit: junit.as_mut(),
        coverage: coverage.as_mut(),
    };
    let run = runner.run(&tests).map_err(|error| format!("cannot run the tests: {error}"))?;

    console.remove_bar();
    if let Some(coverage) = &coverage {
        coverage.print_summary(&mut console);
    }
    report::print(&run, options, &mut console);
    if let Some((file, coverage)) = coverage_file.zip(coverage) {
        file.write(|out| coverage.write(out))?;
    }
    if let Some((file, junit)) = junit_file.zip(junit) {
        file.write(|out| junit.write(run.elapsed, out))?;
    }
    if options.state.contains(&Selector::Save) {
        state.save(&run.outcomes, &options.statefile)?;
    }
    Ok(if let Some(signal) = run.interrupt {
        128 + signal as u8
    } else if let Some(reason) = &run.bail_out {
        let message = format!("FAILED--Further testing stopped: {reason}");
        console.line(Channel::Err, Color::Plain, message.as_bytes());
        255
    } else {
        u8::from(!run.passed())
    })
}

/// A file for results. It is created before the run, so that a mistaken path shows at once.
struct ReportFile<'a> {
    path: &'a Path,
    out: BufWriter<File>,
}

impl<'a> ReportFile<'a> {
    fn create(path: &'a Path, tests: &[PathBuf], options: &Options) -> Result<Self> {
        // `--coverage t/*.t`, with the report's name forgotten, must not destroy a test.
        if path.is_file() && is_test(path, tests, options) {
            return Err("it looks like a test; name a file for the report")
                .cannot("overwrite", path);
        }
        path.parent().map_or(Ok(()), fs::create_dir_all).cannot("write", path)?;
        Ok(Self { path, out: BufWriter::new(File::create(path).cannot("write", path)?) })
    }

    fn write(mut self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        content(&mut self.out).and_then(|()| self.out.flush()).cannot("write", self.path)
    }
}

/// Whether the file is named like the tests are.
fn is_test(path: &Path, tests: &[PathBuf], options: &Options) -> bool {
    let has_extension = |extension: &&str| path.extension().is_some_and(|own| own == *extension);
    discover::has_test_extension(path, options)
        || VM_EXTENSIONS.iter().any(has_extension)
        || tests.iter().any(|test| match path.extension() {
            None => test == path,
            extension => test.extension() == extension,
        })
}
