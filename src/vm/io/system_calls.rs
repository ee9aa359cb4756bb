//! A program's calls on the system: strings become names, and failures become exceptions.

use crate::Vm;
use crate::os::error::describe;
use crate::os::{child, name};
use pmc::prelude::*;
use pmc::{Chars, Encoding};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::Command;

/// A command that is about to run, so all that the program has written goes out first.
pub fn command(vm: &Vm, program: OsString) -> Command {
    vm.io.synchronize();
    let mut command = Command::new(program);
    vm.io.environment.pass_to(&mut command);
    command
}

pub fn shell_command(vm: &Vm, line: Str) -> Command {
    let mut shell = command(vm, child::SHELL.into());
    shell.arg("-c").arg(to_os_string(line));
    shell
}

/// Text as UTF-8, and a binary string as its bytes.
pub fn to_os_string(text: Str) -> OsString {
    match text.encoding() {
        Encoding::Binary => name::from_bytes(&text.to_bytes()).into(),
        _ => text.to_string().into(),
    }
}

/// The reverse of [`to_os_string`], so that any name can be handed back.
pub fn from_os_str(rt: &Runtime, name: impl AsRef<OsStr>) -> Str {
    let name = name.as_ref();
    match name.to_str() {
        Some(text) => rt.str(text),
        None => rt.str_from_chars(Chars::Narrow(name.as_encoded_bytes()), Encoding::Binary),
    }
}

/// The result of a system call, or an exception that names the call.
pub fn checked<T>(vm: &Vm, call: &str, outcome: io::Result<T>) -> Res<T> {
    outcome.map_err(|error| failure(vm, call, &[], &error))
}

/// Makes a system call on a path, which sees all that the program has written.
pub fn on_path<T>(
    vm: &Vm,
    call: &str,
    path: Str,
    work: impl FnOnce(&Path) -> io::Result<T>,
) -> Res<T> {
    vm.io.synchronize();
    let path = to_os_string(path);
    work(path.as_ref()).map_err(|error| failure(vm, call, &[path], &error))
}

/// The same, on two paths.
pub fn on_paths(
    vm: &Vm,
    call: &str,
    paths: [Str; 2],
    work: impl FnOnce(&Path, &Path) -> io::Result<()>,
) -> Res<()> {
    vm.io.synchronize();
    let paths = paths.map(to_os_string);
    work(paths[0].as_ref(), paths[1].as_ref()).map_err(|error| failure(vm, call, &paths, &error))
}

/// The paths come last, since programs match Parrot's message, which has none, from its start.
fn failure(vm: &Vm, call: &str, paths: &[OsString], error: &io::Error) -> Throw {
    let mut message = format!("{call} failed: {}", describe(error));
    for (path, before) in paths.iter().zip([":", " to"]) {
        message += &format!("{before} '{}'", path.display());
    }
    vm.error(ErrorKind::ExternalError, message)
}
