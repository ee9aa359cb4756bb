//! Keeping what the tests print: `--archive`, and `PERL_TEST_HARNESS_DUMP_TAP`.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;

use super::options::Options;
use super::outcome::TestOutcome;
use super::state::{quote, seconds};
use super::{Context, Result};
use crate::os::save;

/// The index of an archive, as TAP::Harness::Archive writes it.
const INDEX: &str = "meta.yml";

/// A folder with each test's TAP, under the test's own name.
pub(super) struct Spool {
    folder: PathBuf,
    _scratch: Option<TempDir>,
    /// The first copy that could not be written.
    failure: Option<String>,
}

/// One test's file in the spool.
pub(super) struct Transcript {
    path: PathBuf,
    file: io::Result<File>,
}

impl Transcript {
    pub fn write(&mut self, bytes: &[u8]) {
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(bytes)
        {
            self.file = Err(error);
        }
    }
}

impl Spool {
    /// `None` if nobody wants the TAP. It fails now if the archive could not be written later.
    pub fn open(options: &Options) -> Result<Option<Spool>> {
        let dump = env::var_os("PERL_TEST_HARNESS_DUMP_TAP").filter(|folder| !folder.is_empty());
        let (folder, scratch) = match (&options.archive, dump) {
            (Some(archive), _) if archive.is_dir() => (archive.clone(), None),
            (_, Some(dump)) => (dump.into(), None),
            (Some(_), None) => {
                let scratch = TempDir::new().cannot("write in", &env::temp_dir())?;
                (scratch.path().into(), Some(scratch))
            }
            (None, None) => return Ok(None),
        };
        if let Some(archive) = options.archive.as_ref().filter(|archive| !archive.is_dir()) {
            is_compressed(archive)?;
            archive.parent().map_or(Ok(()), fs::create_dir_all).cannot("write", archive)?;
            save::check(archive)?;
        }
        Ok(Some(Spool { folder, _scratch: scratch, failure: None }))
    }

    pub fn transcript(&self, test: &Path) -> Transcript {
        let path = self.folder.join(name_within(test));
        let create = || {
            if path.canonicalize().is_ok_and(|it| test.canonicalize().is_ok_and(|test| test == it))
            {
                return Err(io::Error::other(
                    "it is the test itself; keep the TAP in another folder",
                ));
            }
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::create(&path)
        };
        Transcript { file: create(), path }
    }

    pub fn close(&mut self, Transcript { path, file }: Transcript) {
        self.failure = self.failure.take().or(file.cannot("write", &path).err());
    }

    /// Writes the archive, if one is wanted.
    pub fn finish(self, outcomes: &[TestOutcome], archive: Option<&Path>) -> Result<()> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let Some(archive) = archive else { return Ok(()) };
        let index = index_of(outcomes);
        if archive.is_dir() {
            return save::write(&archive.join(INDEX), &index);
        }
        let is_compressed = is_compressed(archive)?;
        save::write_with(archive, |out| {
            if !is_compressed {
                return self.write_tar(outcomes, &index, out);
            }
            let mut gzip = GzEncoder::new(out, Compression::default());
            self.write_tar(outcomes, &index, &mut gzip)?;
            gzip.try_finish()
        })
    }

    fn write_tar(
        &self,
        outcomes: &[TestOutcome],
        index: &[u8],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut tar = tar::Builder::new(out);
        for name in outcomes.iter().map(|outcome| name_within(&outcome.path)) {
            tar.append_path_with_name(self.folder.join(&name), name)?;
        }
        let mut header = tar::Header::new_gnu();
        header.set_size(index.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
        tar.append_data(&mut header, INDEX, index)?;
        tar.finish()
    }
}

fn is_compressed(archive: &Path) -> Result<bool> {
    let name = archive.as_os_str().as_encoded_bytes();
    if name.ends_with(b".tar.gz") || name.ends_with(b".tgz") {
        return Ok(true);
    } else if name.ends_with(b".tar") {
        return Ok(false);
    }
    let cause = io::Error::other("an archive is a folder, or ends in .tar, .tar.gz or .tgz");
    Err(cause).cannot("write", archive)
}

/// A test's path, changed so that it cannot lead out of the folder.
fn name_within(test: &Path) -> PathBuf {
    let part = |part| match part {
        Component::Normal(name) => Some(name),
        Component::ParentDir => Some("__".as_ref()),
        _ => None,
    };
    test.components().filter_map(part).collect()
}

fn index_of(outcomes: &[TestOutcome]) -> Vec<u8> {
    let (mut attributes, mut order) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        let name = quote(&name_within(&outcome.path));
        let (start, end) = (seconds(outcome.started), seconds(outcome.started + outcome.elapsed));
        let times = format!("\n    end_time: {end}\n    start_time: {start}");
        attributes.extend([b"\n  -\n    description: ", &name[..], times.as_bytes()].concat());
        order.extend([b"\n  - ", &name[..]].concat());
    }
    let now = SystemTime::now();
    let start = outcomes.iter().map(|outcome| outcome.started).min().unwrap_or(now);
    let times =
        format!("\nstart_time: {}\nstop_time: {}\n", seconds(start) as u64, seconds(now) as u64);
    [b"---\nfile_attributes:", &attributes[..], b"\nfile_order:", &order, times.as_bytes()].concat()
}
