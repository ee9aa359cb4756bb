//! Makes the command that runs a test file, with its environment.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files::print_tap;
use super::interpreter::{Interpreter, is_perl, program_name};
use super::options::Options;
use super::variables::words_of;
use super::{Main, Result};

/// The lists of folders that a test and its children search: Perl's, and the VM's two.
const SEARCH_PATHS: [&str; 3] = ["PERL5LIB", "PARROT_INCLUDE", "PARROT_LIBRARY"];
/// What the release of Perl's prove that this harness follows tells its tests.
const PROVE_VARIABLES: [(&str, &str); 3] =
    [("HARNESS_ACTIVE", "1"), ("HARNESS_VERSION", "3.44"), ("TAP_VERSION", "13")];

pub(super) struct Launch<'a> {
    pub command: Command,
    /// Carries out the command in a fork, which halves the time of a small test.
    pub in_fork: Option<Main<'a>>,
}

pub(super) struct Launcher<'a> {
    options: &'a Options,
    run_vm: Main<'a>,
    exec: Option<Interpreter>,
    /// Whether a test that hangs must have shown how far it got, which costs a write for each line.
    is_watched: bool,
    environment: Vec<(&'static str, OsString)>,
    /// Whether the environment has the folders of `-I`. It cannot hold a name with a colon.
    exports_folders: bool,
}

impl<'a> Launcher<'a> {
    pub fn new(options: &'a Options, run_vm: Main<'a>, has_bar: bool) -> Result<Self> {
        let words = |exec| shlex::split(exec).ok_or("--exec has an unclosed quote");
        let exec = options.exec.as_deref().map(words).transpose()?.map(Interpreter::Words);
        let is_watched = has_bar || options.verbose || options.timeout.is_some();
        let mut environment = Vec::from(PROVE_VARIABLES.map(|(name, value)| (name, value.into())));
        if options.verbose {
            environment
                .extend(["HARNESS_IS_VERBOSE", "TEST_VERBOSE"].map(|name| (name, "1".into())));
        }
        let exports_folders = env::join_paths(&options.include).is_ok();
        if !options.include.is_empty() {
            let extended = |name| Some((name, env::join_paths(search_path(options, name)).ok()?));
            environment.extend(SEARCH_PATHS.into_iter().filter_map(extended));
        }
        Ok(Self { options, run_vm, exec, is_watched, environment, exports_folders })
    }

    /// If the VM runs the test, it is asked to write its coverage to `coverage`.
    pub fn command(&self, test: &Path, coverage: Option<&Path>) -> io::Result<Launch<'a>> {
        let options = self.options;
        let interpreter = self.exec.clone().map_or_else(|| Interpreter::of(test, options), Ok)?;
        // Keeps a file name from being read as an option, or looked up in PATH.
        let explicit = Path::new(".").join(test);
        let is_dashed = test.as_os_str().as_encoded_bytes().starts_with(b"-");
        let test = if is_dashed { &explicit } else { test };
        let mut command;
        let mut in_fork: Option<Main> = None;
        match interpreter {
            Interpreter::Vm => {
                command = Command::new("corella");
                in_fork = Some(self.run_vm);
                if self.is_watched {
                    command.arg("--line-buffered");
                }
                if !self.exports_folders {
                    for dir in &options.include {
                        command.arg("-I").arg(dir).arg("-L").arg(dir);
                    }
                }
                if let Some(file) = coverage {
                    command.arg("--coverage").arg(file);
                }
                command.arg(test);
            }
            Interpreter::Tap => {
                command = Command::new("corella");
                in_fork = Some(&print_tap);
                command.arg(test);
            }
            Interpreter::Perl { taint } => {
                command = Command::new(env::var_os("HARNESS_PERL").unwrap_or("perl".into()));
                command.args(self.perl_switches(taint, &[])).arg(test);
            }
            Interpreter::Words(words) if words.is_empty() => command = Command::new(&explicit),
            Interpreter::Words(words) => {
                command = Command::new(&words[0]);
                command.args(&words[1..]);
                if is_perl(program_name(&words)) {
                    command.args(self.perl_switches(None, &words));
                }
                command.arg(test);
            }
        }
        command.args(&options.test_args).envs(self.environment.iter().cloned());
        Ok(Launch { command, in_fork })
    }

    /// `given` is what the command has already.
    fn perl_switches(&self, taint: Option<char>, given: &[String]) -> Vec<OsString> {
        let options = self.options;
        let chosen = [
            (options.taint || taint == Some('T'), "-T"),
            (options.taint_warnings || taint == Some('t'), "-t"),
            (options.all_warnings, "-W"),
            (options.warnings, "-w"),
        ];
        let chosen = chosen.into_iter().filter(|(is_on, _)| *is_on);
        let mut switches: Vec<OsString> = chosen.map(|(_, switch)| switch.into()).collect();
        switches.extend(words_of("HARNESS_PERL_SWITCHES"));
        let all =
            switches.iter().filter_map(|it| it.to_str()).chain(given.iter().map(String::as_str));
        let is_tainted = all.into_iter().any(|it| it.starts_with("-T") || it.starts_with("-t"));
        // In taint mode Perl ignores its environment.
        if is_tainted || !self.exports_folders {
            for folder in search_path(options, "PERL5LIB") {
                switches.extend(["-I".into(), folder.into()]);
            }
        }
        if is_tainted {
            switches.extend(words_of("PERL5OPT"));
        }
        switches
    }
}

/// The folders of `-I`, and then those that the variable has already.
fn search_path(options: &Options, variable: &str) -> Vec<PathBuf> {
    let inherited = env::var_os(variable).unwrap_or_default();
    let inherited = env::split_paths(&inherited).filter(|folder| *folder != *"");
    options.include.iter().cloned().chain(inherited).collect()
}
