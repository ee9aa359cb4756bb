//! The command line, with `.proverc` and `::`.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;

use super::files::{lines, read_bytes};
use super::rules::Rule;
use super::state::Selector;
use super::{Context, Result, variables};
use crate::os::console::parse_options;
use crate::os::name;
use crate::os::wait::Blocking;

const RC_FILE: &str = ".proverc";
/// Perl's prove takes these after two dashes as well as after one.
const SHORT_OPTIONS: &[u8] = b"abcDefhHIjlmMoPpqQrstTvVwW";
/// The classes of Perl's prove itself, whose work this harness does.
const KNOWN_CLASSES: [&str; 9] = [
    "TAP::Harness",
    "TAP::Harness::Archive",
    "TAP::Formatter::Console",
    FILE_FORMATTER,
    "Executable",
    "File",
    "Handle",
    "Perl",
    "RawTAP",
];
const FILE_FORMATTER: &str = "TAP::Formatter::File";

/// Run test files and summarise the TAP that they print
#[derive(Parser, Debug)]
#[command(name = "corella prove", bin_name = "corella prove", version, args_override_self = true)]
#[command(override_usage = "corella prove [OPTIONS] [PATH]... [:: TEST_ARGS...]")]
#[command(infer_long_args = true)]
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
    #[arg(short, long, alias = "sh")]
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
    /// Stay, and run a test again when its source, includes or libraries change
    #[arg(long, conflicts_with = "dry")]
    pub watch: bool,

    /// Run N tests at once
    #[arg(short, long, value_name = "N", default_value = "1", help_heading = "Running")]
    pub jobs: usize,
    /// Let the tests that match run in parallel (par=GLOB) or only in turn (seq=GLOB); repeatable
    #[arg(long, value_name = "RULE", value_parser = Rule::from_option, help_heading = "Running")]
    pub rules: Vec<Rule>,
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
    /// Turn on all warnings in Perl tests, whatever they say
    #[arg(short = 'W', conflicts_with = "warnings", help_heading = "Running")]
    pub all_warnings: bool,
    /// Turn on taint checks in Perl tests
    #[arg(short = 'T', help_heading = "Running")]
    pub taint: bool,
    /// Turn on taint warnings in Perl tests
    #[arg(short = 't', conflicts_with = "taint", help_heading = "Running")]
    pub taint_warnings: bool,
    /// Read TAP that has no version line as this version
    #[arg(long, value_name = "N", default_value = "12", help_heading = "Running")]
    #[arg(value_parser = clap::value_parser!(u64).range(12..=14))]
    pub tapversion: u64,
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
    #[arg(long, aliases = ["ti", "tim", "time"], help_heading = "Output")]
    pub timer: bool,
    /// Show each test with its number, and its directive in capitals
    #[arg(long, help_heading = "Output")]
    pub normalize: bool,
    /// Use colour even in a pipe
    #[arg(short, long, alias = "colour", overrides_with = "nocolor", help_heading = "Output")]
    pub color: bool,
    /// Use no colour
    #[arg(long, aliases = ["no-color", "nocolour", "no-colour"], help_heading = "Output")]
    pub nocolor: bool,
    #[arg(long = "count", overrides_with = "nocount", hide = true)]
    _count: bool,
    /// Show no progress bar
    #[arg(long, alias = "no-count", help_heading = "Output")]
    pub nocount: bool,
    /// Keep each test's TAP in FILE: a .tar, a .tar.gz, or a folder that exists
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub archive: Option<PathBuf>,
    /// Write the results to FILE as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub junit: Option<PathBuf>,
    /// Write the line coverage of PIR to FILE as lcov
    #[arg(long, value_name = "FILE", conflicts_with = "exec", help_heading = "Output")]
    pub coverage: Option<PathBuf>,

    #[arg(short = '?', short_alias = 'H', long = "man", action = clap::ArgAction::Help, hide = true)]
    _man: (),
    #[arg(short = 'P', short_alias = 'M', hide = true)]
    plugins: Vec<String>,
    #[arg(long = "source", aliases = ["formatter", "harness"], hide = true)]
    classes: Vec<String>,
    /// More extensions of files that are TAP already, from `--file-option extensions=.txt`.
    #[arg(long = "file-option", value_parser = tap_extension, hide = true)]
    pub tap_extensions: Vec<String>,

    /// What follows `::`.
    #[arg(skip)]
    pub test_args: Vec<OsString>,
    /// Whether `-` was given, so that no paths means no tests.
    #[arg(skip)]
    pub has_list: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shard {
    /// Counted from 0.
    pub index: usize,
    pub count: usize,
}

