//! Results of earlier runs, for `--state`. The file has the format of Perl's `.prove`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::files::read_text;
use super::outcome::TestOutcome;
use super::{Context, Result};
use crate::os::save;

/// One word of `--state`.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(super) enum Selector {
    Last,
    Failed,
    Passed,
    All,
    Hot,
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
    tests: BTreeMap<String, Fields>,
}

impl State {
    /// A missing file is an empty state. Tests that no longer exist are forgotten.
    pub fn load(path: &Path) -> Result<Self> {
        let text = match File::open(path).and_then(read_text) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.cannot("read", path)?,
        };
        let mut state = Self::parse(&text)
            .ok_or_else(|| format!("'{}' is not a state file of prove", path.display()))?;
        state.tests.retain(|name, _| Path::new(name).exists());
        Ok(state)
    }

    fn parse(text: &str) -> Option<Self> {
        let mut state = Self::default();
        let mut test = String::new();
        for line in text.lines().filter(|line| !matches!(line.trim(), "" | "---" | "...")) {
            let (key, value) = line.rsplit_once(':')?;
            let fields = if key.starts_with("    ") {
                state.tests.entry(test.clone()).or_default()
            } else if let Some(name) = key.strip_prefix("  ") {
                test = unquote(name);
                continue;
            } else {
                &mut state.run
            };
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
            let tests = self.tests.iter().map(|(name, test)| (name.as_str(), test));
            let mut picked: Vec<_> = tests.filter_map(ranked).collect();
            picked.sort_by(|a, b| a.0.total_cmp(&b.0));
            selected.extend(picked.into_iter().map(|(_, name)| PathBuf::from(name)));
        }
        selected
    }

    /// A key to sort the test by, if the selector picks it.
    fn rank(&self, selector: Selector, name: &str, test: &Fields) -> Option<f64> {
        let modified = || fs::metadata(name).and_then(|file| file.modified()).map_or(0.0, seconds);
        let (picked, rank) = match selector {
            Selector::Last => (test.get("gen") >= self.run.get("generation"), test.get("seq")),
            Selector::Failed => (test.get("last_result") != 0.0, -test.get("last_result")),
            Selector::Passed => (test.get("last_result") == 0.0, 0.0),
            Selector::All => (true, 0.0),
            Selector::Hot => (test.get("last_fail_time") > 0.0, -test.get("last_fail_time")),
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
    pub fn save(mut self, outcomes: &[TestOutcome], path: &Path) -> Result<()> {
        self.record(outcomes);
        let mut text = format!("---\n{}tests:", self.run.to_yaml(""));
        text += if self.tests.is_empty() { " {}\n" } else { "\n" };
        for (name, test) in &self.tests {
            text += &format!("  {}:\n{}", quote(name), test.to_yaml("    "));
        }
        text += "...\n";
        save::write(path, text.as_bytes())
    }

    fn record(&mut self, outcomes: &[TestOutcome]) {
        let now = seconds(SystemTime::now());
        self.run.increment("generation");
        self.run.set("last_run_time", now);
        self.run.set("version", 1.0);
        for (outcome, sequence) in outcomes.iter().zip(1..) {
            let test = self.tests.entry(outcome.name.clone()).or_default();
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

fn seconds(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}

fn unquote(name: &str) -> String {
    let within = |quote| name.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(name) = within('"') {
        let pieces =
            name.split(r"\\").map(|piece| piece.replace("\\\"", "\"").replace(r"\n", "\n"));
        pieces.collect::<Vec<_>>().join("\\")
    } else {
        within('\'').map_or_else(|| name.into(), |name| name.replace("''", "'"))
    }
}
