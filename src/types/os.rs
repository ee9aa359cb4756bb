use crate::Vm;
use crate::io::process::{checked, from_os_bytes, on_path, to_os_string};
use crate::sys;
use nix::sys::stat::{Mode, umask};
use nix::unistd::{AccessFlags, access, getuid};
use pmc::prelude::*;
use pmc::types::FixedArray;
use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{self as unix, DirBuilderExt, MetadataExt, PermissionsExt};

/// Files and directories, by their paths.
#[pmc_type(name = "OS")]
pub struct Os {}

fn stat_fields(vm: &Vm, file: &Metadata) -> Res<Pmc> {
    let (mode, owner, group) = (file.mode().into(), file.uid().into(), file.gid().into());
    let identity =
        [file.dev(), file.ino(), mode, file.nlink(), owner, group, file.rdev(), file.size()];
    let rest =
        [file.atime(), file.mtime(), file.ctime(), file.blksize() as i64, file.blocks() as i64];
    let array = vm.create::<FixedArray<Pmc>>();
    for field in identity.map(|field| field as i64).into_iter().chain(rest) {
        array.items.push(vm, vm.new_integer(field))?;
    }
    Ok(array.pmc())
}

fn can_access(path: Str, how: AccessFlags) -> bool {
    access(&*to_os_string(path), how).is_ok()
}

#[pmc_impl]
impl Os {
    /// The working directory.
    #[method]
    fn cwd(_: Pmc, vm: &Vm) -> Res<Str> {
        Ok(from_os_bytes(
            vm,
            checked(vm, "getcwd", std::env::current_dir())?.as_os_str().as_bytes(),
        ))
    }

    /// Changes the working directory.
    #[method]
    fn chdir(_: Pmc, vm: &Vm, path: Str) -> Res<()> {
        on_path(vm, "chdir", path, std::env::set_current_dir)
    }

    /// Changes the root directory.
    #[method]
    fn chroot(_: Pmc, vm: &Vm, path: Str) -> Res<i64> {
        on_path(vm, "chroot", path, unix::chroot).map(|()| 0)
    }

    /// Removes a file.
    #[method]
    fn unlink(_: Pmc, vm: &Vm, path: Str) -> Res<()> {
        on_path(vm, "unlink", path, fs::remove_file)
    }

    /// Removes an empty directory.
    #[method]
    fn rmdir(_: Pmc, vm: &Vm, path: Str) -> Res<()> {
        on_path(vm, "rmdir", path, fs::remove_dir)
    }

    /// Removes a file or an empty directory.
    #[method]
    fn rm(this: Pmc, vm: &Vm, path: Str) -> Res<()> {
        let is_directory = on_path(vm, "stat", path, fs::symlink_metadata)?.is_dir();
        if is_directory { Self::rmdir(this, vm, path) } else { Self::unlink(this, vm, path) }
    }

    /// Makes a directory with the given permissions.
    #[method]
    fn mkdir(_: Pmc, vm: &Vm, path: Str, mode: Option<i64>) -> Res<()> {
        on_path(vm, "mkdir", path, |path| {
            DirBuilder::new().mode(mode.unwrap_or(0o777) as u32).create(path)
        })
    }

    /// The names in a directory, with `.` and `..`.
    #[method]
    fn readdir(_: Pmc, vm: &Vm, path: Str) -> Res<Pmc> {
        let names = on_path(vm, "readdir", path, |path| sys::directory_names(&path))?;
        let names: Vec<Str> = names.iter().map(|name| from_os_bytes(vm, name)).collect();
        Ok(vm.new_array(&names)?.pmc())
    }

    /// A file's device, inode, mode, links, user, group, device type, size, three times, block size and blocks.
    #[method]
    fn stat(_: Pmc, vm: &Vm, path: Str) -> Res<Pmc> {
        stat_fields(vm, &on_path(vm, "stat", path, fs::metadata)?)
    }

    /// The same, for a symbolic link itself.
    #[method]
    fn lstat(_: Pmc, vm: &Vm, path: Str) -> Res<Pmc> {
        stat_fields(vm, &on_path(vm, "stat", path, fs::symlink_metadata)?)
    }

    /// Makes the second path a symbolic link to the first.
    #[method]
    fn symlink(_: Pmc, vm: &Vm, target: Str, link: Str) -> Res<()> {
        on_path(vm, "symlink", link, |link| unix::symlink(to_os_string(target), link))
    }

    /// Where a symbolic link leads.
    #[method]
    fn readlink(_: Pmc, vm: &Vm, link: Str) -> Res<Str> {
        Ok(from_os_bytes(vm, on_path(vm, "readlink", link, fs::read_link)?.as_os_str().as_bytes()))
    }

    /// Makes the second path a hard link to the first.
    #[method]
    fn link(_: Pmc, vm: &Vm, target: Str, link: Str) -> Res<()> {
        on_path(vm, "link", link, |link| fs::hard_link(to_os_string(target), link))
    }

    /// Moves the first path to the second.
    #[method]
    pub fn rename(_: Pmc, vm: &Vm, from: Str, to: Str) -> Res<()> {
        on_path(vm, "rename", from, |from| fs::rename(from, to_os_string(to)))
    }

    /// Sets a file's permissions.
    #[method]
    fn chmod(_: Pmc, vm: &Vm, path: Str, mode: i64) -> Res<()> {
        on_path(vm, "chmod", path, |path| {
            fs::set_permissions(path, Permissions::from_mode(mode as u32))
        })
    }

    /// Sets the permissions that new files are denied, and gives the old mask.
    #[method]
    fn umask(_: Pmc, _: &Vm, mask: i64) -> i64 {
        umask(Mode::from_bits_truncate(mask as _)).bits().into()
    }

    /// The number of the user who runs the program.
    #[method]
    fn get_user_id(_: Pmc, _: &Vm) -> i64 {
        getuid().as_raw().into()
    }

    /// Whether there is anything at a path.
    #[method]
    pub fn exists(_: Pmc, _: &Vm, path: Str) -> bool {
        can_access(path, AccessFlags::F_OK)
    }

    /// Whether the user may read a file.
    #[method]
    fn can_read(_: Pmc, _: &Vm, path: Str) -> bool {
        can_access(path, AccessFlags::R_OK)
    }

    /// Whether the user may write a file.
    #[method]
    fn can_write(_: Pmc, _: &Vm, path: Str) -> bool {
        can_access(path, AccessFlags::W_OK)
    }

    /// Whether the user may run a file.
    #[method]
    fn can_execute(_: Pmc, _: &Vm, path: Str) -> bool {
        can_access(path, AccessFlags::X_OK)
    }
}
