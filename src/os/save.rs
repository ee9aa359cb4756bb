//! Writing a file so that a failure leaves the old one as it was. Each error is a whole message.

use super::error::{describe, is_a_directory};
use super::{descriptor, signal};
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    write_with(path, |out| out.write_all(bytes))
}

pub fn write_with(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        signal::without_sigpipe(move || content(&mut out).and_then(|()| out.flush()))
    };
    at(path, |destination| match destination {
        Destination::Descriptor(file) => fill(&file),
        Destination::Special => fill(&File::create(path)?),
        Destination::Plain { target, old, new } => {
            let (file, name) = new.into_parts();
            old.clone().map_or(Ok(()), |old| file.set_permissions(old))?;
            fill(&file)?;
            // Otherwise a crash of the machine could leave neither file.
            old.map_or(Ok(()), |_| file.sync_all())?;
            descriptor::close(file)?;
            Ok(name.persist(target)?)
        }
    })
}

/// Fails now if writing would later for want of a folder or a permission. It changes nothing.
pub fn check(path: &Path) -> Result<(), String> {
    at(path, |_| Ok(()))
}

fn at(path: &Path, work: impl FnOnce(Destination) -> io::Result<()>) -> Result<(), String> {
    let outcome = Destination::of(path).and_then(work);
    outcome.map_err(|error| format!("Cannot write '{}': {}", path.display(), describe(&error)))
}

enum Destination {
    /// Such as `/dev/stdout`. The file that it leads to, if any, holds other output too.
    Descriptor(File),
    /// A device or a pipe, which renaming would put a file in the place of.
    Special,
    /// `new` is renamed to `target`, which is where the path's symbolic links lead.
    /// `old` is the permissions of the file that is there, if there is one.
    Plain { target: PathBuf, old: Option<Permissions>, new: NamedTempFile },
}

impl Destination {
    fn of(path: &Path) -> io::Result<Destination> {
        if let Some(descriptor) = descriptor_named(path) {
            return Ok(Destination::Descriptor(descriptor::duplicate(descriptor)?));
        }
        let old = match fs::metadata(path) {
            Ok(old) if old.is_file() => Some(old.permissions()),
            Ok(old) if old.is_dir() => return Err(is_a_directory()),
            Ok(_) => return Ok(Destination::Special),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let mut target = std::path::absolute(path)?;
        while let Ok(link) = target.read_link() {
            target.pop();
            target.push(link);
        }
        let folder = target.parent().unwrap_or(&target);
        let new = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        Ok(Destination::Plain { target, old, new })
    }
}

fn descriptor_named(path: &Path) -> Option<i32> {
    match path.to_str()?.strip_prefix("/dev/")? {
        "stdout" => Some(libc::STDOUT_FILENO),
        "stderr" => Some(libc::STDERR_FILENO),
        other => other.strip_prefix("fd/")?.parse().ok(),
    }
}
