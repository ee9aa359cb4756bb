//! `--watch`: knows which files each test has used, and waits for one of them to change.
//!
//! It looks at the files in turn, which works on every file system, and however an editor saves.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use tempfile::TempDir;

use super::{Context, Result, discover};
use crate::os::console::complain;
use crate::os::job::poll;
use crate::os::name;
use crate::os::signal_pipe::SignalPipe;

/// Names a file to which the `corella` command adds each path where it looks for code, and a NUL.
pub(super) const READ_LOG: &str = "CORELLA_READ_LOG";

/// A file that changes during this many runs in a row is taken to be one that a test writes.
const LONGEST_STREAK: u32 = 3;
const INTERVAL: Duration = Duration::from_millis(100);

/// What the VM of a watched test, or of its child, is to call with each path.
pub(crate) fn read_log() -> Option<impl Fn(&Path)> {
    let log = File::options().create(true).append(true).open(env::var_os(READ_LOG)?).ok()?;
    Some(move |path: &Path| {
        if let Ok(path) = std::path::absolute(path) {
            let _ = (&log).write_all(&[path.as_os_str().as_encoded_bytes(), b"\0"].concat());
        }
    })
}

/// When a file was changed, and its size. `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}

pub(super) struct Watcher {
    /// Those of `-I`.
    folders: Vec<PathBuf>,
    logs: TempDir,
    /// For each test that has run, the files that the VM looked for. Empty if no VM took part.
    uses: HashMap<PathBuf, HashSet<PathBuf>>,
    /// The files in those folders, which are what any other test is taken to use.
    libraries: HashSet<PathBuf>,
    /// How each file was before the tests that use it last started.
    stamps: HashMap<PathBuf, Stamp>,
    /// For each file that changed during the latest run, in how many runs in a row it has.
    streaks: HashMap<PathBuf, u32>,
}

/// What ends a wait.
pub(super) enum Change {
    Affects(Vec<PathBuf>),
    Signal(i32),
}

impl Watcher {
    pub fn new(folders: &[PathBuf], tests: &[PathBuf]) -> Result<Self> {
        let logs = TempDir::new().cannot("write in", &env::temp_dir())?;
        let (uses, libraries, stamps, streaks) = Default::default();
        let mut watcher = Self { folders: folders.into(), logs, uses, libraries, stamps, streaks };
        watcher.changes(tests);
        Ok(watcher)
    }

    /// The value of [`READ_LOG`] for a test.
    pub fn log_for(&self, index: usize) -> PathBuf {
        self.logs.path().join(index.to_string())
    }

    /// Takes in the log of a test that has ended.
    pub fn collect(&mut self, index: usize, test: &Path) {
        let log = self.log_for(index);
        let paths = fs::read(&log).unwrap_or_default();
        let _ = fs::remove_file(log);
        let paths = paths.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        let paths: HashSet<PathBuf> = paths.map(|path| name::from_bytes(path).into()).collect();
        for path in &paths {
            self.stamps.entry(path.clone()).or_insert_with(|| stamp(path));
        }
        self.uses.insert(test.into(), paths);
    }

    /// Waits until some of the tests that `list` gives are new, or use a file that has changed.
    pub fn wait(&mut self, list: impl Fn() -> Vec<PathBuf>) -> io::Result<Change> {
        let mut signals = SignalPipe::catch()?;
        let mut changed = self.changes_during_run(&list());
        complain("\nWatching for changes. Press Ctrl-C to stop.");
        loop {
            if poll([signals.pipe()], Some(INTERVAL))?.contains(signals.pipe()) {
                signals.acknowledge()?;
            }
            if let Some(signal) = signals.interrupt() {
                return Ok(Change::Signal(signal));
            }
            let mut tests = list();
            let more = self.changes(&tests);
            // An editor or a checkout takes a while to write everything.
            if !more.is_empty() {
                changed.extend(more);
                continue;
            }
            tests.retain(|test| self.is_affected(test, &changed));
            if !tests.is_empty() {
                return Ok(Change::Affects(tests));
            }
            changed.clear();
        }
    }

    /// It leaves out the files that would keep the tests running for ever.
    fn changes_during_run(&mut self, tests: &[PathBuf]) -> HashSet<PathBuf> {
        let mut changed = self.changes(tests);
        self.streaks.retain(|path, _| changed.contains(path));
        changed.retain(|path| {
            let streak = self.streaks.entry(path.clone()).or_default();
            *streak += 1;
            if *streak >= LONGEST_STREAK {
                complain(&format!(
                    "Ignoring '{}', which changes during every run.",
                    path.display()
                ));
            }
            *streak < LONGEST_STREAK
        });
        changed
    }

    /// The files that have changed since the last call, of those that the tests use.
    fn changes(&mut self, tests: &[PathBuf]) -> HashSet<PathBuf> {
        for folder in &self.folders {
            self.libraries.extend(discover::files_in(folder, true).unwrap_or_default());
        }
        let used = tests.iter().filter_map(|test| self.uses.get(test)).flatten();
        let watched: HashSet<_> = tests.iter().chain(used).chain(&self.libraries).collect();
        let has_changed = |path: &&PathBuf| {
            let now = stamp(path);
            self.stamps.insert(path.to_path_buf(), now) != Some(now)
        };
        watched.into_iter().filter(has_changed).cloned().collect()
    }

    fn is_affected(&self, test: &Path, changed: &HashSet<PathBuf>) -> bool {
        let uses = self.uses.get(test).filter(|uses| !uses.is_empty()).unwrap_or(&self.libraries);
        changed.contains(test) || !uses.is_disjoint(changed)
    }
}
