//! The environment variables.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;

/// The environment that the program sees and its commands get.
///
/// It is a copy, because changing the process's own is not safe beside an embedder's threads.
#[derive(Default)]
pub struct Environment {
    copy: RefCell<Option<BTreeMap<OsString, OsString>>>,
    /// Whether there is no embedder, so that the time zone and signals may be changed.
    pub owns_process: Cell<bool>,
}

impl Environment {
    /// Sets or removes a variable. Neither the name nor the value holds a NUL.
    pub fn change(&self, name: OsString, value: Option<OsString>) {
        let mut variables = self.variables();
        if name == "TZ" && self.owns_process.get() {
            super::calendar::set_time_zone(value.as_deref());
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

    /// A command that gets these variables.
    pub fn command(&self, program: &OsStr) -> Command {
        if self.owns_process.get() {
            super::signal::keep_exit_statuses();
        }
        let mut command = Command::new(program);
        if let Some(variables) = &*self.copy.borrow() {
            command.env_clear().envs(variables);
        }
        command
    }
}
