//! Results of earlier runs, for `--state`. The file has the format of Perl's `.prove`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::files::{lines, read_bytes};
use super::outcome::TestOutcome;
use super::{Context, Result};
use crate::os::{name, save};

/// One word of `--state`.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(super) enum Selector {
    Last,
    Failed,
    Passed,
    All,
    Hot,
    /// Short for hot,all,save
    Adrian,
    Todo,
    Slow,
    Fast,
    New,
    Old,
    Fresh,
    Save,
}

impl Selector {
    pub fn selects(self) -> bool {
        self != Self::Save
    }

    pub fn saves(self) -> bool {
        matches!(self, Self::Save | Self::Adrian)
    }
}

/// Named numbers. Those that only Perl's prove writes are kept too.
#[derive(Default)]
struct Fields(BTreeMap<String, f64>);

impl Fields {
    fn get(&self, name: &str) -> f64 {
        self.0.get(name).copied().unwrap_or_default()
    }

    fn set(&mut self, name: &str, value: f64) {
        self.0.insert(name.into(), value);
    }

    fn increment(&mut self, name: &str) {
        self.set(name, self.get(name) + 1.0);
    }

    fn to_yaml(&self, indent: &str) -> String {
        self.0.iter().map(|(name, value)| format!("{indent}{name}: {value}\n")).collect()
    }
}

#[derive(Default)]
pub(super) struct State {
    run: Fields,
    tests: BTreeMap<OsString, Fields>,
}

impl State {
    /// A missing file is an empty state. Tests that no longer exist are forgotten.
    pub fn load(path: &Path) -> Result<Self> {
        let text = match File::open(path).and_then(read_bytes) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            text => text.cannot("read", path)?,
        };
        let mut state = Self::parse(&text)
            .ok_or_else(|| format!("'{}' is not a state file of prove", path.display()))?;
        state.tests.retain(|name, _| Path::new(name).exists());
        Ok(state)
    }

    pub fn has_results(&self) -> bool {
        !self.tests.is_empty()
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let mut state = Self::default();
        let mut test = OsString::new();
        for line in lines(text).filter(|line| !matches!(line.trim_ascii(), b"" | b"---" | b"...")) {
            let (key, value) = line.split_at(memchr::memrchr(b':', line)?);
            let fields = if key.starts_with(b"    ") {
                state.tests.entry(test.clone()).or_default()
            } else if let Some(name) = key.strip_prefix(b"  ") {
                test = unquote(name);
                continue;
            } else {
                &mut state.run
            };
            let [key, value] = [key, &value[1..]].map(String::from_utf8_lossy);
            if let Ok(value) = value.trim().trim_matches('\'').parse() {
                fields.set(key.trim(), value);
            }
        }
        Some(state)
    }

    /// The tests that each selector picks, one selector after another.
    pub fn select(&self, selectors: &[Selector]) -> Vec<PathBuf> {
        let mut selected = Vec::new();
        for &selector in selectors {
            let ranked = |(name, test)| Some((self.rank(selector, name, test)?, name));
            let tests = self.tests.iter().map(|(name, test)| (Path::new(name), test));
            let mut picked: Vec<_> = tests.filter_map(ranked).collect();
            picked.sort_by(|a, b| a.0.total_cmp(&b.0));
            selected.extend(picked.into_iter().map(|(_, name)| PathBuf::from(name)));
        }
        selected
    }

    /// A key to sort the test by, if the selector picks it.
    fn rank(&self, selector: Selector, name: &Path, test: &Fields) -> Option<f64> {
        let modified = || fs::metadata(name).and_then(|file| file.modified()).map_or(0.0, seconds);
        let (picked, rank) = match selector {
            Selector::Last => (test.get("gen") >= self.run.get("generation"), test.get("seq")),
            Selector::Failed => (test.get("last_result") != 0.0, -test.get("last_result")),
            Selector::Passed => (test.get("last_result") == 0.0, 0.0),
            Selector::All => (true, 0.0),
            Selector::Hot => (test.get("last_fail_time") > 0.0, -test.get("last_fail_time")),
            Selector::Adrian => (true, -test.get("last_fail_time")),
            Selector::Todo => (test.get("last_todo") > 0.0, -test.get("last_todo")),
            Selector::Slow => (true, -test.get("elapsed")),
            Selector::Fast => (true, test.get("elapsed")),
            Selector::New => (true, -modified()),
            Selector::Old => (true, modified()),
            Selector::Fresh => (modified() > self.run.get("last_run_time"), 0.0),
            Selector::Save => (false, 0.0),
        };
        picked.then_some(rank)
    }

    /// Adds a run's results, and replaces the file in one step.
    pub fn save(&mut self, outcomes: &[TestOutcome], path: &Path) -> Result<()> {
        self.record(outcomes);
        let mut text = format!("---\n{}tests:", self.run.to_yaml(""));
        text += if self.tests.is_empty() { " {}\n" } else { "\n" };
        let mut text = text.into_bytes();
        for (name, test) in &self.tests {
            let fields = test.to_yaml("    ");
            text.extend([b"  ", &quote(name.as_ref())[..], b":\n", fields.as_bytes()].concat());
        }
        text.extend(b"...\n");
        save::write(path, &text)
    }

    fn record(&mut self, outcomes: &[TestOutcome]) {
        let now = seconds(SystemTime::now());
        self.run.increment("generation");
        self.run.set("last_run_time", now);
        self.run.set("version", 1.0);
        for (outcome, sequence) in outcomes.iter().zip(1..) {
            let test = self.tests.entry(outcome.path.clone().into()).or_default();
            let failures = outcome.tap.failed.len() + u64::from(!outcome.passed());
            test.set("elapsed", outcome.elapsed.as_secs_f64());
            test.set("gen", self.run.get("generation"));
            test.set("seq", sequence.into());
            test.set("last_result", failures as f64);
            test.set("last_run_time", now);
            test.set("last_todo", outcome.tap.todo as f64);
            test.set(if outcome.passed() { "last_pass_time" } else { "last_fail_time" }, now);
            test.increment(if outcome.passed() { "total_passes" } else { "total_failures" });
        }
    }
}

pub(super) fn seconds(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

/// A name as a string of prove's YAML, which holds any bytes.
pub(super) fn quote(name: &Path) -> Vec<u8> {
    let mut text = vec![b'"'];
    for &byte in name.as_os_str().as_encoded_bytes() {
        match byte {
            b'"' | b'\\' => text.extend([b'\\', byte]),
            ..b' ' => text.extend(format!("\\x{byte:02x}").bytes()),
            _ => text.push(byte),
        }
    }
    text.push(b'"');
    text
}

fn unquote(text: &[u8]) -> OsString {
    let (mut rest, escape) = match text {
        [b'"', inner @ .., b'"'] => (inner, Some(b'\\')),
        [b'\'', inner @ .., b'\''] => (inner, Some(b'\'')),
        plain => (plain, None),
    };
    let mut bytes = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        let escaped = if Some(byte) == escape { rest.split_off_first() } else { None };
        bytes.push(match escaped {
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(b'x') => {
                let digits = String::from_utf8_lossy(rest.split_off(..2).unwrap_or_default());
                u8::from_str_radix(&digits, 16).unwrap_or(b'x')
            }
            other => other.copied().unwrap_or(byte),
        });
    }
    name::from_bytes(&bytes).into()
}
