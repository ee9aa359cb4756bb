//! `corella bundle`, and the start of the executables that it makes.

use super::options::Search;
use super::{new_vm, run, with_vm};
use crate::Vm;
use crate::loader::Bundle;
use crate::os::console::{complain, parse_options};
use crate::os::error::describe;
use crate::os::{executable, save};
use clap::Parser;
use pir::Program;
use pmc::prelude::*;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Make a standalone executable of a program and the libraries that it loads
#[derive(Parser)]
#[command(name = "corella bundle", no_binary_name = true, version)]
pub(super) struct Options {
    #[command(flatten)]
    search: Search,
    /// The executable to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Add a library or a language whose name the program computes; repeatable
    #[arg(long, value_name = "NAME")]
    with: Vec<String>,
    /// PIR, PASM or bytecode
    file: PathBuf,
}

/// `args` are those after `bundle`. Returns the exit status.
pub fn main(args: impl Iterator<Item = OsString>) -> u8 {
    let Options { search, output, with, file } = parse_options(args);
    with_vm(new_vm(), |vm| {
        search.apply(vm)?;
        let main = (file.display().to_string(), read_program(vm, &file)?);
        let bundle = vm.bundle(main, &with, |warning| complain(&format!("warning: {warning}")))?;
        write(vm, &bundle, &output, &file).map(|()| 0)
    })
}

/// A program that is verified whole, so that a fault shows now and not in the executable.
pub(super) fn read_program(vm: &Vm, file: &Path) -> Res<Program> {
    let program = vm.read_program(file)?;
    let invalid = |error| vm.unloadable(&file.to_string_lossy(), &pir::LoadError::Invalid(error));
    program.verify().map_err(invalid)?;
    Ok(program)
}

pub(super) fn write(vm: &Vm, bundle: &Bundle, output: &Path, input: &Path) -> Res<()> {
    let failed = |message| vm.error(ErrorKind::PioError, message);
    run::refuse_overwriting_source(vm, output, input)?;
    let bytes = executable::copy_with(&bundle.to_bytes())
        .map_err(|error| failed(format!("Cannot copy this program: {}", describe(&error))))?;
    save::write_executable(output, &bytes).map_err(failed)
}

/// Runs the program that this executable carries, and gives the exit status. `None` if it has none.
pub fn run_own() -> Option<u8> {
    let payload = executable::payload().transpose()?;
    Some(with_vm(new_vm(), |vm| {
        let unreadable = |cause: &str| {
            let message = format!("Cannot read the program in this executable: {cause}");
            vm.error(ErrorKind::MalformedPackfile, message)
        };
        let payload = payload.map_err(|error| unreadable(&describe(&error)))?;
        let bundle = Bundle::from_bytes(&payload).ok_or_else(|| unreadable("it is damaged"))?;
        drop(payload);
        super::options::use_cache(vm)?;
        let bundle = vm.loader.bundle.get_or_init(|| bundle);
        let program = Program::from_bytes_lazily(&bundle.main);
        let program = program.map_err(|error| unreadable(&error.to_string()))?;
        vm.run_program(program, &std::env::args_os().collect::<Vec<_>>()).map(|()| 0)
    }))
}
