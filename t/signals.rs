//! A signal ends a run whatever it is doing, and loses none of its output.

#[path = "support/default_signals.rs"]
mod default_signals;

use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGTERM};
use nix::sys::signal::kill;
use nix::unistd::Pid;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const SPIN: &str = "spin:\ninc $I0\ngoto spin";

/// A program that has `kept` in the buffer of the file `data`, and has gone on to its body.
struct Run {
    child: Child,
    folder: TempDir,
}

impl Run {
    /// `line` is a shell line in which `$0` is the command.
    fn start(line: &str, body: &str) -> Run {
        default_signals::restore();
        let folder = tempfile::tempdir().unwrap();
        let program = format!(
            ".sub main\n$P9 = open 'data', 'w'\nprint $P9, 'kept'\nprinterr '!'\n\
             push_eh caught\n{body}\n.return ()\ncaught:\nprint $P9, ' caught'\n.end\n"
        );
        std::fs::write(folder.path().join("main.pir"), program).unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", line, env!("CARGO_BIN_EXE_corella")]).current_dir(&folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        // The tests hold wherever the signal lands. This makes that likely to be in the body.
        std::thread::sleep(Duration::from_millis(100));
        Run { child, folder }
    }

    fn of(body: &str) -> Run {
        Run::start("exec \"$0\" main.pir", body)
    }

    fn send(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    #[track_caller]
    fn assert_dies_of(&mut self, signal: Signal) {
        // `wait` would close its input, and so end a read.
        let _input = self.child.stdin.take();
        self.send(signal);
        assert_eq!(self.child.wait().unwrap().signal(), Some(signal as i32));
        assert_eq!(self.file("data"), "kept");
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn a_hot_loop_in_either_tier() {
    for (tier, signal) in [("--no-jit", SIGINT), ("--jit-threshold 0", SIGTERM), ("", SIGHUP)] {
        Run::start(&format!("exec \"$0\" {tier} main.pir"), SPIN).assert_dies_of(signal);
    }
}

#[test]
fn a_wait() {
    // Each `cat` ends when the test closes the program's input.
    for body in
        ["sleep 1000", "$S0 = read 1", "$I0 = spawnw 'cat'", "$P0 = open 'cat', 'rp'\nclose $P0"]
    {
        Run::of(body).assert_dies_of(SIGTERM);
    }
    Run::start("mkfifo fifo; exec \"$0\" main.pir", "$P0 = open 'fifo', 'r'")
        .assert_dies_of(SIGINT);
}

#[test]
fn one_long_op() {
    Run::of(&format!("$P0 = new 'BigInt'\n$P0 = 7\n$P0.'pow'(100000000)\n{SPIN}"))
        .assert_dies_of(SIGTERM);
}

#[test]
fn a_write_that_nobody_reads() {
    Run::of("again:\nsay 'a line of output'\ngoto again").assert_dies_of(SIGTERM);
}

#[test]
fn a_write_whose_reader_is_late() {
    let mut run = Run::of("$S0 = repeat 'x', 1000000\nprint $S0");
    let mut output = run.child.stdout.take().unwrap();
    output.read_exact(&mut [0]).unwrap();
    run.send(SIGTERM);
    assert_eq!(1 + std::io::copy(&mut output, &mut std::io::sink()).unwrap(), 1_000_000);
    assert_eq!(run.child.wait().unwrap().signal(), Some(SIGTERM as i32));
}

#[test]
fn a_report_is_still_written() {
    let mut run = Run::start("exec \"$0\" --coverage lines main.pir", "sleep 1000");
    run.assert_dies_of(SIGINT);
    assert!(run.file("lines").starts_with("SF:main.pir\n"));
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let body = "$S0 = read 1\nprint $P9, $S0";
    let mut run = Run::start("trap '' INT TERM; exec \"$0\" main.pir", body);
    run.send(SIGINT);
    run.send(SIGTERM);
    run.child.stdin.take().unwrap().write_all(b"!").unwrap();
    assert!(run.child.wait().unwrap().success());
    assert_eq!(run.file("data"), "kept!");
}
