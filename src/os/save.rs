//! Writing a file so that a failure leaves the old one as it was. Each error is a whole message.

use super::error::{describe, is_a_directory};
use super::wait::Blocking;
use super::{descriptor, signal};
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    write_with(path, |out| out.write_all(bytes))
}

/// Whoever may read the file may run it.
pub fn write_executable(path: &Path, bytes: &[u8]) -> Result<(), String> {
    write(path, bytes)?;
    let Some(file) = fs::metadata(path).ok().filter(Metadata::is_file) else { return Ok(()) };
    let mode = file.mode() | (file.mode() & 0o444) >> 2;
    super::file::set_mode(path, mode).map_err(|error| unwritable(path, &error))
}

pub fn write_with(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    write_as(path, false, content)
}

/// Whenever the process or the machine stops, the path has the old file or all of the new one, and
/// once this returns it has the new one. For that, any other name of the old file stays with it.
pub fn replace_durably(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    write_as(path, true, content)
}

fn write_as(
    path: &Path,
    is_durable: bool,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(Blocking(file));
        signal::without_sigpipe(move || content(&mut out).and_then(|()| out.flush()))
    };
    at(path, |destination| match destination {
        Destination::Descriptor(file) => fill(&file),
        Destination::Special => fill(&File::create(path)?),
        Destination::Plain { target, old, new } => {
            let (file, name) = new.into_parts();
            if let Some(old) = old {
                let has_owner = fchown(&file, Some(old.uid()), Some(old.gid())).is_ok();
                file.set_permissions(old.permissions())?;
                fill(&file)?;
                // Otherwise a crash of the machine could leave neither file.
                file.sync_all()?;
                if !is_durable && (old.nlink() > 1 || !has_owner) {
                    return overwrite(&target, &name);
                }
            } else {
                fill(&file)?;
                if is_durable {
                    file.sync_all()?;
                }
            }
            descriptor::close(file)?;
            name.persist(&target)?;
            // A folder that may be written but not read cannot be synced.
            match target.parent().filter(|_| is_durable).map(File::open) {
                Some(Ok(folder)) => folder.sync_all(),
                _ => Ok(()),
            }
        }
    })
}

/// For a file that would lose its other names or its owner if a new one took its place.
fn overwrite(target: &Path, complete: &Path) -> io::Result<()> {
    let mut old = File::options().write(true).open(target)?;
    let size = io::copy(&mut File::open(complete)?, &mut old)?;
    old.set_len(size)?;
    descriptor::close(old)
}

/// Fails now if writing would later for want of a folder or a permission. It changes nothing.
pub fn check(path: &Path) -> Result<(), String> {
    at(path, |_| Ok(()))
}

fn at(path: &Path, work: impl FnOnce(Destination) -> io::Result<()>) -> Result<(), String> {
    let outcome = Destination::of(path).and_then(work);
    outcome.map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("Cannot write '{}': {}", path.display(), describe(error))
}

enum Destination {
    /// Such as `/dev/stdout`. The file that it leads to, if any, holds other output too.
    Descriptor(File),
    /// A device or a pipe, which renaming would put a file in the place of.
    Special,
    /// `new` is renamed to `target`, which is where the path's symbolic links lead.
    /// `old` is the file that is there, if there is one.
    Plain { target: PathBuf, old: Option<Box<Metadata>>, new: NamedTempFile },
}

impl Destination {
    fn of(path: &Path) -> io::Result<Destination> {
        /// As in Linux. A longer chain is refused below.
        const MOST_LINKS: usize = 40;
        let mut target = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            if let Some(descriptor) = descriptor_named(&target) {
                return Ok(Destination::Descriptor(descriptor::duplicate(descriptor)?));
            }
            let Ok(link) = target.read_link() else { break };
            target.pop();
            target.push(link);
        }
        let old = match fs::metadata(path) {
            Ok(old) if old.is_file() => Some(Box::new(old)),
            Ok(old) if old.is_dir() => return Err(is_a_directory()),
            Ok(_) => return Ok(Destination::Special),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let folder = target.parent().unwrap_or(&target);
        let new = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        Ok(Destination::Plain { target, old, new })
    }
}

/// The descriptor of this process that a path such as `/dev/fd/1` stands for.
fn descriptor_named(path: &Path) -> Option<i32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = path.parent()?.canonicalize().ok()?;
    let is_folder =
        |known: &&str| Path::new(known).canonicalize().is_ok_and(|known| known == folder);
    ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"].iter().any(is_folder).then_some(number)
}
