use super::Os;
use crate::Vm;
use crate::io::process::{on_path, to_os_string};
use pmc::prelude::*;
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;

/// Tests, copies and moves files.
#[pmc_type]
pub struct File {}

#[pmc_impl]
impl File {
    /// Whether there is anything at a path.
    #[method]
    fn exists(this: Pmc, vm: &Vm, path: Str) -> bool {
        Os::exists(this, vm, path)
    }

    /// Whether a path leads to a directory.
    #[method]
    fn is_dir(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        Ok(on_path(vm, "stat", path, fs::metadata)?.is_dir())
    }

    /// Whether a path leads to a plain file.
    #[method]
    fn is_file(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        Ok(on_path(vm, "stat", path, fs::metadata)?.is_file())
    }

    /// Whether a path is a symbolic link.
    #[method]
    fn is_link(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        Ok(on_path(vm, "stat", path, fs::symlink_metadata)?.is_symlink())
    }

    /// Copies the file at the first path to the second.
    #[method]
    fn copy(_: Pmc, vm: &Vm, from: Str, to: Str) -> Res<()> {
        on_path(vm, "copy", from, |from| {
            let to = to_os_string(to);
            let identity = |path| fs::metadata(path).map(|file| (file.dev(), file.ino()));
            // Copying a file onto itself would empty it.
            if Some(identity(&from)?) == identity(&to).ok() {
                return Err(io::Error::other("both paths are the same file"));
            }
            fs::copy(from, to).map(drop)
        })
    }

    /// Moves the first path to the second.
    #[method]
    fn rename(this: Pmc, vm: &Vm, from: Str, to: Str) -> Res<()> {
        Os::rename(this, vm, from, to)
    }
}
