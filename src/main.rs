//! The `corella` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_some_and(|command| command == "prove") {
        return corella::harness::main(args);
    }
    eprintln!("usage: corella prove [OPTIONS] [PATH]...");
    ExitCode::from(2)
}
