//! `corella debug`. Each `.session` file is a conversation with it.

use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const PROMPT: &str = "(corella) ";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("t/debugger")
}

fn corella() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_corella"));
    command.current_dir(folder()).env_remove("CORELLA_TORTURE");
    command
}

/// The first line is the command. Each of the rest is typed at a prompt, or is printed.
fn check_session(session: &str, mut command: Command) {
    let (first, rest) = session.split_once('\n').unwrap();
    let (typed, expected): (Vec<_>, Vec<_>) = rest.lines().partition(|it| it.starts_with(PROMPT));
    let (mut reader, writer) = std::io::pipe().unwrap();
    command.args(first.split(' ').skip(2)).stdin(Stdio::piped());
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(command);
    let input = String::from_iter(typed.iter().map(|line| format!("{}\n", &line[PROMPT.len()..])));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let mut printed = String::new();
    reader.read_to_string(&mut printed).unwrap();
    assert!(child.wait().unwrap().success(), "{printed}");
    assert_eq!(Vec::from_iter(printed.lines()), expected, "{first}");
}

#[test]
fn each_session_goes_as_written() {
    let paths = folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let sessions = Vec::from_iter(paths.filter(|it| it.extension() == Some("session".as_ref())));
    assert!(!sessions.is_empty());
    sessions.iter().for_each(|path| check_session(&fs::read_to_string(path).unwrap(), corella()));
}

#[test]
fn evaluating_loses_nothing_to_the_collector() {
    let mut command = corella();
    command.env("CORELLA_TORTURE", "1");
    check_session(include_str!("values.session"), command);
}

#[test]
fn the_session_of_the_manual_goes_as_written() {
    let (_, example) = include_str!("../../docs/debugging.md").split_once("```console\n").unwrap();
    check_session(example.split_once("```").unwrap().0, corella());
}

#[test]
fn a_program_that_does_not_compile_is_a_failure() {
    let output = corella().args(["debug", "double.toy"]).stdin(Stdio::null()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("double.toy"));
}

#[test]
fn a_terminal_has_editing_and_history_and_a_loop_can_be_broken_into() {
    let state = tempfile::tempdir().unwrap();
    let pty =
        openpty(&Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
    let mut command = corella();
    command.args(["debug", "spin.pir"]).env("TERM", "xterm").env("XDG_STATE_HOME", state.path());
    command.stdin(pty.slave.try_clone().unwrap()).stdout(pty.slave);
    let mut child = command.spawn().unwrap();
    drop(command);
    let terminal = File::from(pty.master);
    let wait_for = |wanted: &str| {
        let mut seen = Vec::new();
        while !seen.ends_with(wanted.as_bytes()) {
            let mut byte = [0];
            (&terminal).read_exact(&mut byte).expect(wanted);
            seen.extend(byte);
        }
    };
    let answer = |keys: &str, reply: &str| {
        wait_for(PROMPT);
        (&terminal).write_all(keys.as_bytes()).unwrap();
        wait_for(reply);
    };
    answer("run\r", "spinning");
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    wait_for("Interrupted in main");
    // Ctrl-A goes to the start of the line, and the up arrow brings that line back.
    answer(" 6 * 7\x01print\r", "\n42\r");
    answer("\x1b[A0\r", "\n420\r");
    answer("\x04", "\n");
    assert!(child.wait().unwrap().success());
    let history = fs::read_to_string(state.path().join("corella/debug-history")).unwrap();
    assert!(history.ends_with("run\nprint 6 * 7\nprint 6 * 70\n"), "{history}");
}
