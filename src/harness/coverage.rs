//! `--coverage`: merges the lcov records that the VM writes for each test.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;

use super::console::{Color, Console};

/// How often each executable line ran.
type Counts = BTreeMap<u32, u64>;

pub(super) struct Coverage {
    scratch: TempDir,
    working_dir: PathBuf,
    sources: BTreeMap<PathBuf, Counts>,
}

impl Coverage {
    pub fn new() -> io::Result<Self> {
        let (scratch, working_dir) = (TempDir::new()?, env::current_dir()?);
        Ok(Self { scratch, working_dir, sources: BTreeMap::new() })
    }

    /// Where the VM is to write the records of a test.
    pub fn file_for(&self, index: usize) -> PathBuf {
        self.scratch.path().join(format!("{index}.lcov"))
    }

    /// Adds the records of a finished test. One that was killed, or is not PIR, has none.
    pub fn collect(&mut self, index: usize) -> io::Result<()> {
        let file = self.file_for(index);
        match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            records => self.merge(&String::from_utf8_lossy(&records?)),
        }
        fs::remove_file(file)
    }

    fn merge(&mut self, records: &str) {
        let mut current = None;
        for record in records.lines() {
            if let Some(path) = record.strip_prefix("SF:") {
                // Tests may reach one source by different paths.
                let path = Path::new(path).canonicalize().unwrap_or_else(|_| path.into());
                let path = path.strip_prefix(&self.working_dir).unwrap_or(&path);
                current = Some(self.sources.entry(path.into()).or_default());
            } else if let (Some(counts), Some((line, count))) = (&mut current, line_count(record)) {
                let total = counts.entry(line).or_default();
                *total = total.saturating_add(count);
            }
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write_lcov(&self.sources, out)
    }

    pub fn print_summary(&self, console: &mut Console) {
        let row = |(path, counts): (&PathBuf, &Counts)| {
            (path.display().to_string(), lines_hit(counts), counts.len())
        };
        let mut rows: Vec<_> = self.sources.iter().map(row).collect();
        let (hit, lines) = rows.iter().fold((0, 0), |sum, row| (sum.0 + row.1, sum.1 + row.2));
        rows.push(("Total".into(), hit, lines));
        let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
        console.say(Color::Plain, "\nLine Coverage\n-------------");
        for (name, hit, lines) in rows {
            // Rounded down, so that 100.0% means every line.
            let share = (hit * 1000).checked_div(lines);
            let share = share.map_or("-".into(), |n| format!("{}.{}%", n / 10, n % 10));
            console.say(Color::Plain, &format!("{name:width$} {share:>7}  {hit}/{lines}"));
        }
        console.say(Color::Plain, "");
    }
}

/// A record for each source.
pub(crate) fn write_lcov(
    sources: &BTreeMap<impl AsRef<Path>, Counts>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for (path, counts) in sources {
        writeln!(out, "SF:{}", path.as_ref().display())?;
        for (line, count) in counts {
            writeln!(out, "DA:{line},{count}")?;
        }
        writeln!(out, "LF:{}\nLH:{}\nend_of_record", counts.len(), lines_hit(counts))?;
    }
    Ok(())
}

fn line_count(record: &str) -> Option<(u32, u64)> {
    let (line, count) = record.strip_prefix("DA:")?.split_once(',')?;
    Some((line.parse().ok()?, count.parse().ok()?))
}

fn lines_hit(counts: &Counts) -> usize {
    counts.values().filter(|&&count| count > 0).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_the_counts_of_a_source_however_it_is_named() {
        let mut coverage = Coverage::new().unwrap();
        let first = "SF:src/lib.rs\nDA:1,2\nDA:4,0\nDA:9,0\nend_of_record\n";
        let second = "SF:./t/../src/lib.rs\nDA:1,1\nDA:4,5\nend_of_record\nSF:a.pir\nDA:2,0\n";
        fs::write(coverage.file_for(0), first).unwrap();
        fs::write(coverage.file_for(2), second).unwrap();
        (0..3).try_for_each(|index| coverage.collect(index)).unwrap();
        let mut lcov = Vec::new();
        coverage.write(&mut lcov).unwrap();
        assert_eq!(
            String::from_utf8(lcov).unwrap(),
            "SF:a.pir\nDA:2,0\nLF:1\nLH:0\nend_of_record\n\
             SF:src/lib.rs\nDA:1,3\nDA:4,5\nDA:9,0\nLF:3\nLH:2\nend_of_record\n"
        );
    }
}