impl Options {
    /// Parses the variables, the rc files and then `args`, so that the command line wins.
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
        let mut sources = vec![variables::as_options()?];
        for path in &rc_files {
            sources.push(read_rc(path)?);
        }
        sources.push(args);
        let mut options = Self::from_sources(&sources);
        options.refuse_plugins()?;
        options.jobs = options.jobs.max(1);
        options.resolve_paths()?;
        Ok(options)
    }

    fn refuse_plugins(&self) -> Result<()> {
        let is_known = |class: &&String| {
            KNOWN_CLASSES.contains(&class.trim_start_matches("TAP::Parser::SourceHandler::"))
        };
        let Some(name) = self.classes.iter().filter(|it| !is_known(it)).chain(&self.plugins).next()
        else {
            return Ok(());
        };
        let hint = if name.contains("JUnit") { " For JUnit XML, use --junit FILE." } else { "" };
        Err(format!("Cannot load {name}: plug-ins written in Perl need Perl's prove.{hint}"))
    }

    /// Puts the names on standard input in place of `-`. The library folders get prove's order,
    /// and full paths, since a test may change folder.
    fn resolve_paths(&mut self) -> Result<()> {
        if let Some(at) = self.paths.iter().position(|path| path == "-") {
            let text = read_bytes(Blocking(std::io::stdin())).cannot("read", Path::new("-"))?;
            let names = lines(&text).filter(|name| !name.is_empty());
            self.paths.splice(at..at, names.map(|it| name::from_bytes(it).into()));
            self.paths.retain(|path| path != "-");
            self.has_list = true;
        }
        let implied = [(self.lib, "lib"), (self.blib, "blib/lib"), (self.blib, "blib/arch")];
        let implied = implied.into_iter().filter(|(is_on, _)| *is_on).map(|(_, it)| Path::new(it));
        let folders = implied.chain(self.include.iter().map(PathBuf::as_path));
        let folders = folders.map(|folder| std::path::absolute(folder).cannot("use", folder));
        self.include = folders.collect::<Result<_>>()?;
        Ok(())
    }

    /// Whether output is to be as for a file, even in a terminal.
    pub fn ignores_terminal(&self) -> bool {
        variables::is_set("HARNESS_NOTTY") || self.classes.iter().any(|it| it == FILE_FORMATTER)
    }

    fn from_sources(sources: &[Vec<OsString>]) -> Self {
        let mut own_args = vec![OsString::from("prove")];
        let mut test_args = Vec::new();
        for source in sources {
            let mut args = source.iter().cloned();
            own_args.extend(args.by_ref().take_while(|arg| arg != "::").map(with_one_dash));
            test_args.extend(args);
        }
        Self { test_args, ..parse_options(own_args) }
    }
}

/// `-v` for `--v`, and `-j=4` for `--j=4`.
fn with_one_dash(arg: OsString) -> OsString {
    match arg.as_encoded_bytes() {
        word @ ([b'-', b'-', letter] | [b'-', b'-', letter, b'=', ..])
            if SHORT_OPTIONS.contains(letter) =>
        {
            name::from_bytes(&word[1..]).into()
        }
        _ => arg,
    }
}

fn read_rc(path: &Path) -> Result<Vec<OsString>> {
    let text = File::open(path).and_then(read_bytes).cannot("read", path)?;
    let mut args = Vec::new();
    for (line, number) in lines(&text).zip(1..) {
        let words = shlex::bytes::split(line)
            .ok_or_else(|| format!("{} line {number}: unclosed quote", path.display()))?;
        args.extend(words.iter().map(|word| name::from_bytes(word).into()));
    }
    Ok(args)
}

fn tap_extension(text: &str) -> Result<String> {
    let extension = text.strip_prefix("extensions=.").ok_or("expected extensions=.EXT")?;
    Ok(extension.to_lowercase())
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
