//! A folder of files that may be lost at any time: private to the user, and bounded in size.
//!
//! A file appears whole, by a rename, and is never changed, so processes need no lock. The length of
//! one more file, the *ledger*, counts the blocks that have been written. When that passes the
//! limit, the files that were used longest ago are deleted.

use nix::unistd::geteuid;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

const BLOCK: u64 = 4096;
const LEDGER: &str = "corella-ledger";
/// It ends the name of each file that may be deleted.
const SUFFIX: &str = ".corella-cache";

pub struct CacheFolder {
    path: PathBuf,
    most_blocks: u64,
}

/// The folder in which the user's programs keep their caches.
pub fn of_user() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let below_home = if cfg!(target_vendor = "apple") { "Library/Caches" } else { ".cache" };
    let usual = || Some(Path::new(&std::env::var_os("HOME")?).join(below_home));
    chosen.filter(|path| path.is_absolute()).or_else(usual).filter(|path| path.is_absolute())
}

/// Whether no one else can have written it.
fn is_private(file: &Metadata) -> bool {
    file.uid() == geteuid().as_raw() && file.mode() & 0o022 == 0
}

/// Opens a private, plain file, and gives its size.
fn open(path: &Path, options: &mut OpenOptions) -> io::Result<(File, u64)> {
    // Opening a named pipe would wait.
    let file = options.mode(0o600).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW).open(path)?;
    let status = file.metadata()?;
    if status.is_file() && is_private(&status) {
        Ok((file, status.len()))
    } else {
        Err(io::ErrorKind::PermissionDenied.into())
    }
}

fn blocks(size: u64) -> u64 {
    size.div_ceil(BLOCK).max(1)
}

impl CacheFolder {
    /// Nothing is made until a file is written.
    pub fn new(path: PathBuf, most_bytes: u64) -> CacheFolder {
        CacheFolder { path, most_blocks: most_bytes / BLOCK }
    }

    fn path_of(&self, key: u128) -> PathBuf {
        self.path.join(format!("{key:032x}{SUFFIX}"))
    }

    /// A larger file would push out too many others.
    fn has_room_for(&self, size: u64) -> bool {
        blocks(size) <= self.most_blocks / 4
    }

    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let (file, size) = open(&self.path_of(key), File::options().read(true)).ok()?;
        if !self.has_room_for(size) {
            return None;
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    /// `content` is called only if the folder can be written to.
    pub fn write(&self, key: u128, content: impl FnOnce() -> Option<Vec<u8>>) -> io::Result<()> {
        self.create()?;
        let mut new = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.path)?;
        let Some(bytes) = content().filter(|bytes| self.has_room_for(bytes.len() as u64)) else {
            return Ok(());
        };
        self.make_room(blocks(bytes.len() as u64))?;
        new.write_all(&bytes)?;
        new.persist(self.path_of(key))?;
        Ok(())
    }

    /// A folder inside it in which each name is a link to `target`.
    pub fn links_to(&self, target: &Path, key: u128, names: &[&OsStr]) -> io::Result<PathBuf> {
        let links = CacheFolder { path: self.path.join(format!("{key:032x}")), most_blocks: 0 };
        self.create().and_then(|()| links.create())?;
        // Commands are run from there, so nobody else may be able to change it.
        if !is_private(&fs::metadata(&self.path)?)
            || !is_private(&fs::symlink_metadata(&links.path)?)
        {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        for link in names.iter().map(|name| links.path.join(name)) {
            // It is there already after the first time.
            _ = std::os::unix::fs::symlink(target, &link);
            if fs::read_link(&link)? != target {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
        }
        Ok(links.path)
    }

    fn create(&self) -> io::Result<()> {
        let refused = Err(io::ErrorKind::PermissionDenied.into());
        if let Ok(folder) = fs::metadata(&self.path) {
            return if folder.uid() == geteuid().as_raw() { Ok(()) } else { refused };
        }
        // Under `sudo`, root must leave nothing in the home of the user.
        let above = self.path.ancestors().find_map(|folder| fs::metadata(folder).ok());
        if geteuid().is_root() && above.is_some_and(|folder| folder.uid() != 0) {
            return refused;
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.path)
    }

    fn make_room(&self, wanted: u64) -> io::Result<()> {
        let path = self.path.join(LEDGER);
        let (mut ledger, counted) = open(&path, File::options().append(true).create(true))?;
        // An empty ledger may stand for one that was lost.
        if counted == 0 || counted + wanted > self.most_blocks {
            ledger.set_len(self.trim_to(self.most_blocks / 4 * 3)?)?;
        }
        ledger.write_all(&vec![0; wanted as usize])
    }

    /// Gives the number of blocks that are left.
    fn trim_to(&self, most_blocks: u64) -> io::Result<u64> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.path)?.flatten() {
            if entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
                && let Ok(file) = entry.metadata()
            {
                let used = (file.atime(), file.atime_nsec()).max((file.mtime(), file.mtime_nsec()));
                files.push((used, blocks(file.len()), entry.path()));
            }
        }
        files.sort_unstable();
        let mut total = files.iter().map(|(_, blocks, _)| blocks).sum();
        for (_, blocks, path) in files {
            if total <= most_blocks {
                break;
            }
            // Another process may have deleted it first.
            _ = fs::remove_file(path);
            total -= blocks;
        }
        Ok(total)
    }
}
