//! What crosses to the operating system: names, the environment, commands and errors.

use crate::Vm;
use pmc::prelude::*;
use pmc::{Chars, Encoding};
use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::process::Command;

/// The environment that the program sees and its commands get.
///
/// It is a copy, because changing the process's own is not safe beside an embedder's threads.
#[derive(Default)]
pub struct Environment {
    copy: RefCell<Option<BTreeMap<OsString, OsString>>>,
    /// Whether there is no embedder, so that `TZ` may reach the C library.
    pub owns_process: Cell<bool>,
}

impl Environment {
    /// Sets or removes a variable. Neither the name nor the value holds a NUL.
    pub fn change(&self, name: OsString, value: Option<OsString>) {
        let mut variables = self.variables();
        if name == "TZ" && self.owns_process.get() {
            crate::sys::set_time_zone(value.as_deref());
        }
        match value {
            Some(value) => variables.insert(name, value),
            None => variables.remove(&name),
        };
    }

    pub fn variables(&self) -> RefMut<'_, BTreeMap<OsString, OsString>> {
        RefMut::map(self.copy.borrow_mut(), |copy| {
            copy.get_or_insert_with(|| std::env::vars_os().collect())
        })
    }
}

/// A command that is about to run, so all that the program has written goes out first.
pub fn command(vm: &Vm, program: OsString) -> Command {
    vm.io.synchronize();
    let mut command = Command::new(program);
    if let Some(variables) = &*vm.io.environment.copy.borrow() {
        command.env_clear().envs(variables);
    }
    command
}

pub fn shell_command(vm: &Vm, line: Str) -> Command {
    let mut shell = command(vm, "/bin/sh".into());
    shell.arg("-c").arg(to_os_string(line));
    shell
}

/// Text as UTF-8, and a binary string as its bytes.
pub fn to_os_string(text: Str) -> OsString {
    match text.encoding() {
        Encoding::Binary => OsString::from_vec(text.to_bytes()),
        _ => text.to_string().into(),
    }
}

/// The reverse of [`to_os_string`], so that any name can be handed back.
pub fn from_os_bytes(rt: &Runtime, bytes: &[u8]) -> Str {
    match str::from_utf8(bytes) {
        Ok(text) => rt.str(text),
        Err(_) => rt.str_from_chars(Chars::Narrow(bytes), Encoding::Binary),
    }
}

/// The system's own words for an error.
pub fn describe(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}

pub fn write_error(error: &io::Error) -> String {
    format!("Write error: {}", describe(error))
}

/// The result of a system call, or an exception that names the call.
pub fn checked<T>(rt: &Runtime, call: &str, outcome: io::Result<T>) -> Res<T> {
    outcome.map_err(|error| {
        rt.error(ErrorKind::ExternalError, format!("{call} failed: {}", describe(&error)))
    })
}

/// Makes a system call on a path, which sees all that the program has written.
pub fn on_path<T>(
    vm: &Vm,
    call: &str,
    path: Str,
    work: impl FnOnce(OsString) -> io::Result<T>,
) -> Res<T> {
    vm.io.synchronize();
    checked(vm, call, work(to_os_string(path)))
}
