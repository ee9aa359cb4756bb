//! Decides which files run, and in what order.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::files::read_text;
use super::options::{Options, Shard};
use super::state::State;
use super::{Context, Result};
use crate::os::wait::Blocking;

/// The tests that `--state` selects, then those that the paths name, each once.
pub(super) fn tests(options: &Options, state: &State) -> Result<Vec<PathBuf>> {
    let mut tests = state.select(&options.state);
    for path in &options.paths {
        if path == Path::new("-") {
            let names = read_text(Blocking(io::stdin())).cannot("read", Path::new("-"))?;
            for name in names.lines().filter(|name| !name.is_empty()) {
                expand(Path::new(name), options, &mut tests)?;
            }
        } else {
            expand(path, options, &mut tests)?;
        }
    }
    if options.paths.is_empty() && !options.state.iter().any(|selector| selector.selects()) {
        let root = match Path::new("t").is_dir() {
            true => "t",
            false if options.recurse => ".",
            false => return Err("No tests named and 't' directory not found".into()),
        };
        expand(Path::new(root), options, &mut tests)?;
    }

    let mut seen = HashSet::new();
    tests.retain(|test| seen.insert(test.clone()));
    if let Some(shard) = options.shard {
        keep_shard(&mut tests, shard);
    }
    if options.shuffle {
        fastrand::shuffle(&mut tests);
    }
    if options.reverse {
        tests.reverse();
    }
    Ok(tests)
}

/// Whether `--ext` calls this a test.
pub(super) fn has_test_extension(path: &Path, options: &Options) -> bool {
    options.ext.iter().any(|ext| path.as_os_str().as_encoded_bytes().ends_with(ext.as_bytes()))
}

fn expand(path: &Path, options: &Options, tests: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        tests.push(path.into());
        return Ok(());
    }
    let first = tests.len();
    let mut pending = vec![path.to_path_buf()];
    // Symbolic links can lead back to a directory already searched.
    let mut searched = HashSet::new();
    while let Some(dir) = pending.pop() {
        if !searched.insert(dir.canonicalize().cannot("read", &dir)?) {
            continue;
        }
        let entries = fs::read_dir(&dir).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.cannot("read", &dir)?;
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.file_name()));
        for entry in entries {
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if path.is_dir() {
                if options.recurse {
                    pending.push(path);
                }
            } else if has_test_extension(&path, options) {
                tests.push(path);
            }
        }
    }
    tests[first..].sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(())
}

/// Deals the tests out by name, so that every machine agrees whatever order it was given.
fn keep_shard(tests: &mut Vec<PathBuf>, shard: Shard) {
    let mut by_name = tests.clone();
    by_name.sort();
    tests.retain(|test| {
        by_name.binary_search(test).is_ok_and(|rank| rank % shard.count == shard.index)
    });
}
