//! `corella FILE [ARGS]`.

use crate::Vm;
use clap::Parser;
use pmc::prelude::*;
use std::ffi::OsString;
use std::process::ExitCode;

/// What native code may use of the main thread's usual 8 MiB of stack.
const STACK_BUDGET: usize = 6 << 20;

/// Runs a PIR program.
#[derive(Parser)]
#[command(name = "corella", version)]
struct Options {
    /// Also look here for `.include` files
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    include: Vec<String>,
    /// Also look here for `load_bytecode` libraries
    #[arg(short = 'L', long = "library", value_name = "DIR")]
    library: Vec<String>,
    /// Use the interpreter alone
    #[arg(long)]
    no_jit: bool,
    /// The program, or - for standard input, and its arguments
    #[arg(value_name = "FILE [ARGS]", required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn main() -> ExitCode {
    let options = Options::parse();
    let vm = Vm::new();
    vm.heap.set_stack_budget(STACK_BUDGET);
    vm.heap.set_torture(std::env::var_os("CORELLA_TORTURE").is_some());
    let status = vm.heap.enter(|| {
        let outcome = run(&vm, &options);
        let flushed = vm.io.flush_all(&vm);
        outcome.and(flushed).map_or_else(|thrown| vm.report_uncaught(thrown), |()| 0)
    });
    // The process is ending, so freeing the heap would only cost time.
    std::mem::forget(vm);
    ExitCode::from(status as u8)
}

fn run(vm: &Vm, options: &Options) -> Res<()> {
    vm.loader.include_paths.borrow_mut().extend(options.include.iter().cloned());
    vm.loader.library_paths.borrow_mut().extend(options.library.iter().cloned());
    let arguments: Vec<Str> =
        options.program.iter().map(|word| vm.str(&word.to_string_lossy())).collect();
    let argv = vm.new_array(&arguments)?.pmc();
    let unit = vm.load_program(vm.read_program(&options.program[0].to_string_lossy())?)?;
    unit.run_tagged(vm, "init")?;
    vm.call(unit.main_sub(), &[argv.into()]).map(drop)
}
