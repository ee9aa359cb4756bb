//! The commands that look at a program instead of running it.

use super::options::Search;
use super::{layout, print, reference, shell};
use crate::Vm;
use crate::os::console::parse_options;
use clap::{Parser, ValueEnum};
use pmc::prelude::*;
use std::path::{Path, PathBuf};

#[derive(Parser)]
#[command(name = "corella", bin_name = "corella", version, propagate_version = true)]
pub(super) enum Command {
    /// Compile files without running them, and report every error
    Check {
        #[command(flatten)]
        search: Search,
        /// PIR, PASM or bytecode
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Print a program as PIR that compiles again
    Dis {
        #[command(flatten)]
        search: Search,
        /// PIR, PASM or bytecode
        file: PathBuf,
    },
    /// Print a sub's control flow for Graphviz
    Graph {
        #[command(flatten)]
        search: Search,
        /// PIR, PASM or bytecode
        file: PathBuf,
        /// The sub's name or :subid
        sub: String,
    },
    /// Print a class's slots and tables
    Layout {
        #[command(flatten)]
        search: Search,
        /// Its name, with ';' between the parts of a nested one
        class: String,
        /// A program that makes the class. Its :init subs, :load subs and main sub run in turn until the class exists
        file: Option<PathBuf>,
    },
    /// Print the reference of the ops or of the types, as Markdown
    Reference {
        /// Which reference to print
        topic: Topic,
    },
    /// Print a script with which a shell completes commands, options and files
    Completions {
        /// The shell that is to read it
        shell: clap_complete::Shell,
    },
    /// Print the manual page, for man
    Manual,
}

#[derive(Clone, ValueEnum)]
pub(super) enum Topic {
    Ops,
    Types,
}

pub fn main() -> u8 {
    let command = parse_options(std::env::args_os());
    super::with_vm(super::new_vm(), |vm| {
        let text = match command {
            Command::Check { search, files } => {
                return search.apply(vm).map(|()| check(vm, &files));
            }
            Command::Dis { search, file } => {
                search.apply(vm)?;
                pir::disassemble(&vm.read_program(&file)?)
            }
            Command::Graph { search, file, sub } => {
                search.apply(vm)?;
                graph(vm, &file, &sub)?
            }
            Command::Layout { search, class, file } => {
                search.apply(vm)?;
                layout::describe(find_class(vm, &class, file.as_deref())?)
            }
            Command::Reference { topic: Topic::Ops } => reference::ops(),
            Command::Reference { topic: Topic::Types } => reference::types(vm),
            Command::Completions { shell } => shell::completions(shell),
            Command::Manual => shell::manual(),
        };
        print(vm, text.as_bytes()).map(|()| 0)
    })
}

fn check(vm: &Vm, files: &[PathBuf]) -> i64 {
    // Loading bytecode verifies a sub only when it is used.
    let check_one = |file: &PathBuf| {
        let unloadable = |error| vm.unloadable(&file.display().to_string(), &error);
        vm.read_program(file)?.decode_all().map_err(unloadable)
    };
    let failures = files.iter().filter_map(|file| check_one(file).err());
    failures.map(|thrown| vm.report_uncaught(thrown)).max().unwrap_or(0)
}

fn graph(vm: &Vm, file: &Path, name: &str) -> Res<String> {
    let program = vm.read_program(file)?;
    let failed = |message: String| vm.error(ErrorKind::InvalidOperation, message);
    let missing = || {
        let names: Vec<_> = program.subs.iter().map(|sub| program[sub.name].to_string()).collect();
        let hint = pir::suggestion(name, names.iter().map(String::as_str));
        failed(format!("There is no sub '{name}' in '{}'{hint}", file.display()))
    };
    let sub = program.find_sub(name).ok_or_else(missing)?;
    pir::graphviz(&program, sub).map_err(|error| failed(error.to_string()))
}

fn find_class(vm: &Vm, name: &str, file: Option<&Path>) -> Res<Class> {
    let find = || vm.class_at_path(name);
    if let Some(file) = file {
        let unit = vm.install(vm.read_program(file)?)?;
        unit.run_tagged(vm, "init")?;
        if find().is_err() {
            unit.run_tagged(vm, "load")?;
        }
        if find().is_err() && !unit.main_sub().is_null() {
            let arguments = vm.new_array(&[vm.str(&file.to_string_lossy())])?;
            // A main sub that makes the class and then exits or fails has done enough.
            if let Err(thrown) = vm.call(unit.main_sub(), &[arguments.into()]) {
                vm.report_uncaught(thrown);
            }
        }
    }
    find()
}
