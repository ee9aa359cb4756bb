//! Parrot's bytecode and freeze images, `corella merge`, and the results of `:immediate` subs.

mod bytecode;
mod damage;
mod images;
mod merge;
mod results;
mod samples;
mod writer;

use corella::Engine;
use corella::pir::Program;
use std::process::Command;
use tempfile::TempDir;

/// What a program prints.
#[track_caller]
fn output_of(program: Program) -> String {
    let engine = Engine::new();
    let output = engine.capture_output().unwrap();
    engine.run(program, &["test"]).unwrap_or_else(|error| panic!("{error}"));
    output.take_text()
}

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Folder {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in files {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        Folder(folder)
    }

    /// What the command prints, on standard output if it succeeds and standard error if not.
    fn corella(&self, line: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
        let ran = command.args(line.split(' ')).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if ran.status.success() { Ok(text(ran.stdout)) } else { Err(text(ran.stderr)) }
    }
}
