//! An installed Parrot, as files to read. None of it is run.

use super::{Result, unreadable};
use pir::{LoadError, Program};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// What bytecode starts with, and so what marks it inside an executable.
const MAGIC: &[u8] = b"\xFEPBC";

pub struct Parrot {
    pub prefix: PathBuf,
    /// The folder that holds `library`, `include`, `languages` and `tools`.
    runtime: PathBuf,
}

/// In order. A folder that is not there has none.
fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = folder.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<_> = entries.map_err(unreadable(folder))?;
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

impl Parrot {
    /// The one that was installed with this `--prefix`.
    pub fn at(prefix: &Path) -> Option<Parrot> {
        let children = |folder: &Path| children(folder).unwrap_or_default();
        // Such as lib, lib64 and lib/x86_64-linux-gnu.
        let mut parents = vec![prefix.join("lib"), prefix.join("lib64")];
        parents.extend(children(&parents[0]).into_iter().filter(|it| it.join("parrot").is_dir()));
        let versions = parents.iter().flat_map(|it| [children(it), children(&it.join("parrot"))]);
        let runtime = versions
            .flatten()
            .filter(|it| name_of(it).starts_with(|c: char| c.is_ascii_digit()))
            .filter(|it| it.join("library").is_dir())
            .max()?;
        Some(Parrot { prefix: prefix.into(), runtime })
    }

    pub fn on_path() -> Option<Parrot> {
        let path = std::env::var_os("PATH")?;
        let mut commands = std::env::split_paths(&path).map(|folder| folder.join("parrot"));
        commands.find_map(|command| Parrot::at(command.canonicalize().ok()?.ancestors().nth(2)?))
    }

    /// The contents of each file of the runtime that is not native code, by its path in there.
    pub fn files(&self) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let mut pending =
            Vec::from(["VERSION", "include", "library", "languages", "tools"].map(PathBuf::from));
        let mut files = Vec::new();
        while let Some(name) = pending.pop() {
            let path = self.runtime.join(&name);
            pending
                .extend(children(&path)?.iter().filter_map(|it| Some(name.join(it.file_name()?))));
            let extension = name.extension().unwrap_or_default();
            if path.is_file() && !["so", "o", "a"].iter().any(|native| extension == *native) {
                let bytes = std::fs::read(&path).map_err(unreadable(&path))?;
                files.push((name, translated(&path, bytes)?));
            }
        }
        Ok(files)
    }

    /// The bytecode inside each command that `pbc_to_exe` made, by the command's name. Installed
    /// languages are named `parrot-` and the language.
    pub fn programs(&self) -> Result<Vec<(OsString, Vec<u8>)>> {
        let mut programs = Vec::new();
        for path in children(&self.prefix.join("bin"))? {
            let name = name_of(&path);
            if (name == "winxed" || name.starts_with("parrot-")) && path.is_file() {
                let bytes = std::fs::read(&path).map_err(unreadable(&path))?;
                let mut starts = memchr::memmem::find_iter(&bytes, MAGIC);
                let program = starts.find_map(|start| Program::from_bytes(&bytes[start..]).ok());
                programs.extend(program.map(|program| (name.into(), program.to_bytes())));
            }
        }
        Ok(programs)
    }
}

/// Parrot's bytecode as ours, which loads faster. A file that needs a C extension stays as it is,
/// to say so when it is loaded.
fn translated(path: &Path, bytes: Vec<u8>) -> Result<Vec<u8>> {
    match Program::from_bytes(&bytes) {
        Ok(program) => Ok(program.to_bytes()),
        Err(LoadError::ParrotVersion(_)) => {
            Err(format!("Cannot use '{}': it is not bytecode of Parrot 8.2", path.display()))
        }
        Err(_) => Ok(bytes),
    }
}
