//! A program's calls on the system: strings become names, and failures become exceptions.

use crate::Vm;
use crate::os::error::{invalid_argument, message};
use crate::os::name;
use crate::tasks::Manner;
use crate::vm::Capability;
use pmc::prelude::*;
use pmc::{Chars, Encoding};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

impl Vm {
    /// Keeps a failure for the `err` op.
    pub(crate) fn note_failure(&self, error: &io::Error) {
        let number = error.raw_os_error().or(invalid_argument().raw_os_error());
        self.io.last_failure.set(number.unwrap_or_default());
    }

    /// What to throw for a failed call: an exception, or the interrupt that cut it short.
    #[cold]
    pub(crate) fn system_error(
        &self,
        kind: ErrorKind,
        message: String,
        error: &io::Error,
    ) -> Throw {
        if error.kind() == io::ErrorKind::Interrupted
            && let Err(interrupt) = self.check_interrupt()
        {
            return interrupt;
        }
        self.note_failure(error);
        self.error(kind, message)
    }

    /// Call it before anything outside can look: all that the program has written goes out.
    pub(crate) fn publish_output(&self) -> Res<()> {
        self.io.synchronize();
        self.check_interrupt()
    }

    pub(crate) fn wait_for(&self, mut child: Child) -> Res<ExitStatus> {
        if let Some(scheduler) = self.tasks.existing() {
            let started = Instant::now();
            loop {
                if let Some(status) = checked(self, "waitpid", child.try_wait())? {
                    return Ok(status);
                }
                let pause = (started.elapsed() / 8).min(Duration::from_millis(10));
                scheduler.sleep(self, pause.as_secs_f64(), Manner::InPlace)?;
            }
        }
        checked(self, "waitpid", self.io.waiter.wait_for(child))
    }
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
    vm.require(Capability::Files)?;
    vm.publish_output()?;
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
    vm.require(Capability::Files)?;
    vm.publish_output()?;
    let paths = paths.map(to_os_string);
    work(paths[0].as_ref(), paths[1].as_ref()).map_err(|error| failure(vm, call, &paths, &error))
}

fn failure(vm: &Vm, call: &str, paths: &[OsString], error: &io::Error) -> Throw {
    let message = message(&format!("{call} failed"), error, paths.iter().map(AsRef::as_ref));
    vm.system_error(ErrorKind::ExternalError, message, error)
}
