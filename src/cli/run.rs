//! `corella FILE [ARGS]`.

use super::coverage::Coverage;
use super::observe;
use super::options::{Options, command_hint, use_cache};
use crate::Vm;
use crate::os::save;
use pir::{Program, Syntax};
use pmc::prelude::*;
use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

/// From `warnings.pasm`.
const ALL_WARNINGS: i64 = 0xff;

/// `words` is the command line, with the program's name. Returns the exit status.
pub fn main(vm: &'static Vm, words: Vec<OsString>) -> u8 {
    let started = Instant::now();
    let options = Options::from_command_line(words);
    super::with_vm(vm, |vm| {
        if let Some(file) = &options.profile {
            if let Some((file, program)) = file.as_ref().zip(options.program.first()) {
                refuse_overwriting_source(vm, file, program.as_ref())?;
            }
            super::profile::start(vm, file.as_deref());
        }
        if options.stats {
            observe::report_statistics(vm, started);
        }
        carry_out(vm, &options).map(|()| 0)
    })
}

fn carry_out(vm: &Vm, options: &Options) -> Res<()> {
    if options.runtime_prefix {
        return super::print(
            vm,
            &[vm.runtime_prefix().as_os_str().as_encoded_bytes(), b"\n"].concat(),
        );
    }
    options.search.apply(vm)?;
    if options.no_jit || options.jit_threshold.is_some() {
        vm.jit().set_threshold(options.jit_threshold.filter(|_| !options.no_jit));
    }
    let path = Path::new(&options.program[0]);
    if options.preprocess {
        let text = vm.preprocess(&vm.read_source(path)?)?;
        return write(vm, options.output.as_deref().unwrap_or("-".as_ref()), path, text.as_bytes());
    }
    if !options.no_cache && (options.output.is_none() || options.run) {
        use_cache(vm)?;
    }
    let hinted = |thrown| with_hint(vm, path, thrown);
    let (is_bytecode, program) = if options.pasm {
        let source = vm.read_source(path).map_err(hinted)?;
        (false, vm.compile_first(&source, Syntax::Pasm, &mut Default::default())?)
    } else {
        let file = vm.read_code(path).map_err(hinted)?;
        (file.is_bytecode(), vm.program_of(file, path)?)
    };
    if let Some(output) = &options.output {
        refuse_overwriting_source(vm, output, path)?;
        if !options.run {
            let program = if is_bytecode { program } else { vm.finish_compiling(program)? };
            return write(vm, output, path, &program.to_bytes());
        }
    }
    let coverage = options
        .coverage
        .as_ref()
        .map(|file| refuse_overwriting_source(vm, file, path).map(|()| Coverage::start(vm, file)));
    observe::start(vm, options.trace.is_some_and(|flags| flags != 0), coverage.transpose()?);
    run(vm, options, program)
}

/// The error for a file that is not there, with a hint if its name is like a command's.
fn with_hint(vm: &Vm, path: &Path, thrown: Throw) -> Throw {
    let hint = command_hint(&path.to_string_lossy());
    if hint.is_empty() || path.exists() {
        return thrown;
    }
    let message = format!("Cannot read '{}': No such file or directory{hint}", path.display());
    vm.error(ErrorKind::ExternalError, message)
}

pub(super) fn write(vm: &Vm, output: &Path, input: &Path, bytes: &[u8]) -> Res<()> {
    if output == "-" {
        return super::print(vm, bytes);
    }
    refuse_overwriting(vm, output, input)?;
    save::write(output, bytes).map_err(|message| vm.error(ErrorKind::PioError, message))
}

fn refuse_overwriting(vm: &Vm, output: &Path, input: &Path) -> Res<()> {
    if output
        .canonicalize()
        .is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output))
    {
        let message = format!("Cannot write '{}': it is the input file", output.display());
        return Err(vm.error(ErrorKind::PioError, message));
    }
    Ok(())
}

/// Swapped or forgotten arguments, as in `-o a.pir a.pbc`, must not destroy a program.
pub(super) fn refuse_overwriting_source(vm: &Vm, output: &Path, input: &Path) -> Res<()> {
    refuse_overwriting(vm, output, input)?;
    let is_named_so =
        ["pir", "pasm", "t"].iter().any(|&end| output.extension() == Some(end.as_ref()));
    let is_source = |old: Vec<u8>| !old.is_empty() && !pir::is_bytecode(&old);
    if is_named_so && output.is_file() && std::fs::read(output).is_ok_and(is_source) {
        let message = format!("Cannot write '{}': it is a source file", output.display());
        return Err(vm.error(ErrorKind::PioError, message));
    }
    Ok(())
}

fn run(vm: &Vm, options: &Options, program: Program) -> Res<()> {
    vm.heap.set_limit(options.max_heap);
    vm.tasks.pool_size.set(options.numthreads);
    if options.line_buffered {
        vm.io.buffer_lines();
    }
    if options.warnings {
        vm.warnings.start_with(vm, ALL_WARNINGS);
    }
    let mut words = options.program.clone();
    if let Some(command) = vm.command_for(words[0].as_ref()) {
        words[0] = vm.loader.command.get_or_init(|| command).into();
    }
    vm.load_and_run(program, &words, |unit| match &options.output {
        Some(output) => {
            write(vm, output, options.program[0].as_ref(), &unit.program_to_save(vm)?.to_bytes())
        }
        None => Ok(()),
    })
}
