//! Chooses the command that runs a test file.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;

use super::files::print_tap;
use super::options::Options;
use super::{Main, Result};
use crate::os::file::Status;

/// Files that the VM runs whatever their first line says.
pub(super) const VM_EXTENSIONS: [&str; 3] = ["pir", "pasm", "pbc"];
/// The names by which a `#!` line asks for the VM.
const VM_NAMES: [&str; 2] = ["parrot", "corella"];
const MAX_SHEBANG: u64 = 1024;

#[derive(Clone)]
enum Interpreter {
    Vm,
    /// The file is TAP already.
    Tap,
    /// A program and its leading arguments. With no words, the file is the program.
    Words(Vec<String>),
}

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
}

impl<'a> Launcher<'a> {
    pub fn new(options: &'a Options, run_vm: Main<'a>, has_bar: bool) -> Result<Self> {
        let words = |exec| shlex::split(exec).ok_or("--exec has an unclosed quote");
        let exec = options.exec.as_deref().map(words).transpose()?.map(Interpreter::Words);
        let is_watched = has_bar || options.verbose || options.timeout.is_some();
        Ok(Self { options, run_vm, exec, is_watched })
    }

    /// If the VM runs the test, it is asked to write its coverage to `coverage`.
    pub fn command(&self, test: &Path, coverage: Option<&Path>) -> io::Result<Launch<'a>> {
        let options = self.options;
        let interpreter = self.exec.clone().map_or_else(|| interpreter_of(test), Ok)?;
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
                for dir in &options.include {
                    command.arg("-I").arg(dir).arg("-L").arg(dir);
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
            Interpreter::Words(words) if words.is_empty() => command = Command::new(&explicit),
            Interpreter::Words(words) => {
                command = Command::new(&words[0]);
                command.args(&words[1..]);
                if program_name(&words).starts_with("perl") {
                    if options.warnings {
                        command.arg("-w");
                    }
                    for dir in &options.include {
                        command.arg("-I").arg(dir);
                    }
                }
                command.arg(test);
            }
        }
        command.args(&options.test_args).env("HARNESS_ACTIVE", "1");
        if options.verbose {
            command.env("HARNESS_IS_VERBOSE", "1").env("TEST_VERBOSE", "1");
        }
        Ok(Launch { command, in_fork })
    }
}

fn interpreter_of(test: &Path) -> io::Result<Interpreter> {
    let file = File::open(test)?;
    let extension = test.extension().and_then(OsStr::to_str).unwrap_or_default();
    if VM_EXTENSIONS.contains(&extension) {
        return Ok(Interpreter::Vm);
    } else if extension == "tap" {
        return Ok(Interpreter::Tap);
    }
    let mut head = Vec::with_capacity(MAX_SHEBANG as usize);
    (&file).take(MAX_SHEBANG).read_to_end(&mut head)?;
    // Text in UTF-16 has NULs as a binary does, and the VM says what is wrong with it.
    let is_utf16 = pir::is_utf16(&head);
    let head = String::from_utf8_lossy(&head);
    let first_line = head.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    if let Some(shebang) = first_line.strip_prefix("#!") {
        let words: Vec<_> = shebang.split_whitespace().map(String::from).collect();
        let is_vm = words.is_empty() || VM_NAMES.contains(&program_name(&words));
        return Ok(if is_vm { Interpreter::Vm } else { Interpreter::Words(words) });
    }
    let is_compiled =
        head.contains('\0') && !is_utf16 && Status::of(&file.metadata()?).is_executable();
    Ok(if is_compiled { Interpreter::Words(Vec::new()) } else { Interpreter::Vm })
}

/// The program that a command runs, without its directory, looking through `env`.
fn program_name(words: &[String]) -> &str {
    let operands = words.iter().filter(|word| !word.starts_with('-') && !word.contains('='));
    let mut names = operands.filter_map(|word| word.rsplit('/').next());
    names.find(|&name| name != "env").unwrap_or_default()
}
