//! A folder of tests to run the command on.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

pub const PASS: &str = "echo 1..1; echo ok";
pub const FAIL: &str = "echo 1..1; echo not ok";

pub struct Suite(pub TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Suite {
    pub fn new(scripts: &[(&str, &str)]) -> Self {
        let suite = Self(TempDir::new().unwrap());
        for (name, script) in scripts {
            suite.write(name, format!("#!/bin/sh\n{script}\n"));
        }
        suite
    }

    pub fn write(&self, name: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
        command.arg("prove").args(args.split_whitespace());
        command.current_dir(&self.0).env("HOME", self.0.path().join("home"));
        command
    }

    pub fn prove(&self, args: &str) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs a line of shell, in which `$CORELLA` is the command.
    pub fn shell(&self, line: &str) -> Ran {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).env("CORELLA", env!("CARGO_BIN_EXE_corella"));
        Ran::of(shell.current_dir(&self.0).env("HOME", self.0.path().join("home")))
    }

    pub fn list(&self, args: &str) -> String {
        self.prove(&format!("-D {args}")).stdout.trim().replace('\n', " ")
    }

    /// Makes a FIFO called `held`. The returned thread ends once all its writers have died.
    pub fn watch_holders(&self) -> std::thread::JoinHandle<String> {
        let fifo = self.0.path().join("held");
        assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
        std::thread::spawn(|| fs::read_to_string(fifo).unwrap())
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let status = output.status.code().unwrap();
        Ran { status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn expect(&self, status: i32, fragments: &[&str]) -> &Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        for fragment in fragments {
            assert!(self.stdout.contains(fragment), "no {fragment:?} in:\n{}", self.stdout);
        }
        self
    }
}
