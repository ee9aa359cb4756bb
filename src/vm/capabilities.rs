//! What a host lets its programs do outside the machine.

use super::Vm;
use pmc::prelude::*;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

/// Something that a program can do outside its engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capability {
    /// Loading shared objects, calling C, and using addresses.
    NativeCalls,
    /// Opening, changing or asking about a file or folder.
    Files,
    /// Starting other programs.
    Commands,
    /// Making sockets, and looking up the names of hosts.
    Sockets,
}

impl Capability {
    fn bit(self) -> u8 {
        1 << self as u8
    }

    fn description(self) -> &'static str {
        match self {
            Capability::NativeCalls => "calls into C",
            Capability::Files => "access to files",
            Capability::Commands => "running commands",
            Capability::Sockets => "sockets",
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Capabilities {
    denied: Cell<u8>,
    /// Where the host has said that code may be found, which holds with files denied too.
    code_folders: RefCell<Vec<PathBuf>>,
}

impl Default for Capabilities {
    fn default() -> Capabilities {
        Capabilities { denied: Capability::NativeCalls.bit().into(), code_folders: vec![].into() }
    }
}

impl Capabilities {
    pub fn set(&self, capability: Capability, is_allowed: bool) {
        let others = self.denied.get() & !capability.bit();
        self.denied.set(if is_allowed { others } else { others | capability.bit() });
    }

    pub fn copy_from(&self, other: &Capabilities) {
        self.denied.set(other.denied.get());
        self.code_folders.borrow_mut().clone_from(&other.code_folders.borrow());
    }

    #[inline]
    pub fn allows(&self, capability: Capability) -> bool {
        self.denied.get() & capability.bit() == 0
    }

    pub fn add_code_folder(&self, folder: &Path) {
        self.code_folders.borrow_mut().push(folder.into());
    }

    /// Whether a search for an include or a library may read this file.
    pub fn may_load(&self, file: &Path) -> bool {
        if self.allows(Capability::Files) {
            return true;
        }
        // A program can write `..` in a name, and change the lists of folders.
        let Ok(file) = file.canonicalize() else { return false };
        let holds = |folder: &PathBuf| folder.canonicalize().is_ok_and(|it| file.starts_with(it));
        self.code_folders.borrow().iter().any(holds)
    }
}

impl Vm {
    /// Throws unless the host allows it.
    #[inline]
    pub(crate) fn require(&self, capability: Capability) -> Res<()> {
        if self.capabilities.allows(capability) {
            return Ok(());
        }
        let message = format!("The host does not allow {}", capability.description());
        Err(self.error(ErrorKind::InvalidOperation, message))
    }
}
