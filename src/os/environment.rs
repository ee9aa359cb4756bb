//! The environment variables.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::Arc;

pub type Variables = BTreeMap<OsString, OsString>;

/// The environment that the program sees and its commands get.
///
/// It is a copy, because changing the process's own is not safe beside an embedder's threads.
#[derive(Default)]
pub struct Environment {
    copy: RefCell<Option<Arc<Variables>>>,
    /// Whether there is no embedder, so that the time zone and signals may be changed.
    pub owns_process: Cell<bool>,
    has_changed: Cell<bool>,
}

impl Environment {
    /// Sets or removes a variable. Neither the name nor the value holds a NUL.
    pub fn change(&self, name: OsString, value: Option<OsString>) {
        let mut variables = self.variables();
        self.has_changed.set(true);
        if name == "TZ" && self.owns_process.get() {
            super::calendar::set_time_zone(value.as_deref());
        }
        match value {
            Some(value) => variables.insert(name, value),
            None => variables.remove(&name),
        };
    }

    pub fn variables(&self) -> RefMut<'_, Variables> {
        RefMut::map(self.copy.borrow_mut(), |copy| {
            Arc::make_mut(copy.get_or_insert_with(|| Arc::new(std::env::vars_os().collect())))
        })
    }

    /// The variables, if they are not the process's own, for another thread to take over.
    pub fn changed(&self) -> Option<Arc<Variables>> {
        self.copy.borrow().clone().filter(|_| self.has_changed.get())
    }

    pub fn take_over(&self, variables: Option<Arc<Variables>>) {
        if variables.is_some() {
            self.copy.replace(variables);
        }
    }

    /// A command that gets these variables.
    pub fn command(&self, program: &OsStr) -> Command {
        if self.owns_process.get() {
            super::signal::keep_exit_statuses();
        }
        let mut command = Command::new(program);
        if let Some(variables) = &*self.copy.borrow() {
            command.env_clear().envs(&**variables);
        }
        command
    }
}
