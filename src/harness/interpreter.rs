//! Tells from a test file what runs it.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::options::Options;
use crate::os::file::Status;

/// Files that the VM runs whatever their first line says.
pub(super) const VM_EXTENSIONS: [&str; 3] = ["pir", "pasm", "pbc"];
/// The names by which a `#!` line asks for the VM.
const VM_NAMES: [&str; 2] = ["parrot", "corella"];

#[derive(Clone)]
pub(super) enum Interpreter {
    Vm,
    /// The file is TAP already.
    Tap,
    /// Perl obeys the switches of a `#!` line itself, but wants to be told of `-T` or `-t` first.
    Perl {
        taint: Option<char>,
    },
    /// A program and its leading arguments. With no words, the file is the program.
    Words(Vec<String>),
}

impl Interpreter {
    pub fn of(test: &Path, options: &Options) -> io::Result<Interpreter> {
        let file = File::open(test)?;
        let extension = test.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if extension == "tap" || options.tap_extensions.contains(&extension) {
            return Ok(Interpreter::Tap);
        } else if VM_EXTENSIONS.contains(&&*extension) {
            return Ok(Interpreter::Vm);
        }
        let mut text = BufReader::new(&file);
        let head = text.fill_buf()?;
        // The VM says what is wrong with UTF-16.
        if pir::is_utf16(head) || pir::is_bytecode(head) {
            return Ok(Interpreter::Vm);
        }
        let head = String::from_utf8_lossy(head);
        let first_line = head.trim_start_matches('\u{feff}').split(['\r', '\n']).next();
        if let Some(shebang) = first_line.and_then(|line| line.strip_prefix("#!")) {
            return Ok(Interpreter::named_by(shebang));
        }
        if head.contains('\0') && Status::of(&file.metadata()?).is_executable() {
            return Ok(Interpreter::Words(Vec::new()));
        }
        Ok(if starts_as_pir(text)? { Interpreter::Vm } else { Interpreter::Perl { taint: None } })
    }

    fn named_by(shebang: &str) -> Interpreter {
        let plain_words = || shebang.split_whitespace().map(String::from).collect();
        let words: Vec<String> = shlex::split(shebang).unwrap_or_else(plain_words);
        if words.is_empty() || VM_NAMES.contains(&program_name(&words)) {
            return Interpreter::Vm;
        }
        // As under prove, a Perl test gets the user's Perl, wherever its author's was.
        if !shebang.split_whitespace().any(is_perl) {
            return Interpreter::Words(words);
        }
        let switches = words.iter().filter_map(|word| word.strip_prefix('-'));
        // The other switches take the rest of their word as a value.
        let flags =
            switches.flat_map(|word| word.chars().take_while(|&c| "acnpsStTuUwWX".contains(c)));
        Interpreter::Perl { taint: flags.filter(|flag| matches!(flag, 'T' | 't')).last() }
    }
}

/// Whether a path is that of Perl 5, with or without a version.
pub(super) fn is_perl(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.strip_prefix("perl").is_some_and(|version| version.is_empty() || version.starts_with('5'))
}

/// The program that a command runs, without its directory, looking through `env`.
pub(super) fn program_name(words: &[String]) -> &str {
    let operands = words.iter().filter(|word| !word.starts_with('-') && !word.contains('='));
    let mut names = operands.filter_map(|word| word.rsplit('/').next());
    names.find(|&name| name != "env").unwrap_or_default()
}

/// The two languages have the same comments and Pod. After those PIR must go on with a directive,
/// and Perl cannot go on with a dot.
fn starts_as_pir(text: impl BufRead) -> io::Result<bool> {
    let mut in_pod = false;
    for line in text.split(b'\n') {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if line.starts_with(b"=") {
            in_pod = !line.starts_with(b"=cut");
        } else if let Some(&first) = line.trim_ascii_start().first()
            && !in_pod
            && first != b'#'
        {
            return Ok(first == b'.');
        }
    }
    Ok(true)
}
