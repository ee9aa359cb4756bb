//! Where this VM is installed, and whether that is a prefix that `corella prefix` set up.

use super::config::executable;
use crate::Vm;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The folder below `lib` and `include`, where Parrot has one named for its version.
pub const SUBFOLDER: &str = "corella";

pub struct Installation {
    pub prefix: PathBuf,
    pub bin: PathBuf,
    /// The command in `bin` that runs PIR.
    pub vm_name: OsString,
    /// Whether `corella prefix` set it up.
    pub has_libraries: bool,
}

impl Installation {
    pub fn in_prefix(prefix: PathBuf) -> Installation {
        let bin = prefix.join("bin");
        Installation { prefix, bin, vm_name: "parrot".into(), has_libraries: true }
    }

    /// The folder that holds `library`, `include`, `languages` and `tools`.
    pub fn runtime(&self) -> PathBuf {
        self.prefix.join("lib").join(SUBFOLDER)
    }

    pub fn headers(&self) -> PathBuf {
        self.prefix.join("include").join(SUBFOLDER)
    }
}

/// The folder that `PARROT_RUNTIME` names.
pub fn chosen_runtime() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("PARROT_RUNTIME")?).ok()
}

impl Vm {
    /// What `interpinfo` gives as the runtime prefix.
    pub(crate) fn runtime_prefix(&self) -> PathBuf {
        chosen_runtime().unwrap_or_else(|| self.installation().prefix)
    }

    /// The first that is a prefix: the user's choice, the one whose `pbc_to_exe` made this
    /// executable, or the folder above the executable's.
    pub(crate) fn installation(&self) -> Installation {
        let (executable, bundle) = (executable(), self.loader.bundle.get());
        let above =
            |levels| PathBuf::from(executable.ancestors().nth(levels).unwrap_or("".as_ref()));
        let places = [chosen_runtime(), bundle.and_then(|it| it.prefix.clone()), Some(above(2))];
        let mut prefixes = places.into_iter().flatten().map(Installation::in_prefix);
        prefixes.find(|it| it.runtime().is_dir()).unwrap_or_else(|| {
            // A standalone executable runs only its own program.
            let own_name = executable.file_name().filter(|_| bundle.is_none());
            let vm_name = own_name.unwrap_or("corella".as_ref()).into();
            Installation { prefix: above(2), bin: above(1), vm_name, has_libraries: false }
        })
    }
}

impl Vm {
    /// The command of the prefix, such as `parrot-nqp`, that runs this file of bytecode.
    pub(crate) fn command_for(&self, program: &Path) -> Option<PathBuf> {
        let folder = program.parent().filter(|folder| folder.ends_with("bin"))?;
        let installation = self.installation();
        let is_command = folder == installation.runtime().join("bin");
        program.file_stem().filter(|_| is_command).map(|name| installation.bin.join(name))
    }

    /// What a program runs to start another like itself.
    pub(crate) fn own_command(&self) -> PathBuf {
        self.loader.command.get().cloned().unwrap_or_else(executable)
    }
}
