//! The options of `corella FILE [ARGS]`.

use crate::Vm;
use crate::loader::{Cache, DEFAULT_CACHE_SIZE, SearchList};
use crate::os::cache_folder;
use crate::os::console::parse_options;
use clap::{ArgAction, Args, Parser};
use pmc::prelude::*;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const JIT_THRESHOLD: &str = "CORELLA_JIT_THRESHOLD";

const COMMANDS: &str = "\
Commands (each has its own --help):
  prove        Run test files and summarise their TAP
  debug        Run a program in the debugger
  check        Compile files without running them, and report every error
  dis          Print a program as PIR that compiles again
  merge        Join programs into one bytecode file
  bundle       Make a standalone executable of a program and its libraries
  prefix       Set up a folder that stands in for an installed Parrot
  graph        Print a sub's control flow for Graphviz
  layout       Print a class's slots and tables
  image        Show what a freeze image holds
  reference    Print the reference of the ops or of the types
  completions  Print a script with which a shell completes commands, options and files
  manual       Print the manual page, for man";

pub const ENVIRONMENT: &str = "\
Environment:
  PARROT_INCLUDE, PARROT_LIBRARY  Folders to search after -I and -L, separated by ':'
  PARROT_DYNEXT                   The same after -X
  PARROT_RUNTIME                  A prefix whose libraries and config to use
  CORELLA_CACHE_DIR               The folder of the compile cache, in place of ~/.cache/corella
  CORELLA_CACHE_SIZE              Its limit, in place of 128M
  CORELLA_NO_CACHE                If set, do as --no-cache does
  CORELLA_TORTURE                 If set, collect garbage at every chance and check the heap";

const IGNORED: &str =
    "Parrot's options for tuning its collector, optimiser and run core are accepted and ignored.";

/// Corella runs PIR, the language of the Parrot virtual machine.
#[derive(Parser, Default)]
#[command(name = "corella", bin_name = "corella", version, args_override_self = true)]
#[command(after_help = [COMMANDS, ENVIRONMENT, IGNORED].join("\n\n"))]
#[command(override_usage = "corella [OPTIONS] FILE [ARGS]...\n       corella COMMAND ...")]
#[command(arg_required_else_help = true)]
pub struct Options {
    #[command(flatten)]
    pub search: Search,
    /// Compile to this bytecode file, or - for standard output, instead of running
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Run the program even with -o
    #[arg(short, long = "run-pbc")]
    pub run: bool,
    /// Print the source with its macros and includes expanded, instead of running
    #[arg(short = 'E', long = "pre-process-only")]
    pub preprocess: bool,
    /// Read the file as PASM, whatever its name
    #[arg(short = 'a', long)]
    pub pasm: bool,
    /// Print each op to standard error as it runs
    #[arg(short, long, num_args = 0..=1, require_equals = true, default_missing_value = "1", value_name = "FLAGS", value_parser = parse_flags)]
    pub trace: Option<u32>,
    /// Turn on all warnings
    #[arg(short, long)]
    pub warnings: bool,
    /// Throw an exception when live data passes this size, such as 500M or 2G
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub max_heap: Option<usize>,
    /// Write how often each line ran to this file, as lcov
    #[arg(long, value_name = "FILE")]
    pub coverage: Option<PathBuf>,
    /// Write standard output line by line, even to a pipe or a file
    #[arg(long)]
    pub line_buffered: bool,
    /// Print the time taken and the work of the collector and the JIT to standard error at the end
    #[arg(long)]
    pub stats: bool,
    /// Print which subs took the time to standard error at the end, or write folded stacks for a flame graph to FILE
    #[arg(long, require_equals = true, value_name = "FILE")]
    pub profile: Option<Option<PathBuf>>,
    /// Neither read nor write the compile cache
    #[arg(long)]
    pub no_cache: bool,
    /// Use the interpreter alone
    #[arg(long)]
    pub no_jit: bool,
    /// Compile a sub once its ops have run this often on average; 0 compiles everything at once
    #[arg(long, value_name = "N", env = JIT_THRESHOLD)]
    pub jit_threshold: Option<u32>,
    /// Let `schedule` start up to this many threads, and not one for each core; 0 starts none
    #[arg(long, value_name = "N")]
    pub numthreads: Option<usize>,
    /// Print the prefix that libraries come from, instead of running
    #[arg(long)]
    pub runtime_prefix: bool,
    #[arg(hide = true, long = "help-debug", action = ArgAction::Help)]
    _help_debug: (),
    #[command(flatten)]
    _ignored: Ignored,
    /// PIR, PASM or bytecode, or - for standard input, and then the program's arguments
    #[arg(
        value_name = "FILE",
        required_unless_present = "runtime_prefix",
        trailing_var_arg = true
    )]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub program: Vec<OsString>,
}

#[derive(Args, Default)]
pub struct Search {
    /// Look here first for `.include` files
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Look here first for libraries and languages
    #[arg(short = 'L', long, value_name = "DIR")]
    library: Vec<PathBuf>,
    /// Look here first for the shared objects of `loadlib`
    #[arg(short = 'X', long, value_name = "DIR")]
    dynext: Vec<PathBuf>,
}

