//! When a test's processes start and end.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::suite::{PASS, Suite};

/// A harness that is still running. It is killed when this is dropped.
struct Running(Child, Receiver<String>);

impl Running {
    fn start(suite: &Suite, args: &str) -> Running {
        let mut child =
            suite.command(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            stdout.lines().try_for_each(|line| sender.send(line.ok()?).ok())
        });
        Running(child, lines)
    }

    /// What it prints before the next line that starts so.
    fn until(&self, start: &str) -> String {
        let lines =
            std::iter::repeat_with(|| self.1.recv_timeout(Duration::from_secs(60)).unwrap());
        lines.take_while(|line| !line.starts_with(start)).collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn a_file_lasts_until_its_test_has_exited_and_its_plan_is_complete() {
    let suite = Suite::new(&[
        ("t/a.t", &format!("sleep 60 & {PASS}")),
        ("t/b.t", "echo 1..1; (sleep 0.1; echo ok; exec sleep 60) &"),
        ("t/c.t", "echo 1..1; sleep 60 & exit 1"),
    ]);
    let ran = suite.prove("--timeout 30");
    assert!(
        !ran.expect(1, &["t/a.t .. ok\nt/b.t .. ok\n", "exited 1"]).stdout.contains("Timed out")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_lasts_for_the_next_test_and_no_longer() {
    let server =
        "exec 3>held; setsid sh -c 'echo $$ >pid; sleep 60; echo survived >&3' >/dev/null 2>&1 &";
    let client =
        format!("until [ -s pid ]; do sleep 0.01; done; kill -0 $(cat pid) && {{ {PASS}; }}");
    let suite = Suite::new(&[("t/a.t", &format!("{server} {PASS}")), ("t/b.t", &client)]);
    let holders = suite.watch_holders();
    suite.prove("").expect(0, &[]);
    assert_eq!(holders.join().unwrap(), "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_the_shell_left_to_the_harness_is_spared() {
    let suite = Suite::new(&[("t/a.t", PASS)]);
    suite.shell("(sleep 0.3; echo spared) & exec \"$CORELLA\" prove").expect(0, &["spared"]);
}

#[test]
fn killing_the_harness_kills_its_tests() {
    let suite =
        Suite::new(&[("t/a.t", "exec 3>held; (sleep 60; echo survived >&3) & echo ok; wait")]);
    let holders = suite.watch_holders();
    Running::start(&suite, "-v").until("ok");
    assert_eq!(holders.join().unwrap(), "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_test_may_use_the_terminal() {
    let suite = Suite::new(&[("t/a.t", &format!("stty sane </dev/tty && {{ {PASS}; }}"))]);
    let line = "script -qec '\"$CORELLA\" prove --timeout 10' /dev/null";
    if suite.shell("command -v script").status == 0 {
        suite.shell(line).expect(0, &["Result: PASS"]);
    }
}

#[test]
fn tests_wait_for_descriptors() {
    let names: Vec<_> = (0..30).map(|number| format!("t/{number}.t")).collect();
    let suite = Suite::new(&Vec::from_iter(names.iter().map(|name| (name.as_str(), PASS))));
    suite.shell("ulimit -n 30; exec \"$CORELLA\" prove -j64").expect(0, &["Files=30, Tests=30"]);
}

#[test]
fn watching_runs_the_tests_that_a_change_affects() {
    let suite = Suite::new(&[("t/shell.t", PASS)]);
    suite.write("t/includes.t", ".sub main\n.include 'plan.pir'\nsay 'ok'\n.end\n");
    suite.write("t/loads.t", ".sub main\nload_bytecode 'late.pbc'\n.end\n");
    suite.write("plan.pir", "say '1..1'\n");
    let harness = Running::start(&suite, "--watch -lq");
    let next_run = || {
        let printed = harness.until("Result");
        let ran =
            ["includes", "loads", "new", "shell"].map(|it| printed.contains(&format!("{it}.t .")));
        (ran.map(u8::from), printed.contains("All tests successful"))
    };
    assert_eq!(next_run(), ([1, 1, 0, 1], false));
    suite.write("plan.pir", "say '1..10'\n");
    assert_eq!(next_run(), ([1, 0, 0, 0], false));
    suite.write("lib/late.pir", ".sub late :load\nsay \"1..1\\nok\"\n.end\n");
    assert_eq!(next_run(), ([0, 1, 0, 1], true));
    suite.write("t/new.t", format!("#!/bin/sh\n{PASS}\n"));
    assert_eq!(next_run(), ([0, 0, 1, 0], true));
}
