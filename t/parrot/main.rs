//! Parrot's bytecode and freeze images, the results of `:immediate` subs, the compile cache, and
//! the commands that stand in for its tools.

mod bundle;
mod bytecode;
mod cache;
mod damage;
mod images;
mod merge;
mod prefix;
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
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        Folder(folder)
    }

    /// What the command prints, on standard output if it succeeds and standard error if not.
    fn corella(&self, line: &str) -> Result<String, String> {
        self.run(Command::new(env!("CARGO_BIN_EXE_corella")).args(line.split(' ')))
    }

    /// The same for a line of shell, in which `$CORELLA` is the command.
    fn shell(&self, line: &str) -> Result<String, String> {
        self.run(
            Command::new("sh").args(["-c", line]).env("CORELLA", env!("CARGO_BIN_EXE_corella")),
        )
    }

    fn run(&self, command: &mut Command) -> Result<String, String> {
        let ran = command.current_dir(&self.0).env_remove("PARROT_RUNTIME").output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if ran.status.success() { Ok(text(ran.stdout)) } else { Err(text(ran.stderr)) }
    }
}
