//! What all the commands share: reading their options, and ending when output fails.

use super::error::describe_write;
use std::ffi::OsString;
use std::io::{self, Write};

/// The status of a process that a closed pipe ended, as a shell reports it.
pub const BROKEN_PIPE_STATUS: u8 = 128 + libc::SIGPIPE as u8;

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is full.
pub fn complain(message: &str) {
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Reports a failed write and returns `status`, unless nobody was reading.
pub fn output_failed(error: &io::Error, status: u8) -> u8 {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return BROKEN_PIPE_STATUS;
    }
    complain(&describe_write(error));
    status
}

/// Ends the process on `--help` or a mistaken option.
pub fn parse_options<T: clap::Parser>(words: impl IntoIterator<Item = OsString>) -> T {
    T::try_parse_from(words).unwrap_or_else(|message| {
        std::process::exit(match message.print() {
            Err(error) if !message.use_stderr() => output_failed(&error, 1).into(),
            _ => message.exit_code(),
        })
    })
}
