//! The `corella` command.

pub mod image;
mod run;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    let rest = std::env::args_os().skip(2);
    match std::env::args_os().nth(1).as_deref().and_then(|command| command.to_str()) {
        Some("image") => image::main(rest),
        Some("prove") => crate::harness::main(rest),
        _ => run::main(),
    }
}
