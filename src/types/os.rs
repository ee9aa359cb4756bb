use crate::Vm;
use crate::os::file::{self, Access, Status};
use crate::os::system;
use crate::vm::Capability;
use crate::vm::io::system_calls::{checked, from_os_str, on_path, on_paths, to_os_string};
use pmc::prelude::*;
use pmc::types::FixedArray;
use std::fs::{self, Metadata};
use std::path::Path;

/// Files and directories, by their paths.
#[pmc_type(name = "OS")]
pub struct Os {}

fn stat_fields(vm: &Vm, file: &Metadata) -> Res<Pmc> {
    let file = Status::of(file);
    let identity = [file.device, file.inode, file.mode, file.links, file.user, file.group];
    let content = [file.device_type, file.size, file.accessed, file.modified, file.changed];
    let array = vm.create::<FixedArray<Pmc>>();
    for field in identity.into_iter().chain(content).chain([file.block_size, file.blocks]) {
        array.items.push(vm, vm.new_integer(field))?;
    }
    Ok(array.pmc())
}

fn can_access(vm: &Vm, path: Str, how: Access) -> Res<bool> {
    vm.require(Capability::Files)?;
    let outcome = file::check_access(to_os_string(path).as_ref(), how);
    if let Err(error) = &outcome {
        vm.note_failure(error);
    }
    Ok(outcome.is_ok())
}

#[pmc_impl]
impl Os {
    /// The working directory.
    #[method]
    fn cwd(_: Pmc, vm: &Vm) -> Res<Str> {
        vm.require(Capability::Files)?;
        Ok(from_os_str(vm, checked(vm, "getcwd", std::env::current_dir())?))
    }

    /// Changes the working directory.
    #[method]
    fn chdir(_: Pmc, vm: &Vm, path: Str) -> Res<()> {
        on_path(vm, "chdir", path, |path| std::env::set_current_dir(path))
    }

    /// Changes the root directory.
    #[method]
    fn chroot(_: Pmc, vm: &Vm, path: Str) -> Res<i64> {
        on_path(vm, "chroot", path, file::change_root).map(|()| 0)
    }

    /// Removes a file.
    #[method]
    fn unlink(_: Pmc, vm: &Vm, path: Str) -> Res<()> {
        on_path(vm, "unlink", path, |path| fs::remove_file(path))
    }

    /// Removes an empty directory.
    #[method]
    fn rmdir(_: Pmc, vm: &Vm, path: Str) -> Res<()> {
        on_path(vm, "rmdir", path, |path| fs::remove_dir(path))
    }

    /// Removes a file or an empty directory.
    #[method]
    fn rm(this: Pmc, vm: &Vm, path: Str) -> Res<()> {
        let is_directory = on_path(vm, "stat", path, Path::symlink_metadata)?.is_dir();
        if is_directory { Self::rmdir(this, vm, path) } else { Self::unlink(this, vm, path) }
    }

    /// Makes a directory with the given permissions.
    #[method]
    fn mkdir(_: Pmc, vm: &Vm, path: Str, mode: Option<i64>) -> Res<()> {
        on_path(vm, "mkdir", path, |path| file::make_directory(path, mode.unwrap_or(0o777) as u32))
    }

    /// The names in a directory, with `.` and `..`.
    #[method]
    fn readdir(_: Pmc, vm: &Vm, path: Str) -> Res<Pmc> {
        let names = on_path(vm, "readdir", path, file::directory_names)?;
        let names: Rooted<Str> = names.iter().map(|name| from_os_str(vm, name)).collect();
        Ok(vm.new_array(&names)?.pmc())
    }

    /// A file's device, inode, mode, links, user, group, device type, size, three times, block size and blocks.
    #[method]
    fn stat(_: Pmc, vm: &Vm, path: Str) -> Res<Pmc> {
        stat_fields(vm, &on_path(vm, "stat", path, Path::metadata)?)
    }

    /// The same, for a symbolic link itself.
    #[method]
    fn lstat(_: Pmc, vm: &Vm, path: Str) -> Res<Pmc> {
        stat_fields(vm, &on_path(vm, "stat", path, Path::symlink_metadata)?)
    }

    /// Makes the second path a symbolic link to the first.
    #[method]
    fn symlink(_: Pmc, vm: &Vm, target: Str, link: Str) -> Res<()> {
        on_paths(vm, "symlink", [target, link], file::make_symbolic_link)
    }

    /// Where a symbolic link leads.
    #[method]
    fn readlink(_: Pmc, vm: &Vm, link: Str) -> Res<Str> {
        Ok(from_os_str(vm, on_path(vm, "readlink", link, Path::read_link)?))
    }

    /// Makes the second path a hard link to the first.
    #[method]
    fn link(_: Pmc, vm: &Vm, target: Str, link: Str) -> Res<()> {
        on_paths(vm, "link", [target, link], |target, link| fs::hard_link(target, link))
    }

    /// Moves the first path to the second.
    #[method]
    pub fn rename(_: Pmc, vm: &Vm, from: Str, to: Str) -> Res<()> {
        on_paths(vm, "rename", [from, to], |from, to| fs::rename(from, to))
    }

    /// Sets a file's permissions.
    #[method]
    fn chmod(_: Pmc, vm: &Vm, path: Str, mode: i64) -> Res<()> {
        on_path(vm, "chmod", path, |path| file::set_mode(path, mode as u32))
    }

    /// Sets the permissions that new files are denied, and gives the old mask.
    #[method]
    fn umask(_: Pmc, vm: &Vm, mask: i64) -> Res<i64> {
        vm.require(Capability::Files)?;
        Ok(file::set_creation_mask(mask))
    }

    /// The number of the user who runs the program.
    #[method]
    fn get_user_id(_: Pmc, _: &Vm) -> i64 {
        system::user_id().into()
    }

    /// Whether there is anything at a path.
    #[method]
    pub fn exists(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        can_access(vm, path, Access::Exist)
    }

    /// Whether the user may read a file.
    #[method]
    fn can_read(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        can_access(vm, path, Access::Read)
    }

    /// Whether the user may write a file.
    #[method]
    fn can_write(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        can_access(vm, path, Access::Write)
    }

    /// Whether the user may run a file.
    #[method]
    fn can_execute(_: Pmc, vm: &Vm, path: Str) -> Res<bool> {
        can_access(vm, path, Access::Execute)
    }
}
