//! Decides which files run, and in what order.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::options::{Options, Shard};
use super::state::State;
use super::{Context, Result};

/// The tests that `--state` selects, then those that the paths name, each once. With no saved
/// state it is as if nothing had been selected, so that a first run does not pass by running nothing.
pub(super) fn tests(options: &Options, state: &State) -> Result<Vec<PathBuf>> {
    let mut tests = state.select(&options.state);
    for path in &options.paths {
        expand(path, options, &mut tests)?;
    }
    let is_selecting = state.has_results() && options.state.iter().any(|it| it.selects());
    if options.paths.is_empty() && !options.has_list && !is_selecting {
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
    let mut found = files_in(path, options.recurse)?;
    found.retain(|path| has_test_extension(path, options));
    found.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    tests.extend(found);
    Ok(())
}

/// The files whose names do not start with a dot.
pub(super) fn files_in(folder: &Path, recurse: bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut pending = vec![folder.to_path_buf()];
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
            } else if !path.is_dir() {
                files.push(path);
            } else if recurse {
                pending.push(path);
            }
        }
    }
    Ok(files)
}

/// Deals the tests out by name, so that every machine agrees whatever order it was given.
fn keep_shard(tests: &mut Vec<PathBuf>, shard: Shard) {
    let mut by_name = tests.clone();
    by_name.sort();
    tests.retain(|test| {
        by_name.binary_search(test).is_ok_and(|rank| rank % shard.count == shard.index)
    });
}
