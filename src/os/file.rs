//! Files and directories, by their paths: what the standard library has no portable call for.

use super::name;
use nix::dir::Dir;
use nix::fcntl::OFlag;
use nix::sys::stat::{Mode, umask};
use nix::unistd::{AccessFlags, access};
use std::ffi::OsString;
use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{
    self as unix, DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt,
};
use std::path::Path;

/// What `stat` says of a file. The times are in seconds since 1970.
pub struct Status {
    pub device: i64,
    pub inode: i64,
    pub mode: i64,
    pub links: i64,
    pub user: i64,
    pub group: i64,
    pub device_type: i64,
    pub size: i64,
    pub accessed: i64,
    pub modified: i64,
    pub changed: i64,
    pub block_size: i64,
    pub blocks: i64,
    pub is_device: bool,
}

impl Status {
    pub fn of(file: &Metadata) -> Status {
        Status {
            device: file.dev() as i64,
            inode: file.ino() as i64,
            mode: file.mode().into(),
            links: file.nlink() as i64,
            user: file.uid().into(),
            group: file.gid().into(),
            device_type: file.rdev() as i64,
            size: file.size() as i64,
            accessed: file.atime(),
            modified: file.mtime(),
            changed: file.ctime(),
            block_size: file.blksize() as i64,
            blocks: file.blocks() as i64,
            is_device: file.file_type().is_char_device() || file.file_type().is_block_device(),
        }
    }

    pub fn is_executable(&self) -> bool {
        self.mode & 0o111 != 0
    }
}

#[derive(Clone, Copy)]
pub enum Access {
    Exist,
    Read,
    Write,
    Execute,
}

pub fn check_access(path: &Path, how: Access) -> io::Result<()> {
    let flags = match how {
        Access::Exist => AccessFlags::F_OK,
        Access::Read => AccessFlags::R_OK,
        Access::Write => AccessFlags::W_OK,
        Access::Execute => AccessFlags::X_OK,
    };
    Ok(access(path, flags)?)
}

/// Every name in a directory, `.` and `..` too, in the system's order.
pub fn directory_names(path: &Path) -> io::Result<Vec<OsString>> {
    let directory = Dir::open(path, OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty())?;
    let entries = directory.into_iter();
    entries.map(|entry| Ok(name::from_bytes(entry?.file_name().to_bytes()).into())).collect()
}

pub fn make_directory(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().mode(mode).create(path)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Sets the permissions that new files are denied, and returns the old mask.
pub fn set_creation_mask(mask: i64) -> i64 {
    umask(Mode::from_bits_truncate(mask as _)).bits().into()
}

pub fn change_root(path: &Path) -> io::Result<()> {
    unix::chroot(path)
}

pub fn make_symbolic_link(target: &Path, link: &Path) -> io::Result<()> {
    unix::symlink(target, link)
}

/// A new file gets the permissions of the original, and one that is there keeps its own.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = fs::File::open(from)?;
    let original = source.metadata()?;
    if original.is_dir() {
        return Err(super::error::is_a_directory());
    }
    // Copying a file onto itself would empty it.
    if fs::metadata(to).is_ok_and(|old| (old.dev(), old.ino()) == (original.dev(), original.ino()))
    {
        return Err(io::Error::other("both paths are the same file"));
    }
    let mode = original.mode() & 0o777;
    let mut copy =
        fs::File::options().write(true).create(true).truncate(true).mode(mode).open(to)?;
    io::copy(&mut source, &mut copy)?;
    super::descriptor::close(copy)
}
