//! What all the commands share: reading their options, and ending when output fails.

use super::error::describe_write;
use super::wait::Blocking;
use std::ffi::OsString;
use std::io::{self, Write};

/// The status of a process that a closed pipe ended, as a shell reports it.
pub const BROKEN_PIPE_STATUS: u8 = 128 + libc::SIGPIPE as u8;

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is full.
pub fn complain(message: &str) {
    let _ = Blocking(io::stderr()).write_all(format!("{message}\n").as_bytes());
}

/// Reports a failed write and returns `status`, unless nobody was reading.
pub fn output_failed(error: &io::Error, status: u8) -> u8 {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return BROKEN_PIPE_STATUS;
    }
    complain(&describe_write(error, None));
    status
}

/// Ends the process on `--help` or a mistaken option.
pub fn parse_options<T: clap::Parser>(words: impl IntoIterator<Item = OsString>) -> T {
    T::try_parse_from(words).unwrap_or_else(|message| {
        let mut status = message.exit_code();
        if message.use_stderr() {
            complain(message.to_string().trim_end());
        } else if let Err(error) = Blocking(io::stdout()).write_all(message.to_string().as_bytes())
        {
            status = output_failed(&error, 1).into();
        }
        std::process::exit(status)
    })
}
