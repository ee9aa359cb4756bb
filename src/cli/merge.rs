//! `corella merge`: joins programs into one bytecode file.

use super::options::Search;
use super::{new_vm, run, with_vm};
use crate::Vm;
use crate::code::runs_when_compiled;
use crate::os::console::parse_options;
use clap::Parser;
use pir::Program;
use pmc::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;

/// Join programs into one bytecode file, each keeping its subids, language and namespace
#[derive(Parser)]
#[command(name = "corella merge", no_binary_name = true, version)]
pub(super) struct Options {
    #[command(flatten)]
    search: Search,
    /// The bytecode file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// PIR, PASM or bytecode. The first that has a :main sub gives the main sub
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// `args` are those after `merge`. Returns the exit status.
pub fn main(args: impl Iterator<Item = OsString>) -> u8 {
    let options: Options = parse_options(args);
    with_vm(new_vm(), |vm| merge(vm, &options))
}

fn merge(vm: &Vm, options: &Options) -> Res<i64> {
    let refuse = |message| vm.error(ErrorKind::MalformedPackfile, message);
    options.search.apply(vm)?;
    let mut programs = Vec::new();
    for file in &options.files {
        run::refuse_overwriting_source(vm, &options.output, file)?;
        let code = vm.read_code(file)?;
        let is_bytecode = code.is_bytecode();
        let mut program = vm.program_of(code, file)?;
        if is_bytecode {
            let invalid = |error| refuse(format!("Cannot load '{}': {error}", file.display()));
            program.verify().map_err(invalid)?;
        } else if runs_when_compiled(&program) {
            let Some(finished) = finish_compiling(&options.search, program) else { return Ok(1) };
            program = finished;
        }
        programs.push(program);
    }
    let merged = pir::merge(programs).map_err(|error| refuse(format!("Cannot merge: {error}")))?;
    run::write(vm, &options.output, &options.files[0], &merged.to_bytes()).map(|()| 0)
}

/// Each file's `:immediate` subs get a machine of their own, as they would with `-o`.
/// `None` if they fail, which has then been reported.
fn finish_compiling(search: &Search, program: Program) -> Option<Program> {
    let vm = new_vm();
    vm.heap.enter(|| {
        let report = |thrown| vm.report_uncaught(thrown);
        let finished = search.apply(vm).and_then(|()| vm.finish_compiling(program)).map_err(report);
        vm.io.flush_all(vm).map_err(report).and(finished).ok()
    })
}
