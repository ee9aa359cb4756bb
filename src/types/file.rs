use super::Os;
use crate::Vm;
use crate::vm::io::system_calls::{on_path, on_paths};
use pmc::prelude::*;
use std::path::Path;

/// Tests, copies and moves files.
#[pmc_type]
pub struct File {}

#[pmc_impl]
impl File {
    /// Whether there is anything at a path.
    #[method]
    fn exists(this: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        Os::exists(this, vm, path)
    }

    /// Whether a path leads to a directory.
    #[method]
    fn is_dir(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        Ok(on_path(vm, "stat", path, Path::metadata)?.is_dir())
    }

    /// Whether a path leads to a plain file.
    #[method]
    fn is_file(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        Ok(on_path(vm, "stat", path, Path::metadata)?.is_file())
    }

    /// Whether a path is a symbolic link.
    #[method]
    fn is_link(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        Ok(on_path(vm, "stat", path, Path::symlink_metadata)?.is_symlink())
    }

    /// Copies the file at the first path to the second.
    #[method]
    fn copy(_: Pmc, vm: &Vm, from: Str, to: Str) -> Res<()> {
        on_paths(vm, "copy", [from, to], crate::os::file::copy)
    }

    /// Moves the first path to the second.
    #[method]
    fn rename(this: Pmc, vm: &Vm, from: Str, to: Str) -> Res<()> {
        Os::rename(this, vm, from, to)
    }
}
