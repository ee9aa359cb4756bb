//! The command line, with `.proverc` and `::`.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;

use super::files::read_text;
use super::state::Selector;
use super::{Context, Result};
use crate::os::console::parse_options;

const RC_FILE: &str = ".proverc";

/// Run test files and summarise the TAP that they print
#[derive(Parser, Debug)]
#[command(name = "corella prove", bin_name = "corella prove", version, args_override_self = true)]
#[command(override_usage = "corella prove [OPTIONS] [PATH]... [:: TEST_ARGS...]")]
pub(super) struct Options {
    /// Test files or directories; `-` reads names from standard input [default: t]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Search directories recursively
    #[arg(short, long)]
    pub recurse: bool,
    /// The extension of the tests in directories; repeatable
    #[arg(long, default_value = ".t")]
    pub ext: Vec<String>,
    /// Run the tests in random order
    #[arg(short, long)]
    pub shuffle: bool,
    /// Run the tests in reverse order
    #[arg(long)]
    pub reverse: bool,
    /// Run only the K-th of N shares of the tests
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Choose tests by earlier results, and `save` those of this run
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    pub state: Vec<Selector>,
    /// Where --state keeps results
    #[arg(long, value_name = "FILE", default_value = ".prove")]
    pub statefile: PathBuf,
    /// List the tests without running them
    #[arg(short = 'D', long)]
    pub dry: bool,

    /// Run N tests at once
    #[arg(short, long, value_name = "N", default_value = "1", help_heading = "Running")]
    pub jobs: std::num::NonZeroUsize,
    /// Run each test with this command ('' runs the file itself)
    #[arg(short, long, value_name = "COMMAND", help_heading = "Running")]
    pub exec: Option<String>,
    /// Search DIR for includes and libraries; repeatable
    #[arg(short = 'I', value_name = "DIR", help_heading = "Running")]
    pub include: Vec<PathBuf>,
    /// Short for -I lib
    #[arg(short, long, help_heading = "Running")]
    pub lib: bool,
    /// Short for -I blib/lib -I blib/arch
    #[arg(short, long, help_heading = "Running")]
    pub blib: bool,
    /// Turn on warnings in Perl tests
    #[arg(short, help_heading = "Running")]
    pub warnings: bool,
    /// Read the tests' standard error as TAP too
    #[arg(short, long, help_heading = "Running")]
    pub merge: bool,
    /// End and fail a test file that runs for longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Running")]
    pub timeout: Option<Duration>,
    /// Do not fail a test for its exit status
    #[arg(long, help_heading = "Running")]
    pub ignore_exit: bool,
    /// Accepted for prove's sake: Ctrl-C always prints the summary.
    #[arg(long = "trap", hide = true)]
    _trap: bool,
    /// Read options from FILE too; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Running")]
    rc: Vec<PathBuf>,
    /// Do not read ~/.proverc and ./.proverc
    #[arg(long, help_heading = "Running")]
    norc: bool,

    /// Show every line that the tests print
    #[arg(short, long, overrides_with_all = ["quiet", "silent"], help_heading = "Output")]
    pub verbose: bool,
    /// Show only each file's result and the summary
    #[arg(short, long, overrides_with = "silent", help_heading = "Output")]
    pub quiet: bool,
    /// Show only the summary
    #[arg(short = 'Q', long = "QUIET", help_heading = "Output")]
    pub silent: bool,
    /// Show failed tests and their diagnostics (the default, unless -q)
    #[arg(short, long, help_heading = "Output")]
    pub failures: bool,
    /// Show comments
    #[arg(short = 'o', long, help_heading = "Output")]
    pub comments: bool,
    /// Show tests marked TODO or SKIP
    #[arg(long, help_heading = "Output")]
    pub directives: bool,
    /// List more than the first five parse errors of a file
    #[arg(short, long, help_heading = "Output")]
    pub parse: bool,
    /// Show when each file started and how long it took
    #[arg(long, help_heading = "Output")]
    pub timer: bool,
    /// Use colour even in a pipe
    #[arg(short, long, alias = "colour", overrides_with = "nocolor", help_heading = "Output")]
    pub color: bool,
    /// Use no colour
    #[arg(long, aliases = ["no-color", "nocolour"], help_heading = "Output")]
    pub nocolor: bool,
    #[arg(long = "count", overrides_with = "nocount", hide = true)]
    _count: bool,
    /// Show no progress bar
    #[arg(long, help_heading = "Output")]
    pub nocount: bool,
    /// Write the results to FILE as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub junit: Option<PathBuf>,
    /// Write the line coverage of PIR to FILE as lcov
    #[arg(long, value_name = "FILE", conflicts_with = "exec", help_heading = "Output")]
    pub coverage: Option<PathBuf>,

    /// What follows `::`.
    #[arg(skip)]
    pub test_args: Vec<OsString>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shard {
    /// Counted from 0.
    pub index: usize,
    pub count: usize,
}

impl Options {
    /// Parses the rc files and then `args`, so that the command line wins.
    /// Exits the process on `--help` or a mistaken option.
    pub fn load(args: Vec<OsString>) -> Result<Self> {
        let given = Self::from_sources(std::slice::from_ref(&args));
        let mut rc_files = Vec::new();
        if !given.norc {
            let home = std::env::home_dir().map(|home| home.join(RC_FILE));
            let defaults = home.into_iter().chain([RC_FILE.into()]);
            rc_files.extend(defaults.filter_map(|path| path.canonicalize().ok()));
            rc_files.dedup();
        }
        rc_files.extend(given.rc);
        let mut sources = rc_files.iter().map(|path| read_rc(path)).collect::<Result<Vec<_>>>()?;
        sources.push(args);
        let mut options = Self::from_sources(&sources);
        if options.lib {
            options.include.push("lib".into());
        }
        if options.blib {
            options.include.extend(["blib/lib".into(), "blib/arch".into()]);
        }
        Ok(options)
    }

    fn from_sources(sources: &[Vec<OsString>]) -> Self {
        let mut own_args = vec![OsString::from("prove")];
        let mut test_args = Vec::new();
        for source in sources {
            let mut args = source.iter().cloned();
            own_args.extend(args.by_ref().take_while(|arg| arg != "::"));
            test_args.extend(args);
        }
        Self { test_args, ..parse_options(own_args) }
    }
}

fn read_rc(path: &Path) -> Result<Vec<OsString>> {
    let text = File::open(path).and_then(read_text).cannot("read", path)?;
    let mut args = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let words = shlex::split(line)
            .ok_or_else(|| format!("{} line {number}: unclosed quote", path.display()))?;
        args.extend(words.into_iter().map(OsString::from));
    }
    Ok(args)
}

fn shard(text: &str) -> Result<Shard> {
    let numbers = text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
    match numbers {
        Some((k, count)) if (1..=count).contains(&k) => Ok(Shard { index: k - 1, count }),
        _ => Err("expected K/N with K from 1 to N, such as 2/4".into()),
    }
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|time| !time.is_zero()).ok_or_else(|| "expected seconds above 0".into())
}