/// What scripts written for Parrot pass, and means nothing here.
#[derive(Args, Default)]
struct Ignored {
    #[arg(hide = true, short = 'c', short_aliases = ['G', 'v', 'y', '.'], long = "pbc")]
    #[arg(aliases = ["no-gc", "verbose", "yydebug", "gc-debug", "leak-test", "destroy-at-end", "output-pbc", "wait"])]
    _flag: bool,
    #[arg(hide = true, short = 'O', short_aliases = ['D', 'd'], long = "optimize")]
    #[arg(aliases = ["parrot-debug", "imcc-debug"], num_args = 0..=1, require_equals = true)]
    _level: Option<String>,
    #[arg(hide = true, short = 'R', short_alias = 'g', long = "runcore")]
    #[arg(aliases = ["gc", "hash-seed", "gc-nursery-size", "gc-dynamic-threshold", "gc-min-threshold"])]
    _setting: Option<String>,
}

impl Options {
    pub fn from_command_line(mut words: Vec<OsString>) -> Options {
        // Building the parser would be a good part of the time that a short script takes.
        if words.get(1).is_some_and(|first| !first.as_encoded_bytes().starts_with(b"-"))
            && std::env::var_os(JIT_THRESHOLD).is_none()
        {
            return Options { program: words.split_off(1), ..Options::default() };
        }
        let options: Options = parse_options(with_equals_signs(&words));
        Options { program: words.split_off(words.len() - options.program.len()), ..options }
    }
}

pub fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.lines().skip(1).filter_map(|line| line.split_whitespace().next())
}

/// What to add when there is no file of this name, in case a command was meant.
pub fn command_hint(name: &str) -> String {
    match name {
        "help" | "version" => format!(" (did you mean '--{name}'?)"),
        _ if command_names().any(|command| command == name) => {
            format!(" (the command '{name}' goes before its options)")
        }
        _ => pir::suggestion(name, command_names()),
    }
}

/// Parrot's `-O2` and `-O 2` are clap's `-O=2`. Without the sign, a plain `-O` would take the file
/// as its level. The number of words stays the same: a level that stood apart repeats its option.
fn with_equals_signs(words: &[OsString]) -> Vec<OsString> {
    let mut changed = words.to_vec();
    for (index, word) in words.iter().enumerate() {
        let Some((option, level)) = word.to_str().and_then(split_before_level) else { continue };
        let is_level = |text: &str| match option {
            _ if option.ends_with('O') || option == "--optimize" => {
                !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || "cpt".contains(c))
            }
            _ => parse_flags(text).is_ok(),
        };
        if is_level(level) {
            changed[index] = format!("{option}={level}").into();
        } else if let ("", [next, _, ..]) = (level, &words[index + 1..])
            && let Some(level) = next.to_str().filter(|it| is_level(it) && !Path::new(it).is_file())
        {
            changed[index..=index + 1].fill(format!("{option}={level}").into());
        }
    }
    changed
}

/// An option that may have a level, with any flags before it, and the rest of the word.
fn split_before_level(word: &str) -> Option<(&str, &str)> {
    if ["--optimize", "--trace", "--parrot-debug", "--imcc-debug"].contains(&word) {
        return Some((word, ""));
    }
    let from_option = word.strip_prefix('-')?.trim_start_matches(|flag| "acrvwyEG".contains(flag));
    let level = from_option.strip_prefix(['O', 'D', 'd', 't'])?;
    Some(word.split_at(word.len() - level.len()))
}

fn parse_flags(text: &str) -> Result<u32, &'static str> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    u32::from_str_radix(digits, 16).map_err(|_| "expected a hexadecimal number")
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_uppercase();
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "K", "M", "G"].iter().position(|known| *known == unit.trim_end_matches('B'));
    let size = digits
        .parse::<usize>()
        .ok()
        .zip(power)
        .and_then(|(count, power)| count.checked_mul(1 << (10 * power)));
    size.ok_or("expected a whole number of bytes, or of K, M or G")
}

/// Turns on the compile cache, as the environment describes it.
pub fn use_cache(vm: &Vm) -> Res<()> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if variable("CORELLA_NO_CACHE").is_some() {
        return Ok(());
    }
    let size = match variable("CORELLA_CACHE_SIZE") {
        Some(size) => parse_size(&size.to_string_lossy()).map_err(|cause| {
            vm.error(ErrorKind::InvalidOperation, format!("Invalid CORELLA_CACHE_SIZE: {cause}"))
        })? as u64,
        None => DEFAULT_CACHE_SIZE,
    };
    let chosen = variable("CORELLA_CACHE_DIR").map(PathBuf::from);
    let folder = chosen.or_else(|| Some(cache_folder::of_user()?.join("corella")));
    if let Some(cache) = folder.and_then(|folder| Cache::new(folder, size)) {
        vm.loader.cache.get_or_init(|| cache);
    }
    Ok(())
}

impl Search {
    /// The folders are searched in the order that they were given.
    pub fn apply(&self, vm: &Vm) -> Res<()> {
        for folder in self.include.iter().rev() {
            vm.search_first(SearchList::Include, folder)?;
        }
        for folder in self.library.iter().rev() {
            vm.search_first(SearchList::Library, folder)?;
            vm.search_first(SearchList::Language, folder)?;
        }
        for folder in self.dynext.iter().rev() {
            vm.search_first(SearchList::SharedObject, folder)?;
        }
        Ok(())
    }
}
