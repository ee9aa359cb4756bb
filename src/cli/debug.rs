//! `corella debug`.

use super::options::Search;
use crate::debugger::{Adapter, Console, FrontEnd, Session};
use crate::os::console::{complain, parse_options};
use clap::Parser;
use pmc::types::Exception;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Run a program in the debugger. Its `help` command lists what it can do.
#[derive(Parser)]
#[command(name = "corella debug", no_binary_name = true, version)]
pub(super) struct Options {
    #[command(flatten)]
    search: Search,
    /// Run this command first; it can be given several times
    #[arg(short = 'e', long = "ex", value_name = "COMMAND")]
    commands: Vec<String>,
    /// Run the commands in this file before those
    #[arg(short = 'x', long = "command", value_name = "FILE")]
    script: Option<PathBuf>,
    /// Let `schedule` use this many other threads, whose tasks cannot be debugged
    #[arg(long, value_name = "N", default_value_t = 0)]
    numthreads: usize,
    /// Serve the Debug Adapter Protocol on standard input and output, for an editor
    #[arg(long, exclusive = true)]
    dap: bool,
    /// PIR, PASM or bytecode, and then the program's arguments
    #[arg(value_name = "FILE", required_unless_present = "dap", trailing_var_arg = true)]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    program: Vec<OsString>,
}

pub fn main(words: impl Iterator<Item = OsString>) -> u8 {
    let options: Options = parse_options(words);
    let outcome = if options.dap { serve_editor() } else { serve_terminal(&options) };
    outcome.unwrap_or_else(|message| {
        complain(&message);
        1
    })
}

fn serve_terminal(options: &Options) -> Result<u8, String> {
    if options.program[0] == "-" {
        return Err(
            "The debugger reads its commands from standard input, so the program needs a file"
                .into(),
        );
    }
    let read = |path: &PathBuf| {
        std::fs::read_to_string(path)
            .map_err(|error| format!("Cannot read '{}': {error}", path.display()))
    };
    let script = options.script.as_ref().map(read).transpose()?.unwrap_or_default();
    // An empty line would repeat the command before it.
    let script =
        script.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    let commands = script.map(String::from).chain(options.commands.iter().cloned());
    Ok(debug(options, Box::leak(Box::new(Console::new(commands.collect())))))
}

fn serve_editor() -> Result<u8, String> {
    let adapter =
        Adapter::connect().map_err(|error| format!("Cannot serve the editor: {error}"))?;
    let adapter: &Adapter = Box::leak(Box::new(adapter));
    let parse = |words| Options::try_parse_from(words).map_err(|error| error.to_string());
    match adapter.wait_for_launch().and_then(parse) {
        Ok(options) => _ = debug(&options, adapter),
        Err(message) => adapter.cannot_run(&message),
    }
    adapter.linger();
    Ok(0)
}

/// Runs the program as often as the user likes, each time compiled anew in a new machine.
fn debug(options: &Options, front_end: &'static dyn FrontEnd) -> u8 {
    let (folder, mut start) = (std::env::current_dir(), None);
    loop {
        let mut started = None;
        let status = super::with_vm(super::new_vm(), |vm| {
            let session = Session::attach(vm, front_end);
            vm.tasks.pool_size.set(Some(options.numthreads));
            options.search.apply(vm)?;
            match vm.catch(|| vm.read_program(Path::new(&options.program[0])))? {
                Ok(program) => {
                    started = Some(session);
                    session.run(program, &options.program, start)?;
                }
                Err(error) => {
                    front_end.cannot_run(&vm.describe_exception(error.expect::<Exception>(vm)?).0)
                }
            }
            Ok(0)
        });
        let Some(session) = started else { return 1 };
        start = match session.abandoned_for() {
            Some(Some(restart)) => Some(restart),
            None if front_end.exited(status) => None,
            _ => return 0,
        };
        // The program may have changed folder. If the old one has gone, reading it says so.
        _ = folder.as_ref().map(std::env::set_current_dir);
    }
}
